/* Puts a misused buffer into words. */
#pragma once

#include "diagnostics/drafts.h"
#include "history/details/misuses.h"

/* `iteration` is how often the rank had started that operation before. */
void clew_say_misuse(ClewDraft *draft, const ClewBufferMisuse *misuse, guint32 iteration);

static inline gboolean clew_is_touch(const ClewBufferMisuse *misuse) {
    return misuse->fault == CLEW_BUFFER_STORED || misuse->fault == CLEW_BUFFER_LOADED;
}

/* Where the buffer was freed, loaded or stored. */
ClewCallSite clew_misusing_site(const ClewHistory *history, const ClewBufferMisuse *misuse);
