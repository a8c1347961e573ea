#include "plot/label-room.h"

enum { GAP = 2 };

ClewLabelRoom clew_label_room_new(cairo_rectangle_t area) {
    return (ClewLabelRoom){area, g_array_new(FALSE, FALSE, sizeof(cairo_rectangle_t))};
}

void clew_label_room_clear(ClewLabelRoom *room) {
    g_clear_pointer(&room->taken, g_array_unref);
}

void clew_label_room_take(ClewLabelRoom *room, cairo_rectangle_t box) {
    g_array_append_val(room->taken, box);
}

static gboolean is_free(const ClewLabelRoom *room, cairo_rectangle_t box) {
    cairo_rectangle_t area = room->area;
    if (box.x < area.x || box.x + box.width > area.x + area.width || box.y < area.y ||
        box.y + box.height > area.y + area.height)
        return FALSE;
    for (guint i = 0; i < room->taken->len; i++) {
        const cairo_rectangle_t *other = &g_array_index(room->taken, cairo_rectangle_t, i);
        if (box.x < other->x + other->width + GAP && other->x < box.x + box.width + GAP &&
            box.y < other->y + other->height && other->y < box.y + box.height)
            return FALSE;
    }
    return TRUE;
}

gboolean clew_label_room_place(ClewLabelRoom *room, cairo_rectangle_t subject,
                               cairo_rectangle_t *label) {
    double middle_x = subject.x + (subject.width - label->width) / 2;
    double middle_y = subject.y + (subject.height - label->height) / 2;
    double above = subject.y - label->height - 1;
    double below = subject.y + subject.height + 1;
    double flush_right = subject.x + subject.width - label->width;
    const double places[][2] = {
        {subject.x + subject.width + GAP + 1, middle_y},
        {subject.x - label->width - GAP - 1, middle_y},
        {middle_x, above},
        {middle_x, below},
        {subject.x, above},
        {subject.x, below},
        {flush_right, above},
        {flush_right, below},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
        label->x = places[i][0];
        label->y = places[i][1];
        if (is_free(room, *label)) {
            clew_label_room_take(room, *label);
            return TRUE;
        }
    }
    return FALSE;
}
