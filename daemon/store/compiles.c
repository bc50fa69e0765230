#include "store/compiles.h"

#include "store/sql.h"

static void read_compile(struct cursor *row, struct compile *compile)
{
    *compile = (struct compile){.id = cursor_integer(row)};
    if (!compile->id)
        return;
    compile->unit = cursor_integer(row);
    compile->build = cursor_integer(row);
    compile->kind = cursor_id(row);
    compile->role = cursor_id(row);
    compile->fingerprint = cursor_integer(row);
    compile->began_us = cursor_integer(row);
    compile->total_us = cursor_integer(row);
    compile->frontend_us = cursor_integer(row);
    compile->backend_us = cursor_integer(row);
    compile->headers_us = cursor_integer(row);
    compile->templates_us = cursor_integer(row);
    compile->machine_us = cursor_integer(row);
    compile->nesting = cursor_id(row);
    compile->tool = cursor_id(row);
    compile->main_file = cursor_id(row);
    compile->flags = cursor_id(row);
    compile->inputs = cursor_integer(row);
    compile->wall_us = cursor_integer(row);
    compile->cpu_us = cursor_integer(row);
    compile->peak_bytes = cursor_integer(row);
    compile->traces = cursor_id(row);
    compile->untraced_job = cursor_id(row);
    compile->is_recorded = cursor_integer(row);
}

void store_update_compile(struct store *store, const struct compile *compile)
{
    sql_run(store, SQL_PUT_COMPILE, NO_SPAN_KIND,
            VALUES(as_integer(compile->id), as_integer(compile->unit), as_integer(compile->build),
                   as_integer(compile->kind), as_integer(compile->role), as_integer(compile->fingerprint),
                   as_integer(compile->began_us), as_integer(compile->total_us),
                   as_integer(compile->frontend_us), as_integer(compile->backend_us),
                   as_integer(compile->headers_us), as_integer(compile->templates_us),
                   as_integer(compile->machine_us), as_integer(compile->nesting), as_integer(compile->tool),
                   as_integer(compile->main_file), as_integer(compile->flags), as_integer(compile->inputs),
                   as_integer(compile->wall_us), as_integer(compile->cpu_us), as_integer(compile->peak_bytes),
                   as_integer(compile->traces), as_integer(compile->untraced_job),
                   as_integer(compile->is_recorded)));
}

void store_add_compile(struct store *store, struct compile *compile, const struct packed *packed)
{
    const struct slice *values = packed->by_kind;
    compile->id = 0;
    store_update_compile(store, compile);
    compile->id = sqlite3_last_insert_rowid(store->db);
    sql_run(store, SQL_PUT_SPANS, NO_SPAN_KIND,
            VALUES(as_integer(compile->id), as_blob(values[SPAN_HEADER]), as_blob(values[SPAN_TEMPLATE]),
                   as_blob(values[SPAN_FUNCTION]), as_blob(values[SPAN_PASS]), as_blob(values[SPAN_OTHER])));
}

void store_replace_header_spans(struct store *store, int64_t compile, struct slice packed)
{
    sql_run(store, SQL_REPLACE_HEADER_SPANS, NO_SPAN_KIND, VALUES(as_blob(packed), as_integer(compile)));
}

static bool read_first_compile(struct cursor row, struct compile *compile)
{
    const bool is_found = cursor_next(&row);
    if (is_found)
        read_compile(&row, compile);
    cursor_close(&row);
    return is_found;
}

bool store_compile(struct store *store, int64_t id, struct compile *compile)
{
    return read_first_compile(sql_select(store, SQL_COMPILE, NO_SPAN_KIND, VALUES(as_integer(id))), compile);
}

bool store_find_compile(struct store *store, int64_t fingerprint, int64_t unit, struct compile *compile)
{
    bool is_found = false;
    struct cursor rows =
        sql_select(store, SQL_COMPILE_BY_FINGERPRINT, NO_SPAN_KIND, VALUES(as_integer(fingerprint)));
    while (cursor_next(&rows)) {
        struct compile same;
        read_compile(&rows, &same);
        if (!is_found || (same.unit == unit && compile->unit != unit))
            *compile = same;
        is_found = true;
    }
    return is_found;
}

bool store_find_same_inputs(struct store *store, int64_t unit, const struct compile *like,
                            struct compile *compile)
{
    return read_first_compile(
        sql_select(store, SQL_COMPILE_BY_INPUTS, NO_SPAN_KIND,
                   VALUES(as_integer(unit), as_integer(like->inputs), as_integer(like->flags))),
        compile);
}

bool store_compile_before(struct store *store, const struct compile *compile, struct compile *previous)
{
    return read_first_compile(sql_select(store, SQL_COMPILE_BEFORE, NO_SPAN_KIND,
                                         VALUES(as_integer(compile->unit), as_integer(compile->id))),
                              previous);
}

struct slice store_spans(struct store *store, int64_t compile, enum span_kind kind)
{
    struct cursor row = sql_select(store, SQL_SPANS, kind, VALUES(as_integer(compile)));
    if (cursor_next(&row))
        return cursor_blob(&row);
    store_report_damage(store);
    return (struct slice){0};
}

struct packed store_all_spans(struct store *store, int64_t compile)
{
    struct packed packed = {0};
    for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++)
        if (kind != SPAN_PASS)
            packed.by_kind[kind] = store_spans(store, compile, kind);
    return packed;
}

uint32_t store_latest_compiler(struct store *store)
{
    return (uint32_t)sql_integer(store, SQL_LATEST_COMPILER, NO_SPAN_KIND, NO_VALUES);
}

void store_fold(struct store *store, struct tally *tally, const struct compile *compile, int32_t sign)
{
    if (!tally_add(tally, compile, store_spans(store, compile->id, tally->span_kind), sign))
        store_report_damage(store);
}

void store_put_unit(struct store *store, const struct stored_unit *unit)
{
    sql_run(store, SQL_PUT_UNIT, NO_SPAN_KIND,
            VALUES(as_integer(unit->id), as_text(unit->trace), as_integer(unit->source),
                   as_text(unit->target), as_integer(unit->signature), as_integer(unit->written_ns),
                   as_integer(unit->content), as_text(unit->problem), as_integer(unit->compile.id),
                   as_integer((int64_t)unit->flags_digest), as_text(unit->output),
                   as_integer(unit->output_source), as_integer(unit->last_step),
                   as_integer(unit->step_ended_us), as_integer(unit->made_ns)));
}

bool store_has_unit(struct store *store, const char *trace)
{
    return sql_integer(store, SQL_UNIT_BY_TRACE, NO_SPAN_KIND, VALUES(as_text(trace))) != 0;
}

static enum unit_status read_unit_status(struct cursor *row)
{
    return (enum unit_status)min_i64(cursor_id(row), UNIT_NONE);
}

void store_visit_units(struct store *store, unit_visitor visit, void *context)
{
    struct cursor rows = sql_select(store, SQL_UNITS, NO_SPAN_KIND, VALUES(as_integer(UNIT_NONE)));
    while (cursor_next(&rows)) {
        struct stored_unit unit = {.id = cursor_integer(&rows)};
        unit.trace = cursor_required_text(&rows).bytes;
        unit.source = cursor_id(&rows);
        unit.target = cursor_text(&rows).bytes;
        unit.signature = cursor_integer(&rows);
        unit.written_ns = cursor_integer(&rows);
        unit.content = cursor_id(&rows);
        unit.problem = cursor_text(&rows).bytes;
        rows.column++; /* Skips the compile's id, which a later column repeats. */
        unit.flags_digest = (uint64_t)cursor_integer(&rows);
        unit.output = cursor_text(&rows).bytes;
        unit.output_source = cursor_id(&rows);
        unit.last_step = cursor_id(&rows);
        unit.step_ended_us = cursor_integer(&rows);
        unit.made_ns = cursor_integer(&rows);
        unit.status = read_unit_status(&rows);
        unit.counted_compile = cursor_integer(&rows);
        read_compile(&rows, &unit.compile);
        visit(context, &unit);
    }
}

void store_set_unit_status(struct store *store, int64_t unit, int64_t build, enum unit_status status,
                           int64_t compile)
{
    if (!sql_run(store, SQL_DROP_STATUS, NO_SPAN_KIND, VALUES(as_integer(unit), as_integer(build))))
        sql_run(store, SQL_END_STATUS, NO_SPAN_KIND, VALUES(as_integer(unit), as_integer(build)));
    if (status != UNIT_NONE)
        sql_run(store, SQL_BEGIN_STATUS, NO_SPAN_KIND,
                VALUES(as_integer(unit), as_integer(build), as_integer(status), as_integer(compile)));
}

static struct state_entries read_entries(struct cursor rows, struct arena *arena)
{
    struct state_entries entries = {0};
    while (cursor_next(&rows)) {
        struct state_entry entry = {.unit = cursor_integer(&rows)};
        entry.status = read_unit_status(&rows);
        entry.trace = cursor_required_copy(&rows, arena);
        entry.output = cursor_copy(&rows, arena);
        entry.source_id = cursor_id(&rows);
        entry.source = cursor_copy(&rows, arena);
        entry.target = cursor_copy(&rows, arena);
        entry.problem = cursor_copy(&rows, arena);
        read_compile(&rows, &entry.compile);
        VECTOR_PUSH(&entries, entry);
    }
    arena_adopt(arena, entries.items);
    return entries;
}

struct state_entries store_entries(struct store *store, enum entry_source source, int64_t when,
                                   struct arena *arena)
{
    static const enum statement statements[] = {[ENTRIES_OF_STATE] = SQL_STATE,
                                                [ENTRIES_OF_BUILD] = SQL_COMPILES_OF_BUILD,
                                                [ENTRIES_SINCE] = SQL_COMPILES_SINCE};
    return read_entries(sql_select(store, statements[source], NO_SPAN_KIND, VALUES(as_integer(when))), arena);
}

struct state_entries store_changed_entries(struct store *store, int64_t older, int64_t newer,
                                           bool as_they_were, struct arena *arena)
{
    return read_entries(sql_select(store, as_they_were ? SQL_STATE_UNTIL : SQL_STATE_SINCE, NO_SPAN_KIND,
                                   VALUES(as_integer(older), as_integer(newer))),
                        arena);
}
