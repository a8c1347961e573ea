/* What the windows keep from one time to the next: sizes, and the last things typed into forms.
 * Whatever is missing, damaged or out of range gives the default. */
#pragma once

#include <glib.h>

GKeyFile *clew_remembered_load(void);
void clew_remembered_store(GKeyFile *state);

int clew_remembered_int(GKeyFile *state, const char *group, const char *key, int low, int high,
                        int otherwise);
char *clew_remembered_text(GKeyFile *state, const char *group, const char *key,
                           const char *otherwise);
