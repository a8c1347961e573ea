/* One run of `clew replay --json`. Dropping the last reference ends it.
 * Signals: event (json_object), output (line) of the program, and ended (). */
#pragma once

#include <gio/gio.h>

#define CLEW_TYPE_REPLAYER (clew_replayer_get_type())
G_DECLARE_FINAL_TYPE(ClewReplayer, clew_replayer, CLEW, REPLAYER, GObject)

/* Runs just the command that it is given, for that folder. `script` sets the breakpoint, and may be
 * NULL. */
ClewReplayer *clew_replayer_new(const char *bundle, char **command, const char *folder,
                                const char *script, gboolean is_in_place, GError **error);

/* A line for halted ranks, such as "continue". */
void clew_replayer_send(ClewReplayer *self, const char *command);
void clew_replayer_end(ClewReplayer *self);
