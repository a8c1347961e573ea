/* Preloaded, it makes the system as a cluster's may be. MOCK_NO_LOCKS refuses record locks.
 * MOCK_QUOTA refuses to grow a file beyond that many bytes, whatever room the disk reports.
 * MOCK_SLOW_LOOK makes Clew's look for a deadlock last for ever. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int fcntl(int file, int command, ...) {
    va_list arguments;
    va_start(arguments, command);
    long argument = va_arg(arguments, long); // NOLINT(clang-analyzer-valist.Uninitialized)
    va_end(arguments);
    if (getenv("MOCK_NO_LOCKS") && (command == F_GETLK || command == F_SETLK)) {
        errno = ENOSYS;
        return -1;
    }
    return (int)syscall(SYS_fcntl, file, command, argument);
}

int fcntl64(int file, int command, ...) __attribute__((alias("fcntl")));
int posix_fallocate64(int file, off_t start, off_t size) __attribute__((alias("posix_fallocate")));

static int exceeds_quota(off_t end) {
    const char *quota = getenv("MOCK_QUOTA");
    return quota && end > strtol(quota, NULL, 10);
}

int posix_fallocate(int file, off_t start, off_t size) {
    if (exceeds_quota(start + size))
        return EDQUOT;
    return syscall(SYS_fallocate, file, 0, start, size) == 0 ? 0 : errno;
}

ssize_t pwrite64(int file, const void *bytes, size_t size, off_t start) {
    if (!exceeds_quota(start + (off_t)size))
        return syscall(SYS_pwrite64, file, bytes, size, start);
    errno = EDQUOT;
    return -1;
}

__attribute__((constructor)) static void slow_down(int argc, char **argv) {
    if (getenv("MOCK_SLOW_LOOK") && argc > 2 && strstr(argv[2], "--look-for-deadlock")) {
        close(creat("looking", 0666));
        pause();
    }
}
