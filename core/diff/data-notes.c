#include "diff/data-notes.h"

#include "base/text.h"
#include "diff/data-words.h"
#include "diff/noise.h"

static int compare_times(gconstpointer a, gconstpointer b, gpointer history) {
    const guint32 *logical = ((const ClewHistory *)history)->logical;
    return CLEW_COMPARE(logical[*(const ClewEvent *)a], logical[*(const ClewEvent *)b]);
}

static void note_places(GPtrArray *notes, const ClewHistory *history, GArray *examples,
                        const char *lead) {
    enum { MOST_NAMED = 3 };
    if (examples->len == 0)
        return;
    GString *note = g_string_new(lead);
    g_array_sort_with_data(examples, compare_times, (gpointer)history);
    for (guint i = 0; i < MIN(examples->len, MOST_NAMED); i++) {
        g_autofree char *call = clew_describe_start(history, clew_ids_get(examples, i));
        g_string_append_printf(note, "%s%s", i ? "; " : ": ", call);
    }
    if (examples->len > MOST_NAMED)
        clew_append_count(g_string_append(note, "; and "), examples->len - MOST_NAMED,
                          "more place");
    g_ptr_array_add(notes, g_string_free(g_string_append_c(note, '.'), FALSE));
}

void clew_note_ignored_places(GPtrArray *notes, const ClewNoise *noise) {
    g_autoptr(GArray) given = clew_ids_new();
    g_autoptr(GArray) results = clew_ids_new();
    for (guint32 place = 0; place < noise->places->all->len; place++) {
        ClewEvent example = clew_data_place_at(noise->places, place)->example;
        if (clew_noise_has(noise, place, CLEW_NOISE_GAVE))
            clew_ids_add(given, example);
        if (clew_noise_has(noise, place, CLEW_NOISE_REORDERED))
            clew_ids_add(results, example);
    }
    note_places(notes, noise->places->history, given,
                "Ignored, since the good runs differ in their data there");
    note_places(notes, noise->places->history, results,
                "Ignored, since the good runs get different results from the same data there");
}

void clew_note_unconfirmed(GPtrArray *notes, const ClewDiagnostic *first) {
    g_autoptr(GString) note = g_string_new(NULL);
    g_string_printf(note, "The data first differs here: %s\n%s\n", first->message,
                    first->explanation);
    g_string_append(
        note,
        "That may be a timer or a seed. Give a second good run to tell, or count it with --data.");
    g_string_replace(note, "\n", "\n  ", 0);
    g_ptr_array_add(notes, g_strdup(note->str));
}

void clew_note_unblamed(GPtrArray *notes, const ClewDifferences *differences,
                        const ClewOnset *first) {
    g_autofree char *call = clew_describe_start(differences->alignment->run, first->event);
    g_ptr_array_add(
        notes,
        g_strdup_printf("Data differs from %s on rank %u on, but by then the runs had exchanged "
                        "other messages%s.",
                        call, first->pid,
                        first->race == CLEW_NONE ? "" : ", and a race had gone another way"));
}

void clew_note_suspect(GPtrArray *notes, const ClewDifferences *differences) {
    const ClewHistory *run = differences->alignment->run;
    ClewEvent event = clew_find_suspect(differences);
    if (event == CLEW_NONE)
        return;
    guint32 pid = clew_history_pid(run, event);
    g_autofree char *call = clew_describe_start(run, event);
    g_ptr_array_add(
        notes,
        g_strdup_printf("Among what is ignored, rank %u gives other data to %s, as its event %u. "
                        "The good runs agree there, and so did all runs before.",
                        pid, call, event - run->first[pid]));
}
