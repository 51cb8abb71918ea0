#include "base/journal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

static int journal = -1;

cw_status cw_journal_open(const char *path, cw_diagnostic *diagnostic)
{
    journal = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (journal < 0) {
        return cw_fail_errno(diagnostic, "open", path);
    }
    cw_entry entry;
    cw_entry_begin(&entry, "start");
    cw_entry_write(&entry);
    return CW_OK;
}

void cw_journal_give_up(const char *cause)
{
    (void)fprintf(stderr, "crosswarp: error: %s\n", cause);
    _exit(EXIT_FAILURE);
}

static void add_string(FILE *stream, const char *text)
{
    (void)fputc('"', stream);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == '"' || *at == '\\') {
            (void)fprintf(stream, "\\u%04x", *at);
        } else {
            (void)fputc(*at, stream);
        }
    }
    (void)fputc('"', stream);
}

static void add_key(cw_entry *entry, const char *key)
{
    (void)fputs(entry->needs_comma ? "," : "", entry->stream);
    entry->needs_comma = true;
    if (key) {
        (void)fprintf(entry->stream, "\"%s\":", key);
    }
}

void cw_entry_begin(cw_entry *entry, const char *event)
{
    *entry = (cw_entry){0};
    entry->stream = open_memstream(&entry->text, &entry->size);
    if (!entry->stream) {
        cw_journal_give_up("out of memory for the report");
    }
    cw_entry_open(entry, NULL, '{');
    cw_entry_text(entry, "event", event);
    cw_entry_number(entry, "process", getpid());
}

void cw_entry_text(cw_entry *entry, const char *key, const char *text)
{
    if (text) {
        add_key(entry, key);
        add_string(entry->stream, text);
    }
}

void cw_entry_number(cw_entry *entry, const char *key, int64_t number)
{
    add_key(entry, key);
    (void)fprintf(entry->stream, "%" PRId64, number);
}

void cw_entry_triple(cw_entry *entry, const char *key, uint32_t x, uint32_t y, uint32_t z)
{
    add_key(entry, key);
    (void)fprintf(entry->stream, "[%" PRIu32 ",%" PRIu32 ",%" PRIu32 "]", x, y, z);
}

void cw_entry_open(cw_entry *entry, const char *key, char bracket)
{
    add_key(entry, key);
    (void)fputc(bracket, entry->stream);
    entry->needs_comma = false;
}

void cw_entry_close(cw_entry *entry, char bracket)
{
    (void)fputc(bracket, entry->stream);
    entry->needs_comma = true;
}

void cw_entry_write(cw_entry *entry)
{
    bool is_whole = fputs("}\n", entry->stream) >= 0 && !ferror(entry->stream);
    if (fclose(entry->stream) != 0 || !is_whole || !entry->text) {
        cw_journal_give_up("out of memory for the report");
    }
    if (!cw_write_all(journal, entry->text, entry->size)) {
        cw_journal_give_up("cannot write the report's temporary file; is TMPDIR full?");
    }
    free(entry->text);
}
