/* Where each version of CPython keeps what a stack is made of. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Offsets in bytes. Those marked "or 0" are 0 in a version that has no such field. */
typedef enum {
    CLEW_PY_THREAD_C_FRAME, /* or 0; what then holds the current frame */
    CLEW_PY_THREAD_FRAME,
    CLEW_PY_FRAME_CALLER,
    CLEW_PY_FRAME_CODE,
    CLEW_PY_FRAME_INSTRUCTION,
    CLEW_PY_FRAME_IS_ENTRY, /* or 0 */
    CLEW_PY_FRAME_OWNER,    /* or 0; tells the stand-ins for native frames */
    CLEW_PY_FRAME_COPY,     /* or 0; which copy of the bytecode the thread runs */
    CLEW_PY_CODE_FILE,
    CLEW_PY_CODE_NAME,
    CLEW_PY_CODE_FIRST_LINE,
    CLEW_PY_CODE_LINES,
    CLEW_PY_CODE_BYTECODE, /* or 0; an instruction is then a number and not a pointer */
    CLEW_PY_CODE_COPIES,   /* or 0 */
    CLEW_PY_OBJECT_TYPE,
    CLEW_PY_OBJECT_LENGTH, /* of bytes and of strings */
    CLEW_PY_BYTES_DATA,
    CLEW_PY_STRING_STATE,
    CLEW_PY_STRING_DATA, /* of a string that is all ASCII */
    CLEW_PY_N_FIELDS,
} ClewPythonField;

typedef struct {
    int version; /* 11 for 3.11 */
    int string_kind_bit;
    uint16_t at[CLEW_PY_N_FIELDS];
} ClewPythonLayout;

/* `runtime` is the interpreter's _PyRuntime. Fails for a version that is not known. */
bool clew_python_layout(int version, const void *runtime, ClewPythonLayout *layout);
