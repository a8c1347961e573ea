#include "check/nans/places.h"

#include "base/containers/hash.h"
#include "base/limits.h"
#include "history/details/contents.h"

G_STATIC_ASSERT(CLEW_MAX_EVENTS < G_MAXINT32);

typedef struct {
    ClewBuffer buffer;
    guint32 nans;
} Pass;

typedef struct {
    guint64 key;
    guint32 site;
    GArray *passes;
} Place;

typedef struct {
    const ClewHistory *history;
    ClewNanPlaces *result;
    GHashTable *restless_sites; /* where NaN comes and goes on some rank */
    GArray *brief;              /* ClewBuffer: new NaN at places that went back to numbers */
    GHashTable *uneven_lines; /* where some place has had NaN from its start, now more, now fewer */
    GArray *above_fill;       /* ClewBuffer: new NaN at places that have a fill value */
} Survey;

gint64 clew_buffer_code(const ClewHistory *history, ClewField field, ClewBuffer buffer) {
    ClewEvent row = clew_buffer_row(buffer);
    return clew_buffer_is_got(buffer) ? clew_history_got_code(history, field, row)
                                      : clew_history_gave_code(history, field, row);
}

gboolean clew_is_reduction(const ClewHistory *history, ClewEvent row) {
    static const ClewFunctionId reductions[] = {
        CLEW_MPI_Allreduce, CLEW_MPI_Reduce,         CLEW_MPI_Scan,
        CLEW_MPI_Exscan,    CLEW_MPI_Reduce_scatter, CLEW_MPI_Reduce_scatter_block};
    if (clew_history_type(history, row) != CLEW_COLLECTIVE)
        return FALSE;
    const ClewFunction *function =
        clew_function_of_op(clew_history_quark(history, CLEW_FIELD_OP, row));
    for (gsize i = 0; i < G_N_ELEMENTS(reductions); i++)
        if (function == &clew_functions[reductions[i]])
            return TRUE;
    return FALSE;
}

/* Such as a residual, which has no room for a fill value or for slack. */
static gboolean reduces_one_number(const ClewHistory *history, ClewEvent row) {
    return clew_history_integer(history, CLEW_FIELD_BYTES, row) <= (gint64)sizeof(double) &&
           clew_is_reduction(history, row);
}

guint32 clew_start_site(const ClewHistory *history, ClewEvent row) {
    static const ClewField fields[] = {CLEW_FIELD_SITE, CLEW_FIELD_CALLPATH, CLEW_FIELD_OP};
    ClewCall call = clew_history_start_call(history, row);
    if (call != CLEW_NONE)
        return (guint32)clew_call_code(&history->calls, CLEW_CALLS_SITE, call);
    guint64 hash = clew_history_type(history, row);
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        hash = clew_hash_mix(hash, clew_history_quark(history, fields[i], row));
    return (guint32)hash;
}

/* The same without the stack. */
static guint32 start_line(const ClewHistory *history, ClewEvent row) {
    ClewCall call = clew_history_start_call(history, row);
    return call == CLEW_NONE ? clew_history_quark(history, CLEW_FIELD_SITE, row)
                             : clew_call_site(&history->calls, call)->site;
}

static void free_place(gpointer place) {
    g_array_unref(((Place *)place)->passes);
    g_free(place);
}

static guint hash_place(gconstpointer place) {
    return (guint)clew_hash_mix(0, ((const Place *)place)->key);
}

static void add_passes(const ClewHistory *history, GHashTable *places, ClewEvent row) {
    for (ClewBuffer buffer = clew_given_buffer(row); buffer <= clew_got_buffer(row); buffer++) {
        gint64 nans = clew_buffer_code(history, CLEW_FIELD_NANS, buffer);
        if (nans < 0)
            continue;
        gint64 peer = clew_history_type(history, row) == CLEW_COLLECTIVE
                          ? 0
                          : MAX(clew_history_integer(history, CLEW_FIELD_PEER, row), 0);
        Place fresh = {.site = clew_start_site(history, row)};
        fresh.key = (guint64)fresh.site << 32 | (guint64)peer << 1 | buffer % 2;
        Place *place = g_hash_table_lookup(places, &fresh);
        if (!place) {
            fresh.passes = g_array_new(FALSE, FALSE, sizeof(Pass));
            g_hash_table_add(places, place = g_memdup2(&fresh, sizeof fresh));
        }
        g_array_append_vals(place->passes, &(Pass){buffer, (guint32)MIN(nans, G_MAXUINT32)}, 1);
    }
}

/* One place may serve several fields in turn, only some of which have a fill value. Returns after
 * how many passes the first counts repeat, or 0. A fill value never goes away. */
static guint find_period(const Pass *passes, guint n, guint first, guint longest) {
    for (guint period = first + 1; period <= MIN(longest, n / 2); period++) {
        guint end = MIN(n, period == 1 ? 2 : 3 * period);
        guint i = period;
        while (i < end && passes[i].nans == passes[i - period].nans)
            i++;
        if (i < end)
            continue;
        while (i < n && passes[i].nans >= passes[i % period].nans)
            i++;
        return i == n ? period : 0;
    }
    return 0;
}

static gint64 code_of(const ClewHistory *history, ClewField field, const Pass *pass) {
    return clew_history_code(history, field, clew_buffer_row(pass->buffer));
}

/* A short loop over different arrays, as at a program's start, says nothing about the next one. */
static gboolean has_past(const ClewHistory *history, const Pass *passes, guint first) {
    enum { ENOUGH = 8 };
    if (first >= ENOUGH)
        return TRUE;
    gint64 address = clew_buffer_code(history, CLEW_FIELD_ADDRESS, passes[first].buffer);
    gint64 bytes = code_of(history, CLEW_FIELD_BYTES, &passes[first]);
    for (guint i = 0; i < first; i++)
        if (address == CLEW_NIL_CODE
                ? code_of(history, CLEW_FIELD_BYTES, &passes[i]) == bytes
                : clew_buffer_code(history, CLEW_FIELD_ADDRESS, passes[i].buffer) == address)
            return TRUE;
    return FALSE;
}

static gboolean has_nan_result(const ClewHistory *history, ClewEvent row) {
    const ClewInstance *instance = clew_history_instance(history, row);
    if (!instance)
        return FALSE;
    ClewEvent last = history->members[instance->end - 1];
    ClewEvent root = instance->flow == CLEW_FLOW_TO_ROOT ? instance->root : last;
    return clew_history_got_code(history, CLEW_FIELD_NANS, root) > 0;
}

/* A place's passes, and how many NaN each was to be expected to have. */
typedef struct {
    const Pass *passes;
    guint n;
    guint period; /* 0 if none at all are expected */
} Series;

static guint32 usual_at(const Series *series, guint index) {
    return series->period ? series->passes[index % series->period].nans : 0;
}

static gboolean exceeds(const Series *series, guint index) {
    return series->passes[index].nans > usual_at(series, index);
}

static gboolean has_collective_between(const ClewHistory *history, const Pass *from,
                                       const Pass *to) {
    ClewEvent end = MIN(clew_buffer_row(to->buffer), history->n_events);
    for (ClewEvent row = clew_buffer_row(from->buffer) + 1; row < end; row++)
        if (clew_history_type(history, row) == CLEW_COLLECTIVE)
            return TRUE;
    return FALSE;
}

/* Tags that repeat tell the fields of one iteration apart, unless collectives show that they
 * alternate from one to the next. */
static guint32 count_iterations(const ClewHistory *history, const Series *series, guint index) {
    const Pass *pass = &series->passes[index];
    if (index >= 2 && has_collective_between(history, pass - 2, pass - 1) &&
        has_collective_between(history, pass - 1, pass))
        return index;
    if (series->period > 1)
        return index / series->period;
    gint64 tag = code_of(history, CLEW_FIELD_TAG, pass);
    guint32 n_alike = 0;
    for (guint i = 0; i < index; i++)
        n_alike += code_of(history, CLEW_FIELD_TAG, &series->passes[i]) == tag;
    return n_alike ? n_alike : index;
}

static void add_onset(const Survey *survey, const Series *series, guint index, ClewNanKind kind) {
    enum { FEWEST_TO_STAY = 3, LATEST_TO_SETTLE = 2 };
    const Pass *passes = series->passes;
    ClewNanOnset onset = {passes[index].buffer,
                          kind,
                          index,
                          count_iterations(survey->history, series, index),
                          .previous = index ? clew_buffer_row(passes[index - 1].buffer) : CLEW_NONE,
                          .repeat = CLEW_NONE,
                          .has_fill = series->period && kind != CLEW_NAN_FIRST};
    guint n_passes = 0;
    gboolean grows = FALSE;
    for (guint i = series->n; i-- > index;) {
        n_passes += exceeds(series, i) ? 1 : 0;
        grows |= passes[i].nans > passes[index].nans;
        if (i > index && passes[i].nans > 0)
            onset.repeat = clew_buffer_row(passes[i].buffer);
    }
    onset.is_static = n_passes >= FEWEST_TO_STAY && !grows && onset.iteration <= LATEST_TO_SETTLE;
    survey->result->kinds[onset.buffer] = (guint8)kind;
    g_hash_table_insert(survey->result->onsets, GUINT_TO_POINTER(onset.buffer),
                        g_memdup2(&onset, sizeof onset));
}

/* How often NaN came anew. A field's passes belong together, whatever lies between them. */
static guint count_spells(const Series *series) {
    guint n_spells = 0;
    guint period = MAX(series->period, 1);
    for (guint i = 0; i < series->n; i++)
        n_spells += exceeds(series, i) && (i == 0 || !exceeds(series, i - 1)) &&
                    (i < period || !exceeds(series, i - period));
    return n_spells;
}

/* A NaN in a program's state stays or is seen once. What is left of other data comes and goes. */
static void mark_excess(const Survey *survey, const Place *place, const Series *series) {
    guint n_spells = count_spells(series);
    if (n_spells == 0)
        return;
    guint first = 0;
    while (!exceeds(series, first))
        first++;
    gboolean may_stray =
        !clew_is_reduction(survey->history, clew_buffer_row(series->passes[0].buffer));
    ClewNanKind kind = n_spells > 1 && may_stray ? CLEW_NAN_STRAY : CLEW_NAN_NEW;
    gboolean is_brief = kind == CLEW_NAN_NEW && may_stray && !exceeds(series, series->n - 1);
    for (guint i = first; i < series->n; i++) {
        if (exceeds(series, i))
            survey->result->kinds[series->passes[i].buffer] = (guint8)kind;
        if (exceeds(series, i) && is_brief)
            clew_ids_add(survey->brief, series->passes[i].buffer);
        if (exceeds(series, i) && may_stray && usual_at(series, i) > 0)
            clew_ids_add(survey->above_fill, series->passes[i].buffer);
    }
    if (kind == CLEW_NAN_STRAY)
        g_hash_table_add(survey->restless_sites, GUINT_TO_POINTER(place->site));
    add_onset(survey, series, first, kind);
}

/* Negative integers in a buffer of reals look like that. A fill value never becomes less. */
static gboolean is_uneven(const Series *series) {
    for (guint i = 1; !series->period && series->passes[0].nans > 0 && i < series->n; i++)
        if (series->passes[i].nans < series->passes[i - 1].nans)
            return TRUE;
    return FALSE;
}

static void survey_place(const Survey *survey, const Place *place) {
    enum { MOST_FIELDS = 64 };
    const ClewHistory *history = survey->history;
    Series series = {(const Pass *)place->passes->data, place->passes->len};
    guint first = series.n;
    for (guint i = series.n; i-- > 0;) {
        if (series.passes[i].nans > 0) {
            survey->result->kinds[series.passes[i].buffer] = CLEW_NAN_USUAL;
            first = i;
        }
    }
    if (first == series.n)
        return;
    ClewEvent row = clew_buffer_row(series.passes[first].buffer);
    gboolean is_number = reduces_one_number(history, row);
    series.period = find_period(series.passes, series.n, first, is_number ? 1 : MOST_FIELDS);
    gboolean is_new = is_number ? first > 0 || (series.n == 1 && has_nan_result(history, row))
                                : has_past(history, series.passes, first);
    is_new = is_new || (count_spells(&series) > 1 && !clew_is_reduction(history, row));
    if (is_uneven(&series))
        g_hash_table_add(survey->uneven_lines, GUINT_TO_POINTER(start_line(history, row)));
    if (series.period || !is_new)
        add_onset(survey, &series, first, CLEW_NAN_FIRST);
    if (series.period || is_new)
        mark_excess(survey, place, &series);
}

static gboolean has_nan_in(const ClewHistory *history, guint32 from, guint32 to) {
    enum { BLOCK = 1024 };
    static const ClewField fields[] = {CLEW_FIELD_NANS, CLEW_FIELD_GOT_NANS};
    for (gsize k = 0; k < G_N_ELEMENTS(fields); k++) {
        const ClewColumn *column = clew_history_column(history, fields[k]);
        gint64 codes[BLOCK];
        gint64 most = 0;
        for (guint32 row = from, n; row < MIN(to, column->length) && most == 0; row += n) {
            n = MIN(BLOCK, to - row);
            clew_column_read(column, row, n, codes);
            for (guint32 i = 0; i < n; i++)
                most = MAX(most, codes[i]);
        }
        if (most > 0)
            return TRUE;
    }
    return FALSE;
}

static void survey_rank(const Survey *survey, guint32 pid) {
    const ClewHistory *history = survey->history;
    guint n_pending;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n_pending);
    if (!n_pending && !has_nan_in(history, history->first[pid], history->first[pid + 1]))
        return;
    g_autoptr(GHashTable) places =
        g_hash_table_new_full(hash_place, g_int64_equal, free_place, NULL);
    for (ClewEvent row = history->first[pid]; row < history->first[pid + 1]; row++)
        add_passes(history, places, row);
    for (guint i = 0; i < n_pending; i++)
        if (pending[i] >= history->n_events)
            add_passes(history, places, pending[i]);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, places);
    for (gpointer place; g_hash_table_iter_next(&iter, &place, NULL);)
        survey_place(survey, place);
}

/* All ranks run the same code, so what shows on one explains a short past on another. */
static void excuse(const Survey *survey, const GArray *buffers, GHashTable *codes,
                   guint32 (*code_at)(const ClewHistory *, ClewEvent)) {
    for (guint i = 0; i < buffers->len; i++) {
        ClewBuffer buffer = clew_ids_get(buffers, i);
        guint32 code = code_at(survey->history, clew_buffer_row(buffer));
        if (!g_hash_table_contains(codes, GUINT_TO_POINTER(code)))
            continue;
        ClewNanOnset *onset = g_hash_table_lookup(survey->result->onsets, GUINT_TO_POINTER(buffer));
        survey->result->kinds[buffer] = CLEW_NAN_STRAY;
        if (onset)
            onset->kind = CLEW_NAN_STRAY;
    }
}

ClewNanPlaces *clew_nan_places_new(const ClewHistory *history) {
    if (!has_nan_in(history, 0, history->n_rows))
        return NULL;
    ClewNanPlaces *places = g_new(ClewNanPlaces, 1);
    *places = (ClewNanPlaces){g_new0(guint8, 2 * (gsize)history->n_rows),
                              g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_autoptr(GHashTable) restless_sites = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) brief = clew_ids_new();
    g_autoptr(GHashTable) uneven_lines = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) above_fill = clew_ids_new();
    Survey survey = {history, places, restless_sites, brief, uneven_lines, above_fill};
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        survey_rank(&survey, pid);
    excuse(&survey, brief, restless_sites, clew_start_site);
    excuse(&survey, above_fill, uneven_lines, start_line);
    return places;
}

void clew_nan_places_free(ClewNanPlaces *places) {
    g_free(places->kinds);
    g_hash_table_unref(places->onsets);
    g_free(places);
}
