/* The members of one collective have to agree on its root and its reduction, even where these
 * change from round to round and the model has no rule for them. */
#pragma once

#include "infer/trial.h"

/* A bit for each event that disagrees with most other members, or NULL if there is none. */
guint64 *clew_find_dissenters(const ClewHistory *history);

/* Adds a lapse for each of those that the trial took, unless a rule has named the culprit. */
void clew_report_dissenters(ClewTrial *trial, const ClewHistory *history,
                            const guint64 *dissenters);
