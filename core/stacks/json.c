#include "stacks/json.h"

#include "base/containers/ids.h"
#include "base/error.h"
#include "base/io/encoding.h"
#include "base/limits.h"
#include "base/text.h"
#include "diagnostics/render.h"
#include "formats/json-walk.h"

#define FORMAT "clew-stacks"

enum {
    VERSION = 1,
    DEEPEST_JSON = 16,
    MOST_FRAMES = 1 << 14,      /* of one stack */
    MOST_RANK_FRAMES = 1 << 27, /* of all the stacks of all the ranks */
};

static const char *const owner_names[] = {[CLEW_CODE_PROGRAM] = "program",
                                          [CLEW_CODE_SYSTEM] = "system",
                                          [CLEW_CODE_RUNTIME] = "runtime"};

static json_object *write_frame(const ClewStackFrame *frame) {
    json_object *object = json_object_new_object();
    clew_json_add_text(object, "function", clew_quark_text(frame->function));
    clew_json_add_text(object, "file", clew_quark_text(frame->file));
    json_object_object_add(object, "line", frame->file ? json_object_new_int64(frame->line) : NULL);
    clew_json_add_text(object, "place", clew_quark_text(frame->place));
    clew_json_add_text(object, "owner", owner_names[frame->owner]);
    return object;
}

static json_object *write_class(const ClewStacks *stacks, const ClewStackClass *class) {
    json_object *object = json_object_new_object();
    json_object *frames = json_object_new_array();
    for (ClewStack at = class->stack; at != CLEW_NO_STACK; at = clew_stack_caller(stacks, at))
        json_object_array_add(frames, write_frame(clew_stack_top(stacks, at)));
    json_object_object_add(object, "ranks", clew_json_ids(class->ranks));
    clew_json_add_text(object, "thread",
                       class->has_faulted ? "faulted"
                       : class->is_main   ? "main"
                                          : "other");
    json_object_object_add(object, "frames", frames);
    return object;
}

json_object *clew_merged_stacks_json(const ClewMergedStacks *merged) {
    json_object *classes = json_object_new_array();
    for (guint i = 0; i < merged->classes->len; i++)
        json_object_array_add(classes,
                              write_class(merged->sample->stacks, merged->classes->pdata[i]));
    json_object *notes = json_object_new_array();
    for (guint i = 0; i < merged->notes.texts->len; i++) {
        json_object *note = json_object_new_object();
        json_object_object_add(note, "ranks",
                               clew_json_ids(clew_rank_groups_ranks(&merged->notes, i)));
        clew_json_add_text(note, "text", clew_rank_groups_text(&merged->notes, i));
        json_object_array_add(notes, note);
    }
    json_object *result = json_object_new_object();
    clew_json_add_text(result, "format", FORMAT);
    clew_json_add_int(result, "version", VERSION);
    json_object_object_add(result, "stacks", classes);
    json_object_object_add(result, "notes", notes);
    return result;
}

typedef struct {
    ClewJsonWalk walk;
    ClewStackSample *sample;
    const char *const *paths;
    guint file;        /* that is being read */
    GHashTable *files; /* from a rank to the file that has it, plus 1 */
    guint64 n_rank_frames;
    gboolean has_format;
} Reader;

static gboolean is_integer_in(json_object *value, gint64 low, gint64 high) {
    return json_object_is_type(value, json_type_int) && json_object_get_int64(value) >= low &&
           json_object_get_int64(value) <= high;
}

static GArray *read_ranks(Reader *reader, json_object *object) {
    GArray *ranks = clew_ids_new();
    json_object *list = json_object_object_get(object, "ranks");
    if (!json_object_is_type(list, json_type_array))
        clew_json_walk_fail(&reader->walk, "the object that ends here has no list 'ranks'");
    for (gsize i = 0; !reader->walk.error && i < json_object_array_length(list); i++) {
        json_object *item = json_object_array_get_idx(list, i);
        guint32 rank = (guint32)json_object_get_int(item);
        guint file = GPOINTER_TO_UINT(g_hash_table_lookup(reader->files, GUINT_TO_POINTER(rank)));
        if (!is_integer_in(item, 0, CLEW_MAX_PROCESSES - 1))
            clew_json_walk_fail(&reader->walk, "a rank is a whole number from 0 to %d, not %.40s",
                                CLEW_MAX_PROCESSES - 1, json_object_to_json_string(item));
        else if (file && file != reader->file + 1)
            clew_json_walk_fail(&reader->walk,
                                "rank %u is in %s too; name one file for each host of one job",
                                rank, reader->paths[file - 1]);
        g_hash_table_insert(reader->files, GUINT_TO_POINTER(rank),
                            GUINT_TO_POINTER(reader->file + 1));
        clew_ids_add(ranks, rank);
    }
    return ranks;
}

static ClewQuark read_text(Reader *reader, json_object *object, const char *key) {
    json_object *value = json_object_object_get(object, key);
    if (json_object_is_type(value, json_type_string))
        return clew_intern_text(json_object_get_string(value), -1);
    if (value)
        clew_json_walk_fail(&reader->walk, "'%s' is a text or null, not %.40s", key,
                            json_object_to_json_string(value));
    return 0;
}

/* Returns the index among three words. */
static guint read_choice(Reader *reader, json_object *object, const char *key,
                         const char *const words[3]) {
    const char *word = clew_quark_text(read_text(reader, object, key));
    for (guint i = 0; i < 3; i++)
        if (g_strcmp0(word, words[i]) == 0)
            return i;
    clew_json_walk_fail(&reader->walk, "'%s' has to be %s, %s or %s", key, words[0], words[1],
                        words[2]);
    return 0;
}

static ClewStack read_frame(Reader *reader, json_object *object, ClewStack caller) {
    ClewStackFrame frame = {.caller = caller};
    frame.owner = read_choice(reader, object, "owner", owner_names);
    frame.function = read_text(reader, object, "function");
    frame.file = read_text(reader, object, "file");
    frame.place = read_text(reader, object, "place");
    json_object *line = json_object_object_get(object, "line");
    if (frame.file && !is_integer_in(line, 0, G_MAXUINT32))
        clew_json_walk_fail(&reader->walk,
                            "a frame with a 'file' needs a whole number as its 'line'");
    frame.line = frame.file ? (guint32)json_object_get_int64(line) : 0;
    return clew_stacks_push(reader->sample->stacks, frame);
}

static void read_class(Reader *reader, json_object *object) {
    enum { MAIN, OTHER, FAULTED };
    static const char *const threads[] = {
        [MAIN] = "main", [OTHER] = "other", [FAULTED] = "faulted"};
    g_autoptr(GArray) ranks = read_ranks(reader, object);
    guint kind = read_choice(reader, object, "thread", threads);
    json_object *frames = json_object_object_get(object, "frames");
    gsize depth =
        json_object_is_type(frames, json_type_array) ? json_object_array_length(frames) : 0;
    if (depth == 0 || depth > MOST_FRAMES)
        clew_json_walk_fail(&reader->walk, "a stack has a list of 1 to %d 'frames'", MOST_FRAMES);
    if ((reader->n_rank_frames += depth * ranks->len) > MOST_RANK_FRAMES)
        clew_json_walk_fail(&reader->walk, "the ranks have more than %d frames in all",
                            MOST_RANK_FRAMES);
    ClewThreadStack thread = {.thread = kind == OTHER, .has_faulted = kind == FAULTED};
    while (!reader->walk.error && depth-- > 0)
        thread.stack = read_frame(reader, json_object_array_get_idx(frames, depth), thread.stack);
    for (guint i = 0; i < ranks->len; i++) {
        thread.pid = clew_ids_get(ranks, i);
        g_array_append_val(reader->sample->threads, thread);
    }
}

static void read_note(Reader *reader, json_object *object) {
    g_autoptr(GArray) ranks = read_ranks(reader, object);
    ClewQuark text = read_text(reader, object, "text");
    for (guint i = 0; text && i < ranks->len; i++)
        g_array_append_vals(reader->sample->notes, &(ClewRankNote){clew_ids_get(ranks, i), text},
                            1);
}

static void read_list(Reader *reader, void (*read_item)(Reader *, json_object *)) {
    if (!clew_json_walk_open(&reader->walk, '['))
        clew_json_walk_refuse(&reader->walk, "a list belongs here");
    while (!reader->walk.error && clew_json_walk_more(&reader->walk, ']')) {
        g_autoptr(json_object) item = clew_json_walk_value(&reader->walk);
        read_item(reader, item);
    }
}

static void read_member(Reader *reader, const char *key) {
    if (g_str_equal(key, "stacks") || g_str_equal(key, "notes")) {
        read_list(reader, g_str_equal(key, "stacks") ? read_class : read_note);
        return;
    }
    g_autoptr(json_object) value = clew_json_walk_value(&reader->walk);
    if (g_str_equal(key, "format"))
        reader->has_format = g_strcmp0(json_object_get_string(value), FORMAT) == 0;
    else if (reader->has_format && g_str_equal(key, "version") &&
             !is_integer_in(value, VERSION, VERSION))
        clew_json_walk_fail(&reader->walk,
                            "these stacks have version %.40s, and this Clew reads %d",
                            json_object_to_json_string(value), VERSION);
    else if (value && g_str_equal(key, "message"))
        clew_json_walk_fail(&reader->walk, "the command that wrote this failed: %.400s",
                            json_object_get_string(value));
}

static gboolean read_file(Reader *reader, GError **error) {
    const char *path = reader->paths[reader->file];
    g_autoptr(GBytes) text = clew_load_text(path, error);
    if (!text)
        return FALSE;
    ClewJsonWalk *walk = &reader->walk;
    clew_json_walk_init(walk, path, text, DEEPEST_JSON);
    reader->has_format = FALSE;
    if (clew_json_walk_open(walk, '{')) {
        for (char *key; (key = clew_json_walk_next_key(walk)); g_free(key))
            read_member(reader, key);
        clew_json_walk_finish(walk);
    }
    if (!reader->has_format && !walk->error)
        clew_fail(&walk->error, CLEW_ERROR_INPUT, "%s: %s what `clew stacks --json` writes", path,
                  g_bytes_get_size(text) ? "this is not" : "the file is empty, and should hold");
    gboolean is_read = !walk->error;
    if (!is_read)
        g_propagate_error(error, g_steal_pointer(&walk->error));
    clew_json_walk_clear(walk);
    return is_read;
}

ClewStackSample *clew_stack_sample_read(const char *const *paths, GError **error) {
    g_autoptr(ClewStackSample) sample = clew_stack_sample_new();
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    for (Reader reader = {.sample = sample, .paths = paths, .files = files}; paths[reader.file];
         reader.file++)
        if (!read_file(&reader, error))
            return NULL;
    return g_steal_pointer(&sample);
}
