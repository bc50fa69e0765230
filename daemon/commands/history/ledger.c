#include "commands/history/ledger.h"

#include "commands/listing.h"
#include "store/versions.h"

/* Reasons are numbered after these by their file. */
enum reason { REASON_FIRST, REASON_FLAGS, REASON_NONE, REASON_UNKNOWN, REASON_FIRST_FILE };

struct blame {
    int64_t total_us, compiles;
};

struct ledger {
    struct store *store;
    struct ids files; /* By version. */
    struct ids had;   /* By file: its version in the compile before. */
    struct ids versions, before, reasons;
    VECTOR(struct blame) blames;
};

static uint32_t file_of(const struct ledger *ledger, uint32_t version)
{
    return version < ledger->files.count ? ledger->files.items[version] : 0;
}

/* A file that is new to the unit came in through an edited one, so only those that it had count. */
static void list_edits(struct ledger *ledger, const struct compile *previous, const struct compile *compile)
{
    store_set(ledger->store, previous->inputs, &ledger->before);
    store_set(ledger->store, compile->inputs, &ledger->versions);
    for (size_t i = 0; i < ledger->before.count; i++) {
        const uint32_t file = file_of(ledger, ledger->before.items[i]);
        VECTOR_EXTEND(&ledger->had, (size_t)file + 1);
        ledger->had.items[file] = ledger->before.items[i];
    }
    for (size_t i = 0; i < ledger->versions.count; i++) {
        const uint32_t file = file_of(ledger, ledger->versions.items[i]);
        if (file < ledger->had.count && ledger->had.items[file] &&
            ledger->had.items[file] != ledger->versions.items[i])
            VECTOR_PUSH(&ledger->reasons, REASON_FIRST_FILE + file);
    }
    for (size_t i = 0; i < ledger->before.count; i++)
        ledger->had.items[file_of(ledger, ledger->before.items[i])] = 0;
}

static void blame_compile(struct ledger *ledger, const struct compile *compile)
{
    struct compile previous;
    ledger->reasons.count = 0;
    if (!store_compile_before(ledger->store, compile, &previous))
        VECTOR_PUSH(&ledger->reasons, REASON_FIRST);
    else if (previous.flags != compile->flags)
        VECTOR_PUSH(&ledger->reasons, REASON_FLAGS);
    else if (!previous.inputs || !compile->inputs)
        VECTOR_PUSH(&ledger->reasons, REASON_UNKNOWN);
    else if (previous.inputs != compile->inputs)
        list_edits(ledger, &previous, compile);
    if (!ledger->reasons.count)
        VECTOR_PUSH(&ledger->reasons, REASON_NONE);
    const int64_t count = (int64_t)ledger->reasons.count;
    for (int64_t i = 0; i < count; i++) {
        VECTOR_EXTEND(&ledger->blames, (size_t)ledger->reasons.items[i] + 1);
        struct blame *blame = &ledger->blames.items[ledger->reasons.items[i]];
        blame->total_us += compile->total_us / count + (i < compile->total_us % count);
        blame->compiles++;
    }
}

void ledger_add_edits(struct query *query, const struct selection *selection, int64_t limit)
{
    static const char *const reasons[REASON_FIRST_FILE] = {"(first compiles)", "(changed flags)",
                                                           "(no edit: a clean build, or a touched file)",
                                                           "(not known: no dependency information)"};
    static const struct column columns[] = {{"total_us", "time", COLUMN_TIME},
                                            {"share_percent", "share", COLUMN_SHARE},
                                            {"compiles", "compiles", COLUMN_COUNT},
                                            {"name", "edited file", COLUMN_PATH}};
    struct ledger ledger = {.store = selection->database->store,
                            .files = store_version_files(selection->database->store, query->arena)};
    for (size_t i = 0; i < selection->units.count; i++)
        blame_compile(&ledger, &selection->units.items[i].compile);
    struct table *table =
        reply_table(query->reply, "edits", "What set these compiles off", columns, COUNT_OF(columns));
    for (uint32_t reason = 0; reason < ledger.blames.count; reason++) {
        const struct blame *blame = &ledger.blames.items[reason];
        if (blame->compiles)
            table_row(table,
                      (struct cell[]){
                          cell_integer(blame->total_us), cell_percent(blame->total_us, selection->total_us),
                          cell_integer(blame->compiles),
                          cell_text(reason < REASON_FIRST_FILE
                                        ? reasons[reason]
                                        : database_name(selection->database, SPAN_HEADER,
                                                        reason - REASON_FIRST_FILE, query->arena))});
    }
    listing_apply(query, table,
                  &(struct listing){"total_us", limit, "name", "file",
                                    (const char *const[]){"total_us", NULL}, selection->total_us});
    free(ledger.had.items);
    free(ledger.versions.items);
    free(ledger.before.items);
    free(ledger.reasons.items);
    free(ledger.blames.items);
}
