/* Puts a misused buffer into words. */
#pragma once

#include "diagnostics/drafts.h"
#include "history/misuses.h"

/* `iteration` is how often the rank had started that operation before. */
void clew_say_misuse(ClewDraft *draft, const ClewBufferMisuse *misuse, guint32 iteration);
