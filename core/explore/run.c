#include "explore/run.h"

#include "base/containers/hash.h"
#include "explore/choices.h"
#include "history/order/pairing.h"

/* In place of a channel's sender, or its tag. */
#define ANY G_MAXUINT32

typedef struct {
    ClewChannel channel;
    GArray *lanes;
} Lanes;

static void clear_lane(gpointer lane) {
    g_array_unref(((ClewLane *)lane)->sends);
}

static void free_lanes(gpointer lanes) {
    g_array_unref(((Lanes *)lanes)->lanes);
    g_free(lanes);
}

/* Sends come rank by rank, so only the last lane can be their sender's. */
static guint32 add_to_lane(ClewRun *run, ClewChannel channel, ClewEvent send) {
    guint32 sender = clew_history_pid(run->history, send);
    Lanes *found = g_hash_table_lookup(run->lanes, &channel);
    if (!found) {
        found = g_new(Lanes, 1);
        *found = (Lanes){channel, g_array_new(FALSE, FALSE, sizeof(ClewLane))};
        g_array_set_clear_func(found->lanes, clear_lane);
        g_hash_table_add(run->lanes, found);
    }
    GArray *lanes = found->lanes;
    if (lanes->len == 0 || g_array_index(lanes, ClewLane, lanes->len - 1).sender != sender)
        g_array_append_vals(lanes, (&(ClewLane){sender, clew_ids_new()}), 1);
    GArray *sends = g_array_index(lanes, ClewLane, lanes->len - 1).sends;
    clew_ids_add(sends, send);
    return sends->len - 1;
}

static void sort_into_lanes(ClewRun *run) {
    const ClewHistory *history = run->history;
    for (ClewEvent send = 0; send < history->n_events; send++) {
        run->takers[send] = CLEW_NONE;
        if (clew_history_type(history, send) != CLEW_WRITE)
            continue;
        ClewChannel channel = {ANY, (guint32)clew_history_code(history, CLEW_FIELD_PEER, send), ANY,
                               clew_history_quark(history, CLEW_FIELD_COMM, send)};
        add_to_lane(run, channel, send);
        channel.tag = (guint32)clew_history_code(history, CLEW_FIELD_TAG, send);
        run->turns[send] = add_to_lane(run, channel, send);
    }
}

ClewRun *clew_run_read(const char *path, const ClewProgress *progress, GError **error) {
    ClewPlan *plan = clew_plan_read(path, progress, error);
    if (!plan)
        return NULL;
    const ClewHistory *history = plan->history;
    ClewRun *run = g_new(ClewRun, 1);
    *run = (ClewRun){plan,
                     history,
                     g_new0(ClewRankChoices, history->n_procs),
                     g_new(guint32, history->n_events),
                     g_new(guint32, history->n_events),
                     clew_channel_set_new_full(free_lanes),
                     g_array_new(FALSE, TRUE, sizeof(ClewQuark))};
    g_array_set_size(run->stacks, history->calls.sites->len);
    sort_into_lanes(run);
    for (guint32 rank = 0; rank < history->n_procs; rank++)
        clew_run_find_choices(run, rank);
    return run;
}

void clew_run_free(ClewRun *run) {
    for (ClewRankChoices *own = run->ranks; own < run->ranks + run->history->n_procs; own++) {
        g_array_unref(own->transfers);
        g_array_unref(own->choices);
        g_array_unref(own->polls);
        g_array_unref(own->offered);
    }
    g_hash_table_unref(run->lanes);
    g_array_unref(run->stacks);
    g_free(run->ranks);
    g_free(run->takers);
    g_free(run->turns);
    clew_plan_free(run->plan);
    g_free(run);
}

ClewQuark clew_run_stack(const ClewRun *run, ClewCall call) {
    const ClewHistory *history = run->history;
    ClewQuark *known = &g_array_index(run->stacks, ClewQuark,
                                      clew_call_code(&history->calls, CLEW_CALLS_SITE, call));
    if (*known)
        return *known;
    const ClewCallSite *from = clew_call_site(&history->calls, call);
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "%u %u", from->call, from->site);
    for (ClewStack stack = from->stack; stack; stack = clew_stack_caller(history->stacks, stack))
        if (clew_stack_top(history->stacks, stack)->owner != CLEW_CODE_RUNTIME)
            g_string_append_printf(name, " %u", clew_stack_top(history->stacks, stack)->place);
    return *known = clew_intern(name->str);
}

GArray *clew_run_lanes(const ClewRun *run, guint32 rank, ClewCall call) {
    const ClewCallArguments *arguments = clew_run_arguments(run, call);
    gint32 tag = arguments->wanted.tag;
    ClewChannel channel = {ANY, rank, tag < 0 ? ANY : (guint32)tag, arguments->comm};
    const Lanes *found = g_hash_table_lookup(run->lanes, &channel);
    return found ? found->lanes : NULL;
}

void clew_run_rewind_lanes(const ClewRun *run) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, run->lanes);
    for (gpointer found; g_hash_table_iter_next(&iterator, &found, NULL);)
        for (guint i = 0; i < ((Lanes *)found)->lanes->len; i++)
            g_array_index(((Lanes *)found)->lanes, ClewLane, i).next = 0;
}

ClewEvent clew_lane_first(const ClewRun *run, guint32 rank, ClewLane *lane, guint32 item) {
    for (; lane->next < lane->sends->len; lane->next++) {
        ClewEvent send = clew_ids_get(lane->sends, lane->next);
        guint32 taker = run->takers[send];
        if (taker == CLEW_NONE || clew_run_transfer(run, rank, taker)->start >= item)
            return send;
    }
    return CLEW_NONE;
}

gboolean clew_run_admits(const ClewRun *run, ClewCall call, ClewEvent send) {
    const ClewCallArguments *arguments = clew_run_arguments(run, call);
    const ClewEnvelope *wanted = &arguments->wanted;
    return arguments->comm == clew_history_quark(run->history, CLEW_FIELD_COMM, send) &&
           (wanted->world_rank == CLEW_STREAM_ANY ||
            wanted->world_rank == (gint32)clew_history_pid(run->history, send)) &&
           (wanted->tag < 0 ||
            wanted->tag == clew_history_code(run->history, CLEW_FIELD_TAG, send));
}

static guint64 hash_envelope(const ClewRun *run, ClewEvent send) {
    return clew_hash_mix(clew_history_pid(run->history, send),
                         (guint64)clew_history_code(run->history, CLEW_FIELD_TAG, send));
}

guint64 clew_outcome_of_message(const ClewRun *run, ClewCall call, ClewEvent send) {
    return clew_hash_mix(hash_envelope(run, send), clew_run_stack(run, call));
}

guint64 clew_outcome_of_request(const ClewRun *run, ClewCall call, ClewOffer offer) {
    return clew_hash_mix(clew_hash_mix(offer.index, offer.request), clew_run_stack(run, call));
}

guint64 clew_option_label(const ClewRun *run, const ClewOption *option) {
    if (option->kind == CLEW_OPTION_NOTHING)
        return 0;
    guint64 label =
        option->kind == CLEW_OPTION_MESSAGE
            ? clew_hash_mix(hash_envelope(run, option->subject), run->turns[option->subject])
            : clew_run_transfer(run, option->rank, option->subject)->label;
    return clew_hash_mix(label, option->rank);
}
