/* Adds what is known of data to the JSON of the departures. */
#include "diff/comparison.h"

static void add_details(json_object *array, const GPtrArray *departures, GHashTable *all) {
    for (guint i = 0; i < departures->len; i++) {
        json_object *details = g_hash_table_lookup(all, departures->pdata[i]);
        if (!details)
            continue;
        json_object_object_foreach(details, key, value) json_object_object_add(
            json_object_array_get_idx(array, i), key, json_object_get(value));
    }
}

static json_object *json_data(const ClewComparison *comparison, const ClewHistory *bad) {
    json_object *object = json_object_new_object();
    g_autoptr(GPtrArray) unconfirmed = g_ptr_array_new();
    if (comparison->unconfirmed)
        g_ptr_array_add(unconfirmed, comparison->unconfirmed);
    json_object *array = clew_json_diagnostics(unconfirmed, bad);
    add_details(array, unconfirmed, comparison->details);
    clew_json_add_int(object, "compared", comparison->n_compared);
    clew_json_add_int(object, "different", comparison->differing->count);
    json_object_object_add(object, "unconfirmed",
                           json_object_get(json_object_array_get_idx(array, 0)));
    json_object_put(array);
    return object;
}

json_object *clew_comparison_json(const ClewComparison *comparison, const ClewHistory *bad) {
    const ClewDiff *diff = comparison->diff;
    json_object *object = clew_diff_json(diff, bad);
    add_details(json_object_object_get(object, "departures"), diff->departures,
                comparison->details);
    add_details(json_object_object_get(object, "consequences"), diff->consequences,
                comparison->details);
    json_object_object_add(object, "data",
                           comparison->differing ? json_data(comparison, bad) : NULL);
    return object;
}
