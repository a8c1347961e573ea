#include "history/event-class.h"

#include "history/one-sided/direction.h"

#include <string.h>

gboolean clew_event_class_parse(const char *name, ClewEventClass *event_class) {
    gboolean any = g_str_has_prefix(name, "ANY");
    const char *letter = *name ? strchr(CLEW_TYPE_LETTERS, *name) : NULL;
    if (!any && !letter)
        return FALSE;
    const char *rest = name + (any ? strlen("ANY") : 1);
    if (*rest && (*rest != '_' || !rest[1]))
        return FALSE;
    *event_class = (ClewEventClass){
        .name = clew_intern(name),
        .type = any ? CLEW_ANY_TYPE : (ClewType)strcspn(CLEW_TYPE_LETTERS, (char[]){*name, '\0'}),
    };
    if (!*rest)
        return TRUE;
    event_class->suffix = clew_intern(rest + 1);
    event_class->tag = clew_value_parse_number(rest + 1);
    if (event_class->tag.kind != CLEW_INT)
        event_class->tag = clew_string(event_class->suffix);
    event_class->point_to_point = g_str_equal(name, "R_p2p");
    return TRUE;
}

gboolean clew_event_class_is_reserved(const char *name) {
    ClewEventClass event_class;
    return clew_event_class_parse(name, &event_class) && !clew_type_is_access(event_class.type);
}

gboolean clew_history_has_type(const ClewHistory *history, ClewType type) {
    for (ClewEvent row = 0; row < history->n_rows; row++)
        if (clew_history_type(history, row) == type)
            return TRUE;
    return FALSE;
}

gboolean clew_event_class_has_suffix_of(const ClewEventClass *event_class,
                                        const ClewHistory *history, ClewEvent row) {
    if (event_class->point_to_point)
        return !(history->flags[row] & CLEW_FLAG_IN_INSTANCE);
    ClewValue tag = clew_history_get(history, CLEW_FIELD_TAG, row);
    if (tag.kind == CLEW_INT && event_class->tag.kind == CLEW_INT &&
        tag.integer == event_class->tag.integer)
        return TRUE;
    if (tag.kind == CLEW_STRING && tag.string == event_class->suffix)
        return TRUE;
    return clew_history_code(history, CLEW_FIELD_OP, row) == event_class->suffix;
}
