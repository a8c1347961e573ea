#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>
#include <vector>

namespace mesh {

template <typename Cell> struct Grid {
    std::vector<Cell> cells;

    void share(const char *) {
        MPI_Bcast(cells.data(), 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    }

    void share(int) {
        MPI_Barrier(MPI_COMM_WORLD);
    }
};

template <typename Value> static Value twice(Value value) {
    return value + value;
}

} // namespace mesh

extern "C" void relax(void) {
    mesh::Grid<double> grid{std::vector<double>(1)};
    grid.share("all");
    grid.share(mesh::twice(1));
}
