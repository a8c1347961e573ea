/* The type of each parameter that the table of calls names. A width is SMALL, or LARGE for the
 * large-count form. The compiler checks every resulting signature against mpi.h.
 * rules/parameters.def says what each has to be. */
#pragma once

#include <mpi.h>

#if MPI_VERSION >= 4
#define SINCE_MPI_4(...) __VA_ARGS__
#else
#define SINCE_MPI_4(...)
#endif

#if MPI_VERSION > 4 || (MPI_VERSION == 4 && MPI_SUBVERSION >= 1)
#define HAS_MPI_4_1 1
#define SINCE_MPI_4_1(...) __VA_ARGS__
#else
#define HAS_MPI_4_1 0
#define SINCE_MPI_4_1(...)
#endif

/* A row for the plain form alone, or for that and the large-count form. */
#define PLAIN(row, ...) row(SMALL, __VA_ARGS__)
#define BOTH(row, ...) row(SMALL, __VA_ARGS__) SINCE_MPI_4(row(LARGE, __VA_ARGS__))

#define SYMBOL_SMALL(prefix, call) prefix##call
#define SYMBOL_LARGE(prefix, call) prefix##call##_c
#define SUFFIX_SMALL ""
#define SUFFIX_LARGE "_c"
#define REAL(width, call) SYMBOL_##width(PMPI_, call)

#define IS_SMALL false
#define IS_LARGE true
#define COUNT_SMALL int
#define COUNT_LARGE MPI_Count
#define DISPLACEMENT_SMALL int
#define DISPLACEMENT_LARGE MPI_Aint
#define ADDRESS_SMALL MPI_Aint
#define ADDRESS_LARGE MPI_Count
#define USER_FUNCTION_SMALL MPI_User_function
#define USER_FUNCTION_LARGE MPI_User_function_c

typedef int ClewRankRange[3];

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
#define TYPE_base(width) void *
#define TYPE_detached(width) const void *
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

/* Those of the local functions */
#define TYPE_blocklength(width) COUNT_##width
#define TYPE_stride(width) COUNT_##width
#define TYPE_room(width) COUNT_##width
#define TYPE_n_integers(width) COUNT_##width
#define TYPE_n_addresses(width) COUNT_##width
#define TYPE_n_counts(width) COUNT_##width
#define TYPE_n_types(width) COUNT_##width
#define TYPE_position(width) COUNT_##width *
#define TYPE_blocklengths(width) const COUNT_##width *
#define TYPE_displs(width) const COUNT_##width *
#define TYPE_sizes(width) const COUNT_##width *
#define TYPE_subsizes(width) const COUNT_##width *
#define TYPE_starts(width) const COUNT_##width *
#define TYPE_bytestride(width) ADDRESS_##width
#define TYPE_lowest(width) ADDRESS_##width
#define TYPE_bytedispls(width) const ADDRESS_##width *
#define TYPE_extentptr(width) ADDRESS_##width *
#define TYPE_extentptr2(width) ADDRESS_##width *
#define TYPE_unitptr(width) DISPLACEMENT_##width *
#define TYPE_function(width) USER_FUNCTION_##width *
#define TYPE_oldtype(width) MPI_Datatype
#define TYPE_oldtypes(width) const MPI_Datatype *
#define TYPE_newtype(width) MPI_Datatype *
#define TYPE_fixedtype(width) MPI_Datatype *
#define TYPE_typeptr(width) MPI_Datatype *
#define TYPE_committed(width) MPI_Datatype *
#define TYPE_parttypes(width) MPI_Datatype *
#define TYPE_etypeptr(width) MPI_Datatype *
#define TYPE_filetypeptr(width) MPI_Datatype *
#define TYPE_newgroup(width) MPI_Group *
#define TYPE_groupptr(width) MPI_Group *
#define TYPE_newop(width) MPI_Op *
#define TYPE_opptr(width) MPI_Op *
#define TYPE_oldinfo(width) MPI_Info
#define TYPE_newinfo(width) MPI_Info *
#define TYPE_infoptr(width) MPI_Info *
#define TYPE_newerrhandler(width) MPI_Errhandler *
#define TYPE_errhandlerptr(width) MPI_Errhandler *
#define TYPE_session(width) MPI_Session
#define TYPE_oldstatus(width) const MPI_Status *
#define TYPE_newstatus(width) MPI_Status *
#define TYPE_addressptr(width) MPI_Aint *
#define TYPE_addresses(width) MPI_Aint *
#define TYPE_countptr(width) MPI_Count *
#define TYPE_countptr2(width) MPI_Count *
#define TYPE_counts(width) MPI_Count *
#define TYPE_offsetptr(width) MPI_Offset *
#define TYPE_packed(width) void *
#define TYPE_attribute(width) void *
#define TYPE_valueptr(width) void *
#define TYPE_unpacked(width) const void *
#define TYPE_text(width) char *
#define TYPE_value(width) const char *
#define TYPE_ranges(width) ClewRankRange *
#define TYPE_keyval(width) int
#define TYPE_member(width) int
#define TYPE_own(width) int
#define TYPE_n_ranks(width) int
#define TYPE_order(width) int
#define TYPE_direction(width) int
#define TYPE_setting(width) int
#define TYPE_ranks(width) const int *
#define TYPE_coords(width) const int *
#define TYPE_distributions(width) const int *
#define TYPE_blockings(width) const int *
#define TYPE_answer(width) int *
#define TYPE_answer2(width) int *
#define TYPE_answer3(width) int *
#define TYPE_found(width) int *
#define TYPE_index(width) int *
#define TYPE_indexes(width) int *
#define TYPE_freedims(width) int *
#define TYPE_list(width) int *
#define TYPE_list2(width) int *
#define TYPE_list3(width) int *
#define TYPE_list4(width) int *
#define TYPE_comm_copy(width) MPI_Comm_copy_attr_function *
#define TYPE_comm_delete(width) MPI_Comm_delete_attr_function *
#define TYPE_type_copy(width) MPI_Type_copy_attr_function *
#define TYPE_type_delete(width) MPI_Type_delete_attr_function *
#define TYPE_win_copy(width) MPI_Win_copy_attr_function *
#define TYPE_win_delete(width) MPI_Win_delete_attr_function *
#define TYPE_comm_handler(width) MPI_Comm_errhandler_function *
#define TYPE_win_handler(width) MPI_Win_errhandler_function *
#define TYPE_file_handler(width) MPI_File_errhandler_function *
#define TYPE_on_query(width) MPI_Grequest_query_function *
#define TYPE_on_free(width) MPI_Grequest_free_function *
#define TYPE_on_cancel(width) MPI_Grequest_cancel_function *
#define TYPE_generalized(width) MPI_Request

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

/* FOR_EACH(f, a, b) is `f(a) f(b)`. */
#define FOR_EACH(f, ...)                                                                           \
    PICK(__VA_ARGS__, E13, E12, E11, E10, E9, E8, E7, E6, E5, E4, E3, E2, E1, )(f, __VA_ARGS__)
#define E1(f, first) f(first)
#define E2(f, first, ...) f(first) E1(f, __VA_ARGS__)
#define E3(f, first, ...) f(first) E2(f, __VA_ARGS__)
#define E4(f, first, ...) f(first) E3(f, __VA_ARGS__)
#define E5(f, first, ...) f(first) E4(f, __VA_ARGS__)
#define E6(f, first, ...) f(first) E5(f, __VA_ARGS__)
#define E7(f, first, ...) f(first) E6(f, __VA_ARGS__)
#define E8(f, first, ...) f(first) E7(f, __VA_ARGS__)
#define E9(f, first, ...) f(first) E8(f, __VA_ARGS__)
#define E10(f, first, ...) f(first) E9(f, __VA_ARGS__)
#define E11(f, first, ...) f(first) E10(f, __VA_ARGS__)
#define E12(f, first, ...) f(first) E11(f, __VA_ARGS__)
#define E13(f, first, ...) f(first) E12(f, __VA_ARGS__)

#define N_PARAMETERS(...) PICK(__VA_ARGS__, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, )
