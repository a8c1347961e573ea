/* Races in files on two ranks, and the ways of avoiding them. */
#include "library.h"
#include "scenarios.h"

static const int ones[N_CELLS] = {1};

static MPI_File open_file(MPI_Comm comm, const char *name) {
    MPI_File file;
    MPI_File_open(comm, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    return file;
}

static void same_place(void) {
    MPI_File file = open_file(WORLD, "place");
    MPI_File_seek(file, (faulty ? 12L : 16L) * rank, MPI_SEEK_SET);
    MPI_File_write(file, ones, 2, MPI_INT, IGNORE);
    MPI_File_write(file, ones, 2, MPI_INT, IGNORE); /* place */
    MPI_File_close(&file);
}

static void no_sync(void) {
    int got;
    MPI_File file = open_file(WORLD, "sync");
    if (rank == 0)
        MPI_File_write_at(file, 0, ones, 1, MPI_INT, IGNORE);
    if (!faulty)
        MPI_File_sync(file);
    MPI_Barrier(WORLD);
    if (!faulty)
        MPI_File_sync(file);
    MPI_File_read_at(file, 0, &got, 1, MPI_INT, IGNORE); /* sync */
    MPI_File_close(&file);
}

static void atomic_mode(void) {
    MPI_File file = open_file(WORLD, "atomic");
    MPI_File_set_atomicity(file, !faulty);
    MPI_File_write_at(file, 0, ones, 1, MPI_INT, IGNORE); /* atomic */
    MPI_File_close(&file);
}

/* The ranks have every other pair of columns of a matrix of 4 by 6. */
static void views(void) {
    MPI_File file = open_file(WORLD, "views");
    MPI_Datatype part;
    MPI_Type_create_darray(
        2, rank, 2, (int[]){4, 6}, (int[]){MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_CYCLIC},
        (int[]){MPI_DISTRIBUTE_DFLT_DARG, 2}, (int[]){1, 2}, MPI_ORDER_C, MPI_INT, &part);
    MPI_Type_commit(&part);
    MPI_File_set_view(file, faulty && rank ? 4 : 0, MPI_INT, part, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, ones, 1, MPI_INT, IGNORE);
    MPI_File_write_all(file, ones, rank ? 7 : 15, MPI_INT, IGNORE); /* views */
    MPI_File_close(&file);
    MPI_Type_free(&part);
}

static void separate_opens(void) {
    if (!faulty && rank == 1)
        pass_token(0, 1);
    MPI_File file = open_file(MPI_COMM_SELF, "opens");
    MPI_File_write_at(file, 0, ones, 1, MPI_INT, IGNORE); /* opens */
    MPI_File_close(&file);
    if (!faulty && rank == 0)
        pass_token(0, 1);
}

static void reopened(void) {
    int got;
    MPI_File file = open_file(WORLD, "reopened");
    MPI_File_write_at(file, 4L * rank, ones, 1, MPI_INT, IGNORE);
    MPI_File_close(&file);
    file = open_file(WORLD, "reopened");
    MPI_File_read_at(file, 4L * !rank, &got, 1, MPI_INT, IGNORE);
    MPI_File_close(&file);
}

static void own_handles(void) {
    int got;
    const char *name = rank ? "own-1" : "own-0";
    for (int round = 0; round < 3; round++) {
        MPI_File writer = open_file(MPI_COMM_SELF, name);
        MPI_File_write_at(writer, 0, ones, 1, MPI_INT, IGNORE);
        if (round == 0 && !faulty)
            MPI_File_close(&writer);
        MPI_File reader = open_file(MPI_COMM_SELF, name);
        if (round > 0) {
            MPI_File_sync(writer);
            MPI_File_sync(reader);
        }
        MPI_File_read_at(reader, 0, &got, 1, MPI_INT, IGNORE); /* handles */
        MPI_File_close(&reader);
        if (writer != MPI_FILE_NULL)
            MPI_File_close(&writer);
    }
}

static void in_library(void) {
    MPI_File file = open_file(WORLD, "library");
    for (int turn = 0; turn < 2; turn++) {
        if (faulty || rank == turn)
            write_in_library(file); /* library */
        MPI_Barrier(WORLD);
    }
    MPI_File_close(&file);
}

static void requests(void) {
    MPI_File file = open_file(MPI_COMM_SELF, rank ? "request-1" : "request-0");
    MPI_Request pending;
    int got;
    MPI_File_write_at(file, 0, ones, 1, MPI_INT, IGNORE);
    MPI_File_iwrite_at(file, 0, ones, 1, MPI_INT, &pending);
    if (!faulty)
        MPI_Wait(&pending, IGNORE);
    MPI_File_read_at(file, 0, &got, 1, MPI_INT, IGNORE); /* request */
    MPI_Wait(&pending, IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {{"place", same_place},     {"sync", no_sync},
                                         {"atomic", atomic_mode},   {"views", views},
                                         {"opens", separate_opens}, {"reopened", reopened},
                                         {"requests", requests},    {"library", in_library},
                                         {"handles", own_handles},  {0}};
    return run_scenarios(argc, argv, scenarios);
}
