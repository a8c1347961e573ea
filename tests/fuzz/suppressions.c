/* The harness for suppression files. */
#include "harness.h"
#include "support.h"

#include "check/check.h"
#include "review/suppressions.h"

void feed_suppressions(const guint8 *bytes, gsize size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) suppressions = clew_suppressions_new();
    test_write_bytes("known.supp", bytes, size);
    gboolean is_read = clew_suppressions_read(suppressions, "known.supp", &error);
    if (!is_accepted(is_read ? suppressions : NULL, error))
        return;
    g_autofree char *trace = test_source_path("tests/releases/0.2.0/hung.clewz");
    g_autoptr(GPtrArray) findings = clew_check_trace(trace, (ClewCheckWish){0}, NULL, NULL);
    guint before = findings->len;
    guint n_silenced = clew_silence(findings, suppressions);
    g_assert_cmpuint(n_silenced + findings->len, ==, before);
}
