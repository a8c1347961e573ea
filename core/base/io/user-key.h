/* A secret in the user's state folder, by which Clew knows what it wrote for this user. */
#pragma once

#include <glib.h>

/* NULL if there is none that only this user can read. */
GBytes *clew_user_key_read(void);

/* Makes one if need be. NULL if that fails, as it does without a home folder. */
GBytes *clew_user_key_ensure(void);
