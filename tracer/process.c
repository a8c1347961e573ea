#include "process.h"

#include "clock.h"
#include "small-file.h"
#include "table.h"
#include "writer.h"

#include <limits.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_COMMAND = 1 << 14 };

/* Equal for processes that share CLOCK_MONOTONIC: those of one boot and one time namespace. */
static uint64_t clock_identity(const char *host) {
    char boot[64];
    char offsets[128];
    clew_read_small_file("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    clew_read_small_file("/proc/self/timens_offsets", offsets, sizeof offsets);
    return clew_hash_text(clew_hash_text(clew_hash_text(0xcbf29ce484222325U, host), boot), offsets);
}

static int64_t calendar_offset(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec - (int64_t)clew_nanoseconds();
}

void clew_write_process(int rank, int n_ranks) {
    static char command[LONGEST_COMMAND];
    char host[HOST_NAME_MAX + 1] = "";
    char folder[PATH_MAX];
    size_t command_length = clew_read_small_file("/proc/self/cmdline", command, sizeof command);
    gethostname(host, sizeof host - 1);
    if (!getcwd(folder, sizeof folder))
        *folder = '\0';
    uint8_t *out = clew_writer_begin(6 * CLEW_NUMBER_BYTES + clew_text_room(host) +
                                     clew_text_room(folder) + command_length);
    if (!out)
        return;
    out = clew_put(clew_put(clew_put(out, (uint64_t)rank), (uint64_t)n_ranks), (uint64_t)getpid());
    out = clew_put_signed(clew_put(out, clock_identity(host)), calendar_offset());
    out = clew_put_text(clew_put_text(out, host), folder);
    clew_writer_finish(CLEW_RECORD_PROCESS, clew_put_bytes(out, command, command_length));
}
