/* Links the rows of an event table: by their ids, else in turn within each channel. */
#pragma once

#include "history/builder.h"

/* An id of more digits is kept as text. */
enum { CLEW_MOST_ID_DIGITS = 9 };

typedef struct ClewTableLinks ClewTableLinks;

ClewTableLinks *clew_table_links_new(ClewBuilder *builder);
void clew_table_links_free(ClewTableLinks *links);

/* Takes an event whose fields are set; `id` may be empty. Returns NULL, or what is wrong with the
 * id as the rest of a sentence. */
const char *clew_table_links_add(ClewTableLinks *links, guint32 row, const char *id);

/* The same for an id of up to nine digits, or CLEW_NONE. */
const char *clew_table_links_add_numbered(ClewTableLinks *links, guint32 row, guint32 id);
void clew_table_links_finish(ClewTableLinks *links);
