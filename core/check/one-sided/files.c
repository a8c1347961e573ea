/* Goes through one rank's calls on files. What it writes is there for others only after a sync or a
 * close, and they see it only after a sync or an open of their own. */
#include "check/one-sided/survey.h"

GHashTable *clew_identify_files(const ClewHistory *history) {
    const ClewAnnotations *all = &history->annotations;
    GHashTable *identities = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) first_opens = g_hash_table_new(g_int64_hash, g_int64_equal);
    CLEW_FOREACH_ANNOTATION (open, all, CLEW_ANNOTATION_FILE) {
        gpointer name = GUINT_TO_POINTER(open->object);
        if (g_hash_table_contains(identities, name))
            continue;
        gint64 *file = clew_annotation_value(all, open, 0)
                           ? &g_array_index(all->values, gint64, open->first_value)
                           : NULL;
        if (file && !g_hash_table_contains(first_opens, file))
            g_hash_table_insert(first_opens, file, name);
        g_hash_table_insert(identities, name, file ? g_hash_table_lookup(first_opens, file) : name);
    }
    return identities;
}

typedef struct {
    guint32 identity;
    ClewEvent synced; /* or CLEW_NONE */
    ClewCall opened;
    gboolean is_atomic;
    GArray *writes; /* since then */
} File;

typedef struct {
    ClewSurvey *survey;
    const ClewHistory *history;
    guint32 pid;
    GHashTable *files; /* by name */
    GHashTable *requests;
} Walk;

static void free_file(gpointer file) {
    g_array_unref(((File *)file)->writes);
    g_free(file);
}

static File *file_of(const Walk *walk, ClewEvent row) {
    return g_hash_table_lookup(
        walk->files, GUINT_TO_POINTER(clew_history_quark(walk->history, CLEW_FIELD_COMM, row)));
}

static void end_before(const Walk *walk, ClewAccess *access, ClewCall call) {
    gboolean is_unknown = FALSE;
    access->end = clew_event_after(&walk->survey->moments, walk->pid, call, &is_unknown);
    access->until = call;
    access->has_unknown_end = is_unknown != FALSE;
}

static void visit_access(const Walk *walk, const File *file, ClewEvent row) {
    const ClewHistory *history = walk->history;
    const ClewAttributes *own = clew_history_attributes(history, row);
    gint64 offset = clew_history_integer(history, CLEW_FIELD_OFFSET, row);
    ClewRegion region = {
        {0, clew_history_integer(history, CLEW_FIELD_BYTES, row), own->skipped, own->type_map},
        file->identity,
        CLEW_NONE};
    if (offset < 0 || offset >= CLEW_FARTHEST_BYTE || region.footprint.size <= 0)
        return;
    region.footprint.origin = offset - clew_footprint_lead(&history->type_maps, &region.footprint);
    ClewCall call = clew_history_start_call(history, row);
    const ClewFunction *function = clew_call_function(&history->calls, call);
    ClewAccess access = {
        row,
        walk->pid,
        clew_regions_add(walk->survey->regions, &region),
        call,
        function->form == CLEW_FORM_BLOCKING ? call : clew_request_end(walk->requests, call),
        row,
        file->synced,
        CLEW_NONE,
        file->opened,
        CLEW_NONE,
        .mode = function->writes ? CLEW_ACCESS_WRITES : CLEW_ACCESS_READS,
        .guard = file->is_atomic ? CLEW_UNDER_EXCLUSIVE_LOCK : CLEW_UNDER_NO_LOCK};
    if (function->writes)
        clew_ids_add(file->writes, walk->survey->accesses->len);
    else if (access.done != CLEW_NONE)
        end_before(walk, &access, access.done);
    g_array_append_val(walk->survey->accesses, access);
}

static void end_writes(const Walk *walk, const File *file, ClewEvent row) {
    for (guint i = 0; i < file->writes->len; i++)
        end_before(walk, clew_access_at(walk->survey, clew_ids_get(file->writes, i)),
                   clew_history_start_call(walk->history, row));
    g_array_set_size(file->writes, 0);
}

/* A change of mode settles what came before it. */
static void visit_collective(const Walk *walk, File *file, ClewEvent row) {
    const ClewAnnotations *all = &walk->history->annotations;
    const ClewAnnotation *mode = clew_annotation_of(all, CLEW_ANNOTATION_ATOMICITY,
                                                    clew_history_start_call(walk->history, row));
    if (mode)
        file->is_atomic = clew_annotation_value(all, mode, 0) != 0;
    if (mode || clew_step_of(walk->survey, row)->syncs_file) {
        end_writes(walk, file, row);
        file->synced = row;
    }
}

/* Opens and closes make no events. */
static void visit_others(const Walk *walk, GHashTable *identities, gboolean opens) {
    const ClewHistory *history = walk->history;
    for (ClewEvent row = clew_history_first_other(history, walk->pid),
                   end = clew_history_first_other(history, walk->pid + 1);
         row < end; row++) {
        ClewCall call = clew_history_start_call(history, row);
        const ClewAnnotation *open =
            opens ? clew_annotation_of(&history->annotations, CLEW_ANNOTATION_FILE, call) : NULL;
        if (open) {
            gpointer name = GUINT_TO_POINTER(open->object);
            File file = {GPOINTER_TO_UINT(g_hash_table_lookup(identities, name)),
                         clew_event_before(&walk->survey->moments, walk->pid, call, &(gboolean){0}),
                         call, FALSE, clew_ids_new()};
            g_hash_table_insert(walk->files, name, g_memdup2(&file, sizeof file));
        } else if (!opens && file_of(walk, row) &&
                   clew_call_function(&history->calls, call)->effect == CLEW_EFFECT_FREES) {
            end_writes(walk, file_of(walk, row), row);
        }
    }
}

void clew_survey_files(ClewSurvey *survey, GHashTable *identities, guint32 pid) {
    const ClewHistory *history = survey->history;
    g_autoptr(GHashTable) files = g_hash_table_new_full(NULL, NULL, NULL, free_file);
    g_autoptr(GHashTable) requests = clew_list_requests(history, pid);
    Walk walk = {survey, history, pid, files, requests};
    visit_others(&walk, identities, TRUE);
    for (ClewEvent row = history->first[pid]; row < history->first[pid + 1]; row++) {
        ClewType type = clew_history_type(history, row);
        File *file = type == CLEW_FILE || type == CLEW_COLLECTIVE ? file_of(&walk, row) : NULL;
        if (file && type == CLEW_FILE)
            visit_access(&walk, file, row);
        else if (file)
            visit_collective(&walk, file, row);
    }
    visit_others(&walk, identities, FALSE);
}
