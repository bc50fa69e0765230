#include "store/names.h"

#include "store/sql.h"

uint32_t store_last_name(struct store *store, enum span_kind kind)
{
    return (uint32_t)sql_integer(store, SQL_LAST_NAME, kind, NO_VALUES);
}

const char *store_name(struct store *store, enum span_kind kind, uint32_t id, struct arena *arena)
{
    struct cursor row = sql_select(store, SQL_NAME, kind, VALUES(as_integer(id)));
    const char *name = cursor_next(&row) ? cursor_required_copy(&row, arena) : NULL;
    cursor_close(&row);
    return name;
}

void store_visit_names(struct store *store, enum span_kind kind, uint32_t after, name_visitor visit,
                       void *context)
{
    const uint32_t last = store_last_name(store, kind);
    struct cursor rows = sql_select(store, SQL_NAMES_AFTER, kind, VALUES(as_integer(after)));
    while (cursor_next(&rows)) {
        const uint32_t id = cursor_id(&rows);
        const struct slice name = cursor_required_text(&rows);
        /* Visitors use the id as an index, and SQLite does not check the order of a damaged page. */
        if (id <= after || id > last)
            store_report_damage(store);
        if (!store_failed(store))
            visit(context, id, name);
        after = id;
    }
}

void store_put_name(struct store *store, enum span_kind kind, uint32_t id, struct slice name)
{
    sql_run(store, SQL_PUT_NAME, kind, VALUES(as_integer(id), as_slice(name)));
}

void store_add_names(struct store *store, enum span_kind kind, const struct new_names *names)
{
    struct batch inserts = {store, SQL_ADD_NAME, kind, .rows = 0};
    for (const struct new_name *name = names->items; name < VECTOR_END(names); name++)
        batch_add(&inserts, VALUES(as_integer(name->id), as_slice(name->text)));
    batch_finish(&inserts);
}

int64_t store_names_epoch(struct store *store)
{
    return store_meta_integer(store, "names_epoch");
}

void store_new_names_epoch(struct store *store)
{
    sql_set_random(store, "names_epoch");
}

/* Returns by how much the number of rows changed. */
static int64_t add_total(struct batch *inserts, uint32_t id, const struct figures *change, bool may_exist)
{
    struct store *store = inserts->store;
    const enum span_kind kind = inserts->span_kind;
    if (!change->total_us && !change->self_us && !change->wall_us && !change->count && !change->units)
        return 0;
    const struct value *values =
        VALUES(as_integer(id), as_integer(change->total_us), as_integer(change->self_us),
               as_integer(change->wall_us), as_integer(change->count), as_integer(change->units));
    if (!may_exist || !sql_run(store, SQL_ADD_TO_TOTAL, kind, values)) {
        batch_add(inserts, values);
        return 1;
    }
    return change->units < 0 ? -sql_run(store, SQL_DROP_UNUSED_TOTAL, kind, VALUES(as_integer(id))) : 0;
}

void store_add_totals(struct store *store, struct tally *changes)
{
    if (!changes->touched.count)
        return;
    const enum span_kind kind = changes->span_kind;
    const int64_t last_stored = sql_integer(store, SQL_LAST_TOTAL, kind, NO_VALUES);
    struct span_kind_sums sums = {0};
    struct batch inserts = {store, SQL_INSERT_TOTAL, kind, .rows = 0};
    ids_sort(&changes->touched);
    for (size_t i = 0; i < changes->touched.count; i++) {
        const uint32_t id = changes->touched.items[i];
        if (id) {
            sums.names += add_total(&inserts, id, &changes->rows.items[id], id <= last_stored);
            sums.self_us += changes->rows.items[id].self_us;
        }
    }
    batch_finish(&inserts);
    sql_run(store, SQL_ADD_TO_KIND_SUMS, NO_SPAN_KIND,
            VALUES(as_integer(kind), as_integer(sums.names), as_integer(sums.self_us)));
}

struct span_kind_sums store_span_kind_sums(struct store *store, enum span_kind kind)
{
    struct span_kind_sums sums = {0};
    struct cursor row = sql_select(store, SQL_KIND_SUMS, NO_SPAN_KIND, VALUES(as_integer(kind)));
    while (cursor_next(&row)) {
        sums.names = cursor_integer(&row);
        sums.self_us = cursor_integer(&row);
    }
    return sums;
}

static void visit_totals(struct cursor rows, total_visitor visit, void *context)
{
    while (cursor_next(&rows)) {
        const uint32_t id = cursor_id(&rows);
        struct figures figures = {.total_us = cursor_integer(&rows)};
        figures.self_us = cursor_integer(&rows);
        figures.wall_us = cursor_integer(&rows);
        figures.count = cursor_integer(&rows);
        figures.units = (int32_t)cursor_integer(&rows);
        visit(context, id, &figures);
    }
}

void store_visit_totals(struct store *store, enum span_kind kind, total_visitor visit, void *context)
{
    visit_totals(sql_select(store, SQL_TOTALS, kind, NO_VALUES), visit, context);
}

void store_visit_total(struct store *store, enum span_kind kind, uint32_t id, total_visitor visit,
                       void *context)
{
    visit_totals(sql_select(store, SQL_TOTAL, kind, VALUES(as_integer(id))), visit, context);
}

void store_visit_top_totals(struct store *store, enum span_kind kind, int64_t count, total_visitor visit,
                            void *context)
{
    visit_totals(sql_select(store, SQL_HEAVY_TOTALS, kind, VALUES(as_integer(count))), visit, context);
}
