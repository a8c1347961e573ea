/* The error domain. An error in a script also carries the place it points at. */
#pragma once

#include <glib.h>

#define CLEW_ERROR (clew_error_quark())

typedef enum {
    CLEW_ERROR_INPUT,      /* a trace or file that cannot be used */
    CLEW_ERROR_SCRIPT,     /* a statement that cannot be read or run */
    CLEW_ERROR_INCOMPLETE, /* the text ended within a statement; a prompt asks for more */
    CLEW_ERROR_LIMIT,
} ClewError;

typedef struct {
    gconstpointer source; /* tells scripts of one name apart; only to be compared */
    char *file;
    char *excerpt; /* the line, then a line of carets under the place */
    guint line;    /* from 1 */
    guint column;  /* from 1, in characters */
    guint start;   /* byte offsets in the script */
    guint end;
} ClewErrorPlace;

GQuark clew_error_quark(void);

/* Sets a CLEW_ERROR and returns FALSE, so that a failing function can end in one line. */
gboolean clew_fail(GError **error, ClewError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Takes over the strings of `place`. */
void clew_error_set_place(GError *error, const ClewErrorPlace *place);

/* Returns NULL for an error that points at no script. */
const ClewErrorPlace *clew_error_get_place(const GError *error);

/* "file:line:column: message" and the excerpt, or just the message. */
char *clew_error_format(const GError *error);
