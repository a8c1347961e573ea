#include "process-identity.h"

#include "small-file.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, counted from the one after the program's name. */
enum { STAT_BYTES = 1024, FIELD_THREADS = 17, FIELD_START = 19 };

static uint64_t mix(uint64_t hash, uint64_t number) {
    return (hash ^ number) * 0x100000001b3U;
}

static uint64_t namespace_number(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

uint64_t clew_process_space(void) {
    char text[STAT_BYTES];
    clew_read_small_file("/proc/self/stat", text, sizeof text);
    if (strtol(text, NULL, 10) != getpid() ||
        !clew_read_small_file("/proc/sys/kernel/random/boot_id", text, sizeof text))
        return 0;
    uint64_t hash =
        mix(mix(0, namespace_number("/proc/self/ns/pid")), namespace_number("/proc/self/ns/time"));
    for (const char *c = text; *c; c++)
        hash = mix(hash, (unsigned char)*c);
    return hash | 1;
}

static uint64_t field(const char *fields, int index) {
    for (; fields && index > 0; index--)
        fields = strchr(fields + 1, ' ');
    return fields ? strtoull(fields, NULL, 10) : 0;
}

uint64_t clew_process_start(int pid) {
    char path[sizeof "/proc/-2147483648/stat"];
    char text[STAT_BYTES];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    clew_read_small_file(path, text, sizeof text);
    const char *name_end = strrchr(text, ')');
    if (!name_end || !name_end[1])
        return 0;
    const char *fields = name_end + 2;
    /* A main thread that has left before the others shows as a zombie too. */
    bool has_ended = (*fields == 'Z' || *fields == 'X') && field(fields, FIELD_THREADS) <= 1;
    return has_ended ? 0 : field(fields, FIELD_START) + 1;
}
