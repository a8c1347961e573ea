#include "stream/process.h"

#include "process-identity.h"
#include "small-file.h"
#include "stream/clock.h"
#include "stream/disk-budget.h"
#include "stream/held-file.h"
#include "stream/output.h"
#include "stream/table.h"
#include "stream/writer.h"

#include <endian.h>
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

static ClewStreamState first_state(void) {
    return (ClewStreamState){htole64(clew_process_space()), htole64(clew_process_start(getpid())),
                             htole64(clew_file_identity(clew_output_stream()).inode),
                             htole32((uint32_t)getpid())};
}

bool clew_begin_stream(const char *bundle, int rank, int n_ranks) {
    static char command[LONGEST_COMMAND];
    static uint8_t body[8 * CLEW_NUMBER_BYTES + HOST_NAME_MAX + PATH_MAX + LONGEST_COMMAND];
    if (!clew_output_create(bundle, rank))
        return false;
    clew_budget_begin(n_ranks);
    char host[HOST_NAME_MAX + 1] = "";
    char folder[PATH_MAX];
    size_t command_length = clew_read_small_file("/proc/self/cmdline", command, sizeof command);
    gethostname(host, sizeof host - 1);
    if (!getcwd(folder, sizeof folder))
        *folder = '\0';
    uint8_t *out = clew_put(clew_put(body, (uint64_t)rank), (uint64_t)n_ranks);
    out = clew_put(clew_put(out, (uint64_t)getpid()), clock_identity(host));
    out = clew_put_text(clew_put_text(clew_put_signed(out, calendar_offset()), host), folder);
    out = clew_put_bytes(out, command, command_length);
    ClewStreamState state = first_state();
    return clew_writer_open(rank, body, (size_t)(out - body), &state);
}
