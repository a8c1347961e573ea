/* The frames and regions of clew.h. */
#pragma once

/* With the lock held. `what` is a CLEW_FRAME_* or CLEW_REGION_* of clew.h. */
void clew_write_frame_mark(int what, const char *name, double number);
