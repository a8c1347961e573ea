/* Makes a source fit for opari2, and what that makes fit for the compiler. */
#pragma once

#include <glib.h>

/* Copies it, with the directives hidden that opari2 would get wrong. Those are not measured. */
gboolean clew_directives_prepare(const char *source, const char *copy, gboolean is_fortran,
                                 gboolean is_preprocessed, gboolean *has_directives,
                                 GError **error);

gboolean clew_directives_finish(const char *rewritten, gboolean is_fortran, GError **error);
