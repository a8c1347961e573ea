#include "rank.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

ClewRank clew_rank = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

static _Noreturn void give_up(const char *what) {
    fprintf(stderr, "clew: cannot replay: %s: %s\n", what, strerror(errno));
    _exit(2);
}

void *clew_rank_allocate(size_t size) {
    void *room = calloc(size ? size : 1, 1);
    if (!room)
        give_up("allocating memory");
    return room;
}

static void map_plan(const char *path) {
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || fstat(file, &status) != 0)
        give_up(path);
    ClewPlanHeader *header =
        mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    if (header == MAP_FAILED)
        give_up(path);
    close(file);
    ClewPlanStep *steps = (ClewPlanStep *)(header + 1);
    ClewItem *items = (ClewItem *)(steps + header->n_steps);
    clew_rank.header = header;
    clew_rank.steps = steps;
    clew_rank.items = items;
    clew_rank.debts = (ClewDebt *)(items + header->n_items);
    clew_rank.names = (void *)(clew_rank.debts + header->n_debts);
    clew_rank.requests = clew_rank_allocate((header->n_requests + 1UL) * sizeof(MPI_Request));
}

/* A bundle holds one run, so the ranks of a script's second run find their reports taken. */
static bool map_report(const char *path) {
    ClewRankReport first = {.state = CLEW_REPLAY_RUNNING, .pid = (uint32_t)getpid()};
    gethostname(first.host, sizeof first.host - 1);
    int file = clew_rank.report_file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0 && errno == EEXIST)
        return false;
    if (file < 0 || write(file, &first, sizeof first) != sizeof first || fdatasync(file) != 0)
        give_up(path);
    clew_rank.report = mmap(NULL, sizeof first, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (clew_rank.report == MAP_FAILED)
        give_up(path);
    return true;
}

bool clew_rank_open(int rank) {
    const char *folder = getenv(CLEW_REPLAY_VARIABLE);
    char path[PATH_MAX];
    if (!folder || !*folder)
        return false;
    clew_rank.folder = strdup(folder);
    snprintf(path, sizeof path, "%s/" CLEW_REPORT_FILE, folder, (unsigned)rank);
    if (!map_report(path))
        return false;
    /* A rank beyond the recorded world learns from any plan that it is one too many. */
    snprintf(path, sizeof path, "%s/" CLEW_PLAN_FILE, folder, (unsigned)rank);
    if (access(path, F_OK) != 0)
        snprintf(path, sizeof path, "%s/" CLEW_PLAN_FILE, folder, 0U);
    map_plan(path);
    return true;
}

/* Opening the folder makes a network file system forget that the file was not there. */
bool clew_rank_is_told(const char *name) {
    int folder = open(clew_rank.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 && (errno == ENOENT || errno == ESTALE))
        _exit(1);
    bool exists = faccessat(folder, name, F_OK, 0) == 0;
    close(folder);
    return exists;
}
