/* The frames as a profile in OpenPFC's JSON, version 2. */
#include "formats/frames/frames.h"
#include "base/error.h"
#include "export/export.h"
#include "export/literals.h"
#include "export/output.h"

#include <string.h>

typedef struct {
    const ClewStoredTree *tree;
    GString *out;
    GPtrArray *scalars; /* ClewStoredAttribute */
    const ClewStoredAttribute *inclusive;
    const ClewStoredAttribute *exclusive;
    GHashTable *paths;
    GString *path;
} Writer;

static void append_number(GString *out, ClewValue value, const char *for_nil) {
    if (value.kind == CLEW_NIL)
        g_string_append(out, for_nil);
    else
        clew_append_real(out, clew_value_to_real(value));
}

/* A slash would read as nesting, and a region's times stand beside its children. */
static char *key_of(const ClewStoredNode *region) {
    const char *name = clew_quark_text(region->name);
    gboolean is_taken = g_str_equal(name, "inclusive") || g_str_equal(name, "exclusive");
    return g_strdelimit(g_strconcat(name, is_taken ? "_" : "", NULL), "/", '_');
}

/* Returns the node after the last that it wrote. */
static guint32 append_regions(Writer *writer, guint32 holder, const char *lead) {
    const ClewStoredTree *tree = writer->tree;
    GString *out = writer->out;
    gsize length = writer->path->len;
    guint32 node = holder + 1;
    for (; node < tree->nodes->len && clew_stored_node(tree, node)->parent == holder; lead = ", ") {
        g_autofree char *key = key_of(clew_stored_node(tree, node));
        g_string_append(g_string_append(writer->path, length ? "/" : ""), key);
        if (!g_hash_table_contains(writer->paths, writer->path->str))
            g_hash_table_add(writer->paths, g_strdup(writer->path->str));
        clew_append_json_string(g_string_append(out, lead), key);
        append_number(g_string_append(out, ": {\"inclusive\": "),
                      clew_stored_get(tree, writer->inclusive, node), "null");
        append_number(g_string_append(out, ", \"exclusive\": "),
                      clew_stored_get(tree, writer->exclusive, node), "null");
        node = append_regions(writer, node, ", ");
        g_string_append_c(out, '}');
        g_string_truncate(writer->path, length);
    }
    return node;
}

static void append_frame(Writer *writer, guint32 frame) {
    GString *out = g_string_append(writer->out, "\n      {\"scalars\": [");
    for (guint i = 0; i < writer->scalars->len; i++) {
        const ClewStoredAttribute *scalar = writer->scalars->pdata[i];
        append_number(g_string_append(out, i ? ", " : ""),
                      clew_stored_get(writer->tree, scalar, frame),
                      clew_scalar_is_memory(clew_quark_text(scalar->spelled)) ? "0" : "null");
    }
    g_string_append(out, "], \"regions\": {");
    append_regions(writer, frame, "");
    g_string_append(out, "}}");
}

static int compare_ranks(gconstpointer a, gconstpointer b, gpointer tree) {
    return CLEW_COMPARE(clew_stored_node(tree, *(const guint32 *)a)->pid,
                        clew_stored_node(tree, *(const guint32 *)b)->pid);
}

static GArray *list_frames_by_rank(const ClewStoredTree *tree) {
    GArray *frames = clew_ids_new();
    for (guint32 node = 0; node < tree->nodes->len; node++)
        if (clew_stored_node(tree, node)->tier == CLEW_TIER_RANK)
            clew_ids_add(frames, node);
    g_array_sort_with_data(frames, compare_ranks, (gpointer)tree);
    return frames;
}

static gboolean append_ranks(Writer *writer, guint32 n_procs, ClewOutput *output, GError **error) {
    g_autoptr(GArray) frames = list_frames_by_rank(writer->tree);
    guint next = 0;
    for (guint32 pid = 0; pid < n_procs; pid++) {
        guint first = next;
        g_string_append_printf(writer->out, "%s\n    {\"mpi_rank\": %u, \"frames\": [",
                               pid ? "," : "", pid);
        for (; next < frames->len &&
               clew_stored_node(writer->tree, clew_ids_get(frames, next))->pid == pid;
             next++) {
            g_string_append(writer->out, next > first ? "," : "");
            append_frame(writer, clew_ids_get(frames, next));
            if (!clew_output_step(output, next, frames->len, error))
                return FALSE;
        }
        g_string_append_printf(writer->out, "\n    ], \"n_frames\": %u}", next - first);
    }
    return TRUE;
}

static void append_head(Writer *writer, guint32 n_procs) {
    const ClewStoredTree *tree = writer->tree;
    g_string_append_printf(writer->out,
                           "{\n  \"schema_version\": 2,\n  \"n_mpi_ranks\": %u,\n"
                           "  \"total_frames\": %u,\n  \"frame_metric_names\": [",
                           n_procs, tree->n_rows[CLEW_TIER_RANK]);
    for (guint i = 0; i < tree->attributes->len; i++) {
        ClewStoredAttribute *scalar = tree->attributes->pdata[i];
        if (!clew_stored_is_on(scalar, CLEW_TIER_RANK))
            continue;
        clew_append_json_string(g_string_append(writer->out, writer->scalars->len ? ", " : ""),
                                clew_quark_text(scalar->spelled));
        g_ptr_array_add(writer->scalars, scalar);
    }
    g_string_append(writer->out, "],\n  \"ranks\": [");
}

static void append_tail(const Writer *writer) {
    g_autoptr(GList) paths =
        g_list_sort(g_hash_table_get_keys(writer->paths), (GCompareFunc)strcmp);
    g_string_append(writer->out, "\n  ],\n  \"region_paths\": [");
    for (const GList *path = paths; path; path = path->next)
        clew_append_json_string(g_string_append(writer->out, path->prev ? ", " : ""), path->data);
    g_string_append(writer->out, "]\n}\n");
}

gboolean clew_export_frames(const ClewHistory *history, const char *path,
                            const ClewProgress *progress, GError **error) {
    const ClewStoredTree *tree = clew_history_find_tree(history, CLEW_PROFILE_TREE);
    if (!tree)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s has no frames; a program makes them with clew_frame_begin() of clew.h",
                         history->path);
    g_auto(ClewOutput) output = {0};
    if (!clew_output_open(&output, path, progress, error))
        return FALSE;
    g_autoptr(GPtrArray) scalars = g_ptr_array_new();
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) region_path = g_string_new(NULL);
    Writer writer = {tree,
                     output.buffer,
                     scalars,
                     clew_stored_find(tree, clew_intern("inclusive")),
                     clew_stored_find(tree, clew_intern("exclusive")),
                     paths,
                     region_path};
    append_head(&writer, history->n_procs);
    if (!append_ranks(&writer, history->n_procs, &output, error))
        return FALSE;
    append_tail(&writer);
    return clew_output_commit(&output, error);
}
