#include "formats/cache/index-seal.h"

#include <stdint.h>
#include <sys/stat.h>

/* What was never synced is safe only until the machine stops, so the boot is part of it. */
static char *describe(int descriptor) {
    g_autofree char *boot = NULL;
    struct stat file;
    if (!g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL) ||
        fstat(descriptor, &file) != 0)
        return NULL;
    return g_strdup_printf("%s%ju %jd %jd.%ld %jd.%ld\n", boot, (uintmax_t)file.st_ino,
                           (intmax_t)file.st_size, (intmax_t)file.st_mtim.tv_sec,
                           file.st_mtim.tv_nsec, (intmax_t)file.st_ctim.tv_sec,
                           file.st_ctim.tv_nsec);
}

/* File times move in ticks. Dated back, the index shows even a write within this tick. */
void clew_index_seal(const char *path, int descriptor) {
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    times[1].tv_sec -= 2;
    g_autofree char *seal = g_strconcat(path, CLEW_SEAL_ENDING, NULL);
    g_autofree char *state = futimens(descriptor, times) == 0 ? describe(descriptor) : NULL;
    if (state)
        g_file_set_contents_full(seal, state, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

gboolean clew_index_is_sealed(const char *path, int descriptor) {
    g_autofree char *seal = g_strconcat(path, CLEW_SEAL_ENDING, NULL);
    g_autofree char *state = describe(descriptor);
    g_autofree char *sealed = NULL;
    return state && g_file_get_contents(seal, &sealed, NULL, NULL) && g_str_equal(sealed, state);
}
