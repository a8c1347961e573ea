/* Takes all accesses in the order of time, and holds each against the earlier ones that it
 * conflicts with. A write stands for all that came before it in its region, so each access has few
 * such. */
#include "check/one-sided/races.h"

#include "history/order/waits.h"

#include "base/containers/bits.h"
#include <string.h>

/* What does not overwrite a region is held against only so many of its latest accesses. And a pair
 * of lines is counted only so often, since each case takes a search. */
enum { MOST_COMPARED = 16, MOST_CASES = 64 };

typedef struct {
    ClewSurvey *survey;
    const ClewHistory *history;
    ClewOrdering *ordering;
    guint32 (*latest)[CLEW_N_ACCESS_MODES]; /* by region: lists of accesses */
    guint64 *flags;      /* a bit for each region with a variable that its rank waits on */
    GHashTable *counted; /* pairs of call sites that have enough cases */
} Search;

/* Compare-and-swap has no reduction, and goes with any. */
static gboolean mixes_reductions(const Search *search, const ClewAccess *a, const ClewAccess *b) {
    guint32 of_a = clew_history_attributes(search->history, a->source)->reduction;
    guint32 of_b = clew_history_attributes(search->history, b->source)->reduction;
    if (of_a == of_b || !of_a || !of_b || a->pid == b->pid || a->mode != b->mode)
        return FALSE;
    const ClewRegion *region = clew_region_at(search->survey->regions, a->region);
    const ClewWindowPart *part = clew_window_part(search->survey, region->object, region->rank);
    return part && !(part->traits & CLEW_WINDOW_MIXES_REDUCTIONS);
}

static ClewConflict conflict_of_atomics(const Search *search, const ClewAccess *a,
                                        const ClewAccess *b, guint32 shift) {
    const ClewHistory *history = search->history;
    guint32 of_a = clew_history_attributes(history, a->source)->signature;
    guint32 of_b = clew_history_attributes(history, b->source)->signature;
    if (of_a == CLEW_ANY_SIGNATURE || of_b == CLEW_ANY_SIGNATURE)
        return CLEW_CONFLICT_NONE;
    if (of_a != of_b)
        return CLEW_CONFLICT_TYPES;
    guint64 map = clew_region_at(search->survey->regions, a->region)->footprint.type_map;
    guint64 size = g_array_index(history->type_maps.maps, ClewTypeMap, map - 1).element_size;
    if (size && (size & (size - 1)) == 0 && shift % size != 0)
        return CLEW_CONFLICT_ALIGNMENT;
    return mixes_reductions(search, a, b) ? CLEW_CONFLICT_REDUCTIONS : CLEW_CONFLICT_NONE;
}

static gboolean is_atomic(const ClewAccess *access) {
    return access->mode == CLEW_ACCESS_FETCHES || access->mode == CLEW_ACCESS_ACCUMULATES;
}

static gboolean is_on_file(const Search *search, const ClewAccess *access) {
    return clew_region_at(search->survey->regions, access->region)->rank == CLEW_NONE;
}

static gboolean share_handle(const ClewHistory *history, const ClewAccess *a, const ClewAccess *b) {
    return clew_history_code(history, CLEW_FIELD_COMM, a->source) ==
           clew_history_code(history, CLEW_FIELD_COMM, b->source);
}

/* Locks keep other ranks out, but not a rank's own accesses. */
static gboolean are_kept_apart(const Search *search, const ClewAccess *a, const ClewAccess *b) {
    if (!a->guard || !b->guard || MAX(a->guard, b->guard) != CLEW_UNDER_EXCLUSIVE_LOCK)
        return FALSE;
    return is_on_file(search, a) ? share_handle(search->history, a, b) : a->pid != b->pid;
}

static gboolean is_over_before(const ClewAccess *a, const ClewAccess *b) {
    return a->done != CLEW_NONE && clew_call_position(a->done) + a->is_load_or_store <
                                       clew_call_position(b->start) + b->is_load_or_store;
}

/* Whether a rank synced or closed the handle of its write before it synced or opened the other. */
static gboolean is_synced_before(const ClewHistory *history, const ClewAccess *a,
                                 const ClewAccess *b) {
    return a->until < b->since ||
           (b->ready != CLEW_NONE && a->until < clew_history_timing_call(history, b->ready));
}

static gboolean precedes(const Search *search, const ClewAccess *a, const ClewAccess *b) {
    gboolean is_file = is_on_file(search, a);
    gboolean needs_sync = is_file && a->mode == CLEW_ACCESS_WRITES;
    if (a->pid == b->pid)
        return needs_sync && !share_handle(search->history, a, b)
                   ? is_synced_before(search->history, a, b)
                   : is_over_before(a, b);
    if (a->has_unknown_end || b->has_unknown_begin)
        return TRUE;
    gboolean is_posted = !is_file && b->ready != CLEW_NONE &&
                         clew_history_type(search->history, b->ready) == CLEW_ONE_SIDED;
    ClewEvent begin = needs_sync ? b->ready : b->begin;
    return (is_posted && clew_history_runs_on(search->history, b->ready, a->pid) &&
            a->end <= b->ready) ||
           clew_ordering_holds(search->ordering, a->end, begin) ||
           (is_posted && clew_ordering_holds(search->ordering, a->end, b->ready)) ||
           clew_ordering_meets_between(search->ordering, a, b, begin);
}

static guint64 place_of(const ClewHistory *history, const ClewAccess *access) {
    return access->is_load_or_store
               ? ~clew_local_access_at(history, access->source)->stack
               : (guint32)clew_call_code(&history->calls, CLEW_CALLS_SITE, access->start);
}

static void compare(const Search *search, const ClewAccess *a, const ClewAccess *b, guint32 shift) {
    if ((a->is_local && b->is_local) || clew_bits_get(search->flags, a->region) ||
        clew_bits_get(search->flags, b->region) || are_kept_apart(search, a, b) ||
        (a->pid == b->pid && !is_on_file(search, a) && is_over_before(a, b)))
        return;
    ClewConflict conflict = is_atomic(a) && is_atomic(b) ? conflict_of_atomics(search, a, b, shift)
                                                         : CLEW_CONFLICT_PLAIN;
    if (conflict == CLEW_CONFLICT_NONE)
        return;
    gboolean may_be_counted = g_hash_table_size(search->counted) > 0;
    guint64 places =
        may_be_counted ? place_of(search->history, a) << 32 | place_of(search->history, b) : 0;
    if ((may_be_counted && g_hash_table_contains(search->counted, &places)) ||
        precedes(search, a, b) || precedes(search, b, a) ||
        clew_history_is_dark_between(search->history, a->start, b->start))
        return;
    ClewDraft *draft = clew_report_race(search->survey, a, b, conflict);
    draft->is_lower_bound = TRUE;
    places = place_of(search->history, a) << 32 | place_of(search->history, b);
    if (draft->finding->count >= MOST_CASES)
        g_hash_table_add(search->counted, g_memdup2(&places, sizeof places));
}

/* Accumulates mostly go together, so each is held only against the latest of the others. */
static void compare_with_region(const Search *search, const ClewAccess *access,
                                ClewOverlap overlap) {
    gboolean covers =
        overlap.other == access->region && access->mode == CLEW_ACCESS_WRITES && !access->is_local;
    for (ClewAccessMode mode = access->mode >= CLEW_ACCESS_ACCUMULATES ? 0
                                                                       : CLEW_ACCESS_ACCUMULATES;
         mode < CLEW_N_ACCESS_MODES; mode++) {
        guint32 *list = &search->latest[overlap.other][mode];
        guint32 n_left = covers ? CLEW_NONE : MOST_COMPARED;
        for (guint32 i = *list; i != CLEW_NONE && n_left-- > 0;) {
            const ClewAccess *earlier = clew_access_at(search->survey, i);
            compare(search, earlier, access, overlap.shift);
            i = is_atomic(access) && is_atomic(earlier) && n_left + 2 <= MOST_COMPARED
                    ? CLEW_NONE
                    : earlier->next;
        }
        if (covers)
            *list = CLEW_NONE;
    }
}

/* It takes the place of its rank's previous access, if that is the latest and is over no later. */
static void visit(const Search *search, guint32 index) {
    ClewAccess *access = clew_access_at(search->survey, index);
    const ClewRegion *region = clew_region_at(search->survey->regions, access->region);
    if (g_hash_table_size(search->survey->faulty) > 0 &&
        g_hash_table_contains(search->survey->faulty, GUINT_TO_POINTER(region->object)))
        return;
    guint n;
    const ClewOverlap *overlaps = clew_region_overlaps(search->survey->regions, access->region, &n);
    compare_with_region(search, access, (ClewOverlap){access->region});
    for (guint i = 0; i < n; i++)
        compare_with_region(search, access, overlaps[i]);
    guint32 *list = &search->latest[access->region][access->mode];
    const ClewAccess *head = *list == CLEW_NONE ? NULL : clew_access_at(search->survey, *list);
    access->next = head && head->pid == access->pid && head->done <= access->done &&
                           head->is_local == access->is_local
                       ? head->next
                       : *list;
    *list = index;
}

/* The next access of one run of accesses that are in order. */
typedef struct {
    gint64 time;
    guint32 next;
    guint32 end;
} Cursor;

static gint64 time_of(const ClewSurvey *survey, guint32 index) {
    const ClewAccess *access = clew_access_at(survey, index);
    const ClewCalls *calls = &survey->history->calls;
    return access->is_load_or_store ? clew_call_end(calls, access->start)
                                    : clew_call_code(calls, CLEW_CALLS_ENTRY, access->start);
}

static void sift_down(Cursor *heap, guint n, guint at) {
    Cursor moved = heap[at];
    for (guint child; (child = 2 * at + 1) < n; at = child) {
        child += child + 1 < n && heap[child + 1].time < heap[child].time;
        if (moved.time <= heap[child].time)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

static GArray *list_runs(const ClewSurvey *survey) {
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(Cursor));
    for (guint32 first = 0, end; first < survey->accesses->len; first = end) {
        for (end = first + 1;
             end < survey->accesses->len &&
             clew_access_at(survey, end)->pid == clew_access_at(survey, first)->pid &&
             clew_access_at(survey, end)->start >= clew_access_at(survey, end - 1)->start;)
            end++;
        g_array_append_vals(runs, &(Cursor){time_of(survey, first), first, end}, 1);
    }
    return runs;
}

/* To write a variable while another rank waits on it is what a wait is for. */
static guint64 *find_flags(const ClewSurvey *survey) {
    guint64 *flags = clew_bits_new(clew_regions_count(survey->regions));
    g_autofree guint64 *awaited = clew_bits_new(clew_regions_count(survey->regions));
    for (guint32 i = 0; i < survey->accesses->len; i++) {
        guint32 region = clew_access_at(survey, i)->region;
        if (!clew_access_at(survey, i)->is_wait || clew_bits_get(awaited, region))
            continue;
        guint n;
        const ClewOverlap *overlaps = clew_region_overlaps(survey->regions, region, &n);
        clew_bits_set(awaited, region);
        clew_bits_set(flags, region);
        for (guint k = 0; k < n; k++)
            clew_bits_set(flags, overlaps[k].other);
    }
    return flags;
}

void clew_check_access_races(ClewSurvey *survey, ClewOrdering *ordering) {
    gsize size = (gsize)clew_regions_count(survey->regions) * sizeof(guint32[CLEW_N_ACCESS_MODES]);
    g_autofree gpointer latest = memset(g_malloc(size + 1), 0xff, size);
    g_autoptr(GHashTable) counted =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autofree guint64 *flags = find_flags(survey);
    Search search = {survey, survey->history, ordering, latest, flags, counted};
    g_autoptr(GArray) runs = list_runs(survey);
    Cursor *heap = (Cursor *)runs->data;
    guint n = runs->len;
    for (guint i = n / 2; i-- > 0;)
        sift_down(heap, n, i);
    while (n > 0 && heap->time < clew_ordering_horizon(ordering)) {
        visit(&search, heap->next++);
        if (heap->next < heap->end)
            heap->time = time_of(survey, heap->next);
        else
            *heap = heap[--n];
        sift_down(heap, n, 0);
    }
}
