/* A run of `clew` whose output is read line by line. It lives until the process has ended, whoever
 * lets go of it: a closed or full pipe would keep that from ending its ranks.
 *
 * Signals: printed (line) on standard output, logged (line) on standard error, and ended (). */
#pragma once

#include <gio/gio.h>

#define CLEW_TYPE_CHILD (clew_child_get_type())
G_DECLARE_FINAL_TYPE(ClewChild, clew_child, CLEW, CHILD, GObject)

/* `arguments` begin with the subcommand. `folder` may be NULL. `flags` say what becomes of standard
 * input and error. */
ClewChild *clew_child_new(const char *const *arguments, const char *folder, GSubprocessFlags flags,
                          GError **error);

/* Writes a line to its standard input, which has to be a pipe. */
void clew_child_send(ClewChild *self, const char *text);
void clew_child_end(ClewChild *self);

/* Ends it and drops a reference. */
void clew_child_dismiss(ClewChild *self);
