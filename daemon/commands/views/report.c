/* `report`: one HTML page that holds its style, its script, and the answers that it draws. Each answer is a
 * reply as the protocol spells it, in an element of its own, so that the page parses only what it shows. */
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/costs/summary.h"
#include "commands/handlers.h"
#include "commands/views/flame.h"
#include "commands/views/frame_names.h"
#include "commands/views/helper_thread.h"
#include "commands/views/inquiry.h"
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
};

#define RANKING_ROWS "500"

struct view {
    const char *id; /* What the page asks for. */
    struct inquiry inquiry;
    bool has_details;
};

static const struct view views[] = {
    {"summary", {COMMAND_SUMMARY, .limit = "8"}, false},
    {"advice", {COMMAND_ADVISE, .limit = "5"}, false},
    {"units", {COMMAND_UNITS, .limit = "0"}, true},
    {"units-dir", {COMMAND_UNITS, .by = "dir", .limit = RANKING_ROWS}, false},
    {"units-target", {COMMAND_UNITS, .by = "target", .limit = RANKING_ROWS}, false},
    {"headers", {COMMAND_HEADERS, .limit = RANKING_ROWS}, true},
    {"headers-project", {COMMAND_HEADERS, .limit = RANKING_ROWS, .only_project = true}, true},
    {"headers-dir", {COMMAND_HEADERS, .by = "dir", .limit = RANKING_ROWS}, false},
    {"templates", {COMMAND_TEMPLATES, .limit = RANKING_ROWS}, true},
    {"templates-template", {COMMAND_TEMPLATES, .by = "template", .limit = RANKING_ROWS}, true},
    {"functions", {COMMAND_FUNCTIONS, .limit = RANKING_ROWS}, true},
    {"functions-class", {COMMAND_FUNCTIONS, .by = "class", .limit = RANKING_ROWS}, false},
    {"passes", {COMMAND_PASSES, .limit = RANKING_ROWS}, false},
    {"links", {COMMAND_LINKS, .limit = RANKING_ROWS}, false},
    {"timeline", {COMMAND_TIMELINE, .limit = "0"}, false},
    {"trend", {COMMAND_TREND, .limit = "100"}, false},
};

struct page {
    struct query *query;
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

static void add_details(struct page *page, const struct table *ranking)
{
    for (size_t row = 0; ranking && row < table_row_count(ranking) && row < page->details_per_view; row++) {
        const struct inquiry show = {COMMAND_SHOW, .arguments = {table_cell(ranking, row, "name").text}};
        struct reply reply = {0};
        struct error not_shown = {0};
        if (inquiry_ask(page->query, show, &reply, &not_shown)) {
            buffer_add_text(&page->details, page->details.count ? "," : "");
            reply_encode(&reply, &page->details);
        }
        reply_release(&reply);
    }
}

/* A view that cannot be had shows why. */
static void put_view(struct page *page, struct view view)
{
    struct reply reply = {0};
    struct error err = {0};
    if (text_same(view.inquiry.limit, RANKING_ROWS) && query_option(page->query, OPTION_LIMIT))
        view.inquiry.limit = query_option(page->query, OPTION_LIMIT);
    if (inquiry_ask(page->query, view.inquiry, &reply, &err))
        reply_encode(&reply, &page->json);
    else
        reply_encode_error(&err, &page->json);
    put_data(page->output, view.id, &page->json);
    if (view.has_details)
        add_details(page, reply_find_table(&reply, "rows"));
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

static void put_about(struct page *page, const struct selection *selection)
{
    const struct ref latest = ref_latest(page->query, selection->database,
                                         selection->source == ENTRIES_SINCE ? BUILD_NOW : selection->when);
    buffer_format(&page->json, "{\"version\":\"" BUILDTALLY_VERSION "\",\"built_us\":%" PRId64 ",\"title\":",
                  latest.build.ended_us);
    json_append_text(&page->json, output_title(page->query, selection));
    buffer_add_text(&page->json, ",\"build\":");
    json_append_text(&page->json, ref_describe(page->query, &latest));
    buffer_format(&page->json, ",\"is_partial\":%s,",
                  query_is_narrowed(page->query) || selection->source == ENTRIES_SINCE ? "true" : "false");
    add_strings(&page->json, "phases", phase_names, PHASE_COUNT);
    buffer_add_text(&page->json, ",");
    add_strings(&page->json, "kinds", frame_kind_names, FRAME_KIND_COUNT);
    buffer_add_text(&page->json, "}");
    put_data(page->output, "about", &page->json);
}

static void put_views(struct page *page, const struct selection *selection)
{
    const char *old = request_argument(page->query->request, 0);
    const char *given = request_argument(page->query->request, 1);
    const char *new = given ? given : query_option(page->query, OPTION_AT);
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (views[i].inquiry.command != COMMAND_LINKS || selection->links.count)
            put_view(page, views[i]);
    if (old)
        put_view(page, (struct view){"diff", {COMMAND_DIFF, {old, new}, .limit = RANKING_ROWS}, false});
    buffer_format(&page->json, "[%s]", buffer_text(&page->details));
    put_data(page->output, "details", &page->json);
}

/* The flame graphs take longer than all else together, and begin on one core. */
static bool put_page(struct page *page, const struct selection *selection)
{
    struct buffer flames = {0};
    struct helper_thread *helper = helper_thread_start(page->query, selection, add_flames, &flames);
    output_format(page->output, "%s<style>\n%s</style>\n", embedded_page_markup, embedded_page_style);
    put_about(page, selection);
    put_views(page, selection);
    const bool ok = helper_thread_finish(helper, page->query->err);
    put_data(page->output, "flames", &flames);
    output_format(page->output, "<script>\n'use strict';\n%s</script>\n", embedded_page_script);
    free(flames.items);
    return ok;
}

static bool write_report(struct query *query)
{
    struct selection selection;
    FILE *output = output_select(query, &selection) ? query_open_output(query) : NULL;
    if (!output)
        return false;
    const int64_t details = min_i64(COMPILES_READ_FOR_DETAILS / max_i64(selection.count, 1), MOST_DETAILS);
    struct page page = {.query = query, .output = output, .details_per_view = (size_t)details};
    const bool ok = put_page(&page, &selection);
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

/* A mistyped REF fails the command, where another lack only empties a view. The page describes NEW, unless an
 * option says what to describe. */
bool query_report(struct query *query)
{
    const struct request *asked = query->request;
    struct request request = *asked;
    struct ref ref;
    for (size_t i = 0; i < asked->argument_count; i++)
        if (!ref_resolve(query, asked->arguments[i], &ref))
            return false;
    if (!asked->options[OPTION_AT] && !asked->options[OPTION_BUILD] && !asked->options[OPTION_SINCE])
        request.options[OPTION_AT] = request_argument(asked, 1);
    query->request = &request;
    const bool ok = write_report(query);
    query->request = asked;
    return ok;
}
