/* The type of each parameter that the table of calls names. A width is SMALL, or LARGE for the
 * large-count form. The compiler checks every resulting signature against mpi.h. */
#pragma once

#define COUNT_SMALL int
#define COUNT_LARGE MPI_Count
#define DISPLACEMENT_SMALL int
#define DISPLACEMENT_LARGE MPI_Aint

#define TYPE_count(width) COUNT_##width
#define TYPE_sendcount(width) COUNT_##width
#define TYPE_recvcount(width) COUNT_##width
#define TYPE_targetcount(width) COUNT_##width
#define TYPE_sendcounts(width) const COUNT_##width *
#define TYPE_recvcounts(width) const COUNT_##width *
#define TYPE_senddispls(width) const DISPLACEMENT_##width *
#define TYPE_recvdispls(width) const DISPLACEMENT_##width *
#define TYPE_unit(width) DISPLACEMENT_##width

#define TYPE_sendbuf(width) const void *
#define TYPE_comparebuf(width) const void *
#define TYPE_recvbuf(width) void *
#define TYPE_buffer(width) void *
#define TYPE_datatype(width) MPI_Datatype
#define TYPE_sendtype(width) MPI_Datatype
#define TYPE_recvtype(width) MPI_Datatype
#define TYPE_targettype(width) MPI_Datatype
#define TYPE_sendtypes(width) const MPI_Datatype *
#define TYPE_recvtypes(width) const MPI_Datatype *
#define TYPE_sendplaces(width) const MPI_Aint *
#define TYPE_recvplaces(width) const MPI_Aint *
#define TYPE_place(width) MPI_Aint
#define TYPE_size(width) MPI_Aint
#define TYPE_offset(width) MPI_Offset
#define TYPE_partcount(width) MPI_Count
#define TYPE_op(width) MPI_Op
#define TYPE_info(width) MPI_Info
#define TYPE_infos(width) const MPI_Info *
#define TYPE_errhandler(width) MPI_Errhandler
#define TYPE_status(width) MPI_Status *
#define TYPE_request(width) MPI_Request *
#define TYPE_partitioned(width) MPI_Request
#define TYPE_message(width) MPI_Message *
#define TYPE_comm(width) MPI_Comm
#define TYPE_bridge(width) MPI_Comm
#define TYPE_commptr(width) MPI_Comm *
#define TYPE_newcomm(width) MPI_Comm *
#define TYPE_group(width) MPI_Group
#define TYPE_remotegroup(width) MPI_Group
#define TYPE_win(width) MPI_Win
#define TYPE_winptr(width) MPI_Win *
#define TYPE_file(width) MPI_File
#define TYPE_fileptr(width) MPI_File *
#define TYPE_name(width) const char *
#define TYPE_argv(width) char **
#define TYPE_commands(width) char **
#define TYPE_argvs(width) char ***
#define TYPE_errcodes(width) int *
#define TYPE_sizeptr(width) COUNT_##width *

#define TYPE_dest(width) int
#define TYPE_source(width) int
#define TYPE_root(width) int
#define TYPE_rank(width) int
#define TYPE_tag(width) int
#define TYPE_recvtag(width) int
#define TYPE_color(width) int
#define TYPE_key(width) int
#define TYPE_mode(width) int
#define TYPE_assertion(width) int
#define TYPE_reorder(width) int
#define TYPE_n(width) int
#define TYPE_m(width) int

#define TYPE_dims(width) const int *
#define TYPE_periods(width) const int *
#define TYPE_degrees(width) const int *
#define TYPE_sources(width) const int *
#define TYPE_dests(width) const int *
#define TYPE_weights(width) const int *
#define TYPE_destweights(width) const int *
#define TYPE_maxprocs(width) const int *

/* MPICH declared this list without const before 4.1. */
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40100000
#define TYPE_parts(width) int *
#else
#define TYPE_parts(width) const int *
#endif

/* PARAMETERS(SMALL, count, comm) is `int count, MPI_Comm comm`. */
#define PARAMETERS(width, ...)                                                                     \
    PICK(__VA_ARGS__, P13, P12, P11, P10, P9, P8, P7, P6, P5, P4, P3, P2, P1, )(width, __VA_ARGS__)
#define PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, picked, ...) picked
#define P1(width, first) TYPE_##first(width) first
#define P2(width, first, ...) P1(width, first), P1(width, __VA_ARGS__)
#define P3(width, first, ...) P1(width, first), P2(width, __VA_ARGS__)
#define P4(width, first, ...) P1(width, first), P3(width, __VA_ARGS__)
#define P5(width, first, ...) P1(width, first), P4(width, __VA_ARGS__)
#define P6(width, first, ...) P1(width, first), P5(width, __VA_ARGS__)
#define P7(width, first, ...) P1(width, first), P6(width, __VA_ARGS__)
#define P8(width, first, ...) P1(width, first), P7(width, __VA_ARGS__)
#define P9(width, first, ...) P1(width, first), P8(width, __VA_ARGS__)
#define P10(width, first, ...) P1(width, first), P9(width, __VA_ARGS__)
#define P11(width, first, ...) P1(width, first), P10(width, __VA_ARGS__)
#define P12(width, first, ...) P1(width, first), P11(width, __VA_ARGS__)
#define P13(width, first, ...) P1(width, first), P12(width, __VA_ARGS__)
