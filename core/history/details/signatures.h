/* Type signatures: the sequences of basic datatypes that the two ends of a message must agree on.
 *
 * A signature stands for its datatype repeated without end, so a vector of doubles has the
 * signature of MPI_DOUBLE, and only a struct makes a new one. */
#pragma once

#include "base/quark.h"

/* Agrees with every other: MPI_PACKED, and what is unknown or too intricate to keep. */
enum { CLEW_ANY_SIGNATURE = 0 };

typedef struct ClewSignatures ClewSignatures;

typedef struct {
    guint32 signature;
    guint64 bytes;
} ClewSignaturePart;

typedef struct {
    ClewQuark type;
    guint32 zero; /* in place of padding, so that runs compare as bytes */
    guint64 bytes;
} ClewSignatureRun;

/* Where two signatures first differ. */
typedef struct {
    guint64 offset; /* G_MAXUINT64 if nowhere */
    ClewQuark types[2];
} ClewSignatureClash;

ClewSignatures *clew_signatures_new(void);
void clew_signatures_free(ClewSignatures *signatures);

guint32 clew_signature_of_basic(ClewSignatures *signatures, ClewQuark name, guint64 size);
guint32 clew_signature_of_parts(ClewSignatures *signatures, const GArray *parts);
ClewSignatureClash clew_signatures_compare(const ClewSignatures *signatures, guint32 a, guint32 b);

/* Signatures count from 1. Making them again from their runs, in order, gives the same numbers. */
guint32 clew_signatures_count(const ClewSignatures *signatures);
GArray *clew_signature_runs(const ClewSignatures *signatures, guint32 signature);
guint32 clew_signature_of_runs(ClewSignatures *signatures, const GArray *runs);

/* Whether a datatype of this name agrees only with itself. */
gboolean clew_datatype_is_elementary(const char *name);
