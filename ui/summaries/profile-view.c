#include "summaries/profile-view.h"

#include "history/locations.h"
#include "summaries/cost-list.h"
#include "summaries/icicle-view.h"

static const ClewProfileKey keys[] = {CLEW_BY_CALL, CLEW_BY_SITE, CLEW_BY_ROUTINE, CLEW_BY_RANK,
                                      CLEW_BY_COMM};

struct _ClewProfileView {
    ClewPane parent;
    GtkStack *stack;
    GtkWidget *key_buttons; /* a toggle for each of `keys` */
    GtkToggleButton *time_button;
    GtkToggleButton *wait_button;
    GtkWidget *range_bar;
    GtkLabel *range_label;
    GtkLabel *summary;
    GtkSpinner *spinner;
    AdwStatusPage *empty;
    ClewCostList *list;
    ClewIcicleView *icicle_view;
    GtkLabel *caption;
    GtkButton *late_button;
    GtkWidget *timeline_button;

    ClewWorker *worker;
    ClewGrouping grouping;
    ClewCostTable *table; /* this and the next are on the screen, or NULL */
    ClewIcicle *icicle;
    gboolean has_stale_costs;
    gboolean has_stale_table;
    gboolean is_updating;
    gboolean was_sorted; /* so the next table shows from its top */
    ClewPeak peak;       /* that the caption is about; its call is CLEW_NONE if there is none */
};

G_DEFINE_FINAL_TYPE(ClewProfileView, clew_profile_view, CLEW_TYPE_PANE)

void clew_select_costly_call(ClewDocument *document, guint32 call) {
    if (call == CLEW_NONE) /* only totals were kept */
        return;
    if (clew_document_get_snapshot(document)->state->history->calls.count > 0)
        clew_document_select_call(document, call);
    else
        clew_document_select_event(document, call);
}

static guint32 selected_call(ClewProfileView *self) {
    return clew_pane_history(self)->calls.count > 0
               ? clew_document_get_call(clew_pane_document(self))
               : clew_document_get_event(clew_pane_document(self));
}

static void caption_peak(ClewProfileView *self, const ClewTotal *total) {
    ClewCostKind kind = self->table->grouping.kind;
    g_autofree char *text =
        total ? clew_costs_describe_peak(self->table->costs, total, kind) : NULL;
    self->peak = total ? *clew_total_peak(total, kind) : (ClewPeak){CLEW_NONE, 0, CLEW_NONE};
    gtk_label_set_text(self->caption,
                       text ? text : "Click a row or frame to see its costliest call");
    clew_widget_set_class(self->caption, "dim-label", !total);
    gtk_widget_set_visible(self->timeline_button, total != NULL);
    gtk_widget_set_visible(GTK_WIDGET(self->late_button), self->peak.latecomer != CLEW_NONE);
}

static void follow(ClewProfileView *self, gboolean scrolls) {
    if (!self->table || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    guint32 call = selected_call(self);
    const ClewTotal *total = clew_cost_list_follow(self->list, call, scrolls);
    clew_icicle_view_follow(self->icicle_view, call);
    gboolean is_peak = total && clew_total_peak(total, self->table->grouping.kind)->call == call;
    caption_peak(self, is_peak ? total : NULL);
}

static void on_picked(ClewProfileView *self, const ClewTotal *total) {
    clew_select_costly_call(clew_pane_document(self),
                            clew_total_peak(total, self->table->grouping.kind)->call);
    caption_peak(self, total);
}

static void on_frame_picked(ClewProfileView *self, const ClewIcicleFrame *frame) {
    on_picked(self, &frame->total);
    g_autoptr(GArray) callers = clew_stack_frames(clew_pane_history(self)->stacks, frame->from);
    if (callers->len > 0)
        clew_document_show_source(clew_pane_document(self), callers);
}

static void select_latecomer(ClewProfileView *self) {
    const ClewHistory *history = clew_pane_history(self);
    clew_select_costly_call(clew_pane_document(self),
                            history->calls.count > 0
                                ? clew_history_start_call(history, self->peak.latecomer)
                                : self->peak.latecomer);
}

static void show_on_timeline(ClewProfileView *self) {
    const ClewHistory *history = clew_pane_history(self);
    ClewPeak peak = self->peak;
    if (peak.call == CLEW_NONE)
        return;
    ClewEvent own = history->calls.count ? clew_history_row_of_call(history, peak.call) : peak.call;
    g_autoptr(GArray) rows = clew_ids_new();
    if (own != CLEW_NONE)
        clew_ids_add(rows, own);
    if (peak.latecomer < history->n_rows)
        clew_ids_add(rows, peak.latecomer);
    clew_document_show_page(clew_pane_document(self), "timeline");
    clew_document_mark(clew_pane_document(self), rows);
    clew_select_costly_call(clew_pane_document(self), peak.call);
}

typedef struct {
    ClewProfileView *view; /* stops its worker before it goes */
    ClewHistory *history;
    ClewTimeRange *range;
    ClewSearch *search;
    ClewGrouping grouping;
    ClewIcicle *icicle; /* with its costs; made anew if it is NULL */
    ClewCostTable *table;
    char *summary;
} Job;

static void measure(gpointer data, const ClewProgress *progress G_GNUC_UNUSED) {
    Job *job = data;
    if (!job->icicle) {
        g_autoptr(ClewCosts) costs = clew_costs_new(job->history, job->range, job->search);
        job->icicle = clew_icicle_new(costs);
    }
    job->table = clew_cost_table_new(job->icicle->costs, &job->grouping);
    job->summary = clew_cost_table_describe(job->table);
}

static void show_costs(gpointer data) {
    Job *job = data;
    ClewProfileView *self = job->view;
    ClewCostTable *earlier_table = self->table;
    ClewIcicle *earlier_icicle = self->icicle;
    self->table = job->table;
    self->icicle = job->icicle;
    job->table = earlier_table;
    job->icicle = earlier_icicle;
    g_autofree char *range = job->range ? clew_costs_describe_range(job->range) : NULL;
    gtk_widget_set_visible(self->range_bar, range != NULL);
    gtk_label_set_text(self->range_label, range);
    gtk_label_set_text(self->summary, job->summary);
    gtk_widget_set_sensitive(GTK_WIDGET(self->wait_button), self->table->costs->profile->has_waits);
    adw_status_page_set_title(self->empty, range ? "No MPI Calls in the Range" : "No MPI Calls");
    gtk_stack_set_visible_child_name(self->stack, self->table->rows->len ? "costs" : "empty");
    clew_cost_list_show(self->list, self->table);
    clew_icicle_view_show(self->icicle_view, self->icicle, job->grouping.kind);
    follow(self, !self->was_sorted);
    self->was_sorted = FALSE;
}

static void free_job(gpointer data) {
    Job *job = data;
    g_free(job->summary);
    g_clear_pointer(&job->table, clew_cost_table_unref);
    g_clear_pointer(&job->icicle, clew_icicle_unref);
    g_clear_pointer(&job->search, clew_search_unref);
    g_free(job->range);
    clew_history_unref(job->history);
    g_free(job);
}

/* Nothing is worked out while the page is hidden, and a burst of changes ends in one job. */
static void refresh(ClewProfileView *self) {
    static const ClewJobKind kind = {NULL, measure, show_costs, free_job};
    gboolean is_busy = clew_worker_is_busy(self->worker);
    gtk_spinner_set_spinning(self->spinner, is_busy);
    if (is_busy || !(self->has_stale_costs || self->has_stale_table) ||
        !gtk_widget_get_mapped(GTK_WIDGET(self)) || !clew_pane_snapshot(self))
        return;
    const ClewTimeRange *range = clew_document_get_range(clew_pane_document(self));
    const ClewSearch *search = clew_document_get_search(clew_pane_document(self));
    Job job = {self,
               clew_history_ref(clew_pane_history(self)),
               range ? g_memdup2(range, sizeof *range) : NULL,
               search ? clew_search_ref(search) : NULL,
               self->grouping,
               self->has_stale_costs ? NULL : clew_icicle_ref(self->icicle)};
    self->has_stale_costs = self->has_stale_table = FALSE;
    clew_worker_add(self->worker, &kind, g_memdup2(&job, sizeof job));
}

static void on_scope_changed(ClewProfileView *self) {
    self->has_stale_costs = TRUE;
    refresh(self);
}

static void set_grouping(ClewProfileView *self, ClewGrouping grouping) {
    self->grouping = grouping;
    self->is_updating = TRUE;
    GtkWidget *button = gtk_widget_get_first_child(self->key_buttons);
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++, button = gtk_widget_get_next_sibling(button))
        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(button),
                                     clew_grouping_has(&grouping, keys[i]));
    gtk_toggle_button_set_active(
        grouping.kind == CLEW_COST_WAIT ? self->wait_button : self->time_button, TRUE);
    self->is_updating = FALSE;
    self->has_stale_table = TRUE;
    refresh(self);
}

/* The last key stays on. */
static void on_key_toggled(ClewProfileView *self) {
    ClewGrouping grouping = self->grouping;
    GtkWidget *button = gtk_widget_get_first_child(self->key_buttons);
    grouping.n_keys = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++, button = gtk_widget_get_next_sibling(button))
        if (gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(button)))
            grouping.keys[grouping.n_keys++] = keys[i];
    if (!self->is_updating)
        set_grouping(self, grouping.n_keys > 0 ? grouping : self->grouping);
}

/* Sorting by time or wait also chooses it as the cost that all else goes by. */
static void on_sorted(ClewProfileView *self, ClewProfileOrder order, gboolean is_reversed) {
    ClewGrouping grouping = self->grouping;
    grouping.order = order;
    grouping.is_reversed = is_reversed;
    if (order == CLEW_ORDER_TIME || order == CLEW_ORDER_WAIT)
        grouping.kind = order == CLEW_ORDER_WAIT ? CLEW_COST_WAIT : CLEW_COST_TIME;
    self->was_sorted = TRUE;
    set_grouping(self, grouping);
}

static void on_kind_toggled(ClewProfileView *self) {
    if (!self->is_updating)
        on_sorted(self,
                  gtk_toggle_button_get_active(self->wait_button) ? CLEW_ORDER_WAIT
                                                                  : CLEW_ORDER_TIME,
                  FALSE);
}

static void on_costs_wanted(ClewProfileView *self, ClewCostKind kind) {
    set_grouping(self, (ClewGrouping){{CLEW_BY_CALL, CLEW_BY_SITE},
                                      2,
                                      kind == CLEW_COST_WAIT ? CLEW_ORDER_WAIT : CLEW_ORDER_TIME,
                                      kind});
}

static void clear_range(ClewProfileView *self) {
    clew_document_set_range(clew_pane_document(self), NULL);
}

typedef struct {
    GdkClipboard *clipboard;
    ClewCostTable *table;
    gboolean as_json;
    char *text;
} Copy;

static void write_copy(gpointer data, const ClewProgress *progress G_GNUC_UNUSED) {
    Copy *copy = data;
    copy->text = clew_cost_table_write(copy->table, copy->as_json);
}

static void finish_copy(gpointer data) {
    const Copy *copy = data;
    gdk_clipboard_set_text(copy->clipboard, copy->text);
}

static void free_copy(gpointer data) {
    Copy *copy = data;
    clew_cost_table_unref(copy->table);
    g_free(copy->text);
    g_free(copy);
}

static void copy_table(GtkWidget *widget, const char *action, GVariant *parameter G_GNUC_UNUSED) {
    static const ClewJobKind kind = {NULL, write_copy, finish_copy, free_copy};
    ClewProfileView *self = CLEW_PROFILE_VIEW(widget);
    if (!self->table)
        return;
    Copy copy = {gtk_widget_get_clipboard(widget), clew_cost_table_ref(self->table),
                 g_str_equal(action, "profile.copy-json")};
    clew_worker_add(self->worker, &kind, g_memdup2(&copy, sizeof copy));
}

static void show_as_sheet(GtkWidget *widget, const char *action G_GNUC_UNUSED,
                          GVariant *parameter G_GNUC_UNUSED) {
    clew_document_show_tree(clew_pane_document(widget), CLEW_MPI_PROFILE_TREE);
    clew_document_show_page(clew_pane_document(widget), "sheet");
}

static void save(ClewPane *pane, json_object *view) {
    const ClewGrouping *grouping = &CLEW_PROFILE_VIEW(pane)->grouping;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < grouping->n_keys; i++)
        g_string_append_printf(names, "%s%s", i ? "," : "",
                               clew_profile_key_name(grouping->keys[i]));
    clew_member_set_text(view, "profile_keys", names->str);
    clew_member_set_text(view, "profile_order", clew_profile_order_name(grouping->order));
    clew_member_set_flag(view, "profile_reversed", grouping->is_reversed);
    clew_member_set_flag(view, "profile_waits", grouping->kind == CLEW_COST_WAIT);
}

static void restore(ClewPane *pane, json_object *view) {
    const char *names = clew_member_text(view, "profile_keys");
    ClewGrouping grouping;
    if (!names || !clew_grouping_parse(names, &grouping, NULL) ||
        !clew_grouping_parse_order(clew_member_text(view, "profile_order"), &grouping, NULL))
        return;
    grouping.is_reversed = clew_member_flag(view, "profile_reversed", FALSE);
    grouping.kind =
        clew_member_flag(view, "profile_waits", FALSE) ? CLEW_COST_WAIT : CLEW_COST_TIME;
    set_grouping(CLEW_PROFILE_VIEW(pane), grouping);
}

static void selected(ClewPane *pane) {
    follow(CLEW_PROFILE_VIEW(pane), TRUE);
}

static void attached(ClewPane *pane) {
    clew_pane_answer(pane, "opened", G_CALLBACK(on_scope_changed));
    clew_pane_answer(pane, "ranged", G_CALLBACK(on_scope_changed));
    clew_pane_answer(pane, "searched", G_CALLBACK(on_scope_changed));
    clew_pane_answer(pane, "costs-wanted", G_CALLBACK(on_costs_wanted));
}

static void map(GtkWidget *widget) {
    GTK_WIDGET_CLASS(clew_profile_view_parent_class)->map(widget);
    follow(CLEW_PROFILE_VIEW(widget), TRUE);
    refresh(CLEW_PROFILE_VIEW(widget));
}

static void dispose(GObject *object) {
    ClewProfileView *self = CLEW_PROFILE_VIEW(object);
    if (self->worker)
        g_signal_handlers_disconnect_by_data(self->worker, self);
    g_clear_pointer(&self->worker, clew_worker_dismiss);
    g_clear_pointer(&self->table, clew_cost_table_unref);
    g_clear_pointer(&self->icicle, clew_icicle_unref);
    G_OBJECT_CLASS(clew_profile_view_parent_class)->dispose(object);
}

static void clew_profile_view_class_init(ClewProfileViewClass *class) {
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    widget_class->map = map;
    CLEW_PANE_CLASS(class)->attached = attached;
    CLEW_PANE_CLASS(class)->selected = selected;
    CLEW_PANE_CLASS(class)->save = save;
    CLEW_PANE_CLASS(class)->restore = restore;
    g_type_ensure(CLEW_TYPE_COST_LIST);
    g_type_ensure(CLEW_TYPE_ICICLE_VIEW);
    gtk_widget_class_install_action(widget_class, "profile.copy", NULL, copy_table);
    gtk_widget_class_install_action(widget_class, "profile.copy-json", NULL, copy_table);
    gtk_widget_class_install_action(widget_class, "profile.sheet", NULL, show_as_sheet);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "profile.copy",
                                        NULL);
    gtk_widget_class_set_template_from_resource(widget_class, CLEW_RESOURCES "profile-view.ui");
    gtk_widget_class_bind_template_child(widget_class, ClewProfileView, stack);
    gtk_widget_class_bind_template_child(widget_class, ClewProfileView, key_buttons);
    gtk_widget_class_bind_template_child(widget_class, ClewProfileView, time_button);
    gtk_widget_class_bind_template_child(widget_class, ClewProfileView, wait_button);
    gtk_widget_class_bind_template_child(widget_class, ClewProfileView, range_bar);
    gtk_widget_class_bind_template_child(widget_class, ClewProfileView, range_label);
    gtk_widget_class_bind_template_child(widget_class, ClewProfileView, summary);
    gtk_widget_class_bind_template_child(widget_class, ClewProfileView, spinner);
    gtk_widget_class_bind_template_child(widget_class, ClewProfileView, empty);
    gtk_widget_class_bind_template_child(widget_class, ClewProfileView, list);
    gtk_widget_class_bind_template_child(widget_class, ClewProfileView, icicle_view);
    gtk_widget_class_bind_template_child(widget_class, ClewProfileView, caption);
    gtk_widget_class_bind_template_child(widget_class, ClewProfileView, late_button);
    gtk_widget_class_bind_template_child(widget_class, ClewProfileView, timeline_button);
    gtk_widget_class_bind_template_callback(widget_class, clear_range);
    gtk_widget_class_bind_template_callback(widget_class, clew_icicle_view_zoom_out);
    gtk_widget_class_bind_template_callback(widget_class, on_frame_picked);
    gtk_widget_class_bind_template_callback(widget_class, on_key_toggled);
    gtk_widget_class_bind_template_callback(widget_class, on_kind_toggled);
    gtk_widget_class_bind_template_callback(widget_class, on_picked);
    gtk_widget_class_bind_template_callback(widget_class, on_sorted);
    gtk_widget_class_bind_template_callback(widget_class, select_latecomer);
    gtk_widget_class_bind_template_callback(widget_class, show_on_timeline);
}

static void clew_profile_view_init(ClewProfileView *self) {
    self->worker = g_object_new(CLEW_TYPE_WORKER, NULL);
    self->has_stale_costs = TRUE;
    g_signal_connect_swapped(self->worker, "busy-changed", G_CALLBACK(refresh), self);
    gtk_widget_init_template(GTK_WIDGET(self));
    on_costs_wanted(self, CLEW_COST_TIME);
}
