/* The sample that a trace ends with. */
#include "base/containers/ids.h"
#include "stacks/sample.h"

static void add_call(ClewStackSample *sample, const ClewHistory *history, ClewThreadStack thread,
                     const ClewCallSite *site) {
    ClewStack caller = clew_stacks_copy(sample->stacks, history->stacks, site->stack);
    if (caller == CLEW_NO_STACK && site->site)
        caller = clew_stacks_push(sample->stacks, clew_frame_of_site(site->routine, site->site));
    thread.stack = clew_stacks_push(sample->stacks, (ClewStackFrame){.caller = caller,
                                                                     .function = site->call,
                                                                     .place = site->call,
                                                                     .owner = CLEW_CODE_RUNTIME});
    g_array_append_val(sample->threads, thread);
}

/* Of calls within calls, the last is innermost. */
static void add_pending_calls(ClewStackSample *sample, const ClewHistory *history, guint32 pid) {
    const ClewCalls *calls = &history->calls;
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    for (ClewCall call = calls->first[pid + 1]; call-- > calls->first[pid];) {
        if (clew_call_code(calls, CLEW_CALLS_DURATION, call) != CLEW_NIL_CODE)
            continue;
        guint32 thread = clew_call_thread(calls, call);
        if (g_hash_table_add(threads, GUINT_TO_POINTER(thread)))
            add_call(sample, history, (ClewThreadStack){pid, thread}, clew_call_site(calls, call));
    }
}

static void add_pending_rows(ClewStackSample *sample, const ClewHistory *history, guint32 pid) {
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    guint n;
    const ClewEvent *rows = clew_history_pending_of(history, pid, &n);
    while (n-- > 0) {
        guint32 thread = (guint32)MAX(clew_history_integer(history, CLEW_FIELD_THREAD, rows[n]), 0);
        ClewCallSite site = {.call = clew_history_quark(history, CLEW_FIELD_CALL, rows[n]),
                             .site = clew_history_quark(history, CLEW_FIELD_SITE, rows[n]),
                             .routine = clew_history_quark(history, CLEW_FIELD_ROUTINE, rows[n])};
        if (!site.call)
            site.call = clew_intern(clew_type_noun(clew_history_type(history, rows[n])));
        if (g_hash_table_add(threads, GUINT_TO_POINTER(thread)))
            add_call(sample, history, (ClewThreadStack){pid, thread}, &site);
    }
}

static void add_ending(ClewStackSample *sample, const ClewProcess *process, guint32 pid,
                       gboolean has_stack) {
    if (has_stack && process->fate != CLEW_FATE_DIED)
        return;
    g_autoptr(GString) text =
        g_string_new(process->ending ? clew_quark_text(process->ending) : "in no call at the end");
    if (!has_stack && process->fate != CLEW_FATE_FINISHED && process->exit.call) {
        g_string_append_printf(text, "; the last call was %s", clew_quark_text(process->exit.call));
        if (process->exit.site)
            g_string_append_printf(text, " at %s", clew_quark_text(process->exit.site));
    }
    clew_stack_sample_note(sample, pid, text->str);
}

ClewStackSample *clew_stack_sample_of_history(const ClewHistory *history) {
    ClewStackSample *sample = clew_stack_sample_new();
    const GArray *threads = history->thread_stacks;
    guint next = 0;
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        guint before = sample->threads->len;
        for (; next < threads->len && g_array_index(threads, ClewThreadStack, next).pid == pid;
             next++) {
            ClewThreadStack thread = g_array_index(threads, ClewThreadStack, next);
            thread.stack = clew_stacks_copy(sample->stacks, history->stacks, thread.stack);
            if (thread.stack != CLEW_NO_STACK)
                g_array_append_val(sample->threads, thread);
        }
        if (sample->threads->len == before)
            (history->calls.count > 0 ? add_pending_calls : add_pending_rows)(sample, history, pid);
        add_ending(sample, &history->processes[pid], pid, sample->threads->len > before);
    }
    return sample;
}

gboolean clew_history_has_unfinished_ranks(const ClewHistory *history) {
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (history->processes[pid].fate > CLEW_FATE_FINISHED)
            return TRUE;
    return history->thread_stacks->len > 0 || history->pending->len > 0;
}
