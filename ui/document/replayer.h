/* One run of `clew replay --json`. Dropping the last reference ends it.
 * Signals: event (json_object), output (line) of the program, and ended (). */
#pragma once

#include "view/recorded.h"

#include <gio/gio.h>

#define CLEW_TYPE_REPLAYER (clew_replayer_get_type())
G_DECLARE_FINAL_TYPE(ClewReplayer, clew_replayer, CLEW, REPLAYER, GObject)

/* Runs just the command that it is given. `script` sets the breakpoint, and may be NULL. */
ClewReplayer *clew_replayer_new(const char *bundle, const ClewRecorded *recorded,
                                const char *script, GError **error);

/* A line for halted ranks, such as "continue". */
void clew_replayer_send(ClewReplayer *self, const char *command);
void clew_replayer_end(ClewReplayer *self);
