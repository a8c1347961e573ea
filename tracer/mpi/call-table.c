/* The wrappers of messages and collectives. A row gives a call's family, its name and its
 * parameters; what it means is in format/functions.def. The calls that poll or that start and end
 * MPI are in completions.c, probes.c and lifetime.c. */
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

#if HAS_MPI_4_1
BOTH(TIMED,  Comm_detach_buffer,    comm, buffer, sizeptr)
BOTH(TIMED,  Session_detach_buffer, session, buffer, sizeptr)
PLAIN(TIMED, Comm_flush_buffer,     comm)
PLAIN(TIMED, Session_flush_buffer,  session)
PLAIN(STARTING, Comm_iflush_buffer,    clew_enter(&caller), comm)
PLAIN(STARTING, Session_iflush_buffer, clew_enter(&caller), session)
#endif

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
