/* Highlighting, of Clew's language and of the program's source. */
#pragma once

#include <gtksourceview/gtksource.h>

/* Highlights a view's text as `language`, in colours that follow the light or dark style. */
void clew_code_highlight(GtkSourceView *view, GtkSourceLanguage *language);
GtkSourceLanguage *clew_code_language(void);
