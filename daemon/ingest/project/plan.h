/* What the build system means to compile, from the compile database and CMake's cache. */
#pragma once

#include "base/map.h"
#include "buildtally/environment.h"
#include "buildtally/error.h"
#include "formats/command/compile_db.h"

struct planned_unit {
    const char *trace, *output; /* In the build directory. */
    const char *directory;      /* The compiler's working directory. */
    const char *source;         /* As spelled, from there. */
    const char *flags;          /* Units with equal flags share the pointer. */
    bool has_time_trace;
    uint64_t flags_digest;
    uint64_t configuration; /* A digest; 0 where the directory has only one. */
};

/* A zeroed plan is empty. A text that is not known is NULL. */
struct plan {
    struct arena arena;
    VECTOR(struct planned_unit) units;
    int64_t with_flag, with_bare_flag; /* How many have -ftime-trace, and in the form that ccache refuses. */
    struct strings stat_reports;       /* The files that -fproc-stat-report names, where they are now. */
    int64_t written_us;
    const char *origin; /* The build directory as its own files name it. */
    const char *cmake_source;
    const char *compiler, *launcher;
    const char *problem; /* Why the compile database could not be read. */
};

/* Changes whenever one of the files that a plan is read from does. */
int64_t plan_signature(const char *directory);
/* Replaces `plan`. Files that are missing or damaged only leave it poorer. */
void plan_read(struct plan *plan, const char *directory, struct environment environment);
void plan_release(struct plan *plan);
/* Only the directory of the top CMakeLists.txt, or NULL. */
const char *plan_cmake_source(const char *directory, struct arena *arena);

/* From compile_commands.json, or else from ninja. Fails with ERROR_MISSING when there is neither. */
bool plan_visit_commands(const char *directory, struct environment environment, compile_db_visitor visit,
                         void *context, int64_t *written_us, struct error *err);
/* From ninja alone, which also knows what was in the response files that it has deleted. */
bool plan_visit_ninja_commands(const char *directory, struct environment environment,
                               compile_db_visitor visit, void *context, int64_t *written_us,
                               struct error *err);
