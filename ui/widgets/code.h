/* Highlighting, of Clew's language and of the program's source. */
#pragma once

#include <gtksourceview/gtksource.h>

/* Highlights a view's text as `language`, in colours that follow the light or dark style. */
void clew_code_highlight(GtkSourceView *view, GtkSourceLanguage *language);
GtkSourceLanguage *clew_code_language(void);

/* Underlines the bytes from `start` to `end`, and puts the cursor after them. */
void clew_code_mark_error(GtkTextBuffer *buffer, gsize start, gsize end);
void clew_code_unmark_error(GtkTextBuffer *buffer);
