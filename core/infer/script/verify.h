/* Tries a model's script on its run, with the real matcher. */
#pragma once

#include "infer/script/script.h"

/* The script with all the order that holds, and with only the nodes that its match has. NULL
 * without an error if it does not match. `odd_shares` may be NULL. */
ClewScript *clew_verified_script(const ClewModel *model, const GArray *odd_shares,
                                 const ClewProgress *progress, GError **error);
