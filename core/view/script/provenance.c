#include "view/script/provenance.h"

struct ClewProvenance {
    GString *foreign;
    GHashTable *includers; /* from a name's quark to the ClewSource that last included it */
};

ClewProvenance *clew_provenance_new(void) {
    ClewProvenance *provenance = g_new(ClewProvenance, 1);
    provenance->foreign = g_string_new(NULL);
    provenance->includers =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)clew_source_unref);
    return provenance;
}

void clew_provenance_free(ClewProvenance *provenance) {
    g_string_free(provenance->foreign, TRUE);
    g_hash_table_unref(provenance->includers);
    g_free(provenance);
}

void clew_provenance_distrust(ClewProvenance *provenance, const char *text, gsize length) {
    g_string_append_len(provenance->foreign, text, (gssize)length);
}

void clew_provenance_trust(ClewProvenance *provenance, const ClewStatement *statement) {
    if (statement->kind == CLEW_STATEMENT_INCLUDE)
        g_hash_table_insert(provenance->includers, GUINT_TO_POINTER(statement->file.text),
                            clew_source_ref(statement->span.source));
}

/* It goes by the file's name as it is spelt, which outlasts edits to the rest of the statement. */
ClewFileRights clew_provenance_rights(const ClewProvenance *provenance,
                                      const ClewStatement *statement) {
    ClewSpan span = statement->file.span;
    const ClewSource *includer =
        statement->kind == CLEW_STATEMENT_INCLUDE
            ? g_hash_table_lookup(provenance->includers, GUINT_TO_POINTER(statement->file.text))
            : NULL;
    if (includer)
        return (ClewFileRights){CLEW_FILES_TRUSTED, includer};
    g_autofree char *spelling = g_strndup(span.source->text + span.start, span.end - span.start);
    gboolean is_foreign = strstr(provenance->foreign->str, spelling) != NULL;
    return (ClewFileRights){is_foreign ? CLEW_FILES_CONFINED : CLEW_FILES_TRUSTED, span.source};
}
