#include "commands/history/recompile_table.h"

#include "analysis/recompiles.h"
#include "commands/listing.h"
#include "store/file_writes.h"
#include "store/versions.h"

static struct recompiles find_reasons(const struct selection *selection, struct arena *arena)
{
    struct store *store = selection->database->store;
    struct recompiles recompiles = {.files = store_load_version_files(store, arena),
                                    .writes = store_file_writes(store, arena)};
    struct ids old_inputs = {0};
    struct ids new_inputs = {0};
    for (size_t i = 0; i < selection->units.count; i++) {
        const struct compile *compile = &selection->units.items[i].compile;
        struct compile previous = {0};
        if (recompiles_add(&recompiles, store_compile_before(store, compile, &previous) ? &previous : NULL,
                           compile))
            continue;
        store_set(store, previous.inputs, &old_inputs);
        store_set(store, compile->inputs, &new_inputs);
        recompiles_add_edits(&recompiles, &previous, compile, &old_inputs, &new_inputs);
    }
    free(old_inputs.items);
    free(new_inputs.items);
    return recompiles;
}

static void add_row(struct table *table, struct recompile_cost cost, int64_t whole_us, const char *name)
{
    table_row(table,
              (struct cell[]){cell_integer(cost.total_us), cell_percent(cost.total_us, whole_us),
                              cell_integer(cost.compiles),
                              cost.touches ? cell_integer(cost.touches) : cell_null(), cell_text(name)});
}

void recompile_table_add(struct query *query, const struct selection *selection, int64_t limit)
{
    static const char *const reasons[RECOMPILE_REASON_COUNT] = {
        "(first compiles)", "(changed flags)", "(no edit: a clean build, or a touch that was not seen)",
        "(not known: no dependency information)"};
    static const struct column columns[] = {{"total_us", "time", COLUMN_TIME},
                                            {"share_percent", "share", COLUMN_SHARE},
                                            {"compiles", "compiles", COLUMN_COUNT},
                                            {"touches", "only touched", COLUMN_COUNT},
                                            {"name", "edited file", COLUMN_PATH}};
    struct recompiles recompiles = find_reasons(selection, query->arena);
    struct table *table =
        reply_table(query->reply, "edits", "What set these compiles off", columns, COUNT_OF(columns));
    for (size_t reason = 0; reason < RECOMPILE_REASON_COUNT; reason++)
        if (recompiles.by_reason[reason].compiles)
            add_row(table, recompiles.by_reason[reason], selection->total_us, reasons[reason]);
    for (uint32_t file = 0; file < recompiles.by_file.count; file++)
        if (recompiles.by_file.items[file].compiles)
            add_row(table, recompiles.by_file.items[file], selection->total_us,
                    database_name(selection->database, SPAN_HEADER, file, query->arena));
    listing_apply(query, table,
                  &(struct listing){"total_us", limit, "name", "file",
                                    (const char *const[]){"total_us", NULL}, selection->total_us});
    recompiles_release(&recompiles);
}
