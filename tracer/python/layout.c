#include "python/layout.h"

#include <string.h>

enum { OLDEST = 8, FIRST_TO_DESCRIBE_ITSELF = 13, NEWEST = 14 };

/* For 64 bits. From 3.13 on, a number says where in _Py_DebugOffsets the offset is to be found. */
// clang-format off
static const uint16_t offsets[CLEW_PY_N_FIELDS][NEWEST - OLDEST + 1] = {
    /*                             3.8  3.9 3.10 3.11 3.12 3.13 3.14 */
    [CLEW_PY_THREAD_C_FRAME]    = {  0,   0,   0,  56,  56,   0,   0},
    [CLEW_PY_THREAD_FRAME]      = { 24,  24,  24,   8,   0, 184, 208},
    [CLEW_PY_FRAME_CALLER]      = { 24,  24,  24,  48,   8, 232, 256},
    [CLEW_PY_FRAME_CODE]        = { 32,  32,  32,  32,   0, 240, 264},
    [CLEW_PY_FRAME_INSTRUCTION] = {104, 104,  96,  56,  56, 248, 272},
    [CLEW_PY_FRAME_IS_ENTRY]    = {  0,   0,   0,  68,   0,   0,   0},
    [CLEW_PY_FRAME_OWNER]       = {  0,   0,   0,   0,  70, 264, 288},
    [CLEW_PY_FRAME_COPY]        = {  0,   0,   0,   0,   0,   0, 304},
    [CLEW_PY_CODE_FILE]         = {104, 104, 104, 112, 112, 280, 320},
    [CLEW_PY_CODE_NAME]         = {112, 112, 112, 120, 120, 288, 328},
    [CLEW_PY_CODE_FIRST_LINE]   = { 40,  40,  40,  72,  68, 312, 352},
    [CLEW_PY_CODE_LINES]        = {120, 120, 120, 136, 136, 304, 344},
    [CLEW_PY_CODE_BYTECODE]     = {  0,   0,   0, 184, 192, 344, 384},
    [CLEW_PY_CODE_COPIES]       = {  0,   0,   0,   0,   0,   0, 392},
    [CLEW_PY_OBJECT_TYPE]       = {  8,   8,   8,   8,   8, 360, 408},
    [CLEW_PY_OBJECT_LENGTH]     = { 16,  16,  16,  16,  16, 520, 600},
    [CLEW_PY_BYTES_DATA]        = { 32,  32,  32,  32,  32, 528, 608},
    [CLEW_PY_STRING_STATE]      = { 32,  32,  32,  32,  32, 544, 624},
    [CLEW_PY_STRING_DATA]       = { 48,  48,  48,  48,  40, 560, 640},
};
// clang-format on

/* The start of _PyRuntime. */
typedef struct {
    char cookie[8];
    uint64_t version;
    uint64_t is_free_threaded;
} DebugOffsets;

static bool look_up_offsets(const DebugOffsets *described, ClewPythonLayout *layout) {
    enum { LARGEST_PLAUSIBLE = 1024 };
    if (!described || memcmp(described->cookie, "xdebugpy", sizeof described->cookie) != 0)
        return false;
    for (int field = 0; field < CLEW_PY_N_FIELDS; field++) {
        if (!layout->at[field])
            continue;
        uint64_t offset = *(const uint64_t *)((const char *)described + layout->at[field]);
        if (offset > LARGEST_PLAUSIBLE)
            return false;
        layout->at[field] = (uint16_t)offset;
    }
    /* There, the bits before the kind have a byte to themselves. */
    if (described->is_free_threaded && layout->version >= 14)
        layout->string_kind_bit = 8;
    return true;
}

bool clew_python_layout(int version, const void *runtime, ClewPythonLayout *layout) {
    if (version < OLDEST || version > NEWEST || sizeof(void *) != 8 ||
        __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        return false;
    *layout = (ClewPythonLayout){version, .string_kind_bit = 2};
    for (int field = 0; field < CLEW_PY_N_FIELDS; field++)
        layout->at[field] = offsets[field][version - OLDEST];
    return version < FIRST_TO_DESCRIBE_ITSELF || look_up_offsets(runtime, layout);
}
