/* The insides of struct ingest, for this folder only. */
#pragma once

#include "formats/ninja/ninja_deps.h"
#include "formats/ninja/ninja_log.h"
#include "ingest/ingest.h"
#include "ingest/project/compile_commands.h"
#include "ingest/project/git.h"
#include "ingest/project/link_list.h"
#include "ingest/project/ninja_needs.h"
#include "ingest/totals.h"
#include "ingest/usage.h"
#include "ingest/versions.h"
#include "store/builds.h"
#include "store/layout.h"

#include <sys/types.h>

/* A copy can write an object a tick after its trace. */
enum { STALE_AFTER_NS = 20000000 };

struct unit {
    struct stored_unit stored; /* Its id is 0 until it is stored. */
    struct compile counted;    /* What the running totals hold of it; the id is 0 for nothing. */
    const struct command_entry *plan;
    const char *output; /* In the build directory; NULL where it is neither planned nor found. */
    int64_t output_ns;  /* When that was written; 0 when it is not there. */
    bool is_dropped;    /* The compile database would list it if it still belonged, and does not. */
    bool is_optional;   /* It is not built, and nobody has asked for it. */
    bool is_owed;       /* It is not built, though others of its target are. */
    bool has_lost_source;
    int64_t hit_ns;   /* The `output_ns` for which `has_maker` was worked out. */
    bool has_maker;   /* Its compile had the very inputs of the object that a compiler cache restored. */
    bool is_restored; /* Its compile stands for such an object, though its trace is gone. */
    bool needs_look;  /* Its output or its plan may have changed. */
    bool is_unsaved;
};

/* A file that may be a new trace. */
struct pending_file {
    const char *path;
    int64_t signature; /* As last read; 0 to read it whatever its status says. */
};

struct ingest {
    struct arena arena; /* The texts of units and of the layout. */
    struct store *store;
    struct ingest_progress *progress;
    struct environment environment; /* For git and ninja. It belongs to the caller. */
    const char *ninja;              /* The one that the build files were last read with; NULL for none. */
    struct error failure;           /* From a step that the watcher set off. */

    struct layout layout;
    struct names names;
    struct versions versions;
    struct totals totals;

    VECTOR(struct unit *) units;
    struct map units_by_trace, units_by_output_stem; /* Positions, counted from 1. */
    int64_t last_unit_id;

    VECTOR(struct pending_file) pending;
    struct map pending_by_path;
    struct arena pending_arena;

    struct compile_commands plan;
    int64_t plan_signature;
    struct ninja_needs needs; /* Read when first wanted. */
    const char *last_flags;   /* The plan's flags that were last numbered, and their number. */
    uint32_t last_flags_id;
    struct ninja_deps deps;
    struct ids files_by_node;

    struct ninja_log log;
    int64_t log_signature, log_written_us;
    struct ids inputs;
    struct link_list link_list;
    struct usage usage;

    bool is_stirred;            /* The watcher has reported something that has not been looked at. */
    int64_t unsettled_since_us; /* On the steady clock; 0 when all is committed. */
    int64_t last_news_us, last_built_us;
    int64_t generation;
    bool awaits_inputs, watches_sources, has_new_sources, has_new_log, is_reconfigured;

    struct build build;  /* The open one; its id is 0 when there is none. */
    bool is_scanning;    /* In the first update. */
    pid_t tool;          /* The ninja or make that the open build belongs to, or 0. */
    pid_t ended_tool;    /* The same, if it had exited before the watcher was last drained. */
    bool is_log_closing; /* While the event of ninja closing its log is handled. */
    bool has_hits; /* A compiler cache has changed the open build's state, which is work though no compile. */
    bool has_tool_worked; /* It has closed its log since the last build ended. */
    const char *machine;
    int32_t runs;
    struct build ended; /* One whose content is still to be recorded, which must precede any other change. */
    bool has_unidentified_builds, knows_steering_files;
    bool awaits_git; /* git failed, so builds are left unidentified until a question tries it again. */
    struct ids steering_files;
    uint64_t head_position; /* Tells whether HEAD has moved since it was last followed. */
};

/* units.c: the units in memory. */
void units_load(struct ingest *ingest);
struct unit *units_find(const struct ingest *ingest, const char *trace);
struct unit *units_add(struct ingest *ingest, const char *trace);
void units_note_output(struct ingest *ingest, const char *path);
void units_take_plan(struct ingest *ingest);
void unit_look(struct ingest *ingest, struct unit *unit);
/* Whether its output is newer than its trace. */
bool unit_is_stale(const struct ingest *ingest, const struct unit *unit);
/* Whether the trace lies in a build directory of its own, such as an external project's. */
bool units_is_in_sub_build(const struct ingest *ingest, const char *trace, struct arena *arena);
void unit_set_source(struct ingest *ingest, struct unit *unit, uint32_t source);
void unit_save(struct ingest *ingest, struct unit *unit);
void units_release(struct ingest *ingest);

/* reading.c: pending files, read on all cores. */
void reading_add(struct ingest *ingest, const char *path, enum file_change change);
void reading_run(struct ingest *ingest);

/* surroundings.c: the build system's files, and the roots. */
void surroundings_refresh(struct ingest *ingest);
/* Has the build files read again if that failed, and the environment now has another ninja. */
void surroundings_retry_ninja(struct ingest *ingest);
/* Says whether .ninja_deps had more to tell. */
bool surroundings_refresh_deps(struct ingest *ingest);
void surroundings_settle_roots(struct ingest *ingest);
/* For `status` to tell, unless the file is only missing. */
void surroundings_note_problem(struct ingest *ingest, const struct error *err);

/* attach.c: what becomes known of a compile beside its trace. */
struct place attach_find_place(struct ingest *ingest, const struct unit *unit, const struct draft *draft,
                               struct arena *arena);
/* Says whether `compile` changed. */
bool attach_known(struct ingest *ingest, struct unit *unit, struct compile *compile);

/* links.c: a link's output and target, and whether it still belongs. */
void links_look(struct ingest *ingest, struct unit *unit, struct arena *arena);

/* cache_hits.c: sets `is_restored`, and may bring back an earlier compile. */
void cache_hits_look(struct ingest *ingest, struct unit *unit);

/* generators.c: the keys of the files that configuring and the generators read. Release the result. */
struct map generators_input_keys(struct ingest *ingest);
/* Whether one has run for an edit that was made since the latest build. */
bool generators_took_edit(struct ingest *ingest);
/* Whether one is yet to run for an edit that was made before `build`. */
bool generators_missed_edit(struct ingest *ingest, const struct build *build);

/* optional.c: sets `is_optional` and `is_owed` on every unit. */
void optional_mark(struct ingest *ingest);

/* standing.c: brings the stored state in line with the units. */
void unit_status_settle(struct ingest *ingest);

/* builds.c: where one build ends and the next begins. */
void builds_load(struct ingest *ingest);
/* Opens one if need be. */
struct build *builds_current(struct ingest *ingest);
void builds_count_compile(struct ingest *ingest, const struct compile *compile);
/* Stores the open build with the sums of the present state. */
void builds_store(struct ingest *ingest);
bool builds_tool_is_running(const struct ingest *ingest);
/* Whether the open build's tool has made way for another. Looks for a tool where none is known. */
bool builds_tool_has_changed(struct ingest *ingest, pid_t *new_tool);
bool builds_should_end(const struct ingest *ingest, enum ingest_need need);
void builds_end(struct ingest *ingest);

/* setup.c: what a state was built from. */
bool setup_has_repository(const struct ingest *ingest);
struct repository setup_repository(const struct ingest *ingest);
/* Hashes the files that steer the open build now, as a checkout may follow the moment that it ends. */
void setup_capture(struct ingest *ingest);
/* For the build that has just ended. */
void setup_record_content(struct ingest *ingest);
/* Adds to a build's setup what only the repository's list of files can tell. */
void setup_complete(struct ingest *ingest, struct build *build, const struct git_files *files);

/* identify.c: builds find their commits. */
void identify_builds(struct ingest *ingest);
