/* Writes the model of a run as a script. */
#pragma once

#include "base/progress.h"
#include "diagnostics/render.h"
#include "infer/script/gist.h"
#include "infer/script/rank-classes.h"

typedef struct {
    /* Matches the whole history under the name `run`. Its comments list the exceptions. */
    char *script;
    /* Statements to run after it, which add `bytes` and `wait` columns and show a plot, as far as
     * the trace has the data. They may be none. */
    char *sheet;
    GPtrArray *exceptions;   /* ClewDiagnostic: where the run breaks the rules, earliest first */
    GPtrArray *consequences; /* ClewDiagnostic: those that follow from an exception */
    GPtrArray *classes;      /* ClewRankClass */
    ClewGist gist;
} ClewInference;

/* Fails only if it is cancelled. `progress` may be NULL. Any thread may call it. */
ClewInference *clew_infer(const ClewHistory *history, const ClewProgress *progress, GError **error);
void clew_inference_free(ClewInference *inference);

/* Just the exceptions and their consequences, which it adds to the arrays. */
gboolean clew_find_exceptions(const ClewHistory *history, GPtrArray *exceptions,
                              GPtrArray *consequences, const ClewProgress *progress,
                              GError **error);

json_object *clew_inference_json(const ClewInference *inference, const ClewHistory *history);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewInference, clew_inference_free)
