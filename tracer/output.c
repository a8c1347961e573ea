#include "output.h"

#include "stream-format.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_BYTES = 64 };

static int folder = -1; /* held open, because the program may change its working folder */
static char name[NAME_BYTES];
static char scratch_path[PATH_MAX + NAME_BYTES];

static int create_in_bundle(const char *file) {
    return openat(folder, file, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

void clew_warn_once(const char *format, ...) {
    int mark = create_in_bundle(CLEW_WARNED_FILE);
    if (mark < 0 && errno == EEXIST)
        return;
    if (mark >= 0)
        close(mark);
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) >= 0) {
        fprintf(stderr, "clew: %s\n", text);
        free(text);
    }
    va_end(arguments);
}

static int create_in_scratch(const char *scratch, int rank) {
    char absolute[PATH_MAX];
    mkdir(scratch, 0777);
    if (!realpath(scratch, absolute))
        return -1;
    snprintf(scratch_path, sizeof scratch_path, "%s/" CLEW_SCRATCH_PREFIX "%d-XXXXXX", absolute,
             rank);
    int file = mkostemp(scratch_path, O_CLOEXEC);
    if (file < 0 || symlinkat(scratch_path, folder, name) == 0)
        return file;
    int failure = errno;
    unlink(scratch_path);
    close(file);
    errno = failure;
    return -1;
}

static int create_stream(const char *bundle, const char *scratch, int rank) {
    snprintf(name, sizeof name, CLEW_STREAM_PREFIX "%d" CLEW_STREAM_ENDING, rank);
    mkdir(bundle, 0777);
    folder = open(bundle, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return -1;
    return scratch ? create_in_scratch(scratch, rank) : create_in_bundle(name);
}

int clew_output_create(const char *bundle, int rank) {
    const char *scratch = getenv("CLEW_SCRATCH");
    if (scratch && !*scratch)
        scratch = NULL;
    int file = create_stream(bundle, scratch, rank);
    if (file >= 0) /* The lock tells a reader that this rank still runs. */
        fcntl(file, F_SETLK, &(struct flock){.l_type = F_WRLCK});
    else if (errno == EEXIST)
        clew_warn_once("%s already holds a run and is left as it is; this one is not traced",
                       bundle);
    else
        clew_warn_once("rank %d cannot write in %s and runs untraced: %s", rank,
                       scratch && folder >= 0 ? scratch : bundle, strerror(errno));
    return file;
}

static bool copy_home(int file, off_t size) {
    char partial[NAME_BYTES + sizeof ".part"];
    snprintf(partial, sizeof partial, "%s.part", name);
    int copy = create_in_bundle(partial);
    if (copy < 0)
        return false;
    off_t done = 0;
    while (done < size && sendfile(copy, file, &done, (size_t)(size - done)) > 0)
        continue;
    if (close(copy) == 0 && done == size && renameat(folder, partial, folder, name) == 0)
        return true;
    unlinkat(folder, partial, 0);
    return false;
}

void clew_output_finish(int file, off_t size) {
    /* A stream that cannot be cut only keeps its tail of zeros; one that cannot be copied stays
     * where `clew gather` finds it. */
    if (ftruncate(file, size) == 0 && *scratch_path && copy_home(file, size))
        unlink(scratch_path);
    close(file);
}
