/* The equivalence classes of an attribute: its distinct values, ascending. A class's place among
 * them decides its colour, so every view of the attribute agrees. */
#pragma once

#include "sheet/sheet.h"

typedef struct {
    GPtrArray *values; /* ClewValue */
    GHashTable *numbers;
    gboolean numeric; /* every value is a number */
    gboolean has_fractions;
    ClewArena arena;
} ClewClasses;

ClewClasses *clew_classes_new(void);
ClewClasses *clew_classes_ref(const ClewClasses *classes);
void clew_classes_unref(ClewClasses *classes);

/* Returns the value's number, which clew_classes_sort() will change. nil is no class. */
guint32 clew_classes_add(ClewClasses *classes, ClewValue value);

/* Ends the adding. Returns the new number for each old one. */
guint32 *clew_classes_sort(ClewClasses *classes);

/* CLEW_NONE for a value that was not added. */
guint32 clew_classes_find(const ClewClasses *classes, ClewValue value);

static inline ClewValue clew_classes_value(const ClewClasses *classes, guint32 number) {
    return *(const ClewValue *)classes->values->pdata[number];
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewClasses, clew_classes_unref)
