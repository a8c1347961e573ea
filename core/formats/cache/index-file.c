/* Each function here both writes and reads its part, so that the two cannot disagree. */
#include "formats/cache/index-file.h"

#include "formats/cache/index-checksum.h"
#include "formats/cache/index-seal.h"
#include "history/attributes.h"
#include "history/builder.h"
#include "history/details/misuses.h"
#include "history/dropped.h"
#include "history/stored-tree.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 64, BLOCK = 1024 };

typedef struct {
    FILE *file;         /* NULL if it only measures, or reads */
    const char *mapped; /* NULL unless it reads */
    guint64 offset;
    gboolean consumes;
} Codec;

static void code_bytes(Codec *codec, gpointer bytes, gsize size) {
    if (codec->mapped && size > 0)
        memcpy(bytes, codec->mapped + codec->offset, size);
    else if (codec->file && size > 0)
        fwrite(bytes, 1, size, codec->file);
    codec->offset += size;
}

#define CODE(codec, variable) code_bytes(codec, &(variable), sizeof(variable))

/* The file's next pages are then those that the array has just given up, which spares the kernel
 * finding as many again. */
static void write_and_release(Codec *codec, char *array, gsize size) {
    enum { PIECE = 2 << 20 };
    for (gsize done = 0, n; done < size; done += n) {
        n = MIN(size - done, PIECE - (guintptr)(array + done) % PIECE);
        code_bytes(codec, array + done, n);
        if (n == PIECE && codec->consumes)
            madvise(array + done, n, MADV_DONTNEED);
    }
}

/* Returns where the array now is. */
static gpointer code_in_place(Codec *codec, gpointer array, gsize size) {
    char padding[ALIGNMENT] = {0};
    code_bytes(codec, padding, -codec->offset % ALIGNMENT);
    if (!codec->mapped) {
        write_and_release(codec, array, size);
        return array;
    }
    codec->offset += size;
    return (gpointer)(codec->mapped + codec->offset - size);
}

#define CODE_IN_PLACE(codec, array, count)                                                         \
    ((array) = code_in_place(codec, array, (count) * sizeof *(array)))

static gpointer code_copy(Codec *codec, gpointer array, gsize size) {
    array = codec->mapped ? g_malloc(size) : array;
    code_bytes(codec, array, size);
    return array;
}

#define CODE_COPY(codec, array, count)                                                             \
    ((array) = code_copy(codec, array, (count) * sizeof *(array)))

/* The text may be NULL. */
static const char *code_text(Codec *codec, const char *text) {
    guint32 size = text && !codec->mapped ? (guint32)strlen(text) + 1 : 0;
    CODE(codec, size);
    if (!codec->mapped) {
        code_bytes(codec, (gpointer)text, size);
        return text;
    }
    codec->offset += size;
    return size ? codec->mapped + codec->offset - size : NULL;
}

static void code_quark(Codec *codec, ClewQuark *quark) {
    const char *text = code_text(codec, codec->mapped ? NULL : clew_quark_text(*quark));
    if (codec->mapped)
        *quark = clew_intern(text);
}

/* The quarks and pointers in its elements are still to be coded. */
static void code_array(Codec *codec, GArray *array) {
    guint length = array->len;
    CODE(codec, length);
    code_bytes(codec, g_array_set_size(array, length)->data,
               (gsize)length * g_array_get_element_size(array));
}

#define FOREACH(Type, element, array)                                                              \
    for (typeof(Type) *(element) = (gpointer)(array)->data;                                        \
         (array)->len > 0 && (element) < (typeof(element))(array)->data + (array)->len;            \
         (element)++)

/* Ascending. Measuring leaves them out, since they are few and take a pass to find. */
static GArray *list_quarks(const Codec *codec, const ClewColumn *column) {
    GArray *quarks = clew_ids_new();
    g_autoptr(GByteArray) is_seen = (GByteArray *)g_array_new(FALSE, TRUE, 1);
    guint32 length = column->width == 0 ? MIN(column->length, 1) : column->length;
    gint64 codes[BLOCK];
    for (guint32 from = 0; codec->file && column->kind == CLEW_STRING && from < length;
         from += BLOCK) {
        clew_column_read(column, from, BLOCK, codes);
        for (guint i = 0; i < BLOCK; i++) {
            if (G_LIKELY((guint64)codes[i] < is_seen->len && is_seen->data[codes[i]]) ||
                codes[i] < 0)
                continue;
            g_array_set_size((GArray *)is_seen, MAX(is_seen->len, (guint)codes[i] + 1));
            is_seen->data[codes[i]] = TRUE;
        }
    }
    for (guint quark = 0; quark < is_seen->len; quark++)
        if (is_seen->data[quark])
            clew_ids_add(quarks, quark);
    return quarks;
}

/* The rows keep the writer's quarks, and the reader translates them. */
static void code_strings(Codec *codec, ClewColumn *column, GArray *quarks) {
    code_array(codec, quarks);
    if (codec->mapped)
        column->quarks =
            g_new0(ClewQuark, quarks->len ? clew_ids_get(quarks, quarks->len - 1) + 1 : 1);
    FOREACH(ClewQuark, quark, quarks)
    code_quark(codec, codec->mapped ? &column->quarks[*quark] : quark);
    if (codec->mapped && column->width == 0 && column->constant >= 0)
        column->constant = column->quarks[column->constant];
    else if (codec->mapped && column->width > 0)
        column->width |= CLEW_WIDTH_TRANSLATED;
}

static void code_value(Codec *codec, ClewValue *value, ClewArena *arena) {
    CODE(codec, *value);
    if (value->kind == CLEW_STRING)
        code_quark(codec, &value->string);
    if (!clew_value_has_items(*value))
        return;
    if (codec->mapped)
        value->items = clew_arena_new(arena, ClewValue, value->count);
    for (guint32 i = 0; i < value->count; i++)
        code_value(codec, (ClewValue *)&value->items[i], arena);
}

/* A column of several kinds, or of lists, is rare enough to be copied. */
static void code_values(Codec *codec, ClewColumn *column) {
    g_auto(ClewArena) arena = {0};
    guint32 length = column->length;
    CODE(codec, length);
    for (guint32 row = 0; row < length; row++) {
        ClewValue value = clew_column_get(column, row);
        code_value(codec, &value, &arena);
        if (codec->mapped)
            clew_column_set(column, row, value);
    }
}

static void code_column(Codec *codec, ClewColumn *column) {
    gboolean is_mixed = column->kinds || column->boxed;
    CODE(codec, is_mixed);
    if (is_mixed) {
        code_values(codec, column);
        return;
    }
    g_autoptr(GArray) quarks = list_quarks(codec, column);
    CODE(codec, column->length);
    CODE(codec, column->width);
    CODE(codec, column->kind);
    CODE(codec, column->constant);
    CODE(codec, column->divisor);
    CODE(codec, column->n_units);
    gsize size = (gsize)column->length * column->width;
    if (column->width == CLEW_WIDTH_PACKED) {
        CODE_IN_PLACE(codec, column->blocks,
                      (column->length + CLEW_ROWS_A_PACKED_BLOCK - 1) / CLEW_ROWS_A_PACKED_BLOCK);
        size = (gsize)column->n_units * CLEW_ROWS_A_PACKED_BLOCK;
    }
    column->codes = code_in_place(codec, column->codes, size);
    column->is_mapped = codec->mapped != NULL;
    if (column->kind == CLEW_STRING)
        code_strings(codec, column, quarks);
}

static void code_fields(Codec *codec, GArray *fields) {
    guint count = fields->len;
    CODE(codec, count);
    while (fields->len < count)
        g_array_append_vals(fields, &(ClewFieldColumn){0}, 1);
    FOREACH(ClewFieldColumn, field, fields) {
        code_quark(codec, &field->name);
        code_column(codec, &field->column);
    }
}

static void code_signatures(Codec *codec, ClewSignatures *signatures) {
    guint32 count = clew_signatures_count(signatures);
    CODE(codec, count);
    for (guint32 signature = 1; signature <= count; signature++) {
        g_autoptr(GArray) runs =
            clew_signature_runs(signatures, codec->mapped ? CLEW_ANY_SIGNATURE : signature);
        code_array(codec, runs);
        FOREACH(ClewSignatureRun, run, runs)
        code_quark(codec, &run->type);
        if (codec->mapped)
            clew_signature_of_runs(signatures, runs);
    }
}

static void code_calls(Codec *codec, ClewCalls *calls, guint32 n_procs) {
    CODE(codec, calls->count);
    CODE_COPY(codec, calls->first, n_procs + 1);
    for (ClewCallColumn column = 0; column < CLEW_N_CALL_COLUMNS; column++)
        code_column(codec, &calls->columns[column]);
    code_array(codec, calls->sites);
    FOREACH(ClewCallSite, from, calls->sites) {
        code_quark(codec, &from->call);
        code_quark(codec, &from->site);
        code_quark(codec, &from->routine);
        code_quark(codec, &from->callpath);
        code_quark(codec, &from->location);
    }
}

static void code_stacks(Codec *codec, ClewHistory *history) {
    GArray *frames = history->stacks->frames;
    code_array(codec, frames);
    FOREACH(ClewStackFrame, frame, frames) {
        code_quark(codec, &frame->function);
        code_quark(codec, &frame->file);
        code_quark(codec, &frame->place);
        code_quark(codec, &frame->module);
    }
    code_array(codec, history->thread_stacks);
}

static void code_misuses(Codec *codec, GArray *misuses) {
    code_array(codec, misuses);
    FOREACH(ClewBufferMisuse, misuse, misuses) {
        code_quark(codec, &misuse->buffer.datatype);
        code_quark(codec, &misuse->other.datatype);
        code_quark(codec, &misuse->name);
        code_quark(codec, &misuse->type);
    }
}

static void code_annotations(Codec *codec, ClewHistory *history) {
    for (ClewAnnotationKind kind = 0; kind < CLEW_N_ANNOTATION_KINDS; kind++) {
        code_array(codec, history->annotations.by_kind[kind]);
        FOREACH(ClewAnnotation, annotation, history->annotations.by_kind[kind])
        code_quark(codec, &annotation->object);
    }
    code_array(codec, history->annotations.values);
    code_array(codec, history->type_maps.maps);
    code_array(codec, history->type_maps.runs);
    code_array(codec, history->local_accesses);
    FOREACH(ClewLocalAccess, access, history->local_accesses)
    code_quark(codec, &access->window);
}

static void code_dropped(Codec *codec, ClewHistory *history) {
    gboolean has_any = history->dropped != NULL;
    CODE(codec, has_any);
    if (!has_any)
        return;
    const ClewDropped *dropped = clew_history_edit_dropped(history);
    code_array(codec, dropped->abridgements);
    code_array(codec, dropped->turns);
    FOREACH(ClewDroppedTurns, turns, dropped->turns)
    code_quark(codec, &turns->comm);
    code_array(codec, dropped->totals);
    FOREACH(ClewDroppedTotals, totals, dropped->totals)
    code_quark(codec, &totals->comm);
    code_array(codec, dropped->instance_turns);
    code_array(codec, dropped->skipped);
    code_array(codec, dropped->severed);
    code_array(codec, dropped->doubtful);
    code_array(codec, dropped->dark);
}

static void code_gaps(Codec *codec, GPtrArray *gaps) {
    guint length = gaps->len;
    CODE(codec, length);
    for (guint i = 0; i < length; i++) {
        const char *reason =
            code_text(codec, codec->mapped ? NULL : clew_diagnostics_get(gaps, i)->message);
        if (codec->mapped)
            g_ptr_array_add(gaps, clew_diagnostic_new(CLEW_GAP, CLEW_NONE, reason, 0));
        CODE(codec, clew_diagnostics_get(gaps, i)->count);
    }
}

static void code_attribute(Codec *codec, ClewStoredTree *tree, guint index) {
    ClewStoredAttribute *attribute = codec->mapped ? NULL : tree->attributes->pdata[index];
    const char *name = code_text(codec, attribute ? clew_quark_text(attribute->spelled) : NULL);
    attribute = attribute ? attribute : clew_stored_declare(tree, CLEW_TIER_ROOT, name);
    CODE(codec, attribute->tiers);
    for (ClewTier tier = 0; tier < CLEW_N_TIERS; tier++)
        code_column(codec, &attribute->columns[tier]);
}

static void code_trees(Codec *codec, ClewHistory *history) {
    guint n_trees = history->trees ? history->trees->len : 0;
    CODE(codec, n_trees);
    for (guint i = 0; i < n_trees; i++) {
        ClewStoredTree *tree =
            codec->mapped ? clew_history_add_tree(history, "") : history->trees->pdata[i];
        guint n_attributes = tree->attributes->len;
        CODE(codec, n_attributes);
        CODE(codec, tree->n_rows);
        code_array(codec, tree->nodes);
        FOREACH(ClewStoredNode, node, tree->nodes)
        code_quark(codec, &node->name);
        for (guint attribute = 0; attribute < n_attributes; attribute++)
            code_attribute(codec, tree, attribute);
    }
}

static void code_facts(Codec *codec, ClewHistory *history) {
    const char *command = code_text(codec, history->command);
    if (codec->mapped)
        history->command = g_strdup(command);
    CODE_COPY(codec, history->processes, history->n_procs);
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        code_quark(codec, &history->processes[pid].host);
        code_quark(codec, &history->processes[pid].ending);
        code_quark(codec, &history->processes[pid].exit.call);
        code_quark(codec, &history->processes[pid].exit.site);
    }
    code_gaps(codec, history->gaps);
    code_array(codec, history->comms);
    FOREACH(ClewComm, comm, history->comms) {
        code_quark(codec, &comm->name);
        code_quark(codec, &comm->parent);
        comm->members = codec->mapped ? clew_ids_new() : comm->members;
        code_array(codec, comm->members);
    }
}

static void code_history(Codec *codec, ClewHistory *history) {
    CODE(codec, history->n_procs);
    CODE(codec, history->n_events);
    CODE(codec, history->n_rows);
    CODE(codec, history->n_operations);
    CODE(codec, history->status);
    CODE(codec, history->was_stopped);
    CODE(codec, history->n_instances);
    CODE(codec, history->n_slots);
    CODE_IN_PLACE(codec, history->first, history->n_procs + 1);
    CODE_IN_PLACE(codec, history->flags, history->n_operations);
    CODE_IN_PLACE(codec, history->link, history->n_operations);
    CODE_IN_PLACE(codec, history->logical, history->n_events);
    CODE_IN_PLACE(codec, history->instances, history->n_instances);
    CODE_IN_PLACE(codec, history->members, history->n_slots);
    CODE_IN_PLACE(codec, history->instance_of_slot, history->n_slots);
    code_fields(codec, history->fields);
    for (ClewDetail detail = 0; detail < CLEW_N_DETAILS; detail++)
        code_column(codec, &history->details[detail]);
    code_array(codec, history->launches);
    code_array(codec, history->neighbour_edges);
    code_array(codec, history->handovers_out);
    code_array(codec, history->handovers_in);
    code_array(codec, history->pending);
    code_facts(codec, history);
    code_calls(codec, &history->calls, history->n_procs);
    code_stacks(codec, history);
    code_misuses(codec, history->misuses);
    code_annotations(codec, history);
    code_array(codec, history->attribute_sets);
    code_signatures(codec, history->signatures);
    code_trees(codec, history);
    code_dropped(codec, history);
}

guint64 clew_index_measure(const ClewHistory *history) {
    Codec codec = {0};
    code_history(&codec, (ClewHistory *)history);
    return codec.offset;
}

gboolean clew_index_write(ClewHistory *history, gboolean consumes, const char *stamp, FILE *file) {
    Codec codec = {file, .consumes = consumes};
    code_bytes(&codec, (gpointer)stamp, strlen(stamp));
    code_history(&codec, history);
    return fflush(file) == 0 && !ferror(file) && clew_index_append_checksum(fileno(file));
}

static gboolean has_stamp(int descriptor, const char *stamp) {
    g_autofree char *found = g_malloc0(strlen(stamp) + 1);
    return pread(descriptor, found, strlen(stamp), 0) > 0 && g_str_equal(found, stamp);
}

/* One descriptor serves the check and the mapping, since another process may replace the file. */
static GMappedFile *map_if_sound(const char *path, const char *stamp) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    gboolean is_sound = has_stamp(descriptor, stamp) && (clew_index_is_sealed(path, descriptor) ||
                                                         clew_index_is_intact(descriptor));
    GMappedFile *file = is_sound ? g_mapped_file_new_from_fd(descriptor, FALSE, NULL) : NULL;
    if (file)
        clew_index_seal(path, descriptor);
    close(descriptor);
    return file;
}

ClewHistory *clew_index_map(const char *index_path, const char *stamp, const char *trace_path) {
    g_autoptr(GMappedFile) file = map_if_sound(index_path, stamp);
    if (!file)
        return NULL;
    Codec codec = {NULL, g_mapped_file_get_contents(file), strlen(stamp)};
    g_autoptr(ClewBuilder) builder = clew_builder_new(trace_path, "bundle");
    ClewHistory *history = clew_history_ref(clew_builder_peek(builder));
    history->mapping = g_steal_pointer(&file);
    code_history(&codec, history);
    return history;
}
