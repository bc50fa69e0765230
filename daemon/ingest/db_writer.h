/* The one writer of units, compiles, states and builds. The caller opens and commits the transaction. */
#pragma once

#include "ingest/lifecycle.h"
#include "ingest/step/units.h"
#include "ingest/totals.h"
#include "ingest/versions.h"
#include "store/builds.h"

/* Zero it, set `store`, then load it. */
struct db_writer {
    struct store *store;
    enum build_origin origin; /* Of what is written from now on. */
    struct build build;       /* The open one; its id is 0 when there is none. */
    bool has_cache_hits;      /* They have changed the open build's state. */
    struct build ended;       /* One whose content is not yet recorded; else its id is 0. */
    int64_t last_built_us;    /* When the newest compile began. */

    struct totals totals;
    int64_t last_unit_id;
    const char *machine;
    struct arena arena;
};

/* Returns true if the latest build has yet to be matched to a commit. */
bool db_writer_load(struct db_writer *writer, const struct units *units);
void db_writer_release(struct db_writer *writer);
struct build_work db_writer_work(const struct db_writer *writer);

/* The open build's id. Opens one if there is none. */
int64_t db_writer_open_build(struct db_writer *writer);
/* Gives the unit its id, if it has none. */
void db_writer_save_unit(struct db_writer *writer, struct unit *unit);
/* Stores `compile`, and makes it the unit's latest. */
void db_writer_add_compile(struct db_writer *writer, struct unit *unit, struct compile *compile,
                           const struct packed *packed);
/* Stores each unit's status, the running totals, the open build's sums and the layout. */
void db_writer_put_state(struct db_writer *writer, struct units *units);
/* Commits the compiles so far and leaves the old state, so that an interrupted scan can resume. */
void db_writer_commit_compiles(struct db_writer *writer, const struct layout *layout);
/* `log_written_us` is when the build tool last wrote its log, or 0. */
void db_writer_end_build(struct db_writer *writer, int64_t log_written_us);
/* Stores which file versions the ended build's state was made from. Call it before that state changes. */
void db_writer_record_content(struct db_writer *writer, const struct units *units, struct versions *versions);
