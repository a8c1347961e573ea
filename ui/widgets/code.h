/* Text in Clew's language: highlighting and completion. */
#pragma once

#include "document/document.h"

#include <gtksourceview/gtksource.h>

/* Highlights a view's text as `language`, in colours that follow the light or dark style. */
void clew_code_highlight(GtkSourceView *view, GtkSourceLanguage *language);
GtkSourceLanguage *clew_code_language(void);

#define CLEW_TYPE_COMPLETER (clew_completer_get_type())

G_DECLARE_FINAL_TYPE(ClewCompleter, clew_completer, CLEW, COMPLETER, GObject)

/* Offers the keywords and names that the document knows. */
GtkSourceCompletionProvider *clew_completer_new(ClewDocument *document);
