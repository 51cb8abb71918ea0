/*
 * What passes over the compiler worker's socket, which is its standard input. A request is LLVM IR
 * as text. The reply is a shared object, or the reason why there is none.
 */
#ifndef CW_PIPELINE_PROTOCOL_H
#define CW_PIPELINE_PROTOCOL_H

#include <errno.h>
#include <sys/socket.h>

#include "base/base.h"

/* That many bytes follow. */
typedef struct {
    uint64_t size;
    uint64_t failed;
} cw_message_header;

/* A peer that has gone gives false, and no SIGPIPE. */
static inline bool cw_send_all(int socket, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        done += (size_t)CW_MAX(count, 0);
    }
    return true;
}

static inline bool cw_receive_all(int socket, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(socket, (char *)data + done, size - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        done += (size_t)CW_MAX(count, 0);
    }
    return true;
}

static inline bool cw_send_message(int socket, bool failed, const void *data, size_t size)
{
    cw_message_header header = {size, failed};
    return cw_send_all(socket, &header, sizeof header) && cw_send_all(socket, data, size);
}

#endif
