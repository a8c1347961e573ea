/* The page that a report's sections write to. Every text goes through clew_page_add(), which
 * redacts and escapes it. Each section has its share of bytes, which bounds the whole. */
#pragma once

#include "export/redaction/redactor.h"
#include "report/report.h"
#include "timeline/timeline.h"

typedef struct {
    const ClewReportWish *wish;
    const ClewHistory *history;
    GString *html;
    GString *contents;      /* a link to each section */
    ClewRedactor *redactor; /* NULL if the command is to be kept */
    gsize limit;            /* of the section at hand */
    gsize picture_bytes;    /* that it has left for those */
    guint n_pictures;
    ClewTimeline *timeline; /* the latest, whose indexes serve the next */
    const ClewProgress *progress;
} ClewPage;

void clew_page_begin_section(ClewPage *page, const char *title, gsize text_bytes,
                             gsize picture_bytes);

/* A loop asks before each turn. No turn adds more than a few texts. */
gboolean clew_page_has_room(const ClewPage *page);

/* The text between an element's tags. `tag` may have attributes, and NULL gives just the text. */
void clew_page_add(ClewPage *page, const char *tag, const char *text);

/* The same for a cell or a heading, where the text is cut much shorter. */
void clew_page_add_briefly(ClewPage *page, const char *tag, const char *text);

/* A paragraph with a line for each sentence. */
void clew_page_add_sentences(ClewPage *page, const char *text);

/* "And 3 more rows." Does nothing for 0. */
void clew_page_add_remainder(ClewPage *page, guint64 count, const char *noun);

/* In both themes. It is SVG unless that would be large, and left out if there is no room. */
void clew_page_add_picture(ClewPage *page, ClewImage image, const char *caption);

/* Round some rows of the history, or with NULL of the whole run. */
void clew_page_add_timeline(ClewPage *page, const GArray *rows, const char *caption);

/* The sections, in their order. */
void clew_report_overview(ClewPage *page, GPtrArray *findings);
gboolean clew_report_findings(ClewPage *page, const GPtrArray *findings, GError **error);
void clew_report_stacks(ClewPage *page);
void clew_report_profile(ClewPage *page);
void clew_report_script(ClewPage *page);
void clew_report_sheet(ClewPage *page, const ClewMatch *match);

/* Whether the page may not show an attribute's values. */
gboolean clew_page_withholds(const ClewPage *page, ClewQuark attribute);
