#include "stream/output.h"

#include "format/stream-format.h"
#include "stream/disk-budget.h"
#include "stream/held-file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_BYTES = 64 };

static ClewHeldFile folder = {-1};
static ClewHeldFile stream = {-1};
static char name[NAME_BYTES];
static bool is_on_scratch;
static ClewFileIdentity standard_error;

/* The program may later give that number to a file of results. */
__attribute__((constructor)) static void identify_standard_error(void) {
    standard_error = clew_file_identity(STDERR_FILENO);
}

int clew_output_stream(void) {
    return clew_held_file_get(&stream);
}

int clew_output_bundle(void) {
    return clew_held_file_get(&folder);
}

bool clew_output_is_on_scratch(void) {
    return is_on_scratch;
}

static int transfer(bool writes, char *bytes, size_t size, off_t offset) {
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    int file = clew_output_stream();
    int failure = file < 0 ? errno : 0;
    for (size_t done = 0; done < size && !failure;) {
        ssize_t n = writes ? pwrite(file, bytes + done, size - done, offset + (off_t)done)
                           : pread(file, bytes + done, size - done, offset + (off_t)done);
        done += n > 0 ? (size_t)n : 0;
        failure = n == 0 ? EIO : n < 0 && errno != EINTR ? errno : 0;
    }
    pthread_setcancelstate(cancellation, NULL);
    return failure;
}

int clew_output_read(void *bytes, size_t size, off_t offset) {
    return transfer(false, bytes, size, offset);
}

int clew_output_write(const void *bytes, size_t size, off_t offset) {
    return offset + (off_t)size > clew_file_size_limit()
               ? EFBIG
               : transfer(true, (char *)bytes, size, offset);
}

int clew_output_allocate(off_t offset, off_t size) {
    int file = clew_output_stream();
    int failure = file < 0 ? errno : offset + size > clew_file_size_limit() ? EFBIG : EINTR;
    while (failure == EINTR)
        failure = posix_fallocate(file, offset, size);
    return failure;
}

static int create_in_bundle(const char *file) {
    return openat(clew_output_bundle(), file, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

bool clew_output_mark(const char *mark) {
    int file = create_in_bundle(mark);
    if (file < 0)
        return errno != EEXIST;
    close(file);
    return true;
}

void clew_output_link_module(const char *path, const char *build_id) {
    char link[PATH_MAX];
    snprintf(link, sizeof link, CLEW_MODULES_FOLDER "/%s", build_id);
    /* Only `clew record` makes the folder, and only the first rank makes the link. */
    (void)!symlinkat(path, clew_output_bundle(), link);
}

void clew_warn_once(const char *format, ...) {
    if (!clew_file_is(STDERR_FILENO, standard_error) || !clew_output_mark(CLEW_WARNED_FILE))
        return;
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) >= 0) {
        dprintf(STDERR_FILENO, "clew: %s\n", text);
        free(text);
    }
    va_end(arguments);
}

static bool create_on_scratch(const char *scratch, int rank) {
    char path[PATH_MAX];
    mkdir(scratch, 0777);
    snprintf(path, sizeof path, "%s/" CLEW_SCRATCH_PREFIX "%d-XXXXXX", scratch, rank);
    if (!clew_held_file_take(&stream, mkostemp(path, O_CLOEXEC), path, O_RDWR))
        return false;
    is_on_scratch = symlinkat(stream.path, clew_output_bundle(), name) == 0;
    if (is_on_scratch)
        return true;
    int failure = errno;
    unlink(path);
    close(stream.descriptor);
    errno = failure;
    return false;
}

static bool create_stream(const char *bundle, const char *scratch, int rank) {
    char path[PATH_MAX];
    snprintf(name, sizeof name, CLEW_STREAM_PREFIX "%d" CLEW_STREAM_ENDING, rank);
    snprintf(path, sizeof path, "%s/%s", bundle, name);
    mkdir(bundle, 0777);
    int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;
    if (!clew_held_file_take(&folder, open(bundle, flags), bundle, flags))
        return false;
    return scratch ? create_on_scratch(scratch, rank)
                   : clew_held_file_take(&stream, create_in_bundle(name), path, O_RDWR);
}

bool clew_output_create(const char *bundle, int rank) {
    const char *scratch = getenv("CLEW_SCRATCH");
    if (scratch && !*scratch)
        scratch = NULL;
    if (create_stream(bundle, scratch, rank)) {
        /* Where locks reach other nodes, this is one more sign to them that the rank lives. */
        fcntl(stream.descriptor, F_SETLK, &(struct flock){.l_type = F_WRLCK});
        return true;
    }
    if (errno == EEXIST)
        clew_warn_once("%s already holds a run and is left as it is; this one is not traced",
                       bundle);
    else
        clew_warn_once("rank %d cannot write in %s and runs untraced: %s", rank,
                       scratch && folder.descriptor >= 0 ? scratch : bundle, strerror(errno));
    return false;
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
    int bundle = clew_output_bundle();
    if (close(copy) == 0 && done == size && renameat(bundle, partial, bundle, name) == 0)
        return true;
    unlinkat(bundle, partial, 0);
    return false;
}

void clew_output_finish(off_t size) {
    /* A stream that cannot be cut only keeps its tail of zeros; one that cannot be copied stays
     * where `clew gather` finds it. */
    int file = clew_output_stream();
    if (ftruncate(file, size) == 0 && is_on_scratch && copy_home(file, size))
        unlink(stream.path);
}
