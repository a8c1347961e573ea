/* The numbers of the annotations about MPI's rules. Streams keep them, so each list only grows at
 * its end. An annotation has the stack that it is about, and hangs on the process's latest call
 * before that, since not every function is recorded. */
#pragma once

/* The numbers of CLEW_ANNOTATION_VIOLATION. A sequel has only the first three. */
enum {
    CLEW_VIOLATION_RULE,
    CLEW_VIOLATION_SERIAL, /* which a violation and its sequels share */
    CLEW_VIOLATION_VALUE,
    CLEW_VIOLATION_LIMIT,
    CLEW_VIOLATION_SUBJECT,
    CLEW_VIOLATION_POSITION, /* of the argument in C, from 1; or 0 */
    CLEW_VIOLATION_ELEMENT,  /* of an array, from 1; or 0 */
    CLEW_VIOLATION_NAME,     /* of the function, a character each, to the end */
};

/* For one rule and one return address. */
enum { CLEW_MOST_VIOLATIONS = 16 };

typedef enum {
    /* Sequels */
    CLEW_SEQUEL_RETURNED, /* the call has; the value is 1 if with an error, else 0 */
    CLEW_SEQUEL_FREED,    /* its stack is that of the call which freed the handle */

    CLEW_RULE_BEFORE_INIT,
    CLEW_RULE_AFTER_FINALIZE,
    CLEW_RULE_SECOND_INIT,

    CLEW_RULE_OTHER_THREAD, /* the value is the level: 0 single, 1 funneled */
    CLEW_RULE_FINALIZING_THREAD,
    /* These four hang on the other thread's call. */
    CLEW_RULE_NOT_SERIALIZED,
    CLEW_RULE_SHARED_OBJECT,
    CLEW_RULE_SHARED_REQUEST,
    CLEW_RULE_BUSY_AT_FINALIZE,

    CLEW_RULE_NULL_POINTER,
    CLEW_RULE_NULL_HANDLE,
    CLEW_RULE_MALFORMED_HANDLE,
    CLEW_RULE_UNKNOWN_HANDLE,
    CLEW_RULE_FREED_HANDLE,
    CLEW_RULE_PREDEFINED,
    CLEW_RULE_UNCOMMITTED,
    CLEW_RULE_TOO_SMALL,
    CLEW_RULE_TOO_LARGE,
    CLEW_RULE_NO_SUCH_RANK, /* the limit is the number of ranks */
    CLEW_RULE_ABOVE_TAG_UB,
    CLEW_RULE_NO_SUCH_CONSTANT,
    CLEW_RULE_REPEATED,
    CLEW_RULE_IN_PLACE,
    /* In these the value is a reduction, as in a collective's record; the limit a type class. */
    CLEW_RULE_MISPLACED_REDUCTION,
    CLEW_RULE_UNSUITED_REDUCTION,
    CLEW_RULE_UNPORTABLE_REDUCTION, /* the standard lacks it, but MPIs have it */
    CLEW_RULE_NOT_ATOMIC,
    CLEW_RULE_MIXED_ELEMENTS,
    CLEW_RULE_INTER,
    CLEW_RULE_INTRA,
    CLEW_RULE_NO_TOPOLOGY,
    CLEW_RULE_NO_SUBGROUP,
    CLEW_RULE_GRID_SIZE,
    CLEW_RULE_NO_ROOM,
    CLEW_RULE_NOT_DYNAMIC,
    CLEW_RULE_CONTRADICTORY_MODE,
    CLEW_RULE_READ_ONLY,
    CLEW_RULE_WRITE_ONLY,
    CLEW_RULE_SEQUENTIAL,
    CLEW_RULE_PARTIAL_ETYPE,
    CLEW_RULE_ACTIVE,
    CLEW_RULE_INACTIVE,
    CLEW_RULE_NOT_PERSISTENT,
    CLEW_N_RULES,
} ClewRule;

/* What an argument is. The first seven are the kinds of object that can leak. */
#define CLEW_SUBJECTS(X)                                                                           \
    X(COMM, "communicator")                                                                        \
    X(DATATYPE, "datatype")                                                                        \
    X(GROUP, "group")                                                                              \
    X(OP, "reduction")                                                                             \
    X(WINDOW, "window")                                                                            \
    X(FILE, "file")                                                                                \
    X(REQUEST, "request")                                                                          \
    X(MESSAGE, "message")                                                                          \
    X(INFO, "info object")                                                                         \
    X(ERRHANDLER, "error handler")                                                                 \
    X(KEYVAL, "attribute key")                                                                     \
    X(STATUS, "status")                                                                            \
    X(RESULT, "result")                                                                            \
    X(FLAG, "flag")                                                                                \
    X(TEXT, "string")                                                                              \
    X(FUNCTION, "function")                                                                        \
    X(BUFFER, "buffer")                                                                            \
    X(SEND_BUFFER, "send buffer")                                                                  \
    X(RECEIVE_BUFFER, "receive buffer")                                                            \
    X(COUNT, "count")                                                                              \
    X(BLOCK_LENGTH, "block length")                                                                \
    X(DISPLACEMENT, "displacement")                                                                \
    X(UNIT, "displacement unit")                                                                   \
    X(SIZE, "size")                                                                                \
    X(SUBSIZE, "subarray size")                                                                    \
    X(START, "start")                                                                              \
    X(STRIDE, "stride")                                                                            \
    X(OFFSET, "offset")                                                                            \
    X(ORDER, "order")                                                                              \
    X(DISTRIBUTION, "distribution")                                                                \
    X(DESTINATION, "destination")                                                                  \
    X(SOURCE, "source")                                                                            \
    X(ROOT, "root")                                                                                \
    X(RANK, "rank")                                                                                \
    X(TAG, "tag")                                                                                  \
    X(COLOR, "colour")                                                                             \
    X(MODE, "mode")                                                                                \
    X(ASSERTION, "assertion")                                                                      \
    X(DIMENSION, "dimension")                                                                      \
    X(PERIOD, "periodicity")                                                                       \
    X(COORDINATE, "coordinate")                                                                    \
    X(DIRECTION, "direction")                                                                      \
    X(DEGREE, "degree")                                                                            \
    X(WEIGHT, "weight")                                                                            \
    X(PARTITION, "partition")                                                                      \
    X(OTHER, "value")

typedef enum {
#define CLEW_SUBJECT(name, words) CLEW_SUBJECT_##name,
    CLEW_SUBJECTS(CLEW_SUBJECT)
#undef CLEW_SUBJECT
        CLEW_N_SUBJECTS
} ClewSubject;

enum { CLEW_N_HANDLE_KINDS = CLEW_SUBJECT_REQUEST + 1 };

/* The groups of datatypes by which the standard says what each reduction takes. */
typedef enum {
    CLEW_CLASS_C_INTEGER,
    CLEW_CLASS_FORTRAN_INTEGER, /* and MPI_AINT, MPI_OFFSET and MPI_COUNT */
    CLEW_CLASS_FLOATING,
    CLEW_CLASS_LOGICAL,
    CLEW_CLASS_COMPLEX,
    CLEW_CLASS_BYTE,
    CLEW_CLASS_PAIR,
    CLEW_CLASS_CHARACTER,
    CLEW_CLASS_PACKED,
    CLEW_CLASS_DERIVED,
    CLEW_N_CLASSES,
} ClewTypeClass;

/* The numbers of CLEW_ANNOTATION_LEAK: the objects that one stack has made and that are not freed.
 * A later one of the same origin replaces it. */
enum {
    CLEW_LEAK_ORIGIN,
    CLEW_LEAK_KIND,     /* a subject */
    CLEW_LEAK_IS_FINAL, /* MPI has ended; before, the count is only roughly up to date */
    CLEW_LEAK_COUNT,
    CLEW_LEAK_ROUNDS, /* how often it reached a new height, with other calls in between */
    CLEW_LEAK_SPAN,   /* the calls from the first such height to the last */
    CLEW_LEAK_NAME,   /* as a violation's */
};
