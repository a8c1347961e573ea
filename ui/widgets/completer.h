/* Completes the words of the language in a field. */
#pragma once

#include "document/document.h"

#include <gtksourceview/gtksource.h>

#define CLEW_TYPE_COMPLETER (clew_completer_get_type())

G_DECLARE_FINAL_TYPE(ClewCompleter, clew_completer, CLEW, COMPLETER, GObject)

/* Offers the keywords and names that the document knows. */
GtkSourceCompletionProvider *clew_completer_new(ClewDocument *document);
