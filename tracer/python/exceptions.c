/* The interpreter announces an uncaught exception to its audit hooks just before it calls
 * sys.excepthook, which may abort. A hook in C is one that the script cannot see or replace. */
#include "python/exceptions.h"

#include "mpi/calls.h"
#include "python/frames.h"
#include "python/objects.h"
#include "stream/clock.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum {
    TYPE_BYTES = 128,
    MESSAGE_BYTES = 512,
    FRAME_BYTES = sizeof(ClewPythonLine) + 4 * CLEW_NUMBER_BYTES,
    MOST_FRAMES = 64,
    /* A stream that has stopped has little room left. */
    RECORD_BYTES = 8192,
    RECORD_BYTES_AFTER_STOP = 1024,
};

typedef struct Object Object;
typedef int AuditHook(const char *event, Object *arguments, void *data);

/* The interpreter's public functions. All but the first two need the GIL. */
#define EACH_FUNCTION(row)                                                                         \
    row(int, Py_IsInitialized, (void)) row(int, Py_AddPendingCall, (int (*)(void *), void *))      \
        row(int, PySys_AddAuditHook, (AuditHook *, void *))                                        \
            row(Object *, PySys_GetObject, (const char *)) row(Object *, PyTuple_GetItem,          \
                                                               (Object *, ssize_t))                \
                row(Object *, PyObject_GetAttrString, (Object *, const char *))                    \
                    row(Object *, PyObject_Str, (Object *)) row(long, PyLong_AsLong, (Object *))   \
                        row(int, PyErr_GivenExceptionMatches, (Object *, Object *))                \
                            row(void, PyErr_Clear, (void)) row(void, Py_DecRef, (Object *))

// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): they are declarations
#define DECLARE(Result, name, parameters) static Result(*name) parameters;
EACH_FUNCTION(DECLARE)
static Object **PyExc_KeyboardInterrupt;
// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)

static void release(Object **object) {
    Py_DecRef(*object);
}

#define OWNED __attribute__((cleanup(release)))

/* NULL, and no error, if there is none. */
static Object *attribute(Object *object, const char *name) {
    Object *value = object ? PyObject_GetAttrString(object, name) : NULL;
    PyErr_Clear();
    return value;
}

static long number_attribute(Object *object, const char *name) {
    OWNED Object *value = attribute(object, name);
    long number = value ? PyLong_AsLong(value) : 0;
    PyErr_Clear();
    return number > 0 ? number : 0;
}

static uint8_t *put_string(uint8_t *out, Object *object, size_t room,
                           void (*copy)(ClewPythonArray, char *, size_t)) {
    char text[MESSAGE_BYTES + sizeof(ClewPythonLine)];
    OWNED Object *string = object ? PyObject_Str(object) : NULL;
    PyErr_Clear();
    copy(clew_python_string(&(ClewPythonReader){clew_python()}, string), text, room);
    return clew_put_text(out, text);
}

static uint8_t *put_frame(uint8_t *out, Object *traceback) {
    ClewPythonLine line;
    OWNED Object *frame = attribute(traceback, "tb_frame");
    OWNED Object *code = attribute(frame, "f_code");
    OWNED Object *function = attribute(code, "co_name");
    OWNED Object *file = attribute(code, "co_filename");
    out = clew_put(out, (uint64_t)number_attribute(traceback, "tb_lineno"));
    out = put_string(out, function, sizeof line.function, clew_python_copy_start);
    out = put_string(out, file, sizeof line.file, clew_python_copy_end);
    return clew_put(out, 0); /* its owner follows from the path */
}

/* A traceback leads inwards, and ends in None. It keeps its entries alive. */
static uint8_t *put_frames(uint8_t *out, const uint8_t *end, Object *traceback) {
    Object *entries[MOST_FRAMES];
    size_t count = 0;
    for (Object *next; (next = attribute(traceback, "tb_next")); traceback = next) {
        entries[count++ % MOST_FRAMES] = traceback;
        Py_DecRef(next);
    }
    for (size_t i = 1; i <= count && i <= MOST_FRAMES; i++) {
        uint8_t *after = put_frame(out, entries[(count - i) % MOST_FRAMES]);
        if (after > end)
            break;
        out = after;
    }
    return out;
}

static void write_exception(Object *type, Object *value, Object *traceback) {
    static uint8_t body[RECORD_BYTES + FRAME_BYTES];
    OWNED Object *name = attribute(type, "__name__");
    uint8_t *out = clew_put(body, clew_nanoseconds());
    out = clew_put(out, PyErr_GivenExceptionMatches(type, *PyExc_KeyboardInterrupt) != 0);
    out = put_string(out, name, TYPE_BYTES, clew_python_copy_start);
    out = put_string(out, value, MESSAGE_BYTES, clew_python_copy_start);
    out = put_frames(
        out, body + (clew_writer.header->stop ? RECORD_BYTES_AFTER_STOP : RECORD_BYTES), traceback);
    if (!clew_lock())
        return;
    clew_writer_add_lasting(CLEW_RECORD_EXCEPTION, body, (size_t)(out - body));
    clew_unlock();
}

/* Extensions print exceptions that end nothing, and so does a prompt. */
static bool ends_program(void) {
    return gettid() == getpid() && clew_python_frames(&(ClewPythonFrame){0}, 1) == 0 &&
           !clew_python()->is_finalizing() && !PySys_GetObject("ps1") &&
           !number_attribute(PySys_GetObject("flags"), "inspect");
}

/* The arguments are the script's hook and what that gets. A forked child has no stream. */
static int audit(const char *event, Object *arguments, void *unused) {
    (void)unused;
    if (strcmp(event, "sys.excepthook") != 0 || !clew_writer.state || !ends_program())
        return 0;
    Object *traceback = PyTuple_GetItem(arguments, 3);
    if (traceback)
        write_exception(PyTuple_GetItem(arguments, 1), PyTuple_GetItem(arguments, 2), traceback);
    PyErr_Clear();
    return 0;
}

static int add_hook(void *unused) {
    if (PySys_AddAuditHook(audit, unused) != 0)
        PyErr_Clear();
    return 0;
}

static bool look_up_functions(void *library) {
    bool has_all = (PyExc_KeyboardInterrupt = dlsym(library, "PyExc_KeyboardInterrupt"));
#define LOOK_UP(Result, name, parameters) has_all &= ((name) = dlsym(library, #name)) != NULL;
    EACH_FUNCTION(LOOK_UP)
    return has_all;
}

static bool is_python_program(void) {
    char path[PATH_MAX] = "";
    return readlink("/proc/self/exe", path, sizeof path - 1) > 0 &&
           (strncmp(basename(path), "python", strlen("python")) == 0 ||
            strncmp(basename(path), "platform-python", strlen("platform-python")) == 0);
}

/* The caller may not have the GIL, so the interpreter is left to add the hook when it has. */
void clew_watch_python_exceptions(void) {
    if (is_python_program() && clew_python_find() && look_up_functions(clew_python()->library) &&
        Py_IsInitialized())
        Py_AddPendingCall(add_hook, NULL);
}
