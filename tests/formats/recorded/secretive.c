/* A ring whose ranks tell the tracer, and only it, that they run on two hosts with secret names. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

int gethostname(char *name, size_t len) {
    Dl_info caller;
    struct utsname system;
    const char *rank = getenv("PMI_RANK");
    uname(&system);
    if (rank && dladdr(__builtin_return_address(0), &caller) &&
        strstr(strrchr(caller.dli_fname, '/'), "clew"))
        snprintf(name, len, "%s.example", strtol(rank, NULL, 10) % 2 ? "SECRET-a" : "SECRET-b");
    else
        snprintf(name, len, "%s", system.nodename);
    return 0;
}

int main(int argc, char **argv) {
    int rank;
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int token = rank;
    MPI_Sendrecv_replace(&token, 1, MPI_INT, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
