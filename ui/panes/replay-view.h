/* Runs a bundle's program again up to the breakpoint, once the user has seen the command and
 * clicked. Emits "wanted" when a breakpoint is set. It is hidden for a trace that names no command.
 */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_REPLAY_VIEW (clew_replay_view_get_type())
G_DECLARE_FINAL_TYPE(ClewReplayView, clew_replay_view, CLEW, REPLAY_VIEW, ClewPane)
