#include "source/scratch.h"

#include <signal.h>

#include "base/file.h"

cw_status cw_with_scratch(char *folder, cw_status (*work)(void *context, cw_diagnostic *diagnostic),
                          void *context, cw_diagnostic *diagnostic)
{
    /* The terminal signals the compiler too, which ends it. Our own copy waits until we have
     * tidied. */
    sigset_t from_terminal;
    sigset_t previous;
    sigemptyset(&from_terminal);
    sigaddset(&from_terminal, SIGINT);
    sigaddset(&from_terminal, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &from_terminal, &previous);

    cw_status status = cw_folder_create_temporary(folder, diagnostic);
    if (status == CW_OK) {
        status = cw_arena_guard(work, context, diagnostic);
        cw_folder_remove(folder);
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return status;
}
