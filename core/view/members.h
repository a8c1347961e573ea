/* The members of a JSON object that a stranger may have written. Any object that is read may be
 * NULL, and a member that is missing or of the wrong type gives NULL, none or the default. */
#pragma once

#include "plot/drawing.h"

#include <json.h>

const char *clew_member_text(json_object *object, const char *key);
gint64 clew_member_int(json_object *object, const char *key, gint64 low, gint64 high,
                       gint64 otherwise);
gboolean clew_member_flag(json_object *object, const char *key, gboolean otherwise);
GArray *clew_member_ids(json_object *object, const char *key);
ClewZoom clew_member_zoom(json_object *object, const char *key);

/* 0 for anything but an array. */
gsize clew_array_length(json_object *array);

/* Text that is NULL is left out. */
void clew_member_set_text(json_object *object, const char *key, const char *text);
void clew_member_set_int(json_object *object, const char *key, gint64 number);
void clew_member_set_flag(json_object *object, const char *key, gboolean flag);
void clew_member_set_zoom(json_object *object, const char *key, ClewZoom zoom);
