#include "review/places.h"

#include "source/frames.h"

#include <gio/gio.h>

GArray *clew_frames_of_stack(const ClewRankStack *stack) {
    GArray *frames = clew_frames_with_lines(stack->frames);
    ClewStackFrame call = {
        .function = stack->call, .place = stack->call, .owner = CLEW_CODE_RUNTIME};
    return stack->call ? g_array_prepend_val(frames, call) : frames;
}

static ClewStackFrame find_frame(const ClewDiagnostic *finding, ClewQuark site) {
    for (guint i = 0; i < finding->stacks->len; i++) {
        const GArray *frames = g_array_index(finding->stacks, ClewRankStack, i).frames;
        for (guint k = 0; k < frames->len; k++)
            if (g_array_index(frames, ClewStackFrame, k).place == site)
                return g_array_index(frames, ClewStackFrame, k);
    }
    return (ClewStackFrame){.place = site};
}

GArray *clew_frames_of_sites(const ClewDiagnostic *finding) {
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(ClewStackFrame));
    for (guint i = 0; i < finding->sites->len; i++) {
        ClewStackFrame frame = find_frame(finding, clew_ids_get(finding->sites, i));
        g_array_append_val(frames, frame);
    }
    return clew_frames_with_lines(frames);
}

char *clew_path_to_show(ClewSourceFinder *finder, const ClewStackFrame *frame) {
    g_autofree char *path = clew_source_finder_path(finder, frame);
    if (!path)
        return g_strdup(clew_quark_text(frame->file));
    g_autoptr(GFile) here = g_file_new_for_path(".");
    g_autoptr(GFile) file = g_file_new_for_path(path);
    char *relative = g_file_get_relative_path(here, file);
    return relative ? relative : g_file_get_path(file);
}
