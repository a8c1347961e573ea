#include "check/buffers/wording.h"

#include "history/details/contents.h"

#include <string.h>

typedef struct {
    ClewDraft *draft;
    ClewWords *words;
    const ClewHistory *history;
    const ClewBufferMisuse *misuse;
    const char *rank; /* "in iteration 4, rank 3" */
} Telling;

static const ClewCallSite *site_of(const Telling *telling, ClewCall call) {
    return clew_call_site(&telling->history->calls, call);
}

static const char *name_call(const Telling *telling, ClewCall call) {
    ClewCallSite from = *site_of(telling, call);
    return from.call ? clew_words_call_site(telling->words, from) : "a call";
}

/* "the buffer of MPI_Isend at halo.c:42 (to rank 3)". */
static const char *name_buffer(const Telling *telling, const ClewMisusedBuffer *buffer) {
    const char *call = name_call(telling, buffer->start);
    const char *role = buffer->is_origin ? "origin" : buffer->is_incoming ? "receive" : "send";
    if (buffer->is_window)
        return clew_words_format(telling->words, "the memory of %s", call);
    if (buffer->peer < 0)
        return clew_words_format(telling->words, "the %s buffer of %s", role, call);
    return clew_words_format(telling->words, "the %s buffer of %s (%s rank %d)", role, call,
                             buffer->is_incoming ? "from" : "to", buffer->peer);
}

static const char *own_buffer(const Telling *telling) {
    return name_buffer(telling, &telling->misuse->buffer);
}

static const char *count_bytes(const Telling *telling, guint64 bytes) {
    return clew_words_count(telling->words, bytes, "byte");
}

static void say_completion(const Telling *telling, const ClewMisusedBuffer *buffer) {
    if (buffer->is_window)
        clew_draft_say(telling->draft, "it has to stay until MPI_Win_free or MPI_Win_detach");
    else if (buffer->end == CLEW_NONE && buffer->is_origin &&
             clew_calls_use_shmem(&telling->words->history->calls))
        clew_draft_say(telling->draft,
                       "that buffer is in use until a quiet or a barrier has ended the operation");
    else if (buffer->end == CLEW_NONE && buffer->is_origin)
        clew_draft_say(telling->draft, "MPI may use that buffer until a fence, flush, unlock or "
                                       "complete has ended the operation");
    else if (buffer->end == CLEW_NONE)
        clew_draft_say(telling->draft, "no call had waited for that operation yet");
    else
        clew_draft_say(telling->draft, "MPI may use that buffer until %s %s",
                       name_call(telling, buffer->end),
                       buffer->is_complete ? "has returned" : "returns, which it never did");
}

/* The first send from the same address while the buffer's own was active, or CLEW_NONE. */
static ClewEvent find_reuse(const ClewHistory *history, const ClewBufferMisuse *misuse) {
    ClewEvent own = misuse->buffer.event;
    if (own == CLEW_NONE || !clew_history_sends(history, own))
        return CLEW_NONE;
    ClewContents sent = clew_history_gave(history, own);
    for (ClewEvent row = own + 1; sent.address > 0 && row < history->first[misuse->pid + 1] &&
                                  clew_history_timing_call(history, row) < misuse->noticed;
         row++) {
        ClewContents later = clew_history_gave(history, row);
        if (later.address == sent.address && later.digest != sent.digest)
            return row;
    }
    return CLEW_NONE;
}

static void say_modified(const Telling *telling) {
    const ClewBufferMisuse *misuse = telling->misuse;
    ClewEvent reuse = find_reuse(telling->history, misuse);
    if (misuse->noticed == misuse->buffer.start) {
        clew_draft_say(telling->draft, "%s changed %s during that call", telling->rank,
                       own_buffer(telling));
        return;
    }
    clew_draft_say(telling->draft, "%s changed %s before the operation was complete", telling->rank,
                   own_buffer(telling));
    if (reuse != CLEW_NONE)
        clew_draft_say(telling->draft, "it filled the buffer again for a later %s",
                       name_call(telling, clew_history_start_call(telling->history, reuse)));
    clew_draft_say(telling->draft, "the data has to stay as it is until %s has returned",
                   name_call(telling, misuse->noticed));
}

ClewCallSite clew_misusing_site(const ClewHistory *history, const ClewBufferMisuse *misuse) {
    static const char *const releases[CLEW_N_RELEASES] = {"free", "realloc", "munmap"};
    const char *name = misuse->fault == CLEW_BUFFER_STORED   ? "a store"
                       : misuse->fault == CLEW_BUFFER_LOADED ? "a load"
                                                             : releases[misuse->release];
    return clew_call_site_of_stack(history->stacks, clew_intern(name), misuse->stack);
}

static void say_touched(const Telling *telling) {
    clew_draft_say(telling->draft, "%s %s %s before the operation was complete", telling->rank,
                   telling->misuse->fault == CLEW_BUFFER_STORED ? "wrote to" : "read",
                   own_buffer(telling));
    clew_draft_say(telling->draft, "it did so in %s",
                   clew_words_site(telling->words, telling->misuse->stack));
    say_completion(telling, &telling->misuse->buffer);
}

static void say_shared(const Telling *telling) {
    const ClewMisusedBuffer *own = &telling->misuse->buffer;
    const ClewMisusedBuffer *other = &telling->misuse->other;
    if (own->start == other->start && own->is_incoming != other->is_incoming) {
        clew_draft_say(telling->draft, "%s gave %s a send and a receive buffer that share bytes",
                       telling->rank, name_call(telling, own->start));
        if (own->is_collective)
            clew_draft_say(telling->draft, "use separate buffers, or MPI_IN_PLACE");
    } else if (own->start == other->start && own->event == other->event) {
        clew_draft_say(telling->draft, "%s gave %s a receive buffer that has some bytes twice",
                       telling->rank, name_call(telling, own->start));
        clew_draft_say(telling->draft, "look at its datatype%s",
                       own->is_collective ? ", counts and displacements" : " and count");
    } else {
        clew_draft_say(telling->draft, "%s let %s share bytes with %s, which was still active",
                       telling->rank, own_buffer(telling), name_buffer(telling, other));
        say_completion(telling, other);
    }
}

static void say_returned(const Telling *telling) {
    ClewQuark routine = telling->misuse->name;
    clew_draft_say(telling->draft, "%s returned from %s while %s was active in its frame",
                   telling->rank, routine ? clew_quark_text(routine) : "a routine",
                   own_buffer(telling));
    say_completion(telling, &telling->misuse->buffer);
    if (!telling->misuse->buffer.is_window)
        clew_draft_say(telling->draft,
                       "wait before the return, or use memory that outlives the routine");
}

static void say_section(const Telling *telling) {
    clew_draft_say(telling->draft, "pass contiguous data, or describe the section with a datatype");
}

static void say_temporary(const Telling *telling) {
    clew_draft_say(telling->draft,
                   "%s passed a section of `%s` as %s, so MPI got a temporary copy that ends with "
                   "the statement",
                   telling->rank, clew_quark_text(telling->misuse->name), own_buffer(telling));
    say_completion(telling, &telling->misuse->buffer);
    say_section(telling);
}

/* Whether a line of Fortran freed the buffer that it had itself passed on. */
static gboolean is_fortran_copy(const Telling *telling) {
    const ClewStacks *stacks = telling->history->stacks;
    ClewStack freeing = clew_stack_site(stacks, telling->misuse->stack);
    ClewQuark file = clew_stack_top(stacks, freeing)->file;
    const char *ending = file ? strrchr(clew_quark_text(file), '.') : NULL;
    ClewStack stack = site_of(telling, telling->misuse->buffer.start)->stack;
    while (stack != CLEW_NO_STACK && stack != freeing)
        stack = clew_stack_caller(stacks, stack);
    return stack != CLEW_NO_STACK && ending && g_ascii_tolower(ending[1]) == 'f';
}

static void say_freed(const Telling *telling) {
    static const char *const verbs[CLEW_N_RELEASES] = {"freed", "reallocated", "unmapped"};
    const ClewBufferMisuse *misuse = telling->misuse;
    clew_draft_say(telling->draft, "%s %s %s while it was active", telling->rank,
                   verbs[misuse->release], own_buffer(telling));
    if (is_fortran_copy(telling))
        clew_draft_say(telling->draft,
                       "it was a temporary copy of an array section or expression, which ends with "
                       "the statement in %s",
                       clew_words_site(telling->words, misuse->stack));
    else if (misuse->stack != CLEW_NO_STACK)
        clew_draft_say(telling->draft, "it did so in %s",
                       clew_words_site(telling->words, misuse->stack));
    say_completion(telling, &misuse->buffer);
    if (is_fortran_copy(telling))
        say_section(telling);
}

static void say_unmapped(const Telling *telling) {
    const ClewBufferMisuse *misuse = telling->misuse;
    if (misuse->room == 0)
        clew_draft_say(telling->draft, "%s has no memory at the address of %s", telling->rank,
                       own_buffer(telling));
    else
        clew_draft_say(telling->draft, "%s gave %s as %s, but its memory ends after %s",
                       telling->rank, own_buffer(telling), count_bytes(telling, misuse->size),
                       count_bytes(telling, misuse->room));
    clew_draft_say(telling->draft, "look at the pointer, the count and the datatype");
}

static void say_room(const Telling *telling, const char *what) {
    const ClewBufferMisuse *misuse = telling->misuse;
    const char *from =
        misuse->offset ? clew_words_format(telling->words, " from byte %" G_GUINT64_FORMAT " on",
                                           misuse->offset)
                       : "";
    clew_draft_say(telling->draft, "the %s spans %s, and `%s`, of type %s, has %s%s", what,
                   count_bytes(telling, misuse->size), clew_quark_text(misuse->name),
                   clew_quark_text(misuse->type), count_bytes(telling, misuse->room), from);
}

static void say_overstated(const Telling *telling) {
    clew_draft_say(telling->draft, "%s gave %s a count that runs past the end of `%s`",
                   telling->rank, name_call(telling, telling->misuse->buffer.start),
                   clew_quark_text(telling->misuse->name));
    say_room(telling, "count");
    clew_draft_say(telling->draft, "a longer message would overwrite other memory");
}

static void say_overrun(const Telling *telling) {
    const ClewBufferMisuse *misuse = telling->misuse;
    clew_draft_say(telling->draft, "%s %s past the end of `%s` in %s", telling->rank,
                   misuse->buffer.is_window     ? "exposed memory"
                   : misuse->buffer.is_incoming ? "received data"
                                                : "sent data from",
                   clew_quark_text(misuse->name), name_call(telling, misuse->buffer.start));
    say_room(telling, "data");
}

static void say_mistyped(const Telling *telling) {
    const ClewBufferMisuse *misuse = telling->misuse;
    ClewQuark datatype = misuse->buffer.datatype;
    clew_draft_say(telling->draft, "%s %s `%s`, of type %s, as %s in %s", telling->rank,
                   misuse->buffer.is_incoming ? "received" : "sent", clew_quark_text(misuse->name),
                   clew_quark_text(misuse->type),
                   datatype ? clew_quark_text(datatype) : "another type",
                   name_call(telling, misuse->buffer.start));
    if (misuse->size > misuse->room)
        clew_draft_say(telling->draft, "the data spans %s, where the variable has %s",
                       count_bytes(telling, misuse->size), count_bytes(telling, misuse->room));
}

void clew_say_misuse(ClewDraft *draft, const ClewBufferMisuse *misuse, guint32 iteration) {
    static void (*const sayers[CLEW_N_BUFFER_FAULTS])(const Telling *) = {
        [CLEW_BUFFER_MISTYPED] = say_mistyped,     [CLEW_BUFFER_OVERRUN] = say_overrun,
        [CLEW_BUFFER_UNMAPPED] = say_unmapped,     [CLEW_BUFFER_TEMPORARY] = say_temporary,
        [CLEW_BUFFER_FREED] = say_freed,           [CLEW_BUFFER_RETURNED] = say_returned,
        [CLEW_BUFFER_SHARED] = say_shared,         [CLEW_BUFFER_MODIFIED] = say_modified,
        [CLEW_BUFFER_STORED] = say_touched,        [CLEW_BUFFER_LOADED] = say_touched,
        [CLEW_BUFFER_OVERSTATED] = say_overstated,
    };
    ClewWords *words = draft->words;
    const char *when = iteration ? clew_words_format(words, "in iteration %u, ", iteration) : "";
    sayers[misuse->fault](&(Telling){draft, words, words->history, misuse,
                                     clew_words_format(words, "%srank %u", when, misuse->pid)});
}
