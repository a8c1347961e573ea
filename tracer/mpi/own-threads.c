#include "mpi/own-threads.h"

#include "stream/writer.h"

#include <dirent.h>
#include <mpi.h>
#include <stdlib.h>

static int is_thread(const struct dirent *entry) {
    return *entry->d_name != '.';
}

ClewThreadIds clew_list_threads(void) {
    struct dirent **entries = NULL;
    int n = scandir("/proc/self/task", &entries, is_thread, NULL);
    ClewThreadIds threads = {n > 0 ? calloc((size_t)n, sizeof(pid_t)) : NULL};
    for (int i = 0; i < n; i++) {
        if (threads.ids)
            threads.ids[threads.n++] = (pid_t)strtol(entries[i]->d_name, NULL, 10);
        free(entries[i]);
    }
    free(entries);
    return threads;
}

void clew_free_thread_ids(ClewThreadIds *threads) {
    free(threads->ids);
}

static bool has_id(const ClewThreadIds *threads, pid_t id) {
    for (size_t i = 0; i < threads->n; i++)
        if (threads->ids[i] == id)
            return true;
    return false;
}

void clew_write_threading(int level, const ClewThreadIds *before) {
    CLEW_AUTO_THREAD_IDS now = clew_list_threads();
    uint8_t *out = clew_writer_begin((1 + now.n) * CLEW_NUMBER_BYTES);
    if (!out)
        return;
    /* The standard orders the levels, but does not number them. */
    out = clew_put(out, (uint64_t)(level > MPI_THREAD_SINGLE) + (level > MPI_THREAD_FUNNELED) +
                            (level > MPI_THREAD_SERIALIZED));
    for (size_t i = 0; before->n > 0 && i < now.n; i++)
        if (!has_id(before, now.ids[i]))
            out = clew_put(out, (uint64_t)now.ids[i]);
    clew_writer_finish(CLEW_RECORD_THREADING, out);
}
