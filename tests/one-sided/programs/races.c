/* Races between one-sided calls, and the ways of avoiding them, on three ranks. */
#include "scenarios.h"

#include <sched.h>

static const int ones[N_CELLS] = {1};

static void one_epoch(void) {
    MPI_Win_fence(0, window);
    if (rank)
        MPI_Put(ones, 2, MPI_INT, 0, faulty ? rank : 2 * rank, 2, MPI_INT, window); /* epoch */
    MPI_Win_fence(0, window);
    if (rank)
        MPI_Put(ones, 2, MPI_INT, 0, 6 - 2 * rank, 2, MPI_INT, window);
    MPI_Win_fence(0, window);
}

static void columns(void) {
    MPI_Datatype column;
    MPI_Type_vector(4, 1, 8, MPI_INT, &column);
    MPI_Type_commit(&column);
    MPI_Win_fence(0, window);
    MPI_Aint place = (faulty ? 16L : 1L) * (rank - 1);
    if (rank)
        MPI_Put(ones, 4, MPI_INT, 0, place, 1, column, window); /* column */
    MPI_Win_fence(0, window);
    MPI_Type_free(&column);
}

static void put_locked(int mode, int place) {
    MPI_Win_lock(mode, 0, 0, window);
    MPI_Put(ones, 1, MPI_INT, 0, place, 1, MPI_INT, window); /* locked */
    MPI_Win_unlock(0, window);
}

static void locks(void) {
    if (rank)
        put_locked(faulty ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0);
}

static void flushes(void) {
    int got;
    MPI_Win_lock_all(0, window);
    if (rank == 1) {
        MPI_Put(ones, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        (faulty ? MPI_Win_flush_local : MPI_Win_flush)(0, window);
    }
    pass_token(1, 2);
    if (rank == 2)
        MPI_Get(&got, 1, MPI_INT, 0, 0, 1, MPI_INT, window); /* flush */
    MPI_Win_unlock_all(window);
}

static MPI_Group group_of(int first, int last) {
    MPI_Group world;
    MPI_Group group;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_range_incl(world, 1, (int[][3]){{first, last, 1}}, &group);
    MPI_Group_free(&world);
    return group;
}

/* A complete does not say that the data has arrived, so a message after it orders nothing. */
static void exposures(void) {
    for (int origin = 1; origin <= 2; origin++) {
        MPI_Group group = rank     ? group_of(0, 0)
                          : faulty ? group_of(1, 2)
                                   : group_of(origin, origin);
        if (rank == origin) {
            MPI_Win_start(group, 0, window);
            MPI_Put(ones, 1, MPI_INT, 0, 0, 1, MPI_INT, window); /* exposure */
            MPI_Win_complete(window);
        } else if (rank == 0 && (origin == 1 || !faulty)) {
            MPI_Win_post(group, 0, window);
            MPI_Win_wait(window);
        }
        if (faulty && origin == 1)
            pass_token(1, 2);
        MPI_Group_free(&group);
    }
}

static void accumulates(void) {
    bool is_odd = faulty && rank == 2;
    int got;
    MPI_Datatype type = is_odd ? MPI_FLOAT : MPI_INT;
    MPI_Win_fence(0, window);
    if (rank == 0) {
        MPI_Fetch_and_op(NULL, &got, MPI_INT, 0, 8, MPI_NO_OP, window);
    } else {
        MPI_Accumulate(cells + 16, 1, type, 0, 0, 1, type, MPI_SUM, window); /* types */
        MPI_Op op = is_odd ? MPI_MAX : MPI_SUM;
        MPI_Accumulate(ones, 1, MPI_INT, 0, 8, 1, MPI_INT, op, window); /* reductions */
    }
    MPI_Win_fence(0, window);
}

static void origins(void) {
    int got[2];
    int sent = 0;
    MPI_Win_fence(0, window);
    if (rank == 1) {
        MPI_Get(got, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Get(got + !faulty, 1, MPI_INT, 2, 0, 1, MPI_INT, window); /* origin */
        MPI_Put(&sent, 1, MPI_INT, 0, 1, 1, MPI_INT, window);         /* changed */
        *(volatile int *)&sent = faulty;
    }
    MPI_Win_fence(0, window);
}

static void message_in_window(void) {
    int got;
    MPI_Win_fence(0, window);
    if (rank == 1)
        MPI_Put(ones, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    pass_token(1, 0);
    if (rank == 0)
        MPI_Send(cells + !faulty, 1, MPI_INT, 2, 1, WORLD); /* message */
    if (rank == 2)
        MPI_Recv(&got, 1, MPI_INT, 0, 1, WORLD, IGNORE);
    MPI_Win_fence(0, window);
}

static void dynamic(void) {
    static int attached[2];
    MPI_Aint address;
    MPI_Win own;
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &own);
    MPI_Win_attach(own, attached, sizeof attached);
    MPI_Get_address(attached, &address);
    MPI_Bcast(&address, 1, MPI_AINT, 0, WORLD);
    address += rank == 2 && !faulty ? (MPI_Aint)sizeof *attached : 0;
    MPI_Win_fence(0, own);
    if (rank)
        MPI_Put(ones, 1, MPI_INT, 0, address, 1, MPI_INT, own); /* dynamic */
    MPI_Win_fence(0, own);
    MPI_Win_detach(own, attached);
    MPI_Win_free(&own);
}

/* Rank 1 writes, hands over in a way that makes no edge, and rank 2 writes the same place. */
static void write_around(void (*hand_over)(void)) {
    MPI_Win_lock_all(0, window);
    for (int writer = 1; writer <= 2; writer++) {
        if (rank == writer) {
            MPI_Put(ones, 8, MPI_INT, 0, 8, 8, MPI_INT, window);
            MPI_Win_flush(0, window);
        }
        if (writer == 1)
            hand_over();
    }
    MPI_Win_unlock_all(window);
}

static void set_atomic_flag(void) {
    if (rank == 1)
        MPI_Accumulate(ones, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_REPLACE, window);
    MPI_Win_flush(0, window);
    for (int flag = rank != 2; !flag; sched_yield()) {
        MPI_Fetch_and_op(NULL, &flag, MPI_INT, 0, 0, MPI_NO_OP, window);
        MPI_Win_flush(0, window);
    }
}

static void set_polled_flag(void) {
    if (rank == 1)
        MPI_Put(ones, 1, MPI_INT, 2, 0, 1, MPI_INT, window);
    MPI_Win_flush(2, window);
    while (rank == 2 && !*(volatile int *)cells)
        MPI_Iprobe(0, 9, WORLD, &(int){0}, IGNORE);
}

static void receive_synchronously(void) {
    if (rank == 2)
        MPI_Ssend(NULL, 0, MPI_INT, 1, 0, WORLD);
    if (rank == 1)
        MPI_Recv(NULL, 0, MPI_INT, 2, 0, WORLD, IGNORE);
}

static void probe(void) {
    if (rank == 1)
        MPI_Send(NULL, 0, MPI_INT, 2, 0, WORLD);
    if (rank == 2)
        MPI_Probe(1, 0, WORLD, IGNORE);
}

static void split(void) {
    MPI_Comm part;
    MPI_Comm_split(WORLD, rank, 0, &part);
    MPI_Comm_free(&part);
}

static void atomic_flag(void) {
    write_around(set_atomic_flag);
}

static void polled_flag(void) {
    write_around(set_polled_flag);
}

static void synchronous_send(void) {
    write_around(receive_synchronously);
}

static void probed_message(void) {
    write_around(probe);
    if (rank == 2)
        MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, IGNORE);
}

static void new_communicator(void) {
    write_around(split);
}

static void request(void) {
    MPI_Request pending;
    int got;
    MPI_Win_lock_all(0, window);
    if (rank == 1) {
        MPI_Rget(&got, 1, MPI_INT, 0, 0, 1, MPI_INT, window, &pending);
        MPI_Wait(&pending, IGNORE);
        MPI_Put(&got, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    }
    MPI_Win_unlock_all(window);
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {{"epoch", one_epoch},
                                         {"columns", columns},
                                         {"locks", locks},
                                         {"flushes", flushes},
                                         {"exposures", exposures},
                                         {"accumulates", accumulates},
                                         {"origins", origins},
                                         {"message", message_in_window},
                                         {"atomic-flag", atomic_flag},
                                         {"polled-flag", polled_flag},
                                         {"synchronous", synchronous_send},
                                         {"probe", probed_message},
                                         {"split", new_communicator},
                                         {"request", request},
                                         {"dynamic", dynamic},
                                         {0}};
    return run_scenarios(argc, argv, scenarios);
}
