/* The stream that each rank appends to, shared by the tracer and the reader. It uses only libc.
 *
 * A stream is the magic, a version byte, and records. A record is a type byte, the length of its
 * body, and the body, so a reader can skip what it does not know. The type is stored last: a zero
 * there is the end, however the process died. Numbers are LEB128, signed ones zigzag first, and a
 * text is its length and its bytes. */
#pragma once

#define CLEW_STREAM_MAGIC "CLEWRANK"
#define CLEW_STREAM_PREFIX "rank-"
#define CLEW_STREAM_ENDING ".stream"

enum { CLEW_STREAM_VERSION = 1 };

typedef enum {
    CLEW_RECORD_END,
    CLEW_RECORD_PROCESS,  /* rank, world size, process id, host, folder, command */
    CLEW_RECORD_MODULE,   /* path, build id in hexadecimal; these three are numbered from 0 */
    CLEW_RECORD_SITE,     /* module + 1 or 0, offset of the return address */
    CLEW_RECORD_DATATYPE, /* size, name */
    CLEW_RECORD_COMM,     /* own group, remote group: each a count and world ranks */
    CLEW_RECORD_THREAD,   /* the number of the thread that the next records are from */
    CLEW_RECORD_ENTER,    /* call, nanoseconds since the last time, site, the role's arguments */
    CLEW_RECORD_LEAVE,    /* nanoseconds since the last time, error code, the role's results */
    CLEW_RECORD_POLLS,    /* how many tests found nothing since the last record */
} ClewRecord;

/* Stored in place of a rank or tag. */
enum { CLEW_STREAM_ANY = -1, CLEW_STREAM_NO_PROCESS = -2, CLEW_STREAM_CANCELLED = -3 };

/* A message is comm, peer, tag, count, datatype. A status is source, tag, bytes. A request is its
 * handle XOR the one stored before. A call that starts a request gives that as its only result. */
typedef enum {
    CLEW_ROLE_OF_SEND,       /* message */
    CLEW_ROLE_OF_RECEIVE,    /* message; result: status */
    CLEW_ROLE_OF_EXCHANGE,   /* message sent, message wanted; result: status */
    CLEW_ROLE_OF_COMPLETION, /* count, requests; results: count, then index and status of each */
    CLEW_ROLE_OF_RELEASE,    /* request */
    CLEW_ROLE_OF_MULTICAST,  /* a message whose peer is the root and whose tag is 0 */
    CLEW_ROLE_OF_COLLECTIVE, /* the same, with the reduction as its tag */
    CLEW_ROLE_OF_FINALIZE,
    CLEW_ROLE_OF_ABORT,
} ClewCallRole;

/* X(name, role, op, starts a request). Calls are stored by their place here, so add at the end. */
#define CLEW_CALLS(X)                                                                              \
    X(Send, SEND, "", 0)                                                                           \
    X(Ssend, SEND, "", 0)                                                                          \
    X(Bsend, SEND, "", 0)                                                                          \
    X(Rsend, SEND, "", 0)                                                                          \
    X(Isend, SEND, "", 1)                                                                          \
    X(Issend, SEND, "", 1)                                                                         \
    X(Ibsend, SEND, "", 1)                                                                         \
    X(Irsend, SEND, "", 1)                                                                         \
    X(Recv, RECEIVE, "", 0)                                                                        \
    X(Irecv, RECEIVE, "", 1)                                                                       \
    X(Sendrecv, EXCHANGE, "", 0)                                                                   \
    X(Wait, COMPLETION, "", 0)                                                                     \
    X(Waitall, COMPLETION, "", 0)                                                                  \
    X(Waitany, COMPLETION, "", 0)                                                                  \
    X(Waitsome, COMPLETION, "", 0)                                                                 \
    X(Test, COMPLETION, "", 0)                                                                     \
    X(Testall, COMPLETION, "", 0)                                                                  \
    X(Testany, COMPLETION, "", 0)                                                                  \
    X(Testsome, COMPLETION, "", 0)                                                                 \
    X(Request_free, RELEASE, "", 0)                                                                \
    X(Bcast, MULTICAST, "bcast", 0)                                                                \
    X(Barrier, COLLECTIVE, "barrier", 0)                                                           \
    X(Reduce, COLLECTIVE, "reduce", 0)                                                             \
    X(Allreduce, COLLECTIVE, "allreduce", 0)                                                       \
    X(Scan, COLLECTIVE, "scan", 0)                                                                 \
    X(Exscan, COLLECTIVE, "exscan", 0)                                                             \
    X(Reduce_scatter, COLLECTIVE, "reduce_scatter", 0)                                             \
    X(Reduce_scatter_block, COLLECTIVE, "reduce_scatter_block", 0)                                 \
    X(Finalize, FINALIZE, "", 0)                                                                   \
    X(Abort, ABORT, "", 0)

#define CLEW_CALL_NUMBER(name, role, op, starts_request) CLEW_CALL_##name,
typedef enum { CLEW_CALLS(CLEW_CALL_NUMBER) CLEW_N_CALLS } ClewCallNumber;
