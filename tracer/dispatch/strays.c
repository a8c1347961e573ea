/* Ends a process of the replay that starts among the user's own files and not in their mirror, as
 * after a script's `cd`, before it can write there. */
#include "format/plan-format.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

static bool is_covered(const char *scratch, const char *original) {
    char path[2 * PATH_MAX];
    struct stat seen;
    struct stat copy;
    snprintf(path, sizeof path, "%s/" CLEW_MIRROR_FOLDER "%s", scratch, original);
    return stat(original, &seen) == 0 && stat(path, &copy) == 0 && seen.st_dev == copy.st_dev &&
           seen.st_ino == copy.st_ino;
}

__attribute__((constructor)) static void end_stray(void) {
    const char *scratch = getenv(CLEW_REPLAY_VARIABLE);
    char link[PATH_MAX];
    char original[PATH_MAX] = "";
    char here[PATH_MAX];
    if (!scratch)
        return;
    snprintf(link, sizeof link, "%s/" CLEW_ORIGINAL_LINK, scratch);
    if (readlink(link, original, sizeof original - 1) <= 0 || !getcwd(here, sizeof here) ||
        !is_within(here, original) || is_within(here, scratch) || is_covered(scratch, original))
        return;
    fputs(
        "clew: cannot replay: a process starts in the recorded folder itself, and could overwrite "
        "its files. Let the command stay where it is started, or use --in-place\n",
        stderr);
    _exit(2);
}
