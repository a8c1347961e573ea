/* The values of the annotations on what ranks have to agree on. */
#pragma once

/* CLEW_ANNOTATION_PARTS: what a member of a collective sends to each peer and expects from it, or
 * the edges that it gives to MPI_Dist_graph_create_adjacent, as one byte each. Its object is the
 * communicator. A call may have none, and then nothing is known of its parts.
 *
 * A call that repeats an earlier list has one number: how many calls before it that one was.
 * Any other has the fields below and then segments, each with a datatype of its own, in order. */
enum {
    CLEW_PARTS_REPEATS, /* 0 */
    CLEW_PARTS_RANK,    /* of the caller, in its group */
    CLEW_PARTS_REMOTE,  /* 1 if its peers are ranks of the remote group */
    CLEW_N_PARTS_FIELDS,
};

/* A segment has these fields and then its items. An item is the bytes for the next peer, or -n for
 * n more peers with the same. A part that no segment has is empty. */
enum {
    /* Twice the edge, plus 1 for what is received. The edge tells apart the parts of one pair of
     * neighbours, and is the same at both ends. */
    CLEW_SEGMENT_WAY,
    CLEW_SEGMENT_FIRST_PEER,
    CLEW_SEGMENT_N_ITEMS,
    CLEW_N_SEGMENT_FIELDS,
};

/* CLEW_ANNOTATION_COMMON: one of these arguments, and then its value. Its object is the
 * communicator or file that the call is collective over. A logical is 0 or 1. */
typedef enum {
    CLEW_COMMON_DIMS,
    CLEW_COMMON_PERIODS,
    CLEW_COMMON_REORDER,
    CLEW_COMMON_REMAIN_DIMS,
    CLEW_COMMON_GRAPH,    /* its nodes, its edges, and a digest of both arrays */
    CLEW_COMMON_WEIGHTED, /* only of a rank that gives edges */
    CLEW_COMMON_GROUP,    /* world ranks, as runs of count, first and step */
    CLEW_COMMON_LEADER,
    CLEW_COMMON_HIGH,
    CLEW_COMMON_SPLIT_TYPE, /* MPI's own number; not of a rank that gives MPI_UNDEFINED */
    CLEW_COMMON_MODE,       /* a bit for each of CLEW_FILE_MODES, from the lowest */
    /* Digests of the file's inode, and of its folder's with its name there. Each is 0 if there is
     * none, and means something only on one host. */
    CLEW_COMMON_FILE,
    CLEW_COMMON_SIZE,
    CLEW_COMMON_ATOMICITY,
    CLEW_COMMON_OFFSET,
    CLEW_COMMON_WHENCE,         /* its place in CLEW_SEEK_ORIGINS */
    CLEW_COMMON_REPRESENTATION, /* its place in CLEW_REPRESENTATIONS, or a digest above those */
    CLEW_COMMON_ETYPE_EXTENT,   /* only in the native representation */
    CLEW_N_COMMON_ARGUMENTS,
} ClewCommonArgument;

#define CLEW_FILE_MODES(each)                                                                      \
    each(MPI_MODE_RDONLY), each(MPI_MODE_RDWR), each(MPI_MODE_WRONLY), each(MPI_MODE_CREATE),      \
        each(MPI_MODE_EXCL), each(MPI_MODE_DELETE_ON_CLOSE), each(MPI_MODE_UNIQUE_OPEN),           \
        each(MPI_MODE_SEQUENTIAL), each(MPI_MODE_APPEND)
#define CLEW_SEEK_ORIGINS(each) each(MPI_SEEK_SET), each(MPI_SEEK_CUR), each(MPI_SEEK_END)
#define CLEW_REPRESENTATIONS "native", "internal", "external32"

/* CLEW_ANNOTATION_SEND_BUFFER, of a call that has attached one. */
enum {
    CLEW_SEND_BUFFER_SIZE,     /* or CLEW_UNLIMITED_BUFFER */
    CLEW_SEND_BUFFER_OVERHEAD, /* MPI_BSEND_OVERHEAD */
};

/* An automatic buffer, or one of a communicator or session. */
enum { CLEW_UNLIMITED_BUFFER = -1 };
