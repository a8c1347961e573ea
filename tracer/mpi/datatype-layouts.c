#include "mpi/recipe.h"

typedef enum { OPAQUE, SIGNED, UNSIGNED, REAL, COMPLEX, LONG_DOUBLE } Class;

static bool is_among(MPI_Datatype datatype, const MPI_Datatype *list, size_t size) {
    for (size_t i = 0; i < size / sizeof(MPI_Datatype); i++)
        if (datatype == list[i])
            return true;
    return false;
}

#define IS_AMONG(...)                                                                              \
    is_among(datatype, (MPI_Datatype[]){__VA_ARGS__}, sizeof((MPI_Datatype[]){__VA_ARGS__}))

/* A pair of equal reals is laid out as a complex number is. */
static Class class_of(MPI_Datatype datatype, int combiner) {
    if (combiner == MPI_COMBINER_F90_REAL ||
        IS_AMONG(MPI_FLOAT, MPI_DOUBLE, MPI_REAL, MPI_DOUBLE_PRECISION, MPI_REAL4, MPI_REAL8))
        return REAL;
    if (combiner == MPI_COMBINER_F90_COMPLEX ||
        IS_AMONG(MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_CXX_FLOAT_COMPLEX,
                 MPI_CXX_DOUBLE_COMPLEX, MPI_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_COMPLEX8,
                 MPI_COMPLEX16, MPI_2REAL, MPI_2DOUBLE_PRECISION))
        return COMPLEX;
    if (combiner == MPI_COMBINER_F90_INTEGER ||
        IS_AMONG(MPI_SIGNED_CHAR, MPI_SHORT, MPI_INT, MPI_LONG, MPI_LONG_LONG, MPI_INT8_T,
                 MPI_INT16_T, MPI_INT32_T, MPI_INT64_T, MPI_AINT, MPI_OFFSET, MPI_COUNT,
                 MPI_INTEGER, MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8))
        return SIGNED;
    if (IS_AMONG(MPI_UNSIGNED_CHAR, MPI_UNSIGNED_SHORT, MPI_UNSIGNED, MPI_UNSIGNED_LONG,
                 MPI_UNSIGNED_LONG_LONG, MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T))
        return UNSIGNED;
    return IS_AMONG(MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX)
               ? LONG_DOUBLE
               : OPAQUE;
}

/* Fortran's reals of 16 bytes may be of either format, and so count as no numbers. */
static ClewLayout *basic_layout(Class class, int64_t size) {
    int64_t width = class == COMPLEX ? size / 2 : size;
    ClewElement element = CLEW_ELEMENT_BYTE;
    if ((class == REAL || class == COMPLEX) && (width == sizeof(float) || width == sizeof(double)))
        element = width == sizeof(float) ? CLEW_ELEMENT_FLOAT : CLEW_ELEMENT_DOUBLE;
    else if ((class == SIGNED || class == UNSIGNED) && width > 0 && width <= 8)
        element = (class == SIGNED ? CLEW_ELEMENT_INT8 : CLEW_ELEMENT_UINT8) +
                  (ClewElement)__builtin_ctzll((uint64_t)width);
    else if (class == LONG_DOUBLE && size % (int64_t)sizeof(long double) == 0)
        element = CLEW_ELEMENT_LONG_DOUBLE;
    return clew_layout_of_elements(element, size);
}

/* The datatypes of MPI_MINLOC are C structs of a value and an int. */
static ClewLayout *predefined_layout(MPI_Datatype datatype, int combiner, int64_t size) {
    Class class = IS_AMONG(MPI_FLOAT_INT, MPI_DOUBLE_INT)           ? REAL
                  : IS_AMONG(MPI_SHORT_INT, MPI_2INT, MPI_LONG_INT) ? SIGNED
                  : datatype == MPI_LONG_DOUBLE_INT                 ? LONG_DOUBLE
                                                                    : OPAQUE;
    if (class == OPAQUE)
        return basic_layout(class_of(datatype, combiner), size);
    int64_t index_size = sizeof(int);
    ClewLayout *value = basic_layout(class, size - index_size);
    ClewLayout *index = basic_layout(SIGNED, index_size);
    ClewLayout *pair = clew_layout_add(clew_layout_begin(2), (ClewBlock){0, 1, 0, 1, value});
    pair = clew_layout_add(pair, (ClewBlock){(size - 1) / index_size * index_size, 1, 0, 1, index});
    clew_layout_unref(value);
    clew_layout_unref(index);
    return pair;
}

/* A large-count constructor's arguments are in `counts`, in the order that the plain one has in
 * `integers` and then `addresses`. */
static int64_t argument(const ClewRecipe *recipe, int64_t i) {
    if (recipe->n_counts)
        return recipe->counts[i];
    return i < recipe->n_integers ? recipe->integers[i] : recipe->addresses[i - recipe->n_integers];
}

static int64_t scaled(int64_t count, int64_t unit) {
    int64_t bytes;
    return __builtin_mul_overflow(count, unit, &bytes) ? INT64_MAX : bytes;
}

static ClewLayout *list_layout(const ClewRecipe *recipe, ClewLayout *const *parts, int64_t unit,
                               bool has_one_length) {
    int64_t n = argument(recipe, 0);
    int64_t first_offset = has_one_length ? 2 : 1 + n;
    ClewLayout *layout = clew_layout_begin((size_t)n);
    for (int64_t i = 0; layout && i < n; i++)
        layout = clew_layout_add(
            layout, (ClewBlock){scaled(argument(recipe, first_offset + i), unit), 1, 0,
                                argument(recipe, has_one_length ? 1 : 1 + i),
                                parts[recipe->combiner == MPI_COMBINER_STRUCT ? i : 0]});
    return layout;
}

static ClewLayout *single_block(ClewBlock block) {
    return clew_layout_add(clew_layout_begin(1), block);
}

/* A level for each dimension, from the one that varies fastest. */
static ClewLayout *subarray_layout(const ClewRecipe *recipe, ClewLayout *element) {
    int64_t n = recipe->integers[0];
    int64_t sizes = recipe->n_counts ? 0 : 1;
    bool is_c = recipe->integers[recipe->n_integers - 1] == MPI_ORDER_C;
    ClewLayout *inner = clew_layout_ref(element);
    for (int64_t level = 0; inner && level < n; level++) {
        int64_t at = sizes + (is_c ? n - 1 - level : level);
        ClewLayout *outer = clew_layout_finish(
            single_block((ClewBlock){scaled(argument(recipe, at + 2 * n), inner->extent), 1, 0,
                                     argument(recipe, at + n), inner}),
            scaled(argument(recipe, at), inner->extent));
        clew_layout_unref(inner);
        inner = outer;
    }
    ClewLayout *layout = single_block((ClewBlock){0, 1, 0, 1, inner});
    clew_layout_unref(inner);
    return layout;
}

/* The blocks of one dimension that fall to the process with that coordinate. */
static ClewLayout *distribute(ClewLayout *inner, int64_t size, int64_t block, int64_t n_procs,
                              int64_t coordinate) {
    int64_t first = coordinate * block;
    int64_t period = n_procs * block;
    int64_t n_whole = size - first >= block ? (size - first - block) / period + 1 : 0;
    int64_t rest = first + n_whole * period;
    ClewLayout *layout = clew_layout_add(clew_layout_begin(2),
                                         (ClewBlock){scaled(first, inner->extent), n_whole,
                                                     scaled(period, inner->extent), block, inner});
    if (rest < size)
        layout = clew_layout_add(
            layout, (ClewBlock){scaled(rest, inner->extent), 1, 0, size - rest, inner});
    return clew_layout_finish(layout, scaled(size, inner->extent));
}

/* The grid of processes is always in C's order. Only the sizes may be large counts. */
static ClewLayout *darray_layout(const ClewRecipe *recipe, ClewLayout *element) {
    ptrdiff_t n = recipe->integers[2];
    const int *kinds = recipe->integers + 3 + (recipe->n_counts ? 0 : n);
    const int *blocks = kinds + n;
    const int *grid = blocks + n;
    ClewLayout *inner = clew_layout_ref(element);
    for (ptrdiff_t level = 0; inner && level < n; level++) {
        ptrdiff_t at = grid[n] == MPI_ORDER_C ? n - 1 - level : level;
        int64_t size = recipe->n_counts ? recipe->counts[at] : recipe->integers[3 + at];
        int64_t rank = recipe->integers[1];
        for (ptrdiff_t later = n - 1; later > at; later--)
            rank /= grid[later];
        int64_t block = kinds[at] == MPI_DISTRIBUTE_NONE         ? size
                        : blocks[at] != MPI_DISTRIBUTE_DFLT_DARG ? blocks[at]
                        : kinds[at] == MPI_DISTRIBUTE_CYCLIC     ? 1
                                                                 : (size + grid[at] - 1) / grid[at];
        ClewLayout *outer =
            block > 0 ? distribute(inner, size, block, grid[at], rank % grid[at]) : NULL;
        clew_layout_unref(inner);
        inner = outer;
    }
    ClewLayout *layout = single_block((ClewBlock){0, 1, 0, 1, inner});
    clew_layout_unref(inner);
    return layout;
}

static ClewLayout *derived_layout(const ClewRecipe *recipe, ClewLayout *const *parts) {
    ClewLayout *part = parts[0];
    int combiner = recipe->combiner;
    if (combiner == MPI_COMBINER_STRUCT)
        return list_layout(recipe, parts, 1, false);
    if (!part)
        return NULL;
    if (combiner == MPI_COMBINER_DUP || combiner == MPI_COMBINER_RESIZED)
        return single_block((ClewBlock){0, 1, 0, 1, part});
    if (combiner == MPI_COMBINER_CONTIGUOUS)
        return single_block((ClewBlock){0, 1, 0, argument(recipe, 0), part});
    if (combiner == MPI_COMBINER_VECTOR || combiner == MPI_COMBINER_HVECTOR)
        return single_block((ClewBlock){
            0, argument(recipe, 0),
            scaled(argument(recipe, 2), combiner == MPI_COMBINER_VECTOR ? part->extent : 1),
            argument(recipe, 1), part});
    if (combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_INDEXED_BLOCK)
        return list_layout(recipe, parts, part->extent, combiner == MPI_COMBINER_INDEXED_BLOCK);
    if (combiner == MPI_COMBINER_HINDEXED || combiner == MPI_COMBINER_HINDEXED_BLOCK)
        return list_layout(recipe, parts, 1, combiner == MPI_COMBINER_HINDEXED_BLOCK);
    if (combiner == MPI_COMBINER_DARRAY)
        return darray_layout(recipe, part);
    return combiner == MPI_COMBINER_SUBARRAY ? subarray_layout(recipe, part) : NULL;
}

/* A layout that MPI's own size and bounds contradict is none. */
ClewLayout *clew_datatype_layout(MPI_Datatype datatype, const ClewRecipe *recipe,
                                 ClewLayout *const *parts) {
    MPI_Count size = 0;
    MPI_Count extent = 0;
    MPI_Count low = 0;
    MPI_Count width = 0;
    PMPI_Type_size_x(datatype, &size);
    PMPI_Type_get_extent_x(datatype, &low, &extent);
    PMPI_Type_get_true_extent_x(datatype, &low, &width);
    ClewLayout *layout = clew_layout_finish(
        parts ? derived_layout(recipe, parts) : predefined_layout(datatype, recipe->combiner, size),
        extent);
    if (!layout || size == 0 ||
        (layout->size == size && layout->low >= low && layout->high <= low + width &&
         (parts || layout->high == width)))
        return layout;
    clew_layout_unref(layout);
    return NULL;
}
