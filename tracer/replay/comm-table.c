/* The calls that make and free communicators. */
#include "families.h"

#define MAKES(width, call, from, ...)                                                              \
    WRAPPER(width, call, TAKE(.comm = &(MPI_Comm){from});                                          \
            return clew_turn_keep_comm(&turn, REAL(width, call)(__VA_ARGS__), newcomm),            \
                   __VA_ARGS__)
#define MAKES_CHILD(width, call, ...) MAKES(width, call, comm, comm, __VA_ARGS__, newcomm)

// clang-format off

PLAIN(MAKES, Comm_dup, comm, comm, newcomm)
PLAIN(MAKES_CHILD, Comm_dup_with_info, info)
PLAIN(MAKES_CHILD, Comm_split,         color, key)
PLAIN(MAKES_CHILD, Comm_split_type,    color, key, info)
PLAIN(MAKES_CHILD, Comm_create,        group)
PLAIN(MAKES_CHILD, Comm_create_group,  group, tag)
PLAIN(MAKES_CHILD, Intercomm_create,   root, bridge, rank, tag)
PLAIN(MAKES_CHILD, Intercomm_merge,    key)
PLAIN(MAKES_CHILD, Cart_create,        n, dims, periods, reorder)
PLAIN(MAKES_CHILD, Cart_sub,           dims)
PLAIN(MAKES_CHILD, Graph_create,       n, degrees, dests, reorder)
PLAIN(MAKES_CHILD, Dist_graph_create,  n, sources, degrees, dests, weights, info, reorder)
PLAIN(MAKES_CHILD, Dist_graph_create_adjacent, n, sources, weights, m, dests, destweights, info, reorder)
PLAIN(CHECKED_START, Comm_idup, TAKE(.comm = &comm), comm, newcomm)
#if MPI_VERSION >= 4
PLAIN(CHECKED_START, Comm_idup_with_info, TAKE(.comm = &comm), comm, info, newcomm)
PLAIN(MAKES, Comm_create_from_group, MPI_COMM_NULL, group, name, info, errhandler, newcomm)
PLAIN(MAKES, Intercomm_create_from_groups, MPI_COMM_NULL,
      group, root, remotegroup, rank, name, info, errhandler, newcomm)
#endif
PLAIN(CHECKED, Comm_free,       TAKE(.comm = commptr), commptr)
PLAIN(CHECKED, Comm_disconnect, TAKE(.comm = commptr), commptr)

PLAIN(TIMED, Comm_spawn,          name, argv, n, info, root, comm, newcomm, errcodes)
PLAIN(TIMED, Comm_spawn_multiple, n, commands, argvs, maxprocs, infos, root, comm, newcomm, errcodes)
PLAIN(TIMED, Comm_accept,         name, info, root, comm, newcomm)
PLAIN(TIMED, Comm_connect,        name, info, root, comm, newcomm)
PLAIN(TIMED, Comm_join,           n, newcomm)
