#include "history/details/contents.h"

static double real_of(gint64 code) {
    return code == CLEW_NIL_CODE ? NAN : (ClewValue){.integer = code}.real;
}

static ClewContents read_side(gint64 (*code)(const ClewHistory *, ClewField, ClewEvent),
                              const ClewHistory *history, ClewEvent row) {
    return (ClewContents){code(history, CLEW_FIELD_DIGEST, row),
                          code(history, CLEW_FIELD_NANS, row),
                          code(history, CLEW_FIELD_INFINITIES, row),
                          real_of(code(history, CLEW_FIELD_LEAST, row)),
                          real_of(code(history, CLEW_FIELD_GREATEST, row)),
                          real_of(code(history, CLEW_FIELD_TOTAL, row)),
                          code(history, CLEW_FIELD_ADDRESS, row)};
}

ClewContents clew_history_gave(const ClewHistory *history, ClewEvent row) {
    return read_side(clew_history_gave_code, history, row);
}

ClewContents clew_history_got(const ClewHistory *history, ClewEvent row) {
    return read_side(clew_history_got_code, history, row);
}

gboolean clew_history_has_contents(const ClewHistory *history, ClewField field) {
    return clew_history_column(history, field)->length > 0 ||
           clew_history_column(history, field + CLEW_N_CONTENTS_FIELDS)->length > 0;
}
