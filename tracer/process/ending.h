/* How the process ends. */
#pragma once

/* From now on, the stream notes an exit, a fatal signal or a sanitizer's abort, and its cause. */
void clew_watch_ending(void);

/* Call it last before MPI_Abort, with which a handler for a fault may end the run too. */
void clew_note_abort(void);
