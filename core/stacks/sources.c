#include "stacks/sources.h"

#include "base/error.h"
#include "formats/bundle/thread-stacks.h"
#include "formats/json-walk.h"
#include "formats/parts/parts.h"
#include "stacks/json.h"

/* A pipe can be read only once, so it counts as JSON unseen. */
static gboolean is_trace(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_DIR) ||
           (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !clew_file_is_json_object(path) &&
            !g_str_has_suffix(path, ".json"));
}

ClewStackSample *clew_stack_sample_open(const char *const *paths, ClewExchange *exchange,
                                        const ClewProgress *progress, GError **error) {
    if (paths[1] || !is_trace(paths[0])) {
        for (const char *const *path = paths; *path; path++)
            if (g_file_test(*path, G_FILE_TEST_IS_DIR)) {
                clew_fail(error, CLEW_ERROR_INPUT,
                          "%s: a trace has all its ranks, and cannot be merged with more", *path);
                return NULL;
            }
        return clew_stack_sample_read(paths, error);
    }
    /* The others wait until the ranks have answered. */
    g_autoptr(GPtrArray) nothing = exchange ? clew_parcels_new(exchange) : NULL;
    if (((!exchange || exchange->index == 0) &&
         !clew_bundle_ask_for_stacks(paths[0], progress, error)) ||
        (exchange && !clew_exchange_parcels(exchange, nothing, error)))
        return NULL;
    g_autoptr(ClewHistory) history = clew_trace_read_end(paths[0], exchange, progress, error);
    return history ? clew_stack_sample_of_history(history) : NULL;
}
