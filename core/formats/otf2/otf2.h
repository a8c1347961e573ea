/* OTF2 archives: an anchor NAME.otf2, the definitions NAME.def, and the events in NAME/. */
#pragma once

#include "base/progress.h"
#include "history/history.h"

#define CLEW_OTF2_ENDING ".otf2"

/* Takes an anchor, or a folder with one. */
gboolean clew_otf2_recognise(const char *path);
char *clew_otf2_find_anchor(const char *path, GError **error);
ClewHistory *clew_otf2_read(const char *path, const ClewProgress *progress, GError **error);
