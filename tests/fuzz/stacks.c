/* The harness for the files of `clew stacks --json`. */
#include "harness.h"
#include "support.h"

#include "stacks/json.h"
#include "stacks/text.h"

void feed_stacks(const guint8 *bytes, gsize size) {
    test_write_bytes("stacks.json", bytes, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewStackSample) sample =
        clew_stack_sample_read((const char *[]){"stacks.json", NULL}, &error);
    if (!is_accepted(sample, error))
        return;
    for (gboolean shows_all = FALSE; shows_all <= TRUE; shows_all++) {
        g_autoptr(ClewMergedStacks) merged = clew_stacks_merge(sample, shows_all);
        g_autofree char *text = clew_merged_stacks_text(merged, shows_all);
        g_assert_true(g_utf8_validate(text, -1, NULL));
        json_object_put(clew_merged_stacks_json(merged));
    }
}
