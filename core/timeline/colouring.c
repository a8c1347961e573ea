#include "timeline/colouring.h"

#include "base/parallel.h"
#include "base/units.h"
#include "history/one-sided/direction.h"
#include "history/order/waits.h"

/* The rarest tones are rare for as long as they make up no more than this. */
enum { BARS_FOR_A_RARE_ONE = 25, MOST_RARE_BARS = 1 << 17 };

#define RGB(rgb)                                                                                   \
    { ((rgb) >> 16) / 255.0, ((rgb) >> 8 & 0xff) / 255.0, ((rgb)&0xff) / 255.0 }

typedef enum {
    SEND,
    RECEIVE,
    EXCHANGE,
    COMPLETION,
    COLLECTIVE,
    ONE_SIDED,
    EPOCH,
    FILES,
    MARK,
    OTHER,
    N_KINDS
} Kind;

guint16 clew_colouring_add(ClewColouring *colouring, ClewColour colour, const char *label) {
    ClewSwatch swatch = {colour, label ? clew_intern(label) : 0, (guint16)colouring->palette->len};
    g_array_append_val(colouring->palette, swatch);
    return swatch.family;
}

static Kind kind_of_function(const ClewFunction *function) {
    if (function->object == CLEW_OBJECT_WINDOW)
        return function->role == CLEW_CALL_REMOTE_ACCESS ? ONE_SIDED
               : function->epoch                         ? EPOCH
                                                         : OTHER;
    if (function->object == CLEW_OBJECT_FILE || function->effect == CLEW_EFFECT_MAKES_FILE)
        return FILES;
    switch (function->role) {
    case CLEW_CALL_SEND:
        return SEND;
    case CLEW_CALL_RECEIVE:
    case CLEW_CALL_PROBE:
    case CLEW_CALL_MATCHING_PROBE:
    case CLEW_CALL_MATCHED_RECEIVE:
        return RECEIVE;
    case CLEW_CALL_EXCHANGE:
    case CLEW_CALL_START:
        return EXCHANGE;
    case CLEW_CALL_COMPLETION:
    case CLEW_CALL_INSPECTION:
        return COMPLETION;
    case CLEW_CALL_MULTICAST:
    case CLEW_CALL_COLLECTIVE:
        return COLLECTIVE;
    case CLEW_CALL_PHASE:
    case CLEW_CALL_EVENT:
        return MARK;
    default:
        return OTHER;
    }
}

/* In logical time a bar is the event itself, whichever call completed it. */
static Kind kind_of_row(const ClewClock *clock, ClewEvent row) {
    static const Kind kinds[CLEW_N_TYPES] = {SEND, RECEIVE, COLLECTIVE, COLLECTIVE,
                                             MARK, MARK,    ONE_SIDED,  FILES};
    const ClewHistory *history = clock->history;
    ClewQuark call = clock->in_seconds || row >= history->n_events
                         ? clew_history_quark(history, CLEW_FIELD_CALL, row)
                         : 0;
    if (call && clew_function_of_call(call)->name)
        return kind_of_function(clew_function_of_call(call));
    if (clew_history_type(history, row) == CLEW_ONE_SIDED && clew_history_op(history, row)->epoch)
        return EPOCH;
    if (!(history->flags[row] & CLEW_FLAG_IN_INSTANCE))
        return kinds[clew_history_type(history, row)];
    const ClewFunction *function = clew_history_op(history, row);
    return function->object == CLEW_OBJECT_COMM ? COLLECTIVE : kind_of_function(function);
}

/* `of_site` is by the index of a call site. */
static void colour_by_site(ClewColouring *colouring, const guint16 *of_site) {
    const ClewBars *bars = colouring->bars;
    const ClewCalls *calls = &bars->clock.history->calls;
    for (guint32 bar = 0; bar < bars->count; bar++)
        colouring->tones[bar] =
            of_site[clew_call_code(calls, CLEW_CALLS_SITE, clew_bar_id(bars, bar))];
}

static void colour_by_kind(ClewColouring *colouring) {
    static const struct {
        ClewColour colour;
        const char *label;
    } kinds[N_KINDS] = {
        {RGB(0x2f7fc1), "send"},
        {RGB(0x1aa37a), "receive"},
        {RGB(0x56b4e9), "send and receive"},
        {RGB(0xe9a820), "wait or test"},
        {RGB(0xc572ad), "collective"},
        {RGB(0xa9bd3c), "one-sided"},
        {RGB(0x63d2c2), "epoch"},
        {RGB(0xa0703c), "file"},
        {RGB(0x7d66cf), "mark"},
        {RGB(0x8d99ab), "setup and other"},
    };
    const ClewBars *bars = colouring->bars;
    const GArray *sites = bars->clock.history->calls.sites;
    for (Kind kind = 0; kind < N_KINDS; kind++)
        clew_colouring_add(colouring, kinds[kind].colour, kinds[kind].label);
    if (!clew_clock_shows_calls(&bars->clock)) {
        for (guint32 bar = 0; bar < bars->count; bar++)
            colouring->tones[bar] = kind_of_row(&bars->clock, clew_bar_id(bars, bar));
        return;
    }
    g_autofree guint16 *of_site = g_new(guint16, sites->len);
    for (guint i = 0; i < sites->len; i++)
        of_site[i] =
            kind_of_function(clew_function_of_call(g_array_index(sites, ClewCallSite, i).call));
    colour_by_site(colouring, of_site);
}

ClewColour clew_name_colour(guint n) {
    static const ClewColour colours[] = {
        RGB(0x2f7fc1), RGB(0xe9a820), RGB(0x1aa37a), RGB(0xc572ad), RGB(0x56b4e9), RGB(0xa9bd3c),
        RGB(0x7d66cf), RGB(0xa0703c), RGB(0x63d2c2), RGB(0xf0a9a0), RGB(0x4d7a3a), RGB(0xb9a8ee)};
    return colours[n % G_N_ELEMENTS(colours)];
}

static guint16 tone_of_routine(ClewColouring *colouring, GHashTable *tones, ClewQuark routine) {
    guint tone = GPOINTER_TO_UINT(g_hash_table_lookup(tones, GUINT_TO_POINTER(routine)));
    if (tone == 0 && routine && colouring->palette->len < CLEW_MOST_TONES) {
        tone = clew_colouring_add(colouring, clew_name_colour(g_hash_table_size(tones)),
                                  clew_quark_text(routine));
        g_hash_table_insert(tones, GUINT_TO_POINTER(routine), GUINT_TO_POINTER(tone));
    }
    return (guint16)tone;
}

static void colour_by_routine(ClewColouring *colouring) {
    const ClewBars *bars = colouring->bars;
    const GArray *sites = bars->clock.history->calls.sites;
    g_autoptr(GHashTable) tones = g_hash_table_new(NULL, NULL);
    g_autofree guint16 *of_site = g_new(guint16, sites->len);
    clew_colouring_add(colouring, CLEW_NEUTRAL_COLOUR, "unknown routine");
    for (guint i = 0; i < sites->len; i++)
        of_site[i] =
            tone_of_routine(colouring, tones, g_array_index(sites, ClewCallSite, i).routine);
    if (clew_clock_shows_calls(&bars->clock)) {
        colour_by_site(colouring, of_site);
        return;
    }
    for (guint32 bar = 0; bar < bars->count; bar++)
        colouring->tones[bar] = tone_of_routine(colouring, tones, clew_bar_site(bars, bar).routine);
}

typedef struct {
    const ClewBars *bars;
    ClewWaits *waits;
    float *seconds; /* by bar */
} Waiting;

static void measure_waits(gpointer data, guint worker G_GNUC_UNUSED, guint rank) {
    const Waiting *waiting = data;
    g_autoptr(GArray) waits = g_array_new(FALSE, FALSE, sizeof(ClewWait));
    clew_waits_list(waiting->waits, rank, waits);
    for (guint i = 0; i < waits->len; i++) {
        const ClewWait *wait = &g_array_index(waits, ClewWait, i);
        waiting->seconds[clew_bar_with_id(waiting->bars, wait->call)] =
            (float)((double)wait->nanoseconds / 1e9);
    }
}

/* By bar. */
static float *list_waits(const ClewBars *bars) {
    const ClewHistory *history = bars->clock.history;
    float *seconds = g_new0(float, bars->count);
    if (clew_clock_shows_calls(&bars->clock)) {
        g_autoptr(ClewWaits) waits = clew_waits_new(history);
        clew_pipeline_run(&(ClewPipeline){history->n_procs, clew_count_workers(CLEW_MOST_WORKERS),
                                          measure_waits, NULL, &(Waiting){bars, waits, seconds}},
                          NULL);
        return seconds;
    }
    for (guint32 bar = 0; bar < bars->count; bar++)
        seconds[bar] = (float)fmin(
            clew_history_seconds(history, CLEW_FIELD_WAIT, clew_bar_id(bars, bar)), G_MAXFLOAT);
    return seconds;
}

/* Waits spread over many powers of ten, so each class is one of those, down from the longest. */
static void colour_by_waiting(ClewColouring *colouring) {
    static const ClewColour colours[] = {RGB(0x8fd0c0), RGB(0xf2d857), RGB(0xf29b38),
                                         RGB(0xc2327a)};
    enum { N_CLASSES = G_N_ELEMENTS(colours) };
    const ClewBars *bars = colouring->bars;
    g_autofree float *seconds = list_waits(bars);
    float longest = 1e-6F;
    for (guint32 bar = 0; bar < bars->count; bar++)
        longest = MAX(longest, seconds[bar]);
    float limits[N_CLASSES] = {G_MINFLOAT};
    clew_colouring_add(colouring, (ClewColour)RGB(0x5b9bd0), "no wait");
    for (int i = N_CLASSES; i-- > 1;)
        limits[i] = (float)pow(10, floor(log10((double)longest)) - (N_CLASSES - 1 - i));
    for (int i = 0; i < N_CLASSES; i++) {
        g_autofree char *limit =
            clew_quantity_tick_text(limits[MAX(i, 1)], CLEW_UNIT_SECONDS, limits[MAX(i, 1)]);
        g_autofree char *label = g_strconcat(i == 0 ? "under " : "from ", limit, NULL);
        clew_colouring_add(colouring, colours[i], label);
    }
    for (guint32 bar = 0; bar < bars->count; bar++)
        for (int i = 0; i < N_CLASSES && seconds[bar] >= limits[i]; i++)
            colouring->tones[bar]++;
    guint16 endless = clew_colouring_add(colouring, (ClewColour)RGB(0x7a4fb5), "never returned");
    CLEW_FOREACH_NODE (bar, bars->troubled)
        if (clew_bar_is_pending(bars, bar))
            colouring->tones[bar] = endless;
}

static void count_families(ClewColouring *colouring) {
    ClewSwatch *palette = (ClewSwatch *)colouring->palette->data;
    g_autofree guint32 *counts = g_new0(guint32, colouring->palette->len);
    for (guint32 bar = 0; bar < colouring->bars->count; bar++)
        counts[palette[colouring->tones[bar]].family]++;
    for (guint tone = 0; tone < colouring->palette->len; tone++)
        palette[tone].count = counts[palette[tone].family];
}

/* Families of one size are rare together or not at all. */
static ClewIdSet *find_rare(const ClewColouring *colouring) {
    guint32 n_bars = colouring->bars->count;
    g_autoptr(GArray) counts = clew_ids_new();
    for (guint tone = 0; tone < colouring->palette->len; tone++)
        if (clew_colouring_swatch(colouring, tone)->family == tone)
            clew_ids_add(counts, clew_colouring_swatch(colouring, tone)->count);
    g_array_sort(counts, clew_compare_ids);
    guint32 too_many = 0;
    for (guint i = 0, sum = 0;
         i < counts->len && sum <= MIN(n_bars / BARS_FOR_A_RARE_ONE, MOST_RARE_BARS); i++)
        sum += too_many = clew_ids_get(counts, i);
    guint64 *bits = clew_bits_new(n_bars);
    for (guint32 bar = 0; bar < n_bars; bar++)
        if (clew_bar_swatch(colouring, bar)->count < too_many)
            clew_bits_set(bits, bar);
    return clew_id_set_new(bits, n_bars);
}

ClewColouring *clew_colouring_new(const ClewBars *bars, ClewColourBy by, const ClewTable *table,
                                  ClewQuark attribute, const ClewIdSet *differing) {
    ClewColouring *colouring = g_atomic_rc_box_new(ClewColouring);
    *colouring = (ClewColouring){clew_bars_ref(bars), by, g_new0(guint16, bars->count),
                                 g_array_new(FALSE, FALSE, sizeof(ClewSwatch))};
    if (by == CLEW_COLOUR_BY_ATTRIBUTE)
        clew_colour_by_attribute(colouring, table, attribute);
    else if (by == CLEW_COLOUR_BY_NAN || by == CLEW_COLOUR_BY_DIFFERENCE)
        clew_colour_by_data(colouring, differing);
    else if (by == CLEW_COLOUR_BY_WAITING)
        colour_by_waiting(colouring);
    else if (by == CLEW_COLOUR_BY_ROUTINE)
        colour_by_routine(colouring);
    else
        colour_by_kind(colouring);
    count_families(colouring);
    colouring->rare = find_rare(colouring);
    return colouring;
}

ClewColouring *clew_colouring_ref(const ClewColouring *colouring) {
    return g_atomic_rc_box_acquire((ClewColouring *)colouring);
}

static void clear_colouring(gpointer data) {
    ClewColouring *colouring = data;
    clew_bars_unref(colouring->bars);
    g_free(colouring->tones);
    g_array_unref(colouring->palette);
    clew_id_set_unref(colouring->rare);
    g_clear_pointer(&colouring->wrong_rows, clew_id_set_unref);
}

void clew_colouring_unref(ClewColouring *colouring) {
    g_atomic_rc_box_release_full(colouring, clear_colouring);
}
