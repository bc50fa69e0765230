/* The units of one build directory, in memory. */
#pragma once

#include "base/index.h"
#include "ingest/names.h"
#include "ingest/project/build_files.h"

/* An object counts as newer than its trace only beyond this, as copying both can leave them a tick apart. */
enum { STALE_AFTER_NS = 20000000 };

struct unit {
    struct stored_unit stored; /* Its id is 0 until it is stored. */
    struct compile counted;    /* The compile that is in the running totals; the id is 0 for none. */
    enum unit_status status;   /* As last decided. The writer brings `stored.status` in line with it. */
    const struct command_entry *command; /* NULL if the compile commands do not list it. */
    const char *output; /* Relative to the build directory; NULL if it is neither listed nor found. */
    int64_t output_ns;  /* When that was written; 0 if it is not there. */
    bool is_dropped;    /* The build system made it once, and no longer lists it. */
    bool is_optional;   /* It is not built, and nobody has asked for it. */
    bool is_missing;    /* It is not built, though others of its target are. */
    bool has_lost_source;

    /* For an object that a compiler cache may have restored. */
    int64_t hit_checked_ns;     /* The `output_ns` for which the next was worked out. */
    bool has_identical_compile; /* `stored.compile` had the same inputs and flags as the object. */
    bool is_restored;           /* `stored.compile` stands for the object, though its trace is gone. */

    bool needs_check; /* Its output or its command may have changed. */
    bool is_unsaved, is_compile_unsaved;
};

/* Zero it, then set the first two fields. */
struct units {
    struct build_files *files;
    struct names *names;

    struct unit **items;
    size_t count, capacity;
    struct map by_trace, by_output_stem;
    struct arena arena;
    bool has_new_sources;    /* The source root may have to be chosen again. */
    bool depends_on_sources; /* Deleting a source would change a status, and no event would tell of it. */
};

void units_load(struct units *units);
/* `trace` is relative to the build directory. */
struct unit *units_find(const struct units *units, const char *trace);
/* Returns the existing one, if there is one. */
struct unit *units_add(struct units *units, const char *trace);
/* Call it whenever the compile commands have been read again. */
void units_take_commands(struct units *units);
void units_note_output(struct units *units, const char *path);
void units_release(struct units *units);

void unit_set_source(struct units *units, struct unit *unit, uint32_t source);
/* Does nothing for NULL. */
void unit_set_target(struct units *units, struct unit *unit, const char *target);
/* Whether its output is newer than its trace. */
bool unit_is_stale(const struct units *units, const struct unit *unit);
