#include "stream/held-file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Well above the numbers that a program gets or asks for, and below the usual limit. */
enum { HIGH_DESCRIPTOR = 1000 };

ClewFileIdentity clew_file_identity(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 ? (ClewFileIdentity){status.st_dev, status.st_ino}
                                           : (ClewFileIdentity){0};
}

bool clew_file_is(int descriptor, ClewFileIdentity identity) {
    ClewFileIdentity found = clew_file_identity(descriptor);
    return found.inode && found.inode == identity.inode && found.device == identity.device;
}

static int move_high(int descriptor) {
    int high = fcntl(descriptor, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    if (high < 0)
        return descriptor;
    close(descriptor);
    return high;
}

bool clew_held_file_take(ClewHeldFile *file, int descriptor, const char *path, int flags) {
    if (descriptor < 0)
        return false;
    *file = (ClewHeldFile){move_high(descriptor), flags | O_CLOEXEC};
    file->identity = clew_file_identity(file->descriptor);
    if (!realpath(path, file->path))
        *file->path = '\0';
    return true;
}

int clew_held_file_get(ClewHeldFile *file) {
    if (clew_file_is(file->descriptor, file->identity))
        return file->descriptor;
    int again = open(file->path, file->flags);
    if (again < 0)
        return -1;
    if (clew_file_is(again, file->identity))
        return file->descriptor = move_high(again);
    close(again);
    errno = ESTALE;
    return -1;
}
