#include "stacks/sites.h"

#include "process/bindings.h"
#include "python/frames.h"
#include "stacks/callers.h"
#include "stream/modules.h"
#include "stream/writer.h"

#include <errno.h>
#include <stdlib.h>

/* Recursion can give every call a stack of its own. Past these, a new one keeps only its innermost
 * frame, so that the tracer's memory stays bounded. */
enum { MOST_FRAMES = 1 << 18, MOST_KNOWN_STACKS = 1 << 17, MOST_KNOWN_WORDS = 1 << 21 };

static ClewTable sites;        /* by the innermost frame, or without frames by the address */
static ClewTable script_sites; /* by the digest of Python's frames, for each known stack */
static ClewUnwound unwound;
static size_t n_known_words;
static bool is_light;

void clew_choose_stack_depth(void) {
    is_light = getenv("CLEW_LIGHT");
    if (!is_light)
        clew_python_find();
}

static bool has_room(void) {
    return clew_count_callers() < MOST_FRAMES && n_known_words < MOST_KNOWN_WORDS &&
           clew_known_stacks.count + script_sites.count < MOST_KNOWN_STACKS;
}

static void write_site(const ClewCallType *type, uintptr_t address, uint32_t top) {
    const char *name = type->name;
    const ClewFunction *function = type->function;
    const char *op = function->op ? function->op : function->unmodelled ? function->unmodelled : "";
    ClewPlace place = clew_place((const void *)address);
    uint8_t *out =
        clew_writer_begin(5 * CLEW_NUMBER_BYTES + clew_text_room(name) + clew_text_room(op));
    if (!out)
        return;
    out = clew_put(clew_put(out, place.holder), place.offset);
    out = clew_put(clew_put(out, function->role), function->form);
    out = clew_put_text(clew_put_text(out, name), op);
    clew_writer_finish(CLEW_RECORD_SITE, top ? clew_put(out, top) : out);
}

/* Leaves the stack in `unwound`. */
static uint32_t define_site(const ClewCaller *caller) {
    bool has_frames = !is_light && has_room();
    clew_unwind(caller, has_frames ? CLEW_DEEPEST_STACK : 1, &unwound);
    uintptr_t address = unwound.frames[0].return_address;
    uint32_t top = has_frames ? clew_define_callers(&unwound) : 0;
    ClewEntry *entry = clew_table_get(&sites, top ? ~(uintptr_t)top : address, caller->type);
    if (entry->is_defined)
        return entry->number;
    write_site(caller->type, address, top);
    return clew_table_define(&sites, entry)->number;
}

CLEW_COLD static uint32_t meet_stack(const ClewCaller *caller, ClewStackKey key,
                                     const ClewKnownStack *known) {
    int programs_errno = errno;
    bool remembers = has_room();
    uint32_t site = define_site(caller);
    if (remembers && !known) {
        known = clew_remember_stack(key, caller, &unwound, site);
        n_known_words += unwound.n_words;
    }
    if (remembers && known && known->is_interpreted) {
        ClewEntry *entry = clew_table_get(&script_sites, clew_digest_python_frames(), known);
        clew_table_define(&script_sites, entry)->number = site;
    }
    errno = programs_errno;
    return site;
}

uint32_t clew_site(ClewCaller *caller) {
    ClewStackKey key;
    const ClewKnownStack *known = caller->stack = clew_recognise_stack(caller, &key);
    if (CLEW_USUALLY(known && !known->is_interpreted))
        return known->site;
    const ClewEntry *entry =
        known ? clew_table_peek(&script_sites, clew_digest_python_frames(), known) : NULL;
    return entry ? entry->number : meet_stack(caller, key, known);
}

const void *clew_program_address(const ClewCaller *caller) {
    ClewStackKey key;
    const ClewKnownStack *known = clew_recognise_stack(caller, &key);
    return known ? known->return_address : clew_address_above_bindings(caller->return_address);
}
