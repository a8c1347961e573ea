#include "view/recorded.h"

#include "formats/formats.h"
#include "formats/storage/manifest.h"

ClewInvocation *clew_recorded_read(const char *trace) {
    g_autoptr(GBytes) bytes = clew_trace_read_attachment(trace, CLEW_MANIFEST);
    if (!bytes)
        return NULL;
    g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    json_object *manifest = text ? json_tokener_parse(text) : NULL;
    ClewInvocation *invocation = clew_invocation_read(manifest);
    json_object_put(manifest);
    if (!invocation->folder)
        g_clear_pointer(&invocation->command, g_strfreev);
    return invocation;
}

char *clew_name_failing_run(const char *trace) {
    const char *name = strrchr(trace, '/') ? strrchr(trace, '/') + 1 : trace;
    const char *dot = strrchr(name, '.');
    int length = (int)(dot && dot > name ? (gsize)(dot - trace) : strlen(trace));
    char *path = g_strdup_printf("%.*s-failing.clew", length, trace);
    for (guint number = 2; g_file_test(path, G_FILE_TEST_EXISTS); number++) {
        g_free(path);
        path = g_strdup_printf("%.*s-failing-%u.clew", length, trace, number);
    }
    return path;
}
