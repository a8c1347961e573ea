#include "symbols/variables.h"

#include "base/text.h"
#include "symbols/routine-names.h"
#include "symbols/statements.h"
#include "symbols/types.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_ENTRY = 200 };

/* Its start counts from the module's for a static one, and from the place in question in a frame.
 */
typedef struct {
    Dwarf_Die die;
    gint64 start;
    gint64 end;
    const void *routine; /* of a local one: the entry of the inlined routine, or NULL */
    gboolean is_in_scope;
    gboolean is_nested; /* in a block */
} Candidate;

struct ClewVariables {
    Dwfl_Module *module;
    Dwarf *dwarf;
    Dwarf_Addr bias;
    GArray *statics; /* Candidate; NULL until it is needed */
    ClewStatements *statements;
};

ClewVariables *clew_variables_new(Dwfl_Module *module) {
    ClewVariables variables = {module, .statements = clew_statements_new()};
    variables.dwarf = dwfl_module_getdwarf(module, &variables.bias);
    return g_memdup2(&variables, sizeof variables);
}

void clew_variables_free(ClewVariables *variables) {
    g_clear_pointer(&variables->statics, g_array_unref);
    clew_statements_free(variables->statements);
    g_free(variables);
}

/* A variable whose address is taken has one operation for its whole life. Returns it, or NULL. */
static const Dwarf_Op *read_location(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute) {
    Dwarf_Op *operations;
    size_t n;
    return dwarf_getlocation(dwarf_attr(die, name, attribute), &operations, &n) == 0 && n == 1
               ? operations
               : NULL;
}

static gboolean find_address(Dwarf_Die *die, Dwarf_Addr *address) {
    Dwarf_Attribute attribute;
    Dwarf_Attribute indexed;
    const Dwarf_Op *location = read_location(die, DW_AT_location, &attribute);
    if (location && location->atom == DW_OP_addr) {
        *address = location->number;
        return TRUE;
    }
    return location && (location->atom == DW_OP_addrx || location->atom == DW_OP_GNU_addr_index) &&
           dwarf_getlocation_attr(&attribute, location, &indexed) == 0 &&
           dwarf_formaddr(&indexed, address) == 0;
}

static void add_candidate(GArray *candidates, Candidate candidate) {
    guint64 size = clew_type_size(clew_type_of(&candidate.die));
    candidate.end = (gint64)((guint64)candidate.start + size);
    if (size > 0)
        g_array_append_val(candidates, candidate);
}

static gboolean overlap(const Candidate *a, const Candidate *b) {
    return a->start < b->end && b->start < a->end;
}

/* As the copies of an inlined routine's variable are, or a common block's in each routine. */
static gboolean are_alike(Candidate *a, Candidate *b) {
    if (a->start != b->start || a->end != b->end)
        return FALSE;
    ClewVariable one = clew_describe_variable(&a->die, 0);
    ClewVariable other = clew_describe_variable(&b->die, 0);
    return one.name == other.name && one.type == other.type;
}

/* The first at that place, preferably in scope; or NULL. */
static Candidate *find_at(GArray *candidates, gint64 place) {
    Candidate *found = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if (candidate->start <= place && place < candidate->end && (!found || !found->is_in_scope))
            found = candidate;
    }
    return found;
}

static gboolean shares_memory(GArray *candidates, Candidate *own) {
    for (guint i = 0; i < candidates->len; i++) {
        Candidate *other = &g_array_index(candidates, Candidate, i);
        if (other != own && overlap(own, other) && !are_alike(own, other))
            return TRUE;
    }
    return FALSE;
}

static void list_statics(GArray *statics, Dwarf_Die *parent, int depth) {
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        Dwarf_Addr address;
        if (tag == DW_TAG_variable && find_address(&die, &address) && address > 0)
            add_candidate(statics, (Candidate){die, (gint64)address, .is_in_scope = TRUE});
        else if (depth < DEEPEST_ENTRY &&
                 (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
                  tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_common_block))
            list_statics(statics, &die, depth + 1);
    }
}

static GArray *statics_of(ClewVariables *variables) {
    if (variables->statics)
        return variables->statics;
    variables->statics = g_array_new(FALSE, FALSE, sizeof(Candidate));
    Dwarf_Die unit;
    Dwarf_Die split;
    uint8_t type;
    for (Dwarf_CU *at = NULL;
         dwarf_get_units(variables->dwarf, at, &at, NULL, &type, &unit, &split) == 0;)
        if (unit.addr)
            list_statics(variables->statics, type == DW_UT_skeleton && split.addr ? &split : &unit,
                         0);
    return variables->statics;
}

/* The linker's symbol reaches further where it is a common block, or has a flexible array. */
ClewVariable clew_variables_find_static(ClewVariables *variables, guint64 address) {
    gint64 place = (gint64)(address - variables->bias);
    Candidate *own = find_at(statics_of(variables), place);
    GElf_Sym symbol;
    GElf_Off offset;
    if (!own || shares_memory(variables->statics, own) ||
        !dwfl_module_addrinfo(variables->module, address, &offset, &symbol, NULL, NULL, NULL) ||
        offset >= symbol.st_size)
        return (ClewVariable){0};
    ClewVariable variable = clew_describe_variable(&own->die, (guint64)(place - own->start));
    if (variable.offset + symbol.st_size - offset > variable.size && variable.name) {
        g_autofree char *type =
            g_strconcat(clew_quark_text(variable.type), " with the rest of its block", NULL);
        variable.type = clew_intern(type);
        variable.size = variable.offset + symbol.st_size - offset;
    }
    return variable;
}

/* A value, counted from the place in question. */
typedef struct {
    gboolean is_known;
    gint64 value;
} Base;

typedef struct {
    Dwarf_Addr call; /* within the instruction */
    int frame_register;
    int stack_register;
    Base frame_base;
    Base frame_pointer;
    Base stack_pointer;
    GArray *candidates;
    const char *section;       /* the array of which the call is given one, or NULL */
    gboolean has_section;      /* the routine declares that array */
    gboolean may_hide_section; /* it may lie in the frame, but in no candidate of its name */
} Frame;

/* How far the frame's end lies above the stack pointer, or 0 if that is not fixed. */
static gint64 frame_size_at(const ClewVariables *variables, int stack_register, Dwarf_Addr code) {
    Dwarf_Addr bias;
    Dwarf_CFI *rules = dwfl_module_eh_cfi(variables->module, &bias);
    Dwarf_Frame *frame;
    if (!rules || dwarf_cfi_addrframe(rules, code + variables->bias - bias, &frame) != 0)
        return 0;
    Dwarf_Op *rule;
    size_t n;
    gint64 size = dwarf_frame_cfa(frame, &rule, &n) == 0 && n == 1 && rule->atom == DW_OP_bregx &&
                          rule->number == (Dwarf_Word)stack_register
                      ? (gint64)rule->number2
                      : 0;
    free(frame);
    return size;
}

/* Clang counts from the stack pointer as the prologue has left it, even while a call's arguments
 * are pushed. Those are popped within a few instructions. */
static Base find_stack_pointer(const ClewVariables *variables, const Frame *frame,
                               Dwarf_Die *routine, gint64 from_frame_end) {
    enum { MOST_PUSHED = 64, NEAR = 32 };
    Dwarf_Addr *bodies = NULL;
    gint64 size = dwarf_entry_breakpoints(routine, &bodies) > 0
                      ? frame_size_at(variables, frame->stack_register, *bodies)
                      : 0;
    free(bodies);
    gint64 pushed = frame_size_at(variables, frame->stack_register, frame->call) - size;
    for (guint i = 0; size > (gint64)sizeof(guint64) && pushed <= MOST_PUSHED && i < NEAR; i++)
        if (frame_size_at(variables, frame->stack_register, frame->call + i) == size)
            return (Base){TRUE, -from_frame_end - size};
    return (Base){0};
}

static Base base_of_register(const Frame *frame, int number) {
    return number == frame->frame_register   ? frame->frame_pointer
           : number == frame->stack_register ? frame->stack_pointer
                                             : (Base){0};
}

static Frame open_frame(const ClewVariables *variables, Dwarf_Die *routine,
                        const ClewStorage *storage) {
    GElf_Ehdr header = {0};
    gelf_getehdr(dwfl_module_getelf(variables->module, &(GElf_Addr){0}), &header);
    gboolean is_x86 = header.e_machine == EM_X86_64;
    gboolean is_arm = header.e_machine == EM_AARCH64;
    Frame frame = {
        storage->address - 1 - variables->bias,
        is_x86   ? 6
        : is_arm ? 29
                 : -1,
        is_x86   ? 7
        : is_arm ? 31
                 : -1,
        .frame_pointer = {storage->from_frame_pointer != G_MININT32, -storage->from_frame_pointer},
        .candidates = g_array_new(FALSE, FALSE, sizeof(Candidate))};
    const Dwarf_Op *base = read_location(routine, DW_AT_frame_base, &(Dwarf_Attribute){0});
    if (base && base->atom - DW_OP_reg0 == frame.stack_register)
        frame.stack_pointer =
            find_stack_pointer(variables, &frame, routine, storage->from_frame_end);
    if (base && base->atom == DW_OP_call_frame_cfa)
        frame.frame_base = (Base){TRUE, -storage->from_frame_end};
    else if (base && base->atom >= DW_OP_reg0 && base->atom <= DW_OP_reg31)
        frame.frame_base = base_of_register(&frame, base->atom - DW_OP_reg0);
    return frame;
}

/* An automatic array has no entry of fixed size, and a pointer or an inlined routine's argument may
 * be any other variable. */
static void note_section(Frame *frame, Candidate *local, gboolean is_located) {
    Dwarf_Die type = clew_type_of(&local->die);
    frame->has_section = TRUE;
    if (!type.addr || dwarf_hasattr(&type, DW_AT_associated))
        frame->may_hide_section = TRUE;
    else if (dwarf_tag(&local->die) == DW_TAG_formal_parameter)
        frame->may_hide_section |= local->routine != NULL;
    else if (!is_located || clew_type_size(type) == 0)
        frame->may_hide_section |= !dwarf_hasattr(&type, DW_AT_allocated);
}

static void add_local(Frame *frame, Candidate local) {
    const Dwarf_Op *location = read_location(&local.die, DW_AT_location, &(Dwarf_Attribute){0});
    Base base = {0};
    if (location && location->atom == DW_OP_fbreg)
        base = frame->frame_base;
    else if (location && location->atom >= DW_OP_breg0 && location->atom <= DW_OP_breg31)
        base = base_of_register(frame, location->atom - DW_OP_breg0);
    if (base.is_known) {
        local.start = (gint64)((guint64)base.value + location->number);
        add_candidate(frame->candidates, local);
    }
    if (frame->section && g_strcmp0(dwarf_diename(&local.die), frame->section) == 0)
        note_section(frame, &local, base.is_known || find_address(&local.die, &(Dwarf_Addr){0}));
}

static void list_locals(Frame *frame, Candidate around, int depth) {
    Candidate inner = around;
    for (int end = dwarf_child(&around.die, &inner.die); !end;
         end = dwarf_siblingof(&inner.die, &inner.die)) {
        int tag = dwarf_tag(&inner.die);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            add_local(frame, inner);
        if (depth == DEEPEST_ENTRY ||
            (tag != DW_TAG_lexical_block && tag != DW_TAG_inlined_subroutine))
            continue;
        Candidate block = inner;
        block.is_in_scope &= dwarf_haspc(&inner.die, frame->call) > 0;
        block.is_nested = TRUE;
        block.routine = tag == DW_TAG_inlined_subroutine ? inner.die.addr : around.routine;
        list_locals(frame, block, depth + 1);
    }
}

/* Whether the compiler may have given the variable's memory to a temporary, which has no entry, for
 * the time before its first use. */
static gboolean may_be_lent(Dwarf_Die *routine, const Candidate *local) {
    Dwarf_Die unit;
    const char *producer = dwarf_formstring(
        dwarf_attr(dwarf_diecu(routine, &unit, NULL, NULL), DW_AT_producer, &(Dwarf_Attribute){0}));
    if (producer && strstr(producer, "clang version"))
        return dwarf_hasattr(routine, DW_AT_call_all_calls) ||
               dwarf_hasattr(routine, DW_AT_GNU_all_call_sites);
    if (!producer || !g_str_has_prefix(producer, "GNU ") || !strstr(producer, " -g"))
        return TRUE;
    const char *level = g_strrstr(producer, " -O");
    return local->is_nested || strstr(producer, " -fstack-protector") ||
           (level && !strchr("01g ", level[3]));
}

static gboolean is_in_use(ClewVariables *variables, GArray *scopes, Candidate *local) {
    ClewScope *scope = &g_array_index(scopes, ClewScope, 0);
    if (!may_be_lent(&scope->routine, local))
        return TRUE;
    for (guint i = 1; i < scopes->len; i++)
        if (g_array_index(scopes, ClewScope, i).routine.addr == local->routine)
            scope = &g_array_index(scopes, ClewScope, i);
    g_autofree char *statement =
        clew_statement_at(variables->statements, scope, clew_entry_is_fortran(&scope->routine));
    const char *name = dwarf_diename(&local->die);
    return name && clew_statement_names(statement, name);
}

static char *find_section(ClewVariables *variables, GArray *scopes) {
    ClewScope *innermost = &g_array_index(scopes, ClewScope, scopes->len - 1);
    if (!clew_entry_is_fortran(&innermost->routine))
        return NULL;
    g_autofree char *statement = clew_statement_at(variables->statements, innermost, TRUE);
    return clew_statement_section(statement);
}

/* Whether one of that name lies at the place; or anywhere, for NULL. */
static gboolean has_named(GArray *candidates, const char *name, const Candidate *place) {
    for (guint i = 0; i < candidates->len; i++) {
        Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if ((!place || overlap(candidate, place)) &&
            g_strcmp0(dwarf_diename(&candidate->die), name) == 0)
            return TRUE;
    }
    return FALSE;
}

/* A section lies within its array, unless it was copied. The copy may borrow another variable's
 * memory, which a module's pointer could also point to. */
static gboolean is_copy(ClewVariables *variables, const Frame *frame, gboolean is_in_variable) {
    return frame->section && !frame->may_hide_section && frame->frame_base.is_known &&
           !has_named(frame->candidates, frame->section, &(Candidate){.end = 1}) &&
           (!is_in_variable || frame->has_section ||
            has_named(statics_of(variables), frame->section, NULL));
}

ClewVariable clew_variables_find_local(ClewVariables *variables, GArray *scopes,
                                       const ClewStorage *storage) {
    Dwarf_Die *routine = scopes->len ? &g_array_index(scopes, ClewScope, 0).routine : NULL;
    if (!routine || !routine->addr)
        return (ClewVariable){0};
    g_autofree char *section = find_section(variables, scopes);
    Frame frame = open_frame(variables, routine, storage);
    g_autoptr(GArray) candidates = frame.candidates;
    frame.section = section;
    list_locals(&frame, (Candidate){*routine, .is_in_scope = TRUE}, 0);
    Candidate *own = find_at(candidates, 0);
    if (is_copy(variables, &frame, own != NULL))
        return (ClewVariable){clew_intern_text(section, -1), .is_copy = TRUE};
    if (!own || !own->is_in_scope || shares_memory(candidates, own) ||
        !is_in_use(variables, scopes, own))
        return (ClewVariable){0};
    return clew_describe_variable(&own->die, (guint64)-own->start);
}
