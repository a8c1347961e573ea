#include "formats/otf2/common.h"

static _Thread_local OTF2_ErrorCode first_error;

static OTF2_ErrorCode note_error(void *data G_GNUC_UNUSED, const char *file G_GNUC_UNUSED,
                                 uint64_t line G_GNUC_UNUSED, const char *function G_GNUC_UNUSED,
                                 OTF2_ErrorCode code, const char *format G_GNUC_UNUSED,
                                 va_list arguments G_GNUC_UNUSED) {
    if (first_error == OTF2_SUCCESS && code > OTF2_SUCCESS)
        first_error = code;
    return code;
}

void clew_otf2_catch_errors(void) {
    static gsize registered;
    if (g_once_init_enter(&registered)) {
        OTF2_Error_RegisterCallback(note_error, NULL);
        g_once_init_leave(&registered, 1);
    }
    first_error = OTF2_SUCCESS;
}

const char *clew_otf2_first_error(void) {
    return first_error == OTF2_SUCCESS ? NULL : OTF2_Error_GetDescription(first_error);
}
