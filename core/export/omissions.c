/* What an export has no place for. */
#include "export/export.h"

/* Who asks for just the frames or the messages does not miss the rest. */
static gboolean is_missed(ClewExportFunc *write, const char *tree) {
    if (write == clew_export_trace_events)
        return !g_str_equal(tree, CLEW_ENTRIES_TREE);
    return write == clew_export_events || write == clew_export_otf2 ||
           write == clew_export_otf2_by_force;
}

char *clew_export_describe_omissions(const ClewHistory *history, ClewExportFunc *write) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; history->trees && i < history->trees->len; i++) {
        const char *name = clew_quark_text(clew_stored_node(history->trees->pdata[i], 0)->name);
        if (is_missed(write, name))
            g_ptr_array_add(names, (gpointer)name);
    }
    if (names->len == 0)
        return NULL;
    GString *phrase = g_string_new(names->len == 1 ? "the tree " : "the trees ");
    for (guint i = 0; i < names->len; i++) {
        const char *joint = i + 1 == names->len ? " and " : ", ";
        g_string_append_printf(phrase, "%s%s", i ? joint : "", (const char *)names->pdata[i]);
    }
    return g_string_free(phrase, FALSE);
}
