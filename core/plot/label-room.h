/* Finds room for labels, so that none covers a mark or another label, or leaves the picture. */
#pragma once

#include <cairo.h>
#include <glib.h>

typedef struct {
    cairo_rectangle_t area;
    GArray *taken; /* cairo_rectangle_t */
} ClewLabelRoom;

ClewLabelRoom clew_label_room_new(cairo_rectangle_t area);
void clew_label_room_clear(ClewLabelRoom *room);
void clew_label_room_take(ClewLabelRoom *room, cairo_rectangle_t box);

/* Moves `label` to a free place beside `subject` and takes that, or returns FALSE. */
gboolean clew_label_room_place(ClewLabelRoom *room, cairo_rectangle_t subject,
                               cairo_rectangle_t *label);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewLabelRoom, clew_label_room_clear)
