#include "sheet/classes.h"

typedef struct {
    ClewValue value; /* first, so that a Class is its own key */
    guint32 number;
} Class;

ClewClasses *clew_classes_new(void) {
    ClewClasses *classes = g_atomic_rc_box_new0(ClewClasses);
    classes->values = g_ptr_array_new();
    classes->numbers = g_hash_table_new(clew_value_hash, clew_value_equal);
    classes->numeric = TRUE;
    return classes;
}

ClewClasses *clew_classes_ref(const ClewClasses *classes) {
    return g_atomic_rc_box_acquire((ClewClasses *)classes);
}

static void clear_classes(gpointer data) {
    ClewClasses *classes = data;
    g_ptr_array_unref(classes->values);
    g_hash_table_unref(classes->numbers);
    clew_arena_clear(&classes->arena);
}

void clew_classes_unref(ClewClasses *classes) {
    g_atomic_rc_box_release_full(classes, clear_classes);
}

guint32 clew_classes_find(const ClewClasses *classes, ClewValue value) {
    const Class *class = g_hash_table_lookup(classes->numbers, &value);
    return class ? class->number : CLEW_NONE;
}

guint32 clew_classes_add(ClewClasses *classes, ClewValue value) {
    guint32 number = clew_classes_find(classes, value);
    if (number != CLEW_NONE || value.kind == CLEW_NIL)
        return number;
    Class *class = clew_arena_new(&classes->arena, Class, 1);
    *class = (Class){clew_value_copy(value, &classes->arena), classes->values->len};
    g_ptr_array_add(classes->values, class);
    g_hash_table_add(classes->numbers, class);
    classes->numeric = classes->numeric && clew_value_is_number(value);
    classes->has_fractions |= value.kind == CLEW_REAL && value.real != floor(value.real);
    return class->number;
}

static int compare_classes(gconstpointer a, gconstpointer b) {
    return clew_value_compare(*(const ClewValue *const *)a, *(const ClewValue *const *)b);
}

guint32 *clew_classes_sort(ClewClasses *classes) {
    g_ptr_array_sort(classes->values, compare_classes);
    guint32 *renumbered = g_new(guint32, classes->values->len);
    for (guint32 i = 0; i < classes->values->len; i++) {
        Class *class = classes->values->pdata[i];
        renumbered[class->number] = i;
        class->number = i;
    }
    return renumbered;
}
