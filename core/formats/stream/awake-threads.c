#include "formats/stream/awake-threads.h"

#include "base/containers/ids.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>

static char *read_task_file(const char *tasks, const char *id, const char *name) {
    g_autofree char *path = g_build_filename(tasks, id, name, NULL);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

/* The file has "running", or else the number of the system call and its arguments. */
static gboolean sleeps_without_timeout(char *system_call) {
    enum { NUMBER, ADDRESS, OPERATION, VALUE, TIMEOUT, N_WORDS };
    guint64 words[N_WORDS];
    for (int i = 0; i < N_WORDS; i++)
        words[i] = g_ascii_strtoull(system_call, &system_call, 0);
    int operation = (int)words[OPERATION] & FUTEX_CMD_MASK;
    return words[NUMBER] == SYS_futex && words[TIMEOUT] == 0 &&
           (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET);
}

/* From each thread's id to its counts of context switches if it sleeps, and else to NULL. */
static GHashTable *list_threads(const char *tasks) {
    g_autoptr(GHashTable) threads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GDir) dir = g_dir_open(tasks, 0, NULL);
    for (const char *id; dir && (id = g_dir_read_name(dir));) {
        g_autofree char *system_call = read_task_file(tasks, id, "syscall");
        g_autofree char *status = read_task_file(tasks, id, "status");
        if (status && strstr(status, "\nState:\tZ"))
            continue;
        if (status && !system_call)
            return NULL;
        gboolean sleeps = status && sleeps_without_timeout(system_call);
        g_hash_table_insert(threads, g_strdup(id),
                            sleeps ? g_strdup(strstr(status, "\nvoluntary_ctxt_switches")) : NULL);
    }
    return g_hash_table_size(threads) ? g_steal_pointer(&threads) : NULL;
}

static void add_awake(GArray *awake, GHashTable *threads, GHashTable *other_look) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, threads);
    for (gpointer id, switches; g_hash_table_iter_next(&iterator, &id, &switches);)
        if (!switches || g_strcmp0(switches, g_hash_table_lookup(other_look, id)) != 0)
            clew_ids_add(awake, (guint32)g_ascii_strtoull(id, NULL, 10));
}

/* Threads that hand work to each other can each be caught asleep in turn, so it takes two looks. */
GArray *clew_list_awake_threads(guint32 pid) {
    g_autofree char *tasks = g_strdup_printf("/proc/%u/task", pid);
    g_autoptr(GHashTable) first = list_threads(tasks);
    g_autoptr(GHashTable) second = first ? list_threads(tasks) : NULL;
    if (!second)
        return NULL;
    GArray *awake = clew_ids_new();
    add_awake(awake, first, second);
    add_awake(awake, second, first);
    clew_ids_sort_unique(awake);
    return awake;
}
