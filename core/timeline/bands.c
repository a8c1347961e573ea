#include "timeline/bands.h"

enum { PHASE_ROW = CLEW_MOST_BAND_ROWS - 1 };

/* A node above the one that the walk has come to. */
typedef struct {
    ClewBand band;
    guint row;     /* CLEW_NONE if it gets no band */
    guint n_steps; /* among it and those above it */
} Open;

static void close_node(ClewBands *bands, GArray *open) {
    Open last = g_array_index(open, Open, open->len - 1);
    g_array_set_size(open, open->len - 1);
    if (open->len > 0)
        clew_interval_widen(&g_array_index(open, Open, open->len - 1).band.interval,
                            last.band.interval);
    if (last.row != CLEW_NONE && !clew_interval_is_empty(last.band.interval))
        g_array_append_val(bands->rows[last.row], last.band);
}

static ClewInterval measure(const ClewBars *bars, const ClewTree *tree, guint32 top) {
    ClewInterval interval = CLEW_NO_INTERVAL;
    for (guint32 node = top; node < tree->end[top]; node++) {
        guint32 bar =
            clew_tree_is_leaf(tree, node) ? clew_bar_of_row(bars, tree->subject[node]) : CLEW_NONE;
        if (bar != CLEW_NONE && isfinite(bars->starts[bar]))
            clew_interval_widen(&interval, clew_bar_interval(bars, bar));
    }
    return interval;
}

static void collect(ClewBands *bands, const ClewBars *bars, const ClewTree *tree) {
    ClewQuark bracket = clew_intern("group");
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Open));
    for (guint32 node = 0; node < tree->n_nodes;) {
        while (open->len > 0 &&
               node >= tree->end[g_array_index(open, Open, open->len - 1).band.node])
            close_node(bands, open);
        const ClewNodeKind *kind = clew_tree_kind(tree, node);
        Open next = {{CLEW_NO_INTERVAL, node},
                     CLEW_NONE,
                     open->len ? g_array_index(open, Open, open->len - 1).n_steps : 0};
        if (kind->role != CLEW_ROLE_GROUP) {
            next.band.interval = measure(bars, tree, node);
            next.row = kind->role == CLEW_ROLE_PCHAIN ? PHASE_ROW : CLEW_NONE;
        } else if (node > 0 && kind->name != bracket && next.n_steps < PHASE_ROW) {
            next.row = next.n_steps++;
        }
        g_array_append_val(open, next);
        node = kind->role == CLEW_ROLE_GROUP ? node + 1 : tree->end[node];
    }
    while (open->len > 0)
        close_node(bands, open);
}

static int compare_bands(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewBand *)a)->interval.start,
                        ((const ClewBand *)b)->interval.start);
}

static void part_overlaps(GArray *row) {
    g_array_sort(row, compare_bands);
    for (guint i = 1; i < row->len; i++) {
        ClewInterval *before = &g_array_index(row, ClewBand, i - 1).interval;
        ClewInterval *after = &g_array_index(row, ClewBand, i).interval;
        if (before->end <= after->start)
            continue;
        double middle = (after->start + MIN(before->end, after->end)) / 2;
        before->end = after->start = MAX(middle, before->start);
        after->end = MAX(after->end, after->start);
    }
}

static guint32 *number_names(const ClewTree *tree) {
    guint32 *numbers = g_new0(guint32, tree->kinds->len);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < tree->kinds->len; i++) {
        const ClewNodeKind *kind = &g_array_index(tree->kinds, ClewNodeKind, i);
        gpointer name = GUINT_TO_POINTER(kind->name);
        if (kind->role <= CLEW_ROLE_PCHAIN && !g_hash_table_contains(seen, name))
            g_hash_table_insert(seen, name, GUINT_TO_POINTER(g_hash_table_size(seen)));
        numbers[i] = GPOINTER_TO_UINT(g_hash_table_lookup(seen, name));
    }
    return numbers;
}

ClewBands *clew_bands_new(const ClewBars *bars, const ClewTree *tree) {
    ClewBands *bands = g_atomic_rc_box_new0(ClewBands);
    for (guint i = 0; i < CLEW_MOST_BAND_ROWS; i++)
        bands->rows[i] = g_array_new(FALSE, FALSE, sizeof(ClewBand));
    bands->name_numbers = number_names(tree);
    if (!tree->stored)
        collect(bands, bars, tree);
    for (guint i = 0; i < CLEW_MOST_BAND_ROWS; i++) {
        GArray *row = g_steal_pointer(&bands->rows[i]);
        part_overlaps(row);
        if (row->len > 0)
            bands->rows[bands->n_rows++] = row;
        else
            g_array_unref(row);
    }
    return bands;
}

ClewBands *clew_bands_ref(const ClewBands *bands) {
    return g_atomic_rc_box_acquire((ClewBands *)bands);
}

static void clear_bands(gpointer data) {
    ClewBands *bands = data;
    g_free(bands->name_numbers);
    for (guint i = 0; i < bands->n_rows; i++)
        g_array_unref(bands->rows[i]);
}

void clew_bands_unref(ClewBands *bands) {
    g_atomic_rc_box_release_full(bands, clear_bands);
}

guint clew_bands_seek(const GArray *row, double time) {
    guint first = 0;
    for (guint end = row->len; first < end;) {
        guint middle = first + (end - first) / 2;
        if (g_array_index(row, ClewBand, middle).interval.end < time)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

const ClewBand *clew_bands_find(const ClewBands *bands, guint32 node) {
    for (guint row = 0; row < bands->n_rows; row++)
        for (guint i = 0; i < bands->rows[row]->len; i++)
            if (g_array_index(bands->rows[row], ClewBand, i).node == node)
                return &g_array_index(bands->rows[row], ClewBand, i);
    return NULL;
}
