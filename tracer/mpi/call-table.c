/* The wrappers. A row gives a call's family, its name and its parameters; what it means is in
 * format/functions.def. The calls that poll or that start and end MPI are in completions.c,
 * probes.c and lifetime.c. */
#include "mpi/wrappers.h"

// clang-format off

/* Each family also has a persistent form, NAME_init. */
BOTH(SEND, Send,  Isend,  sendbuf, count, datatype, dest, tag, comm)
BOTH(SEND, Bsend, Ibsend, sendbuf, count, datatype, dest, tag, comm)
BOTH(SEND, Rsend, Irsend, sendbuf, count, datatype, dest, tag, comm)
BOTH(SEND, Ssend, Issend, sendbuf, count, datatype, dest, tag, comm)
BOTH(RECEIVE, Recv, Irecv, recvbuf, count, datatype, source, tag, comm)

BOTH(MATCHED_RECEIVE, Mrecv, Imrecv, recvbuf, count, datatype, message)
BOTH(EXCHANGE, Sendrecv, Isendrecv,
     sendbuf, MESSAGE(dest, tag, sendcount, sendtype),
     recvbuf, MESSAGE(source, recvtag, recvcount, recvtype), YIELDING_SENDRECV,
     sendbuf, sendcount, sendtype, dest, tag, recvbuf, recvcount, recvtype, source, recvtag, comm)
BOTH(EXCHANGE, Sendrecv_replace, Isendrecv_replace,
     buffer, MESSAGE(dest, tag, count, datatype),
     buffer, MESSAGE(source, recvtag, count, datatype), UNYIELDING_REPLACE,
     buffer, count, datatype, dest, tag, source, recvtag, comm)
BOTH(TIMED, Buffer_detach, buffer, sizeptr)

#if MPI_VERSION >= 4
PLAIN(PARTITIONED_SEND,    Psend_init, sendbuf, n, partcount, datatype, dest, tag, comm, info)
PLAIN(PARTITIONED_RECEIVE, Precv_init, recvbuf, n, partcount, datatype, source, tag, comm, info)
PLAIN(READYING, Pready,       n, 1, NULL,           n, partitioned)
PLAIN(READYING, Pready_range, n, m - n + 1, NULL,   n, m, partitioned)
PLAIN(READYING, Pready_list,  0, parts ? n : 0, parts, n, parts, partitioned)
#endif

/* Blocking and immediate name, root, reduction, amounts sent and received, buffers, parameters. */
#define NO_ROOT 0
#define DATA EACH(count, datatype)
#define SENT EACH(sendcount, sendtype)
#define RECEIVED EACH(recvcount, recvtype)
#define WHOLES(out, in) BUFFERS(WHOLE(sendbuf, out), WHOLE(recvbuf, in))
#define GATHERING BUFFERS(WHOLE(sendbuf, ONE), SCATTERED(recvbuf, recvdispls))
#define CROSSING(out, in) BUFFERS(SCATTERED(sendbuf, out), SCATTERED(recvbuf, in))
#define EVEN sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype
#define GATHERED sendbuf, sendcount, sendtype, recvbuf, recvcounts, recvdispls, recvtype
#define UNEVEN sendbuf, sendcounts, senddispls, sendtype, recvbuf, recvcounts, recvdispls, recvtype
#define REDUCED sendbuf, recvbuf, count, datatype, op

PLAIN(COLLECTIVE, Barrier, Ibarrier, NO_ROOT, MPI_OP_NULL, NOTHING, NOTHING,
      BUFFERS(WHOLE(NULL, NONE), WHOLE(NULL, NONE)), comm)
BOTH(COLLECTIVE, Bcast, Ibcast, root, MPI_OP_NULL, DATA, DATA,
     BUFFERS(WHOLE(buffer, ONE), WHOLE(buffer, ONE)), buffer, count, datatype, root, comm)
BOTH(COLLECTIVE, Scatter, Iscatter, root, MPI_OP_NULL,
     SENT, UNLESS_IN_PLACE(recvbuf, RECEIVED, SENT), WHOLES(EACH, ONE), EVEN, root, comm)
BOTH(COLLECTIVE, Scatterv, Iscatterv, root, MPI_OP_NULL,
     OVER(PEERS, sendcounts, sendtype),
     UNLESS_IN_PLACE(recvbuf, RECEIVED, OVER(OWN, sendcounts, sendtype)),
     BUFFERS(SCATTERED(sendbuf, senddispls), WHOLE(recvbuf, ONE)),
     sendbuf, sendcounts, senddispls, sendtype, recvbuf, recvcount, recvtype, root, comm)
BOTH(COLLECTIVE, Gather, Igather, root, MPI_OP_NULL,
     UNLESS_IN_PLACE(sendbuf, SENT, RECEIVED), RECEIVED, WHOLES(ONE, EACH), EVEN, root, comm)
BOTH(COLLECTIVE, Gatherv, Igatherv, root, MPI_OP_NULL,
     UNLESS_IN_PLACE(sendbuf, SENT, OVER(OWN, recvcounts, recvtype)),
     OVER(PEERS, recvcounts, recvtype), GATHERING, GATHERED, root, comm)
BOTH(COLLECTIVE, Allgather, Iallgather, NO_ROOT, MPI_OP_NULL,
     UNLESS_IN_PLACE(sendbuf, SENT, RECEIVED), RECEIVED, WHOLES(ONE, EACH), EVEN, comm)
BOTH(COLLECTIVE, Allgatherv, Iallgatherv, NO_ROOT, MPI_OP_NULL,
     UNLESS_IN_PLACE(sendbuf, SENT, OVER(OWN, recvcounts, recvtype)),
     OVER(PEERS, recvcounts, recvtype), GATHERING, GATHERED, comm)
BOTH(COLLECTIVE, Alltoall, Ialltoall, NO_ROOT, MPI_OP_NULL,
     UNLESS_IN_PLACE(sendbuf, SENT, RECEIVED), RECEIVED, WHOLES(EACH, EACH), EVEN, comm)
BOTH(COLLECTIVE, Alltoallv, Ialltoallv, NO_ROOT, MPI_OP_NULL,
     UNLESS_IN_PLACE(sendbuf, OVER(PEERS, sendcounts, sendtype), OVER(PEERS, recvcounts, recvtype)),
     OVER(PEERS, recvcounts, recvtype), CROSSING(senddispls, recvdispls), UNEVEN, comm)
BOTH(COLLECTIVE, Alltoallw, Ialltoallw, NO_ROOT, MPI_OP_NULL,
     UNLESS_IN_PLACE(sendbuf, MIXED(PEERS, sendcounts, sendtypes), MIXED(PEERS, recvcounts, recvtypes)),
     MIXED(PEERS, recvcounts, recvtypes), CROSSING(senddispls, recvdispls),
     sendbuf, sendcounts, senddispls, sendtypes, recvbuf, recvcounts, recvdispls, recvtypes, comm)
BOTH(COLLECTIVE, Reduce,    Ireduce,    root,    op, DATA, DATA, WHOLES(ONE, ONE), REDUCED, root, comm)
BOTH(COLLECTIVE, Allreduce, Iallreduce, NO_ROOT, op, DATA, DATA, WHOLES(ONE, ONE), REDUCED, comm)
BOTH(COLLECTIVE, Scan,      Iscan,      NO_ROOT, op, DATA, DATA, WHOLES(ONE, ONE), REDUCED, comm)
BOTH(COLLECTIVE, Exscan,    Iexscan,    NO_ROOT, op, DATA, DATA, WHOLES(ONE, ONE), REDUCED, comm)
BOTH(COLLECTIVE, Reduce_scatter_block, Ireduce_scatter_block, NO_ROOT, op,
     DATA, DATA, WHOLES(GROUP, ONE), REDUCED, comm)
BOTH(COLLECTIVE, Reduce_scatter, Ireduce_scatter, NO_ROOT, op,
     OVER(GROUP, recvcounts, datatype), OVER(OWN, recvcounts, datatype), WHOLES(GROUP, ONE),
     sendbuf, recvbuf, recvcounts, datatype, op, comm)

BOTH(COLLECTIVE, Neighbor_allgather, Ineighbor_allgather, NO_ROOT,
     MPI_OP_NULL, SENT, RECEIVED, WHOLES(ONE, EACH), EVEN, comm)
BOTH(COLLECTIVE, Neighbor_allgatherv, Ineighbor_allgatherv, NO_ROOT,
     MPI_OP_NULL, SENT, OVER(SOURCES, recvcounts, recvtype), GATHERING, GATHERED, comm)
BOTH(COLLECTIVE, Neighbor_alltoall, Ineighbor_alltoall, NO_ROOT,
     MPI_OP_NULL, SENT, RECEIVED, WHOLES(EACH, EACH), EVEN, comm)
BOTH(COLLECTIVE, Neighbor_alltoallv, Ineighbor_alltoallv, NO_ROOT,
     MPI_OP_NULL, OVER(DESTINATIONS, sendcounts, sendtype), OVER(SOURCES, recvcounts, recvtype),
     CROSSING(senddispls, recvdispls), UNEVEN, comm)
BOTH(COLLECTIVE, Neighbor_alltoallw, Ineighbor_alltoallw, NO_ROOT,
     MPI_OP_NULL, MIXED(DESTINATIONS, sendcounts, sendtypes), MIXED(SOURCES, recvcounts, recvtypes),
     CROSSING(sendplaces, recvplaces),
     sendbuf, sendcounts, sendplaces, sendtypes, recvbuf, recvcounts, recvplaces, recvtypes, comm)

/* The communicator that it is collective over, the leaders' bridge, and the new one's lineage. */
#define CHILD comm, NULL, LINEAGE(comm, 0)

PLAIN(MAKES_COMM, Comm_dup,           CHILD, comm, newcomm)
PLAIN(MAKES_COMM, Comm_dup_with_info, CHILD, comm, info, newcomm)
PLAIN(MAKES_COMM, Comm_split,         CHILD, comm, color, key, newcomm)
PLAIN(MAKES_COMM, Comm_split_type,    CHILD, comm, color, key, info, newcomm)
PLAIN(MAKES_COMM, Comm_create,        CHILD, comm, group, newcomm)
PLAIN(MAKES_COMM, Intercomm_merge,    CHILD, comm, key, newcomm)
PLAIN(MAKES_COMM, Cart_create,        CHILD, comm, n, dims, periods, reorder, newcomm)
PLAIN(MAKES_COMM, Cart_sub,           CHILD, comm, dims, newcomm)
PLAIN(MAKES_COMM, Graph_create,       CHILD, comm, n, degrees, dests, reorder, newcomm)
PLAIN(MAKES_COMM, Dist_graph_create,  CHILD,
      comm, n, sources, degrees, dests, weights, info, reorder, newcomm)
PLAIN(MAKES_COMM, Dist_graph_create_adjacent, CHILD,
      comm, n, sources, weights, m, dests, destweights, info, reorder, newcomm)
PLAIN(MAKES_COMM, Comm_create_group, comm, NULL, LINEAGE(comm, -1 - tag), comm, group, tag, newcomm)
/* Only the leaders need give the tag, but nothing else tells apart what threads make at once. */
PLAIN(MAKES_COMM, Intercomm_create, comm, (&(ClewBridge){root, bridge, rank, tag}),
      LINEAGE(MPI_COMM_NULL, clew_is_main_thread() ? 0 : tag),
      comm, root, bridge, rank, tag, newcomm)
PLAIN(STARTS_COMM, Comm_idup, comm, newcomm)
#if MPI_VERSION >= 4
PLAIN(STARTS_COMM, Comm_idup_with_info, comm, info, newcomm)
PLAIN(MAKES_COMM, Comm_create_from_group, MPI_COMM_NULL, NULL,
      LINEAGE(MPI_COMM_NULL, clew_text_tag(name)),
      group, name, info, errhandler, newcomm)
PLAIN(MAKES_COMM, Intercomm_create_from_groups, MPI_COMM_NULL, NULL,
      LINEAGE(MPI_COMM_NULL, clew_text_tag(name)),
      group, root, remotegroup, rank, name, info, errhandler, newcomm)
#endif
PLAIN(FREES_COMM, Comm_free)
PLAIN(FREES_COMM, Comm_disconnect)

PLAIN(TIMED, Comm_spawn,          name, argv, n, info, root, comm, newcomm, errcodes)
PLAIN(TIMED, Comm_spawn_multiple, n, commands, argvs, maxprocs, infos, root, comm, newcomm, errcodes)
PLAIN(TIMED, Comm_accept,         name, info, root, comm, newcomm)
PLAIN(TIMED, Comm_connect,        name, info, root, comm, newcomm)
PLAIN(TIMED, Comm_join,           n, newcomm)

/* One-sided communication */
#define ORIGIN count, datatype
#define TARGET rank, place, targetcount, targettype
#define REMOTE(reduction) ENTER_ACCESS(win, place, targetcount, targettype, rank, reduction)
#define ATOMIC(reduction) ENTER_ACCESS(win, place, 1, datatype, rank, reduction)

BOTH(MAKES_OBJECT, Win_create,          winptr, buffer, size, unit, info, comm, winptr)
BOTH(MAKES_OBJECT, Win_allocate,        winptr, size, unit, info, comm, buffer, winptr)
BOTH(MAKES_OBJECT, Win_allocate_shared, winptr, size, unit, info, comm, buffer, winptr)
PLAIN(MAKES_OBJECT, Win_create_dynamic, winptr, info, comm, winptr)
PLAIN(FREES_OBJECT, Win_free, winptr)
PLAIN(RETURNING, Win_fence, ENTER_COLLECTIVE(win, NO_ROOT, MPI_OP_NULL), assertion, win)
BOTH(ACCESS, Put,        Rput,        REMOTE(MPI_OP_NULL), sendbuf, ORIGIN, TARGET, win)
BOTH(ACCESS, Get,        Rget,        REMOTE(MPI_OP_NULL), recvbuf, ORIGIN, TARGET, win)
BOTH(ACCESS, Accumulate, Raccumulate, REMOTE(op),          sendbuf, ORIGIN, TARGET, op, win)
BOTH(ACCESS, Get_accumulate, Rget_accumulate, REMOTE(op),
     sendbuf, ORIGIN, recvbuf, recvcount, recvtype, TARGET, op, win)
PLAIN(RETURNING, Fetch_and_op, ATOMIC(op), sendbuf, recvbuf, datatype, rank, place, op, win)
PLAIN(RETURNING, Compare_and_swap, ATOMIC(MPI_OP_NULL),
      sendbuf, comparebuf, recvbuf, datatype, rank, place, win)
PLAIN(ON_TARGET, Win_lock,            mode, rank, assertion, win)
PLAIN(ON_TARGET, Win_unlock,          rank, win)
PLAIN(ON_TARGET, Win_flush,           rank, win)
PLAIN(ON_TARGET, Win_flush_local,     rank, win)
PLAIN(ON_WINDOW, Win_lock_all,        assertion, win)
PLAIN(ON_WINDOW, Win_unlock_all,      win)
PLAIN(ON_WINDOW, Win_flush_all,       win)
PLAIN(ON_WINDOW, Win_flush_local_all, win)
PLAIN(ON_WINDOW, Win_post,            group, assertion, win)
PLAIN(ON_WINDOW, Win_start,           group, assertion, win)
PLAIN(ON_WINDOW, Win_complete,        win)
PLAIN(ON_WINDOW, Win_wait,            win)

/* Files */
#define AT_POINTER ENTER_ACCESS(file, -1, count, datatype), file
#define AT_OFFSET ENTER_ACCESS(file, offset, count, datatype), file, offset
#define FILE_ACCESS(verb, data)                                                    \
    BOTH(RETURNING, File_##verb,                 AT_POINTER, data, ORIGIN, status) \
    BOTH(RETURNING, File_##verb##_all,           AT_POINTER, data, ORIGIN, status) \
    BOTH(RETURNING, File_##verb##_shared,        AT_POINTER, data, ORIGIN, status) \
    BOTH(RETURNING, File_##verb##_ordered,       AT_POINTER, data, ORIGIN, status) \
    BOTH(RETURNING, File_##verb##_at,            AT_OFFSET,  data, ORIGIN, status) \
    BOTH(RETURNING, File_##verb##_at_all,        AT_OFFSET,  data, ORIGIN, status) \
    BOTH(STARTING,  File_i##verb,                AT_POINTER, data, ORIGIN)         \
    BOTH(STARTING,  File_i##verb##_all,          AT_POINTER, data, ORIGIN)         \
    BOTH(STARTING,  File_i##verb##_shared,       AT_POINTER, data, ORIGIN)         \
    BOTH(STARTING,  File_i##verb##_at,           AT_OFFSET,  data, ORIGIN)         \
    BOTH(STARTING,  File_i##verb##_at_all,       AT_OFFSET,  data, ORIGIN)         \
    BOTH(RETURNING, File_##verb##_all_begin,     AT_POINTER, data, ORIGIN)         \
    BOTH(RETURNING, File_##verb##_ordered_begin, AT_POINTER, data, ORIGIN)         \
    BOTH(RETURNING, File_##verb##_at_all_begin,  AT_OFFSET,  data, ORIGIN)         \
    PLAIN(ON_FILE,  File_##verb##_all_end,       file, data, status)               \
    PLAIN(ON_FILE,  File_##verb##_ordered_end,   file, data, status)               \
    PLAIN(ON_FILE,  File_##verb##_at_all_end,    file, data, status)

FILE_ACCESS(read, recvbuf)
FILE_ACCESS(write, sendbuf)
PLAIN(MAKES_OBJECT, File_open,     fileptr, comm, name, mode, info, fileptr)
PLAIN(FREES_OBJECT, File_close,    fileptr)
PLAIN(TIMED,   File_delete,        name, info)
PLAIN(ON_FILE, File_sync,          file)
PLAIN(ON_FILE, File_set_size,      file, offset)
PLAIN(ON_FILE, File_preallocate,   file, offset)
PLAIN(ON_FILE, File_set_info,      file, info)
PLAIN(ON_FILE, File_set_atomicity, file, mode)
PLAIN(ON_FILE, File_set_view,      file, offset, datatype, recvtype, name, info)
PLAIN(ON_FILE, File_seek,          file, offset, mode)
PLAIN(ON_FILE, File_seek_shared,   file, offset, mode)
