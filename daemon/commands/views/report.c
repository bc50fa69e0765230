/* `report`: one HTML page that holds its style, its script, and the answers that it draws. Each answer is a
 * reply as the protocol spells it, in an element of its own, so that the page parses only what it shows. */
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/advice/advise.h"
#include "commands/advice/timeline.h"
#include "commands/costs/rankings.h"
#include "commands/costs/show.h"
#include "commands/costs/summary.h"
#include "commands/costs/units.h"
#include "commands/handlers.h"
#include "commands/history/diff.h"
#include "commands/history/trend.h"
#include "commands/views/flame.h"
#include "commands/views/frame_names.h"
#include "commands/views/helper_thread.h"
#include "commands/views/output.h"
#include "embedded_page_markup.h"
#include "embedded_page_script.h"
#include "embedded_page_style.h"

#include <inttypes.h>

enum {
    PAGE_FRAMES = 12000,
    PAGE_NAME_BYTES = 200,
    /* `show` reads every compile, so the more there are, the fewer rows of each ranking come with it. */
    COMPILES_READ_FOR_DETAILS = 6500,
    MOST_DETAILS = 50,
    RANKING_ROWS = 500,
};

/* What a view is drawn from. The page describes one selection, and may add a diff. */
struct report_options {
    struct selection_options selection;
    const char *old, *new; /* REFs, or NULL. */
    int64_t ranking_rows;
};

/* One answer on its way into the page. */
struct answer {
    struct query query;
    const struct report_options *wanted;
    struct selection selection;
    struct row_options rows;
    struct strings names; /* Of its first rows, which may get a page of their own. */
};

struct view;
typedef bool (*view_writer)(struct answer *answer, const struct view *view);

struct view {
    const char *id; /* What the page asks for. */
    view_writer write;
    int64_t limit; /* 0 for as many as the rankings have. */
    bool has_details;
    enum unit_grouping unit_grouping;
    struct ranking_options ranking;
};

static bool write_summary(struct answer *answer, const struct view *view)
{
    summary_reply(&answer->query, &answer->selection, (struct summary_options){.limit = view->limit});
    return true;
}

static bool write_advice(struct answer *answer, const struct view *view)
{
    (void)view;
    return advise_reply(&answer->query, &answer->selection, answer->rows);
}

static bool write_units(struct answer *answer, const struct view *view)
{
    const struct unit_totals slowest =
        unit_totals_slowest(&answer->selection.units, MOST_DETAILS, answer->query.arena);
    for (size_t i = 0; i < slowest.count; i++)
        VECTOR_PUSH(&answer->names, slowest.items[i].name);
    return units_reply(&answer->query, &answer->selection, view->unit_grouping, NULL, answer->rows);
}

static bool write_ranking(struct answer *answer, const struct view *view)
{
    struct ranking_options wanted = view->ranking;
    struct ranking shown;
    wanted.rows = answer->rows;
    const bool ok = rankings_reply(&answer->query, &answer->selection, &wanted, &shown);
    for (size_t i = 0; i < shown.rows.count; i++)
        VECTOR_PUSH(&answer->names, shown.rows.items[i].name);
    return ok;
}

static bool write_links(struct answer *answer, const struct view *view)
{
    (void)view;
    return links_reply(&answer->query, &answer->selection, NULL, answer->rows);
}

static bool write_timeline(struct answer *answer, const struct view *view)
{
    (void)view;
    return timeline_reply(&answer->query, &answer->selection, answer->rows);
}

static bool write_trend(struct answer *answer, const struct view *view)
{
    struct trend_options trend = {.selection = answer->wanted->selection, .limit = view->limit};
    trend.selection.filter = (struct unit_filter){0};
    return trend_reply(&answer->query, &trend);
}

static bool write_diff(struct answer *answer, const struct view *view)
{
    (void)view;
    const struct report_options *wanted = answer->wanted;
    return diff_reply(&answer->query,
                      &(struct diff_options){wanted->old, wanted->new, wanted->selection.filter,
                                             .limit = answer->rows.limit});
}

/* clang-format off */
#define RANKING(kind, by) write_ranking, .ranking.span_kind = (kind), .ranking.grouping = (by)
static const struct view views[] = {
    {"summary", write_summary, .limit = 8},
    {"advice", write_advice, .limit = 5},
    {"units", write_units, ALL_ROWS, .has_details = true},
    {"units-dir", write_units, .unit_grouping = UNITS_BY_DIRECTORY},
    {"units-target", write_units, .unit_grouping = UNITS_BY_TARGET},
    {"headers", RANKING(SPAN_HEADER, GROUP_NONE), .has_details = true},
    {"headers-project", RANKING(SPAN_HEADER, GROUP_NONE), .ranking.only_project = true, .has_details = true},
    {"headers-dir", RANKING(SPAN_HEADER, GROUP_DIRECTORY)},
    {"templates", RANKING(SPAN_TEMPLATE, GROUP_NONE), .has_details = true},
    {"templates-template", RANKING(SPAN_TEMPLATE, GROUP_TEMPLATE), .has_details = true},
    {"functions", RANKING(SPAN_FUNCTION, GROUP_NONE), .has_details = true},
    {"functions-class", RANKING(SPAN_FUNCTION, GROUP_CLASS)},
    {"passes", RANKING(SPAN_PASS, GROUP_NONE)},
    {"links", write_links, .limit = 0},
    {"timeline", write_timeline, .limit = ALL_ROWS},
    {"trend", write_trend, .limit = 100},
    {"diff", write_diff, .limit = 0},
};
/* clang-format on */

struct page {
    struct query *query;
    const struct report_options *wanted;
    struct selection selection;
    FILE *output;
    size_t details_per_view;
    struct buffer json;    /* The element that is being made. */
    struct buffer details; /* Replies of `show`, with commas between them. */
};

/* Empties `json`. Only `</` and `<!` can end or unsettle a script element, and JSON has a `<` only inside
 * strings. */
static void put_data(FILE *output, const char *id, struct buffer *json)
{
    output_format(output, "<script type=\"application/json\" id=\"data-%s\">", id);
    char *rest = buffer_text(json);
    for (char *bracket = strchr(rest, '<'); bracket; bracket = strchr(bracket + 1, '<')) {
        if (bracket[1] == '/' || bracket[1] == '!') {
            *bracket = '\0';
            output_format(output, "%s\\u003c", rest);
            rest = bracket + 1;
        }
    }
    output_format(output, "%s</script>\n", rest);
    json->count = 0;
}

static void add_details(struct page *page, const struct strings *names)
{
    for (size_t i = 0; i < names->count && i < page->details_per_view; i++) {
        struct reply reply = {0};
        struct error not_shown = {0};
        struct query part = query_for_part(page->query, &reply, &not_shown);
        if (show_reply(&part, &page->selection, names->items[i], (struct row_options){0})) {
            buffer_add_text(&page->details, page->details.count ? "," : "");
            reply_encode(&reply, &page->details);
        }
        reply_release(&reply);
    }
}

/* A view that cannot be had shows why. Each has a selection of its own, since some commands change theirs. */
static void put_view(struct page *page, const struct view *view)
{
    struct reply reply = {0};
    struct error err = {0};
    struct answer answer = {query_for_part(page->query, &reply, &err), page->wanted,
                            .rows.limit = view->limit ? view->limit : page->wanted->ranking_rows};
    if (selection_make(&answer.query, page->wanted->selection, &answer.selection) &&
        view->write(&answer, view))
        reply_encode(&reply, &page->json);
    else
        reply_encode_error(&err, &page->json);
    put_data(page->output, view->id, &page->json);
    if (view->has_details)
        add_details(page, &answer.names);
    free((void *)answer.names.items);
    reply_release(&reply);
}

static void add_strings(struct buffer *json, const char *key, const char *const *texts, size_t count)
{
    buffer_format(json, "\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(json, i ? "," : "");
        json_append_text(json, texts[i]);
    }
    buffer_add_text(json, "]");
}

/* Five numbers for each frame. */
static void add_frames(struct buffer *json, const struct flame *flame)
{
    buffer_format(json, ",\"%s\":[", flame->is_bottom_up ? "bottom-up" : flame_root_names[flame->root]);
    for (size_t i = 0; i < flame->frame_count; i++) {
        const struct flame_frame *frame = &flame->frames[i];
        buffer_format(json, "%s%" PRIu32 ",%d,%" PRIu32 ",%" PRId64 ",%" PRId64, i ? "," : "", frame->depth,
                      (int)frame->kind, frame->name, frame->total_us, frame->self_us);
    }
    buffer_add_text(json, "]");
}

static bool add_flames(struct query *query, struct selection *selection, void *json)
{
    struct flame flames[] = {{.root = ROOT_PHASE, .is_condensed = true},
                             {.root = ROOT_HEADER, .is_condensed = true},
                             {.root = ROOT_DIRECTORY},
                             {.root = ROOT_NAMESPACE, .is_condensed = true},
                             {.root = ROOT_PHASE, .is_bottom_up = true, .is_condensed = true}};
    struct strings names;
    const bool ok = flames_make(query, selection, flames, COUNT_OF(flames),
                                (struct flame_limits){PAGE_FRAMES, PAGE_NAME_BYTES}, &names);
    buffer_add_text(json, "{");
    add_strings(json, "names", names.items, names.count);
    for (size_t i = 0; i < COUNT_OF(flames); i++)
        add_frames(json, &flames[i]);
    buffer_add_text(json, "}");
    return ok;
}

static void put_about(struct page *page)
{
    const struct selection *selection = &page->selection;
    const struct ref latest = ref_latest(page->query, selection->database,
                                         selection->source == ENTRIES_SINCE ? BUILD_NOW : selection->when);
    buffer_format(&page->json, "{\"version\":\"" BUILDTALLY_VERSION "\",\"built_us\":%" PRId64 ",\"title\":",
                  latest.build.ended_us);
    json_append_text(&page->json, output_title(page->query, selection));
    buffer_add_text(&page->json, ",\"build\":");
    json_append_text(&page->json, ref_describe(page->query, &latest));
    buffer_format(&page->json, ",\"is_partial\":%s,",
                  unit_filter_is_set(selection->filter) || selection->source == ENTRIES_SINCE ? "true"
                                                                                              : "false");
    add_strings(&page->json, "phases", phase_names, PHASE_COUNT);
    buffer_add_text(&page->json, ",");
    add_strings(&page->json, "kinds", frame_kind_names, FRAME_KIND_COUNT);
    buffer_add_text(&page->json, "}");
    put_data(page->output, "about", &page->json);
}

static void put_views(struct page *page)
{
    for (const struct view *view = views; view < views + COUNT_OF(views); view++)
        if ((view->write != write_links || page->selection.links.count) &&
            (view->write != write_diff || page->wanted->old))
            put_view(page, view);
    buffer_format(&page->json, "[%s]", buffer_text(&page->details));
    put_data(page->output, "details", &page->json);
}

/* The flame graphs take longer than all else together, and begin on one core. */
static bool put_page(struct page *page)
{
    struct buffer flames = {0};
    struct helper_thread *helper = helper_thread_start(page->query, &page->selection, add_flames, &flames);
    output_format(page->output, "%s<style>\n%s</style>\n", embedded_page_markup, embedded_page_style);
    put_about(page);
    put_views(page);
    const bool ok = helper_thread_finish(helper, page->query->err);
    put_data(page->output, "flames", &flames);
    output_format(page->output, "<script>\n'use strict';\n%s</script>\n", embedded_page_script);
    free(flames.items);
    return ok;
}

static bool write_report(struct query *query, const struct report_options *wanted)
{
    struct selection selection;
    FILE *output = output_open(query, wanted->selection, &selection);
    if (!output)
        return false;
    const int64_t details = min_i64(COMPILES_READ_FOR_DETAILS / max_i64(selection.count, 1), MOST_DETAILS);
    struct page page = {query, wanted, selection, output, .details_per_view = (size_t)details};
    const bool ok = put_page(&page);
    free(page.json.items);
    free(page.details.items);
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
                                    request_argument(request, 1),
                                    row_limit(row_options_of(request), RANKING_ROWS)};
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
