/* The budget's file, and its rules on a graph of one unit. */
#include "formats/budget.h"
#include "analysis/budget/forbid.h"
#include "analysis/budget/lines.h"
#include "support/suite.h"

static struct budget parse(const char *text)
{
    struct budget budget;
    struct error err = {0};
    ck_assert_msg(budget_parse(&budget, slice_of(text), &scratch, &err), "%s", err.message);
    return budget;
}

START_TEST(a_mistake_gets_its_line_and_its_cause)
{
    static const char *const cases[][2] = {
        {"", ":1: expected an object in { }, but the file ends"},
        {"{\n\"forbids\": []}", ":2: unknown key 'forbids'"},
        {"{\"forbid\": [],\r\n\"forbid\": []}", ":2: 'forbid' is given twice"},
        {"{\"forbid\": {}}", ":1: expected a list of rules"},
        {"{\"forbid\": [],\n}", ":2: expected a key in quotes, but found '}'"},
        {"{\"forbid\": [\n{\"header\": \"<a>\"\n}]}", ":2: this rule lacks 'from'"},
        {"{\"forbid\": [{\"header\": \"<a\", \"from\": \"*\"}]}", ":1: '<a' is no header"},
        {"{\"forbid\": [{\"why\": \"open\n\"}]}", ":1: a string is not closed"},
        {"{\"max_lines\": [{\"in\": \"*\"}]}", ":1: this rule lacks 'total' or 'each'"},
        {"{\"max_lines\": [{\"each\":\n\n\"9\"}]}", ":3: expected a whole number of lines"},
        {"{\"max_lines\": [{\"each\": -1}]}", ":1: expected a whole number of lines, but found '-1'"},
        {"{\"max_lines\": [{\"each\": 1.5}]}", ":1: expected a whole number of lines"},
        {"{}\n{}", ":2: expected the end of the file"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct budget budget;
        struct error err = {0};
        ck_assert(!budget_parse(&budget, slice_of(cases[i][0]), &scratch, &err));
        ck_assert_contains(err.message, cases[i][1]);
    }
}
END_TEST

START_TEST(rewriting_changes_only_the_numbers)
{
    const char *text =
        "\xEF\xBB\xBF{ \"max_lines\" : [\r\n\t{\"each\": 5 ,\"total\":70, \"in\": \"\\u00e9*\"} ] }\r\n";
    const struct budget budget = parse(text);
    ck_assert_str_eq(budget.limits.items[0].in.text, "é*");
    ck_assert_int_eq(budget.limits.items[1].line, 2);
    struct buffer out = {0};
    budget_rewrite(&budget, slice_of(text), (int64_t[]){limit_for(123401), limit_for(999)}, &out);
    ck_assert_str_eq(buffer_text(&out), "\xEF\xBB\xBF{ \"max_lines\" : [\r\n\t{\"each\": 124000 "
                                        ",\"total\":999, \"in\": \"\\u00e9*\"} ] }\r\n");
    free(out.items);
}
END_TEST

enum { MAIN = 1, ALL, API, TEXT, REGEX, SYS_TIME, FILES };

static void add_line(struct include_graph *graph, struct directive_list *lists, uint32_t file,
                     const char *spelling)
{
    const struct include_line line = {
        lists[file].count + 1, false, false, slice_of(spelling), {spelling + 1, strlen(spelling) - 2}};
    directives_add_line(&graph->directives, &lists[file], file, &line);
}

/* Each file has ten lines of code. api.h and text.h include each other. */
static struct include_graph make_graph(void)
{
    static const char *const keys[FILES] = {
        NULL,         "src/main.cpp",       "include/all.h",          "include/api.h",
        "src/text.h", "/usr/include/regex", "/usr/include/sys/time.h"};
    struct include_graph graph = {.directives = directives_begin(&scratch)};
    struct directive_list lists[FILES] = {0};
    for (uint32_t file = MAIN; file < FILES; file++) {
        directives_add_file(&graph.directives, file, keys[file]);
        lists[file] = (struct directive_list){.is_known = true, .code_lines = 10};
    }
    add_line(&graph, lists, MAIN, "<sys/time.h>");
    add_line(&graph, lists, MAIN, "<all.h>");
    add_line(&graph, lists, ALL, "\"api.h\"");
    add_line(&graph, lists, API, "<unlisted>");
    add_line(&graph, lists, API, "\"../src/text.h\"");
    add_line(&graph, lists, TEXT, "<regex>");
    add_line(&graph, lists, TEXT, "<api.h>");
    for (uint32_t file = MAIN; file < FILES; file++)
        include_graph_add_dependency(&graph, file, lists[file]);
    include_graph_link(&graph);
    return graph;
}

static const char *chains_of(const char *header, const char *from)
{
    const struct budget budget =
        parse(arena_format(&scratch, "{\"forbid\": [{\"header\": \"%s\", \"from\": \"%s\"}]}", header, from));
    struct include_graph graph = make_graph();
    struct forbid_search search = {.rule = budget.forbidden.items, .build_prefix = "build/"};
    forbid_search_add_unit(&search, &graph);
    forbid_search_add_unit(&search, &graph);
    const char *text = search.has_files ? "" : "no files";
    for (const struct forbidden_chain *chain = search.chains.items; chain < VECTOR_END(&search.chains);
         chain++)
        for (uint32_t i = 0; i < chain->count; i++) {
            const struct directive *step =
                &graph.directives.all.items[search.directives.items[chain->first + i]];
            text = arena_format(&scratch, "%s%s:%u%s", text, graph.directives.files.items[step->file].key,
                                step->line, i + 1 < chain->count ? " " : ";");
        }
    forbid_search_release(&search);
    include_graph_release(&graph);
    return text;
}

START_TEST(a_chain_starts_at_the_line_to_change)
{
    ck_assert_str_eq(chains_of("<regex>", "include/*"), "include/api.h:2 src/text.h:1;");
    ck_assert_str_eq(chains_of("<regex>", "*.cpp"),
                     "src/main.cpp:2 include/all.h:1 include/api.h:2 src/text.h:1;");
    ck_assert_str_eq(chains_of("text.h", "include/all.h"), "include/all.h:1 include/api.h:2;");
    ck_assert_str_eq(chains_of("<unlisted>", "src/text.h"), "src/text.h:2 include/api.h:1;");
    ck_assert_str_eq(chains_of("<sys/*>", "*"), "src/main.cpp:1;");
    ck_assert_str_eq(chains_of("<sys/*>", "include/*"), "");
    ck_assert_str_eq(chains_of("<time.h>", "*"), "");
    ck_assert_str_eq(chains_of("<regex>", "inc/*"), "no files");
}
END_TEST

START_TEST(limits_take_the_sum_or_the_largest)
{
    struct include_graph graph = make_graph();
    const struct unit_lines units[] = {{.path = "src/small.cpp", .lines = 7},
                                       unit_lines_of(&graph, "src/main.cpp"),
                                       {.path = "test/large.cpp", .lines = 900}};
    ck_assert_str_eq(graph.directives.all.items[units[1].heaviest].spelling, "<all.h>");
    ck_assert_int_eq(units[1].heaviest_lines, 40);
    const struct budget budget = parse("{\"max_lines\": [{\"in\": \"src/*\", \"total\": 1, \"each\": 1}]}");
    ck_assert_int_eq(limit_usage_of(&budget.limits.items[0], units, COUNT_OF(units)).lines, 67);
    ck_assert_int_eq(limit_usage_of(&budget.limits.items[1], units, COUNT_OF(units)).lines, 60);
    ck_assert(!budget_covers(&budget, "test/large.cpp"));
    include_graph_release(&graph);
}
END_TEST

SUITE("budget", a_mistake_gets_its_line_and_its_cause, rewriting_changes_only_the_numbers,
      a_chain_starts_at_the_line_to_change, limits_take_the_sum_or_the_largest)
