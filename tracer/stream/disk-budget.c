#include "stream/disk-budget.h"

#include "stream/output.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define UNLIMITED (INT64_MAX / 2)

/* The streams take under half of the free room, which leaves some for the bundle's other files. */
enum { SIXTEENTHS_FOR_STREAMS = 7 };

/* Under a size that the user chose, this part of the free room is still left alone. */
enum { LEAST_FREE_DIVISOR = 10 };

static struct {
    ClewAllowance share;
    int n_sharing; /* the ranks that write to the stream's disk */
    off_t least_free;
    bool is_chosen;
} budget;

static off_t smaller(off_t a, off_t b) {
    return a < b ? a : b;
}

/* Some file systems do not tell. */
static off_t free_room(int file) {
    struct statvfs disk;
    return fstatvfs(file, &disk) == 0 && disk.f_blocks > 0 ? (off_t)(disk.f_bavail * disk.f_frsize)
                                                           : UNLIMITED;
}

static long long positive_setting(const char *name) {
    const char *setting = getenv(name);
    long long number = setting ? strtoll(setting, NULL, 10) : 0;
    return number > 0 ? number : 0;
}

/* Asking MPI would take a collective, so this goes by what the launcher says, or by the cores. */
static int count_ranks_on_node(int n_ranks) {
    long long n = positive_setting("MPI_LOCALNRANKS");
    n = n ? n : positive_setting("OMPI_COMM_WORLD_LOCAL_SIZE");
    n = n ? n : sysconf(_SC_NPROCESSORS_CONF);
    return n > 0 && n < n_ranks ? (int)n : n_ranks;
}

/* A stream on a node's own disk has to fit into the bundle's later. */
void clew_budget_begin(int n_ranks) {
    off_t chosen = positive_setting("CLEW_MAX_SIZE");
    off_t room = free_room(clew_output_stream());
    budget.is_chosen = chosen > 0;
    budget.n_sharing = clew_output_is_on_scratch() ? count_ranks_on_node(n_ranks) : n_ranks;
    budget.least_free = room == UNLIMITED ? 0 : room / LEAST_FREE_DIVISOR;
    off_t even = smaller(room / budget.n_sharing, free_room(clew_output_bundle()) / n_ranks);
    budget.share = chosen ? (ClewAllowance){chosen / n_ranks, CLEW_STOP_AT_CAP}
                          : (ClewAllowance){even / 16 * SIXTEENTHS_FOR_STREAMS, CLEW_STOP_NO_ROOM};
}

off_t clew_file_size_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < UNLIMITED
               ? (off_t)limit.rlim_cur
               : UNLIMITED;
}

/* Others may fill the disk meanwhile. By default the streams then stay smaller than what is left.
 */
static off_t allowed_by_disk(off_t size) {
    off_t room = free_room(clew_output_stream());
    return budget.is_chosen ? size + (room - budget.least_free) / budget.n_sharing
                            : (size + room / budget.n_sharing) / 2;
}

ClewAllowance clew_budget_allowance(off_t size) {
    const ClewAllowance others[] = {{clew_file_size_limit(), CLEW_STOP_AT_CAP},
                                    {allowed_by_disk(size), CLEW_STOP_NO_ROOM}};
    ClewAllowance least = budget.share;
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (others[i].size < least.size)
            least = others[i];
    return least;
}
