#include "history/details/signatures.h"

#include <string.h>

enum { MOST_RUNS = 1024, MOST_STEPS = 1 << 20, INT_BYTES = 4 };

/* No run is longer, so that sums of them cannot overflow. */
#define LONGEST_RUN ((guint64)1 << 48)

typedef ClewSignatureRun Run;

struct ClewSignatures {
    GPtrArray *runs; /* GBytes of Run, by signature - 1 */
    GHashTable *numbers;
};

/* Goes round and round the runs of a signature. */
typedef struct {
    const Run *runs;
    gsize n_runs;
    gsize index;
    guint64 rest; /* of the run at `index` */
    guint64 period;
} Walk;

/* The datatypes of MPI_MINLOC. The second half is an int, or else like the first. */
static const struct {
    const char *name;
    const char *first;
    gboolean ends_in_int;
} pairs[] = {
    {"MPI_FLOAT_INT", "MPI_FLOAT", TRUE},
    {"MPI_DOUBLE_INT", "MPI_DOUBLE", TRUE},
    {"MPI_LONG_INT", "MPI_LONG", TRUE},
    {"MPI_SHORT_INT", "MPI_SHORT", TRUE},
    {"MPI_LONG_DOUBLE_INT", "MPI_LONG_DOUBLE", TRUE},
    {"MPI_2INT", "MPI_INT"},
    {"MPI_2INTEGER", "MPI_INTEGER"},
    {"MPI_2REAL", "MPI_REAL"},
    {"MPI_2DOUBLE_PRECISION", "MPI_DOUBLE_PRECISION"},
};

ClewSignatures *clew_signatures_new(void) {
    ClewSignatures *signatures = g_new(ClewSignatures, 1);
    *signatures = (ClewSignatures){g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                                   g_hash_table_new(g_bytes_hash, g_bytes_equal)};
    return signatures;
}

void clew_signatures_free(ClewSignatures *signatures) {
    g_hash_table_unref(signatures->numbers);
    g_ptr_array_unref(signatures->runs);
    g_free(signatures);
}

static guint32 intern(ClewSignatures *signatures, const Run *runs, gsize n_runs) {
    /* One type without end is the same however it is cut up. */
    Run endless = {runs[0].type, 0, LONGEST_RUN};
    g_autoptr(GBytes) key = g_bytes_new(n_runs == 1 ? &endless : runs, n_runs * sizeof(Run));
    guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(signatures->numbers, key));
    if (!number) {
        g_ptr_array_add(signatures->runs, g_bytes_ref(key));
        number = signatures->runs->len;
        g_hash_table_insert(signatures->numbers, key, GUINT_TO_POINTER(number));
    }
    return number;
}

static int find_pair(const char *name) {
    for (int i = 0; name && i < (int)G_N_ELEMENTS(pairs); i++)
        if (g_str_equal(name, pairs[i].name))
            return i;
    return -1;
}

gboolean clew_datatype_is_elementary(const char *name) {
    return name && g_str_has_prefix(name, "MPI_") && !g_str_equal(name, "MPI_PACKED") &&
           find_pair(name) < 0;
}

guint32 clew_signature_of_basic(ClewSignatures *signatures, ClewQuark name, guint64 size) {
    if (clew_datatype_is_elementary(clew_quark_text(name)))
        return intern(signatures, &(Run){name, 0, size}, 1);
    int pair = find_pair(clew_quark_text(name));
    if (pair < 0 || size <= INT_BYTES || size > LONGEST_RUN)
        return CLEW_ANY_SIGNATURE;
    Run runs[] = {{clew_intern(pairs[pair].first), 0, size - INT_BYTES},
                  {clew_intern("MPI_INT"), 0, INT_BYTES}};
    return intern(signatures, runs, pairs[pair].ends_in_int ? 2 : 1);
}

static Walk begin_walk(const ClewSignatures *signatures, guint32 signature) {
    gsize size;
    Walk walk = {g_bytes_get_data(signatures->runs->pdata[signature - 1], &size)};
    walk.n_runs = size / sizeof(Run);
    walk.rest = walk.runs[0].bytes;
    for (gsize i = 0; i < walk.n_runs; i++)
        walk.period += walk.runs[i].bytes;
    return walk;
}

/* `bytes` is at most the rest of the run. */
static void advance(Walk *walk, guint64 bytes) {
    walk->rest -= bytes;
    if (walk->rest > 0)
        return;
    walk->index = walk->index + 1 < walk->n_runs ? walk->index + 1 : 0;
    walk->rest = walk->runs[walk->index].bytes;
}

static gboolean append_part(const ClewSignatures *signatures, GArray *runs,
                            ClewSignaturePart part) {
    if (part.signature == CLEW_ANY_SIGNATURE || part.bytes > LONGEST_RUN)
        return FALSE;
    for (Walk walk = begin_walk(signatures, part.signature); part.bytes > 0;) {
        Run run = {walk.runs[walk.index].type, 0, MIN(walk.rest, part.bytes)};
        if (runs->len > 0 && g_array_index(runs, Run, runs->len - 1).type == run.type)
            g_array_index(runs, Run, runs->len - 1).bytes += run.bytes;
        else
            g_array_append_val(runs, run);
        if (runs->len > MOST_RUNS || g_array_index(runs, Run, runs->len - 1).bytes > LONGEST_RUN)
            return FALSE;
        advance(&walk, run.bytes);
        part.bytes -= run.bytes;
    }
    return TRUE;
}

guint32 clew_signature_of_parts(ClewSignatures *signatures, const GArray *parts) {
    if (parts->len == 1)
        return g_array_index(parts, ClewSignaturePart, 0).signature;
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
    for (guint i = 0; i < parts->len; i++) {
        ClewSignaturePart part = g_array_index(parts, ClewSignaturePart, i);
        if (part.bytes > 0 && !append_part(signatures, runs, part))
            return CLEW_ANY_SIGNATURE;
    }
    return clew_signature_of_runs(signatures, runs);
}

guint32 clew_signature_of_runs(ClewSignatures *signatures, const GArray *runs) {
    return runs->len ? intern(signatures, (const Run *)runs->data, runs->len) : CLEW_ANY_SIGNATURE;
}

guint32 clew_signatures_count(const ClewSignatures *signatures) {
    return signatures->runs->len;
}

GArray *clew_signature_runs(const ClewSignatures *signatures, guint32 signature) {
    Walk walk = signature == CLEW_ANY_SIGNATURE ? (Walk){0} : begin_walk(signatures, signature);
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Run)), walk.runs,
                               (guint)walk.n_runs);
}

/* Two periodic sequences that agree over the sum of their periods agree for ever (Fine and Wilf).
 */
ClewSignatureClash clew_signatures_compare(const ClewSignatures *signatures, guint32 a, guint32 b) {
    ClewSignatureClash none = {G_MAXUINT64};
    if (a == b || a == CLEW_ANY_SIGNATURE || b == CLEW_ANY_SIGNATURE)
        return none;
    Walk left = begin_walk(signatures, a);
    Walk right = begin_walk(signatures, b);
    guint64 offset = 0;
    for (guint step = 0; step < MOST_STEPS && offset < left.period + right.period; step++) {
        ClewQuark types[] = {left.runs[left.index].type, right.runs[right.index].type};
        if (types[0] != types[1])
            return (ClewSignatureClash){offset, {types[0], types[1]}};
        guint64 bytes = MIN(left.rest, right.rest);
        advance(&left, bytes);
        advance(&right, bytes);
        offset += bytes;
    }
    return none;
}
