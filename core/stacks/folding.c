#include "stacks/folding.h"

#include "base/containers/ids.h"

#include <string.h>

GArray *clew_stack_path(const ClewStacks *stacks, ClewStack stack) {
    guint depth = 0;
    for (ClewStack at = stack; at != CLEW_NO_STACK; at = clew_stack_caller(stacks, at))
        depth++;
    GArray *path = g_array_set_size(clew_ids_new(), depth);
    for (ClewStack at = stack; at != CLEW_NO_STACK; at = clew_stack_caller(stacks, at))
        g_array_index(path, ClewStack, --depth) = at;
    return path;
}

const char *clew_frame_title(const ClewStackFrame *frame) {
    ClewQuark title = frame->function ? frame->function : frame->place;
    return title ? clew_quark_text(title) : "unknown";
}

ClewQuark clew_frame_mpi_function(const ClewStackFrame *frame) {
    static const char *const endings[] = {"_", "_", "_f08ts", "_f08", "_f"};
    if (frame->owner != CLEW_CODE_RUNTIME || !frame->function)
        return 0;
    const char *name = clew_quark_text(frame->function);
    name += g_ascii_tolower(name[0]) == 'p';
    gsize prefix = strcspn(name, "_") + 1;
    if (g_str_has_prefix(name, "shmem_"))
        return clew_intern(name);
    if (g_ascii_strncasecmp(name, "MPI_", prefix) != 0 &&
        g_ascii_strncasecmp(name, "MPIX_", prefix) != 0)
        return 0;
    g_autofree char *plain = g_ascii_strdown(name, -1);
    for (gsize i = 0; i <= prefix; i++)
        plain[i] = g_ascii_toupper(plain[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_suffix(plain, endings[i]))
            plain[strlen(plain) - strlen(endings[i])] = '\0';
    return clew_intern(plain);
}

typedef struct {
    const ClewStacks *from;
    ClewStacks *to;
    GArray *path;
    ClewStack folded;
    gboolean runs_more_than_runtime;
} Folder;

static const ClewStackFrame *frame_at(const Folder *folder, guint i) {
    return clew_stack_top(folder->from, clew_ids_get(folder->path, i));
}

static void push(Folder *folder, ClewStackFrame frame) {
    frame.caller = folder->folded;
    folder->folded = clew_stacks_push(folder->to, frame);
}

/* Of a frame that is running, so that a loop in it is one place. */
static ClewStackFrame without_offset(const ClewStackFrame *frame) {
    const char *title = clew_frame_title(frame);
    const char *offset = frame->function ? NULL : g_strrstr(title, "+0x");
    g_autofree char *place = g_strndup(title, offset ? (gsize)(offset - title) : strlen(title));
    return (ClewStackFrame){
        .function = frame->function, .place = clew_intern(place), .owner = frame->owner};
}

static gboolean is_python(const ClewStackFrame *frame) {
    return frame->file && g_str_has_suffix(clew_quark_text(frame->file), ".py");
}

static void fold_runtime(Folder *folder, guint first, guint end) {
    for (guint i = first; i < end; i++) {
        ClewQuark name = clew_frame_mpi_function(frame_at(folder, i));
        if (name) {
            push(folder,
                 (ClewStackFrame){.function = name, .place = name, .owner = CLEW_CODE_RUNTIME});
            return;
        }
    }
    /* What a Python frame calls is some part of the interpreter. */
    if (end == folder->path->len && (first == 0 || !is_python(frame_at(folder, first - 1))))
        push(folder, without_offset(frame_at(folder, first == 0 ? end - 1 : first)));
}

static void fold(Folder *folder, gboolean keeps_top) {
    guint depth = folder->path->len;
    for (guint i = 0, end; i < depth; i = end) {
        const ClewStackFrame *frame = frame_at(folder, i);
        end = i + 1;
        if (frame->owner != CLEW_CODE_RUNTIME) {
            folder->runs_more_than_runtime = TRUE;
            push(folder,
                 end == depth && !frame->file && !keeps_top ? without_offset(frame) : *frame);
            continue;
        }
        while (end < depth && frame_at(folder, end)->owner == CLEW_CODE_RUNTIME)
            end++;
        if (end < depth || !keeps_top)
            fold_runtime(folder, i, end);
        else
            while (i < end)
                push(folder, *frame_at(folder, i++));
    }
}

ClewStackSample *clew_stack_sample_fold(const ClewStackSample *sample) {
    ClewStackSample *folded = clew_stack_sample_new();
    g_array_append_vals(folded->notes, sample->notes->data, sample->notes->len);
    for (guint i = 0; i < sample->threads->len; i++) {
        ClewThreadStack thread = g_array_index(sample->threads, ClewThreadStack, i);
        g_autoptr(GArray) path = clew_stack_path(sample->stacks, thread.stack);
        Folder folder = {sample->stacks, folded->stacks, path};
        fold(&folder, thread.has_faulted);
        thread.stack = folder.folded;
        if (folder.runs_more_than_runtime || thread.thread == 0 || thread.has_faulted ||
            clew_frame_mpi_function(clew_stack_top(folded->stacks, thread.stack)))
            g_array_append_val(folded->threads, thread);
    }
    return folded;
}
