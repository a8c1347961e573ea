/* The table of calls. A row gives a call's family, its name, what it means, and its parameters.
 * The calls that poll or that start and end MPI are in completions.c, probes.c and lifetime.c. */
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
     MESSAGE(dest, tag, sendcount, sendtype), MESSAGE(source, recvtag, recvcount, recvtype),
     YIELDING_SENDRECV,
     sendbuf, sendcount, sendtype, dest, tag, recvbuf, recvcount, recvtype, source, recvtag, comm)
BOTH(EXCHANGE, Sendrecv_replace, Isendrecv_replace,
     MESSAGE(dest, tag, count, datatype), MESSAGE(source, recvtag, count, datatype),
     UNYIELDING_REPLACE,
     buffer, count, datatype, dest, tag, source, recvtag, comm)
BOTH(TIMED, Buffer_detach, buffer, sizeptr)

#if MPI_VERSION >= 4
PLAIN(PARTITIONED, Psend_init, SEND,    dest,   sendbuf, n, partcount, datatype, dest, tag, comm, info)
PLAIN(PARTITIONED, Precv_init, RECEIVE, source, recvbuf, n, partcount, datatype, source, tag, comm, info)
PLAIN(TIMED, Pready,       n, partitioned)
PLAIN(TIMED, Pready_range, n, m, partitioned)
PLAIN(TIMED, Pready_list,  n, parts, partitioned)
#endif

/* Blocking and immediate name, op, direction, reduction, amounts sent and received, parameters. */
#define DATA EACH(count, datatype)
#define SENT EACH(sendcount, sendtype)
#define RECEIVED EACH(recvcount, recvtype)
#define EVEN sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype
#define GATHERED sendbuf, sendcount, sendtype, recvbuf, recvcounts, recvdispls, recvtype
#define UNEVEN sendbuf, sendcounts, senddispls, sendtype, recvbuf, recvcounts, recvdispls, recvtype
#define REDUCED sendbuf, recvbuf, count, datatype, op

PLAIN(COLLECTIVE, Barrier, Ibarrier, "barrier", AMONG_ALL, MPI_OP_NULL, NOTHING, NOTHING, comm)
BOTH(COLLECTIVE, Bcast, Ibcast, "bcast", FROM_ROOT, MPI_OP_NULL, DATA, DATA,
     buffer, count, datatype, root, comm)
BOTH(COLLECTIVE, Scatter, Iscatter, "scatter", FROM_ROOT, MPI_OP_NULL,
     SENT, UNLESS_IN_PLACE(recvbuf, RECEIVED, NOTHING), EVEN, root, comm)
BOTH(COLLECTIVE, Scatterv, Iscatterv, "scatterv", FROM_ROOT, MPI_OP_NULL,
     OVER(PEERS, sendcounts, sendtype), UNLESS_IN_PLACE(recvbuf, RECEIVED, NOTHING),
     sendbuf, sendcounts, senddispls, sendtype, recvbuf, recvcount, recvtype, root, comm)
BOTH(COLLECTIVE, Gather, Igather, "gather", TO_ROOT, MPI_OP_NULL,
     UNLESS_IN_PLACE(sendbuf, SENT, RECEIVED), RECEIVED, EVEN, root, comm)
BOTH(COLLECTIVE, Gatherv, Igatherv, "gatherv", TO_ROOT, MPI_OP_NULL,
     UNLESS_IN_PLACE(sendbuf, SENT, OVER(OWN, recvcounts, recvtype)),
     OVER(PEERS, recvcounts, recvtype), GATHERED, root, comm)
BOTH(COLLECTIVE, Allgather, Iallgather, "allgather", AMONG_ALL, MPI_OP_NULL,
     UNLESS_IN_PLACE(sendbuf, SENT, RECEIVED), RECEIVED, EVEN, comm)
BOTH(COLLECTIVE, Allgatherv, Iallgatherv, "allgatherv", AMONG_ALL, MPI_OP_NULL,
     UNLESS_IN_PLACE(sendbuf, SENT, OVER(OWN, recvcounts, recvtype)),
     OVER(PEERS, recvcounts, recvtype), GATHERED, comm)
BOTH(COLLECTIVE, Alltoall, Ialltoall, "alltoall", AMONG_ALL, MPI_OP_NULL,
     UNLESS_IN_PLACE(sendbuf, SENT, RECEIVED), RECEIVED, EVEN, comm)
BOTH(COLLECTIVE, Alltoallv, Ialltoallv, "alltoallv", AMONG_ALL, MPI_OP_NULL,
     UNLESS_IN_PLACE(sendbuf, OVER(PEERS, sendcounts, sendtype), OVER(PEERS, recvcounts, recvtype)),
     OVER(PEERS, recvcounts, recvtype), UNEVEN, comm)
BOTH(COLLECTIVE, Alltoallw, Ialltoallw, "alltoallw", AMONG_ALL, MPI_OP_NULL,
     UNLESS_IN_PLACE(sendbuf, MIXED(PEERS, sendcounts, sendtypes), MIXED(PEERS, recvcounts, recvtypes)),
     MIXED(PEERS, recvcounts, recvtypes),
     sendbuf, sendcounts, senddispls, sendtypes, recvbuf, recvcounts, recvdispls, recvtypes, comm)
BOTH(COLLECTIVE, Reduce,    Ireduce,    "reduce",    TO_ROOT,   op, DATA, DATA, REDUCED, root, comm)
BOTH(COLLECTIVE, Allreduce, Iallreduce, "allreduce", AMONG_ALL, op, DATA, DATA, REDUCED, comm)
BOTH(COLLECTIVE, Scan,      Iscan,      "scan",      AMONG_ALL, op, DATA, DATA, REDUCED, comm)
BOTH(COLLECTIVE, Exscan,    Iexscan,    "exscan",    AMONG_ALL, op, DATA, DATA, REDUCED, comm)
BOTH(COLLECTIVE, Reduce_scatter_block, Ireduce_scatter_block, "reduce_scatter_block", AMONG_ALL, op,
     DATA, DATA, REDUCED, comm)
BOTH(COLLECTIVE, Reduce_scatter, Ireduce_scatter, "reduce_scatter", AMONG_ALL, op,
     OVER(GROUP, recvcounts, datatype), OVER(OWN, recvcounts, datatype),
     sendbuf, recvbuf, recvcounts, datatype, op, comm)

BOTH(COLLECTIVE, Neighbor_allgather, Ineighbor_allgather, "neighbor_allgather", AMONG_ALL,
     MPI_OP_NULL, SENT, RECEIVED, EVEN, comm)
BOTH(COLLECTIVE, Neighbor_allgatherv, Ineighbor_allgatherv, "neighbor_allgatherv", AMONG_ALL,
     MPI_OP_NULL, SENT, OVER(SOURCES, recvcounts, recvtype), GATHERED, comm)
BOTH(COLLECTIVE, Neighbor_alltoall, Ineighbor_alltoall, "neighbor_alltoall", AMONG_ALL,
     MPI_OP_NULL, SENT, RECEIVED, EVEN, comm)
BOTH(COLLECTIVE, Neighbor_alltoallv, Ineighbor_alltoallv, "neighbor_alltoallv", AMONG_ALL,
     MPI_OP_NULL, OVER(DESTINATIONS, sendcounts, sendtype), OVER(SOURCES, recvcounts, recvtype),
     UNEVEN, comm)
BOTH(COLLECTIVE, Neighbor_alltoallw, Ineighbor_alltoallw, "neighbor_alltoallw", AMONG_ALL,
     MPI_OP_NULL, MIXED(DESTINATIONS, sendcounts, sendtypes), MIXED(SOURCES, recvcounts, recvtypes),
     sendbuf, sendcounts, sendplaces, sendtypes, recvbuf, recvcounts, recvplaces, recvtypes, comm)

/* The communicator that it is collective over, and the new one's lineage. */
#define CHILD comm, LINEAGE(comm, 0)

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
PLAIN(MAKES_COMM, Comm_create_group, comm, LINEAGE(comm, -1 - tag), comm, group, tag, newcomm)
PLAIN(MAKES_COMM, Intercomm_create, comm, LINEAGE(MPI_COMM_NULL, tag),
      comm, root, bridge, rank, tag, newcomm)
PLAIN(STARTS_COMM, Comm_idup, comm, newcomm)
#if MPI_VERSION >= 4
PLAIN(STARTS_COMM, Comm_idup_with_info, comm, info, newcomm)
PLAIN(MAKES_COMM, Comm_create_from_group, MPI_COMM_NULL, LINEAGE(MPI_COMM_NULL, clew_text_tag(name)),
      group, name, info, errhandler, newcomm)
PLAIN(MAKES_COMM, Intercomm_create_from_groups, MPI_COMM_NULL,
      LINEAGE(MPI_COMM_NULL, clew_text_tag(name)),
      group, root, remotegroup, rank, name, info, errhandler, newcomm)
#endif

PLAIN(UNMODELLED, Comm_spawn, "spawned processes", name, argv, n, info, root, comm, newcomm, errcodes)
PLAIN(UNMODELLED, Comm_spawn_multiple, "spawned processes",
      n, commands, argvs, maxprocs, infos, root, comm, newcomm, errcodes)
PLAIN(UNMODELLED, Comm_accept,  "connections to other jobs", name, info, root, comm, newcomm)
PLAIN(UNMODELLED, Comm_connect, "connections to other jobs", name, info, root, comm, newcomm)
PLAIN(UNMODELLED, Comm_join,    "connections to other jobs", n, newcomm)

/* One-sided communication */
#define ORIGIN count, datatype
#define TARGET rank, place, targetcount, targettype

BOTH(MAKES_WINDOW, Win_create,          buffer, size, unit, info, comm, winptr)
BOTH(MAKES_WINDOW, Win_allocate,        size, unit, info, comm, buffer, winptr)
BOTH(MAKES_WINDOW, Win_allocate_shared, size, unit, info, comm, buffer, winptr)
PLAIN(MAKES_WINDOW, Win_create_dynamic, info, comm, winptr)
PLAIN(RETURNING, Win_fence, COLLECTIVE, "win_fence", clew_enter_fence(&caller, win), assertion, win)
PLAIN(TIMED, Win_free, winptr)
BOTH(TIMED,       Put,             sendbuf, ORIGIN, TARGET, win)
BOTH(TIMED_START, Rput,            sendbuf, ORIGIN, TARGET, win)
BOTH(TIMED,       Get,             recvbuf, ORIGIN, TARGET, win)
BOTH(TIMED_START, Rget,            recvbuf, ORIGIN, TARGET, win)
BOTH(TIMED,       Accumulate,      sendbuf, ORIGIN, TARGET, op, win)
BOTH(TIMED_START, Raccumulate,     sendbuf, ORIGIN, TARGET, op, win)
BOTH(TIMED,       Get_accumulate,  sendbuf, ORIGIN, recvbuf, recvcount, recvtype, TARGET, op, win)
BOTH(TIMED_START, Rget_accumulate, sendbuf, ORIGIN, recvbuf, recvcount, recvtype, TARGET, op, win)
PLAIN(TIMED, Fetch_and_op,     sendbuf, recvbuf, datatype, rank, place, op, win)
PLAIN(TIMED, Compare_and_swap, sendbuf, comparebuf, recvbuf, datatype, rank, place, win)
PLAIN(UNMODELLED, Win_lock,     "passive-target locks", mode, rank, assertion, win)
PLAIN(UNMODELLED, Win_lock_all, "passive-target locks", assertion, win)
PLAIN(UNMODELLED, Win_post,     "post and start epochs", group, assertion, win)
PLAIN(UNMODELLED, Win_start,    "post and start epochs", group, assertion, win)
PLAIN(TIMED, Win_complete,        win)
PLAIN(TIMED, Win_wait,            win)
PLAIN(TIMED, Win_unlock,          rank, win)
PLAIN(TIMED, Win_unlock_all,      win)
PLAIN(TIMED, Win_flush,           rank, win)
PLAIN(TIMED, Win_flush_all,       win)
PLAIN(TIMED, Win_flush_local,     rank, win)
PLAIN(TIMED, Win_flush_local_all, win)

/* Files */
#define FILE_ACCESS(verb, data)                                                  \
    BOTH(TIMED,       File_##verb,                 file, data, ORIGIN, status)         \
    BOTH(TIMED,       File_##verb##_all,           file, data, ORIGIN, status)         \
    BOTH(TIMED,       File_##verb##_shared,        file, data, ORIGIN, status)         \
    BOTH(TIMED,       File_##verb##_ordered,       file, data, ORIGIN, status)         \
    BOTH(TIMED,       File_##verb##_at,            file, offset, data, ORIGIN, status) \
    BOTH(TIMED,       File_##verb##_at_all,        file, offset, data, ORIGIN, status) \
    BOTH(TIMED_START, File_i##verb,                file, data, ORIGIN)                 \
    BOTH(TIMED_START, File_i##verb##_all,          file, data, ORIGIN)                 \
    BOTH(TIMED_START, File_i##verb##_shared,       file, data, ORIGIN)                 \
    BOTH(TIMED_START, File_i##verb##_at,           file, offset, data, ORIGIN)         \
    BOTH(TIMED_START, File_i##verb##_at_all,       file, offset, data, ORIGIN)         \
    BOTH(TIMED,       File_##verb##_all_begin,     file, data, ORIGIN)                 \
    BOTH(TIMED,       File_##verb##_ordered_begin, file, data, ORIGIN)                 \
    BOTH(TIMED,       File_##verb##_at_all_begin,  file, offset, data, ORIGIN)         \
    PLAIN(TIMED,      File_##verb##_all_end,       file, data, status)                 \
    PLAIN(TIMED,      File_##verb##_ordered_end,   file, data, status)                 \
    PLAIN(TIMED,      File_##verb##_at_all_end,    file, data, status)

FILE_ACCESS(read, recvbuf)
FILE_ACCESS(write, sendbuf)
PLAIN(RETURNING, File_open, CREATION, "", clew_enter_with_comm(&caller, comm),
      comm, name, mode, info, fileptr)
PLAIN(TIMED, File_close,         fileptr)
PLAIN(TIMED, File_delete,        name, info)
PLAIN(TIMED, File_sync,          file)
PLAIN(TIMED, File_set_size,      file, offset)
PLAIN(TIMED, File_preallocate,   file, offset)
PLAIN(TIMED, File_set_info,      file, info)
PLAIN(TIMED, File_set_atomicity, file, mode)
PLAIN(TIMED, File_set_view,      file, offset, datatype, recvtype, name, info)
PLAIN(TIMED, File_seek,          file, offset, mode)
PLAIN(TIMED, File_seek_shared,   file, offset, mode)
