#include "infer/families.h"

#include "base/hash.h"
#include "infer/majority.h"

gboolean clew_families_join(ClewFamilies *families, guint32 a, guint32 b) {
    guint32 kept = MIN(families->of_sort[a], families->of_sort[b]);
    guint32 gone = MAX(families->of_sort[a], families->of_sort[b]);
    if (kept == gone)
        return FALSE;
    for (guint sort = 0; sort < families->census->sorts->len; sort++)
        if (families->of_sort[sort] == gone)
            families->of_sort[sort] = kept;
    families->is_free[kept] |= families->is_free[gone];
    return TRUE;
}

static guint32 sort_at(const ClewFamilies *families, ClewEvent event) {
    return clew_channel_of(families->census, event)->sort;
}

static ClewType type_of(const ClewFamilies *families, guint32 sort) {
    return clew_census_sort(families->census, sort)->deed.type;
}

/* Markers would cut a free family's work to pieces, unless all ranks pass them together. */
void clew_families_set_free(ClewFamilies *families, guint32 family) {
    const ClewCensus *census = families->census;
    const ClewHistory *history = census->history;
    guint32 n_within[CLEW_MOST_SORTS] = {0};
    families->is_free[family] = TRUE;
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        ClewEvent last = CLEW_NONE;
        for (ClewEvent event = history->first[pid]; event < history->first[pid + 1]; event++) {
            if (clew_type_is_marker(clew_history_type(history, event)))
                continue;
            gboolean belongs = clew_family_of(families, event) == family;
            while (belongs && last != CLEW_NONE && ++last < event)
                n_within[sort_at(families, last)]++;
            last = belongs ? event : CLEW_NONE;
        }
    }
    for (guint sort = 0; sort < census->sorts->len; sort++)
        if (2 * (guint64)n_within[sort] > clew_census_sort(census, sort)->count)
            clew_families_join(families, family, sort);
}

static void join_lines(ClewFamilies *families) {
    const ClewCensus *census = families->census;
    for (guint a = 0; a < census->sorts->len; a++) {
        const ClewSort *sort = clew_census_sort(census, a);
        gboolean is_message = clew_type_is_message(sort->deed.type);
        for (guint b = 0; b < a; b++)
            if (census->grain == CLEW_GRAIN_TYPES ||
                (is_message && sort->deed.site && sort->base == clew_census_sort(census, b)->base))
                clew_families_join(families, a, b);
    }
}

static void join_partners(ClewFamilies *families, gboolean *is_paired) {
    const ClewHistory *history = families->census->history;
    for (ClewEvent event = 0; event < history->n_events; event++) {
        const ClewInstance *instance = clew_history_instance(history, event);
        ClewEvent partner = instance ? history->members[instance->first] : history->link[event];
        if (partner == CLEW_NONE || partner > event)
            continue;
        guint32 a = sort_at(families, event);
        guint32 b = sort_at(families, partner);
        is_paired[a] = is_paired[b] = TRUE;
        if (families->of_sort[a] != families->of_sort[b] &&
            (!instance || (type_of(families, a) == type_of(families, b) &&
                           clew_sort_of(families->census, event)->deed.op ==
                               clew_sort_of(families->census, partner)->deed.op)))
            clew_families_join(families, a, b);
    }
}

/* A message that nobody reads, say for its wrong tag, belongs with those around it. */
static void join_strays(ClewFamilies *families, const gboolean *is_paired) {
    const ClewCensus *census = families->census;
    const ClewHistory *history = census->history;
    for (guint sort = 0; sort < census->sorts->len; sort++) {
        ClewEvent stray = clew_census_sort(census, sort)->example;
        guint32 pid = clew_history_pid(history, stray);
        if (is_paired[sort] || !clew_type_is_message(type_of(families, sort)) ||
            clew_census_sort(census, sort)->count > 2)
            continue;
        if (stray + 1 < history->first[pid + 1] &&
            clew_type_is_message(type_of(families, sort_at(families, stray + 1))))
            clew_families_join(families, sort, sort_at(families, stray + 1));
        else if (stray > history->first[pid] &&
                 clew_type_is_message(type_of(families, sort_at(families, stray - 1))))
            clew_families_join(families, sort, sort_at(families, stray - 1));
    }
}

ClewEvent clew_read_before(const ClewHistory *history, ClewEvent write) {
    ClewEvent first = history->first[clew_history_pid(history, write)];
    for (ClewEvent event = write; event-- > first;)
        if (!clew_type_is_marker(clew_history_type(history, event)))
            return clew_history_type(history, event) == CLEW_READ ? event : CLEW_NONE;
    return CLEW_NONE;
}

/* The Writes of one sort that follow a Read. */
typedef struct {
    guint32 count;
    guint32 n_answers;
    guint32 request;             /* the sort of those Reads */
    const ClewSortChannel *last; /* since the last collective */
    ClewEvent last_event;
    guint32 last_server;
    guint32 n_servers;   /* ranks that answer several others */
    guint32 n_switches;  /* from one peer to another */
    guint32 n_surprises; /* switches to another peer than the time before */
} Dialogue;

static void note_answer(Dialogue *dialogue, const ClewSortChannel *channel,
                        ClewFlatMap *successors) {
    const ClewSortChannel *last = dialogue->last;
    dialogue->n_answers++;
    dialogue->last = channel;
    if (!last || last->pid != channel->pid)
        return;
    guint32 *successor =
        clew_flat_map_at(successors, clew_hash_mix(0, GPOINTER_TO_SIZE(last)), channel->peer);
    if (last != channel && (dialogue->n_switches++ == 0 || dialogue->last_server != channel->pid)) {
        dialogue->last_server = channel->pid;
        dialogue->n_servers++;
    }
    dialogue->n_surprises += *successor != channel->peer;
    *successor = channel->peer;
}

static gboolean listens_again(const ClewCensus *census, const Dialogue *dialogue) {
    ClewEvent next = dialogue->last_event + 1;
    return clew_history_runs_on(census->history, next,
                                clew_history_pid(census->history, dialogue->last_event)) &&
           clew_channel_of(census, next)->sort == dialogue->request;
}

/* A server is known by answering whoever asks, in an order that is not its own. */
static gboolean is_service(const ClewCensus *census, guint32 sort, const Dialogue *dialogue) {
    guint32 n_procs = census->history->n_procs;
    gboolean hears_anyone = clew_census_sort(census, dialogue->request)->sources_vary;
    /* With few tasks, the same client may happen to get them all. */
    if (dialogue->n_switches == 0)
        return hears_anyone && dialogue->n_answers == clew_census_sort(census, sort)->count &&
               listens_again(census, dialogue);
    return dialogue->n_answers >= dialogue->count - dialogue->count / 10 &&
           dialogue->n_servers <= MAX(1, n_procs / 2) &&
           (hears_anyone || (dialogue->n_surprises > 2 + clew_few_of(dialogue->n_switches) &&
                             dialogue->n_servers <= MAX(1, n_procs / 4)));
}

static void join_dialogues(ClewFamilies *families) {
    const ClewCensus *census = families->census;
    const ClewHistory *history = census->history;
    g_autofree Dialogue *dialogues = g_new0(Dialogue, CLEW_MOST_SORTS);
    g_auto(ClewFlatMap) successors = {0};
    for (ClewEvent event = 0, last_collective = 0; event < history->n_events; event++) {
        last_collective = history->flags[event] & CLEW_FLAG_IN_INSTANCE ? event : last_collective;
        ClewEvent read = clew_history_type(history, event) == CLEW_WRITE
                             ? clew_read_before(history, event)
                             : CLEW_NONE;
        if (read == CLEW_NONE || clew_sort_of(census, read)->deed.type != CLEW_READ)
            continue;
        const ClewSortChannel *channel = clew_channel_of(census, event);
        dialogues[channel->sort].count++;
        if (clew_history_code(history, CLEW_FIELD_PEER, read) != channel->peer)
            continue;
        dialogues[channel->sort].request = sort_at(families, read);
        if (dialogues[channel->sort].last_event < last_collective)
            dialogues[channel->sort].last = NULL;
        dialogues[channel->sort].last_event = event;
        note_answer(&dialogues[channel->sort], channel, &successors);
    }
    for (guint sort = 0; sort < census->sorts->len; sort++) {
        const Dialogue *dialogue = &dialogues[sort];
        families->answers[sort] = is_service(census, sort, dialogue);
        if (families->answers[sort]) {
            clew_families_join(families, sort, dialogue->request);
            clew_families_set_free(families, families->of_sort[sort]);
        }
    }
}

void clew_families_init(ClewFamilies *families, const ClewCensus *census) {
    gboolean is_paired[CLEW_MOST_SORTS] = {0};
    *families = (ClewFamilies){census};
    for (guint sort = 0; sort < census->sorts->len; sort++) {
        families->of_sort[sort] = sort;
        families->is_free[sort] = census->grain == CLEW_GRAIN_TYPES;
    }
    join_lines(families);
    join_partners(families, is_paired);
    join_strays(families, is_paired);
    join_dialogues(families);
}
