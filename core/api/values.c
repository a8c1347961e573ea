/* Reading values. */
#include "api/objects.h"
#include "tree/node.h"

static const ClewValue *inside(const LibclewValue *value) {
    static const ClewValue nil = {CLEW_NIL};
    return value ? (const ClewValue *)value : &nil;
}

LibclewKind libclew_value_kind(const LibclewValue *value) {
    static const LibclewKind kinds[] = {
        [CLEW_NIL] = LIBCLEW_NIL,   [CLEW_INT] = LIBCLEW_INTEGER,
        [CLEW_REAL] = LIBCLEW_REAL, [CLEW_STRING] = LIBCLEW_STRING,
        [CLEW_NODE] = LIBCLEW_NODE, [CLEW_LOOSE_LEAF] = LIBCLEW_NODE,
        [CLEW_SET] = LIBCLEW_SET,   [CLEW_LIST] = LIBCLEW_LIST,
    };
    return kinds[inside(value)->kind];
}

int64_t libclew_value_integer(const LibclewValue *value) {
    gint64 integer;
    return clew_value_to_int(*inside(value), &integer) ? integer : 0;
}

double libclew_value_real(const LibclewValue *value) {
    return clew_value_is_number(*inside(value)) ? clew_value_to_real(*inside(value)) : NAN;
}

const char *libclew_value_string(const LibclewValue *value) {
    return inside(value)->kind == CLEW_STRING ? clew_quark_text(inside(value)->string) : NULL;
}

LibclewNode libclew_value_node(const LibclewValue *value, const LibclewTree *tree) {
    const ClewValue *node = inside(value);
    return node->kind == CLEW_NODE && node->tree == tree->tree ? node->id : LIBCLEW_NO_NODE;
}

size_t libclew_value_count(const LibclewValue *value) {
    return clew_value_count(*inside(value));
}

const LibclewValue *libclew_value_element(const LibclewValue *value, size_t index) {
    if (index >= libclew_value_count(value))
        return NULL;
    return clew_value_publish(clew_value_items(inside(value)) + index);
}

char *libclew_value_to_text(const LibclewValue *value) {
    return clew_value_to_string(*inside(value));
}
