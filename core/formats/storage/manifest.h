/* A bundle's manifest.json: the command, the resolved sites and the streams' checksums. */
#pragma once

#include "formats/storage/folder.h"
#include "formats/stream/records.h"

#include <json.h>

#define CLEW_MANIFEST "manifest.json"

/* Whether the folder has a manifest that says it is a bundle's. */
gboolean clew_manifest_exists(const char *bundle);

/* A missing or damaged manifest comes as a fresh one; only a newer one is an error. */
json_object *clew_manifest_load(const char *bundle, gboolean *is_damaged, GError **error);
gboolean clew_manifest_save(json_object *manifest, const char *bundle, GError **error);

/* The object under `key`, added if need be. The manifest owns it. */
json_object *clew_manifest_section(json_object *manifest, const char *key);

/* As a shell would take it, or NULL. */
char *clew_manifest_command(json_object *manifest);

ClewRunEnd clew_manifest_run_end(json_object *manifest);
void clew_manifest_set_run_end(json_object *manifest, const ClewRunEnd *end);

/* Shows other hosts that the run goes on. `clew record` calls it every few seconds. */
void clew_manifest_touch(const char *bundle);

gboolean clew_manifest_is_being_recorded(json_object *manifest, const char *bundle);

/* Keeps the records' `awake_threads`, for readers that come later or may not look. */
void clew_manifest_add_threads(json_object *manifest, guint32 rank, const ClewRecords *records);
void clew_manifest_recall_threads(json_object *manifest, guint32 rank, ClewRecords *records);

/* Returns FALSE if it has none. */
gboolean clew_manifest_find_checksum(json_object *manifest, guint32 rank, guint64 *checksum);
void clew_manifest_set_checksum(json_object *manifest, guint32 rank, guint64 checksum);
