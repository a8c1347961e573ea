#include "modelling/event-kind.h"

#include "base/containers/hash.h"
#include "history/locations.h"

struct ClewKindTable {
    const ClewHistory *history;
    GHashTable
        *examples; /* from a ClewEventKind, with a tag if it has just one, to its first event */
};

/* Each part that is not 0 has to hold. */
typedef struct {
    ClewQuark site;
    ClewQuark routine;
    ClewQuark callpath;
} Guard;

ClewEventKind clew_event_kind_of(const ClewHistory *history, ClewEvent event) {
    gint64 tag = clew_history_integer(history, CLEW_FIELD_TAG, event);
    return (ClewEventKind){
        clew_history_type(history, event), clew_history_quark(history, CLEW_FIELD_OP, event),
        clew_history_quark(history, CLEW_FIELD_CALLPATH, event),
        clew_history_quark(history, CLEW_FIELD_SITE, event), tag < 0 ? CLEW_NIL_CODE : tag};
}

static gboolean allows(ClewQuark wanted, ClewQuark found) {
    return !wanted || wanted == found;
}

static gboolean class_covers(const ClewEventKind *kind, const ClewEventKind *other) {
    return kind->type == other->type &&
           (kind->type == CLEW_READ ? kind->op == other->op : allows(kind->op, other->op));
}

static gboolean place_covers(const ClewEventKind *kind, const ClewEventKind *other) {
    return allows(kind->callpath, other->callpath) && allows(kind->site, other->site);
}

gboolean clew_event_kind_covers(const ClewEventKind *kind, const ClewEventKind *other) {
    return class_covers(kind, other) && place_covers(kind, other) &&
           (kind->tag == CLEW_NIL_CODE || kind->tag == other->tag);
}

static guint hash_kind(gconstpointer key) {
    const ClewEventKind *kind = key;
    return (guint)clew_hash_mix((guint64)kind->op << 32 | kind->callpath,
                                (guint64)kind->site << 32 | kind->type);
}

static gboolean equal_kinds(gconstpointer a, gconstpointer b) {
    const ClewEventKind *x = a;
    const ClewEventKind *y = b;
    return x->type == y->type && x->op == y->op && x->callpath == y->callpath && x->site == y->site;
}

ClewKindTable *clew_kind_table_new(const ClewHistory *history) {
    ClewKindTable *table = g_new(ClewKindTable, 1);
    *table = (ClewKindTable){history, g_hash_table_new_full(hash_kind, equal_kinds, g_free, NULL)};
    for (ClewEvent event = 0; event < history->n_events; event++) {
        ClewEventKind kind = clew_event_kind_of(history, event);
        ClewEventKind *known;
        if (g_hash_table_lookup_extended(table->examples, &kind, (gpointer *)&known, NULL))
            known->tag = known->tag == kind.tag ? kind.tag : CLEW_NIL_CODE;
        else
            g_hash_table_insert(table->examples, g_memdup2(&kind, sizeof kind),
                                GUINT_TO_POINTER(event));
    }
    return table;
}

void clew_kind_table_free(ClewKindTable *table) {
    g_hash_table_unref(table->examples);
    g_free(table);
}

static gboolean is_exact(const ClewKindTable *table, const ClewEventKind *kind, Guard guard) {
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, table->examples);
    for (gpointer key, event; g_hash_table_iter_next(&iter, &key, &event);) {
        const ClewEventKind *other = key;
        gboolean are_tags_known =
            !kind->op && kind->tag != CLEW_NIL_CODE && other->tag != CLEW_NIL_CODE;
        if (!class_covers(kind, other) || (are_tags_known && kind->tag != other->tag))
            continue;
        gboolean holds =
            allows(guard.site, other->site) && allows(guard.callpath, other->callpath) &&
            (!guard.routine ||
             clew_history_is_within(table->history, GPOINTER_TO_UINT(event), guard.routine));
        if (holds != place_covers(kind, other))
            return FALSE;
    }
    return TRUE;
}

/* A line says most, and then the innermost routine that will do. */
static Guard choose_guard(const ClewKindTable *table, const ClewEventKind *kind) {
    g_auto(GStrv) routines =
        g_strsplit(kind->callpath ? clew_quark_text(kind->callpath) : "", " => ", 0);
    const ClewQuark sites[] = {0, kind->site};
    for (guint i = 0; i < G_N_ELEMENTS(sites); i++)
        if (is_exact(table, kind, (Guard){sites[i]}))
            return (Guard){sites[i]};
    for (guint i = 0; i < G_N_ELEMENTS(sites); i++) {
        for (guint depth = g_strv_length(routines); depth-- > 0;) {
            Guard guard = {sites[i], clew_intern(routines[depth])};
            if (is_exact(table, kind, guard))
                return guard;
        }
    }
    Guard guard = {.callpath = kind->callpath};
    guard.site = is_exact(table, kind, guard) ? 0 : kind->site;
    return guard;
}

static void add_test(GString *guard, const char *before, ClewQuark text, const char *after) {
    if (!text)
        return;
    g_autoptr(GString) escaped = g_string_new(clew_quark_text(text));
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    g_string_append_printf(guard, "%s%s\"%s\"%s", guard->len ? " && " : "", before, escaped->str,
                           after);
}

static gboolean has_multicasts(const ClewKindTable *table) {
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, table->examples);
    for (gpointer key; g_hash_table_iter_next(&iter, &key, NULL);)
        if (((const ClewEventKind *)key)->type == CLEW_READ && ((const ClewEventKind *)key)->op)
            return TRUE;
    return FALSE;
}

void clew_event_kind_append(GString *out, const ClewKindTable *table, const ClewEventKind *kind) {
    g_autoptr(GString) tests = g_string_new(NULL);
    g_string_append(out, clew_quark_text(clew_type_name(kind->type)));
    if (kind->op &&
        g_regex_match_simple("^[A-Za-z][A-Za-z0-9_]*$", clew_quark_text(kind->op), 0, 0))
        g_string_append_printf(out, "_%s", clew_quark_text(kind->op));
    else if (kind->op)
        add_test(tests, "op == ", kind->op, "");
    else if (kind->tag != CLEW_NIL_CODE)
        g_string_append_printf(out, "_%" G_GINT64_FORMAT, kind->tag);
    else if (kind->type == CLEW_READ && has_multicasts(table))
        g_string_append(out, "_p2p");
    Guard guard = choose_guard(table, kind);
    add_test(tests, "site == ", guard.site, "");
    add_test(tests, "within(", guard.routine, ")");
    add_test(tests, "callpath == ", guard.callpath, "");
    if (tests->len > 0)
        g_string_append_printf(out, "[%s]", tests->str);
}
