#include "history/attributes.h"

const char *clew_reduction_name(guint32 reduction) {
    static const char *const names[] = {
        NULL,          "an operation of the program's own",
        "MPI_MAX",     "MPI_MIN",
        "MPI_SUM",     "MPI_PROD",
        "MPI_LAND",    "MPI_BAND",
        "MPI_LOR",     "MPI_BOR",
        "MPI_LXOR",    "MPI_BXOR",
        "MPI_MINLOC",  "MPI_MAXLOC",
        "MPI_REPLACE", "MPI_NO_OP",
    };
    return reduction < G_N_ELEMENTS(names) ? names[reduction] : NULL;
}

ClewSignatureClash clew_history_compare_types(const ClewHistory *history, ClewEvent send,
                                              ClewEvent receive) {
    const ClewAttributes *ends[] = {clew_history_attributes(history, send),
                                    clew_history_attributes(history, receive)};
    if (ends[0] && ends[1])
        return clew_signatures_compare(history->signatures, ends[0]->signature, ends[1]->signature);
    ClewQuark sent = clew_history_quark(history, CLEW_FIELD_DATATYPE, send);
    ClewQuark wanted = clew_history_quark(history, CLEW_FIELD_DATATYPE, receive);
    gboolean differ = sent != wanted && clew_datatype_is_elementary(clew_quark_text(sent)) &&
                      clew_datatype_is_elementary(clew_quark_text(wanted));
    return (ClewSignatureClash){differ ? 0 : G_MAXUINT64, {sent, wanted}};
}
