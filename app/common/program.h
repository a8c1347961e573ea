/* What `clew` and `clew-mpi` do before anything else. */
#pragma once

/* If memory runs out, `give_up` gets a message for the user, and has to end the process. */
void clew_begin_program(void (*give_up)(const char *message));
