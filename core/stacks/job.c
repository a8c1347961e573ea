#include "stacks/job.h"

#include "base/containers/ids.h"
#include "base/error.h"
#include "base/io/files.h"
#include "base/limits.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Slurm's is last, since a batch script passes its own on to the launcher and to every rank. */
static const char *const rank_variables[] = {
    "OMPI_COMM_WORLD_RANK=", "PMIX_RANK=", "PMI_RANK=", "PALS_RANKID=", "SLURM_PROCID="};

enum { SLURM_VARIABLE = G_N_ELEMENTS(rank_variables) - 1, NO_VARIABLE };

typedef struct {
    int pid;
    int parent;
    guint64 ticks; /* of processor time */
    guint64 start;
    guint variable; /* that gave the rank */
    guint32 rank;
    gboolean has_mpi;
} Process;

char *clew_process_read(int pid, const char *name, gsize *size) {
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text;
    return g_file_get_contents(path, &text, size, NULL) ? text : NULL;
}

char *clew_process_status(int pid, const char *key) {
    g_autofree char *status = clew_process_read(pid, "status", NULL);
    g_auto(GStrv) lines = g_strsplit(status ? status : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, key) && (*line)[strlen(key)] == ':')
            return g_strdup(g_strstrip(*line + strlen(key) + 1));
    return g_strdup("");
}

static gint64 status_number(int pid, const char *key) {
    g_autofree char *text = clew_process_status(pid, key);
    return g_ascii_strtoll(text, NULL, 10);
}

static char *explain_other_user(uid_t user) {
    char room[4096];
    struct passwd entry;
    struct passwd *found = NULL;
    getpwuid_r(user, &entry, room, sizeof room, &found);
    g_autofree char *name = found ? g_strdup(found->pw_name) : g_strdup_printf("%u", user);
    return g_strdup_printf("the process belongs to the user %s; run Clew as that user", name);
}

char *clew_process_explain_refusal(int pid) {
    int tracer = (int)status_number(pid, "TracerPid");
    if (tracer > 0) {
        g_autofree char *name = clew_process_status(tracer, "Name");
        return g_strdup_printf("%s (process %d) is tracing it already; detach that first", name,
                               tracer);
    }
    uid_t user = (uid_t)status_number(pid, "Uid");
    if (geteuid() != 0 && user != geteuid())
        return explain_other_user(user);
    g_autofree char *scope = NULL;
    g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &scope, NULL, NULL);
    if (scope && scope[0] == '3')
        return g_strdup("kernel.yama.ptrace_scope is 3, which forbids it to everyone; start the "
                        "job under `clew record`, whose ranks give their own stacks");
    if (scope && scope[0] != '0' && geteuid() != 0)
        return g_strdup_printf(
            "kernel.yama.ptrace_scope is %c; use sudo, or `sudo sysctl "
            "kernel.yama.ptrace_scope=0`, "
            "or start the job under `clew record`, whose ranks give their own stacks",
            scope[0]);
    return g_strdup("the system forbids it, as it does for a set-user-ID program or in a container "
                    "without SYS_PTRACE; start the job under `clew record`, whose ranks give their "
                    "own stacks");
}

static gboolean read_stat(int pid, Process *process) {
    /* Counted from the field after the program's name. */
    enum { PARENT = 1, USER_TIME = 11, SYSTEM_TIME = 12, START = 19 };
    g_autofree char *stat = clew_process_read(pid, "stat", NULL);
    const char *name_end = stat ? strrchr(stat, ')') : NULL;
    g_auto(GStrv) fields = g_strsplit(name_end && name_end[1] ? name_end + 2 : "", " ", -1);
    if (g_strv_length(fields) <= START)
        return FALSE;
    *process = (Process){.pid = pid,
                         .parent = (int)g_ascii_strtoll(fields[PARENT], NULL, 10),
                         .ticks = g_ascii_strtoull(fields[USER_TIME], NULL, 10) +
                                  g_ascii_strtoull(fields[SYSTEM_TIME], NULL, 10),
                         .start = g_ascii_strtoull(fields[START], NULL, 10),
                         .variable = NO_VARIABLE};
    return TRUE;
}

/* The launcher comes first, and each parent before its children. Clew itself is left out. */
static GArray *list_family(Process launcher) {
    g_autoptr(GPtrArray) names = clew_list_folder("/proc");
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(Process));
    for (guint i = 0; i < names->len; i++) {
        int pid = (int)g_ascii_strtoll(names->pdata[i], NULL, 10);
        Process process;
        if (pid > 0 && pid != launcher.pid && pid != getpid() && read_stat(pid, &process))
            g_array_append_val(others, process);
    }
    GArray *family = g_array_append_val(g_array_new(FALSE, FALSE, sizeof(Process)), launcher);
    for (guint i = 0; i < family->len; i++)
        for (guint k = 0; k < others->len; k++)
            if (g_array_index(others, Process, k).parent == g_array_index(family, Process, i).pid)
                g_array_append_val(family, g_array_index(others, Process, k));
    return family;
}

/* Returns FALSE if the process is closed to Clew. */
static gboolean read_rank(Process *process) {
    gsize size = 0;
    g_autofree char *environment = clew_process_read(process->pid, "environ", &size);
    for (gsize at = 0; at < size; at += strlen(environment + at) + 1)
        for (guint i = 0; i < process->variable; i++) {
            guint64 rank;
            if (g_str_has_prefix(environment + at, rank_variables[i]) &&
                g_ascii_string_to_unsigned(environment + at + strlen(rank_variables[i]), 10, 0,
                                           CLEW_MAX_PROCESSES - 1, &rank, NULL)) {
                process->variable = i;
                process->rank = (guint32)rank;
            }
        }
    g_autofree char *maps = clew_process_read(process->pid, "maps", NULL);
    process->has_mpi =
        maps && g_regex_match_simple("/libmpi(ch)?(_\\w+|-[0-9a-f]+)?\\.so", maps, G_REGEX_RAW, 0);
    return environment != NULL;
}

/* A rank may be a script that starts the program, among others. Where none has an MPI library,
 * which may be linked in, the busiest is likely to be the program. */
static int compare_claims(gconstpointer first, gconstpointer second) {
    const Process *a = first;
    const Process *b = second;
    if (a->rank != b->rank)
        return CLEW_COMPARE(a->rank, b->rank);
    if (a->has_mpi != b->has_mpi)
        return b->has_mpi - a->has_mpi;
    if (a->has_mpi)
        return CLEW_COMPARE(a->start, b->start);
    return a->ticks != b->ticks ? CLEW_COMPARE(b->ticks, a->ticks) : CLEW_COMPARE(b->pid, a->pid);
}

/* A process without any variable is rank 0 if it has MPI and was started without a launcher. */
static GArray *list_claims(const GArray *family) {
    guint weakest = NO_VARIABLE;
    for (guint i = 0; i < family->len; i++)
        weakest = MIN(weakest, MAX(g_array_index(family, Process, i).variable, SLURM_VARIABLE - 1));
    GArray *claims = g_array_new(FALSE, FALSE, sizeof(Process));
    for (guint i = 0; i < family->len; i++) {
        const Process *process = &g_array_index(family, Process, i);
        if (process->variable <= weakest && (process->variable != NO_VARIABLE || process->has_mpi))
            g_array_append_val(claims, *process);
    }
    g_array_sort(claims, compare_claims);
    return claims;
}

static gboolean descends_from(int pid, int ancestor) {
    Process process;
    while (pid != ancestor && read_stat(pid, &process))
        pid = process.parent;
    return pid == ancestor;
}

static GArray *choose_ranks(const GArray *claims) {
    GArray *ranks = g_array_new(FALSE, FALSE, sizeof(ClewJobRank));
    for (guint i = 0; i < claims->len; i++) {
        const Process *process = &g_array_index(claims, Process, i);
        ClewJobRank *last = ranks->len ? &g_array_index(ranks, ClewJobRank, ranks->len - 1) : NULL;
        if (!last || last->rank != process->rank)
            g_array_append_vals(ranks, &(ClewJobRank){process->rank, process->pid}, 1);
        else if (process->has_mpi && !descends_from(process->pid, last->pid))
            last->has_namesake = TRUE;
    }
    return ranks;
}

static void refuse_family(int launcher, int closed, GError **error) {
    g_autofree char *name = clew_process_status(launcher, "Name");
    g_autofree char *reason = closed ? clew_process_explain_refusal(closed) : NULL;
    if (closed)
        clew_fail(error, CLEW_ERROR_INPUT, "cannot attach to process %d: %s", closed, reason);
    else
        clew_fail(
            error, CLEW_ERROR_INPUT,
            "process %d (%s) has no MPI ranks below it on this host; name the launcher, or on "
            "a compute node its hydra_pmi_proxy, orted, prted or slurmstepd",
            launcher, name);
}

GArray *clew_job_find_ranks(int launcher, GError **error) {
    Process root;
    if (!read_stat(launcher, &root)) {
        clew_fail(error, CLEW_ERROR_INPUT, "there is no process %d on this host", launcher);
        return NULL;
    }
    g_autoptr(GArray) family = list_family(root);
    int closed = 0;
    for (guint i = 0; i < family->len; i++) {
        Process *process = &g_array_index(family, Process, i);
        g_autofree char *state = clew_process_status(process->pid, "State");
        if (!read_rank(process) && *state && *state != 'Z')
            closed = process->pid;
    }
    g_autoptr(GArray) claims = list_claims(family);
    if (claims->len > 0)
        return choose_ranks(claims);
    /* A daemon of root's is always closed, and that says nothing of the user's ranks. */
    refuse_family(launcher, closed == launcher && family->len > 1 ? 0 : closed, error);
    return NULL;
}
