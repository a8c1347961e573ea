/* The other ways in which the choices of a run could have fallen. */
#pragma once

#include "explore/future.h"

/* ClewOption, by rank and choice. None needs what came after the program had seen the choice. A few
 * are impossible all the same, which only the next function tells. */
GArray *clew_list_options(const ClewRun *run, ClewFuture *future);

/* Sets `future` to that of the option's choice. */
gboolean clew_option_is_possible(const ClewRun *run, ClewFuture *future, const ClewOption *option);

/* The transfers of the requests that the option's call was given. */
const guint32 *clew_option_offered(const ClewRun *run, const ClewOption *option);
