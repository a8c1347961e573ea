#include "mpi/datatypes.h"

#include "mpi/hush.h"
#include "mpi/recipe.h"
#include "stream/writer.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    uint32_t number;
    int64_t repeats;
} Part;

ClewTable clew_datatypes;

static const ClewEntry *define(MPI_Datatype datatype);

static ClewRecipe read_envelope(MPI_Datatype datatype) {
    ClewRecipe recipe = {.combiner = MPI_COMBINER_NAMED};
#if MPI_VERSION >= 4
    PMPI_Type_get_envelope_c(datatype, &recipe.n_integers, &recipe.n_addresses, &recipe.n_counts,
                             &recipe.n_parts, &recipe.combiner);
#else
    PMPI_Type_get_envelope(datatype, &recipe.n_integers, &recipe.n_addresses, &recipe.n_parts,
                           &recipe.combiner);
#endif
    return recipe;
}

static bool read_contents(MPI_Datatype datatype, ClewRecipe *recipe) {
    recipe->integers = calloc((size_t)recipe->n_integers + 1, sizeof(int));
    recipe->addresses = calloc((size_t)recipe->n_addresses + 1, sizeof(MPI_Aint));
    recipe->counts = calloc((size_t)recipe->n_counts + 1, sizeof(MPI_Count));
    recipe->parts = calloc((size_t)recipe->n_parts, sizeof(MPI_Datatype));
    if (!recipe->integers || !recipe->addresses || !recipe->counts || !recipe->parts)
        return false;
#if MPI_VERSION >= 4
    return PMPI_Type_get_contents_c(
               datatype, recipe->n_integers, recipe->n_addresses, recipe->n_counts, recipe->n_parts,
               recipe->integers, recipe->addresses, recipe->counts, recipe->parts) == MPI_SUCCESS;
#else
    return PMPI_Type_get_contents(datatype, recipe->n_integers, recipe->n_addresses,
                                  recipe->n_parts, recipe->integers, recipe->addresses,
                                  recipe->parts) == MPI_SUCCESS;
#endif
}

/* The class of a datatype from MPI_Type_create_f90_*, or NULL. */
static const char *fortran_class(int combiner) {
    return combiner == MPI_COMBINER_F90_REAL      ? "real"
           : combiner == MPI_COMBINER_F90_COMPLEX ? "complex"
           : combiner == MPI_COMBINER_F90_INTEGER ? "integer"
                                                  : NULL;
}

static bool is_predefined(MPI_Datatype datatype) {
    int combiner = read_envelope(datatype).combiner;
    return combiner == MPI_COMBINER_NAMED || fortran_class(combiner);
}

/* A valid datatype without parts needs a name. These are not MPI's, so they match any datatype:
 * several of MPI's have the class and size of a Fortran kind. */
static void name_partless(MPI_Datatype datatype, MPI_Count size, char name[MPI_MAX_OBJECT_NAME]) {
    const char *class = fortran_class(read_envelope(datatype).combiner);
    if (class)
        snprintf(name, MPI_MAX_OBJECT_NAME, "f90_%s%lld", class, (long long)size);
    else if (!*name || !size)
        snprintf(name, MPI_MAX_OBJECT_NAME, "%s", size ? "unnamed" : "empty");
}

/* Only a struct mixes datatypes; any other just repeats its one part. */
static Part describe_part(const ClewRecipe *recipe, ClewLength i, MPI_Count whole_size,
                          ClewLayout **layout) {
    MPI_Datatype datatype = recipe->parts[i];
    bool was_defined = clew_datatype_entry(datatype)->is_defined;
    const ClewEntry *entry = was_defined ? clew_datatype_entry(datatype) : define(datatype);
    Part part = {entry->number, entry->datatype_size > 0 ? whole_size / entry->datatype_size : 0};
    if (recipe->combiner == MPI_COMBINER_STRUCT)
        part.repeats = recipe->n_counts ? recipe->counts[i + 1] : recipe->integers[i + 1];
    *layout = entry->layout ? clew_layout_ref(entry->layout) : NULL;
    if (!is_predefined(datatype)) {
        /* The program may not hold this handle, and then would not be seen to free it. */
        if (!was_defined)
            clew_forget_datatype(datatype);
        PMPI_Type_free(&datatype);
    }
    return part;
}

static Part *describe_parts(MPI_Datatype datatype, MPI_Count size, size_t *n_parts,
                            ClewLayout **layout) {
    ClewRecipe recipe = read_envelope(datatype);
    Part *parts = recipe.n_parts > 0 ? calloc((size_t)recipe.n_parts, sizeof *parts) : NULL;
    ClewLayout **layouts = parts ? calloc((size_t)recipe.n_parts, sizeof(ClewLayout *)) : NULL;
    if (layouts && read_contents(datatype, &recipe)) {
        for (ClewLength i = 0; i < recipe.n_parts; i++)
            parts[i] = describe_part(&recipe, i, size, &layouts[i]);
        *n_parts = (size_t)recipe.n_parts;
    }
    if (*n_parts == (size_t)recipe.n_parts)
        *layout = clew_datatype_layout(datatype, &recipe, layouts);
    for (size_t i = 0; i < *n_parts; i++)
        clew_layout_unref(layouts[i]);
    free(layouts);
    free(recipe.integers);
    free(recipe.addresses);
    free(recipe.counts);
    free(recipe.parts);
    return parts;
}

static const ClewEntry *define(MPI_Datatype datatype) {
    MPI_Count size = 0;
    char name[MPI_MAX_OBJECT_NAME] = "";
    size_t n_parts = 0;
    Part *parts = NULL;
    ClewLayout *layout = NULL;
    if (datatype && datatype != MPI_DATATYPE_NULL &&
        PMPI_Type_size_x(datatype, &size) == MPI_SUCCESS) {
        PMPI_Type_get_name(datatype, name, &(int){0});
        parts = describe_parts(datatype, size, &n_parts, &layout);
        if (n_parts == 0)
            name_partless(datatype, size, name);
    }
    uint8_t *out = clew_writer_begin(clew_text_room(name) + 2 * (n_parts + 1) * CLEW_NUMBER_BYTES);
    if (out) {
        out = clew_put(clew_put_text(clew_put(out, (uint64_t)size), name), n_parts);
        for (size_t i = 0; i < n_parts; i++)
            out = clew_put(clew_put(out, parts[i].number), (uint64_t)parts[i].repeats);
    }
    /* Some programs make and free their datatypes in every step. */
    static ClewTable written;
    uint32_t number = out ? clew_writer_define(CLEW_RECORD_DATATYPE, out, &written) : 0;
    free(parts);
    ClewEntry *entry = clew_datatype_entry(datatype);
    entry->datatype_size = size;
    entry->layout = layout;
    entry->number = number;
    entry->is_defined = true;
    return entry;
}

void clew_forget_datatype(MPI_Datatype datatype) {
    ClewEntry *entry = clew_datatype_entry(datatype);
    clew_layout_unref(entry->layout);
    entry->layout = NULL;
    entry->is_defined = false;
}

const ClewEntry *clew_define_datatype(MPI_Datatype datatype) {
    MPI_Errhandler handler = clew_hush_errors();
    const ClewEntry *entry = define(datatype);
    clew_restore_errors(handler);
    return entry;
}
