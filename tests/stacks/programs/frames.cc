// Calls note() from routines of each kind. The tests know the lines.
#include <algorithm>

extern "C" void note(int label);
static volatile int after;

#define INLINED inline __attribute__((always_inline))

namespace mesh {
struct Grid {
    INLINED void swap() {
        note(1);
        after = 1;
    }
    __attribute__((noinline)) void step();
};

static INLINED void exchange(Grid *grid) {
    grid->swap();
    after = 2;
}

void Grid::step() {
    exchange(this);
    after = 3;
}
} // namespace mesh

namespace {
template <typename T> __attribute__((noinline)) void relax(T label) {
    note(label);
    after = 4;
}
} // namespace

static __attribute__((noinline, flatten)) void visit(const int *labels, int count) {
    std::for_each(labels, labels + count, [](int label) {
        note(label);
        after = 5;
    });
}

static __attribute__((noinline)) void share() {
#pragma omp parallel num_threads(1)
    {
        note(4);
        after = 6;
    }
}

int main(int argc, char **) {
    static const int labels[] = {3, 0};
    mesh::Grid().step();
    relax(2);
    visit(labels, argc);
    share();
}
