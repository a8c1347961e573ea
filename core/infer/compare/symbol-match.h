/* Finds the symbols of one run in another, whose lines may have moved. */
#pragma once

#include "infer/model/spelling.h"

/* For each symbol of `run`, that of `reference` or CLEW_NONE. g_free() it. */
guint32 *clew_match_symbols(const ClewSpelling *run, const ClewSpelling *reference);
