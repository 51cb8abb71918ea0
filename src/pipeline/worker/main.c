/*
 * The compiler worker. LLVM aborts on errors and is slow and large to load, so it stays out of the
 * user's process. The worker serves requests until its socket closes.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pipeline/protocol.h"
#include "pipeline/worker/generate.h"

static bool serve_request(int socket)
{
    cw_message_header header;
    if (!cw_receive_all(socket, &header, sizeof header)) {
        return false;
    }
    char *text = calloc(header.size + 1, 1);
    bool alive = text && cw_receive_all(socket, text, header.size);
    if (alive) {
        cw_file result;
        cw_diagnostic diagnostic;
        if (cw_generate(text, header.size, &result, &diagnostic) == CW_OK) {
            alive = cw_send_message(socket, false, result.data, result.size);
            cw_file_release(&result);
        } else {
            alive = cw_send_message(socket, true, diagnostic.message, strlen(diagnostic.message));
        }
    }
    free(text);
    return alive;
}

int main(void)
{
    /* The first process ends at once, so the user's program has no child to find in wait(). */
    if (fork() != 0) {
        _exit(EXIT_SUCCESS);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGCHLD, SIG_DFL);
    /* An interrupt at the terminal is the program's to handle. Its end closes the socket. */
    signal(SIGINT, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    closefrom(STDERR_FILENO + 1);
    cw_start_llvm();
    while (serve_request(STDIN_FILENO)) {
    }
    _exit(EXIT_SUCCESS);
}
