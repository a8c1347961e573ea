#include "routines/contexts.h"
#include "stream/modules.h"

#include "stream/clock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each block of tallies is twice as large as the one before. */
enum { MOST_BLOCKS = 18 };

static struct {
    ClewTally *start;
    size_t size;
} blocks[MOST_BLOCKS];
static int n_blocks;
static size_t n_tallies_left;

static ClewContext *first;
static ClewContext **last = &first;
static uint32_t n_contexts;
static bool is_published;

static void write_block(int i) {
    clew_writer_share(blocks[i].start, blocks[i].size);
}

static bool add_block(void) {
    size_t size = (size_t)sysconf(_SC_PAGESIZE) << n_blocks;
    void *start = n_blocks == MOST_BLOCKS ? MAP_FAILED
                                          : mmap(NULL, size, PROT_READ | PROT_WRITE,
                                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return false;
    blocks[n_blocks].start = start;
    blocks[n_blocks].size = size;
    if (is_published)
        write_block(n_blocks);
    n_blocks++;
    n_tallies_left = size / sizeof(ClewTally);
    return true;
}

static ClewTally *take_tally(void) {
    if (n_tallies_left == 0 && !add_block())
        return NULL;
    size_t n = blocks[n_blocks - 1].size / sizeof(ClewTally);
    return blocks[n_blocks - 1].start + (n - n_tallies_left--);
}

static void write_context(const ClewContext *context) {
    ClewContextKind kind = context->kind;
    ClewPlace place = kind == CLEW_CONTEXT_ROUTINE ? clew_place(context->function) : (ClewPlace){0};
    const char *text = kind == CLEW_CONTEXT_PHASE ? context->phase : context->construct;
    uint8_t *out = clew_writer_begin(4 * CLEW_NUMBER_BYTES + (text ? clew_text_room(text) : 0));
    if (!out)
        return;
    out = clew_put(clew_put(out, kind), context->parent ? context->parent->number : 0);
    if (kind == CLEW_CONTEXT_THREAD)
        out =
            clew_put(out, clew_number_thread(context->thread ? context->thread : &(ClewThread){0}));
    else if (text)
        out = clew_put_text(out, text);
    else
        out = clew_put(clew_put(out, place.holder), place.offset);
    clew_writer_finish(CLEW_RECORD_CONTEXT, out);
}

ClewContext *clew_context_new(const ClewContext *wanted, bool has_tally) {
    ClewContext *context = malloc(sizeof *context);
    ClewTally *tally = context && has_tally ? take_tally() : NULL;
    if (!context || (has_tally && !tally)) {
        free(context);
        return NULL;
    }
    *context = *wanted;
    context->tally = tally;
    context->number = ++n_contexts;
    context->depth = wanted->parent ? wanted->parent->depth + 1 : 0;
    *last = context;
    last = &context->next;
    if (is_published)
        write_context(context);
    return context;
}

void clew_contexts_publish(ClewSettings settings) {
    uint8_t *out = is_published ? NULL : clew_writer_begin(2 * CLEW_NUMBER_BYTES);
    if (!out)
        return;
    clew_writer_finish(CLEW_RECORD_MEASUREMENT,
                       clew_put(clew_put(out, settings.modules), settings.depth));
    for (int i = 0; i < n_blocks; i++)
        write_block(i);
    for (const ClewContext *context = first; context; context = context->next)
        write_context(context);
    is_published = true;
}

bool clew_context_write_entry(const ClewContext *context, uint64_t time, uint64_t memory,
                              uint64_t headroom) {
    uint8_t *out = is_published ? clew_writer_begin(4 * CLEW_NUMBER_BYTES) : NULL;
    if (!out)
        return false;
    out = clew_put(clew_put_moment(out, time), context->number);
    if (memory || headroom)
        out = clew_put(clew_put(out, memory), headroom);
    clew_writer_finish(CLEW_RECORD_ROUTINE_ENTRY, out);
    return true;
}

bool clew_context_write_exit(const ClewContext *context, uint64_t time) {
    uint8_t *out = clew_writer_begin(2 * CLEW_NUMBER_BYTES);
    if (out)
        clew_writer_finish(CLEW_RECORD_ROUTINE_EXIT,
                           clew_put(clew_put_moment(out, time), context->number));
    return out;
}
