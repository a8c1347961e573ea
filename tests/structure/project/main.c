/* One program in three languages, for each build system. */
#include "clew.h"

void relax(void);
void advance(void);

static long total(const int *values, unsigned long n) {
    return n ? values[0] + total(values + 1, n - 1) : 0;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    relax();
    advance();
    clew_event("done", CLEW_INT("total", total((int[]){1, 2}, 2)));
    MPI_Finalize();
    return 0;
}
