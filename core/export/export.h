/* Writes a history for other programs. Each function replaces `path` at once or not at all. */
#pragma once

#include "sheet/sheet.h"

typedef gboolean ClewExportFunc(const ClewHistory *history, const char *path,
                                const ClewProgress *progress, GError **error);

/* An event table that reads back as the same history. */
ClewExportFunc clew_export_events;

/* A CSV row for each message, and for each receiver of a multicast. */
ClewExportFunc clew_export_messages;

/* Trace events for Perfetto, with a flow for each message. */
ClewExportFunc clew_export_trace_events;

/* `path` is the anchor, NAME.otf2. NAME.def and the folder NAME are made beside it. */
ClewExportFunc clew_export_otf2;

/* The frames, as a profile in OpenPFC's JSON of version 2. */
ClewExportFunc clew_export_frames;

/* A phrase that names the ready-made trees which `write` leaves out, such as "the trees calls and
 * profile", or NULL if there are none. */
char *clew_export_describe_omissions(const ClewHistory *history, ClewExportFunc *write);

/* A CSV row for each node of the tree, with its built-in and computed attributes. */
gboolean clew_export_sheet(const ClewSheet *sheet, const ClewTree *tree, const char *path,
                           const ClewProgress *progress, GError **error);

/* Packs the files of a trace as they are. `session` and `view` take the place of those saved with
 * it; either may be NULL. */
gboolean clew_export_pack(const char *trace, GBytes *session, GBytes *view, const char *path,
                          const ClewProgress *progress, GError **error);
