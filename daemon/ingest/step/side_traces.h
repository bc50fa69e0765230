/* The traces that one step writes beside that of its output: of a module interface's front end, and of each
 * GPU target. They are part of the unit's compile, and no units themselves. */
#pragma once

#include "ingest/step/units.h"

/* Whether the name is one that clang gives the trace of a GPU target. */
bool side_trace_is_of_device(const char *path);
/* Whether the trace, which has no back end, is of the module that some listed command writes beside its
 * object. */
bool side_trace_is_of_module(struct units *units, const char *path);
/* The files that may be the side traces of `trace`, newest first. `flags` may be NULL. All belongs to
 * `arena`. */
struct strings side_traces_find(struct units *units, const struct unit *unit, const char *trace,
                                const char *directory, const char *flags, struct arena *arena);
/* Which job of the step has no trace among those that were joined. */
enum untraced_job side_traces_missing(struct units *units, const struct unit *unit,
                                      const struct compile *compile, const char *flags);
