#include "formats/bundle/stored-variables.h"

#include "base/text.h"

enum { NAME, TYPE, MEMBER, MEMBER_TYPE, SIZE, OFFSET, NUMBERS, WIDTH, MEMBER_ROOM, IS_COPY };

char *clew_variable_key(const char *module, const ClewStorage *storage) {
    GString *key = g_string_new(module);
    g_string_append_printf(key, "$0x%" G_GINT64_MODIFIER "x", storage->address);
    if (storage->is_in_frame)
        g_string_append_printf(key, ",%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT,
                               storage->from_frame_end, storage->from_frame_pointer);
    return g_string_free(key, FALSE);
}

json_object *clew_store_variable(const ClewVariable *variable) {
    const ClewQuark texts[] = {variable->name, variable->type, variable->member,
                               variable->member_type};
    const guint64 numbers[] = {variable->size,  variable->offset,      variable->numbers,
                               variable->width, variable->member_room, (guint64)variable->is_copy};
    json_object *list = json_object_new_array();
    for (gsize i = 0; variable->name && i < G_N_ELEMENTS(texts); i++)
        json_object_array_add(list,
                              json_object_new_string(texts[i] ? clew_quark_text(texts[i]) : ""));
    for (gsize i = 0; variable->name && i < G_N_ELEMENTS(numbers); i++)
        json_object_array_add(list, json_object_new_int64((gint64)numbers[i]));
    return list;
}

static ClewQuark text_at(json_object *list, gsize i) {
    const char *text = json_object_get_string(json_object_array_get_idx(list, i));
    return text ? clew_intern_text(text, -1) : 0;
}

static guint64 number_at(json_object *list, gsize i) {
    return (guint64)json_object_get_int64(json_object_array_get_idx(list, i));
}

gboolean clew_load_variable(json_object *list, ClewVariable *variable) {
    if (!json_object_is_type(list, json_type_array))
        return FALSE;
    *variable = (ClewVariable){text_at(list, NAME),
                               text_at(list, TYPE),
                               number_at(list, SIZE),
                               number_at(list, OFFSET),
                               (ClewNumberClass)(number_at(list, NUMBERS) % CLEW_N_NUMBER_CLASSES),
                               number_at(list, WIDTH),
                               number_at(list, MEMBER_ROOM),
                               text_at(list, MEMBER),
                               text_at(list, MEMBER_TYPE),
                               number_at(list, IS_COPY) != 0};
    if (!variable->is_copy && (!variable->type || variable->offset >= variable->size))
        *variable = (ClewVariable){0};
    if (!variable->member || !variable->member_type)
        variable->numbers = CLEW_NUMBERS_UNTOLD;
    return TRUE;
}
