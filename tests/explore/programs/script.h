/* A small MPI program as a string for each rank, with three characters for each call: a letter, a
 * peer and a tag. A star stands for any, and a dot for nothing. */
#pragma once

enum {
    SCRIPT_BSEND = 's',
    SCRIPT_RECV = 'r',
    SCRIPT_PROBE = 'p', /* and receive what it saw */
    SCRIPT_IRECV = 'i',
    SCRIPT_WAIT = 'w', /* for the oldest request */
    SCRIPT_WAITANY = 'a',
    SCRIPT_ANY = '*',
    SCRIPT_CALL_LENGTH = 3,
    SCRIPT_MOST_CALLS = 12,
};

/* A rank notes each completion by two characters: the digits of the sender, and of the call that
 * posted the receive. */
static inline char *note_completion(char *next, int sender, int call) {
    next[0] = (char)('0' + sender);
    next[1] = (char)('a' + call);
    return next + 2;
}
