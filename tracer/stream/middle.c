#include "stream/middle.h"

#include "format/abridge/abridger.h"

static ClewAbridger *abridger;
static ClewByteArray beginning;
static ClewByteArray middle;
static ClewByteArray spare;

static bool extend(ClewByteArray *abridgement, ClewBytes context, ClewBytes records) {
    abridger = abridger ? abridger : clew_abridger_new();
    ClewAbridging wish = {CLEW_STREAM_VERSION,
                          context,
                          {clew_byte_array_bytes(abridgement), records},
                          .keeps_faults = true};
    spare.size = 0;
    if (!abridger || !clew_abridge(abridger, &wish, &spare))
        return false;
    ClewByteArray old = *abridgement;
    *abridgement = spare;
    spare = old;
    return true;
}

bool clew_middle_follow_beginning(ClewBytes records) {
    return extend(&beginning, CLEW_NO_BYTES, records);
}

bool clew_middle_drop(ClewBytes records) {
    return extend(&middle, clew_byte_array_bytes(&beginning), records);
}

ClewBytes clew_middle_abridgement(void) {
    return clew_byte_array_bytes(&middle);
}
