/* The sites, datatypes and objects that a stream's calls refer to by number. */
#include "base/limits.h"
#include "formats/stream/decoder.h"

#include <string.h>

static guint16 traits_of(const ClewSite *site) {
    const ClewFunction *function = site->function;
    gboolean is_collective =
        site->role == CLEW_CALL_MULTICAST || site->role == CLEW_CALL_COLLECTIVE;
    return (function->mode == CLEW_SEND_BUFFERED ? CLEW_TRAIT_BUFFERED : 0) |
           (function->mode == CLEW_SEND_SYNCHRONOUS ? CLEW_TRAIT_SYNCHRONOUS : 0) |
           (function->mode == CLEW_SEND_READY ? CLEW_TRAIT_READY : 0) |
           (function->is_poll || function->waits == CLEW_WAITS_ANY ? CLEW_TRAIT_CHOSEN : 0) |
           (is_collective && site->form != CLEW_FORM_BLOCKING ? CLEW_TRAIT_IMMEDIATE : 0);
}

/* The name that a pending row has, as in "comm_split". */
static ClewQuark name_as_op(ClewQuark call) {
    const char *name = call ? clew_quark_text(call) : "";
    const char *underscore = strchr(name, '_');
    g_autofree char *op = g_ascii_strdown(underscore ? underscore + 1 : name, -1);
    return clew_intern(op);
}

ClewSite clew_make_site(ClewQuark call, ClewQuark op, ClewCallRole role, ClewCallForm form) {
    ClewSite site = {.call = call, .role = role, .form = form};
    gboolean is_collective = role == CLEW_CALL_MULTICAST || role == CLEW_CALL_COLLECTIVE;
    site.function = clew_function_of_call(call);
    site.op = is_collective && op ? op
              : is_collective || (role >= CLEW_CALL_ON_OBJECT && site.function->op)
                  ? clew_intern(site.function->op)
                  : name_as_op(call);
    site.unmodelled =
        role == CLEW_CALL_UNMODELLED ? clew_quark_text(op) : site.function->unmodelled;
    site.traits = traits_of(&site);
    return site;
}

guint32 clew_add_site(ClewStream *stream, ClewSite site) {
    ClewStreamStack stack = {stream->sites->len};
    site.stack = g_array_append_val(stream->stacks, stack)->len - 1;
    return g_array_append_val(stream->sites, site)->len - 1;
}

void clew_read_site(ClewDecoder *decoder, ClewBytes *body) {
    guint32 holder = clew_bytes_index(body, decoder->n_modules + 1);
    guint64 offset = clew_bytes_number(body);
    ClewCallRole role = clew_bytes_index(body, CLEW_N_CALL_ROLES);
    ClewCallForm form = clew_bytes_index(body, CLEW_N_FORMS);
    ClewQuark call = clew_bytes_quark(body);
    ClewSite site = clew_make_site(call, clew_bytes_quark(body), role, form);
    site.holder = holder;
    site.offset = offset;
    site.caller = body->next < body->end ? clew_bytes_index(body, decoder->n_callers + 1) : 0;
    clew_add_site(decoder->stream, site);
}

void clew_read_datatype(ClewDecoder *decoder, ClewBytes *body) {
    GArray *datatypes = decoder->stream->datatypes;
    ClewDatatype datatype = {.size = clew_bytes_number(body)};
    datatype.name = clew_bytes_quark(body);
    datatype.n_parts = clew_bytes_count(body);
    datatype.parts = *body;
    for (guint32 i = 0; i < datatype.n_parts && !body->damaged; i++) {
        clew_bytes_index(body, datatypes->len);
        clew_bytes_number(body);
    }
    if (!datatype.name && datatype.n_parts > 0)
        datatype.name = clew_intern("derived");
    if (!body->damaged)
        g_array_append_val(datatypes, datatype);
}

/* Returns how many ranks it has, or 0 at the end of the list. */
static guint32 read_run(ClewBytes *body, guint32 n_before, ClewRankRun *run) {
    guint32 count = clew_bytes_index(body, CLEW_MAX_PROCESSES - n_before + 1);
    run->index = n_before;
    run->first = count ? (guint64)clew_bytes_signed(body) : 0;
    run->step = count ? (guint64)clew_bytes_signed(body) : 0;
    return count;
}

/* `runs` may be NULL. */
static ClewRankList read_list(ClewBytes *body, GArray *runs) {
    ClewRankList list = {*body, .first_run = runs ? runs->len : 0};
    ClewRankRun run;
    for (guint32 count; (count = read_run(body, list.count, &run)); list.count += count)
        list.n_runs += runs && g_array_append_val(runs, run);
    list.stored.end = body->next;
    return list;
}

ClewBytes clew_skip_ranks(ClewBytes *body) {
    return read_list(body, NULL).stored;
}

void clew_expand_ranks(ClewBytes stored, guint32 limit, GArray *ranks) {
    ClewRankRun run;
    for (guint32 n = 0, count; (count = read_run(&stored, n, &run)); n += count)
        for (guint64 i = 0, rank = run.first; i < count; i++, rank += run.step)
            clew_ids_add(ranks, rank < limit ? (guint32)rank : CLEW_NONE);
}

void clew_read_object(ClewDecoder *decoder, ClewBytes *body) {
    ClewStream *stream = decoder->stream;
    ClewStreamObject object = {.kind = clew_bytes_index(body, CLEW_N_OBJECT_KINDS)};
    object.parent = clew_bytes_index(body, stream->objects->len + 1);
    object.tag = clew_bytes_signed(body);
    object.group = read_list(body, stream->runs);
    object.remote = read_list(body, stream->runs);
    object.sources = read_list(body, NULL);
    /* Version 1 tells inter-communicators apart by a tag that only the leaders need give. */
    if (decoder->version == 1 && object.remote.count && !object.parent && !decoder->thread->number)
        object.tag = 0;
    if (!body->damaged)
        g_array_append_val(stream->objects, object);
}
