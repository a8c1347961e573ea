/* The sheet's part of a saved view. A column's width is 0 if the user has hidden it, and is missing
 * if the user has left it to the sheet. */
#include "spreadsheet/sheet-private.h"

enum { MOST_SAVED_OPEN = 1000, WIDEST_SAVED = 2000 };

static const char *const open_group_keys[CLEW_MOST_KEYS] = {"open_groups", "open_inner_groups"};

static void save_bits(json_object *view, const char *key, const guint64 *bits, guint32 limit) {
    g_autoptr(GArray) open = clew_bits_list(bits, limit);
    json_object *nodes = json_object_new_array();
    for (guint i = 0; i < MIN(open->len, MOST_SAVED_OPEN); i++)
        json_object_array_add(nodes, json_object_new_int64(clew_ids_get(open, i)));
    json_object_object_add(view, key, nodes);
}

static void restore_bits(json_object *view, const char *key, guint64 *bits, guint32 limit) {
    g_autoptr(GArray) open = clew_member_ids(view, key);
    for (guint i = 0; i < open->len; i++)
        if (clew_ids_get(open, i) < limit)
            clew_bits_set(bits, clew_ids_get(open, i));
}

static int chosen_width(ClewSheetView *self, ClewQuark name) {
    return GPOINTER_TO_INT(g_hash_table_lookup(self->widths, GUINT_TO_POINTER(name)));
}

static void save_columns(ClewSheetView *self, json_object *view) {
    const ClewOutline *outline = self->outline;
    json_object *widths = json_object_new_object();
    for (guint i = 0; i < outline->table->columns->len; i++) {
        ClewQuark name = clew_table_column(outline->table, i)->name;
        guint position = clew_sheet_column_position(self, name);
        if (clew_ids_contain(outline->hidden, name))
            clew_member_set_int(widths, clew_quark_text(name), 0);
        else if (position != CLEW_NONE &&
                 (chosen_width(self, name) || clew_ids_contain(outline->shown, name)))
            clew_member_set_int(
                widths, clew_quark_text(name),
                gtk_column_view_column_get_fixed_width(clew_sheet_column_at(self, position)));
    }
    json_object_object_add(view, "column_widths", widths);
    if (chosen_width(self, 0))
        clew_member_set_int(view, "name_width", chosen_width(self, 0));
}

void clew_sheet_save(ClewPane *pane, json_object *view) {
    ClewSheetView *self = CLEW_SHEET_VIEW(pane);
    const ClewOutline *outline = self->outline;
    if (!outline)
        return;
    guint32 n_nodes = outline->table->tree->n_nodes;
    save_bits(view, "open_nodes", outline->open, n_nodes);
    for (guint i = 0; i < CLEW_MOST_KEYS && outline->open_groups[i]; i++)
        save_bits(view, open_group_keys[i], outline->open_groups[i], n_nodes);
    clew_member_set_text(view, "filter", gtk_editable_get_text(self->filter));
    clew_member_set_flag(view, "grouped", outline->grouping.nodes != NULL);
    clew_member_set_text(view, "then_by", clew_quark_text(outline->grouping.keys[1]));
    clew_member_set_text(view, "sorted_by", clew_quark_text(outline->sorted_by));
    clew_member_set_flag(view, "descends", outline->descends);
    save_columns(self, view);
}

static void restore_width(ClewSheetView *self, ClewQuark name, int width) {
    if (width > 0)
        g_hash_table_insert(self->widths, GUINT_TO_POINTER(name), GINT_TO_POINTER(width));
}

static void restore_columns(ClewSheetView *self, json_object *view) {
    ClewOutline *outline = self->outline;
    json_object *widths = json_object_object_get(view, "column_widths");
    for (guint i = 0; i < outline->table->columns->len; i++) {
        ClewQuark name = clew_table_column(outline->table, i)->name;
        int width = (int)clew_member_int(widths, clew_quark_text(name), 0, WIDEST_SAVED, -1);
        if (width >= 0)
            clew_outline_show_column(outline, name, width > 0);
        restore_width(self, name, width);
    }
    restore_width(self, 0, (int)clew_member_int(view, "name_width", 1, WIDEST_SAVED, 0));
}

/* The script has made the partition by now. */
static void restore_groups(ClewOutline *outline, json_object *view) {
    ClewGrouping grouping = {0};
    if (outline->grouping.nodes && clew_member_flag(view, "grouped", TRUE))
        grouping = (ClewGrouping){
            {outline->grouping.keys[0], clew_quark_find(clew_member_text(view, "then_by"))},
            clew_id_set_ref(outline->grouping.nodes)};
    clew_outline_group(outline, grouping);
    for (guint i = 0; i < CLEW_MOST_KEYS && outline->open_groups[i]; i++)
        restore_bits(view, open_group_keys[i], outline->open_groups[i],
                     outline->table->tree->n_nodes);
}

void clew_sheet_restore(ClewPane *pane, json_object *view) {
    ClewSheetView *self = CLEW_SHEET_VIEW(pane);
    ClewOutline *outline = self->outline;
    if (!outline)
        return;
    const char *filter = clew_member_text(view, "filter");
    restore_bits(view, "open_nodes", outline->open, outline->table->tree->n_nodes);
    restore_groups(outline, view);
    restore_columns(self, view);
    outline->sorted_by = clew_quark_find(clew_member_text(view, "sorted_by"));
    outline->descends = clew_member_flag(view, "descends", FALSE);
    g_clear_pointer(&outline->filter, g_ref_string_release);
    outline->filter = filter && *filter ? g_ref_string_new(filter) : NULL;
    outline->reveals = TRUE;
    self->is_regrouping = FALSE;
    gtk_editable_set_text(self->filter, filter ? filter : "");
    clew_sheet_view_rearrange(self);
}
