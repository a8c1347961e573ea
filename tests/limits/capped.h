/* Every limit that the manual states. Input past one is refused with its place and the cause, or
 * becomes a gap, and input up to it works. `clew` does each under a cap on memory and on processor
 * time, which is far above what it needs and far below what a runaway would take. */
#pragma once

#include "support.h"

enum { USUAL_MEGABYTES = 1000 };

/* `arguments` are split as by a shell. `part` is in what it prints: with status 2, its error. */
void assert_capped(guint megabytes, const char *arguments, int status, const char *part);

static inline void assert_refused(const char *arguments, const char *part) {
    assert_capped(USUAL_MEGABYTES, arguments, 2, part);
}

static inline void assert_prints(const char *arguments, const char *part) {
    assert_capped(USUAL_MEGABYTES, arguments, 0, part);
}

/* Appends `piece` so many times, with each '#' in it as the count so far. Returns `text`. */
GString *append_many(GString *text, const char *piece, guint times);

/* Writes `head`, the pieces as above, and `tail`. */
void write_many(const char *path, const char *head, const char *piece, guint times,
                const char *tail);

/* For a test that would take long under the sanitizer, where its memory cannot be capped anyway. */
void add_heavy_test(const char *path, GTestFunc test);

/* For one that takes seconds and gigabytes. It runs only with -m slow. */
void add_slow_test(const char *path, GTestFunc test);

void add_script_tests(void);
void add_stream_tests(void);
void add_text_file_tests(void);
void add_trace_tests(void);
