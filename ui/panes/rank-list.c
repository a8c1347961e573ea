#include "panes/rank-list.h"

#include "base/containers/ids.h"
#include "base/text.h"
#include "symbols/owners.h"
#include "view/members.h"
#include "widgets/toolkit.h"

struct _ClewRankList {
    AdwBin parent;
    GListStore *ranks; /* objects that hold a rank's JSON */
};

G_DEFINE_FINAL_TYPE(ClewRankList, clew_rank_list, ADW_TYPE_BIN)

static const char *text_of(json_object *object, const char *key, const char *otherwise) {
    const char *text = clew_member_text(object, key);
    return text ? text : otherwise;
}

static guint32 number_of(json_object *object, const char *key) {
    return (guint32)clew_member_int(object, key, 0, G_MAXINT32, 0);
}

static char *word_place(GObject *item G_GNUC_UNUSED, GObject *holder) {
    json_object *rank = holder ? g_object_get_data(holder, "rank") : NULL;
    return g_strdup_printf("Rank %u: %s at %s", number_of(rank, "rank"), text_of(rank, "call", "?"),
                           text_of(rank, "site", "an unknown line"));
}

static char *word_process(GObject *item G_GNUC_UNUSED, GObject *holder) {
    json_object *rank = holder ? g_object_get_data(holder, "rank") : NULL;
    return g_strdup_printf("%s, process %u", text_of(rank, "host", "?"), number_of(rank, "pid"));
}

static char *word_stack(GObject *item G_GNUC_UNUSED, GObject *holder) {
    json_object *stack =
        json_object_object_get(holder ? g_object_get_data(holder, "rank") : NULL, "stack");
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < clew_array_length(stack); i++) {
        json_object *frame = json_object_array_get_idx(stack, i);
        g_autofree char *file = g_path_get_basename(text_of(frame, "file", "?"));
        g_string_append_printf(text, "%s%s  %s", i ? "\n" : "", text_of(frame, "function", "?"),
                               file);
        if (number_of(frame, "line"))
            g_string_append_printf(text, ":%u", number_of(frame, "line"));
    }
    return g_string_free(text, FALSE);
}

static void drop_rank(gpointer rank) {
    json_object_put(rank);
}

void clew_rank_list_show(ClewRankList *self, json_object *ranks, const GArray *core) {
    g_autoptr(GPtrArray) first = g_ptr_array_new_with_free_func(g_object_unref);
    GPtrArray *others = g_ptr_array_new();
    for (gsize i = 0; i < clew_array_length(ranks); i++) {
        json_object *rank = json_object_array_get_idx(ranks, i);
        guint32 number = number_of(rank, "rank");
        GObject *holder = g_object_new(G_TYPE_OBJECT, NULL);
        g_object_set_data_full(holder, "rank", json_object_get(rank), drop_rank);
        gboolean is_core = core && core->len &&
                           bsearch(&number, core->data, core->len, sizeof number, clew_compare_ids);
        g_ptr_array_add(is_core ? first : others, holder);
    }
    g_ptr_array_extend_and_steal(first, others);
    g_list_store_remove_all(self->ranks);
    g_list_store_splice(self->ranks, 0, 0, first->pdata, first->len);
}

/* Each place has the whole path of its file. A frame without a line names its library. */
static GArray *list_frames(json_object *stack) {
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(ClewStackFrame));
    for (gsize i = 0; i < clew_array_length(stack); i++) {
        json_object *entry = json_object_array_get_idx(stack, i);
        const char *file = text_of(entry, "file", "?");
        guint32 line = number_of(entry, "line");
        g_autofree char *place =
            line ? g_strdup_printf("%s:%u", file, line) : g_path_get_basename(file);
        ClewStackFrame frame = {.function = clew_intern_text(text_of(entry, "function", ""), -1),
                                .place = clew_intern_text(place, -1),
                                .owner =
                                    (line ? clew_owner_of_source : clew_owner_of_module)(file)};
        g_array_append_val(frames, frame);
    }
    return frames;
}

static void on_selected(ClewRankList *self, GParamSpec *property G_GNUC_UNUSED,
                        GtkSingleSelection *selection) {
    GObject *holder = gtk_single_selection_get_selected_item(selection);
    if (!holder)
        return;
    json_object *rank = g_object_get_data(holder, "rank");
    g_autoptr(GArray) frames = list_frames(json_object_object_get(rank, "stack"));
    g_signal_emit_by_name(self, "chosen", number_of(rank, "rank"), frames);
}

static void clew_rank_list_class_init(ClewRankListClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "rank-list.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewRankList, ranks);
    gtk_widget_class_bind_template_callback(widget_class, word_place);
    gtk_widget_class_bind_template_callback(widget_class, word_process);
    gtk_widget_class_bind_template_callback(widget_class, word_stack);
    gtk_widget_class_bind_template_callback(widget_class, on_selected);
    g_signal_new("chosen", CLEW_TYPE_RANK_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 2, G_TYPE_UINT, G_TYPE_POINTER);
}

static void clew_rank_list_init(ClewRankList *self) {
    gtk_widget_init_template(GTK_WIDGET(self));
}
