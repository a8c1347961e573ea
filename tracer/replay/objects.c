#include "objects.h"

#include "rank.h"

#include <search.h>

typedef struct {
    uintptr_t handle;
    uint32_t number;
} Object;

static void *objects;

static int compare_handles(const void *a, const void *b) {
    uintptr_t x = ((const Object *)a)->handle;
    uintptr_t y = ((const Object *)b)->handle;
    return (x > y) - (x < y);
}

static Object *find(uintptr_t handle) {
    Object *const *found = tfind(&(Object){handle}, &objects, compare_handles);
    return found ? *found : NULL;
}

void clew_number_object(uintptr_t handle, uint32_t number) {
    Object *object = find(handle);
    object = object ? object : clew_rank_allocate(sizeof *object);
    *object = (Object){handle, number};
    (void)tsearch(object, &objects, compare_handles);
}

uint32_t clew_object_number(uintptr_t handle) {
    const Object *object = handle ? find(handle) : NULL;
    return object ? object->number : 0;
}
