/* The sample of a job that runs unrecorded. A thread stands still only while libdw unwinds it. */
#include "base/error.h"
#include "stacks/job.h"
#include "stacks/python.h"
#include "stacks/sources.h"
#include "stacks/tracee.h"
#include "symbols/debug-files.h"
#include "symbols/symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>

#define DELETED " (deleted)"

enum { MOST_FRAMES = 4096 };

typedef struct {
    int id;
    GArray *addresses; /* return addresses as guint64, innermost first */
    GArray *script;    /* ClewScriptFrame, or NULL */
} Thread;

typedef struct {
    int pid;
    char *program; /* as its module is named */
    Dwfl *session;
    Dwfl_Module *python_module;
    ClewInterpreter *python; /* or NULL */
    GArray *threads;
} Process;

typedef struct {
    ClewStackSample *sample;
    GHashTable *symbols; /* by device and inode; NULL for a file that cannot be read */
} Sampler;

/* Reaches a program that has since been rebuilt, and the files of a container. */
static char *locate(const Process *process, const char *module) {
    return g_strcmp0(module, process->program) == 0
               ? g_strdup_printf("/proc/%d/exe", process->pid)
               : g_strdup_printf("/proc/%d/root/%s", process->pid, module);
}

static int find_elf(Dwfl_Module *module, void **process, const char *name, Dwarf_Addr base,
                    char **path, Elf **elf) {
    g_autofree char *place = locate(*process, name);
    return g_file_test(place, G_FILE_TEST_IS_REGULAR)
               ? open(place, O_RDONLY | O_CLOEXEC)
               : dwfl_linux_proc_find_elf(module, process, name, base, path, elf);
}

/* Opens the files before any thread is stopped. Those of data are left alone. */
static int prepare_module(Dwfl_Module *module, void **data, const char *name,
                          Dwarf_Addr start G_GNUC_UNUSED, void *argument) {
    Process *process = *data = argument;
    if (!strstr(name, ".so") && g_strcmp0(name, process->program) != 0)
        return DWARF_CB_OK;
    dwfl_module_eh_cfi(module, &(Dwarf_Addr){0});
    if (!process->python && (process->python = clew_interpreter_find(module, process->pid)))
        process->python_module = module;
    return DWARF_CB_OK;
}

static int add_address(Dwfl_Frame *frame, void *addresses) {
    Dwarf_Addr address;
    bool is_interrupted;
    if (!dwfl_frame_pc(frame, &address, &is_interrupted))
        return DWARF_CB_ABORT;
    guint64 after = address + is_interrupted;
    return g_array_append_val((GArray *)addresses, after)->len < MOST_FRAMES ? DWARF_CB_OK
                                                                             : DWARF_CB_ABORT;
}

static void unwind(int id, gpointer data) {
    Process *process = data;
    Thread thread = {id, g_array_new(FALSE, FALSE, sizeof(guint64))};
    dwfl_getthread_frames(process->session, id, add_address, thread.addresses);
    if (process->python)
        thread.script = clew_interpreter_frames(process->python, id);
    g_array_append_val(process->threads, thread);
}

/* Returns 0 or an errno. */
static int unwind_threads(Process *process) {
    static const Dwfl_Callbacks callbacks = {.find_elf = find_elf,
                                             .find_debuginfo = clew_find_debug_file};
    process->session = dwfl_begin(&callbacks);
    int failure = dwfl_linux_proc_report(process->session, process->pid);
    dwfl_report_end(process->session, NULL, NULL);
    dwfl_getmodules(process->session, prepare_module, process, 0);
    if (!failure)
        failure = dwfl_linux_proc_attach(process->session, process->pid, TRUE);
    if (failure)
        return failure > 0 ? failure : ENOEXEC;
    return clew_visit_threads(process->pid, unwind, process);
}

static ClewSymbols *symbols_of(Sampler *sampler, const char *place, const char *path) {
    GStatBuf file;
    if (g_stat(place, &file) != 0)
        return NULL;
    g_autofree char *key =
        g_strdup_printf("%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    if (!g_hash_table_contains(sampler->symbols, key))
        g_hash_table_insert(sampler->symbols, g_strdup(key),
                            clew_symbols_open_copy(place, path, NULL));
    return g_hash_table_lookup(sampler->symbols, key);
}

static GArray *name_frames(Sampler *sampler, const Process *process, guint64 address) {
    Dwfl_Module *module = dwfl_addrmodule(process->session, address - 1);
    Dwarf_Addr bias = 0;
    Dwarf_Addr end = 0;
    const char *name = dwfl_module_info(module, NULL, &bias, &end, NULL, NULL, NULL, NULL);
    if (!name || address > end) {
        ClewStackFrame unknown = {.place = clew_intern("unknown"), .owner = CLEW_CODE_RUNTIME};
        return g_array_append_val(g_array_new(FALSE, FALSE, sizeof unknown), unknown);
    }
    dwfl_module_getelf(module, &bias);
    g_autofree char *place = locate(process, name);
    g_autofree char *path = g_strdup(g_str_has_prefix(name, "[vdso") ? "[vdso]" : name);
    if (g_str_has_suffix(path, DELETED))
        path[strlen(path) - strlen(DELETED)] = '\0';
    ClewSymbols *symbols = symbols_of(sampler, place, path);
    if (symbols) {
        GArray *frames = clew_symbols_frames(symbols, address - bias);
        clew_symbols_note_sources(symbols, address - bias, frames, sampler->sample->sources);
        return frames;
    }
    ClewStackFrame frame = clew_frame_of_offset(path, address - bias);
    return g_array_append_val(g_array_new(FALSE, FALSE, sizeof frame), frame);
}

static void push(Sampler *sampler, ClewStack *stack, ClewStackFrame frame) {
    frame.caller = *stack;
    *stack = clew_stacks_push(sampler->sample->stacks, frame);
}

/* Takes from the outer end what one call of the evaluator runs, or else all. */
static void push_script(Sampler *sampler, ClewStack *stack, GArray *script, gboolean takes_all) {
    for (gboolean is_first = TRUE; script && script->len > 0; is_first = FALSE) {
        const ClewScriptFrame *next = &g_array_index(script, ClewScriptFrame, script->len - 1);
        if (next->is_entry && !is_first && !takes_all)
            return;
        push(sampler, stack, next->frame);
        clew_source_paths_add(sampler->sample->sources, &next->frame, clew_quark_text(next->path));
        g_array_set_size(script, script->len - 1);
    }
}

/* Part of a stripped evaluator has no name, so the interpreter's innermost frame gets what is left.
 */
static ClewStack name_stack(Sampler *sampler, const Process *process, const Thread *thread) {
    const guint64 *addresses = (const guint64 *)thread->addresses->data;
    guint innermost = 0;
    while (thread->script && innermost + 1 < thread->addresses->len &&
           dwfl_addrmodule(process->session, addresses[innermost] - 1) != process->python_module)
        innermost++;
    ClewStack stack = CLEW_NO_STACK;
    for (guint i = thread->addresses->len; i-- > 0;) {
        g_autoptr(GArray) frames = name_frames(sampler, process, addresses[i]);
        for (guint k = 0; k < frames->len; k++)
            push(sampler, &stack, g_array_index(frames, ClewStackFrame, k));
        const char *function = clew_quark_text(g_array_index(frames, ClewStackFrame, 0).function);
        if (i == innermost || g_strcmp0(function, "_PyEval_EvalFrameDefault") == 0)
            push_script(sampler, &stack, thread->script, i == innermost);
    }
    return stack;
}

static char *explain(int pid, int failure) {
    if (failure == EPERM || failure == EACCES) {
        g_autofree char *reason = clew_process_explain_refusal(pid);
        return g_strconcat("cannot attach: ", reason, NULL);
    }
    if (failure == ETIMEDOUT)
        return g_strdup(
            "a thread is held up in the kernel, as by a file system, and gives no stack");
    g_autofree char *state = clew_process_status(pid, "State");
    if (!*state || *state == 'Z')
        return g_strdup("ended before it gave a stack");
    return g_strconcat("cannot be unwound", failure ? ": " : NULL, g_strerror(failure), NULL);
}

static void clear_thread(gpointer data) {
    Thread *thread = data;
    g_array_unref(thread->addresses);
    g_clear_pointer(&thread->script, g_array_unref);
}

static void sample_rank(Sampler *sampler, const ClewJobRank *rank) {
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", rank->pid);
    g_autofree char *program = g_file_read_link(link, NULL);
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(Thread));
    g_array_set_clear_func(threads, clear_thread);
    Process process = {.pid = rank->pid, .program = program, .threads = threads};
    int failure = unwind_threads(&process);
    guint before = sampler->sample->threads->len;
    guint32 n_others = 0;
    for (guint i = 0; i < threads->len; i++) {
        const Thread *thread = &g_array_index(threads, Thread, i);
        ClewThreadStack named = {rank->rank, thread->id == rank->pid ? 0 : ++n_others,
                                 name_stack(sampler, &process, thread)};
        if (named.stack != CLEW_NO_STACK)
            g_array_append_val(sampler->sample->threads, named);
    }
    dwfl_end(process.session);
    g_free(process.python);
    if (failure || sampler->sample->threads->len == before) {
        g_autofree char *reason = explain(rank->pid, failure);
        clew_stack_sample_note(sampler->sample, rank->rank, reason);
    }
    if (rank->has_namesake)
        clew_stack_sample_note(
            sampler->sample, rank->rank,
            "a later job has this rank too, and is left out; name one job's launcher");
}

static void free_symbols(gpointer symbols) {
    if (symbols)
        clew_symbols_free(symbols);
}

ClewStackSample *clew_stack_sample_attach(int launcher, const ClewProgress *progress,
                                          GError **error) {
    g_autoptr(GArray) ranks = clew_job_find_ranks(launcher, error);
    if (!ranks)
        return NULL;
    g_autoptr(ClewStackSample) sample = clew_stack_sample_new();
    g_autoptr(GHashTable) symbols =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_symbols);
    Sampler sampler = {sample, symbols};
    for (guint i = 0; i < ranks->len; i++) {
        if (!clew_progress_step(progress, "Attaching", (double)i / ranks->len, error))
            return NULL;
        sample_rank(&sampler, &g_array_index(ranks, ClewJobRank, i));
    }
    if (sample->threads->len > 0)
        return g_steal_pointer(&sample);
    const ClewJobRank *first = &g_array_index(ranks, ClewJobRank, 0);
    clew_fail(error, CLEW_ERROR_INPUT, "rank %u (process %d): %s", first->rank, first->pid,
              clew_quark_text(g_array_index(sample->notes, ClewRankNote, 0).text));
    return NULL;
}
