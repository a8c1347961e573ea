/* Compresses a binary image, a strip to a rank, by merging siblings up a binary tree. At each level
 * the right sibling offers the colour of its region, and the left one answers whether the two
 * merge.
 *
 * With --bug the offer is taken from any source, so a rank can get the next level's first. */
#include "options.h"

#include <sched.h>

enum { OFFER = 1, VERDICT = 2, INVITATION = 3 };
enum { WHITE, BLACK, MIXED };

static int colour_of_strip(int rank, int size) {
    return rank >= size / 4 && rank < size / 2 ? BLACK : WHITE;
}

static void offer(int colour, int sibling) {
    int merges;
    MPI_Send(&colour, 1, MPI_INT, sibling, OFFER, MPI_COMM_WORLD);
    MPI_Recv(&merges, 1, MPI_INT, sibling, VERDICT, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static int judge(int colour, int sibling) {
    int offered;
    MPI_Status status;
    MPI_Recv(&offered, 1, MPI_INT, sibling, OFFER, MPI_COMM_WORLD, &status);
    int merges = offered == colour && colour != MIXED;
    MPI_Send(&merges, 1, MPI_INT, status.MPI_SOURCE, VERDICT, MPI_COMM_WORLD);
    return merges ? colour : MIXED;
}

/* A real race needs luck. To give the same run every time, each judge invites each offer
 * when its turn has come, and one invites its second sibling before its first. The PMPI
 * calls keep this stagecraft out of the trace, and a replay does without it. */
static void invite(const Options *options, int level) {
    bool loses_race = options->rank == options->size / 16 * 4 && options->rank + 2 < options->size;
    int turn = loses_race && level < 2 ? 1 - level : level;
    PMPI_Send(NULL, 0, MPI_INT, options->rank + (1 << turn), INVITATION, MPI_COMM_WORLD);
}

static void await_invitation(int sibling) {
    for (int invited = 0; !invited; sched_yield())
        PMPI_Iprobe(sibling, INVITATION, MPI_COMM_WORLD, &invited, MPI_STATUS_IGNORE);
    PMPI_Recv(NULL, 0, MPI_INT, sibling, INVITATION, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    Options options = start(argc, argv);
    int colour = colour_of_strip(options.rank, options.size);
    bool is_staged = options.bug && !options.by_chance && !getenv("CLEW_REPLAY");

    for (int level = 0; 1 << level < options.size; level++) {
        int sibling = options.rank ^ 1 << level;
        if (sibling < options.rank) {
            if (is_staged)
                await_invitation(sibling);
            offer(colour, sibling);
            break;
        }
        if (sibling >= options.size)
            continue;
        if (is_staged)
            invite(&options, level);
        colour = judge(colour, options.bug ? MPI_ANY_SOURCE : sibling);
    }

    if (options.rank == 0)
        printf("the image is %s\n", (const char *[]){"white", "black", "mixed"}[colour]);
    MPI_Finalize();
    return 0;
}
