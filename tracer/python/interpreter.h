/* The interpreter that clew_python_find() found. */
#pragma once

#include "python/layout.h"

typedef struct {
    void *library; /* for dlsym() */
    ClewPythonLayout layout;
    uintptr_t evaluator, cold_evaluator;
    const void *code_type, *bytes_type;
    /* None of these needs the GIL. */
    const void *(*this_thread)(void);
    int (*has_gil)(void);
    int (*is_finalizing)(void);
} ClewPython;

/* NULL until one is found. */
const ClewPython *clew_python(void);
