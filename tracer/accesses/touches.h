/* The loads and stores of a program that was built with the module `access`. Those in an active
 * buffer are misuses. Those in a window are recorded for the check, a loop's as one. */
#pragma once

/* Does nothing unless the program has that module's run time. */
void clew_watch_touches(void);

/* With the lock held: writes what loops have added to their first access, up to the latest call. */
void clew_flush_touches(void);
