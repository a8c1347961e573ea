/* Keeps the records of handles up to date. Hold the lock. */
#pragma once

#include "rules/call.h"

/* Whether the call makes, commits, starts or frees a handle, or changes a view. */
bool clew_changes_handles(const ClewCheckedCall *call);

/* After such a call has succeeded. */
void clew_follow_handles(ClewCheckedCall *call);
