#include "buildtally/format.h"
#include "commands/handlers.h"
#include "commands/history/build_range.h"
#include "commands/listing.h"

static const char *labels_of(struct query *query, const struct labels *labels, int64_t build)
{
    const char *text = NULL;
    for (size_t i = 0; i < labels->count; i++)
        if (labels->items[i].build == build)
            text = text ? arena_format(query->arena, "%s, %s", text, labels->items[i].name)
                        : labels->items[i].name;
    return text;
}

static const char *describe_commit(struct query *query, const struct build *build)
{
    if (build->stage == BUILD_OPEN)
        return build->compiles ? "building" : "unfinished";
    return build->commit
               ? arena_format(query->arena, "%.7s%s", build->commit, build->is_dirty ? " + edits" : "")
               : "unknown";
}

bool query_log(struct query *query)
{
    static const struct column columns[] = {
        {"build", NULL, COLUMN_NUMBER},       {NULL, "build", COLUMN_TEXT},
        {"ended_us", "when", COLUMN_DATE},    {"compiles", "compiles", COLUMN_COUNT},
        {"compiled_us", "took", COLUMN_TIME}, {"units", NULL, COLUMN_COUNT},
        {"total_us", "project", COLUMN_TIME}, {"unbuilt", "unbuilt", COLUMN_COUNT},
        {"commit", NULL, COLUMN_TEXT},        {"dirty", NULL, COLUMN_FLAG},
        {NULL, "commit", COLUMN_TEXT},        {"branch", "branch", COLUMN_TEXT},
        {"labels", "label", COLUMN_TEXT},     {"machine", NULL, COLUMN_TEXT},
        {"subject", "subject", COLUMN_TEXT},
    };
    struct build_range range;
    if (!build_range_find(query, selection_options_of(query->request), &range))
        return false;
    const struct labels labels = store_labels(range.database->store, query->arena);
    const size_t shown =
        (size_t)min_i64((int64_t)range.builds.count, row_limit(row_options_of(query->request), DEFAULT_ROWS));
    struct table *table = reply_table(query->reply, "rows", NULL, columns, COUNT_OF(columns));
    for (size_t i = 0; i < shown; i++) {
        const struct build *build = &range.builds.items[i];
        const int64_t unbuilt = build->gaps + build->outdated;
        table_row(table,
                  (struct cell[]){cell_integer(build->id),
                                  cell_text(arena_format(query->arena, "@%lld", (long long)build->id)),
                                  cell_integer(build->ended_us), cell_integer(build->compiles),
                                  cell_integer(build->compiled_us), cell_integer(build->units),
                                  cell_integer(build->total_us),
                                  unbuilt ? cell_integer(unbuilt) : cell_null(), cell_text(build->commit),
                                  build->commit ? cell_integer(build->is_dirty) : cell_null(),
                                  cell_text(describe_commit(query, build)), cell_text(build->branch),
                                  cell_text(labels_of(query, &labels, build->id)), cell_text(build->machine),
                                  cell_text(build->subject)});
    }
    if (shown < range.builds.count)
        reply_say(query->reply, BLOCK_TEXT, "%s; `-n 0` lists all",
                  format_plural((int64_t)(range.builds.count - shown), "earlier build").text);
    return true;
}
