/* What a newcomer means by the words of MPI and of other languages. */
#pragma once

typedef enum { CLEW_SLIP_IN_PATTERN, CLEW_SLIP_IN_FORMULA } ClewSlipPlace;

/* "; did you mean 'W'?" for a word such as `send`, or NULL. */
char *clew_slip_hint(const char *word, ClewSlipPlace place);
