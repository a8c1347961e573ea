#include "python/frames.h"

#include "python/lines.h"
#include "stream/table.h"

/* A thread gives up the GIL only where its frames are in order, and nobody else frees them before
 * the interpreter ends. So the usual case, a call from mpi4py, costs no system call. */
static ClewPythonReader begin_reading(const ClewPython *python) {
    return (ClewPythonReader){python, python->is_finalizing() || python->has_gil()};
}

static const void *current_frame(ClewPythonReader *reader, const void *thread) {
    if (reader->python->layout.at[CLEW_PY_THREAD_C_FRAME])
        thread = clew_python_pointer(reader, thread, CLEW_PY_THREAD_C_FRAME);
    return clew_python_pointer(reader, thread, CLEW_PY_THREAD_FRAME);
}

/* From 3.12 on, each native call of the evaluator puts a stand-in below its first frame. */
static bool is_stand_in(ClewPythonReader *reader, const void *frame) {
    enum { FIRST_NATIVE_OWNER = 3 };
    return reader->python->layout.at[CLEW_PY_FRAME_OWNER] &&
           clew_python_field(reader, frame, CLEW_PY_FRAME_OWNER, 1) >= FIRST_NATIVE_OWNER;
}

static bool is_entry(ClewPythonReader *reader, const void *frame) {
    const ClewPythonLayout *layout = &reader->python->layout;
    if (layout->at[CLEW_PY_FRAME_IS_ENTRY])
        return clew_python_field(reader, frame, CLEW_PY_FRAME_IS_ENTRY, 1);
    return !layout->at[CLEW_PY_FRAME_OWNER];
}

/* The reference may have flags in its low bits. */
static const void *code_of(ClewPythonReader *reader, const void *frame) {
    uintptr_t reference = (uintptr_t)clew_python_pointer(reader, frame, CLEW_PY_FRAME_CODE);
    const void *code = (const void *)(reference - reference % sizeof(void *));
    const void *type = clew_python_pointer(reader, code, CLEW_PY_OBJECT_TYPE);
    return type == reader->python->code_type ? code : NULL;
}

/* The frame that checks what __init__ returns is the interpreter's own, and has no file. */
static bool is_hidden(ClewPythonReader *reader, const void *code) {
    return reader->python->layout.version >= 13 &&
           clew_python_pointer(reader, code, CLEW_PY_CODE_FILE) ==
               clew_python_pointer(reader, code, CLEW_PY_CODE_NAME);
}

/* Without a GIL, each thread has a copy of the bytecode. The copies follow their count. */
static uintptr_t bytecode_of(ClewPythonReader *reader, const void *frame, const void *code) {
    const ClewPythonLayout *layout = &reader->python->layout;
    if (!layout->at[CLEW_PY_CODE_COPIES])
        return (uintptr_t)code + layout->at[CLEW_PY_CODE_BYTECODE];
    const void *copies = clew_python_pointer(reader, code, CLEW_PY_CODE_COPIES);
    size_t copy = clew_python_field(reader, frame, CLEW_PY_FRAME_COPY, 4);
    return clew_python_number(reader, copies, (1 + copy) * sizeof(void *), sizeof(void *));
}

static int instruction_of(ClewPythonReader *reader, const void *frame, const void *code) {
    const ClewPythonLayout *layout = &reader->python->layout;
    if (layout->at[CLEW_PY_CODE_BYTECODE])
        return (int)((uintptr_t)clew_python_pointer(reader, frame, CLEW_PY_FRAME_INSTRUCTION) -
                     bytecode_of(reader, frame, code));
    uint64_t number = clew_python_field(reader, frame, CLEW_PY_FRAME_INSTRUCTION, 4);
    return (int)(layout->version == 10 ? 2 * number : number);
}

static size_t read_frames(ClewPythonReader reader, const void *thread, ClewPythonFrame *frames,
                          size_t room) {
    enum { MOST_HIDDEN_IN_A_ROW = 64 }; /* a half-made frame may lead in a circle */
    size_t count = 0;
    int n_hidden = 0;
    for (const void *frame = current_frame(&reader, thread);
         frame && n_hidden++ < MOST_HIDDEN_IN_A_ROW;
         frame = clew_python_pointer(&reader, frame, CLEW_PY_FRAME_CALLER)) {
        if (is_stand_in(&reader, frame)) {
            if (count > 0)
                frames[count - 1].is_entry = true;
            continue;
        }
        const void *code = code_of(&reader, frame);
        if (!code || is_hidden(&reader, code))
            continue;
        if (count == room)
            break;
        frames[count++] =
            (ClewPythonFrame){code, instruction_of(&reader, frame, code), is_entry(&reader, frame)};
        n_hidden = 0;
    }
    return count;
}

size_t clew_python_frames(ClewPythonFrame *frames, size_t room) {
    const ClewPython *python = clew_python();
    const void *thread = python ? python->this_thread() : NULL;
    return thread ? read_frames(begin_reading(python), thread, frames, room) : 0;
}

size_t clew_python_frames_of(const void *thread, ClewPythonFrame *frames, size_t room) {
    return read_frames((ClewPythonReader){clew_python(), true}, thread, frames, room);
}

typedef struct {
    ClewPythonArray function, file, lines;
    int first_line;
} Code;

static Code read_code(const void *code) {
    ClewPythonReader reader = begin_reading(clew_python());
    return (Code){
        clew_python_string(&reader, clew_python_pointer(&reader, code, CLEW_PY_CODE_NAME)),
        clew_python_string(&reader, clew_python_pointer(&reader, code, CLEW_PY_CODE_FILE)),
        clew_python_bytes(&reader, clew_python_pointer(&reader, code, CLEW_PY_CODE_LINES)),
        (int)clew_python_field(&reader, code, CLEW_PY_CODE_FIRST_LINE, 4),
    };
}

void clew_python_describe(const ClewPythonFrame *frame, ClewPythonLine *line) {
    Code code = read_code(frame->code);
    clew_python_copy_start(code.function, line->function, sizeof line->function);
    clew_python_copy_end(code.file, line->file, sizeof line->file);
    line->line = clew_python_line_at(clew_python()->layout.version, code.lines, code.first_line,
                                     frame->instruction);
}

/* A long array counts by its length and its two ends. */
static uint64_t mix_array(uint64_t hash, ClewPythonArray array) {
    enum { END_BYTES = 128 };
    size_t size = array.length * array.width;
    uint64_t word = 0;
    if (size < sizeof word) {
        for (size_t i = 0; i < size; i++)
            word = word << 8 | array.data[i];
        return clew_hash_word(hash + size, word);
    }
    for (size_t i = 0; i + sizeof word < size; i += sizeof word) {
        if (i == END_BYTES && size > 2 * END_BYTES)
            i = size - END_BYTES;
        __builtin_memcpy(&word, array.data + i, sizeof word);
        hash = clew_hash_word(hash, word);
    }
    __builtin_memcpy(&word, array.data + size - sizeof word, sizeof word);
    return clew_hash_word(hash + size, word);
}

uint64_t clew_python_identity(const ClewPythonFrame *frame) {
    Code code = read_code(frame->code);
    uint64_t hash =
        clew_hash_word(0, (uint64_t)code.first_line << 32 | (uint32_t)frame->instruction);
    return mix_array(mix_array(mix_array(hash, code.function), code.file), code.lines);
}
