/* Ready and buffered sends from rank 0 to rank 1. */
#include "twins.h"

enum { DATA, WORD };

static int value;
static MPI_Request request;
static char space[2 * (sizeof value + MPI_BSEND_OVERHEAD)];

static void post(void) {
    if (rank == 1)
        MPI_Irecv(&value, 1, MPI_INT, 0, DATA, WORLD, &request);
}

static void tell(int from, int to) {
    if (rank == from)
        MPI_Send(NULL, 0, MPI_INT, to, WORD, WORLD);
    if (rank == to)
        MPI_Recv(NULL, 0, MPI_INT, from, WORD, WORLD, MPI_STATUS_IGNORE);
}

static void finish(void) {
    if (rank == 1)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void send_ready(void) {
    if (rank == 0)
        MPI_Rsend(&value, 1, MPI_INT, 1, DATA, WORLD);
    finish();
}

/* Each way tells the sender that the receive has been posted. */
static void ways_of_knowing(void) {
    post();
    tell(1, 2);
    tell(2, 0);
    send_ready();

    post();
    MPI_Comm comm = fresh();
    send_ready();
    MPI_Comm_free(&comm);

    post();
    if (rank == 0)
        MPI_Ssend(NULL, 0, MPI_INT, 1, WORD, WORLD);
    if (rank == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, WORD, WORLD, MPI_STATUS_IGNORE);
    send_ready();

    post();
    MPI_Request word = MPI_REQUEST_NULL;
    if (rank == 1)
        MPI_Isend(NULL, 0, MPI_INT, 0, WORD, WORLD, &word);
    if (rank == 0)
        MPI_Probe(1, WORD, WORLD, MPI_STATUS_IGNORE);
    send_ready();
    if (rank == 0)
        MPI_Recv(NULL, 0, MPI_INT, 1, WORD, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&word, MPI_STATUS_IGNORE);
}

static void ready(void) {
    int word = 0;
    post();
    MPI_Bcast(&word, 1, MPI_INT, bug ? 0 : 1, WORLD);
    if (rank == 0)
        MPI_Rsend(&value, 1, MPI_INT, 1, DATA, WORLD); /* rsend */
    finish();

    MPI_Request send = MPI_REQUEST_NULL;
    post();
    MPI_Reduce(&rank, &word, 1, MPI_INT, MPI_SUM, bug ? 2 : 0, WORLD);
    if (rank == 0)
        MPI_Irsend(&value, 1, MPI_INT, 1, DATA, WORLD, &send); /* irsend */
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    finish();

    if (rank == 0)
        MPI_Rsend_init(&value, 1, MPI_INT, 1, DATA, WORLD, &send);
    for (int round = 0; round < 2; round++) {
        post();
        if (!bug || round == 0)
            MPI_Barrier(WORLD);
        if (rank == 0)
            MPI_Start(&send); /* start */
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        finish();
    }
    if (rank == 0)
        MPI_Request_free(&send);
}

/* The buffer has room for two messages. */
static void buffered(void) {
    for (int attachment = 0; attachment < 2; attachment++) {
        MPI_Buffer_attach(space, sizeof space);
        for (int round = 0; round < 4; round++) {
            if (rank == 0)
                MPI_Bsend(&value, 1, MPI_INT, 1, DATA, WORLD); /* bsend */
            if (rank == 1)
                MPI_Recv(&value, 1, MPI_INT, 0, DATA, WORLD, MPI_STATUS_IGNORE);
            if (round == 1 && !(bug && attachment == 1))
                tell(1, 0);
        }
        MPI_Buffer_detach(&(void *){0}, &(int){0});
    }
}

/* The trace does not show when a receive ends whose request was freed. */
static void freed_receives(void) {
    static int values[3];
    MPI_Buffer_attach(space, sizeof space);
    for (int round = 0; round < 3; round++) {
        if (rank == 1) {
            MPI_Irecv(&values[round], 1, MPI_INT, 0, DATA, WORLD, &request);
            MPI_Request_free(&request);
        }
        MPI_Barrier(WORLD);
        if (rank == 0)
            MPI_Bsend(&value, 1, MPI_INT, 1, DATA, WORLD);
        tell(0, 1);
        tell(1, 0);
    }
    MPI_Buffer_detach(&(void *){0}, &(int){0});
}

static void all(void) {
    ways_of_knowing();
    ready();
    buffered();
    freed_receives();
}

static void no_buffer(void) {
    if (rank == 0)
        MPI_Bsend(&value, 1, MPI_INT, 1, DATA, WORLD); /* no buffer */
    if (rank == 1)
        MPI_Recv(&value, 1, MPI_INT, 0, DATA, WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    return run_twin((const Scenario[]){{"all", all}, {"no-buffer", no_buffer}, {0}}, argc, argv);
}
