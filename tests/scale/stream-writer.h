/* Writes the records of docs/bundle-format.md by hand. */
#pragma once

#include "format/stream-format.h"

#include <glib.h>

typedef struct {
    guint rank;
    GString *stream;
    GString *body; /* of the record that is being written */
} StreamWriter;

/* Writes the header and the process record. */
StreamWriter begin_stream(guint rank, guint n_ranks);

/* Saves the stream in a bundle's folder, and frees it. One with a state record is compressed. */
void end_stream(const StreamWriter *writer, const char *bundle);

void put_numbers(const StreamWriter *writer, const guint64 *numbers, gsize count);
void put_text(const StreamWriter *writer, const char *text);
void end_record(const StreamWriter *writer, ClewRecord type);

#define PUT(writer, ...)                                                                           \
    put_numbers(writer, (const guint64[]){__VA_ARGS__},                                            \
                sizeof((const guint64[]){__VA_ARGS__}) / sizeof(guint64))
#define SIGNED(number) ((number) < 0 ? (guint64)(-2 * (gint64)(number)-1) : 2 * (guint64)(number))
