/* Says where the program's own imports lead. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

/* Of MPI 4, which Open MPI 4 lacks. */
__attribute__((weak)) int large_send(void) __asm__("MPI_Send_c");

int main(int argc, char **argv) {
    Dl_info barrier;
    MPI_Init(&argc, &argv);
    dladdr((void *)MPI_Barrier, &barrier);
    printf("%s, %s\n", basename(barrier.dli_fname),
           !large_send == !dlsym(RTLD_DEFAULT, "PMPI_Send_c") ? "as MPI has it" : "made up");
    return MPI_Finalize();
}
