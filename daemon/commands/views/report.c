/* `report`: one HTML page that holds its style, its script, and the data that it draws. */
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/advice/advise.h"
#include "commands/advice/includes.h"
#include "commands/advice/timeline.h"
#include "commands/costs/rankings.h"
#include "commands/costs/summary.h"
#include "commands/handlers.h"
#include "commands/history/diff.h"
#include "commands/history/trend.h"
#include "commands/views/frame_names.h"
#include "commands/views/helper_thread.h"
#include "commands/views/output.h"
#include "commands/views/report_breakdowns.h"
#include "commands/views/report_flames.h"
#include "embedded_page_markup.h"
#include "embedded_page_script.h"
#include "embedded_page_style.h"

enum {
    SUMMARY_ROWS = 8,
    TREND_COMMITS = 100,
    /* Finding the lines that keep a header in reads every unit, so a large build gets none. */
    MOST_UNITS_FOR_LINES = 6500,
    HEADERS_WITH_LINES = 50,
    LINES_OF_HEADER = 8,
};

/* The page describes one selection, and may add a diff. */
struct report_options {
    struct selection_options selection;
    const char *old, *new; /* REFs, or NULL. */
    int64_t ranking_rows;  /* 0 for the usual. */
};

struct page {
    struct query *query;
    const struct report_options *wanted;
    struct selection selection;
    struct blocks blocks;
    struct report_list lists[LIST_COUNT];
};

/* Fills an answer that the page gets as it is. */
typedef bool (*view_writer)(struct query *query, struct selection *selection, struct page *page);

static bool write_summary(struct query *query, struct selection *selection, struct page *page)
{
    const int64_t limit = page->wanted->ranking_rows;
    summary_reply(query, selection,
                  (struct summary_options){.limit = limit ? min_i64(limit, SUMMARY_ROWS) : SUMMARY_ROWS});
    return true;
}

static bool write_advice(struct query *query, struct selection *selection, struct page *page)
{
    (void)page;
    return advise_reply(query, selection, (struct row_options){0});
}

static bool write_project_headers(struct query *query, struct selection *selection, struct page *page)
{
    struct report_list *headers = &page->lists[LIST_HEADERS];
    const struct ranking_options wanted = {SPAN_HEADER, GROUP_NONE, .only_project = true,
                                           .rows.limit = (int64_t)headers->slowest.count};
    struct ranking shown;
    const bool ok = rankings_reply(query, selection, &wanted, &shown);
    for (size_t i = 0; i < shown.rows.count; i++)
        report_list_keep(headers, shown.rows.items[i].key);
    reply_fact(query->reply, "count", cell_integer(shown.count));
    return ok;
}

static bool write_passes(struct query *query, struct selection *selection, struct page *page)
{
    (void)page;
    struct ranking shown;
    return rankings_reply(query, selection,
                          &(struct ranking_options){SPAN_PASS, GROUP_NONE, .rows.limit = ALL_ROWS}, &shown);
}

static bool write_timeline(struct query *query, struct selection *selection, struct page *page)
{
    (void)page;
    return timeline_reply(query, selection, (struct row_options){.limit = ALL_ROWS});
}

static bool write_trend(struct query *query, struct selection *selection, struct page *page)
{
    (void)selection;
    struct trend_options trend = {.selection = page->wanted->selection, .limit = TREND_COMMITS};
    trend.selection.filter = (struct unit_filter){0};
    const bool ok = trend_reply(query, &trend);
    const struct table *table = reply_find_table(query->reply, "rows");
    if (table && table_row_count(table) == TREND_COMMITS)
        reply_say(
            query->reply, BLOCK_NOTE,
            "these are the last %d commits that were built; `buildtally trend -n 0` has any before them",
            TREND_COMMITS);
    return ok;
}

static bool write_diff(struct query *query, struct selection *selection, struct page *page)
{
    (void)selection;
    const struct report_options *wanted = page->wanted;
    return diff_reply(
        query, &(struct diff_options){wanted->old, wanted->new, wanted->selection.filter, .limit = ALL_ROWS});
}

/* A view that cannot be had shows why. */
static void finish_view(struct page *page, const char *id, struct answer *answer, bool ok)
{
    blocks_add_answer(&page->blocks, "{\"reply\":", answer, ok);
    blocks_finish(&page->blocks, "}", id);
    reply_release(&answer->reply);
}

/* Each has a selection of its own, since some commands change theirs. */
static void add_view(struct page *page, const char *id, view_writer write)
{
    struct answer answer;
    struct selection selection;
    answer_begin(&answer, page->query);
    finish_view(page, id, &answer,
                selection_make(&answer.query, page->wanted->selection, &selection) &&
                    write(&answer.query, &selection, page));
}

/* A ranking leaves the selection as it is. */
static void add_ranking_view(struct page *page, const char *id, view_writer write)
{
    struct answer answer;
    answer_begin(&answer, page->query);
    finish_view(page, id, &answer, write(&answer.query, &page->selection, page));
}

static void add_including_lines(struct page *page)
{
    const struct ids *slowest = &page->lists[LIST_HEADERS].slowest;
    const size_t count = page->selection.count > MOST_UNITS_FOR_LINES
                             ? 0
                             : (size_t)min_i64((int64_t)slowest->count, HEADERS_WITH_LINES);
    struct answer *answers = arena_alloc(page->query->arena, count, sizeof *answers);
    struct header_query headers[HEADERS_WITH_LINES];
    for (size_t i = 0; i < count; i++) {
        answer_begin(&answers[i], page->query);
        headers[i] = (struct header_query){slowest->items[i], &answers[i].query};
    }
    show_including_lines_of_each(&page->selection, headers, count, LINES_OF_HEADER);
    buffer_add_text(&page->blocks.json, "{");
    for (size_t i = 0; i < count; i++) {
        blocks_add_integer(&page->blocks, i ? ",\"" : "\"", headers[i].header);
        blocks_add_answer(&page->blocks, "\":", &answers[i], true);
    }
    for (size_t i = 0; i < count; i++)
        reply_release(&answers[i].reply);
    blocks_finish(&page->blocks, "}", "including-lines");
}

static void add_about(struct page *page)
{
    const struct selection *selection = &page->selection;
    struct blocks *blocks = &page->blocks;
    const struct ref latest = ref_latest(page->query, selection->database,
                                         selection->source == ENTRIES_SINCE ? BUILD_NOW : selection->when);
    const bool is_partial = unit_filter_is_set(selection->filter) || selection->source == ENTRIES_SINCE;
    blocks_add_text(blocks, "{\"version\":", BUILDTALLY_VERSION);
    blocks_add_integer(blocks, ",\"built_us\":", latest.build.ended_us);
    blocks_add_text(blocks, ",\"title\":", output_title(page->query, selection));
    blocks_add_text(blocks, ",\"build\":", ref_describe(page->query, &latest));
    buffer_format(&blocks->json, ",\"is_partial\":%s", is_partial ? "true" : "false");
    blocks_add_texts(blocks, ",\"phases\":", phase_names, PHASE_COUNT);
    blocks_add_texts(blocks, ",\"kinds\":", frame_kind_names, FRAME_KIND_COUNT);
    blocks_finish(blocks, "}", "about");
}

/* `context` is a page of their own. */
static bool add_rankings(struct query *query, struct selection *selection, void *context)
{
    struct page *page = context;
    page->query = query;
    page->selection = *selection;
    const struct report_units units = report_add_units(&page->blocks, page->query, &page->selection);
    report_lists_open(page->lists, page->query, &page->selection, page->wanted->ranking_rows);
    report_add_breakdowns(&page->blocks, &page->selection, &units, page->lists);
    add_including_lines(page);
    add_ranking_view(page, "headers-project", write_project_headers);
    add_ranking_view(page, "passes", write_passes);
    report_lists_write(page->lists, &page->selection, &page->blocks);
    return true;
}

static void add_views(struct page *page)
{
    add_about(page);
    add_view(page, "summary", write_summary);
    add_view(page, "advice", write_advice);
    add_view(page, "timeline", write_timeline);
    add_view(page, "trend", write_trend);
    if (page->wanted->old)
        add_view(page, "diff", write_diff);
}

/* The flame graphs, the rankings and all else take about as long as each other, so each has a thread. */
static bool put_page(struct page *page, FILE *output)
{
    struct blocks flames = {.home = page->blocks.home};
    struct page rankings = {.wanted = page->wanted, .blocks.home = page->blocks.home};
    struct helper_thread *helpers[] = {
        helper_thread_start(page->query, &page->selection, report_add_flames, &flames),
        helper_thread_start(page->query, &page->selection, add_rankings, &rankings)};
    add_views(page);
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(helpers); i++)
        ok = helper_thread_finish(helpers[i], page->query->err) && ok;
    output_format(output, "%s<style>\n%s</style>\n", embedded_page_markup, embedded_page_style);
    output_put(output, buffer_text(&page->blocks.elements));
    output_put(output, buffer_text(&rankings.blocks.elements));
    output_put(output, buffer_text(&flames.elements));
    output_format(output, "<script>\n'use strict';\n%s</script>\n", embedded_page_script);
    blocks_release(&rankings.blocks);
    blocks_release(&flames);
    return ok;
}

static bool write_report(struct query *query, const struct report_options *wanted)
{
    struct selection selection;
    FILE *output = output_open(query, wanted->selection, &selection);
    if (!output)
        return false;
    struct page page = {query, wanted, selection, .blocks.home = query_home(query)};
    const bool ok = put_page(&page, output);
    blocks_release(&page.blocks);
    struct stat status = {0};
    if (!query_close_output(query, output) || !ok)
        return false;
    (void)file_signature(query->reply->file, &status);
    const int64_t bytes = status.st_size;
    reply_fact(query->reply, "total_us", cell_integer(selection.total_us));
    reply_fact(query->reply, "bytes", cell_integer(bytes));
    reply_say(query->reply, BLOCK_TEXT, "Wrote a report of %s on %s.", format_bytes(bytes).text,
              format_plural(selection.count, selection.source == ENTRIES_OF_STATE ? "unit" : "compile").text);
    return true;
}

bool query_report(struct query *query)
{
    const struct request *request = query->request;
    struct report_options wanted = {selection_options_of(request), request_argument(request, 0),
                                    request_argument(request, 1), row_options_of(request).limit};
    /* A mistyped REF fails the command, whereas anything else that is missing only empties a view. */
    struct ref ref;
    for (size_t i = 0; i < request->argument_count; i++)
        if (!ref_resolve(query, request->arguments[i], &ref))
            return false;
    /* The page describes NEW, unless an option says what to describe. */
    if (!wanted.selection.at && !wanted.selection.build && !wanted.selection.has_since)
        wanted.selection.at = wanted.new;
    wanted.new = wanted.new ? wanted.new : wanted.selection.at;
    return write_report(query, &wanted);
}
