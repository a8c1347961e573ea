/* The times that depend on other ranks. */
#pragma once

#include "history/builder.h"

/* Once all is paired, with times in nanoseconds: finds how long each call waited for its partner.
 * `batches` holds the first row and the count of each call that completed several events; its
 * duration is charged to the one whose partner came last. */
void clew_builder_settle_waits(ClewBuilder *builder, const GArray *batches);
