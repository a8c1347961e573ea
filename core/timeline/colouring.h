/* A colour for every bar. It is immutable. */
#pragma once

#include "plot/palette.h"
#include "timeline/bars.h"
#include "view/table.h"

typedef enum {
    CLEW_COLOUR_BY_KIND,
    CLEW_COLOUR_BY_ROUTINE,
    CLEW_COLOUR_BY_WAITING,
    CLEW_COLOUR_BY_NAN,
    CLEW_COLOUR_BY_DIFFERENCE, /* of the data, from that of good runs */
    CLEW_COLOUR_BY_ATTRIBUTE,
} ClewColourBy;

enum { CLEW_MOST_TONES = 4096 };

/* One class of bars. */
typedef struct {
    ClewColour colour;
    ClewQuark label; /* 0 keeps it out of the legend */
    guint16 family;  /* the tones of one stretch of a gradient count as one; else it is the tone */
    guint32 count;   /* of the bars in its family */
} ClewSwatch;

typedef struct {
    ClewQuark label;
    double fraction;
} ClewRampEnd;

typedef struct {
    ClewBars *bars;
    ClewColourBy by;
    guint16 *tones;        /* by bar */
    GArray *palette;       /* ClewSwatch, by tone */
    ClewIdSet *rare;       /* the bars of the few tones that others must not bury */
    ClewRampEnd ends[2];   /* of the part of a gradient that it uses; else without labels */
    ClewIdSet *wrong_rows; /* those with NaN or other data, if it colours by that; else NULL */
} ClewColouring;

/* The table and the attribute are for CLEW_COLOUR_BY_ATTRIBUTE alone, and the differing events for
 * CLEW_COLOUR_BY_DIFFERENCE. Both pointers may be NULL. */
ClewColouring *clew_colouring_new(const ClewBars *bars, ClewColourBy by, const ClewTable *table,
                                  ClewQuark attribute, const ClewIdSet *differing);
ClewColouring *clew_colouring_ref(const ClewColouring *colouring);
void clew_colouring_unref(ClewColouring *colouring);

static inline const ClewSwatch *clew_colouring_swatch(const ClewColouring *colouring, guint tone) {
    return &g_array_index(colouring->palette, ClewSwatch, tone);
}

static inline const ClewSwatch *clew_bar_swatch(const ClewColouring *colouring, guint32 bar) {
    return clew_colouring_swatch(colouring, colouring->tones[bar]);
}

/* The quarks of the table's computed columns, and then of the fields that tell events apart. */
GArray *clew_list_colouring_attributes(const ClewHistory *history, const ClewTable *table);

/* The computed column of that name, or NULL. */
const ClewTableColumn *clew_colouring_column(const ClewTable *table, ClewQuark attribute);

/* For the n-th of some routines or phases. None is red, which stands for trouble. */
ClewColour clew_name_colour(guint n);

/* For the files that make one. The first returns the new tone. */
guint16 clew_colouring_add(ClewColouring *colouring, ClewColour colour, const char *label);
void clew_colour_by_attribute(ClewColouring *colouring, const ClewTable *table,
                              ClewQuark attribute);
void clew_colour_by_data(ClewColouring *colouring, const ClewIdSet *differing);

#define CLEW_WRONG_DATA_COLOUR ((ClewColour){0.90, 0.38, 0.0})

/* Of the bars that a colouring has nothing to say about. */
#define CLEW_NEUTRAL_COLOUR ((ClewColour){0.62, 0.64, 0.68})

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewColouring, clew_colouring_unref)
