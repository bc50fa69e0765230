/* What the build system means to compile, from the compile database and CMake's cache. */
#pragma once

#include "base/map.h"
#include "buildtally/environment.h"
#include "buildtally/error.h"
#include "formats/command/compile_db.h"

struct command_entry {
    const char *trace, *output; /* In the build directory. */
    const char *directory;      /* The compiler's working directory. */
    const char *source;         /* As spelled, from there. */
    const char *flags;          /* Units with equal flags share the pointer. */
    bool has_time_trace;
    uint64_t flags_digest;
    uint64_t configuration;   /* A digest; 0 where the directory has only one. */
    bool is_generated;        /* The build runs this very command. A list that Bear wrote may be old. */
    bool traces_elsewhere;    /* Outside the directory; `trace` is then only its name. */
    const char *shared_trace; /* The file that it writes, if others do too; `trace` is then only its name. */
};

/* A zeroed one is empty. A text that is not known is NULL. */
struct compile_commands {
    struct arena arena;
    VECTOR(struct arena) inner_arenas; /* Of the trees that were added. */
    VECTOR(struct command_entry) entries;
    int64_t with_flag, with_bare_flag; /* How many have -ftime-trace, and in the form that ccache refuses. */
    bool has_shared_traces;
    struct strings stat_reports; /* The files that -fproc-stat-report names, where they are now. */
    int64_t written_us;
    const char *origin; /* The build directory as its own files name it. */
    const char *cmake_source;
    const char *compiler, *launcher;
    const char *problem; /* Why the compile database could not be read. */
};

/* Changes whenever one of the files that they are read from does. */
int64_t compile_commands_signature(const char *directory);
/* Replaces `commands`. Files that are missing or damaged only leave facts out. */
void compile_commands_read(struct compile_commands *commands, const char *directory,
                           struct environment environment);
/* Adds those of the build tree in `folder` of `directory`. Returns when they were written; 0 if it has none.
 */
int64_t compile_commands_add_tree(struct compile_commands *commands, const char *directory,
                                  const char *folder, struct environment environment);
void compile_commands_release(struct compile_commands *commands);
/* Only the directory of the top CMakeLists.txt, or NULL. */
const char *compile_commands_cmake_source(const char *directory, struct arena *arena);

/* From compile_commands.json, or else from ninja. Fails with ERROR_MISSING when there is neither. */
bool compile_commands_visit(const char *directory, struct environment environment, compile_db_visitor visit,
                            void *context, int64_t *written_us, struct error *err);
/* From ninja alone, which also knows what was in the response files that it has deleted. */
bool compile_commands_visit_ninja(const char *directory, struct environment environment,
                                  compile_db_visitor visit, void *context, int64_t *written_us,
                                  struct error *err);
