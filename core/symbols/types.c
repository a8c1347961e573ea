#include "symbols/types.h"

#include "base/text.h"
#include "symbols/routine-names.h"

#include <dwarf.h>

enum { DEEPEST_TYPE = 32 };

#define FOREACH_CHILD(child, parent)                                                               \
    for (int end = dwarf_child(parent, &(child)); !end; end = dwarf_siblingof(&(child), &(child)))

Dwarf_Die clew_type_of(Dwarf_Die *die) {
    Dwarf_Die type;
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), &type)
               ? type
               : (Dwarf_Die){0};
}

/* Without typedefs and qualifiers. */
static int peel(Dwarf_Die *type) {
    return type->addr && dwarf_peel_type(type, type) == 0 ? dwarf_tag(type) : DW_TAG_invalid;
}

/* Compilers give a negative number only in a signed form. */
static gboolean read_constant(Dwarf_Die *die, unsigned name, gint64 *number) {
    Dwarf_Attribute attribute;
    Dwarf_Word word;
    if (!dwarf_attr_integrate(die, name, &attribute) || dwarf_formudata(&attribute, &word) != 0)
        return FALSE;
    *number = (gint64)word;
    return TRUE;
}

/* 0 unless it is fixed. */
static guint64 count_elements(Dwarf_Die *range, gboolean is_fortran) {
    gint64 lower = is_fortran;
    gint64 upper;
    if (read_constant(range, DW_AT_count, &upper))
        return (guint64)MAX(upper, 0);
    if ((dwarf_hasattr(range, DW_AT_lower_bound) &&
         !read_constant(range, DW_AT_lower_bound, &lower)) ||
        !read_constant(range, DW_AT_upper_bound, &upper) || upper < lower)
        return 0;
    return (guint64)upper - (guint64)lower + 1;
}

static guint64 measure(Dwarf_Die type, int depth) {
    int tag = peel(&type);
    if (tag == DW_TAG_invalid || depth > DEEPEST_TYPE || dwarf_hasattr(&type, DW_AT_data_location))
        return 0;
    Dwarf_Word size = 0;
    if (tag != DW_TAG_array_type)
        return dwarf_aggregate_size(&type, &size) == 0 ? size : 0;
    guint64 total = dwarf_haschildren(&type) > 0 ? measure(clew_type_of(&type), depth + 1) : 0;
    Dwarf_Die range;
    FOREACH_CHILD(range, &type)
    if (!g_uint64_checked_mul(&total, total, count_elements(&range, clew_entry_is_fortran(&type))))
        return 0;
    return total;
}

guint64 clew_type_size(Dwarf_Die type) {
    return measure(type, 0);
}

static void append_dimensions(GString *out, Dwarf_Die *array) {
    gboolean is_fortran = clew_entry_is_fortran(array);
    const char *lead = is_fortran ? ", dimension(" : "[";
    Dwarf_Die range;
    FOREACH_CHILD(range, array) {
        g_string_append_printf(out, "%s%" G_GUINT64_FORMAT, lead,
                               count_elements(&range, is_fortran));
        lead = is_fortran ? "," : "][";
    }
    g_string_append_c(out, is_fortran ? ')' : ']');
}

static void append_type(GString *out, Dwarf_Die type, int depth) {
    const char *name = type.addr && depth < DEEPEST_TYPE ? dwarf_diename(&type) : "void";
    int tag = name ? DW_TAG_invalid : dwarf_tag(&type);
    if (name)
        g_string_append(out, name);
    else if (!dwarf_hasattr(&type, DW_AT_type) && tag != DW_TAG_pointer_type)
        g_string_append(out, tag == DW_TAG_string_type ? "character" : "struct");
    else
        append_type(out, clew_type_of(&type), depth + 1);
    if (tag == DW_TAG_pointer_type)
        g_string_append(out, " *");
    if (tag == DW_TAG_array_type)
        append_dimensions(out, &type);
}

static ClewQuark name_type(Dwarf_Die type) {
    g_autoptr(GString) name = g_string_new(NULL);
    append_type(name, type, 0);
    return clew_intern_text(name->str, -1);
}

/* Characters, truth values and vector registers are used to hold anything. Half-precision reals
 * and 128-bit integers have no datatype of their own. */
static void classify(Dwarf_Die *type, ClewVariable *variable) {
    gint64 encoding = 0;
    read_constant(type, DW_AT_encoding, &encoding);
    variable->width = clew_type_size(*type) / (encoding == DW_ATE_complex_float ? 2 : 1);
    if ((encoding == DW_ATE_float || encoding == DW_ATE_complex_float) && variable->width > 2)
        variable->numbers = CLEW_NUMBERS_REAL;
    else if ((encoding == DW_ATE_signed || encoding == DW_ATE_unsigned) && variable->width > 1 &&
             variable->width <= 8)
        variable->numbers = CLEW_NUMBERS_INTEGER;
}

/* Makes `offset` count from the member. Its `addr` is NULL if none is there. */
static Dwarf_Die find_member(Dwarf_Die *structure, guint64 *offset) {
    Dwarf_Die member;
    FOREACH_CHILD(member, structure) {
        gint64 start;
        if (!read_constant(&member, DW_AT_data_member_location, &start) ||
            dwarf_hasattr(&member, DW_AT_bit_size) ||
            *offset - (guint64)start >= clew_type_size(clew_type_of(&member)))
            continue;
        *offset -= (guint64)start;
        return member;
    }
    return (Dwarf_Die){0};
}

static void describe_member(Dwarf_Die type, guint64 offset, ClewVariable *variable) {
    g_autoptr(GString) name = g_string_new(clew_quark_text(variable->name));
    Dwarf_Die named = type;
    variable->member_room = variable->size - offset;
    for (int depth = 0; depth < DEEPEST_TYPE; depth++) {
        int tag = peel(&type);
        if (tag == DW_TAG_array_type && !dwarf_hasattr(&type, DW_AT_GNU_vector)) {
            type = clew_type_of(&type);
            guint64 size = clew_type_size(type);
            offset %= MAX(size, 1);
            continue;
        }
        if (tag == DW_TAG_base_type)
            classify(&type, variable);
        Dwarf_Die member = tag == DW_TAG_structure_type || tag == DW_TAG_class_type
                               ? find_member(&type, &offset)
                               : (Dwarf_Die){0};
        if (!member.addr)
            break;
        guint64 outer_size = clew_type_size(type);
        type = clew_type_of(&member);
        if (clew_type_size(type) == outer_size) /* a wrapper, such as std::array */
            continue;
        if (dwarf_diename(&member))
            g_string_append_printf(name, "%c%s", clew_entry_is_fortran(&member) ? '%' : '.',
                                   dwarf_diename(&member));
        named = type;
        variable->member_room = clew_type_size(type) - offset;
    }
    variable->member = clew_intern_text(name->str, -1);
    variable->member_type = name_type(named);
}

ClewVariable clew_describe_variable(Dwarf_Die *die, guint64 offset) {
    Dwarf_Die type = clew_type_of(die);
    const char *name = dwarf_diename(die);
    guint64 size = clew_type_size(type);
    if (!name || offset >= size || dwarf_hasattr_integrate(die, DW_AT_artificial))
        return (ClewVariable){0};
    ClewVariable variable = {clew_intern_text(name, -1), name_type(type), size, offset};
    /* Old Fortran carves arrays of all types out of one. */
    if (offset == 0 || !clew_entry_is_fortran(die))
        describe_member(type, offset, &variable);
    return variable;
}
