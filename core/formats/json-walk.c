#include "formats/json-walk.h"

#include "base/error.h"
#include "base/io/encoding.h"
#include "base/io/files.h"

void clew_json_walk_init(ClewJsonWalk *walk, const char *path, GBytes *text, int max_depth) {
    gsize size = g_bytes_get_size(text);
    const char *start = clew_text_data(text);
    *walk =
        (ClewJsonWalk){path, start, start, start + size, .tokener = json_tokener_new_ex(max_depth)};
}

void clew_json_walk_clear(ClewJsonWalk *walk) {
    g_clear_pointer(&walk->tokener, json_tokener_free);
    g_clear_error(&walk->error);
}

void clew_json_walk_fail(ClewJsonWalk *walk, const char *format, ...) {
    if (walk->error)
        return;
    gsize line = 1;
    for (const char *c = walk->start; c < walk->next; c++)
        line += *c == '\n';
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    clew_fail(&walk->error, CLEW_ERROR_INPUT, "%s:%zu: %s", walk->path, line, message);
}

static gboolean has_more_text(ClewJsonWalk *walk) {
    while (walk->next < walk->end && g_ascii_isspace(*walk->next))
        walk->next++;
    return walk->next < walk->end;
}

static gboolean take(ClewJsonWalk *walk, char wanted) {
    gboolean found = !walk->error && has_more_text(walk) && *walk->next == wanted;
    walk->next += found;
    return found;
}

void clew_json_walk_refuse(ClewJsonWalk *walk, const char *reason) {
    if (has_more_text(walk))
        clew_json_walk_fail(walk, "cannot read the JSON: %s", reason);
    else
        clew_json_walk_fail(walk, "the file is cut off");
}

gboolean clew_json_walk_open(ClewJsonWalk *walk, char opener) {
    return walk->is_first = take(walk, opener);
}

gboolean clew_json_walk_more(ClewJsonWalk *walk, char closer) {
    gboolean is_first = walk->is_first;
    walk->is_first = FALSE;
    if (take(walk, closer))
        return FALSE;
    if (!is_first && !take(walk, ','))
        clew_json_walk_refuse(walk, "a comma is missing");
    else if (take(walk, closer)) /* after a comma, as json-c allows further in */
        return FALSE;
    return !walk->error;
}

json_object *clew_json_walk_value(ClewJsonWalk *walk) {
    if (walk->error)
        return NULL;
    json_tokener_reset(walk->tokener);
    json_object *value = json_tokener_parse_ex(walk->tokener, walk->next,
                                               (int)MIN(walk->end - walk->next, G_MAXINT));
    enum json_tokener_error outcome = json_tokener_get_error(walk->tokener);
    walk->next += json_tokener_get_parse_end(walk->tokener);
    if (outcome != json_tokener_success)
        clew_json_walk_refuse(walk, json_tokener_error_desc(outcome));
    return value;
}

char *clew_json_walk_next_key(ClewJsonWalk *walk) {
    if (!clew_json_walk_more(walk, '}'))
        return NULL;
    g_autoptr(json_object) key = clew_json_walk_value(walk);
    if (json_object_is_type(key, json_type_string) && take(walk, ':'))
        return g_strdup(json_object_get_string(key));
    clew_json_walk_refuse(walk, "a key in quotes and a colon belong here");
    return NULL;
}

void clew_json_walk_finish(ClewJsonWalk *walk) {
    if (has_more_text(walk))
        clew_json_walk_refuse(walk, "text follows the end");
}

gboolean clew_file_is_json_object(const char *path) {
    g_autoptr(GBytes) bytes =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? clew_file_load(path, NULL) : NULL;
    if (!bytes)
        return FALSE;
    g_autoptr(GBytes) text = clew_text_without_mark(bytes);
    g_auto(ClewJsonWalk) walk;
    clew_json_walk_init(&walk, path, text, 1);
    return clew_json_walk_open(&walk, '{');
}
