#include "explore/changes.h"

#include "base/containers/hash.h"
#include "history/describe.h"

struct ClewPrecedent {
    GHashTable *steps; /* by label: 1, plus twice the step that took it, plus 1 if that polled */
    GHashTable *own;   /* what would count as changes in the precedent itself */
};

/* The message that an option brings, or CLEW_NONE. */
static ClewEvent message_of(const ClewRun *run, const ClewOption *option) {
    if (option->kind == CLEW_OPTION_MESSAGE || option->kind == CLEW_OPTION_NOTHING)
        return option->kind == CLEW_OPTION_MESSAGE ? option->subject : CLEW_NONE;
    const ClewTransfer *transfer = clew_run_transfer(run, option->rank, option->subject);
    return transfer->kind == CLEW_TRANSFER_RECEIVE ? transfer->message : CLEW_NONE;
}

static void append_chooser(GString *out, const ClewRun *run, const ClewOption *option) {
    const ClewCallSite *from = clew_call_site(&run->history->calls, option->call);
    ClewCallRole role = clew_run_function(run, option->call)->role;
    guint32 n_before = 0;
    g_string_append_printf(out, "rank %u's %s", option->rank,
                           role == CLEW_CALL_RECEIVE || role == CLEW_CALL_EXCHANGE ? "receive"
                           : role <= CLEW_CALL_MATCHING_PROBE                      ? "probe"
                                                              : clew_quark_text(from->call));
    clew_describe_site(out, " at ", from->location);
    for (guint32 i = 0; i < option->choice; i++)
        n_before += clew_run_stack(run, clew_run_choice(run, option->rank, i)->taken.call) ==
                    clew_run_stack(run, option->call);
    if (n_before > 0)
        g_string_append_printf(out, ", in its turn %u,", n_before + 1);
}

static void append_request(GString *out, const ClewRun *run, const ClewOption *option) {
    ClewCall call = clew_run_transfer(run, option->rank, option->subject)->call;
    const ClewCallSite *from = clew_call_site(&run->history->calls, call);
    if (clew_run_function(run, call)->role == CLEW_CALL_SEND) {
        g_string_append_printf(out, "the send to rank %d",
                               clew_run_arguments(run, call)->sent.world_rank);
        return;
    }
    g_string_append_printf(out, "the %s", clew_quark_text(from->call));
    clew_describe_site(out, " at ", from->site);
}

/* `other` is the option that it is set against. Two messages of one rank need more words. */
static void append_object(GString *out, const ClewRun *run, const ClewOption *option,
                          const ClewOption *other, gboolean comes_second) {
    const ClewHistory *history = run->history;
    ClewEvent send = message_of(run, option);
    ClewEvent rival = message_of(run, other);
    if (send == CLEW_NONE) {
        append_request(out, run, option);
        return;
    }
    guint32 sender = clew_history_pid(history, send);
    if (rival != CLEW_NONE && sender == clew_history_pid(history, rival))
        g_string_append_printf(out, "rank %u's message %u with tag %" G_GINT64_FORMAT, sender,
                               run->turns[send] + 1,
                               clew_history_code(history, CLEW_FIELD_TAG, send));
    else
        g_string_append_printf(out, "rank %u's%s", sender,
                               comes_second && rival != CLEW_NONE ? "" : " message");
}

static void append_sentence(GString *out, const ClewRun *run, const ClewOption *taken,
                            const ClewOption *displaced) {
    if (taken->kind == CLEW_OPTION_NOTHING || displaced->kind == CLEW_OPTION_NOTHING) {
        const ClewOption *hit = taken->kind == CLEW_OPTION_NOTHING ? displaced : taken;
        append_chooser(out, run, hit);
        g_string_append(out, hit == taken ? " already finds " : " does not yet find ");
        append_object(out, run, hit, hit == taken ? displaced : taken, FALSE);
        g_string_append(out, message_of(run, hit) == CLEW_NONE ? " complete" : "");
        return;
    }
    append_chooser(out, run, taken);
    g_string_append(out, message_of(run, taken) == CLEW_NONE ? " completes "
                         : clew_run_function(run, taken->call)->role == CLEW_CALL_PROBE
                             ? " sees "
                             : " takes ");
    append_object(out, run, taken, displaced, FALSE);
    if (clew_option_label(run, taken) == clew_option_label(run, displaced)) {
        g_string_append(out, taken->call == displaced->call ? " alone" : " first");
        return;
    }
    g_string_append(out, taken->kind == CLEW_OPTION_ONE_MORE ? " together with " : " before ");
    append_object(out, run, displaced, taken, TRUE);
}

static ClewChange outline(const ClewRun *run, const ClewOption *taken,
                          const ClewOption *displaced) {
    ClewCall call = taken->kind == CLEW_OPTION_NOTHING ? displaced->call : taken->call;
    const ClewCallSite *from = clew_call_site(&run->history->calls, call);
    return (ClewChange){clew_run_stack(run, call),
                        clew_option_label(run, taken),
                        clew_option_label(run, displaced),
                        taken->rank,
                        from->call,
                        from->site,
                        .undoing = *displaced};
}

ClewChange clew_change_between(const ClewRun *run, const ClewOption *taken,
                               const ClewOption *displaced) {
    ClewChange change = outline(run, taken, displaced);
    g_autoptr(GString) words = g_string_new(NULL);
    append_sentence(words, run, taken, displaced);
    change.words = clew_intern_string(words->str);
    return change;
}

static gpointer key_of(guint64 hash) {
    return GSIZE_TO_POINTER(hash);
}

static gpointer key_of_change(const ClewChange *change) {
    return key_of(clew_hash_mix(clew_hash_mix(change->stack, change->taken), change->displaced));
}

static void note_step(ClewPrecedent *precedent, const ClewRun *run, ClewOption option,
                      guint32 item) {
    const ClewRankPlan *plan = &run->plan->ranks[option.rank];
    gsize step = (gsize)(clew_plan_step_of_item(plan, item) - clew_plan_step(plan, 0));
    gpointer label = key_of(clew_option_label(run, &option));
    if (step < plan->calls->len && !g_hash_table_contains(precedent->steps, label))
        g_hash_table_insert(
            precedent->steps, label,
            GSIZE_TO_POINTER(1 + 2 * step +
                             clew_run_function(run, clew_ids_get(plan->calls, step))->is_poll));
}

/* 0 for what the precedent did not have. */
static gsize step_of(const ClewPrecedent *precedent, const ClewRun *run, const ClewOption *option) {
    return GPOINTER_TO_SIZE(
        g_hash_table_lookup(precedent->steps, key_of(clew_option_label(run, option))));
}

static gboolean was_polled(gsize step) {
    return step > 0 && step % 2 == 0;
}

static gboolean was_preferred(const ClewPrecedent *precedent, const ClewRun *run,
                              const ClewOption *option, const ClewOption *taken) {
    gsize own = step_of(precedent, run, option);
    gsize other = step_of(precedent, run, taken);
    if (option->kind == CLEW_OPTION_NOTHING)
        return other > 0 && !was_polled(other);
    return taken->kind == CLEW_OPTION_NOTHING
               ? was_polled(own)
               : option->kind != CLEW_OPTION_ONE_MORE && own > 0 && own < other;
}

/* For each choice, the option that the precedent would have liked best. */
static GArray *list_preferred(const ClewPrecedent *precedent, const ClewRun *run,
                              const GArray *options) {
    GArray *preferred = g_array_new(FALSE, FALSE, sizeof(ClewOption));
    for (guint i = 0; i < options->len; i++) {
        const ClewOption *option = &g_array_index(options, ClewOption, i);
        const ClewOption *taken = &clew_run_choice(run, option->rank, option->choice)->taken;
        ClewChange change = outline(run, taken, option);
        if (!was_preferred(precedent, run, option, taken) ||
            g_hash_table_contains(precedent->own, key_of_change(&change)))
            continue;
        ClewOption *best =
            preferred->len ? &g_array_index(preferred, ClewOption, preferred->len - 1) : NULL;
        if (!best || best->rank != option->rank || best->choice != option->choice)
            g_array_append_val(preferred, *option);
        else if (step_of(precedent, run, option) < step_of(precedent, run, best))
            *best = *option;
    }
    return preferred;
}

ClewPrecedent *clew_precedent_new(const ClewRun *run, const GArray *options) {
    ClewPrecedent *precedent = g_new(ClewPrecedent, 1);
    *precedent = (ClewPrecedent){g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    for (guint32 rank = 0; rank < run->history->n_procs; rank++) {
        for (guint32 i = 0; i < run->ranks[rank].transfers->len; i++) {
            const ClewTransfer *transfer = clew_run_transfer(run, rank, i);
            if (transfer->kind != CLEW_TRANSFER_OTHER && transfer->message != CLEW_NONE)
                note_step(precedent, run,
                          (ClewOption){CLEW_OPTION_MESSAGE, rank, .subject = transfer->message},
                          transfer->start);
            if (transfer->end != CLEW_NONE)
                note_step(precedent, run, (ClewOption){CLEW_OPTION_REQUEST, rank, .subject = i},
                          transfer->end);
        }
    }
    for (guint i = 0; i < options->len; i++) {
        const ClewOption *option = &g_array_index(options, ClewOption, i);
        ClewChange change =
            outline(run, &clew_run_choice(run, option->rank, option->choice)->taken, option);
        g_hash_table_add(precedent->own, key_of_change(&change));
    }
    return precedent;
}

void clew_precedent_free(ClewPrecedent *precedent) {
    g_hash_table_unref(precedent->steps);
    g_hash_table_unref(precedent->own);
    g_free(precedent);
}

static int compare_times(gconstpointer a, gconstpointer b, gpointer calls) {
    return CLEW_COMPARE(clew_call_code(calls, CLEW_CALLS_ENTRY, ((const ClewOption *)a)->call),
                        clew_call_code(calls, CLEW_CALLS_ENTRY, ((const ClewOption *)b)->call));
}

GArray *clew_list_changes(const ClewPrecedent *precedent, const ClewRun *run,
                          const GArray *options) {
    g_autoptr(GArray) preferred = list_preferred(precedent, run, options);
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(ClewChange));
    g_array_sort_with_data(preferred, compare_times, (gpointer)&run->history->calls);
    for (guint i = 0; i < preferred->len; i++) {
        const ClewOption *option = &g_array_index(preferred, ClewOption, i);
        ClewChange change =
            outline(run, &clew_run_choice(run, option->rank, option->choice)->taken, option);
        g_array_append_val(changes, change);
    }
    return changes;
}

gboolean clew_changes_have(const GArray *changes, const ClewChange *change) {
    for (guint i = 0; i < changes->len; i++) {
        const ClewChange *other = &g_array_index(changes, ClewChange, i);
        if (other->stack == change->stack && other->taken == change->taken &&
            (other->taken || other->displaced == change->displaced))
            return TRUE;
    }
    return FALSE;
}
