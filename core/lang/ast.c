#include "lang/ast.h"

#include <string.h>

typedef struct {
    gpointer object;
    GDestroyNotify release;
} Kept;

static void release_kept(gpointer data) {
    const Kept *kept = data;
    kept->release(kept->object);
}

ClewStatement *clew_statement_new(const ClewSource *source) {
    ClewStatement *statement = g_atomic_rc_box_new0(ClewStatement);
    statement->span.source = source;
    statement->labels = clew_ids_new();
    statement->labels_read = clew_ids_new();
    statement->attributes = clew_ids_new();
    statement->kept = g_array_new(FALSE, FALSE, sizeof(Kept));
    g_array_set_clear_func(statement->kept, release_kept);
    clew_statement_keep(statement, clew_source_ref(source), (GDestroyNotify)clew_source_unref);
    return statement;
}

ClewStatement *clew_statement_ref(const ClewStatement *statement) {
    return g_atomic_rc_box_acquire((ClewStatement *)statement);
}

static void clear_statement(gpointer data) {
    ClewStatement *statement = data;
    g_array_unref(statement->labels);
    g_array_unref(statement->labels_read);
    g_array_unref(statement->attributes);
    g_array_unref(statement->kept);
    clew_arena_clear(&statement->arena);
}

void clew_statement_unref(ClewStatement *statement) {
    g_atomic_rc_box_release_full(statement, clear_statement);
}

void clew_statement_keep(ClewStatement *statement, gpointer object, GDestroyNotify release) {
    Kept kept = {object, release};
    g_array_append_val(statement->kept, kept);
}

static gboolean keeps(const ClewStatement *statement, gconstpointer object, GHashTable *seen) {
    for (guint i = 0; i < statement->kept->len; i++) {
        const Kept *kept = &g_array_index(statement->kept, Kept, i);
        gboolean is_definition = kept->release == (GDestroyNotify)clew_statement_unref;
        if (kept->object == object || (is_definition && g_hash_table_add(seen, kept->object) &&
                                       keeps(kept->object, object, seen)))
            return TRUE;
    }
    return FALSE;
}

gboolean clew_statement_keeps(const ClewStatement *statement, gconstpointer object) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return keeps(statement, object, seen);
}

void clew_quarks_add(GArray *quarks, ClewQuark quark) {
    if (!clew_ids_contain(quarks, quark))
        clew_ids_add(quarks, quark);
}

static void add_all(GArray *quarks, const GArray *more) {
    for (guint i = 0; i < more->len; i++)
        clew_quarks_add(quarks, clew_ids_get(more, i));
}

void clew_statement_use(ClewStatement *statement, const ClewStatement *definition) {
    clew_statement_keep(statement, clew_statement_ref(definition),
                        (GDestroyNotify)clew_statement_unref);
    add_all(statement->attributes, definition->attributes);
    if (definition->kind == CLEW_STATEMENT_CHAIN) {
        add_all(statement->labels, definition->labels);
        add_all(statement->labels_read, definition->labels_read);
    }
}

const char *clew_statement_kind_name(ClewStatementKind kind) {
    static const char *const names[CLEW_N_STATEMENT_KINDS] = {
        "set",          "tag",        "chain",   "p-chain",    "pt-chain",  "def",
        "match",        "matchchain", "restore", "cursor",     "break",     "compute",
        "drop",         "print",      "assert",  "show",       "partition", "view",
        "destinations", "sources",    "owners",  "eventtypes", "include",   "help",
    };
    return names[kind];
}

gboolean clew_resolve_event_class(GHashTable *definitions, const char *name,
                                  ClewEventClass *event_class) {
    if (!clew_event_class_parse(name, event_class))
        return FALSE;
    const ClewStatement *tag = clew_find_definition(definitions, event_class->suffix);
    if (!tag || tag->kind != CLEW_STATEMENT_TAG)
        return TRUE;
    g_autoptr(GString) resolved = g_string_new_len(name, (gssize)strcspn(name, "_") + 1);
    clew_scalar_append(resolved, tag->value);
    return clew_event_class_parse(resolved->str, event_class);
}
