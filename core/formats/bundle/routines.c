#include "formats/bundle/routines.h"

#include "base/limits.h"
#include "base/text.h"
#include "history/locations.h"
#include <string.h>

/* Trees are walked by recursion, and a path is kept as text. */
enum { DEEPEST_CALL = 1000 };

static void clear_context(gpointer context) {
    g_clear_pointer(&((ClewStreamContext *)context)->entries, g_array_unref);
}

ClewRoutines *clew_routines_new(void) {
    ClewRoutines *routines = g_new0(ClewRoutines, 1);
    routines->contexts = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(ClewStreamContext)), 1);
    g_array_set_clear_func(routines->contexts, clear_context);
    routines->tallies = g_array_new(FALSE, TRUE, sizeof(ClewTally));
    return routines;
}

void clew_routines_free(ClewRoutines *routines) {
    g_array_unref(routines->contexts);
    g_array_unref(routines->tallies);
    g_free(routines);
}

void clew_resolve_context(ClewSites *sites, ClewBytes *body) {
    guint64 kind = clew_bytes_number(body);
    clew_bytes_number(body);
    if (kind == CLEW_CONTEXT_ROUTINE)
        clew_sites_read_routine(sites, body);
}

/* Its text is its name, a blank and its place. */
static ClewRoutineName read_construct(ClewBytes *body) {
    ClewQuark whole = clew_bytes_quark(body);
    const char *text = whole ? clew_quark_text(whole) : "";
    gsize length = strcspn(text, " ");
    body->damaged |= length == 0 || !text[length];
    if (body->damaged)
        return (ClewRoutineName){0};
    return (ClewRoutineName){clew_intern_text(text, (gssize)length), whole,
                             clew_intern(text + length + 1)};
}

static void read_context(const ClewRankReader *reader, ClewBytes *body) {
    ClewRoutines *routines = reader->routines;
    ClewStreamContext context = {.kind = clew_bytes_index(body, CLEW_N_CONTEXT_KINDS),
                                 .innermost = CLEW_NONE};
    context.parent = clew_bytes_index(body, routines->contexts->len);
    const ClewStreamContext *parent = clew_routines_context(routines, context.parent);
    body->damaged |= (context.kind == CLEW_CONTEXT_THREAD) != (context.parent == 0);
    context.root = context.parent ? parent->root : routines->contexts->len;
    context.depth = parent->depth + 1;
    if (context.kind == CLEW_CONTEXT_THREAD) {
        context.thread = clew_bytes_index(body, G_MAXINT32);
    } else if (context.kind == CLEW_CONTEXT_PHASE) {
        context.routine.name = clew_bytes_quark(body);
    } else {
        gboolean is_routine = context.kind == CLEW_CONTEXT_ROUTINE;
        context.routine = is_routine ? clew_sites_read_routine(reader->bundle->sites, body)
                                     : read_construct(body);
        context.enclosing = is_routine ? context.routine.name : parent->enclosing;
        if (context.depth > DEEPEST_CALL) { /* it is shown beside its caller */
            context.parent = parent->parent;
            context.depth = parent->depth;
            parent = clew_routines_context(routines, context.parent);
        }
        if (routines->modules & CLEW_MODULES_PATHS)
            context.path = is_routine ? clew_extend_callpath(parent->path, context.routine.name)
                                      : parent->path;
    }
    body->damaged |= context.kind == CLEW_CONTEXT_PHASE && parent->kind != CLEW_CONTEXT_THREAD;
    if (!body->damaged)
        g_array_append_val(routines->contexts, context);
}

static void read_tallies(ClewRoutines *routines, ClewBytes *body) {
    guint64 size = clew_bytes_fixed(body);
    body->damaged |= size > (guint64)(body->end - body->next) || size % sizeof(ClewTally) != 0;
    if (body->damaged)
        return;
    for (body->next = body->end - size; body->next < body->end;) {
        guint64 fields[sizeof(ClewTally) / sizeof(guint64)];
        for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
            guint64 field = clew_bytes_fixed(body);
            fields[i] = MIN(field, (guint64)CLEW_LATEST_TIME);
        }
        g_array_append_vals(routines->tallies, fields, 1);
    }
}

static void enter(const ClewRankReader *reader, ClewStreamContext *thread, guint32 context,
                  ClewBytes *body) {
    ClewRoutineEntry entry = {context, thread->innermost, reader->moment, -1};
    if (body->next < body->end) {
        entry.memory = clew_bytes_number(body);
        entry.headroom = clew_bytes_number(body);
    }
    if (++thread->n_open > DEEPEST_CALL) {
        clew_builder_add_gap(reader->bundle->builder,
                             "entries of routines nested over 1,000 deep, left out", 1);
        return;
    }
    if (!thread->entries)
        thread->entries = g_array_new(FALSE, FALSE, sizeof(ClewRoutineEntry));
    thread->innermost = g_array_append_val(thread->entries, entry)->len - 1;
}

static void leave(const ClewRankReader *reader, ClewStreamContext *thread) {
    if (thread->n_open == 0 || thread->n_open-- > DEEPEST_CALL)
        return;
    ClewRoutineEntry *entry = &g_array_index(thread->entries, ClewRoutineEntry, thread->innermost);
    entry->end = MAX(reader->moment, entry->start);
    thread->innermost = entry->parent;
}

static void read_entry_or_exit(ClewRankReader *reader, ClewRecord type, ClewBytes *body) {
    const ClewRoutines *routines = reader->routines;
    clew_stream_read_moment(reader, body);
    guint32 number = clew_bytes_index(body, routines->contexts->len);
    const ClewStreamContext *context = clew_routines_context(routines, number);
    body->damaged |= context->kind < CLEW_CONTEXT_ROUTINE;
    if (body->damaged)
        return;
    ClewStreamContext *thread = clew_routines_context(routines, context->root);
    if (type == CLEW_RECORD_ROUTINE_ENTRY)
        enter(reader, thread, number, body);
    else
        leave(reader, thread);
}

void clew_stream_read_routine_record(ClewRankReader *reader, ClewRecord type, ClewBytes *body) {
    if (type == CLEW_RECORD_MEASUREMENT)
        reader->routines->modules = (guint32)clew_bytes_number(body);
    else if (type == CLEW_RECORD_CONTEXT)
        read_context(reader, body);
    else if (type == CLEW_RECORD_TALLIES)
        read_tallies(reader->routines, body);
    else
        read_entry_or_exit(reader, type, body);
}
