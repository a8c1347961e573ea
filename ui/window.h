/* A window holds one trace, or the start page until it has one. */
#pragma once

#include "document/document.h"

#include <adwaita.h>

#define CLEW_TYPE_WINDOW (clew_window_get_type())

G_DECLARE_FINAL_TYPE(ClewWindow, clew_window, CLEW, WINDOW, AdwApplicationWindow)

ClewWindow *clew_window_new(GtkApplication *application);
ClewDocument *clew_window_get_document(ClewWindow *self);

/* In this window if it is free, else in a new one. `script` may be NULL. */
void clew_window_open(ClewWindow *self, const char *trace, const char *script);

/* Runs a script on the open trace, shows a machine map, and opens anything else. */
void clew_window_take_path(ClewWindow *self, const char *path);
