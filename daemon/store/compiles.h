/* Units, their compiles, and the states that they make up. */
#pragma once

#include "model/build.h"
#include "model/state.h"
#include "model/tally.h"
#include "store/store.h"

/* Stores a new compile and sets its id. */
void store_add_compile(struct store *store, struct compile *compile, const struct packed *packed);
/* Stores the fields that became known after store_add_compile(). */
void store_update_compile(struct store *store, const struct compile *compile);
void store_replace_header_spans(struct store *store, int64_t compile, struct slice packed);
bool store_compile(struct store *store, int64_t id, struct compile *compile);
/* A compile of the same trace, of `unit` if there is one. */
bool store_find_compile(struct store *store, int64_t fingerprint, int64_t unit, struct compile *compile);
/* The unit's latest real compile with the inputs and flags of `like`. */
bool store_find_same_inputs(struct store *store, int64_t unit, const struct compile *like,
                            struct compile *compile);
/* The good compile of the same unit that came before this one. */
bool store_compile_before(struct store *store, const struct compile *compile, struct compile *previous);
/* A compile's packed spans of one kind. They last until the next call for that kind. */
struct slice store_spans(struct store *store, int64_t compile, enum span_kind kind);
/* All kinds but SPAN_PASS, which has records instead of spans. */
struct packed store_all_spans(struct store *store, int64_t compile);
/* The `tool` of the last compile that had a trace; 0 for none. */
uint32_t store_latest_compiler(struct store *store);
/* tally_add() on the stored value. */
void store_fold(struct store *store, struct tally *tally, const struct compile *compile, int32_t sign);

/* Where a fact comes from. A later one overrules an earlier one. The numbers are stored, as are the next. */
enum fact_source { FACT_GUESSED, FACT_FROM_BUILD_FILES, FACT_RECORDED };

/* What is known of the last step that made a unit's output, or tried to. */
enum last_step {
    LAST_STEP_IN_TRACE, /* The file at the unit's `trace` tells, or its absence does. */
    LAST_STEP_KEPT,     /* It is the unit's latest compile, and only the database has it. */
    LAST_STEP_RESTORED, /* A cache had the output, and the latest compile had the same inputs and flags. */
    LAST_STEP_CACHED,   /* A cache had the output, and no such compile is known. */
    LAST_STEP_FAILED,
};

struct stored_unit {
    int64_t id;
    const char *trace;  /* Its unique name: where its trace lies, or would lie if the build wrote one. */
    const char *output; /* Like `trace`, relative to the build directory or absolute; NULL if not known. */
    enum fact_source output_source;
    enum last_step last_step;
    int64_t step_ended_us; /* 0 where only the trace tells. */
    int64_t made_ns;       /* The output's time as that step left it; 0 if not known, or if it left none. */
    uint32_t source;
    const char *target;
    int64_t signature, written_ns; /* Of the file at `trace`, as is the next. */
    enum trace_content content;
    const char *problem;    /* Why the trace is damaged, or why there is none; else NULL. */
    struct compile compile; /* Its latest compile; the id is 0 if there is none. */
    uint64_t flags_digest;  /* Of its flags in the build files at that time; 0 if unknown. */
    /* In the current state. store_set_unit_status() stores these. */
    enum unit_status status;
    int64_t counted_compile;
};

typedef void (*unit_visitor)(void *context, const struct stored_unit *unit);

void store_put_unit(struct store *store, const struct stored_unit *unit);
bool store_has_unit(struct store *store, const char *trace);
void store_visit_units(struct store *store, unit_visitor visit, void *context);
/* From `build` on. */
void store_set_unit_status(struct store *store, int64_t unit, int64_t build, enum unit_status status,
                           int64_t compile);

enum entry_source {
    ENTRIES_OF_STATE, /* As of a build, or of BUILD_NOW. */
    ENTRIES_OF_BUILD,
    ENTRIES_SINCE, /* A time in microseconds. */
};

/* The array and its texts belong to `arena`. */
struct state_entries store_entries(struct store *store, enum entry_source source, int64_t when,
                                   struct arena *arena);
/* Only the units whose status or compile differs between two states, as they are in the older state or in the
 * newer. */
struct state_entries store_changed_entries(struct store *store, int64_t older, int64_t newer,
                                           bool as_they_were, struct arena *arena);
