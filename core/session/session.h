/* Runs statements against a history. The command line and the window are two faces of it.
 * A statement publishes a new state or changes nothing. One thread at a time may run statements;
 * any may take the state. */
#pragma once

#include "session/state.h"

#include <json.h>

/* What a statement may do with files. */
typedef enum {
    CLEW_FILES_TRUSTED,
    CLEW_FILES_CONFINED, /* a stranger's script: it includes only Clew's patterns, writes nothing */
} ClewFilePolicy;

typedef struct {
    ClewFilePolicy policy;
    const ClewSource *from; /* includes are looked for as from this script */
} ClewFileRights;

/* What one statement had to say. */
typedef struct {
    const ClewStatement *statement;
    const char *source; /* as it is logged */
    GString *text;      /* whole lines; those that start with two spaces are detail */
    gboolean failed;    /* a match or assertion */
    json_object *json;  /* the same for programs, if asked for */
} ClewReport;

typedef struct {
    ClewFilePolicy files;
    /* If set, it takes the place of `files` for the source's own statements. */
    ClewFileRights (*rights_of)(const ClewStatement *statement, gpointer data);
    gboolean wants_json;
    ClewValue selection; /* what `select` means, or nil */
    const ClewProgress *progress;
    void (*on_report)(const ClewReport *report, gpointer data);
    /* If set, an error ends only its statement and comes here. Cancellation and text that ends
     * within a statement still end the run. */
    void (*on_error)(const GError *error, gpointer data);
    gpointer data;
} ClewRunOptions;

typedef struct ClewSession ClewSession;

ClewSession *clew_session_new(const ClewHistory *history);
void clew_session_free(ClewSession *session);
ClewState *clew_session_dup_state(ClewSession *session);

/* Goes back, or forward again, to a state of this session. No statement may be running. */
void clew_session_set_state(ClewSession *session, const ClewState *state);

/* Runs each statement in turn, up to the first error. `stopped_at` may be NULL; after an error it
 * is the offset of the statement that did not run. */
gboolean clew_session_run(ClewSession *session, const ClewSource *source,
                          const ClewRunOptions *options, guint32 *stopped_at, GError **error);

/* The keywords and names that start with `prefix`, sorted. */
GStrv clew_state_complete(const ClewState *state, const char *prefix);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSession, clew_session_free)
