/* Which reductions a call takes, and for which datatypes. */
#pragma once

#include "rules/call.h"

bool clew_check_reduction(ClewCheckedCall *call);
