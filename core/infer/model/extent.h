/* How much of a run a model takes in. Nobody knows where in its loops a rank is after a gap, so its
 * string ends there, as if its trace did. */
#pragma once

#include "history/endings.h"

/* Its first event after calls were dropped from its middle, or else the end of its events. */
ClewEvent clew_string_end(const ClewHistory *history, guint32 pid);

/* Whether the rank went on after its string; and whether that is so, or the rank is unfinished. */
gboolean clew_string_is_cut(const ClewHistory *history, guint32 pid);
gboolean clew_string_is_open(const ClewHistory *history, guint32 pid);

/* The same for any rank; and whether one hung or died where its string ends. */
gboolean clew_strings_are_cut(const ClewHistory *history);
gboolean clew_strings_are_open(const ClewHistory *history);
gboolean clew_strings_break_off(const ClewHistory *history);

/* Whether it begins in the middle of a run, as a slice may. */
gboolean clew_lacks_beginning(const ClewHistory *history);
