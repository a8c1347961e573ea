/* The findings about calls that the tracer has held against the standard. */
#pragma once

#include "check/context.h"

void clew_check_leaks(ClewCheckContext *context);

/* The finding about the call in which a dead rank has ended, or NULL. */
ClewDraft *clew_find_fatal_violation(ClewCheckContext *context, guint32 pid);

/* Adds to the finding of a rank's death, if it died making an object of a kind that it leaked. */
void clew_say_exhaustion(const ClewCheckContext *context, ClewDraft *draft, guint32 pid);

static inline const gint64 *clew_numbers_of(const ClewHistory *history,
                                            const ClewAnnotation *annotation) {
    return (const gint64 *)(gpointer)history->annotations.values->data + annotation->first_value;
}

/* The call that an annotation's own stack stands for. */
static inline ClewCallSite clew_site_of_annotation(const ClewHistory *history,
                                                   const ClewAnnotation *annotation,
                                                   ClewQuark function) {
    ClewCallSite from = clew_call_site_of_stack(history->stacks, function, annotation->stack);
    from.location = from.site;
    return from;
}
