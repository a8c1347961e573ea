#include "base/error.h"

typedef ClewErrorPlace ClewErrorPrivate;

static void clew_error_private_init(ClewErrorPrivate *place) {
    *place = (ClewErrorPlace){0};
}

static void clew_error_private_copy(const ClewErrorPrivate *source, ClewErrorPrivate *copy) {
    *copy = *source;
    copy->file = g_strdup(source->file);
    copy->excerpt = g_strdup(source->excerpt);
}

static void clew_error_private_clear(ClewErrorPrivate *place) {
    g_free(place->file);
    g_free(place->excerpt);
}

G_DEFINE_EXTENDED_ERROR(ClewError, clew_error)

gboolean clew_fail(GError **error, ClewError code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(CLEW_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return FALSE;
}

void clew_error_set_place(GError *error, const ClewErrorPlace *place) {
    ClewErrorPlace *own = clew_error_get_private(error);
    clew_error_private_clear(own);
    *own = *place;
}

const ClewErrorPlace *clew_error_get_place(const GError *error) {
    if (error->domain != CLEW_ERROR)
        return NULL;
    const ClewErrorPlace *place = clew_error_get_private(error);
    return place->file ? place : NULL;
}

char *clew_error_format(const GError *error) {
    const ClewErrorPlace *place = clew_error_get_place(error);
    if (!place)
        return g_strdup(error->message);
    return g_strdup_printf("%s:%u:%u: %s\n%s", place->file, place->line, place->column,
                           error->message, place->excerpt);
}
