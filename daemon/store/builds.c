#include "store/builds.h"

#include "store/sql.h"

void store_put_build(struct store *store, struct build *build)
{
    sql_run(store, SQL_PUT_BUILD, NO_SPAN_KIND,
            VALUES(as_integer(build->id), as_integer(build->stage), as_integer(build->origin),
                   as_integer(build->began_us), as_integer(build->ended_us), as_text(build->machine),
                   as_integer(build->compiles), as_integer(build->compiled_us), as_integer(build->units),
                   as_integer(build->gaps), as_integer(build->total_us), as_integer(build->frontend_us),
                   as_integer(build->backend_us), as_integer(build->link_us), as_integer(build->outdated),
                   as_integer(build->content), as_integer(build->setup), as_text(build->commit),
                   as_text(build->subject), as_text(build->branch), as_integer(build->is_dirty)));
    if (!build->id)
        build->id = sqlite3_last_insert_rowid(store->db);
}

static struct build read_build(struct cursor *row, struct arena *arena)
{
    struct build build = {.id = cursor_integer(row)};
    build.stage = cursor_id(row);
    build.origin = cursor_id(row);
    build.began_us = cursor_integer(row);
    build.ended_us = cursor_integer(row);
    build.machine = cursor_required_copy(row, arena);
    build.compiles = cursor_integer(row);
    build.compiled_us = cursor_integer(row);
    build.units = cursor_integer(row);
    build.gaps = cursor_integer(row);
    build.total_us = cursor_integer(row);
    build.frontend_us = cursor_integer(row);
    build.backend_us = cursor_integer(row);
    build.link_us = cursor_integer(row);
    build.outdated = cursor_integer(row);
    build.content = cursor_integer(row);
    build.setup = cursor_integer(row);
    build.commit = cursor_copy(row, arena);
    build.subject = cursor_copy(row, arena);
    build.branch = cursor_copy(row, arena);
    build.is_dirty = cursor_integer(row);
    return build;
}

struct builds store_builds(struct store *store, int64_t newest, int64_t limit, struct arena *arena)
{
    struct builds builds = {0};
    struct cursor rows =
        sql_select(store, SQL_BUILDS_UP_TO, NO_SPAN_KIND, VALUES(as_integer(newest), as_integer(limit)));
    while (cursor_next(&rows))
        VECTOR_PUSH(&builds, read_build(&rows, arena));
    arena_adopt(arena, builds.items);
    return builds;
}

struct build store_latest_build(struct store *store, int64_t newest, struct arena *arena)
{
    const struct builds builds = store_builds(store, newest, 1, arena);
    return builds.count ? builds.items[0] : (struct build){0};
}

void store_put_label(struct store *store, const char *name, int64_t build)
{
    sql_run(store, SQL_PUT_LABEL, NO_SPAN_KIND, VALUES(as_text(name), as_integer(build)));
}

struct labels store_labels(struct store *store, struct arena *arena)
{
    struct labels labels = {0};
    struct cursor rows = sql_select(store, SQL_LABELS, NO_SPAN_KIND, NO_VALUES);
    while (cursor_next(&rows)) {
        const char *name = cursor_required_copy(&rows, arena);
        VECTOR_PUSH(&labels, (struct label){name, cursor_integer(&rows)});
    }
    arena_adopt(arena, labels.items);
    return labels;
}
