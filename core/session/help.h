/* All of the language's help at once, for a window to show and search. */
#pragma once

#include <glib.h>

typedef struct {
    const char *section;
    const char *form;
    const char *help;
    const char *example; /* on the ring of the manual, where it gives `result`; or NULL */
    const char *result;
} ClewHelpEntry;

/* ClewHelpEntry: the statements, and then the built-ins by section. */
GArray *clew_help_list(void);
