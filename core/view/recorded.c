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
