#include "runtime/output.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/runtime.h"

static struct {
    pthread_mutex_t lock;
    char *text;
    size_t capacity;
    _Atomic size_t length;
} output = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void write_out(const char *text, size_t length)
{
    if (length > 0) {
        (void)fwrite(text, 1, length, stdout);
        (void)fflush(stdout);
    }
}

static void empty_buffer(void)
{
    write_out(output.text, output.length);
    output.length = 0;
}

static bool make_room(size_t size)
{
    if (size > cw_context_setting(cw_context_current(), CW_SETTING_OUTPUT_SIZE)) {
        return false;
    }
    if (size > output.capacity) {
        char *grown = realloc(output.text, 2 * size);
        if (!grown) {
            return false;
        }
        output.text = grown;
        output.capacity = 2 * size;
    }
    return true;
}

void cw_output_write(const char *text, size_t length)
{
    if (length == 0) {
        return;
    }
    pthread_mutex_lock(&output.lock);
    if (make_room(output.length + length)) {
        memcpy(output.text + output.length, text, length);
        output.length += length;
    } else {
        /* A GPU would lose the oldest text. Printing it early is more use. */
        empty_buffer();
        write_out(text, length);
    }
    pthread_mutex_unlock(&output.lock);
}

void cw_output_flush(void)
{
    if (output.length > 0) {
        pthread_mutex_lock(&output.lock);
        empty_buffer();
        pthread_mutex_unlock(&output.lock);
    }
}
