/* Rank 0 often hands out the input and collects the output with the same tag, or through the same
 * routine, that it uses between neighbours. Only their shape tells those messages apart. */
#pragma once

#include "history/history.h"

/* A bit for each end of the messages in which rank 0 goes through all other ranks in turn, or NULL
 * if that sets nothing apart. */
guint64 *clew_find_fans(const ClewHistory *history);
