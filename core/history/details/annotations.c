#include "history/details/annotations.h"

ClewAnnotations clew_annotations_new(void) {
    ClewAnnotations annotations = {.values = g_array_new(FALSE, FALSE, sizeof(gint64))};
    for (ClewAnnotationKind kind = 0; kind < CLEW_N_ANNOTATION_KINDS; kind++)
        annotations.by_kind[kind] = g_array_new(FALSE, FALSE, sizeof(ClewAnnotation));
    return annotations;
}

void clew_annotations_clear(ClewAnnotations *annotations) {
    for (ClewAnnotationKind kind = 0; kind < CLEW_N_ANNOTATION_KINDS; kind++)
        g_array_unref(annotations->by_kind[kind]);
    g_array_unref(annotations->values);
}

const ClewAnnotation *clew_annotation_of(const ClewAnnotations *annotations,
                                         ClewAnnotationKind kind, ClewCall call) {
    const GArray *list = annotations->by_kind[kind];
    const ClewAnnotation *all = (const ClewAnnotation *)list->data;
    guint low = 0;
    for (guint high = list->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (all[middle].call < call)
            low = middle + 1;
        else
            high = middle;
    }
    return low < list->len && all[low].call == call ? &all[low] : NULL;
}
