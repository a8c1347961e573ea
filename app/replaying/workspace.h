/* Where a replay runs: a scratch folder that holds the plan and, unless the replay is in place, a
 * mirror that takes what the program writes. */
#pragma once

#include "base/io/files.h"
#include "history/history.h"
#include "replay/mirror.h"

typedef struct {
    const char *bundle;
    const char *folder;   /* where the command is meant to run */
    const char *recorded; /* where the recorded one ran, or NULL */
    gboolean is_local;    /* all ranks ran on this host */
    gboolean is_in_place;
    char **command;
    const char *scratch; /* a folder to work in, which stays the caller's; or NULL */
} ClewWorkspaceWish;

typedef struct {
    ClewScratch *scratch;
    gboolean is_lent; /* the scratch folder */
    int janitor;
    char *folder; /* where the command does run */
    GStrv command;
    GStrv environment;
    gboolean covers_originals; /* the mirror shows at the originals' own paths too */
} ClewWorkspace;

/* Fails if the files cannot be kept safe. Clew must have no other threads. */
ClewWorkspace *clew_workspace_new(const ClewWorkspaceWish *wish, GError **error);

/* Only the scratch folder, where a mirror would fit. Other processes can make theirs in it. */
ClewWorkspace *clew_workspace_reserve(const ClewWorkspaceWish *wish, GError **error);

/* The environment for a run in it, with the library preloaded. */
GStrv clew_workspace_environment(const ClewWorkspace *workspace, const char *library,
                                 const char *mpi);

void clew_workspace_free(ClewWorkspace *workspace);

/* Those that ran on this host. */
guint clew_count_local_ranks(const ClewHistory *history);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewWorkspace, clew_workspace_free)
