/* Copies JSON files with just the keys that Clew reads. Their flaws stay, for `clew check`. */
#pragma once

#include "export/redaction/redactor.h"

#include <json.h>

gboolean clew_redact_profile(const char *from, const char *to, GError **error);

/* One of `clew topology measure`. */
gboolean clew_redact_measurement(ClewRedactor *redactor, const char *from, const char *to,
                                 GError **error);

/* In place and at any depth. Without a redactor, they lose only paths. */
void clew_redact_json_strings(const ClewRedactor *redactor, json_object *value);
