/* Rewrites the two records of a stream that name hosts, folders and the command. */
#pragma once

#include "export/redaction/redactor.h"
#include "formats/storage/bundle-files.h"

/* What a module is called in place of its path. `names` is a table of strings that owns both sides,
 * and keeps modules apart that have no build id to do so. It owns the result too. */
const char *clew_redact_module(GHashTable *names, const char *path);

/* Copies the records up to the stream's end or damage, and nothing that lies beyond. Without a
 * redactor only the user's data goes. */
gboolean clew_redact_stream(ClewRedactor *redactor, GHashTable *module_names, gboolean keeps_data,
                            ClewRecords records, const char *path, GError **error);

/* The same for a rank's threads' stacks. A damaged file stays damaged, and keeps nothing. */
gboolean clew_redact_answer(GHashTable *module_names, const ClewBundle *bundle, guint32 rank,
                            const char *path, GError **error);

/* From the first bytes of a stream, without its folder. NULL if they do not tell. */
char *clew_stream_program_name(GBytes *start);
