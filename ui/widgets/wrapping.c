#include "widgets/wrapping.h"

/* A long name may still break, so that it cannot widen its label. */
#define PLACE "(?:\\bfrom |(?<!\\S))[\\w.+-]{1,24}:\\d{1,7}\\b"
#define QUANTITY "\\b\\d[\\d.,]{0,8} (?:[mµn]?s|[kMGT]?B)\\b"
#define RANK "\\b[Rr]ank \\d{1,7}\\b"

char *clew_markup_keeping_places(const char *text) {
    static GRegex *whole;
    if (!whole)
        whole = g_regex_new(PLACE "|" QUANTITY "|" RANK, 0, 0, NULL);
    g_autofree char *escaped = g_markup_escape_text(text ? text : "", -1);
    return g_regex_replace(whole, escaped, -1, 0, "<span allow_breaks='false'>\\0</span>", 0, NULL);
}
