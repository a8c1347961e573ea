/* A run as one page of HTML, for someone who has neither Clew nor the trace. */
#pragma once

#include "export/export.h"
#include "infer/infer.h"
#include "view/transcript.h"

typedef struct {
    const ClewState *state;
    const ClewTranscript *transcript; /* of the statements that led to it */
    const ClewInference *inference;   /* or NULL */
    ClewPrivacy privacy;
} ClewReportWish;

/* Replaces `path` at once or not at all. */
gboolean clew_report_write(const ClewReportWish *wish, const char *path,
                           const ClewProgress *progress, GError **error);
