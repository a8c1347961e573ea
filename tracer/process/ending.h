/* How the process ends. */
#pragma once

/* From now on, the stream notes an exit, a fatal signal or a sanitizer's abort, and its cause. */
void clew_watch_ending(void);

/* The program's handler for a fault may end the run with MPI_Abort. */
void clew_note_abort(void);
