/* Writes a history for other programs. Each function replaces `path` at once or not at all. */
#pragma once

#include "sheet/sheet.h"

/* Bits for what an export keeps. Without the first it has the program's name, hosts as node0 and so
 * on, and files without folders. */
typedef enum {
    CLEW_REDACTED = 0,
    CLEW_WITH_COMMAND = 1 << 0,
    CLEW_WITH_DATA = 1 << 1,   /* the digests, values and addresses of buffers */
    CLEW_WITH_SOURCE = 1 << 2, /* the lines round a finding, in a report */
} ClewPrivacy;

/* A writer shows all of the history that it gets, so call it through clew_export_history(). */
typedef gboolean ClewExportFunc(const ClewHistory *history, const char *path,
                                const ClewProgress *progress, GError **error);

gboolean clew_export_history(ClewExportFunc *write, const ClewHistory *history, ClewPrivacy privacy,
                             const char *path, const ClewProgress *progress, GError **error);

/* An event table that reads back as the same history. */
ClewExportFunc clew_export_events;

/* A CSV row for each message, and for each receiver of a multicast. */
ClewExportFunc clew_export_messages;

/* Trace events for Perfetto, with a flow for each message. */
ClewExportFunc clew_export_trace_events;

/* `path` is the anchor, NAME.otf2. NAME.def and the folder NAME are made beside it. The first
 * replaces only an archive of Clew's. The second is for a user who agreed to replace the anchor. */
ClewExportFunc clew_export_otf2;
ClewExportFunc clew_export_otf2_by_force;

/* The frames, as a profile in OpenPFC's JSON of version 2. */
ClewExportFunc clew_export_frames;

/* A phrase that names the ready-made trees which `write` leaves out, such as "the trees calls and
 * profile", or NULL if there are none. */
char *clew_export_describe_omissions(const ClewHistory *history, ClewExportFunc *write);

/* A CSV row for each node of the tree, with its built-in and computed attributes. */
gboolean clew_export_sheet(const ClewSheet *sheet, const ClewTree *tree, ClewPrivacy privacy,
                           const char *path, const ClewProgress *progress, GError **error);

/* The names of the tree's computed attributes that only CLEW_WITH_DATA lets through, or NULL. */
char *clew_export_list_withheld(const ClewSheet *sheet, const ClewTree *tree);

/* Packs a trace's own files. `session` and `view` take the place of those saved with it; either may
 * be NULL. A pack that is written over itself keeps its trace as it is. */
gboolean clew_export_pack(const char *trace, GBytes *session, GBytes *view, ClewPrivacy privacy,
                          const char *path, const ClewProgress *progress, GError **error);
