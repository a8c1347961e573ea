/* A bundle's folder, opened to get at each rank's files, whether they lie apart or are joined. */
#pragma once

#include "formats/storage/joined.h"
#include "formats/stream/records.h"

#include <json.h>

/* Any thread may read it. */
typedef struct {
    char *path;
    json_object *manifest;
    gboolean is_manifest_damaged;
    gboolean has_ended;
    gboolean is_being_recorded;
    GArray *ranks; /* those with a stream, ascending */
    GArray *apart; /* those of them with a file of their own */
    ClewJoined *joined;
} ClewBundle;

/* It fails only for a bundle of a newer Clew. */
ClewBundle *clew_bundle_open(const char *path, GError **error);
void clew_bundle_free(ClewBundle *bundle);

/* The ranks that have a stream, ascending. */
GArray *clew_bundle_list_ranks(const char *path);

/* Where these files lie unless they are joined. */
char *clew_bundle_stream_path(const char *bundle, guint32 rank);
char *clew_bundle_answer_path(const char *bundle, guint32 rank);

gboolean clew_bundle_is_apart(const ClewBundle *bundle, guint32 rank);

/* Whether its stream is a link to a node's own disk that cannot be followed from here. */
gboolean clew_bundle_is_elsewhere(const ClewBundle *bundle, guint32 rank);

/* As clew_records_open(), with a look at the rank's threads, and with what the manifest knows of a
 * rank that this host cannot see. */
gboolean clew_bundle_open_stream(const ClewBundle *bundle, guint32 rank, ClewRecords *records,
                                 GError **error);

/* The file of its threads' stacks, or NULL. One that cannot be such a file comes empty. */
GBytes *clew_bundle_read_answer(const ClewBundle *bundle, guint32 rank);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewBundle, clew_bundle_free)
