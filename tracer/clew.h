/* Marks phases, events, frames and regions of an MPI program for Clew, from C or C++.
 *
 *     clew_phase("solve");
 *     clew_event("refine", CLEW_INT("level", level), CLEW_REAL("error", error));
 *
 *     clew_frame_begin(step);
 *     clew_region_begin("communication");
 *     clew_region_end();
 *     clew_frame_scalar("residual", residual);
 *     clew_frame_end();
 *
 * There is nothing to link. The marks travel through MPI_Pcontrol, which does nothing in a run that
 * is not traced. Before MPI_Init and after MPI_Finalize the arguments are not evaluated. */
#ifndef CLEW_H
#define CLEW_H

#include <mpi.h>

enum {
    CLEW_LEVEL_PHASE = 0x436c6550,
    CLEW_LEVEL_EVENT = 0x436c6555,
    CLEW_LEVEL_FRAME = 0x436c6546
};
enum { CLEW_NO_MORE_FIELDS, CLEW_INT_FIELD, CLEW_REAL_FIELD, CLEW_TEXT_FIELD };
enum { CLEW_FRAME_BEGIN, CLEW_FRAME_END, CLEW_FRAME_SCALAR, CLEW_REGION_BEGIN, CLEW_REGION_END };

/* These helpers are none of the program's routines. */
#ifdef __GNUC__
#define CLEW_HELPER static inline __attribute__((no_instrument_function))
#else
#define CLEW_HELPER static inline
#endif

CLEW_HELPER int clew_mpi_is_running(void) {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended;
}

/* Lets the compiler check what would otherwise vanish among variable arguments. */
CLEW_HELPER const char *clew_checked_text(const char *text) {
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

#define CLEW_FRAME_MARK(what, name, number)                                                        \
    CLEW_MARK(CLEW_LEVEL_FRAME, name, what, (double)(number))

/* A frame is this rank's interval of one step. It has the scalars `step`, `mpi_rank` and
 * `wall_step`, the seconds from begin to end, and any that are given in between. */
#define clew_frame_begin(step) CLEW_FRAME_MARK(CLEW_FRAME_BEGIN, "", step)
#define clew_frame_scalar(name, value) CLEW_FRAME_MARK(CLEW_FRAME_SCALAR, name, value)
#define clew_frame_end() CLEW_FRAME_MARK(CLEW_FRAME_END, "", 0)

/* Regions nest within a thread. Outside a frame they are not measured. */
#define clew_region_begin(name) CLEW_FRAME_MARK(CLEW_REGION_BEGIN, name, 0)
#define clew_region_end() CLEW_FRAME_MARK(CLEW_REGION_END, "", 0)

#endif
