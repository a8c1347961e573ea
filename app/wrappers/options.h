/* CLEW_OPTIONS. */
#pragma once

#include <glib.h>

typedef struct {
    gboolean is_verbose;
    gboolean keeps_files;
    gboolean falls_back;
    char *selection; /* a path, or NULL */
} ClewWrapperOptions;

/* `text` has words as a shell would split them, and may be NULL. */
gboolean clew_wrapper_options_parse(ClewWrapperOptions *options, const char *text, GError **error);
void clew_wrapper_options_clear(ClewWrapperOptions *options);
