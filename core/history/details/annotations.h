/* What the tracer has added to calls for the checks. docs/bundle-format.md gives each kind's
 * values. A damaged trace may have any, so a reader trusts neither their number nor their range. */
#pragma once

#include "history/calls.h"

typedef struct {
    ClewAnnotationKind kind;
    guint32 pid;
    ClewCall call;
    ClewQuark object;     /* or 0 */
    ClewStack stack;      /* or 0 */
    guint32 n_signatures; /* its first values are so many valid signatures of datatypes */
    guint32 n_values;
    guint32 first_value;
} ClewAnnotation;

typedef struct {
    GArray *by_kind[CLEW_N_ANNOTATION_KINDS]; /* ClewAnnotation, by call */
    GArray *values;                           /* gint64 */
} ClewAnnotations;

ClewAnnotations clew_annotations_new(void);
void clew_annotations_clear(ClewAnnotations *annotations);

/* The call's first of that kind, or NULL. */
const ClewAnnotation *clew_annotation_of(const ClewAnnotations *annotations,
                                         ClewAnnotationKind kind, ClewCall call);

/* 0 beyond its last. */
static inline gint64 clew_annotation_value(const ClewAnnotations *annotations,
                                           const ClewAnnotation *annotation, guint32 index) {
    return index < annotation->n_values
               ? g_array_index(annotations->values, gint64, annotation->first_value + index)
               : 0;
}

#define CLEW_FOREACH_ANNOTATION(annotation, annotations, kind)                                     \
    for (const ClewAnnotation *(annotation) = (gpointer)(annotations)->by_kind[kind]->data;        \
         (annotation) &&                                                                           \
         (annotation) < (const ClewAnnotation *)(annotations)->by_kind[kind]->data +               \
                            (annotations)->by_kind[kind]->len;                                     \
         (annotation)++)
