/* Marks phases and events of an MPI program for Clew, from C or C++.
 *
 *     clew_phase("solve");
 *     clew_event("refine", CLEW_INT("level", level), CLEW_REAL("error", error));
 *
 * There is nothing to link. The marks travel through MPI_Pcontrol, which does nothing in a run that
 * is not traced. Before MPI_Init and after MPI_Finalize the arguments are not evaluated. */
#ifndef CLEW_H
#define CLEW_H

#include <mpi.h>

enum { CLEW_LEVEL_PHASE = 0x436c6550, CLEW_LEVEL_EVENT = 0x436c6555 };
enum { CLEW_NO_MORE_FIELDS, CLEW_INT_FIELD, CLEW_REAL_FIELD, CLEW_TEXT_FIELD };

static inline int clew_mpi_is_running(void) {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended;
}

/* Lets the compiler check what would otherwise vanish among variable arguments. */
static inline const char *clew_checked_text(const char *text) {
    return text;
}

#define CLEW_INT(name, value) CLEW_INT_FIELD, clew_checked_text(name), (long long)(value)
#define CLEW_REAL(name, value) CLEW_REAL_FIELD, clew_checked_text(name), (double)(value)
#define CLEW_TEXT(name, value) CLEW_TEXT_FIELD, clew_checked_text(name), clew_checked_text(value)

#define CLEW_MARK(level, name, ...)                                                                \
    ((void)(clew_mpi_is_running() && MPI_Pcontrol(level, clew_checked_text(name), __VA_ARGS__)))

/* Each takes a name and any number of fields. */
#define clew_phase(...) CLEW_MARK(CLEW_LEVEL_PHASE, __VA_ARGS__, CLEW_NO_MORE_FIELDS)
#define clew_event(...) CLEW_MARK(CLEW_LEVEL_EVENT, __VA_ARGS__, CLEW_NO_MORE_FIELDS)

#endif
