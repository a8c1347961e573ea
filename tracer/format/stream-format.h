/* The stream that each rank appends to, shared by the tracer and the reader. It uses only libc.
 * docs/bundle-format.md describes it. The numbers here are stored, so add only at the ends. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define CLEW_STREAM_MAGIC "CLEWRANK"
#define CLEW_STREAM_PREFIX "rank-"
#define CLEW_STREAM_ENDING ".stream"
#define CLEW_SCRATCH_PREFIX "clew-rank-"
/* The rank that makes this file in the bundle is the one that warns. */
#define CLEW_WARNED_FILE "warned"
/* A rank that finds the disk full makes this file, and the others then give room back too. */
#define CLEW_FULL_FILE "full"
/* During a run, this folder has a link to each module that the streams name, or a copy of it. */
#define CLEW_MODULES_FOLDER "modules"
/* Lets a program under AddressSanitizer start with a library preloaded. */
#define CLEW_ASAN_OPTION "verify_asan_link_order=0"
/* Of a module without a build id: its size and the time of its last change stand in for one. */
#define CLEW_MODULE_STAMP "%llx-%llx"

enum { CLEW_STREAM_VERSION = 2 };

typedef enum {
    CLEW_ENDING_UNKNOWN,
    CLEW_ENDING_EXIT,
    CLEW_ENDING_SIGNAL,
    CLEW_ENDING_SANITIZER,
} ClewEnding;

typedef enum {
    CLEW_STOP_NONE,
    CLEW_STOP_AT_CAP,
    CLEW_STOP_NO_ROOM,
    CLEW_STOP_CUT, /* it is a part of a longer stream, up to the header's `ending_time` */
} ClewStop;

/* What is known only later is stored in place here, where a signal handler can reach it. */
typedef struct {
    char magic[sizeof CLEW_STREAM_MAGIC - 1];
    uint8_t version;
    uint8_t ending; /* ClewEnding */
    uint8_t ending_code;
    uint8_t stop; /* ClewStop */
    uint8_t lost_markers;
    uint8_t records_version; /* of a slice whose records are of an older version, or 0 */
    uint8_t unused[2];
    uint64_t ending_time; /* little-endian */
} ClewStreamHeader;

typedef enum {
    CLEW_RECORD_END,
    CLEW_RECORD_PROCESS,
    CLEW_RECORD_MODULE,
    CLEW_RECORD_SITE,
    CLEW_RECORD_DATATYPE,
    CLEW_RECORD_COMM,
    CLEW_RECORD_THREAD,
    CLEW_RECORD_CLOCK,
    CLEW_RECORD_ENTER,
    CLEW_RECORD_LEAVE,
    CLEW_RECORD_MISS,
    CLEW_RECORD_FRAME_BEGIN,
    CLEW_RECORD_FRAME_END,
    CLEW_RECORD_SCALAR,
    CLEW_RECORD_REGION_BEGIN,
    CLEW_RECORD_REGION_END,
    CLEW_RECORD_MEASUREMENT,
    CLEW_RECORD_CONTEXT,
    CLEW_RECORD_TALLIES,
    CLEW_RECORD_WITHIN,
    CLEW_RECORD_ROUTINE_ENTRY,
    CLEW_RECORD_ROUTINE_EXIT,
    CLEW_RECORD_FAULT, /* only release 0.1.0 writes it */
    CLEW_RECORD_STATE,
    CLEW_RECORD_INDEX, /* see blocks.h */
    CLEW_RECORD_CALLBACKS_DONE,
    CLEW_RECORD_THREADING,
    CLEW_RECORD_CALLER,
    CLEW_RECORD_SCRIPT_CALLER,
    CLEW_RECORD_DATA,
    CLEW_RECORD_MISUSE,
    CLEW_RECORD_OVERHEAD,
    CLEW_RECORD_VARIABLE,
    CLEW_RECORD_ANNOTATION,
    CLEW_RECORD_TYPE_MAP,
    CLEW_RECORD_LOCAL_ACCESS,
    CLEW_RECORD_SKIP, /* these four and the last are only in an abridgement; see abridge/abridger.h
                       */
    CLEW_RECORD_TURNS,
    CLEW_RECORD_TOTALS,
    CLEW_RECORD_ARRAY,
    CLEW_RECORD_EXCEPTION,
    CLEW_RECORD_GAP,
} ClewRecord;

/* What dropped operations took their turns at. */
typedef enum {
    CLEW_TURN_SEND,
    CLEW_TURN_RECEIVE,
    CLEW_TURN_COLLECTIVE,
    CLEW_TURN_STEP, /* a post, start, complete or wait, with one rank of its group */
    CLEW_N_TURN_KINDS,
} ClewTurnKind;

/* What a data record is about, and which of its fields it has. */
enum {
    CLEW_DATA_INCOMING = 1 << 0,
    CLEW_DATA_DIGEST = 1 << 1,
    CLEW_DATA_FLOATING = 1 << 2,  /* some of its elements are floating-point numbers */
    CLEW_DATA_IRREGULAR = 1 << 3, /* and some of those are NaN or infinite */
    CLEW_DATA_VALUES = 1 << 4,
};

typedef enum {
    CLEW_MISUSE_MODIFIED,
    CLEW_MISUSE_OVERLAP,
    CLEW_MISUSE_RETURNED,
    CLEW_MISUSE_UNMAPPED,
    CLEW_MISUSE_FREED,
    CLEW_MISUSE_LOADED,
    CLEW_MISUSE_STORED,
    CLEW_N_MISUSES,
} ClewMisuse;

/* What an annotation adds to a call. */
typedef enum {
    CLEW_ANNOTATION_WINDOW,
    CLEW_ANNOTATION_ATTACHED,
    CLEW_ANNOTATION_ASSERTIONS,
    CLEW_ANNOTATION_FILE,
    CLEW_ANNOTATION_ATOMICITY,
    CLEW_ANNOTATION_VIOLATION, /* see rules-format.h */
    CLEW_ANNOTATION_LEAK,
    CLEW_ANNOTATION_PARTS, /* see agreement-format.h */
    CLEW_ANNOTATION_COMMON,
    CLEW_ANNOTATION_SEND_BUFFER,
    CLEW_N_ANNOTATION_KINDS,
} ClewAnnotationKind;

enum {
    CLEW_WINDOW_DYNAMIC = 1 << 0,
    CLEW_WINDOW_SHARED = 1 << 1,
    CLEW_WINDOW_MIXES_REDUCTIONS = 1 << 2, /* its info allows different ones at once */
    CLEW_WINDOW_NO_LOCKS = 1 << 3,
    CLEW_WINDOW_SYMMETRIC = 1 << 4, /* OpenSHMEM's memory, which needs no epochs */
};

enum {
    CLEW_ASSERTS_NOCHECK = 1 << 0,
    CLEW_ASSERTS_NOSTORE = 1 << 1,
    CLEW_ASSERTS_NOPUT = 1 << 2,
    CLEW_ASSERTS_NOPRECEDE = 1 << 3,
    CLEW_ASSERTS_NOSUCCEED = 1 << 4,
};

/* What a local access to a window's memory is. */
enum { CLEW_LOCAL_WRITES = 1 << 0, CLEW_LOCAL_BUFFER = 1 << 1 };

/* How the memory of a freed buffer was given up. */
typedef enum {
    CLEW_RELEASE_FREE,
    CLEW_RELEASE_REALLOC,
    CLEW_RELEASE_UNMAP,
    CLEW_N_RELEASES,
} ClewRelease;

/* What the elements of a buffer or a variable are, as far as two of them can contradict. */
typedef enum {
    CLEW_NUMBERS_UNTOLD,
    CLEW_NUMBERS_INTEGER,
    CLEW_NUMBERS_REAL,
    CLEW_N_NUMBER_CLASSES,
} ClewNumberClass;

/* Stored in place of a rank or tag. */
enum {
    CLEW_STREAM_ANY = -1,
    CLEW_STREAM_NO_PROCESS = -2,
    CLEW_STREAM_CANCELLED = -3,
    CLEW_STREAM_OWN_ROOT = -4, /* MPI_ROOT */
    CLEW_STREAM_NO_ROOT = -5,
    CLEW_STREAM_NEGATIVE = -6, /* any other, which MPI refuses */
};

/* A longer list of requests is stored as its changes since the last use of one of a few arrays. */
enum { CLEW_LONGEST_PLAIN_LIST = 16, CLEW_N_REQUEST_ARRAYS = 8 };

/* A few bytes may claim a list of any length, or any number of handles. */
enum { CLEW_LONGEST_LIST = 1 << 24 };

/* Polls that come this fast on average do nothing else. A bare one takes a tenth of it or less. */
enum { CLEW_MOST_NANOSECONDS_A_SPIN = 2000 };

/* After this many miss records without a leave, further arguments may go unrecorded. */
enum { CLEW_MOST_DISTINCT_MISSES = 1024 };

/* A clock record's rate is nanoseconds a tick, shifted left by this. */
enum { CLEW_RATE_BITS = 32 };

/* Says which arguments and results a call's records hold. */
typedef enum {
    CLEW_CALL_TIMED,
    CLEW_CALL_SEND,
    CLEW_CALL_RECEIVE,
    CLEW_CALL_EXCHANGE,
    CLEW_CALL_PROBE,
    CLEW_CALL_MATCHING_PROBE,
    CLEW_CALL_MATCHED_RECEIVE,
    CLEW_CALL_START,
    CLEW_CALL_COMPLETION,
    CLEW_CALL_INSPECTION,
    CLEW_CALL_CANCEL,
    CLEW_CALL_RELEASE,
    CLEW_CALL_MULTICAST,
    CLEW_CALL_COLLECTIVE,
    CLEW_CALL_CREATION,
    CLEW_CALL_PHASE,
    CLEW_CALL_EVENT,
    CLEW_CALL_FINALIZE,
    CLEW_CALL_ABORT,
    CLEW_CALL_UNMODELLED,
    CLEW_CALL_ON_OBJECT,
    CLEW_CALL_REMOTE_ACCESS,
    CLEW_CALL_FILE_ACCESS,
    CLEW_N_CALL_ROLES,
} ClewCallRole;

/* The only result of any but a blocking call is its request. */
typedef enum {
    CLEW_FORM_BLOCKING,
    CLEW_FORM_IMMEDIATE,
    CLEW_FORM_PERSISTENT,
    CLEW_FORM_PARTITIONED,
    CLEW_N_FORMS,
} ClewCallForm;

typedef enum {
    CLEW_OUTCOME_DONE,
    CLEW_OUTCOME_FLAWED, /* it returned an error but took effect, as a truncated receive does */
    /* No results follow. An error's class is added; without one, a handler jumped out of the call.
     */
    CLEW_OUTCOME_FAILED,
} ClewOutcome;

typedef enum {
    CLEW_OBJECT_COMM,
    CLEW_OBJECT_WORLD,
    CLEW_OBJECT_SELF,
    CLEW_OBJECT_WINDOW,
    CLEW_OBJECT_FILE,
    CLEW_N_OBJECT_KINDS,
} ClewObjectKind;

typedef enum { CLEW_STORED_INTEGER = 1, CLEW_STORED_REAL, CLEW_STORED_TEXT } ClewStoredKind;

typedef enum {
    CLEW_CONTEXT_THREAD,
    CLEW_CONTEXT_PHASE,
    CLEW_CONTEXT_ROUTINE,
    CLEW_CONTEXT_CONSTRUCT, /* it is entered and left like a routine */
    CLEW_N_CONTEXT_KINDS,
} ClewContextKind;

/* The calls of one context, counted in place. Little-endian; times are monotonic nanoseconds. */
typedef struct {
    uint64_t calls;
    uint64_t throttling; /* 0, or 1 + the calls that were not timed */
    uint64_t inclusive;
    uint64_t exclusive;
    uint64_t open_since;    /* if not 0, the inclusive time has run on from then */
    uint64_t charged_since; /* the same for the exclusive time */
    uint64_t memory;        /* 0, or 1 + the most at any entry */
    uint64_t headroom;      /* 0, or 1 + the least */
} ClewTally;

#define CLEW_UNALIGNED __attribute__((packed))

typedef struct CLEW_UNALIGNED {
    uint32_t holder; /* the module's number + 1, or 0 */
    uint64_t offset;
} ClewStoredPlace;

typedef enum {
    CLEW_LATEST_NONE,
    CLEW_LATEST_ENTERED,
    CLEW_LATEST_RETURNED,
    CLEW_LATEST_MISSED,
    CLEW_LATEST_CALLBACKS_DONE = CLEW_LATEST_MISSED, /* as the stage of MPI_Finalize */
} ClewLatestStage;

enum {
    CLEW_NAME_BYTES = 40,
    CLEW_MOST_CAUSE_PLACES = 12,
    CLEW_MOST_LATEST_CALLS = 4,
};

/* The latest call of a thread after tracing has stopped. */
typedef struct CLEW_UNALIGNED {
    uint8_t stage; /* ClewLatestStage */
    uint8_t role;
    uint8_t form;
    uint32_t thread;
    uint64_t time; /* of its entry or return */
    ClewStoredPlace place;
    uint32_t comm; /* its number + 1, or 0 */
    int32_t peer;
    int32_t tag; /* or the code of an abort */
    char name[CLEW_NAME_BYTES];
} ClewLatestCall;

/* The body of the record that tells whether a process lives, and how it ended. It changes in place,
 * so it needs no room at the end. Little-endian; times are monotonic nanoseconds. */
typedef struct CLEW_UNALIGNED {
    uint64_t process_space; /* see system/process-identity.h */
    uint64_t process_start;
    uint64_t inode; /* of the file, which tells it from a copy */
    uint32_t pid;
    uint8_t handled_signal; /* in whose handler the process ended, or 0 */
    uint64_t handled_at;
    char sanitizer_error[CLEW_NAME_BYTES];
    ClewStoredPlace cause[CLEW_MOST_CAUSE_PLACES]; /* for when the threads' stacks find no room */
    uint8_t finalize_stage;                        /* ClewLatestStage; these after a stop only */
    uint64_t largest_transfer;                     /* in bytes */
    ClewLatestCall calls[CLEW_MOST_LATEST_CALLS];
} ClewStreamState;

/* A signal by which a user, a launcher or a batch system asks a process to end. */
static inline bool clew_signal_is_request(int number) {
    return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT ||
           number == SIGXCPU;
}

/* A signal that the process brings on itself. */
static inline bool clew_signal_is_fault(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
           number == SIGABRT;
}
