#include "base/stacks.h"

#include <string.h>

ClewStacks *clew_stacks_new(void) {
    ClewStacks *stacks = g_new(ClewStacks, 1);
    stacks->frames = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(ClewStackFrame)), 1);
    stacks->index =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    return stacks;
}

void clew_stacks_free(ClewStacks *stacks) {
    g_array_unref(stacks->frames);
    g_hash_table_unref(stacks->index);
    g_free(stacks);
}

ClewStack clew_stacks_push(ClewStacks *stacks, ClewStackFrame frame) {
    g_autoptr(GBytes) key = g_bytes_new(&frame, offsetof(ClewStackFrame, module));
    ClewStack stack = GPOINTER_TO_UINT(g_hash_table_lookup(stacks->index, key));
    if (stack == CLEW_NO_STACK) {
        stack = g_array_append_val(stacks->frames, frame)->len - 1;
        g_hash_table_insert(stacks->index, g_steal_pointer(&key), GUINT_TO_POINTER(stack));
    }
    return stack;
}

GArray *clew_stack_frames(const ClewStacks *stacks, ClewStack stack) {
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(ClewStackFrame));
    for (; stack != CLEW_NO_STACK; stack = clew_stack_caller(stacks, stack))
        g_array_append_vals(frames, clew_stack_top(stacks, stack), 1);
    return frames;
}

ClewStack clew_stacks_copy(ClewStacks *to, const ClewStacks *from, ClewStack stack) {
    g_autoptr(GArray) frames = clew_stack_frames(from, stack);
    ClewStack copy = CLEW_NO_STACK;
    for (guint i = frames->len; i > 0; i--) {
        ClewStackFrame frame = g_array_index(frames, ClewStackFrame, i - 1);
        frame.caller = copy;
        copy = clew_stacks_push(to, frame);
    }
    return copy;
}

ClewStack clew_stack_site(const ClewStacks *stacks, ClewStack stack) {
    ClewStack without_line = CLEW_NO_STACK;
    for (ClewStack at = stack; at != CLEW_NO_STACK; at = clew_stack_caller(stacks, at)) {
        const ClewStackFrame *frame = clew_stack_top(stacks, at);
        if (frame->owner == CLEW_CODE_PROGRAM && frame->file)
            return at;
        if (frame->owner != CLEW_CODE_RUNTIME && without_line == CLEW_NO_STACK)
            without_line = at;
    }
    return without_line != CLEW_NO_STACK ? without_line : stack;
}

void clew_append_frame(GString *out, const ClewStackFrame *frame) {
    if (frame->function && frame->file)
        g_string_append_printf(out, "%s at ", clew_quark_text(frame->function));
    g_string_append(out, clew_quark_text(frame->place));
}

guint32 clew_line_of_site(const char *site) {
    const char *colon = strrchr(site, ':');
    guint64 line = 0;
    if (colon && colon > site && colon[1] != '0' && !strchr(site, '/'))
        g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXINT32, &line, NULL);
    return (guint32)line;
}

ClewStackFrame clew_frame_of_site(ClewQuark function, ClewQuark site) {
    const char *text = clew_quark_text(site);
    guint32 line = clew_line_of_site(text);
    g_autofree char *file = line ? g_strndup(text, (gsize)(strrchr(text, ':') - text)) : NULL;
    return (ClewStackFrame){
        .function = function, .file = clew_intern(file), .line = line, .place = site};
}
