/* The wrappers of the calls that make and free communicators, in the manner of call-table.c. */
#include "agreement/constructors.h"
#include "mpi/wrappers.h"

/* As MAKES_COMM, where `note` records what the ranks of `own` have to agree on. */
#define AGREES_ON_COMM(width, call, bridge, lineage, note, ...)                                    \
    WRAPPER(width, call, clew_enter_creation(&caller, comm, bridge); NOTING(note);                 \
            int error = REAL(width, call)(__VA_ARGS__),                                            \
            clew_leave_creation(&caller, error,                                                    \
                                error == MPI_SUCCESS                                               \
                                    ? ((ClewMade){CLEW_KEY(*newcomm), *newcomm, lineage})          \
                                    : CLEW_NOTHING_MADE,                                           \
                                NULL),                                                             \
            __VA_ARGS__)
#define AGREES_ON_CHILD(width, call, ...)                                                          \
    AGREES_ON_COMM(width, call, NULL, LINEAGE(comm, 0), __VA_ARGS__)
#define NOTING(note)                                                                               \
    if (clew_lock()) {                                                                             \
        ClewEntry own = *clew_comm(comm);                                                          \
        if (own.comm.size > 0) {                                                                   \
            note;                                                                                  \
        }                                                                                          \
        clew_unlock();                                                                             \
    }
#define COMMON(argument, value)                                                                    \
    clew_note_common(own.number, CLEW_COMMON_##argument, CLEW_NUMBERS(value))

// clang-format off

/* The communicator that it is collective over, the leaders' bridge, and the new one's lineage. */
#define CHILD comm, NULL, LINEAGE(comm, 0)

PLAIN(MAKES_COMM, Comm_dup,           CHILD, comm, newcomm)
PLAIN(MAKES_COMM, Comm_dup_with_info, CHILD, comm, info, newcomm)
PLAIN(MAKES_COMM, Comm_split,         CHILD, comm, color, key, newcomm)
PLAIN(MAKES_COMM, Comm_create_group, comm, NULL, LINEAGE(comm, -1 - tag), comm, group, tag, newcomm)

PLAIN(AGREES_ON_CHILD, Comm_split_type, if (color != MPI_UNDEFINED) COMMON(SPLIT_TYPE, color),
      comm, color, key, info, newcomm)
PLAIN(AGREES_ON_CHILD, Comm_create,     clew_note_group(&own, group), comm, group, newcomm)
PLAIN(AGREES_ON_CHILD, Intercomm_merge, COMMON(HIGH, key != 0), comm, key, newcomm)
PLAIN(AGREES_ON_CHILD, Cart_create,     clew_note_grid(&own, n, dims, periods, reorder),
      comm, n, dims, periods, reorder, newcomm)
PLAIN(AGREES_ON_CHILD, Cart_sub,        clew_note_subgrid(&own, dims), comm, dims, newcomm)
PLAIN(AGREES_ON_CHILD, Graph_create,    clew_note_graph(&own, n, degrees, dests, reorder),
      comm, n, degrees, dests, reorder, newcomm)
PLAIN(AGREES_ON_CHILD, Dist_graph_create,
      clew_note_distributed(&own, n > 0 && degrees && degrees[0] > 0, weights, reorder),
      comm, n, sources, degrees, dests, weights, info, reorder, newcomm)
PLAIN(AGREES_ON_CHILD, Dist_graph_create_adjacent,
      clew_note_distributed(&own, n > 0 || m > 0, n > 0 ? weights : destweights, reorder);
      clew_note_adjacent(&own, n, sources, m, dests),
      comm, n, sources, weights, m, dests, destweights, info, reorder, newcomm)
/* Only the leaders need give the tag, but nothing else tells apart what threads make at once. */
PLAIN(AGREES_ON_COMM, Intercomm_create, (&(ClewBridge){root, bridge, rank, tag}),
      LINEAGE(MPI_COMM_NULL, clew_is_main_thread() ? 0 : tag), COMMON(LEADER, root),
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
