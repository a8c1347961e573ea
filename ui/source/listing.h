/* The text of a source file in colours, with one line marked. */
#pragma once

#include "source/cost-gutter.h"

#define CLEW_TYPE_LISTING (clew_listing_get_type())
G_DECLARE_FINAL_TYPE(ClewListing, clew_listing, CLEW, LISTING, GtkWidget)

/* The path tells the language. The same text again changes nothing. */
void clew_listing_show(ClewListing *self, GBytes *text, const char *path);
void clew_listing_go_to(ClewListing *self, guint line, gboolean centres);

/* `search` may be NULL. */
void clew_listing_mark(ClewListing *self, const ClewSearch *search);

ClewCostGutter *clew_listing_get_gutter(ClewListing *self);
