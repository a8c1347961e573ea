/* Symbols of one shape do the same from the same routines. If each run has lines of that shape that
 * the other lacks, the source has changed, and the two lists are aligned in their order. */
#include "infer/compare/symbol-match.h"

#include "base/containers/flat-map.h"

/* The alignment takes the product of the two lengths in time and memory. */
enum { MOST_CELLS = 1 << 20 };

typedef struct {
    guint64 shape;
    guint64 places;
    guint64 order; /* its innermost lines that fit, the outermost of them first */
    guint32 symbol;
} Entry;

static Entry describe(const ClewSpelling *spelling, guint32 number) {
    const ClewCallSymbol *symbol = clew_symbol(spelling, number);
    const ClewEventKey *key = &symbol->key;
    Entry entry = {clew_hash_pair(2 * key->type + (guint)key->is_wildcard, key->op) +
                       clew_label_code(key->label),
                   symbol->start,
                   symbol->start ? clew_line_of_site(clew_quark_text(symbol->start)) : 0, number};
    guint shift = 0;
    for (ClewStack at = symbol->path; at; at = clew_stack_caller(spelling->paths, at)) {
        const ClewStackFrame *frame = clew_stack_top(spelling->paths, at);
        entry.shape = clew_hash_mix(entry.shape, frame->function);
        entry.places = clew_hash_mix(entry.places, frame->place);
        entry.order += (shift += 16) < 64 ? (guint64)frame->line << shift : 0;
    }
    entry.places = clew_hash_mix(entry.places, entry.shape);
    return entry;
}

static int compare_entries(gconstpointer a, gconstpointer b) {
    const Entry *x = a;
    const Entry *y = b;
    return x->shape != y->shape ? CLEW_COMPARE(x->shape, y->shape)
                                : CLEW_COMPARE(x->order, y->order);
}

static GArray *list_entries(const ClewSpelling *spelling) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (guint32 i = 0; i < spelling->symbols->len; i++) {
        Entry entry = describe(spelling, i);
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    return entries;
}

/* A pair is worth more than any distance between its lines takes away. */
static guint32 worth_of(const Entry *a, const Entry *b) {
    return 2 * 64 - g_bit_storage(MAX(a->order, b->order) - MIN(a->order, b->order));
}

static void align(const Entry *own, guint n_own, const Entry *other, guint n_other,
                  guint32 *twins) {
    gsize width = n_other + 1;
    g_autofree guint32 *best = g_new0(guint32, (n_own + 1) * width);
    for (guint i = n_own; i-- > 0; twins[own[i].symbol] = CLEW_NONE)
        for (guint k = n_other; k-- > 0;)
            best[i * width + k] = MAX(MAX(best[(i + 1) * width + k], best[i * width + k + 1]),
                                      best[(i + 1) * width + k + 1] + worth_of(&own[i], &other[k]));
    for (guint i = 0, k = 0; i < n_own && k < n_other;) {
        if (best[i * width + k] == best[(i + 1) * width + k + 1] + worth_of(&own[i], &other[k]))
            twins[own[i++].symbol] = other[k++].symbol;
        else
            ++*(best[i * width + k] == best[i * width + k + 1] ? &k : &i);
    }
}

static guint count_shape(const GArray *entries, guint first, guint64 shape) {
    guint end = first;
    while (end < entries->len && g_array_index(entries, Entry, end).shape == shape)
        end++;
    return end - first;
}

guint32 *clew_match_symbols(const ClewSpelling *run, const ClewSpelling *reference) {
    g_autoptr(GArray) entries = list_entries(run);
    g_autoptr(GArray) others = list_entries(reference);
    const Entry *own = (Entry *)entries->data;
    const Entry *other = (Entry *)others->data;
    g_auto(ClewFlatMap) known = {0};
    guint32 *twins = g_new(guint32, entries->len + 1);
    for (guint k = 0; k < others->len; k++)
        clew_flat_map_at(&known, other[k].places, other[k].symbol);
    for (guint i = 0, k = 0, n_own; i < entries->len; i += n_own) {
        while (k < others->len && other[k].shape < own[i].shape)
            k++;
        guint n_other = count_shape(others, k, own[i].shape);
        guint n_same = 0;
        n_own = count_shape(entries, i, own[i].shape);
        for (const Entry *entry = own + i; entry < own + i + n_own; entry++) {
            twins[entry->symbol] = clew_flat_map_get(&known, entry->places);
            n_same += twins[entry->symbol] != CLEW_NONE;
        }
        if (n_same < MIN(n_own, n_other) && (guint64)n_own * n_other <= MOST_CELLS)
            align(own + i, n_own, other + k, n_other, twins);
    }
    return twins;
}
