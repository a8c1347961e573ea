/* Tries a script on its run, with the real matcher. */
#pragma once

#include "infer/script.h"

/* Returns the script with all the order that holds. NULL without an error if it does not match. */
char *clew_script_verify(ClewScript *script, const ClewModel *model, const ClewProgress *progress,
                         GError **error);
