#include "commands/history/memory.h"

#include "commands/listing.h"

/* The same compile peaks within about a megabyte of itself, as addresses are randomised. */
enum { LEAST_CHANGE_BYTES = 4 << 20, LEAST_CHANGE_PERCENT = 2, SHOWN_UNITS = 5 };

static int64_t highest_peak(const struct selection *state)
{
    int64_t peak_bytes = FIGURE_UNKNOWN;
    for (size_t i = 0; i < state->units.count; i++)
        peak_bytes = max_i64(peak_bytes, state->units.items[i].compile.peak_bytes);
    return peak_bytes;
}

static void add_unit(struct table *table, const struct state_entry *old, const struct state_entry *new)
{
    const int64_t old_bytes = old->compile.peak_bytes;
    const int64_t new_bytes = new->compile.peak_bytes;
    const int64_t size = llabs(new_bytes - old_bytes);
    if (old_bytes != FIGURE_UNKNOWN && new_bytes != FIGURE_UNKNOWN &&
        size >= max_i64(LEAST_CHANGE_BYTES, old_bytes / 100 * LEAST_CHANGE_PERCENT))
        table_row(table,
                  (struct cell[]){cell_percent(new_bytes - old_bytes, old_bytes), cell_integer(old_bytes),
                                  cell_integer(new_bytes), cell_integer(new_bytes - old_bytes),
                                  cell_integer(size), cell_text(new->name)});
}

void memory_add_changes(struct query *query, const struct comparison *comparison,
                        const struct selection states[SIDE_COUNT], int64_t limit)
{
    static const struct column columns[] = {{"delta_percent", "change", COLUMN_PERCENT_CHANGE},
                                            {"old_peak_bytes", "before", COLUMN_BYTES},
                                            {"new_peak_bytes", "after", COLUMN_BYTES},
                                            {"delta_bytes", NULL, COLUMN_BYTES},
                                            {"distance_bytes", NULL, COLUMN_BYTES},
                                            {"name", "unit", COLUMN_PATH}};

    reply_fact(query->reply, "old_peak_bytes", cell_known(highest_peak(&states[OLD])));
    reply_fact(query->reply, "new_peak_bytes", cell_known(highest_peak(&states[NEW])));
    struct table *table = reply_table(query->reply, "memory", "Peak memory", columns, COUNT_OF(columns));
    for (size_t i = 0; i < comparison->changed.count; i++) {
        const struct state_entry *const *entries = comparison->changed.items[i].entries;
        if (entries[OLD] && entries[NEW])
            add_unit(table, entries[OLD], entries[NEW]);
    }
    listing_apply(
        query, table,
        &(struct listing){.sort = "distance_bytes", .limit = limit ? limit : SHOWN_UNITS, .name = "name"});
}
