/* The events that a name such as W, W_7, C_barrier or ANY stands for. */
#pragma once

#include "history/history.h"

#define CLEW_ANY_TYPE CLEW_N_TYPES

typedef struct {
    ClewQuark name;   /* as it prints */
    ClewType type;    /* or CLEW_ANY_TYPE */
    ClewQuark suffix; /* or 0 */
    ClewValue tag;    /* the suffix as a number if it is one, else as a string */
    gboolean point_to_point;
} ClewEventClass;

/* Returns FALSE if `name` has not the form of an event type. */
gboolean clew_event_class_parse(const char *name, ClewEventClass *event_class);

/* Whether a script may not use the name for anything else. O and F are types only where it does
 * not. */
gboolean clew_event_class_is_reserved(const char *name);

gboolean clew_history_has_type(const ClewHistory *history, ClewType type);

gboolean clew_event_class_has_suffix_of(const ClewEventClass *event_class,
                                        const ClewHistory *history, ClewEvent row);

static inline gboolean clew_event_class_has(const ClewEventClass *event_class,
                                            const ClewHistory *history, ClewEvent row) {
    if (event_class->type != clew_history_type(history, row) && event_class->type != CLEW_ANY_TYPE)
        return FALSE;
    if (!event_class->suffix)
        return TRUE;
    const ClewColumn *tags = clew_history_column(history, CLEW_FIELD_TAG);
    if (event_class->tag.kind == CLEW_INT && tags->kind == CLEW_INT && !tags->kinds &&
        clew_column_code(tags, row) == event_class->tag.integer)
        return TRUE;
    return clew_event_class_has_suffix_of(event_class, history, row);
}
