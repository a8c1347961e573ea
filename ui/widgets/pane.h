/* A part of the window that shows a document. */
#pragma once

#include "document/document.h"
#include "view/saved.h"

#include <adwaita.h>

#define CLEW_TYPE_PANE (clew_pane_get_type())
#define CLEW_RESOURCES "/org/clew/Clew/"

G_DECLARE_DERIVABLE_TYPE(ClewPane, clew_pane, CLEW, PANE, AdwBin)

/* Any may be NULL. All but the first answer the document's signals. */
struct _ClewPaneClass {
    AdwBinClass parent;
    void (*attached)(ClewPane *pane);
    void (*changed)(ClewPane *pane);
    void (*selected)(ClewPane *pane);
    void (*save)(ClewPane *pane, json_object *view);
    void (*restore)(ClewPane *pane, json_object *view);
};

/* Gives the document to every pane in a widget. */
void clew_pane_attach_all(GtkWidget *widget, ClewDocument *document);

/* A pane's document, and what that has now. */
ClewDocument *clew_pane_document(gpointer pane);
const ClewTable *clew_pane_table(gpointer pane);
ClewSelection clew_pane_selection(gpointer pane);

/* Opens a menu at a place in one of the pane's widgets. */
void clew_pane_pop_up(gpointer pane, GtkWidget *widget, double x, double y, GMenuModel *menu);

/* Makes the drop-down's GtkStringList hold these, and selects one. */
void clew_drop_down_fill(GtkDropDown *drop_down, const GPtrArray *texts, guint selected);

/* Without a compositor, as over ssh -X, the space beside a menu's arrow would be solid black. */
void clew_remove_menu_arrows(GtkWidget *widget);
