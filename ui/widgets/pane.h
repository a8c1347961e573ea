/* A part of the window that shows a document. */
#pragma once

#include "document/document.h"
#include "view/members.h"
#include "widgets/toolkit.h"

#define CLEW_TYPE_PANE (clew_pane_get_type())

G_DECLARE_DERIVABLE_TYPE(ClewPane, clew_pane, CLEW, PANE, AdwBin)

/* Any may be NULL. All but the first answer the document's signals: `update` both "changed" and
 * "selected". */
struct _ClewPaneClass {
    AdwBinClass parent;
    void (*attached)(ClewPane *pane);
    void (*changed)(ClewPane *pane);
    void (*selected)(ClewPane *pane);
    void (*update)(ClewPane *pane);
    void (*save)(ClewPane *pane, json_object *view);
    void (*restore)(ClewPane *pane, json_object *view);
};

/* Gives the document to every pane in a widget. */
void clew_pane_attach_all(GtkWidget *widget, ClewDocument *document);

/* Calls `method` with the pane, and then the arguments, on a signal of its document. */
void clew_pane_answer(ClewPane *self, const char *signal, GCallback method);

/* A pane's document, and what that has now. */
ClewDocument *clew_pane_document(gpointer pane);
const ClewSnapshot *clew_pane_snapshot(gpointer pane);
const ClewHistory *clew_pane_history(gpointer pane);
const ClewTable *clew_pane_table(gpointer pane);
ClewSelection clew_pane_selection(gpointer pane);

/* Opens a menu at a place in one of the pane's widgets. */
void clew_pane_pop_up(gpointer pane, GtkWidget *widget, double x, double y, GMenuModel *menu);
