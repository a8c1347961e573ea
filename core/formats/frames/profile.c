#include "formats/frames/profile.h"

#include "base/error.h"
#include "base/io/encoding.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/frames/frames.h"
#include "formats/json-walk.h"
#include "history/builder.h"

#include <string.h>

/* A frame and its list of regions lie above the first region. */
enum { LEVELS_ABOVE_REGIONS = 2, MOST_FLAWS_OF_A_KIND = 100, FRAMES_PER_REPORT = 1024 };

typedef struct {
    guint32 pid;
    guint fewest_scalars; /* of any of its frames; more than `most_scalars` without frames */
    guint most_scalars;
} Rank;

typedef struct {
    ClewJsonWalk walk;
    const ClewProgress *progress;
    json_object *head; /* all but the ranks */
    gboolean has_ranks;
    ClewFrames *frames;
    GArray *ranks;
    GPtrArray *flaws;
    guint n_flaws[CLEW_GAP];
    GHashTable *paths; /* of the regions that were met */
    GString *path;
} Reader;

static void clear_reader(Reader *reader) {
    clew_json_walk_clear(&reader->walk);
    json_object_put(reader->head);
    clew_frames_free(reader->frames);
    g_array_unref(reader->ranks);
    g_ptr_array_unref(reader->flaws);
    g_hash_table_unref(reader->paths);
    g_string_free(reader->path, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, clear_reader)

G_GNUC_PRINTF(4, 5)
static void note_flaw(Reader *reader, ClewDiagnosticKind kind, guint32 pid, const char *format,
                      ...) {
    if (++reader->n_flaws[kind] > MOST_FLAWS_OF_A_KIND)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(reader->flaws,
                    clew_diagnostic_new(kind, pid, clew_quark_text(clew_intern_text(text, -1)), 1));
}

/* One in quotes is read too. Anything else is NaN. */
static double number_of(json_object *value) {
    if (clew_json_is_number(value))
        return json_object_get_double(value);
    ClewValue number = json_object_is_type(value, json_type_string)
                           ? clew_value_parse_number(json_object_get_string(value))
                           : clew_nil();
    return number.kind == CLEW_NIL ? NAN : clew_value_to_real(number);
}

/* Returns -1 unless the member is a whole number from 0. */
static gint64 count_at(json_object *object, const char *key) {
    double number = number_of(json_object_object_get(object, key));
    return number >= 0 && number < 0x1p53 && number == floor(number) ? (gint64)number : -1;
}

static json_object *member_of_type(json_object *object, const char *key, json_type type) {
    json_object *member = json_object_object_get(object, key);
    return json_object_is_type(member, type) ? member : NULL;
}

/* A parent that was never timed may hold its children alone. */
static double time_of(json_object *region, const char *key) {
    gboolean is_timed = json_object_object_get_ex(region, "inclusive", NULL) ||
                        json_object_object_get_ex(region, "exclusive", NULL);
    if (is_timed)
        return number_of(json_object_object_get(region, key));
    return json_object_object_length(region) > 0 ? 0 : NAN;
}

static void read_regions(Reader *reader, json_object *holder, guint depth) {
    gsize length = reader->path->len;
    json_object_object_foreach(holder, key, region) {
        if (!json_object_is_type(region, json_type_object)) {
            gboolean is_time =
                depth > 0 && (g_str_equal(key, "inclusive") || g_str_equal(key, "exclusive"));
            if (!is_time || (region && !clew_json_is_number(region)))
                note_flaw(reader, CLEW_FINDING_PROFILE_SCHEMA, CLEW_NONE,
                          "'%s' in the regions of entry %u of 'ranks' is no %s", key,
                          reader->ranks->len, is_time ? "number" : "object");
            continue;
        }
        if (depth == CLEW_MAX_REGION_DEPTH) {
            clew_json_walk_fail(&reader->walk, "regions are nested deeper than the limit of %d",
                                CLEW_MAX_REGION_DEPTH);
            return;
        }
        g_string_append(g_string_append(reader->path, depth ? "/" : ""), key);
        if (reader->path->len > CLEW_MAX_PATH_BYTES) {
            clew_json_walk_fail(&reader->walk,
                                "a region's path is longer than the limit of %d bytes",
                                CLEW_MAX_PATH_BYTES);
            g_string_truncate(reader->path, length);
            return;
        }
        gpointer name = g_hash_table_lookup(reader->paths, reader->path->str);
        if (!name) {
            name = GUINT_TO_POINTER(clew_intern_text(*key ? key : "unnamed", -1));
            g_hash_table_insert(reader->paths, g_strdup(reader->path->str), name);
        }
        clew_frames_add_region(reader->frames, depth, GPOINTER_TO_UINT(name),
                               time_of(region, "inclusive"), time_of(region, "exclusive"));
        read_regions(reader, region, depth + 1);
        g_string_truncate(reader->path, length);
    }
}

/* A flaw goes by the entry's place, since its mpi_rank may come only after its frames. */
static void read_frame(Reader *reader, Rank *rank, json_object *frame, gsize position) {
    json_object *list = member_of_type(frame, "scalars", json_type_array);
    json_object *regions = member_of_type(frame, "regions", json_type_object);
    double scalars[CLEW_MAX_SCALARS];
    guint n = list ? (guint)json_object_array_length(list) : 0;
    if (!list || !regions)
        note_flaw(reader, CLEW_FINDING_PROFILE_SCHEMA, CLEW_NONE,
                  "frame %zu in entry %u of 'ranks' has no %s", position, reader->ranks->len,
                  list ? "object 'regions'" : "list 'scalars'");
    for (guint i = 0; i < MIN(n, CLEW_MAX_SCALARS); i++) {
        json_object *scalar = json_object_array_get_idx(list, i);
        scalars[i] = number_of(scalar);
        if (scalar && !clew_json_is_number(scalar))
            note_flaw(reader, CLEW_FINDING_PROFILE_SCHEMA, CLEW_NONE,
                      "scalar %u of frame %zu in entry %u of 'ranks' is no number", i, position,
                      reader->ranks->len);
    }
    rank->fewest_scalars = MIN(rank->fewest_scalars, n);
    rank->most_scalars = MAX(rank->most_scalars, n);
    clew_frames_add(reader->frames, scalars, MIN(n, CLEW_MAX_SCALARS));
    if (regions)
        read_regions(reader, regions, 0);
}

static void read_frames(Reader *reader, Rank *rank) {
    ClewJsonWalk *walk = &reader->walk;
    for (gsize position = 0; clew_json_walk_more(walk, ']'); position++) {
        double fraction = (double)(walk->next - walk->start) / (double)(walk->end - walk->start);
        if (position % FRAMES_PER_REPORT == 0)
            clew_progress_step(reader->progress, "Reading frames", fraction, &walk->error);
        g_autoptr(json_object) frame = clew_json_walk_value(walk);
        if (!walk->error)
            read_frame(reader, rank, frame, position);
    }
}

static void check_count(Reader *reader, json_object *object, const char *key, guint32 pid,
                        gsize found) {
    gint64 stated = count_at(object, key);
    g_autofree char *whose =
        pid == CLEW_NONE ? g_strdup("the file") : g_strdup_printf("rank %u", pid);
    if (stated < 0)
        note_flaw(reader, CLEW_FINDING_PROFILE_SCHEMA, pid, "%s has no count '%s'", whose, key);
    else if ((gsize)stated != found)
        note_flaw(reader, CLEW_FINDING_PROFILE_COUNTS, pid,
                  "%s holds %zu frame%s, but its %s is %" G_GINT64_FORMAT, whose, found,
                  clew_plural(found), key, stated);
}

static guint32 identify_rank(Reader *reader, json_object *entry) {
    gint64 pid = count_at(entry, "mpi_rank");
    if (pid >= 0 && pid < CLEW_MAX_PROCESSES)
        return (guint32)pid;
    note_flaw(reader, CLEW_FINDING_PROFILE_RANKS, CLEW_NONE,
              "entry %u of 'ranks' has no mpi_rank from 0 to %d, and is taken as rank %u",
              reader->ranks->len, CLEW_MAX_PROCESSES - 1, reader->ranks->len);
    return reader->ranks->len;
}

static void read_rank(Reader *reader) {
    ClewJsonWalk *walk = &reader->walk;
    g_autoptr(json_object) entry = json_object_new_object();
    Rank rank = {.fewest_scalars = G_MAXUINT};
    gboolean has_frames = FALSE;
    for (char *key; (key = clew_json_walk_next_key(walk)); g_free(key)) {
        if (g_str_equal(key, "frames") && clew_json_walk_open(walk, '[')) {
            has_frames = TRUE;
            read_frames(reader, &rank);
        } else {
            json_object_object_add(entry, key, clew_json_walk_value(walk));
        }
    }
    rank.pid = identify_rank(reader, entry);
    if (!has_frames)
        note_flaw(reader, CLEW_FINDING_PROFILE_SCHEMA, rank.pid, "rank %u has no list 'frames'",
                  rank.pid);
    check_count(reader, entry, "n_frames", rank.pid,
                clew_frames_end_rank(reader->frames, rank.pid));
    g_array_append_val(reader->ranks, rank);
}

static void read_ranks(Reader *reader) {
    ClewJsonWalk *walk = &reader->walk;
    reader->has_ranks = TRUE;
    while (clew_json_walk_more(walk, ']')) {
        if (reader->ranks->len == CLEW_MAX_PROCESSES)
            clew_json_walk_fail(walk, "more than the limit of %d ranks", CLEW_MAX_PROCESSES);
        else if (clew_json_walk_open(walk, '{'))
            read_rank(reader);
        else
            clew_json_walk_refuse(walk, "an object for a rank belongs here");
    }
}

static void read_members(Reader *reader) {
    ClewJsonWalk *walk = &reader->walk;
    clew_json_walk_open(walk, '{');
    for (char *key; (key = clew_json_walk_next_key(walk)); g_free(key)) {
        if (g_str_equal(key, "ranks") && clew_json_walk_open(walk, '['))
            read_ranks(reader);
        else if (g_str_equal(key, "traceEvents"))
            clew_json_walk_fail(walk, "not a trace: Perfetto's events cannot be read back");
        else
            json_object_object_add(reader->head, key, clew_json_walk_value(walk));
    }
    clew_json_walk_finish(walk);
}

static gboolean check_version(const Reader *reader, GError **error) {
    const char *path = reader->walk.path;
    gint64 version = count_at(reader->head, "schema_version");
    const char *kind = json_object_get_string(json_object_object_get(reader->head, "kind"));
    if (version == 4 || g_strcmp0(kind, "perf_summary") == 0)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s: this version 4 file is a summary with no frames; open the profile of "
                         "version 2 or 3 that it was made from",
                         path);
    if (version < 0 && !reader->has_ranks)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s: not a trace: JSON, but without a frame profile's schema_version",
                         path);
    if (version >= 0 && version != 2 && version != 3)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s: a frame profile of version %" G_GINT64_FORMAT
                         "; Clew reads versions 2 and 3",
                         path, version);
    return reader->ranks->len > 0 ||
           clew_fail(error, CLEW_ERROR_INPUT, "%s: the profile has no list 'ranks' with an entry",
                     path);
}

static gboolean read_names(Reader *reader, GError **error) {
    json_object *list = member_of_type(reader->head, "frame_metric_names", json_type_array);
    GArray *names = clew_frames_scalar_names(reader->frames);
    gsize n = list ? json_object_array_length(list) : 0;
    if (!list)
        note_flaw(reader, CLEW_FINDING_PROFILE_SCHEMA, CLEW_NONE,
                  "the list 'frame_metric_names' is missing");
    if (n > CLEW_MAX_SCALARS)
        return clew_fail(error, CLEW_ERROR_LIMIT, "%s: more than the limit of %d scalars a frame",
                         reader->walk.path, CLEW_MAX_SCALARS);
    for (gsize i = 0; i < n; i++) {
        json_object *text = json_object_array_get_idx(list, i);
        ClewQuark name = json_object_is_type(text, json_type_string)
                             ? clew_intern_text(json_object_get_string(text), -1)
                             : 0;
        gboolean is_sound = name && !clew_ids_contain(names, name);
        if (!is_sound)
            note_flaw(reader, CLEW_FINDING_PROFILE_SCHEMA, CLEW_NONE,
                      "entry %zu of 'frame_metric_names' is %s", i,
                      name ? "a repeated name" : "no name");
        clew_ids_add(names, is_sound ? name : 0);
    }
    return TRUE;
}

static void check_region_paths(Reader *reader) {
    json_object *list = member_of_type(reader->head, "region_paths", json_type_array);
    if (!list) {
        note_flaw(reader, CLEW_FINDING_PROFILE_SCHEMA, CLEW_NONE,
                  "the list 'region_paths' is missing");
        return;
    }
    /* A path vouches for its parents too. */
    for (gsize i = 0; i < json_object_array_length(list); i++) {
        g_autofree char *path = g_strndup(
            json_object_get_string(json_object_array_get_idx(list, i)), CLEW_MAX_PATH_BYTES + 1);
        for (char *end = path ? path + strlen(path) : NULL; end; end = strrchr(path, '/')) {
            *end = '\0';
            g_hash_table_remove(reader->paths, path);
        }
    }
    g_autoptr(GList) left = g_list_sort(g_hash_table_get_keys(reader->paths), (GCompareFunc)strcmp);
    for (const GList *path = left; path; path = path->next)
        note_flaw(reader, CLEW_FINDING_PROFILE_SCHEMA, CLEW_NONE,
                  "the region '%s' is not in 'region_paths'", (const char *)path->data);
}

static void check_head(Reader *reader) {
    gint64 version = count_at(reader->head, "schema_version");
    if (version < 0)
        note_flaw(reader, CLEW_FINDING_PROFILE_SCHEMA, CLEW_NONE,
                  "the number 'schema_version' is missing");
    if (version == 3 && !member_of_type(reader->head, "run_id", json_type_string))
        note_flaw(reader, CLEW_FINDING_PROFILE_SCHEMA, CLEW_NONE,
                  "version 3 needs the text 'run_id'");
    if (version == 3 && !member_of_type(reader->head, "metadata", json_type_object))
        note_flaw(reader, CLEW_FINDING_PROFILE_SCHEMA, CLEW_NONE,
                  "version 3 needs the object 'metadata'");
    check_count(reader, reader->head, "total_frames", CLEW_NONE, clew_frames_count(reader->frames));
    check_region_paths(reader);
}

/* Returns how many ranks the run had. */
static guint32 check_ranks(Reader *reader) {
    gint64 stated = count_at(reader->head, "n_mpi_ranks");
    guint n_names = clew_frames_scalar_names(reader->frames)->len;
    gboolean is_stated = stated > 0 && stated <= CLEW_MAX_PROCESSES;
    guint32 n_procs = is_stated ? (guint32)stated : 0;
    g_autofree guint64 *seen = clew_bits_new(CLEW_MAX_PROCESSES);
    if (!is_stated)
        note_flaw(reader, CLEW_FINDING_PROFILE_SCHEMA, CLEW_NONE,
                  "'n_mpi_ranks' is no count from 1 to %d", CLEW_MAX_PROCESSES);
    for (guint i = 0; i < reader->ranks->len; i++) {
        const Rank *rank = &g_array_index(reader->ranks, Rank, i);
        guint32 pid = rank->pid;
        if (clew_bits_get(seen, pid))
            note_flaw(reader, CLEW_FINDING_PROFILE_RANKS, pid, "rank %u is listed again", pid);
        if (is_stated && pid >= stated)
            note_flaw(reader, CLEW_FINDING_PROFILE_RANKS, pid,
                      "rank %u is listed, but n_mpi_ranks is %" G_GINT64_FORMAT, pid, stated);
        if (rank->fewest_scalars < n_names || rank->most_scalars > n_names)
            note_flaw(reader, CLEW_FINDING_PROFILE_SCHEMA, pid,
                      "a frame of rank %u has %u scalars, but 'frame_metric_names' has %u", pid,
                      rank->most_scalars > n_names ? rank->most_scalars : rank->fewest_scalars,
                      n_names);
        clew_bits_set(seen, pid);
        n_procs = MAX(n_procs, pid + 1);
    }
    for (guint32 pid = 0; pid < (is_stated ? stated : n_procs); pid++)
        if (!clew_bits_get(seen, pid))
            note_flaw(reader, CLEW_FINDING_PROFILE_RANKS, pid, "rank %u is missing", pid);
    return n_procs;
}

static ClewHistory *make_history(Reader *reader, GError **error) {
    g_autoptr(ClewBuilder) builder = clew_builder_new(reader->walk.path, CLEW_PROFILE_FORMAT);
    check_head(reader);
    clew_builder_process(builder, check_ranks(reader) - 1);
    ClewStoredTree *tree = clew_frames_finish(reader->frames, clew_builder_peek(builder));
    g_ptr_array_extend_and_steal(tree->flaws, g_ptr_array_ref(reader->flaws));
    return clew_builder_finish(builder, CLEW_CYCLES_REFUSE, reader->progress, error);
}

ClewHistory *clew_profile_read(const char *path, const ClewProgress *progress, GError **error) {
    g_autoptr(GBytes) text = clew_load_text(path, error);
    if (!text)
        return NULL;
    g_auto(Reader) reader = {.progress = progress,
                             .head = json_object_new_object(),
                             .frames = clew_frames_new(),
                             .ranks = g_array_new(FALSE, FALSE, sizeof(Rank)),
                             .flaws = clew_diagnostics_new(),
                             .paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             .path = g_string_new(NULL)};
    clew_json_walk_init(&reader.walk, path, text, CLEW_MAX_REGION_DEPTH + LEVELS_ABOVE_REGIONS + 2);
    read_members(&reader);
    if (reader.walk.error) {
        g_propagate_error(error, g_steal_pointer(&reader.walk.error));
        return NULL;
    }
    return check_version(&reader, error) && read_names(&reader, error)
               ? make_history(&reader, error)
               : NULL;
}
