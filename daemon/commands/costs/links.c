#include "buildtally/format.h"
#include "commands/costs/units.h"
#include "commands/coverage.h"
#include "commands/handlers.h"
#include "commands/name_search.h"

static struct table *links_table(struct query *query, const struct selection *selection, const char *pattern)
{
    const struct column columns[] = {
        {"total_us", "elapsed", COLUMN_TIME},
        {"share_percent", "share", COLUMN_SHARE},
        {"backend_us", "back end", COLUMN_TIME},
        {"wall_us", "wall", COLUMN_TIME},
        {"cpu_us", "cpu", COLUMN_TIME},
        {"peak_bytes", "memory", COLUMN_BYTES},
        {"runs", selection->source == ENTRIES_OF_STATE ? NULL : "runs", COLUMN_COUNT},
        {"tool", "tool", COLUMN_TEXT},
        {"target", "target", COLUMN_TEXT},
        {"trace", NULL, COLUMN_PATH},
        {"name", "output", COLUMN_PATH},
    };
    struct table *table = reply_table(query->reply, "rows", NULL, columns, COUNT_OF(columns));
    const struct unit_totals rows = unit_totals_of(&selection->links, UNITS_APART, "", query->arena);
    const struct name_pattern wanted =
        name_pattern_for(query, selection->database, SPAN_HEADER, pattern ? pattern : "");
    for (const struct unit_total *row = rows.items; row < VECTOR_END(&rows); row++) {
        if (!name_pattern_fit(&wanted, row->name))
            continue;
        const char *tool =
            database_name(selection->database, SPAN_OTHER, row->first->compile.tool, query->arena);
        table_row(table,
                  (struct cell[]){
                      cell_integer(row->total_us), cell_percent(row->total_us, selection->link_us),
                      cell_integer(row->backend_us), cell_known(row->wall_us), cell_known(row->cpu_us),
                      cell_known(row->peak_bytes), cell_integer(row->compiles), cell_text(tool),
                      cell_text(row->first->target), cell_text(row->first->trace), cell_text(row->name)});
    }
    return table;
}

/* Returns how many there are. */
static int64_t note_failures(struct query *query, const struct selection *selection)
{
    int64_t count = 0;
    const char *first = NULL;
    for (size_t i = 0; i < selection->left_out.count; i++) {
        const struct state_entry *entry = &selection->left_out.items[i];
        if (entry->status == UNIT_FAILED && text_ends(entry->trace, LINK_TRACE_EXTENSION)) {
            first = first && strcmp(first, entry->name) < 0 ? first : entry->name;
            count++;
        }
    }
    reply_fact(query->reply, "failed", cell_integer(count));
    if (count)
        reply_say(query->reply, BLOCK_NOTE, "%s failed, and %s left out: %s%s",
                  format_plural(count, "link").text, count > 1 ? "are" : "is", first,
                  count > 1 ? ", ..." : "");
    return count;
}

static void explain_none(struct query *query, struct selection *selection, const char *pattern)
{
    if (selection->links.count) {
        reply_say(query->reply, BLOCK_NOTE, "no link has '%s' in its name", pattern);
    } else if (!coverage_explain_empty(query, selection)) {
        reply_say(query->reply, BLOCK_NOTE, "no link was traced%s", selection->description);
        reply_say(query->reply, BLOCK_HINT,
                  "-ftime-trace does not reach the linker; link with -fuse-ld=lld -Wl,--time-trace");
    }
}

bool links_reply(struct query *query, struct selection *selection, const char *pattern,
                 struct row_options rows)
{
    static const char *const summed[] = {"total_us", "backend_us", "wall_us", "cpu_us", "runs", NULL};
    struct table *table = links_table(query, selection, pattern);
    if (!note_failures(query, selection) && !table_row_count(table))
        explain_none(query, selection, pattern);
    if (table_row_count(table) && selection->link_backend_us)
        reply_say(
            query->reply, BLOCK_NOTE,
            "the back end is summed over threads, so it can exceed the elapsed time; 'buildtally functions' "
            "and 'buildtally passes' say where it went");
    return listing_finish(
        query, table, rows,
        (struct listing){"total_us", DEFAULT_ROWS, "name", "link", summed, selection->link_us});
}

bool query_links(struct query *query)
{
    const struct request *request = query->request;
    struct selection selection;
    return selection_make(query, selection_options_of(request), &selection) &&
           links_reply(query, &selection, request_argument(request, 0), row_options_of(request));
}
