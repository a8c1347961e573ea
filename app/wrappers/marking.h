/* The second stage. An object is marked with the selection that it was compiled under. A program
 * or library is marked with its modules, and with the routines that the selections leave out. */
#pragma once

#include "wrapper.h"

gboolean clew_mark_products(const ClewWrapper *wrapper, GError **error);
