/* A stand-in for nvidia-smi, for build scripts that ask it what GPU there is. */
#include <inttypes.h>
#include <stdlib.h>

#include "devices/host.h"
#include "ptx/architectures.h"

enum { EXIT_MISUSE = 2, MAX_DEVICES = 16, FIELD_SIZE = 64 };

#define DRIVER_VERSION "580.00"

typedef struct {
    const char *fields; /* NULL unless it is a query */
    bool has_header;
    bool has_units;
    bool is_list;
    long first;
    long end;
} request;

static unsigned capability;

/* Gives the unit, which may be empty, or NULL if there is no such field. */
static const char *look_up(const char *name, long index, char *value)
{
    uint64_t mebibytes = cw_host_memory_size() >> 20;
    if (strcmp(name, "name") == 0 || strcmp(name, "gpu_name") == 0) {
        snprintf(value, FIELD_SIZE, "Crosswarp");
    } else if (strcmp(name, "compute_cap") == 0) {
        snprintf(value, FIELD_SIZE, "%u.%u", capability / 10, capability % 10);
    } else if (strcmp(name, "index") == 0) {
        snprintf(value, FIELD_SIZE, "%ld", index);
    } else if (strcmp(name, "driver_version") == 0) {
        snprintf(value, FIELD_SIZE, DRIVER_VERSION);
    } else if (strcmp(name, "memory.total") == 0 || strcmp(name, "memory.free") == 0) {
        snprintf(value, FIELD_SIZE, "%" PRIu64, mebibytes);
        return "MiB";
    } else {
        return NULL;
    }
    return "";
}

/* Row -1 is the header. With no stream, it only checks the names. */
static bool print_row(const request *self, long row, FILE *stream)
{
    for (const char *at = self->fields; *at;) {
        char name[FIELD_SIZE];
        char value[FIELD_SIZE];
        size_t length = strcspn(at, ", ");
        snprintf(name, sizeof name, "%.*s", (int)length, at);
        at += length + strspn(at + length, ", ");
        const char *unit = look_up(name, row, value);
        if (!unit) {
            fprintf(stderr, "crosswarp: nvidia-smi's field '%s' is not implemented\n", name);
            return false;
        }
        if (stream) {
            fputs(row < 0 ? name : value, stream);
            if (*unit && (row < 0 || self->has_units)) {
                fprintf(stream, row < 0 ? " [%s]" : " %s", unit);
            }
            fputs(*at ? ", " : "\n", stream);
        }
    }
    return true;
}

/* Takes "NAME=VALUE" or "NAME VALUE". */
static const char *value_of(const char *name, char ***words)
{
    const char *word = **words;
    if (cw_starts_with(word, name) && word[strlen(name)] == '=') {
        return word + strlen(name) + 1;
    }
    return strcmp(word, name) == 0 && (*words)[1] ? *++*words : NULL;
}

static bool parse(char **words, request *self)
{
    for (; *words; words++) {
        const char *fields = value_of("--query-gpu", &words);
        const char *format = fields ? NULL : value_of("--format", &words);
        const char *id =
            fields || format ? NULL : value_of(words[0][1] == 'i' ? "-i" : "--id", &words);
        if (fields) {
            self->fields = fields;
        } else if (format) {
            self->has_header = !strstr(format, "noheader");
            self->has_units = !strstr(format, "nounits");
        } else if (id) {
            char *rest = NULL;
            self->first = strtol(id, &rest, 10);
            if (*rest || self->first < 0 || self->first >= self->end) {
                fprintf(stderr, "crosswarp: there is no device '%s'\n", id);
                return false;
            }
            self->end = self->first + 1;
        } else if (strcmp(*words, "-L") == 0 || strcmp(*words, "--list-gpus") == 0) {
            self->is_list = true;
        } else {
            fprintf(stderr, "crosswarp: nvidia-smi's option '%s' is not implemented\n", *words);
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    const cw_architecture *architecture = NULL;
    cw_diagnostic diagnostic;
    if (cw_chosen_architecture(&architecture, &diagnostic) != CW_OK) {
        cw_diagnostic_print(&diagnostic, stderr);
        return EXIT_FAILURE;
    }
    capability = architecture->number;
    const char *count = getenv("CROSSWARP_DEVICE_COUNT");
    long wanted = count ? strtol(count, NULL, 10) : 1;
    request self = {
        .has_header = true, .has_units = true, .end = CW_MAX(1, CW_MIN(wanted, MAX_DEVICES))};
    if (!parse(argv + (argc > 0), &self) || (self.fields && !print_row(&self, -1, NULL))) {
        return EXIT_MISUSE;
    }
    if (self.fields && self.has_header) {
        print_row(&self, -1, stdout);
    } else if (!self.fields && !self.is_list) {
        puts("Crosswarp's stand-in for nvidia-smi    Driver Version: " DRIVER_VERSION
             "    CUDA Version: 13.0");
    }
    for (long index = self.first; index < self.end; index++) {
        if (self.fields) {
            print_row(&self, index, stdout);
        } else {
            printf("GPU %ld: Crosswarp (compute capability %u.%u)\n", index, capability / 10,
                   capability % 10);
        }
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
