#include "infer/departure.h"

#include "session/json.h"

void clew_departure_free(ClewDeparture *departure) {
    g_array_unref(departure->iterations);
    g_free(departure->place);
    g_free(departure->expected);
    g_free(departure->found);
    g_free(departure->text);
    g_free(departure);
}

static const struct {
    const char *name;
    const char *headline;
} kinds[] = {
    [CLEW_DEPARTURE_PEER] = {"peer", "A wrong peer"},
    [CLEW_DEPARTURE_TAG] = {"tag", "A wrong tag"},
    [CLEW_DEPARTURE_SIZE] = {"size", "A wrong size"},
    [CLEW_DEPARTURE_COMM] = {"comm", "A wrong communicator"},
    [CLEW_DEPARTURE_REDUCTION] = {"reduction", "A wrong reduction"},
    [CLEW_DEPARTURE_OTHER] = {"other", "Another event than the one that is due"},
    [CLEW_DEPARTURE_MISSING] = {"missing", "An event is missing"},
    [CLEW_DEPARTURE_EXTRA] = {"extra", "An event too many"},
    [CLEW_DEPARTURE_SWAPPED] = {"swapped", "Two events are swapped"},
    [CLEW_DEPARTURE_BLOCKED] = {"blocked", "A call never returns"},
    [CLEW_DEPARTURE_STOPPED] = {"stopped", "The rank ends too soon"},
    [CLEW_DEPARTURE_WILDCARD] = {"wildcard", "A wildcard receive gets another message"},
    [CLEW_DEPARTURE_TIMING] = {"timing", "Too slow"},
    [CLEW_DEPARTURE_COUNT] = {"count", "A loop has another number of rounds"},
};

const char *clew_departure_kind_name(ClewDepartureKind kind) {
    return kinds[kind].name;
}

const char *clew_departure_kind_headline(ClewDepartureKind kind) {
    return kinds[kind].headline;
}

static void add_text(json_object *object, const char *key, const char *text) {
    json_object_object_add(object, key, text ? json_object_new_string(text) : NULL);
}

static void add_number(json_object *object, const char *key, guint32 number) {
    json_object_object_add(object, key, number == CLEW_NONE ? NULL : json_object_new_int64(number));
}

static json_object *departure_json(const ClewDeparture *departure, const ClewHistory *history) {
    json_object *object = json_object_new_object();
    add_text(object, "kind", clew_departure_kind_name(departure->kind));
    add_number(object, "rank", departure->pid);
    add_number(object, "iteration", departure->iteration);
    json_object_object_add(object, "iterations", clew_json_ids(departure->iterations));
    add_number(object, "overall", departure->overall);
    add_text(object, "site", clew_quark_text(departure->site));
    add_number(object, "repeats", departure->n_repeats);
    json_object_object_add(
        object, "event",
        departure->event == CLEW_NONE ? NULL : clew_json_event(history, departure->event));
    add_text(object, "expected", departure->expected);
    add_text(object, "found", departure->found);
    add_text(object, "text", departure->text);
    return object;
}

json_object *clew_departures_json(const GPtrArray *departures, const ClewHistory *history) {
    json_object *array = json_object_new_array();
    for (guint i = 0; i < departures->len; i++)
        json_object_array_add(array, departure_json(departures->pdata[i], history));
    return array;
}
