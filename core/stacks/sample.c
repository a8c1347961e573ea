#include "stacks/sample.h"

#include "base/text.h"

ClewStackSample *clew_stack_sample_new(void) {
    ClewStackSample *sample = g_new(ClewStackSample, 1);
    *sample =
        (ClewStackSample){clew_stacks_new(), g_array_new(FALSE, FALSE, sizeof(ClewThreadStack)),
                          g_array_new(FALSE, FALSE, sizeof(ClewRankNote)), clew_source_paths_new()};
    return sample;
}

void clew_stack_sample_free(ClewStackSample *sample) {
    clew_stacks_free(sample->stacks);
    g_array_unref(sample->threads);
    g_array_unref(sample->notes);
    clew_source_paths_unref(sample->sources);
    g_free(sample);
}

void clew_stack_sample_note(ClewStackSample *sample, guint32 rank, const char *text) {
    ClewRankNote note = {rank, clew_intern_text(text, -1)};
    if (note.text)
        g_array_append_val(sample->notes, note);
}
