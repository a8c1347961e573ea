/* One rank sends itself doubles, and prints the least nanoseconds that a round took, and a memcpy
 * of as many bytes. The tracer makes two passes a round. Usage: buffer-loop BYTES */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES_IN_ALL = 1 << 30 };

int main(int argc, char **argv) {
    size_t size = argc > 1 ? strtoul(argv[1], NULL, 10) : sizeof(double);
    int count = (int)(size / sizeof(double));
    double *out = aligned_alloc(4096, size);
    double *in = aligned_alloc(4096, size);
    double round = INFINITY;
    double copy = INFINITY;
    MPI_Init(&argc, &argv);
    for (int i = 0; i < count; i++)
        out[i] = i;
    for (size_t done = 0; done < BYTES_IN_ALL; done += size) {
        double start = MPI_Wtime();
        MPI_Sendrecv(out, count, MPI_DOUBLE, 0, 0, in, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        double middle = MPI_Wtime();
        memcpy(in, out, size);
        copy = fmin(copy, MPI_Wtime() - middle);
        round = fmin(round, middle - start);
    }
    printf("%.0f %.0f\n", round * 1e9, copy * 1e9);
    free(in);
    free(out);
    return MPI_Finalize();
}
