// clew.h from C++, with MPI called from a shared library of the program's own.
#include "clew.h"

extern "C" void meet();

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    clew_event("start", CLEW_INT("arguments", argc));
    meet();
    return MPI_Finalize();
}
