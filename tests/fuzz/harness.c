#include "harness.h"

#include "base/error.h"

const Harness harnesses[] = {
    {"script", feed_script},
    {"table", feed_table},
    {"streams", feed_streams},
    {"manifest", feed_manifest},
    {"answer", feed_answer},
    {"pack", feed_pack},
    {"profile", feed_profile},
    {"matrix", feed_matrix},
    {"selection", feed_selection},
    {"config", feed_config},
    {"stacks", feed_stacks},
    {"archive", feed_archive},
    {"suppressions", feed_suppressions},
    {0},
};

gboolean is_accepted(gconstpointer result, const GError *error) {
    g_assert_true(!result != !error);
    if (result)
        return TRUE;
    g_assert_cmpstr(error->message, !=, "");
    g_free(clew_error_format(error));
    return FALSE;
}
