/* A mount namespace for Clew and what it starts. No other process sees what is mounted in it. */
#pragma once

#include <glib.h>

/* Whether this system lets this user have one. */
gboolean clew_mounts_are_possible(void);

/* Clew must have no other threads. */
gboolean clew_mounts_enter(void);

/* Makes the folder `layer`, and returns a path in it that shows `folder` and takes all changes to
 * it. Returns NULL if the file systems do not allow that. */
char *clew_mounts_overlay(const char *folder, const char *layer);

/* Shows `source` at `target`. */
gboolean clew_mounts_bind(const char *source, const char *target);
