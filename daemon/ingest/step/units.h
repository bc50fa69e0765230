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
    int64_t output_ns;                   /* When its output was written; 0 if that is not there. */
    bool is_in_run;      /* The open run has made it, and may yet rewrite or delete its output. */
    bool has_old_inputs; /* As of the end of the last build. */
    bool is_dropped;     /* The build system made it once, and no longer lists it. */
    bool is_optional;    /* It is not built, and nobody has asked for it. */
    bool is_missing;     /* It is not built, though others of its target are. */
    bool has_lost_source;

    /* For an object that a compiler cache may have restored. */
    int64_t hit_checked_ns;     /* The `output_ns` for which the next was worked out. */
    bool has_identical_compile; /* `stored.compile` had the same inputs and flags as the object. */
    bool is_restored;           /* `stored.compile` stands for the object, though its trace is gone. */

    bool needs_check;    /* Its output or its command may have changed. */
    bool has_new_output; /* That has been checked, and its compile may have new facts. */
    bool is_unsaved, is_compile_unsaved;
};

/* Zero it, then set the first two fields. */
struct units {
    struct build_files *files;
    struct names *names;

    struct unit **items;
    size_t count, capacity;
    struct map by_trace, by_output, by_output_stem;
    struct arena arena;
    bool has_device_traces;  /* Some file is named as the trace of a GPU target. */
    bool has_new_sources;    /* The source root may have to be chosen again. */
    bool depends_on_sources; /* A file that no event tells of, such as a source, may change a status. */
};

void units_load(struct units *units);
/* `trace` is relative to the build directory. */
struct unit *units_find(const struct units *units, const char *trace);
/* Only by an output that is no guess. */
struct unit *units_find_output(const struct units *units, const char *output);
/* Returns the existing one, if there is one. */
struct unit *units_add(struct units *units, const char *trace);
/* The unit of an output. A new one is named `trace`, unless that is the name of another output's unit. */
struct unit *units_add_output(struct units *units, const char *output, const char *trace);
/* Call it whenever the compile commands have been read again. */
void units_take_commands(struct units *units);
void units_note_output(struct units *units, const char *path);
void units_release(struct units *units);

/* Does nothing if the output that it has comes from a better source. */
void unit_set_output(struct units *units, struct unit *unit, const char *output, enum fact_source source);
void unit_set_problem(struct units *units, struct unit *unit, const char *problem);
void unit_set_source(struct units *units, struct unit *unit, uint32_t source);
/* Does nothing for NULL. */
void unit_set_target(struct units *units, struct unit *unit, const char *target);
/* Takes the output that is there now to be the one that its last step made. */
void unit_accept_output(struct unit *unit);
/* Whether its output is newer than its last known step. */
bool unit_is_stale(const struct units *units, const struct unit *unit);
bool unit_has_old_flags(const struct unit *unit);
/* Whether its output comes from a later step than its latest compile. */
bool unit_is_carried_over(const struct units *units, const struct unit *unit);
/* Whether its latest compile describes its last step, or stands in for it. */
bool unit_has_compile(const struct unit *unit);
