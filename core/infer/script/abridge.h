/* The middle of a long and strictly regular run holds nothing that its ends lack, so a script can
 * be tried without it. */
#pragma once

#include "infer/model/model.h"

/* A bit for each event to keep, or NULL if all are needed. */
guint64 *clew_abridge_model(const ClewModel *model);
