#pragma once

#include <adwaita.h>

/* Its arguments are a trace and a script, both optional. */
AdwApplication *clew_application_new(void);
