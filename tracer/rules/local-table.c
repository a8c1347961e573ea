/* The wrappers of the local functions, in the manner of mpi/call-table.c. */
#include "mpi/datatypes.h"
#include "rules/own-rules.h"
#include "rules/unrecorded.h"

static void forget_datatype(const MPI_Datatype *datatype) {
    if (!datatype || !clew_lock())
        return;
    clew_end_abandoned_calls(); /* in a callback, this frame could pass for one of theirs */
    clew_forget_datatype(*datatype);
    clew_unlock();
}

#define CLOCK(call)                                                                                \
    __attribute__((visibility("default"))) double MPI_##call(void) {                               \
        if (CLEW_USUALLY(clew_may_call()))                                                         \
            return PMPI_##call();                                                                  \
        CLEW_UNRECORDED_CALLER("MPI_" #call);                                                      \
        CLEW_CHECK_BARE();                                                                         \
        double seconds = PMPI_##call();                                                            \
        (void)CLEW_CHECKED(MPI_SUCCESS);                                                           \
        return seconds;                                                                            \
    }

// clang-format off

CLOCK(Wtime)
CLOCK(Wtick)
PLAIN(CHECKED, Get_processor_name, text, answer)
PLAIN(CHECKED, Alloc_mem,          size, info, valueptr)
PLAIN(CHECKED, Free_mem,           attribute)
PLAIN(CHECKED, Get_address,        detached, addressptr)

/* Communicators */
PLAIN(CHECKED, Comm_rank,           comm, answer)
PLAIN(CHECKED, Comm_size,           comm, answer)
PLAIN(CHECKED, Comm_test_inter,     comm, found)
PLAIN(CHECKED, Comm_compare,        comm, bridge, answer)
PLAIN(CHECKED, Comm_group,          comm, newgroup)
PLAIN(CHECKED, Comm_get_name,       comm, text, answer)
PLAIN(CHECKED, Comm_set_name,       comm, name)
PLAIN(CHECKED, Comm_get_info,       comm, newinfo)
PLAIN(CHECKED, Comm_set_info,       comm, info)
PLAIN(CHECKED, Comm_get_errhandler, comm, newerrhandler)
PLAIN(CHECKED, Comm_set_errhandler, comm, errhandler)
PLAIN(RULED,   Comm_remote_size,    inter, comm, answer)
PLAIN(RULED,   Comm_remote_group,   inter, comm, newgroup)

/* Attributes */
#define ATTRIBUTES(kind, handle)                                               \
    PLAIN(CHECKED, kind##_get_attr,    handle, keyval, valueptr, found)        \
    PLAIN(RULED,   kind##_set_attr,    own_key, handle, keyval, attribute)     \
    PLAIN(RULED,   kind##_delete_attr, own_key, handle, keyval)                \
    PLAIN(CHECKED, kind##_free_keyval, answer)

ATTRIBUTES(Comm, comm)
ATTRIBUTES(Type, oldtype)
ATTRIBUTES(Win, win)
PLAIN(CHECKED, Comm_create_keyval, comm_copy, comm_delete, answer, attribute)
PLAIN(CHECKED, Type_create_keyval, type_copy, type_delete, answer, attribute)
PLAIN(CHECKED, Win_create_keyval,  win_copy, win_delete, answer, attribute)

/* Groups */
PLAIN(CHECKED, Group_size,            group, answer)
PLAIN(CHECKED, Group_rank,            group, answer)
PLAIN(CHECKED, Group_compare,         group, remotegroup, answer)
PLAIN(CHECKED, Group_union,           group, remotegroup, newgroup)
PLAIN(CHECKED, Group_intersection,    group, remotegroup, newgroup)
PLAIN(CHECKED, Group_difference,      group, remotegroup, newgroup)
PLAIN(RULED,   Group_incl,            selection, group, n, ranks, newgroup)
PLAIN(RULED,   Group_excl,            selection, group, n, ranks, newgroup)
PLAIN(RULED,   Group_range_incl,      ranges, group, n, ranges, newgroup)
PLAIN(RULED,   Group_range_excl,      ranges, group, n, ranges, newgroup)
PLAIN(RULED,   Group_translate_ranks, translation, group, n, ranks, remotegroup, indexes)
PLAIN(CHECKED, Group_free,            groupptr)
SINCE_MPI_4(PLAIN(CHECKED, Group_from_session_pset, session, name, newgroup))

/* Topologies */
PLAIN(CHECKED, Topo_test,             comm, answer)
PLAIN(RULED,   Dims_create,           dims, n_ranks, n, freedims)
PLAIN(RULED,   Cart_map,              grid, comm, n, dims, periods, answer)
PLAIN(RULED,   Cartdim_get,           cartesian, comm, answer)
PLAIN(RULED,   Cart_get,              cartesian, comm, n, list, list2, list3)
PLAIN(RULED,   Cart_coords,           cartesian, comm, member, n, indexes)
PLAIN(RULED,   Cart_rank,             coordinates, comm, coords, answer)
PLAIN(RULED,   Cart_shift,            shift, comm, direction, setting, answer, answer2)
PLAIN(RULED,   Graph_map,             graph, comm, n, degrees, dests, answer)
PLAIN(RULED,   Graphdims_get,         on_graph, comm, answer, answer2)
PLAIN(RULED,   Graph_get,             on_graph, comm, n, m, list, list2)
PLAIN(RULED,   Graph_neighbors_count, on_graph, comm, member, answer)
PLAIN(RULED,   Graph_neighbors,       on_graph, comm, member, n, list)
PLAIN(RULED,   Dist_graph_neighbors_count, on_dist_graph, comm, answer, answer2, found)
PLAIN(RULED,   Dist_graph_neighbors,  on_dist_graph, comm, n, list, list2, m, list3, list4)

/* Datatypes */
BOTH(CHECKED,  Type_contiguous,            count, oldtype, newtype)
BOTH(CHECKED,  Type_vector,                count, blocklength, stride, oldtype, newtype)
BOTH(CHECKED,  Type_create_hvector,        count, blocklength, bytestride, oldtype, newtype)
BOTH(CHECKED,  Type_indexed,               count, blocklengths, displs, oldtype, newtype)
BOTH(CHECKED,  Type_create_hindexed,       count, blocklengths, bytedispls, oldtype, newtype)
BOTH(CHECKED,  Type_create_indexed_block,  count, blocklength, displs, oldtype, newtype)
BOTH(CHECKED,  Type_create_hindexed_block, count, blocklength, bytedispls, oldtype, newtype)
BOTH(CHECKED,  Type_create_struct,         count, blocklengths, bytedispls, oldtypes, newtype)
BOTH(CHECKED,  Type_create_resized,        oldtype, lowest, bytestride, newtype)
BOTH(RULED,    Type_create_subarray, subarray, n, sizes, subsizes, starts, order, oldtype, newtype)
BOTH(RULED,    Type_create_darray,   darray,
     n_ranks, own, n, sizes, distributions, blockings, dims, order, oldtype, newtype)
PLAIN(CHECKED, Type_dup,                oldtype, newtype)
PLAIN(CHECKED, Type_create_f90_integer, setting, fixedtype)
PLAIN(CHECKED, Type_create_f90_real,    key, setting, fixedtype)
PLAIN(CHECKED, Type_create_f90_complex, key, setting, fixedtype)
PLAIN(CHECKED, Type_match_size,         key, m, fixedtype)
PLAIN(CHECKED, Type_commit,             committed)
PLAIN(UNRECORDED, Type_free, false, NULL, false, forget_datatype(typeptr), typeptr)
BOTH(CHECKED,  Type_size,               oldtype, sizeptr)
BOTH(CHECKED,  Type_get_extent,         oldtype, extentptr, extentptr2)
BOTH(CHECKED,  Type_get_true_extent,    oldtype, extentptr, extentptr2)
PLAIN(CHECKED, Type_size_x,             oldtype, countptr)
PLAIN(CHECKED, Type_get_extent_x,       oldtype, countptr, countptr2)
PLAIN(CHECKED, Type_get_true_extent_x,  oldtype, countptr, countptr2)
PLAIN(CHECKED, Type_get_name,           oldtype, text, answer)
PLAIN(CHECKED, Type_set_name,           oldtype, name)
PLAIN(CHECKED, Type_get_envelope,       oldtype, answer, answer2, answer3, index)
PLAIN(RULED,   Type_get_contents, derived,
      oldtype, n_integers, n_addresses, n_types, list, addresses, parttypes)
SINCE_MPI_4(RULED(LARGE, Type_get_contents, derived,
      oldtype, n_integers, n_addresses, n_counts, n_types, list, addresses, counts, parttypes))
SINCE_MPI_4_1(PLAIN(CHECKED, Type_get_value_index, oldtype, datatype, fixedtype))
BOTH(RULED,    Pack,   packing, sendbuf, count, datatype, packed, room, position, comm)
BOTH(RULED,    Unpack, packing, unpacked, room, position, recvbuf, count, datatype, comm)
BOTH(CHECKED,  Pack_size,          count, oldtype, comm, sizeptr)
BOTH(CHECKED,  Pack_external,      name, sendbuf, count, datatype, packed, bytestride, extentptr)
BOTH(CHECKED,  Unpack_external,    name, unpacked, bytestride, extentptr, recvbuf, count, datatype)
BOTH(CHECKED,  Pack_external_size, name, count, oldtype, extentptr)

/* Requests, statuses and reductions */
PLAIN(CHECKED, Grequest_start,       on_query, on_free, on_cancel, attribute, request)
PLAIN(CHECKED, Grequest_complete,    generalized)
BOTH(CHECKED,  Get_count,            oldstatus, oldtype, sizeptr)
BOTH(CHECKED,  Get_elements,         oldstatus, oldtype, sizeptr)
PLAIN(CHECKED, Get_elements_x,       oldstatus, oldtype, countptr)
PLAIN(CHECKED, Test_cancelled,       oldstatus, found)
PLAIN(CHECKED, Status_set_elements,  newstatus, oldtype, count)
PLAIN(CHECKED, Status_set_cancelled, newstatus, setting)
BOTH(CHECKED,  Op_create,            function, setting, newop)
PLAIN(CHECKED, Op_commutative,       op, found)
PLAIN(CHECKED, Op_free,              opptr)
BOTH(CHECKED,  Reduce_local,         sendbuf, recvbuf, count, datatype, op)

/* Windows and files */
PLAIN(CHECKED, Win_get_group,            win, newgroup)
PLAIN(CHECKED, Win_get_name,             win, text, answer)
PLAIN(CHECKED, Win_set_name,             win, name)
PLAIN(CHECKED, Win_get_info,             win, newinfo)
PLAIN(CHECKED, Win_set_info,             win, info)
PLAIN(CHECKED, Win_get_errhandler,       win, newerrhandler)
PLAIN(CHECKED, Win_set_errhandler,       win, errhandler)
BOTH(CHECKED,  Win_shared_query,         win, rank, addressptr, unitptr, valueptr)
PLAIN(CHECKED, File_get_group,           file, newgroup)
PLAIN(CHECKED, File_get_amode,           file, answer)
PLAIN(CHECKED, File_get_atomicity,       file, found)
PLAIN(CHECKED, File_get_info,            file, newinfo)
PLAIN(CHECKED, File_get_size,            file, offsetptr)
PLAIN(CHECKED, File_get_position,        file, offsetptr)
PLAIN(CHECKED, File_get_position_shared, file, offsetptr)
PLAIN(CHECKED, File_get_byte_offset,     file, offset, offsetptr)
PLAIN(CHECKED, File_get_view,            file, offsetptr, etypeptr, filetypeptr, text)
BOTH(CHECKED,  File_get_type_extent,     file, oldtype, extentptr)

/* Info objects and error handlers */
PLAIN(CHECKED, Comm_create_errhandler, comm_handler, newerrhandler)
PLAIN(CHECKED, Win_create_errhandler,  win_handler, newerrhandler)
PLAIN(CHECKED, File_create_errhandler, file_handler, newerrhandler)
PLAIN(AT_ANY_TIME, Info_create,     newinfo)
PLAIN(AT_ANY_TIME, Info_dup,        oldinfo, newinfo)
PLAIN(AT_ANY_TIME, Info_set,        oldinfo, name, value)
PLAIN(AT_ANY_TIME, Info_delete,     oldinfo, name)
PLAIN(AT_ANY_TIME, Info_get_nkeys,  oldinfo, answer)
PLAIN(AT_ANY_TIME, Info_get_nthkey, oldinfo, n, text)
PLAIN(AT_ANY_TIME, Info_free,       infoptr)
PLAIN(AT_ANY_TIME, Errhandler_free, errhandlerptr)
