#include "mpi/annotations.h"

#include "mpi/calls.h"

static void write_annotation(const ClewAnnotation *annotation, uint64_t call) {
    uint8_t *out = clew_writer_begin((5 + annotation->n_datatypes + annotation->n_numbers) *
                                     CLEW_NUMBER_BYTES);
    if (!out)
        return;
    out = clew_put(clew_put(out, annotation->kind), clew_tracer.n_entries - call);
    out = clew_put(clew_put(out, annotation->object), annotation->caller);
    out = clew_put(out, annotation->n_datatypes);
    for (size_t i = 0; i < annotation->n_datatypes; i++)
        out = clew_put(out, annotation->datatypes[i]);
    for (size_t i = 0; i < annotation->n_numbers; i++)
        out = clew_put_signed(out, annotation->numbers[i]);
    clew_writer_finish(CLEW_RECORD_ANNOTATION, out);
}

void clew_annotate(const ClewAnnotation *annotation) {
    if (!clew_lock())
        return;
    uint64_t call = annotation->call ? annotation->call : clew_thread.call;
    if (call)
        write_annotation(annotation, call);
    clew_unlock();
}
