#include "stacks/python.h"

#include "formats/bundle/sites.h"
#include "python/layout.h"
#include "python/lines.h"
#include "symbols/owners.h"

#include <string.h>
#include <sys/uio.h>

/* The bounds also end a walk that goes in a circle. */
enum { MOST_THREADS = 4096, MOST_FRAMES = 4096, LONGEST_ARRAY = 1 << 20, POINTER = 8 };

/* The way from _PyRuntime to each thread, which a process needs only for another's threads. */
typedef struct {
    guint64 main_interpreter;
    guint64 first_thread;
    guint64 next_thread;
    guint64 thread_id; /* or 0 */
} ThreadList;

struct ClewInterpreter {
    int pid;
    guint64 runtime;
    guint64 code_type;
    ClewPythonLayout layout;
    ThreadList threads;
};

static gboolean read_memory(const ClewInterpreter *python, guint64 address, void *to, gsize size) {
    struct iovec here = {to, size};
    struct iovec there = {GSIZE_TO_POINTER(address), size};
    return process_vm_readv(python->pid, &here, 1, &there, 1, 0) == (gssize)size;
}

/* 0 if it cannot be read. */
static guint64 number_at(const ClewInterpreter *python, guint64 address, gsize size) {
    guint64 number = 0;
    return read_memory(python, address, &number, size) ? number : 0;
}

static guint64 field_of(const ClewInterpreter *python, guint64 object, ClewPythonField field,
                        gsize size) {
    return number_at(python, object + python->layout.at[field], size);
}

/* From 3.13 on, _PyRuntime begins with a table of offsets. */
static ThreadList find_thread_list(int version, const guint64 *table) {
    enum { INTERPRETERS = 5, THREADS = 9, NEXT_IN_3_13 = 21, NEXT_IN_3_14 = 24, NEXT_TO_ID = 4 };
    if (version < 11)
        return (ThreadList){40, 8, 8};
    if (version < 13)
        return version == 11 ? (ThreadList){48, 16, 8, 160} : (ThreadList){48, 72, 8, 144};
    int next = version == 13 ? NEXT_IN_3_13 : NEXT_IN_3_14;
    return (ThreadList){table[INTERPRETERS] + POINTER, table[THREADS], table[next],
                        table[next + NEXT_TO_ID]};
}

static guint64 find_symbol(Dwfl_Module *module, const char *wanted) {
    for (int i = dwfl_module_getsymtab(module); i-- > 0;) {
        GElf_Addr address;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(module, i, &(GElf_Sym){0}, &address, &section, NULL, NULL);
        if (g_strcmp0(name, wanted) == 0 && section != SHN_UNDEF)
            return address;
    }
    return 0;
}

ClewInterpreter *clew_interpreter_find(Dwfl_Module *module, int pid) {
    const char *path = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    const char *name = strstr(basename(path), "python3.");
    if (!name || clew_owner_of_module(path) != CLEW_CODE_RUNTIME ||
        find_symbol(module, "_Py_NegativeRefcount")) /* a debug build has other layouts */
        return NULL;
    int version = (int)g_ascii_strtoll(name + strlen("python3."), NULL, 10);
    ClewInterpreter python = {pid, find_symbol(module, "_PyRuntime"),
                              find_symbol(module, "PyCode_Type")};
    guint64 table[128] = {0};
    read_memory(&python, python.runtime, table, sizeof table);
    if (!python.runtime || !clew_python_layout(version, table, &python.layout))
        return NULL;
    python.threads = find_thread_list(version, table);
    return g_memdup2(&python, sizeof python);
}

/* The main thread is the oldest, and so the last. */
static guint64 find_thread(const ClewInterpreter *python, int id) {
    const ThreadList *list = &python->threads;
    guint64 interpreter = number_at(python, python->runtime + list->main_interpreter, POINTER);
    guint64 thread = number_at(python, interpreter + list->first_thread, POINTER);
    for (int i = 0; thread && i < MOST_THREADS; i++) {
        guint64 next = number_at(python, thread + list->next_thread, POINTER);
        if (list->thread_id ? number_at(python, thread + list->thread_id, POINTER) == (guint64)id
                            : !next && id == python->pid)
            return thread;
        thread = next;
    }
    return 0;
}

/* The characters or bytes that follow an object. Free `data`. */
static ClewPythonArray read_array(const ClewInterpreter *python, guint64 object, gsize offset,
                                  gsize width) {
    gsize length = MIN(field_of(python, object, CLEW_PY_OBJECT_LENGTH, POINTER), LONGEST_ARRAY);
    guint8 *data = g_malloc(length * width);
    return (ClewPythonArray){
        data, read_memory(python, object + offset, data, length * width) ? length : 0, width};
}

static char *read_string(const ClewInterpreter *python, guint64 code, ClewPythonField field) {
    enum { WIDTH = 7, COMPACT = 8, ASCII = 16 };
    const ClewPythonLayout *layout = &python->layout;
    guint64 object = field_of(python, code, field, POINTER);
    guint64 state = field_of(python, object, CLEW_PY_STRING_STATE, 4) >> layout->string_kind_bit;
    gsize header = state & ASCII ? 0 : (layout->version < 12 ? 3U : 2U) * POINTER;
    ClewPythonArray array = read_array(python, object, layout->at[CLEW_PY_STRING_DATA] + header,
                                       MIN(state & WIDTH, sizeof(gunichar)));
    GString *text = g_string_new(NULL);
    for (gsize i = 0; state & COMPACT && array.width > 0 && i < array.length; i++) {
        gunichar character = 0;
        memcpy(&character, array.data + i * array.width, array.width);
        g_string_append_unichar(text, g_unichar_validate(character) ? character : 0xfffd);
    }
    g_free((gpointer)array.data);
    return g_string_free(text, FALSE);
}

/* In bytes. Without a GIL, each thread runs a copy of the bytecode. */
static int instruction_of(const ClewInterpreter *python, guint64 frame, guint64 code) {
    const ClewPythonLayout *layout = &python->layout;
    if (!layout->at[CLEW_PY_CODE_BYTECODE])
        return (int)(field_of(python, frame, CLEW_PY_FRAME_INSTRUCTION, 4)
                     << (layout->version == 10));
    guint64 start = code + layout->at[CLEW_PY_CODE_BYTECODE];
    if (layout->at[CLEW_PY_CODE_COPIES]) {
        guint64 copies = field_of(python, code, CLEW_PY_CODE_COPIES, POINTER);
        start = number_at(python,
                          copies + (1 + field_of(python, frame, CLEW_PY_FRAME_COPY, 4)) * POINTER,
                          POINTER);
    }
    return (int)(field_of(python, frame, CLEW_PY_FRAME_INSTRUCTION, POINTER) - start);
}

static guint32 line_of(const ClewInterpreter *python, guint64 frame, guint64 code) {
    ClewPythonArray table = read_array(python, field_of(python, code, CLEW_PY_CODE_LINES, POINTER),
                                       python->layout.at[CLEW_PY_BYTES_DATA], 1);
    int first = (int)field_of(python, code, CLEW_PY_CODE_FIRST_LINE, 4);
    int line = clew_python_line_at(python->layout.version, table, first,
                                   instruction_of(python, frame, code));
    g_free((gpointer)table.data);
    return (guint32)(line ? line : first);
}

static void add_frame(GArray *frames, const ClewInterpreter *python, guint64 frame) {
    const guint16 *at = python->layout.at;
    guint64 code = field_of(python, frame, CLEW_PY_FRAME_CODE, POINTER) / POINTER * POINTER;
    if (field_of(python, code, CLEW_PY_OBJECT_TYPE, POINTER) != python->code_type)
        return;
    g_autofree char *function = read_string(python, code, CLEW_PY_CODE_NAME);
    g_autofree char *path = read_string(python, code, CLEW_PY_CODE_FILE);
    if (g_str_equal(function, path)) /* one of the interpreter's own */
        return;
    ClewScriptFrame named = {
        clew_script_frame(function, path, line_of(python, frame, code)), clew_intern(path),
        at[CLEW_PY_FRAME_IS_ENTRY] ? field_of(python, frame, CLEW_PY_FRAME_IS_ENTRY, 1) != 0
                                   : !at[CLEW_PY_FRAME_OWNER]};
    g_array_append_val(frames, named);
}

GArray *clew_interpreter_frames(const ClewInterpreter *python, int thread) {
    /* From 3.12 on, a native call of the evaluator puts a stand-in below its first frame. */
    enum { FIRST_NATIVE_OWNER = 3 };
    const guint16 *at = python->layout.at;
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(ClewScriptFrame));
    guint64 holder = find_thread(python, thread);
    if (at[CLEW_PY_THREAD_C_FRAME])
        holder = field_of(python, holder, CLEW_PY_THREAD_C_FRAME, POINTER);
    guint64 frame = field_of(python, holder, CLEW_PY_THREAD_FRAME, POINTER);
    for (int i = 0; frame && i < MOST_FRAMES; i++) {
        if (!at[CLEW_PY_FRAME_OWNER] ||
            field_of(python, frame, CLEW_PY_FRAME_OWNER, 1) < FIRST_NATIVE_OWNER)
            add_frame(frames, python, frame);
        else if (frames->len > 0)
            g_array_index(frames, ClewScriptFrame, frames->len - 1).is_entry = TRUE;
        frame = field_of(python, frame, CLEW_PY_FRAME_CALLER, POINTER);
    }
    return frames;
}
