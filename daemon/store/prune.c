#include "store/prune.h"

#include "store/file_writes.h"
#include "store/names.h"
#include "store/reports.h"
#include "store/sql.h"
#include "store/steps.h"

struct size {
    int64_t bytes, free_bytes;
};

static struct size measure(struct store *store)
{
    struct size size = {0};
    struct cursor row = sql_select(store, SQL_SIZE, NO_SPAN_KIND, NO_VALUES);
    while (cursor_next(&row)) {
        size.bytes = cursor_integer(&row);
        size.free_bytes = cursor_integer(&row);
    }
    return size;
}

static bool unpack_key(struct pack_reader *reader, bool is_set, uint32_t *key)
{
    struct span span = {0};
    const bool has_more = is_set ? unpack_id(reader, &span.key) : unpack_span(reader, &span);
    *key = span.key;
    return has_more;
}

/* Deletes each name up to number `last` that no packed value or compile refers to. */
static void drop_unmentioned(struct store *store, enum statement values, enum statement drop,
                             enum span_kind kind, uint32_t last)
{
    bool *is_used = memory_zeroed((size_t)last + 1, sizeof *is_used);
    struct cursor rows = sql_select(store, values, kind, NO_VALUES);
    while (cursor_next(&rows)) {
        struct pack_reader reader = unpack_begin(kind, cursor_blob(&rows));
        for (uint32_t key = 0; unpack_key(&reader, values == SQL_ALL_SETS, &key);)
            is_used[key <= last ? key : 0] = true;
        if (unpack_failed(&reader))
            store_report_damage(store);
    }
    rows =
        kind == SPAN_OTHER ? sql_select(store, SQL_OTHER_NAMES_OF_COMPILES, NO_SPAN_KIND, NO_VALUES) : rows;
    while (kind == SPAN_OTHER && cursor_next(&rows)) {
        const uint32_t id = cursor_id(&rows);
        is_used[id <= last ? id : 0] = true;
    }
    for (uint32_t id = 1; id <= last; id++)
        if (!is_used[id])
            sql_run(store, drop, kind, VALUES(as_integer(id)));
    free(is_used);
}

void store_prune_other_names(struct store *store)
{
    drop_unmentioned(store, SQL_ALL_SPANS, SQL_DROP_NAME, SPAN_OTHER, store_last_name(store, SPAN_OTHER));
}

struct pruned store_prune(struct store *store, const struct ids *builds)
{
    struct pruned pruned = {0};
    for (size_t i = 0; i < builds->count; i++)
        sql_run(store, SQL_DROP_BUILD, NO_SPAN_KIND, VALUES(as_integer(builds->items[i])));
    sql_run(store, SQL_DROP_UNUSED_LABELS, NO_SPAN_KIND, NO_VALUES);
    store_prune_reports(store);
    sql_run(store, SQL_DROP_UNUSED_STATUSES, NO_SPAN_KIND, NO_VALUES);
    pruned.compiles = sql_run(store, SQL_DROP_UNUSED_COMPILES, NO_SPAN_KIND, NO_VALUES);
    store_prune_steps(store);
    store_prune_file_writes(store);
    sql_run(store, SQL_DROP_UNUSED_SPANS, NO_SPAN_KIND, NO_VALUES);
    sql_run(store, SQL_DROP_UNUSED_SETS, NO_SPAN_KIND, NO_VALUES);
    drop_unmentioned(store, SQL_ALL_SETS, SQL_DROP_VERSION, NO_SPAN_KIND,
                     (uint32_t)sql_integer(store, SQL_LAST_VERSION, NO_SPAN_KIND, NO_VALUES));
    sql_run(store, SQL_DROP_OBJECT_HASHES, NO_SPAN_KIND, NO_VALUES);
    /* The names of files and passes are kept: they are few, and many rows refer to them. */
    store_prune_other_names(store);
    for (enum span_kind kind = SPAN_TEMPLATE; kind <= SPAN_FUNCTION; kind++)
        drop_unmentioned(store, SQL_ALL_SPANS, SQL_DROP_NAME, kind, store_last_name(store, kind));
    store_new_names_epoch(store);
    pruned.bytes = measure(store).free_bytes;
    return pruned;
}

int64_t store_shrink(struct store *store)
{
    const int64_t bytes = measure(store).bytes;
    sql_execute(store, "VACUUM");
    store_checkpoint(store);
    return bytes - measure(store).bytes;
}
