#include "view/members.h"

#include "base/containers/ids.h"

gsize clew_array_length(json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

GArray *clew_member_ids(json_object *object, const char *key) {
    json_object *array = json_object_object_get(object, key);
    GArray *ids = clew_ids_new();
    for (gsize i = 0; i < clew_array_length(array); i++) {
        guint64 id = json_object_get_uint64(json_object_array_get_idx(array, i));
        clew_ids_add(ids, (guint32)MIN(id, CLEW_NONE));
    }
    return ids;
}

const char *clew_member_text(json_object *object, const char *key) {
    json_object *value = json_object_object_get(object, key);
    const char *text =
        json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
    return text && g_utf8_validate(text, -1, NULL) ? text : NULL;
}

gint64 clew_member_int(json_object *object, const char *key, gint64 low, gint64 high,
                       gint64 otherwise) {
    json_object *value = json_object_object_get(object, key);
    gint64 number = json_object_get_int64(value);
    return json_object_is_type(value, json_type_int) && number >= low && number <= high ? number
                                                                                        : otherwise;
}

gboolean clew_member_flag(json_object *object, const char *key, gboolean otherwise) {
    return clew_member_int(object, key, 0, 1, otherwise) != 0;
}

ClewZoom clew_member_zoom(json_object *object, const char *key) {
    json_object *zoom = json_object_object_get(object, key);
    ClewRange ranges[2] = {{0, 1}, {0, 1}};
    for (gsize i = 0; clew_array_length(zoom) == 4 && i < 2; i++) {
        ClewRange range = {json_object_get_double(json_object_array_get_idx(zoom, 2 * i)),
                           json_object_get_double(json_object_array_get_idx(zoom, 2 * i + 1))};
        if (isfinite(range.start) && range.size > 0 && range.size <= 1)
            ranges[i] = clew_range_zoom(range, 1, 0);
    }
    return (ClewZoom){ranges[0], ranges[1]};
}

void clew_member_set_text(json_object *object, const char *key, const char *text) {
    if (text)
        json_object_object_add(object, key, json_object_new_string(text));
}

void clew_member_set_int(json_object *object, const char *key, gint64 number) {
    json_object_object_add(object, key, json_object_new_int64(number));
}

void clew_member_set_zoom(json_object *object, const char *key, ClewZoom zoom) {
    const double numbers[] = {zoom.x.start, zoom.x.size, zoom.y.start, zoom.y.size};
    json_object *array = json_object_new_array();
    for (guint i = 0; i < G_N_ELEMENTS(numbers); i++)
        json_object_array_add(array, json_object_new_double(numbers[i]));
    json_object_object_add(object, key, array);
}

void clew_member_set_flag(json_object *object, const char *key, gboolean flag) {
    clew_member_set_int(object, key, flag != FALSE);
}
