/* Where the sources of frames lay when their code was built or run. A frame itself has only its
 * file's name, so that traces and exports tell no paths, and stacks compare across hosts. */
#pragma once

#include "base/stacks.h"

typedef struct ClewSourcePaths ClewSourcePaths;

ClewSourcePaths *clew_source_paths_new(void);
ClewSourcePaths *clew_source_paths_ref(const ClewSourcePaths *paths);
void clew_source_paths_unref(ClewSourcePaths *paths);

/* These do nothing if `paths` or `path` is NULL. */
void clew_source_paths_add(ClewSourcePaths *paths, const ClewStackFrame *frame, const char *path);
void clew_source_paths_add_module(ClewSourcePaths *paths, const char *path);

/* The paths with that routine at that line, or NULL. There is seldom more than one. */
const GPtrArray *clew_source_paths_of_frame(const ClewSourcePaths *paths,
                                            const ClewStackFrame *frame);

/* All the paths of files with one name, or NULL. */
const GPtrArray *clew_source_paths_of_name(const ClewSourcePaths *paths, ClewQuark name);

/* The programs and libraries that the frames lay in, without the runtime's. */
const GPtrArray *clew_source_paths_modules(const ClewSourcePaths *paths);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSourcePaths, clew_source_paths_unref)
