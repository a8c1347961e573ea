/* libclew: opens a trace of an MPI run, runs statements on it, and reads the results.
 *
 *     cc program.c $(pkg-config --cflags --libs libclew)
 *
 * Text is UTF-8. Text that is returned as `char *`, also through `output` and `error`, is yours to
 * free(); `const char *` belongs to the object that gave it. `output` and `error` may be NULL.
 * After a success, `*error` is NULL.
 *
 * Each object serves one thread at a time, except in libclew_cancel(). Trees and plots are
 * snapshots: later statements do not change them, and they may outlive their session. */
#ifndef LIBCLEW_H
#define LIBCLEW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Of the library that is loaded, such as "1.2.0". */
const char *libclew_version(void);

/* Sessions */

typedef struct LibclewSession LibclewSession;

enum {
    LIBCLEW_JSON = 1 << 0,     /* output is that of `clew query --json` */
    LIBCLEW_CONFINED = 1 << 1, /* scripts include only Clew's patterns, and write no files */
};

/* The exit status that `clew query` would have. */
typedef enum {
    LIBCLEW_FINE = 0,
    LIBCLEW_FAILED = 1, /* a match or assertion did; the statements after it ran too */
    LIBCLEW_ERROR = 2,  /* one statement changed nothing, and those after it did not run */
} LibclewStatus;

/* Opens a trace of any format that Clew reads. Returns NULL on an error. */
LibclewSession *libclew_open(const char *path, unsigned flags, char **error);

/* Like the other functions that free, it takes NULL. */
void libclew_close(LibclewSession *session);

/* `output` gets what the statements print, up to an error if there is one. */
LibclewStatus libclew_run(LibclewSession *session, const char *statements, char **output,
                          char **error);
LibclewStatus libclew_run_file(LibclewSession *session, const char *path, char **output,
                               char **error);

/* Makes the run in progress on another thread end with an error. Without one, it does nothing. */
void libclew_cancel(LibclewSession *session);

/* Trees */

typedef struct LibclewTree LibclewTree;

/* Nodes are numbered from the root in depth-first order. */
typedef uint32_t LibclewNode;

#define LIBCLEW_ROOT ((LibclewNode)0)
#define LIBCLEW_NO_NODE ((LibclewNode)0xffffffff)

/* The tree of a match, or one that the trace holds; the latest if `name` is NULL. A failed match
 * has a tree too, as far as it got. Returns NULL if there is none. */
LibclewTree *libclew_tree_new(LibclewSession *session, const char *name, char **error);
void libclew_tree_free(LibclewTree *tree);
uint32_t libclew_tree_size(const LibclewTree *tree);

/* These return LIBCLEW_NO_NODE where there is none, and for a node that the tree lacks. */
LibclewNode libclew_node_parent(const LibclewTree *tree, LibclewNode node);
LibclewNode libclew_node_first_child(const LibclewTree *tree, LibclewNode node);
LibclewNode libclew_node_next_sibling(const LibclewTree *tree, LibclewNode node);

/* "proc", and "run/step[2]/proc[7]". NULL for a node that the tree lacks. */
const char *libclew_node_name(const LibclewTree *tree, LibclewNode node);
char *libclew_node_path(const LibclewTree *tree, LibclewNode node);

/* Values */

typedef struct LibclewValue LibclewValue;

typedef enum {
    LIBCLEW_NIL = 0,
    LIBCLEW_INTEGER = 1,
    LIBCLEW_REAL = 2,
    LIBCLEW_STRING = 3,
    LIBCLEW_NODE = 4,
    LIBCLEW_SET = 5,
    LIBCLEW_LIST = 6,
} LibclewKind;

/* Reads an attribute such as "peer", or any formula such as "sum(bytes(W))", at a node. The value
 * lasts until the next call on this tree. Returns NULL on an error. */
const LibclewValue *libclew_evaluate(LibclewTree *tree, LibclewNode node, const char *formula,
                                     char **error);

/* All of these take NULL as nil. */
LibclewKind libclew_value_kind(const LibclewValue *value);

/* For a value of another kind these give 0, NaN, NULL and LIBCLEW_NO_NODE. A whole real also reads
 * as an integer, and an integer as a real. A node outside `tree` is LIBCLEW_NO_NODE. */
int64_t libclew_value_integer(const LibclewValue *value);
double libclew_value_real(const LibclewValue *value);
const char *libclew_value_string(const LibclewValue *value);
LibclewNode libclew_value_node(const LibclewValue *value, const LibclewTree *tree);

/* The elements of a set or list. As in the language, a single value is a list of one, and nil is
 * an empty one. Past the end, an element is NULL. */
size_t libclew_value_count(const LibclewValue *value);
const LibclewValue *libclew_value_element(const LibclewValue *value, size_t index);

/* As `print` shows it. */
char *libclew_value_to_text(const LibclewValue *value);

/* Plots */

typedef struct LibclewPlot LibclewPlot;
struct _cairo; /* NOLINT(clang-diagnostic-reserved-identifier): cairo_t, without its header */

/* The plots of the session's `show` statements, from the earliest. NULL past the end. */
size_t libclew_count_plots(LibclewSession *session);
LibclewPlot *libclew_plot_new(LibclewSession *session, size_t index);
void libclew_plot_free(LibclewPlot *plot);
const char *libclew_plot_title(const LibclewPlot *plot);

/* Draws from (0, 0) on a cairo context, and leaves its state as it was. */
void libclew_plot_draw(const LibclewPlot *plot, struct _cairo *cr, double width, double height,
                       bool dark);

/* As PNG, SVG or PDF, by the name's ending. The file appears whole or not at all. */
bool libclew_plot_save(const LibclewPlot *plot, const char *path, char **error);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
