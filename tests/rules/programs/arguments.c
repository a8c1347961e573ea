/* Calls with bad arguments, each with the words of its finding, among lawful ones that look alike.
 * It runs on two ranks, and MPI returns its errors. */
#include <mpi.h>
#include <stddef.h>

#define WORLD MPI_COMM_WORLD
#define INTS(...) ((int[]){__VA_ARGS__})

static int rank, in[8], out[8], flag;
static double reals[2];

static void messages(void) {
    MPI_Request request;
    int *most;
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, (void *)&most, &flag);
    MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, *most, WORLD);
    MPI_Send(out, 1, MPI_INT, 0, *most + 1, WORLD);      // where MPI_TAG_UB is
    MPI_Send(out, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD);    // the tag -1
    MPI_Send(out, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD); // the destination -
    MPI_Send(NULL, 1, MPI_INT, 0, 0, WORLD);             // null pointer for the send buffer
    MPI_Isend(out, 1, MPI_INT, 0, 0, WORLD, NULL);       // null pointer for the request
    MPI_Iprobe(0, 0, WORLD, NULL, MPI_STATUS_IGNORE);    // null pointer for the flag
    MPI_Iprobe(2, 0, WORLD, &flag, MPI_STATUS_IGNORE);   // the source 2, in a group of 2 ranks
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &flag, MPI_STATUS_IGNORE);
    MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv_init(in, 1, MPI_INT, rank, 0, WORLD, &request);
    for (int i = 0; i < 2; i++) {
        MPI_Start(&request);
        MPI_Send(out, 1, MPI_INT, rank, 0, WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Start(&request);
    MPI_Start(&request); // already active
    MPI_Send(out, 1, MPI_INT, rank, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request); // a null request
}

static void collectives(void) {
    MPI_Allreduce(reals, reals + 1, 1, MPI_DOUBLE, MPI_BAND, WORLD); // not defined for floating
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_MAXLOC, WORLD);           // not defined for integers
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_REPLACE, WORLD);          // MPI_REPLACE, which that
    MPI_Allreduce(out, in, 1, MPI_CHAR, MPI_SUM, WORLD);             // does not define for char
    MPI_Allreduce(out, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, WORLD);    // MPI_IN_PLACE as its receive
    MPI_Allreduce(MPI_IN_PLACE, in, 1, MPI_2INT, MPI_MAXLOC, WORLD);
    MPI_Bcast(in, 1, MPI_INT, 2, WORLD);                                   // the root 2
    MPI_Allgatherv(out, 1, MPI_INT, in, INTS(1, -1), out, MPI_INT, WORLD); // element 1 of
    MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, WORLD);        // without the topology
    if (rank == 0)
        MPI_Gatherv(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, in, INTS(1, 1), INTS(0, 1), MPI_INT, 0,
                    WORLD);
    else
        MPI_Gatherv(out, 1, MPI_INT, NULL, NULL, NULL, MPI_DATATYPE_NULL, 0, WORLD);
}

static void datatypes(void) {
    MPI_Datatype made = MPI_DATATYPE_NULL, copy = MPI_INT;
    MPI_Aint address;
    int position = 0;
    MPI_Type_free(&copy);                      // a predefined datatype
    MPI_Type_vector(2, -1, 1, MPI_INT, &made); // the block length -1
    MPI_Type_create_subarray(1, INTS(4), INTS(2), INTS(3), MPI_ORDER_C, MPI_INT, &made); // start 3
    if (made != MPI_DATATYPE_NULL)
        MPI_Type_free(&made);
    MPI_Pack(out, 2, MPI_INT, in, 4, &position, WORLD); // where the buffer has 4 left
    MPI_Get_address(in, &address);
    MPI_Type_create_hindexed_block(1, 1, &address, MPI_INT, &made);
    MPI_Bcast(MPI_BOTTOM, 1, made, 0, WORLD); // not committed
    MPI_Type_commit(&made);
    MPI_Type_dup(made, &copy);
    MPI_Type_free(&made);
    MPI_Bcast(MPI_BOTTOM, 1, copy, 0, WORLD);
    MPI_Type_get_contents(copy, 0, 0, 1, NULL, NULL, &made);
    MPI_Type_size(made, &flag);
    MPI_Type_free(&made);
    MPI_Type_free(&copy);
}

static void communicators(void) {
    MPI_Comm made, copy = WORLD;
    MPI_Group all, again, some;
    MPI_Comm_free(&copy);                              // a predefined communicator
    MPI_Comm_rank(MPI_COMM_NULL, &flag);               // a null communicator
    MPI_Comm_size(WORLD, NULL);                        // null pointer for the result
    MPI_Comm_remote_size(WORLD, &flag);                // no inter-communicator
    MPI_Comm_set_attr(WORLD, MPI_TAG_UB, NULL);        // a predefined attribute key
    MPI_Dims_create(7, 2, INTS(2, 0));                 // product is 2, for 7 ranks
    MPI_Cart_create(WORLD, 1, INTS(3), out, 0, &made); // product is 3, for 2 ranks
    MPI_Cart_create(WORLD, 1, INTS(2), out, 0, &made);
    MPI_Cart_rank(made, INTS(2), &flag); // the coordinate 2
    copy = made;
    MPI_Comm_free(&made);
    MPI_Comm_size(copy, &flag); // had been freed. That is argument 1. It was freed in communicators
    MPI_Comm_split(WORLD, -7, 0, &made); // the colour -7
    if (made != MPI_COMM_NULL)
        MPI_Comm_free(&made);
    MPI_Comm_group(WORLD, &all);
    MPI_Comm_group(WORLD, &again);
    MPI_Group_free(&again);
    MPI_Group_incl(all, 1, INTS(2), &some);    // the rank 2, in a group of 2
    MPI_Group_excl(all, 2, INTS(1, 1), &some); // the rank 1 twice
    MPI_Group_incl(all, 0, NULL, &some);
    MPI_Group_free(&some);
    MPI_Group_free(&all);
}

static void add(void *from, void *to, int *n, MPI_Datatype *datatype) {
    (void)from, (void)to, (void)n, (void)datatype;
}

static void windows(void) {
    MPI_Win win;
    MPI_Op own;
    MPI_Op_create(add, 1, &own);
    MPI_Win_create(in, sizeof in, 0, MPI_INFO_NULL, WORLD, &win); // the displacement unit 0
    MPI_Win_create(rank ? in : NULL, rank ? sizeof in : 0, 1, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    MPI_Win_lock(7, 1, 0, win);                            // the mode 7
    MPI_Win_lock(MPI_LOCK_SHARED, 1, MPI_MODE_NOPUT, win); // the assertion
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
    MPI_Put(out, 1, MPI_INT, 2, 0, 1, MPI_INT, win);             // the rank 2
    MPI_Accumulate(out, 1, MPI_INT, 1, 0, 1, MPI_INT, own, win); // of the program's own
    MPI_Fetch_and_op(NULL, &flag, MPI_INT, 1, 0, MPI_NO_OP, win);
    MPI_Win_unlock(1, win);
    MPI_Win_free(&win);
    MPI_Op_free(&own);
}

static void files(void) {
    enum { WRITING = MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE };
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE, MPI_INFO_NULL, &file); // one way of access
    MPI_File_open(WORLD, "data", WRITING, MPI_INFO_NULL, &file);
    MPI_File_read(file, in, 1, MPI_INT, MPI_STATUS_IGNORE);          // with MPI_MODE_WRONLY
    MPI_File_write_at(file, -4, out, 1, MPI_INT, MPI_STATUS_IGNORE); // the offset -4
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_write(file, out, 1, MPI_SHORT, MPI_STATUS_IGNORE); // etypes of 4 bytes
    MPI_File_write_at(file, rank, out, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    messages();
    collectives();
    datatypes();
    communicators();
    windows();
    files();
    return MPI_Finalize();
}
