/* How the text of a cell is laid out, for drawing it and for measuring its column. */
#pragma once

#include "spreadsheet/cell.h"

/* In pixels. */
enum {
    CLEW_CELL_PADDING = 7,
    CLEW_CELL_STRIPE = 3,
    CLEW_CELL_EXPANDER = 20,
    CLEW_CELL_GAP = 10, /* between a label and its note or its count of finds */
};

/* How far in a row's label begins. */
int clew_cell_text_start(const ClewOutline *outline, guint32 row);

/* The first `length` bytes of a text, or with -1 all, in the type of its row. */
PangoLayout *clew_cell_lay_out(GtkWidget *widget, const char *text, int length, gboolean is_bold);
PangoLayout *clew_cell_lay_out_note(GtkWidget *widget, const char *text);
int clew_layout_width(PangoLayout *layout);

/* The x of a byte of the text. */
int clew_layout_position(PangoLayout *layout, gsize index);

/* The room that a column's numbers keep after their whole part. */
typedef struct {
    int fraction;
    int unit;
} ClewCellTail;

/* Of the finds that a closed row hides, or NULL. */
PangoLayout *clew_cell_lay_out_finds(GtkWidget *widget, const ClewOutline *outline, guint32 row);
