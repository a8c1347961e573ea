/* A chain in the making: a rank's events folded into runs and loops, and merged with other ranks'.
 * It is an array of items. */
#pragma once

#include "modelling/event-kind.h"

/* What keeps two events in separate items, beside their type, op and call path. An item has a site
 * or tag anyway for as long as all its events share it. */
typedef struct {
    gboolean by_site;
    gboolean by_tag;
    gboolean has_tags; /* else every tag will do, since tags may count the steps */
    guint most_items;
} ClewDraftDetail;

/* Returns NULL if it takes more than the most items. */
GPtrArray *clew_draft_chain(const ClewHistory *history, const ClewEvent *events, guint count,
                            ClewDraftDetail detail);

/* Widens `draft` to match what `other` does too. Returns FALSE if it grows too long. */
gboolean clew_draft_merge(GPtrArray *draft, GPtrArray *other, ClewDraftDetail detail);

/* Whether they have the same items, as often. */
gboolean clew_drafts_equal(const GPtrArray *a, const GPtrArray *b, ClewDraftDetail detail);

/* Appends a line for each item. */
void clew_draft_append(GString *out, const GPtrArray *draft, const ClewKindTable *kinds,
                       int indent);
