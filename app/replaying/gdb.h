/* Attaches gdb to halted ranks, in the program's own frame. Nothing here blocks, so that a timeout
 * or a signal still ends the replay. */
#pragma once

#include "replaying/output.h"

typedef struct ClewDebugger ClewDebugger;

/* With commands, runs them on each rank and tells the answers. With NULL, hands `input` to one gdb
 * that has the ranks of the first one's host. Returns NULL, having said why, if there is no rank to
 * attach to. */
ClewDebugger *clew_debugger_start(const ClewTeller *teller, const ClewReports *reports,
                                  const GArray *ranks, char **commands, int input);

/* Returns whether it is still at work. */
gboolean clew_debugger_step(ClewDebugger *debugger);

/* Ends any gdb that is left. */
void clew_debugger_free(ClewDebugger *debugger);
