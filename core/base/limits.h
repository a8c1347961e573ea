/* The limits that the manual states. Input beyond one is refused with an error. */
#pragma once

enum {
    CLEW_MAX_PROCESSES = 1 << 20,
    CLEW_MAX_EVENTS = 2000000000,
    CLEW_MAX_NODES = 2100000000,
    CLEW_MAX_USER_FIELDS = 4096,
    CLEW_MAX_PATH_BYTES = 4096,  /* of calls or regions; each within a path repeats it */
    CLEW_MAX_STACK_DEPTH = 2048, /* frames; the tracer gives far fewer */
    CLEW_MAX_SCRIPT_BYTES = 16 << 20,
    CLEW_MAX_NESTING = 200,        /* of parentheses and brackets */
    CLEW_MAX_FORMULA_DEPTH = 1000, /* of operations, through the functions it calls */
    CLEW_MAX_PATTERN_DEPTH = 1000, /* of parts, through the names in it */
    CLEW_MAX_PATTERN_SIZE = 50000, /* parts, with every named pattern written out */
    CLEW_MAX_FILTERS = 256,        /* distinct nestings of filters in one match */
    CLEW_MAX_GUARD_LABELS = 64,
    CLEW_MAX_REPEAT = 100000000,
    CLEW_MAX_SET_SIZE = 1 << 22,
    CLEW_MAX_LIST_ITEMS = 1 << 28, /* in all the lists of one formula */
    CLEW_MAX_INCLUDE_DEPTH = 16,
    CLEW_MAX_INCLUDES = 1000,
    CLEW_MAX_CALL_DEPTH = 200,
    CLEW_MAX_CALLS = 1000000, /* of recursive functions, for one anchor */
    CLEW_BASE_STEPS = 10000000,
};
