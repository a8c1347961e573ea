/* Saved work as it may be shown to others. Both functions give NULL for NULL. */
#pragma once

#include "export/redaction/redactor.h"

/* Changes strings and comments as the trace's texts are changed, so that its answers hold. */
GBytes *clew_redact_script(const ClewRedactor *redactor, GBytes *script);

/* Returns NULL for what is no view. */
GBytes *clew_redact_view(const ClewRedactor *redactor, GBytes *view);
