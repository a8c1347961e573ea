/* Walks the outer levels of a JSON text and hands out the values in them one at a time, since a
 * whole document as json-c objects takes many times its size. */
#pragma once

#include <glib.h>
#include <json.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

static inline gboolean clew_json_is_number(json_object *value) {
    return json_object_is_type(value, json_type_double) ||
           json_object_is_type(value, json_type_int);
}

/* Whether a regular file starts as one does. */
gboolean clew_file_is_json_object(const char *path);

/* The first error sticks, and ends every loop. */
typedef struct {
    const char *path;
    const char *start;
    const char *next;
    const char *end;
    gboolean is_first; /* no member of the innermost array or object has been read */
    json_tokener *tokener;
    GError *error;
} ClewJsonWalk;

void clew_json_walk_init(ClewJsonWalk *walk, const char *path, GBytes *text, int max_depth);
void clew_json_walk_clear(ClewJsonWalk *walk);

/* Steps into an array or object, if `opener` comes next. */
gboolean clew_json_walk_open(ClewJsonWalk *walk, char opener);

/* Whether another member follows; if not, it steps out past `closer`. */
gboolean clew_json_walk_more(ClewJsonWalk *walk, char closer);

/* The key of an object's next member. Returns NULL, and steps out, at its end. */
char *clew_json_walk_next_key(ClewJsonWalk *walk);

/* Returns NULL for null, and after an error. */
json_object *clew_json_walk_value(ClewJsonWalk *walk);

/* Fails unless only blanks are left. */
void clew_json_walk_finish(ClewJsonWalk *walk);

/* Sets the error, as "path:line: message". */
void clew_json_walk_fail(ClewJsonWalk *walk, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for what should have come next, unless the text simply ends. */
void clew_json_walk_refuse(ClewJsonWalk *walk, const char *reason);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewJsonWalk, clew_json_walk_clear)
