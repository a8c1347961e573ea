/* Rank 0 waits for rank 1 in the MPI function that is named, and prints that call's line and the
 * seconds that it took. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { COUNT = 1 << 19 };

static double buffer[COUNT];

#define MEASURE(call)                                                                              \
    do {                                                                                           \
        double start = MPI_Wtime();                                                                \
        call;                                                                                      \
        if (rank == 0)                                                                             \
            printf("%d %f\n", __LINE__, MPI_Wtime() - start);                                      \
    } while (0)

static void meet(const char *name, int rank, MPI_File file) {
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Comm made;
    MPI_Request request;
    MPI_Status status;
    if (strcmp(name, "MPI_File_write_at_all") == 0) {
        MEASURE(MPI_File_write_at_all(file, rank, buffer, 1, MPI_BYTE, &status));
    } else if (strcmp(name, "MPI_Comm_split") == 0) {
        MEASURE(MPI_Comm_split(world, 0, 0, &made));
    } else if (strcmp(name, "MPI_Sendrecv") == 0) {
        int peer = 1 - rank;
        double *in = buffer + 1;
        MEASURE(MPI_Sendrecv(buffer, 1, MPI_INT, peer, 0, in, 1, MPI_INT, peer, 0, world, &status));
    } else if (strcmp(name, "MPI_Probe") == 0 && rank == 0) {
        MEASURE(MPI_Probe(1, 0, world, &status));
        MPI_Recv(buffer, 1, MPI_DOUBLE, 1, 0, world, &status);
    } else if (strcmp(name, "MPI_Probe") == 0) {
        MPI_Send(buffer, 1, MPI_DOUBLE, 0, 0, world);
    } else if (rank == 1) {
        MPI_Recv(buffer, COUNT, MPI_DOUBLE, 0, 0, world, &status);
    } else if (strcmp(name, "MPI_Send") == 0) {
        MEASURE(MPI_Send(buffer, COUNT, MPI_DOUBLE, 1, 0, world));
    } else {
        MPI_Isend(buffer, COUNT, MPI_DOUBLE, 1, 0, world, &request);
        MEASURE(MPI_Wait(&request, &status));
    }
}

int main(int argc, char **argv) {
    int rank;
    MPI_File file;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File_open(MPI_COMM_WORLD, "sleeper.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1)
        sleep(1);
    meet(argv[1], rank, file);
    MPI_File_close(&file);
    MPI_Finalize();
}
