#include "stacks/callers.h"

#include "python/frames.h"
#include "stream/modules.h"
#include "stream/writer.h"

static ClewTable callers;

/* The tracer's lock guards these, which a thread's small stack might not hold. */
static ClewPythonFrame script_frames[CLEW_DEEPEST_STACK];
static ClewPythonLine script_line;

static uint64_t mix_in(uint64_t digest, const ClewPythonFrame *frame) {
    digest = clew_hash_word(digest, clew_python_identity(frame));
    return clew_hash_word(digest, (uint64_t)frame->instruction);
}

uint64_t clew_digest_python_frames(void) {
    size_t n = clew_python_frames(script_frames, CLEW_DEEPEST_STACK);
    uint64_t digest = 0;
    for (size_t i = 0; i < n; i++)
        digest = mix_in(digest, &script_frames[i]);
    return digest;
}

static ClewEntry *find_frame(uint32_t caller, uint64_t key) {
    return clew_table_get(&callers, key, (const void *)((uintptr_t)caller + 1));
}

static uint32_t define_native(uint32_t caller, uintptr_t return_address) {
    ClewEntry *entry = find_frame(caller, return_address);
    if (entry->is_defined)
        return entry->number + 1;
    ClewPlace place = clew_place((const void *)return_address);
    uint8_t *out = clew_writer_begin(3 * CLEW_NUMBER_BYTES);
    if (out)
        clew_writer_finish(CLEW_RECORD_CALLER,
                           clew_put(clew_put(clew_put(out, caller), place.holder), place.offset));
    return clew_table_define(&callers, entry)->number + 1;
}

static uint32_t define_script(uint32_t caller, const ClewPythonFrame *frame) {
    ClewEntry *entry = find_frame(caller, mix_in(0, frame));
    if (entry->is_defined)
        return entry->number + 1;
    clew_python_describe(frame, &script_line);
    uint8_t *out = clew_writer_begin(2 * CLEW_NUMBER_BYTES + clew_text_room(script_line.function) +
                                     clew_text_room(script_line.file));
    if (out) {
        out = clew_put(clew_put(out, caller), (uint64_t)script_line.line);
        clew_writer_finish(
            CLEW_RECORD_SCRIPT_CALLER,
            clew_put_text(clew_put_text(out, script_line.function), script_line.file));
    }
    return clew_table_define(&callers, entry)->number + 1;
}

/* Sets where the Python frames of each native frame start, and at the end where the last stop. */
static void share_out(const ClewUnwound *stack, size_t *starts) {
    size_t n = stack->is_interpreted ? clew_python_frames(script_frames, CLEW_DEEPEST_STACK) : 0;
    size_t next = 0;
    for (size_t i = 0; i < stack->n_frames; i++) {
        starts[i] = next;
        for (bool has_all = !stack->frames[i].is_evaluator; !has_all && next < n;)
            has_all = script_frames[next++].is_entry;
    }
    starts[stack->n_frames] = next;
}

uint32_t clew_define_callers(const ClewUnwound *stack) {
    static size_t starts[CLEW_DEEPEST_STACK + 1];
    uint32_t top = 0;
    share_out(stack, starts);
    for (size_t i = stack->n_frames; i-- > 0;) {
        if (starts[i] == starts[i + 1])
            top = define_native(top, stack->frames[i].return_address);
        for (size_t script = starts[i + 1]; script-- > starts[i];)
            top = define_script(top, &script_frames[script]);
    }
    return top;
}

uint32_t clew_count_callers(void) {
    return callers.n_numbers;
}
