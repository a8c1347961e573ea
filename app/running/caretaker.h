/* Looks after a bundle while it is recorded. It shows other hosts that the run goes on, keeps the
 * program's files from a rebuild, and holds room for the last manifest. */
#pragma once

typedef struct ClewCaretaker ClewCaretaker;

/* It works on a thread of its own, since a file server may be slow. */
ClewCaretaker *clew_caretaker_start(const char *bundle);

/* Gives up the room. The program's files are kept until it is freed. */
void clew_caretaker_stop(ClewCaretaker *self);
void clew_caretaker_free(ClewCaretaker *self);
