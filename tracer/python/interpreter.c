#include "python/interpreter.h"

#include "python/frames.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#define EVALUATOR "_PyEval_EvalFrameDefault"

static const ClewPython *found;

const ClewPython *clew_python(void) {
    return __atomic_load_n(&found, __ATOMIC_ACQUIRE);
}

bool clew_python_is_evaluator(uintptr_t function_start) {
    const ClewPython *python = clew_python();
    return python && function_start &&
           (function_start == python->evaluator || function_start == python->cold_evaluator);
}

/* Where an x86 jump with 32 bits of distance would lead, if these bytes were one. */
static const uint8_t *jump_target(const uint8_t *code) {
    int opcode_bytes = code[0] == 0xe9 ? 1 : code[0] == 0x0f && code[1] >> 4 == 8 ? 2 : 0;
    int32_t distance;
    memcpy(&distance, code + opcode_bytes, sizeof distance);
    return opcode_bytes ? code + opcode_bytes + sizeof distance + distance : NULL;
}

/* On x86, GCC moves a function's rare paths to a part that unwinds as a function of its own, and
 * has no name once the file is stripped. Most jumps that leave the function lead there. */
static uintptr_t find_cold_part(const uint8_t *function) {
    enum { LONGEST_JUMP = 6, FEWEST_VOTES = 16 };
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    if (!dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
        return 0;
    const uint8_t *end = function + symbol->st_size;
    const void *leader = NULL;
    int votes = 0;
    for (const uint8_t *code = function; code + LONGEST_JUMP <= end; code++) {
        const uint8_t *target = jump_target(code);
        if (!target || (target >= function && target < end))
            continue;
        const void *part = _Unwind_FindEnclosingFunction((void *)(target + 1));
        if (!part)
            continue;
        if (votes == 0)
            leader = part;
        votes += part == leader ? 1 : -1;
    }
    return votes >= FEWEST_VOTES ? (uintptr_t)leader : 0;
}

/* 11 for "3.11.2 (main, ...". Layouts still change in alphas and betas, which give 0. */
static int read_version(const char *text) {
    char *rest;
    if (strncmp(text, "3.", 2) != 0)
        return 0;
    long version = strtol(text + 2, &rest, 10);
    rest += strspn(rest, ".0123456789");
    return *rest == 'a' || *rest == 'b' ? 0 : (int)version;
}

static bool is_debug_build(void *library) {
    return dlsym(library, "_Py_NegativeRefcount") || dlsym(library, "PyModule_Create2TraceRefs");
}

static bool examine(void *library, ClewPython *python) {
    const char *(*get_version)(void) = dlsym(library, "Py_GetVersion");
    const void *evaluator = dlsym(library, EVALUATOR);
    if (!get_version || !evaluator || is_debug_build(library))
        return false;
    int version = read_version(get_version());
    *python = (ClewPython){
        .library = library,
        .evaluator = (uintptr_t)evaluator,
        .cold_evaluator = find_cold_part(evaluator),
        .code_type = dlsym(library, "PyCode_Type"),
        .bytes_type = dlsym(library, "PyBytes_Type"),
        .this_thread = dlsym(library, "PyGILState_GetThisThreadState"),
        .has_gil = dlsym(library, "PyGILState_Check"),
        .is_finalizing = dlsym(library, version < 13 ? "_Py_IsFinalizing" : "Py_IsFinalizing"),
    };
    return python->code_type && python->bytes_type && python->this_thread && python->has_gil &&
           python->is_finalizing &&
           clew_python_layout(version, dlsym(library, "_PyRuntime"), &python->layout);
}

static int copy_library_path(struct dl_phdr_info *info, size_t size, void *path) {
    (void)size;
    if (strncmp(basename(info->dlpi_name), "libpython3.", strlen("libpython3.")) != 0)
        return false;
    snprintf(path, PATH_MAX, "%s", info->dlpi_name);
    return true;
}

/* A plugin may have loaded the library for itself alone. The handle keeps it loaded. */
static void *open_interpreter(void) {
    char path[PATH_MAX];
    bool has_library = dl_iterate_phdr(copy_library_path, path);
    return dlopen(has_library ? path : NULL, RTLD_LAZY | RTLD_NOLOAD);
}

static int count_loads(struct dl_phdr_info *info, size_t size, void *count) {
    (void)size;
    *(unsigned long long *)count = info->dlpi_adds;
    return true;
}

bool clew_python_find(void) {
    static unsigned long long loads_seen;
    static bool is_claimed;
    static ClewPython the_python;
    if (clew_python())
        return true;
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (__atomic_exchange_n(&loads_seen, loads, __ATOMIC_RELAXED) == loads)
        return false;
    ClewPython python;
    void *library = open_interpreter();
    if (library && examine(library, &python) &&
        !__atomic_exchange_n(&is_claimed, true, __ATOMIC_RELAXED)) {
        the_python = python;
        __atomic_store_n(&found, &the_python, __ATOMIC_RELEASE);
    }
    dlerror(); /* the program is not to see the failed look-ups */
    return clew_python();
}
