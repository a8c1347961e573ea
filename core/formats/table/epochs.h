/* The order of epochs, in a trace whose events have their durations already shared out. */
#pragma once

#include "history/history.h"

/* For a finished history. It gives the handovers that the recording had. */
void clew_table_add_handovers(ClewHistory *history);
