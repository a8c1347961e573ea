#include "formats/bundle/stored-frames.h"

#include "base/text.h"

enum { PLACE, FUNCTION, SOURCE, LINE, OWNER, N_PARTS };

static json_object *text_to_json(ClewQuark text) {
    return text ? json_object_new_string(clew_quark_text(text)) : NULL;
}

json_object *clew_store_frames(const GArray *frames) {
    json_object *list = json_object_new_array();
    for (guint i = 0; i < frames->len; i++) {
        const ClewStackFrame *frame = &g_array_index(frames, ClewStackFrame, i);
        json_object *parts = json_object_new_array_ext(N_PARTS);
        json_object_array_add(parts, text_to_json(frame->place));
        json_object_array_add(parts, text_to_json(frame->function));
        json_object_array_add(parts, text_to_json(frame->file));
        json_object_array_add(parts, json_object_new_int64(frame->line));
        json_object_array_add(parts, json_object_new_int64(frame->owner));
        json_object_array_add(list, parts);
    }
    return list;
}

static ClewQuark text_at(json_object *parts, gsize i) {
    json_object *text = json_object_array_get_idx(parts, i);
    return json_object_is_type(text, json_type_string)
               ? clew_intern_text(json_object_get_string(text), -1)
               : 0;
}

static guint32 number_at(json_object *parts, gsize i, int most) {
    int number = json_object_get_int(json_object_array_get_idx(parts, i));
    return (guint32)CLAMP(number, 0, most);
}

GArray *clew_load_frames(json_object *list) {
    if (!json_object_is_type(list, json_type_array) || json_object_array_length(list) == 0)
        return NULL;
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(ClewStackFrame));
    for (gsize i = 0; i < json_object_array_length(list); i++) {
        json_object *parts = json_object_array_get_idx(list, i);
        if (!json_object_is_type(parts, json_type_array) || !text_at(parts, PLACE))
            return NULL;
        ClewStackFrame frame = {.function = text_at(parts, FUNCTION),
                                .file = text_at(parts, SOURCE),
                                .line = number_at(parts, LINE, G_MAXINT32),
                                .place = text_at(parts, PLACE),
                                .owner = number_at(parts, OWNER, CLEW_CODE_RUNTIME)};
        g_array_append_val(frames, frame);
    }
    return g_steal_pointer(&frames);
}
