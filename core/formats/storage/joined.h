/* One file in place of the streams and stacks of all ranks. docs/bundle-format.md describes it. */
#pragma once

#include "formats/storage/stream-file.h"

#define CLEW_JOINED_FILE "ranks.streams"

typedef struct {
    ClewFileStretch stream; /* either may be empty */
    ClewFileStretch answer;
    guint64 checksum;
} ClewJoinedRank;

typedef struct ClewJoined ClewJoined;

/* NULL if the bundle has none that can be read. */
ClewJoined *clew_joined_open(const char *bundle);
void clew_joined_free(ClewJoined *joined);

/* Appends those with a stream. */
void clew_joined_list_ranks(const ClewJoined *joined, GArray *ranks);

/* Any thread may call it. Returns FALSE if the rank has no stream there. */
gboolean clew_joined_find(const ClewJoined *joined, guint32 rank, ClewJoinedRank *found);

/* Writes the file, one rank after another. */
typedef struct {
    FILE *file;
    GArray *entries;
} ClewJoining;

/* `file` is empty. These return FALSE with errno set. */
gboolean clew_joining_begin(ClewJoining *joining, FILE *file, guint32 n_ranks);
gboolean clew_joining_add(ClewJoining *joining, guint32 rank, const ClewJoinedRank *own);
gboolean clew_joining_finish(ClewJoining *joining);
void clew_joining_clear(ClewJoining *joining);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewJoined, clew_joined_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewJoining, clew_joining_clear)
