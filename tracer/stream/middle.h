/* What is left of the middle of a run that has outgrown its size limit. */
#pragma once

#include "format/bytes.h"

/* These take the records of one block after another: first all of the beginning, which stays, and
 * then those that are dropped. They fail for lack of memory. */
bool clew_middle_follow_beginning(ClewBytes records);
bool clew_middle_drop(ClewBytes records);

/* It stands for all that has been dropped, and follows the beginning. */
ClewBytes clew_middle_abridgement(void);
