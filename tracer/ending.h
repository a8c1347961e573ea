/* How the process ends. */
#pragma once

/* From now on, exit and the signals that end a process are noted in the stream's header. */
void clew_watch_ending(void);
