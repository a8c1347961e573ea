#include "summaries/remark-rows.h"

#include "widgets/wrapping.h"

#define LEAST_SHARE_NAMED 0.001

enum { BAR_HEIGHT = 14, SWATCH = 10, GAP = 2 };

static const struct {
    const char *name;
    GdkRGBA colour;
} parts[CLEW_N_SHARES] = {
    {"Own work", {0.20F, 0.72F, 0.47F, 1}},
    {"In MPI, not waiting", {0.21F, 0.52F, 0.89F, 1}},
    {"Waiting for late ranks", {0.90F, 0.45F, 0.10F, 1}},
    {"In calls that never returned", {0.75F, 0.11F, 0.16F, 1}},
    {"Starting and ending MPI", {0.60F, 0.60F, 0.59F, 1}},
};

static const struct {
    const char *icon;
    const char *page;
} leads[] = {
    [CLEW_LEAD_NOWHERE] = {"dialog-information-symbolic"},
    [CLEW_LEAD_TIMELINE] = {"document-open-recent-symbolic", "Timeline"},
    [CLEW_LEAD_MATRIX] = {"view-grid-symbolic", "Matrix"},
    [CLEW_LEAD_STACKS] = {"view-continuous-symbolic", "Stacks"},
    [CLEW_LEAD_PROFILE] = {"view-sort-descending-symbolic", "Profile"},
    [CLEW_LEAD_SHEET] = {"view-list-symbolic", "Sheet"},
    [CLEW_LEAD_FINDINGS] = {"dialog-information-symbolic", "Findings"},
};

static GtkWidget *new_icon(const char *name, const char *class) {
    return g_object_new(GTK_TYPE_IMAGE, "icon-name", name, "accessible-role",
                        GTK_ACCESSIBLE_ROLE_PRESENTATION, "css-classes",
                        (const char *[]){class, NULL}, NULL);
}

static GtkWidget *new_sign(ClewMood mood, ClewLead lead) {
    static const char *const signs[][2] = {
        [CLEW_MOOD_GOOD] = {"emblem-ok-symbolic", "success"},
        [CLEW_MOOD_UNSURE] = {"dialog-question-symbolic", "dim-label"},
        [CLEW_MOOD_WARNING] = {"dialog-warning-symbolic", "warning"},
        [CLEW_MOOD_ERROR] = {"dialog-error-symbolic", "error"},
    };
    if (mood != CLEW_MOOD_BUSY)
        return mood == CLEW_MOOD_PLAIN ? new_icon(leads[lead].icon, "dim-label")
                                       : new_icon(signs[mood][0], signs[mood][1]);
    GtkWidget *spinner = g_object_new(GTK_TYPE_SPINNER, "spinning", TRUE, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(spinner), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   "Working", -1);
    return spinner;
}

static AdwActionRow *new_row(const char *text, ClewMood mood, ClewLead lead) {
    g_autofree char *title = clew_markup_keeping_places(text);
    AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", title, "activatable",
                                     lead != CLEW_LEAD_NOWHERE, NULL);
    adw_action_row_add_prefix(row, new_sign(mood, lead));
    return row;
}

GtkWidget *clew_remark_row_new(const ClewRemark *remark) {
    AdwActionRow *row = new_row(remark->text, remark->mood, remark->lead);
    g_autofree char *detail = clew_markup_keeping_places(remark->detail->str);
    adw_action_row_set_subtitle(row, detail);
    g_object_set_data(G_OBJECT(row), "remark", (gpointer)remark);
    if (remark->lead != CLEW_LEAD_NOWHERE) {
        g_autofree char *tip = g_strconcat("Show in ", leads[remark->lead].page, NULL);
        gtk_widget_set_tooltip_text(GTK_WIDGET(row), tip);
        adw_action_row_add_suffix(row, new_icon("go-next-symbolic", NULL));
    }
    return GTK_WIDGET(row);
}

const ClewRemark *clew_remark_of_row(GtkListBoxRow *row) {
    return g_object_get_data(G_OBJECT(row), "remark");
}

GtkWidget *clew_busy_row_new(const char *text) {
    return GTK_WIDGET(new_row(text, CLEW_MOOD_BUSY, CLEW_LEAD_NOWHERE));
}

static void draw_bar(GtkDrawingArea *area G_GNUC_UNUSED, cairo_t *cr, int width, int height,
                     gpointer data) {
    const double *shares = data;
    double x = 0;
    for (ClewShareKind kind = 0; kind < CLEW_N_SHARES; kind++) {
        double length = shares[kind] * (width + GAP);
        gdk_cairo_set_source_rgba(cr, &parts[kind].colour);
        cairo_rectangle(cr, round(x), 0, round(length > 2 * GAP ? length - GAP : length), height);
        cairo_fill(cr);
        x += length;
    }
}

static GtkWidget *new_bar(const double *shares, int width, int height) {
    GtkWidget *bar =
        g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", width, "content-height", height,
                     "valign", GTK_ALIGN_CENTER, "overflow", GTK_OVERFLOW_HIDDEN, "accessible-role",
                     GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
    gtk_widget_add_css_class(bar, "shares");
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(bar), draw_bar,
                                   g_memdup2(shares, CLEW_N_SHARES * sizeof *shares), g_free);
    return bar;
}

static GtkWidget *new_key(ClewShareKind kind, double share) {
    double only[CLEW_N_SHARES] = {0};
    only[kind] = 1;
    g_autofree char *number = clew_quantity_text(share, CLEW_UNIT_SHARE);
    g_autofree char *text = g_strconcat(parts[kind].name, ": ", number, NULL);
    GtkWidget *key = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    gtk_box_append(GTK_BOX(key), new_bar(only, SWATCH, SWATCH));
    gtk_box_append(GTK_BOX(key),
                   g_object_new(GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "xalign", 0.0, NULL));
    return key;
}

GtkWidget *clew_shares_row_new(const double shares[CLEW_N_SHARES]) {
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-homogeneous", TRUE, "css-classes",
                                 (const char *[]){"legend", NULL}, NULL);
    GtkWidget *bar = new_bar(shares, 0, BAR_HEIGHT);
    gtk_widget_set_margin_bottom(bar, 6);
    gtk_grid_attach(grid, bar, 0, 0, 2, 1);
    int n_keys = 0;
    for (ClewShareKind kind = 0; kind < CLEW_N_SHARES; kind++) {
        if (shares[kind] >= LEAST_SHARE_NAMED) {
            gtk_grid_attach(grid, new_key(kind, shares[kind]), n_keys % 2, 1 + n_keys / 2, 1, 1);
            n_keys++;
        }
    }
    return g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", grid, "activatable", FALSE, NULL);
}
