#include "infer/model/spelling.h"

#include "base/containers/flat-map.h"
#include "history/attributes.h"
#include "history/locations.h"
#include "history/one-sided/direction.h"
#include "infer/model/extent.h"

#include <string.h>

enum { BLOCK = 256 };

/* The tags of one channel on the rank that is being spelt. */
typedef struct {
    guint32 pid;
    gint64 last;
    gint64 least;
    gint64 most;
    guint32 n_new;
} TagRange;

typedef struct {
    ClewSpelling *spelling;
    ClewFlatMap symbols;
    ClewFlatMap channels;
    ClewFlatMap known; /* channels, by all that is cheap to read of a row */
    GArray *ranges;    /* by channel */
    guint64 n_new;     /* messages whose tag is beyond all that their channel had before */
    guint64 n_returns; /* and those that come back to an earlier one */
    gboolean tags_count;
} Speller;

ClewGrain clew_finest_grain(const ClewHistory *history) {
    if (history->calls.count > 0 && history->stacks->frames->len > 1)
        return CLEW_GRAIN_STACKS;
    if (clew_history_column(history, CLEW_FIELD_SITE)->length == 0)
        return CLEW_GRAIN_OPS;
    return clew_history_column(history, CLEW_FIELD_CALLPATH)->length > 0 ? CLEW_GRAIN_ROUTINES
                                                                         : CLEW_GRAIN_SITES;
}

/* Below the site only a library's frames are kept. Others are those of tools that interpose. */
static ClewStack copy_stack(const ClewSpelling *spelling, ClewStack stack) {
    const ClewStacks *stacks = spelling->history->stacks;
    g_autoptr(GArray) frames = clew_stack_frames(stacks, stack);
    ClewStack above_site = clew_stack_caller(stacks, clew_stack_site(stacks, stack));
    ClewStack path = CLEW_NO_STACK;
    ClewCodeOwner least = CLEW_CODE_PROGRAM;
    for (guint i = frames->len; i-- > 0;) {
        ClewStackFrame frame = g_array_index(frames, ClewStackFrame, i);
        gboolean is_site = frame.caller == above_site;
        frame.caller = path;
        if (is_site || (frame.owner >= least && frame.owner != CLEW_CODE_RUNTIME))
            path = clew_stacks_push(spelling->paths, frame);
        least = is_site ? CLEW_CODE_SYSTEM : least;
    }
    return path;
}

static ClewStack make_path(const ClewSpelling *spelling, ClewEvent row, ClewQuark site) {
    const char *callpath = spelling->grain <= CLEW_GRAIN_ROUTINES
                               ? clew_history_text(spelling->history, CLEW_FIELD_CALLPATH, row)
                               : NULL;
    g_auto(GStrv) routines = g_strsplit(callpath ? callpath : "", " => ", -1);
    ClewStackFrame frame = {0};
    for (guint i = 0; routines[i]; i++) {
        frame.function = clew_intern(routines[i]);
        /* Of a caller's place, all that is known is what it calls. */
        frame.place = clew_intern(routines[i + 1]);
        frame.caller = routines[i + 1] ? clew_stacks_push(spelling->paths, frame) : frame.caller;
    }
    if (!site || spelling->grain == CLEW_GRAIN_OPS)
        return CLEW_NO_STACK;
    ClewStackFrame top = clew_frame_of_site(frame.function, site);
    top.caller = frame.caller;
    return clew_stacks_push(spelling->paths, top);
}

/* The call at which a row is an event, or would have become one; CLEW_NONE in a table. */
static ClewCall call_of(const ClewSpelling *spelling, ClewEvent row) {
    if (spelling->grain != CLEW_GRAIN_STACKS)
        return CLEW_NONE;
    ClewCall call = clew_history_timing_call(spelling->history, row);
    return call == CLEW_NONE ? clew_history_start_call(spelling->history, row) : call;
}

static guint32 find_symbol(Speller *speller, ClewEvent row, const ClewEventKey *key) {
    const ClewSpelling *spelling = speller->spelling;
    const ClewHistory *history = spelling->history;
    ClewCallSymbol symbol = {*key, row, .is_chosen = clew_is_chosen(history, row)};
    ClewCall call = call_of(spelling, row);
    ClewCall start = call == CLEW_NONE ? call : clew_history_start_call(history, row);
    ClewStack stack = call == CLEW_NONE ? 0 : clew_call_site(&history->calls, call)->stack;
    symbol.path = stack ? copy_stack(spelling, stack) : make_path(spelling, row, key->site);
    symbol.start = start == call ? 0 : clew_call_site(&history->calls, start)->site;
    guint64 hash = clew_hash_mix(clew_hash_pair(symbol.path, symbol.start), key->op);
    hash = clew_hash_mix(clew_hash_mix(hash, clew_label_code(key->label)),
                         2 * key->type + (guint)key->is_wildcard);
    guint32 number = *clew_flat_map_at(&speller->symbols, hash, spelling->symbols->len);
    if (number == spelling->symbols->len)
        g_array_append_val(spelling->symbols, symbol);
    ClewCallSymbol *known = &g_array_index(spelling->symbols, ClewCallSymbol, number);
    const char *function = clew_history_text(history, CLEW_FIELD_CALL, row);
    known->is_chosen |= symbol.is_chosen;
    known->is_racy |=
        key->is_wildcard ||
        (symbol.is_chosen && !(function && strstr(function, "Wait") &&
                               clew_history_column(history, CLEW_FIELD_POSTED)->length > 0));
    return number;
}

static guint32 find_channel(Speller *speller, ClewEvent row) {
    const ClewSpelling *spelling = speller->spelling;
    ClewEventKey key = clew_event_key_of(spelling->history, row);
    gboolean is_message = clew_type_names_peer(key.type);
    if (is_message && spelling->tag_use != CLEW_TAGS_IN_SYMBOLS)
        key.label = (ClewValue){0};
    ClewPeerSymbol channel = {find_symbol(speller, row, &key),
                              is_message && !key.is_wildcard ? key.peer : CLEW_NONE};
    guint32 number = *clew_flat_map_at(
        &speller->channels, clew_hash_pair(channel.symbol, channel.peer), spelling->channels->len);
    if (number == spelling->channels->len) {
        g_array_append_val(spelling->channels, channel);
        g_array_append_vals(speller->ranges, &(TagRange){CLEW_NONE}, 1);
    }
    return number;
}

static void mix_column(const ClewColumn *column, ClewEvent first, guint32 count, guint64 *hashes) {
    gint64 codes[BLOCK];
    if (column->length > 0)
        clew_column_read(column, first, count, codes);
    for (guint32 i = 0; i < count && column->length > 0; i++)
        hashes[i] = (hashes[i] ^ (guint64)codes[i]) * 0x9e3779b97f4a7c15U + (hashes[i] >> 32);
}

/* What else decides a row's channel. In a table, only its root may say what a multicast is. */
static guint64 mix_rest(const ClewSpelling *spelling, ClewEvent row, gint64 tag, guint64 hash) {
    const ClewHistory *history = spelling->history;
    ClewType type = clew_history_type(history, row);
    const ClewInstance *instance = type == CLEW_READ ? clew_history_instance(history, row) : NULL;
    ClewCall call = call_of(spelling, row);
    if (call != CLEW_NONE)
        hash = clew_hash_mix(hash,
                             (guint64)clew_call_code(&history->calls, CLEW_CALLS_SITE, call) << 32 |
                                 (guint32)clew_call_code(&history->calls, CLEW_CALLS_SITE,
                                                         clew_history_start_call(history, row)));
    if (instance && instance->root != CLEW_NONE)
        hash = clew_hash_mix(hash, clew_history_quark(history, CLEW_FIELD_OP, instance->root));
    if (spelling->tag_use == CLEW_TAGS_IN_SYMBOLS || clew_type_is_mark(type))
        hash = clew_hash_mix(hash, (guint64)tag);
    return clew_hash_mix(hash, history->flags[row] & (CLEW_FLAG_TYPE | CLEW_FLAG_IN_INSTANCE));
}

static void note_tag(Speller *speller, guint32 pid, guint32 channel, gint64 tag) {
    TagRange *range = &g_array_index(speller->ranges, TagRange, channel);
    if (range->pid != pid) {
        *range = (TagRange){pid, tag, tag, tag};
        return;
    }
    gboolean is_new = tag < range->least || tag > range->most;
    speller->n_new += is_new ? 1 : 0;
    speller->n_returns += !is_new && tag != range->last;
    speller->tags_count |= is_new && ++range->n_new >= CLEW_MOST_TAGS;
    *range = (TagRange){pid, tag, MIN(range->least, tag), MAX(range->most, tag), range->n_new};
}

/* A table has no traits, so there the name tells that a call such as MPI_Comm_split is no event. */
static gboolean could_be_event(const ClewHistory *history, ClewEvent row) {
    const char *op = clew_history_text(history, CLEW_FIELD_OP, row);
    return !clew_history_has_trait(history, row, CLEW_TRAIT_STAND_IN | CLEW_TRAIT_UNTRACED) &&
           !(op && !clew_history_op(history, row)->name &&
             g_regex_match_simple("^(comm|cart|graph|dist|intercomm|win|file)_", op, 0, 0));
}

/* Rows are many and channels few, so a row is looked at closely only if its columns are new. */
static void add_rows(Speller *speller, guint32 pid, ClewEvent first, guint32 count) {
    static const ClewField fields[] = {CLEW_FIELD_OP,   CLEW_FIELD_PEER,     CLEW_FIELD_WILDCARD,
                                       CLEW_FIELD_SITE, CLEW_FIELD_CALLPATH, CLEW_FIELD_CALL};
    ClewSpelling *spelling = speller->spelling;
    const ClewHistory *history = spelling->history;
    guint64 hashes[BLOCK] = {0};
    gint64 tags[BLOCK];
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        mix_column(clew_history_column(history, fields[i]), first, count, hashes);
    mix_column(&history->details[CLEW_DETAIL_ATTRIBUTES], first, count, hashes);
    clew_column_read(clew_history_column(history, CLEW_FIELD_TAG), first, count, tags);
    for (guint32 i = 0; i < count; i++) {
        guint32 position = spelling->first[pid + 1]++;
        guint32 *known = clew_flat_map_at(
            &speller->known, mix_rest(spelling, first + i, tags[i], hashes[i]), CLEW_NONE);
        *known = *known == CLEW_NONE ? find_channel(speller, first + i) : *known;
        spelling->rows[position] = first + i;
        spelling->tokens[position] = *known;
        if (spelling->tag_use == CLEW_TAGS_AS_NEEDED &&
            clew_channel_at(spelling, position)->peer != CLEW_NONE)
            note_tag(speller, pid, *known, tags[i]);
    }
}

typedef struct {
    guint32 start; /* first, for clew_compare_ids() */
    ClewEvent row;
    guint32 token;
} Request;

static void sort_by_start(ClewSpelling *spelling, guint32 from, guint32 to) {
    g_autoptr(GArray) requests = g_array_sized_new(FALSE, FALSE, sizeof(Request), to - from);
    for (guint32 at = from; at < to; at++) {
        Request request = {clew_history_start_number(spelling->history, spelling->rows[at]),
                           spelling->rows[at], spelling->tokens[at]};
        g_array_append_val(requests, request);
    }
    g_array_sort(requests, clew_compare_ids);
    for (guint32 at = from; at < to; at++) {
        spelling->rows[at] = g_array_index(requests, Request, at - from).row;
        spelling->tokens[at] = g_array_index(requests, Request, at - from).token;
    }
}

/* A request that was open while another was chosen has raced with all that the rank did between. */
static void order_requests(ClewSpelling *spelling, guint32 pid) {
    guint32 first = spelling->first[pid];
    guint32 end = spelling->first[pid + 1];
    for (guint32 from = first, to, last_choice = first; from < end; from = to) {
        const ClewCallSymbol *symbol = clew_symbol_at(spelling, from);
        to = from + 1;
        if (!symbol->is_chosen)
            continue;
        while (to < end && clew_symbol_at(spelling, to)->is_chosen &&
               clew_symbol_at(spelling, to)->path == symbol->path)
            to++;
        if (to > from + 1)
            sort_by_start(spelling, from, to);
        if (first + clew_history_posted(spelling->history, spelling->rows[from]) < last_choice)
            ((ClewCallSymbol *)clew_symbol_at(spelling, from))->is_racy = TRUE;
        last_choice = to;
    }
}

static void spell_rank(Speller *speller, guint32 pid) {
    ClewSpelling *spelling = speller->spelling;
    const ClewHistory *history = spelling->history;
    guint n_pending;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n_pending);
    spelling->first[pid + 1] = spelling->first[pid];
    ClewEvent end = clew_string_end(history, pid);
    for (ClewEvent event = history->first[pid]; event < end; event += BLOCK)
        add_rows(speller, pid, event, MIN(BLOCK, end - event));
    memset(spelling->positions + end, 0xff, (history->first[pid + 1] - end) * sizeof(guint32));
    for (guint i = 0; end == history->first[pid + 1] && i < n_pending; i++)
        if (pending[i] >= history->n_events && could_be_event(history, pending[i]))
            add_rows(speller, pid, pending[i], 1);
    order_requests(spelling, pid);
    for (guint32 at = spelling->first[pid]; at < spelling->first[pid + 1]; at++)
        spelling->positions[spelling->rows[at]] = at;
}

/* Tags tell uses apart if channels keep coming back to them. One wrong tag does so at each end. */
static gboolean needs_tags(const Speller *speller) {
    return speller->n_returns > 2 && speller->n_returns >= speller->n_new && !speller->tags_count;
}

ClewSpelling *clew_spelling_new(const ClewHistory *history, ClewGrain grain, ClewTagUse tag_use,
                                const ClewProgress *progress, GError **error) {
    g_autoptr(ClewSpelling) spelling = g_new(ClewSpelling, 1);
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(TagRange));
    Speller speller = {spelling, .ranges = ranges};
    gsize n_rows = (gsize)history->n_rows + 1;
    *spelling = (ClewSpelling){history,
                               grain,
                               grain == CLEW_GRAIN_STACKS ? CLEW_TAGS_APART : tag_use,
                               clew_stacks_new(),
                               g_array_new(FALSE, FALSE, sizeof(ClewCallSymbol)),
                               g_array_new(FALSE, FALSE, sizeof(ClewPeerSymbol)),
                               g_new0(guint32, history->n_procs + 1),
                               g_new(ClewEvent, n_rows),
                               g_new(guint32, n_rows),
                               g_new(guint32, n_rows)};
    memset(spelling->positions + history->n_events, 0xff,
           (n_rows - history->n_events) * sizeof(guint32));
    guint32 pid = 0;
    while (pid < history->n_procs &&
           clew_progress_step(progress, "Reading calls", (double)pid / history->n_procs, error))
        spell_rank(&speller, pid++);
    clew_flat_map_clear(&speller.symbols);
    clew_flat_map_clear(&speller.channels);
    clew_flat_map_clear(&speller.known);
    if (pid < history->n_procs)
        return NULL;
    if (needs_tags(&speller)) {
        g_clear_pointer(&spelling, clew_spelling_free);
        return clew_spelling_new(history, grain, CLEW_TAGS_IN_SYMBOLS, progress, error);
    }
    if (spelling->tag_use == CLEW_TAGS_AS_NEEDED)
        spelling->tag_use = CLEW_TAGS_APART;
    return g_steal_pointer(&spelling);
}

void clew_spelling_free(ClewSpelling *spelling) {
    clew_stacks_free(spelling->paths);
    g_array_unref(spelling->symbols);
    g_array_unref(spelling->channels);
    g_free(spelling->first);
    g_free(spelling->rows);
    g_free(spelling->tokens);
    g_free(spelling->positions);
    g_free(spelling);
}

guint32 clew_partner_at(const ClewSpelling *spelling, guint32 position) {
    const ClewHistory *history = spelling->history;
    ClewEvent row = spelling->rows[position];
    if (row >= history->n_events)
        return CLEW_NONE;
    const ClewInstance *instance = clew_history_instance(history, row);
    guint32 link = history->link[row];
    if (instance)
        link = history->members[link + 1 < instance->end ? link + 1 : instance->first];
    return link == CLEW_NONE ? CLEW_NONE : spelling->positions[link];
}

/* A caller's number is below its callees'. */
ClewStack clew_common_routine(const ClewSpelling *spelling, ClewStack a, ClewStack b) {
    const ClewStacks *paths = spelling->paths;
    while (clew_stack_caller(paths, a) != clew_stack_caller(paths, b)) {
        ClewStack *deeper = clew_stack_caller(paths, a) > clew_stack_caller(paths, b) ? &a : &b;
        *deeper = clew_stack_caller(paths, *deeper);
    }
    return a;
}

int clew_compare_paths(const ClewSpelling *spelling, ClewStack a, ClewStack b) {
    return CLEW_COMPARE(clew_stack_top(spelling->paths, clew_common_routine(spelling, a, b))->line,
                        clew_stack_top(spelling->paths, clew_common_routine(spelling, b, a))->line);
}
