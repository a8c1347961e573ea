/* Looks at the threads of a live process on this host. */
#pragma once

#include <glib.h>

/* The kernel's ids of those that may go on by themselves: all but those asleep in a futex without a
 * timeout, as in pthread_join or an idle pool. NULL where the kernel does not tell this process,
 * which under Yama has to be an ancestor. */
GArray *clew_list_awake_threads(guint32 pid);
