/* A harness feeds any bytes to one parser and uses what comes out. It aborts unless the outcome is
 * a sound result or an error with a message. Harnesses write files in the current folder. */
#pragma once

#include "history/history.h"

typedef struct {
    const char *name;
    void (*feed)(const guint8 *bytes, gsize size);
} Harness;

/* Up to one without a name. */
extern const Harness harnesses[];

void feed_script(const guint8 *bytes, gsize size);
void feed_table(const guint8 *bytes, gsize size);
void feed_streams(const guint8 *bytes, gsize size);
void feed_manifest(const guint8 *bytes, gsize size);
void feed_answer(const guint8 *bytes, gsize size);
void feed_pack(const guint8 *bytes, gsize size);
void feed_profile(const guint8 *bytes, gsize size);
void feed_matrix(const guint8 *bytes, gsize size);
void feed_selection(const guint8 *bytes, gsize size);
void feed_stacks(const guint8 *bytes, gsize size);
void feed_archive(const guint8 *bytes, gsize size);
void feed_suppressions(const guint8 *bytes, gsize size);
void feed_config(const guint8 *bytes, gsize size);

/* Asserts that there is either a result or an error that says something. Returns TRUE for a
 * result. */
gboolean is_accepted(gconstpointer result, const GError *error);

/* Checks the links of a history, and does with it what the commands do. */
void exercise_history(const ClewHistory *history);
