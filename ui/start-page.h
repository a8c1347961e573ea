/* What a window without a trace offers. */
#pragma once

#include <adwaita.h>

#define CLEW_TYPE_START_PAGE (clew_start_page_get_type())

G_DECLARE_FINAL_TYPE(ClewStartPage, clew_start_page, CLEW, START_PAGE, AdwBin)

void clew_start_page_show_problem(ClewStartPage *self, const char *message);

/* Lists the trace among the recent ones from now on. */
void clew_remember_trace(const char *path);
