/* Each command's figures, against traces that can be added up by hand. */
#include "support/daemon.h"
#include "support/tiny_trace.h"

#define FIGURES "name total_us self_us count units"

#define ck_assert_rows(question, keys, expected)                                                             \
    ck_assert_str_eq(json_lines(ask("%s", question), "rows", keys), expected)

static void write_lib_a(void)
{
    WRITE_TRACE("build/CMakeFiles/lib.dir/a.cpp.json", PHASES(10000, 5000), {"Source", 0, 4000, "../inc/a.h"},
                {"Source", 100, 2500, "/sdk/vector"}, {"Source", 200, 500, "/sdk/bits/alloc.h"},
                {"Source", 4000, 1000, "../inc/self.h"}, {"Source", 4100, 600, "../src/../inc/self.h"},
                {"InstantiateClass", 3000, 700, "std::vector<int>"},
                {"InstantiateFunction", 6000, 3000, "ns::Box<int>::fill"},
                {"InstantiateClass", 6100, 2000, "std::vector<std::vector<char>>"},
                {"InstantiateClass", 6200, 800, "std::vector<char>"}, {"Optimizer", 10000, 3000, NULL},
                {"ModuleToFunctionPassAdaptor", 10000, 2000, "[module]"},
                {"InstCombinePass", 10000, 1200, "_ZN2ns3BoxIiE4fillEv"},
                {"DominatorTreeAnalysis", 10100, 200, "_ZN2ns3BoxIiE4fillEv"},
                {"InstCombinePass", 11200, 500, "main"}, {"CodeGenPasses", 13000, 2000, NULL},
                {"OptFunction", 13000, 1500, "_ZN2ns3BoxIiE4fillEv"},
                {"RunPass", 13000, 900, "Register Allocator"});
}

static void write_b(const char *path)
{
    WRITE_TRACE(path, PHASES(3000, 1000), {"Source", 0, 2000, "/sdk/vector"},
                {"InstantiateClass", 2000, 300, "std::vector<int>"}, {"CodeGenPasses", 3000, 1000, NULL},
                {"OptFunction", 3000, 400, "_ZN2ns3BoxIcE4fillEv"});
}

/* src/a.cpp in the target lib, and tools/b.cpp in both lib and app. */
static void write_project(void)
{
    const char *const units[][3] = {{"src", "a", "lib"}, {"tools", "b", "lib"}, {"tools", "b", "app"}};
    struct buffer commands = {0};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        buffer_format(&commands,
                      "%c{\"directory\": \"%s/build\", \"file\": \"../%s/%s.cpp\", \"command\": \"clang++ "
                      "-ftime-trace -o CMakeFiles/%s.dir/%s.cpp.o -c ../%s/%s.cpp\"}",
                      i ? ',' : '[', test_directory(), units[i][0], units[i][1], units[i][2], units[i][1],
                      units[i][0], units[i][1]);
    buffer_add_text(&commands, "]");
    write_text("build/compile_commands.json", arena_adopt(&scratch, buffer_text(&commands)));
    write_lib_a();
    write_b("build/CMakeFiles/lib.dir/b.cpp.json");
    write_b("build/CMakeFiles/app.dir/b.cpp.json");
    shell("mkdir src tools && touch src/a.cpp tools/b.cpp && buildtally watch build");
}

START_TEST(the_phases_add_up_to_the_whole)
{
    write_project();
    const cJSON *summary = ask("summary");
    ck_assert_int_eq(json_integer(summary, "units"), 3);
    ck_assert_int_eq(json_integer(summary, "total_us"), 23300);
    ck_assert_int_eq(json_integer(summary, "frontend_us"), 16000);
    ck_assert_int_eq(json_integer(summary, "backend_us"), 7000);
    /* Of 9,000 us in headers, 700 are instantiation. */
    ck_assert_str_eq(json_lines(summary, "phases", "total_us name"), "8300 parsing headers\n"
                                                                     "4300 instantiating templates\n"
                                                                     "3400 parsing sources, generating IR\n"
                                                                     "3000 optimising\n"
                                                                     "4000 generating machine code\n"
                                                                     "300 starting up, writing output\n");
    ck_assert_contains(shell("buildtally summary | tail -n 1"), "buildtally headers");
}
END_TEST

START_TEST(a_source_in_two_targets_is_two_units)
{
    write_project();
    ck_assert_rows(
        "units", "name total_us frontend_us backend_us",
        "src/a.cpp 15100 10000 5000\ntools/b.cpp (app) 4100 3000 1000\ntools/b.cpp (lib) 4100 3000 1000\n");
    ck_assert_rows("units --by target", "name total_us units", "lib 19200 2\napp 4100 1\n");
    ck_assert_rows("units --by dir", "name total_us units", "src 15100 1\ntools 8200 2\n");
    ck_assert_rows("units '(app)'", "name", "tools/b.cpp (app)\n");
}
END_TEST

START_TEST(a_header_is_one_row_however_it_is_spelled_and_counts_once_inside_itself)
{
    write_project();
    ck_assert_rows("headers", FIGURES,
                   "/sdk/vector 6500 6000 3 3\n"
                   "inc/a.h 4000 1500 1 1\n"
                   "inc/self.h 1000 1000 2 1\n"
                   "/sdk/bits/alloc.h 500 500 1 1\n");
    ck_assert_rows("headers --by dir", FIGURES,
                   "/sdk 6500 6000 3 3\ninc 5000 2500 3 1\n/sdk/bits 500 500 1 1\n");
    ck_assert_rows("headers --project", "name dependents", "inc/a.h null\ninc/self.h null\n");
    ck_assert_rows("headers --project --by dir", "name", "inc\n");
    ck_assert_rows("headers .h --project -n 1", "name", "inc/a.h\n");
}
END_TEST

START_TEST(a_template_inside_its_own_group_counts_once)
{
    write_project();
    ck_assert_rows("templates", FIGURES,
                   "ns::Box<int>::fill 3000 1000 1 1\n"
                   "std::vector<std::vector<char>> 2000 1200 1 1\n"
                   "std::vector<int> 1300 1300 3 3\n"
                   "std::vector<char> 800 800 1 1\n");
    ck_assert_rows("templates --by template", FIGURES,
                   "std::vector<$> 3300 3300 5 3\nns::Box<$>::fill 3000 1000 1 1\n");
    ck_assert_rows("templates --by namespace", FIGURES, "std 3300 3300 5 3\nns 3000 1000 1 1\n");
}
END_TEST

START_TEST(awkward_names_group_correctly)
{
    WRITE_TRACE("build/a.json", PHASES(9000, 0),
                {"InstantiateFunction", 0, 900, "io::Out<int>::operator<<<char>"},
                {"InstantiateFunction", 1000, 800, "io::Out<long>::operator<<<int>"},
                {"InstantiateFunction", 2000, 700, "io::Out<int>::operator<"},
                {"InstantiateClass", 3000, 600, "Ch<'<'>"}, {"InstantiateClass", 4000, 500, "Ch<'>'>"},
                {"InstantiateFunction", 5000, 400, "io::call<(lambda at /p/n.cpp:9:19)>"},
                {"InstantiateFunction", 6000, 300, "io::call<void (*)(Ch<'x'>)>"});
    ck_assert_rows(
        "-C build templates --by template", "total_us name",
        "1700 io::Out<$>::operator<<<$>\n1100 Ch<$>\n700 io::Out<$>::operator<\n700 io::call<$>\n");
    ck_assert_rows("-C build templates --by class Out", "total_us name",
                   "1600 io::Out<int>\n800 io::Out<long>\n");
}
END_TEST

START_TEST(a_function_costs_its_optimising_and_its_machine_code)
{
    write_project();
    ck_assert_rows("functions", "name symbol total_us units",
                   "ns::Box<int>::fill() _ZN2ns3BoxIiE4fillEv 2700 1\n"
                   "ns::Box<char>::fill() _ZN2ns3BoxIcE4fillEv 800 2\n"
                   "main main 500 1\n");
    ck_assert_rows("functions --by class", "name total_us units",
                   "ns::Box<int> 2700 1\nns::Box<char> 800 2\n(global) 500 1\n");
}
END_TEST

START_TEST(components_are_split_and_loops_go_to_their_function)
{
    WRITE_TRACE("build/a.json", PHASES(0, 9000), {"Optimizer", 0, 9000, NULL},
                {"ModuleInlinerWrapperPass", 0, 8000, "[module]"},
                {"DevirtSCCRepeatedPass", 0, 3001, "(even, odd)"}, {"SROAPass", 100, 1000, "odd"},
                {"FunctionToLoopPassAdaptor", 4000, 900, "old"}, {"LICMPass", 4000, 800, "for.body"},
                {"FunctionToLoopPassAdaptor", 5000, 700, "new"},
                {"LICMPass", 5000, 600, "loop %for.body in function new"},
                {"SROAPass", 6000, 200, "__cxx_global_var_init"});
    WRITE_TRACE("build/b.json", PHASES(0, 900), {"OptFunction", 0, 100, "__cxx_global_var_init"});
    ck_assert_rows("-C build functions", "name total_us",
                   "odd 2000\neven 1001\nold 900\nnew 700\n"
                   "__cxx_global_var_init [a] 200\n__cxx_global_var_init [b] 100\n");
}
END_TEST

START_TEST(passes_leave_out_containers_and_mark_analyses)
{
    write_project();
    ck_assert_rows(
        "passes", "name total_us count kind",
        "InstCombinePass 1700 2 pass\nRegister Allocator 900 1 pass\nDominatorTreeAnalysis 200 1 analysis\n");
}
END_TEST

START_TEST(rows_can_be_sorted_and_ties_go_by_name)
{
    write_project();
    ck_assert_rows("headers --sort count", "name", "/sdk/vector\ninc/self.h\n/sdk/bits/alloc.h\ninc/a.h\n");
    ck_assert_rows("headers --sort units -n 2", "name", "/sdk/vector\n/sdk/bits/alloc.h\n");
    ck_assert_rows("headers --sort name -n 2", "name", "/sdk/bits/alloc.h\n/sdk/vector\n");
    ck_assert_rows("templates --sort self -n 2", "self_us", "1300\n1200\n");
    ck_assert_rows("units --sort backend_us -n 2", "name", "src/a.cpp\ntools/b.cpp (app)\n");
    ck_assert_contains(attempt("buildtally units --sort size").err, "cannot sort by 'size'");
}
END_TEST

START_TEST(filters_choose_units)
{
    write_project();
    ck_assert_rows("headers --in 'tools/*'", FIGURES, "/sdk/vector 4000 4000 2 2\n");
    ck_assert_rows("headers --in '*.cpp' --target app", FIGURES, "/sdk/vector 2000 2000 1 1\n");
    ck_assert_rows("templates --target lib 'vector<int'", FIGURES, "std::vector<int> 1000 1000 2 2\n");
    ck_assert_rows("functions --in 'tools/b.cpp (lib)'", "name total_us", "ns::Box<char>::fill() 400\n");
    ck_assert_int_eq(json_integer(ask("summary --in tools/b.cpp"), "total_us"), 8200);
    ck_assert_str_eq(shell("buildtally headers --in '*' --format csv"),
                     shell("buildtally headers --format csv"));
}
END_TEST

/* The table without its heading and bars, and with single spaces. */
static const char *drawn(const char *question)
{
    return shell("buildtally %s | tail -n +2 | LC_ALL=C tr -cd '\\n -\"$-~' | tr -s ' ' | sed 's/^ //'",
                 question);
}

START_TEST(a_shortened_table_ends_with_the_rest_and_the_total)
{
    write_project();
    ck_assert_str_eq(drawn("headers -n 1"), "6.5 ms 27.9% 6.0 ms 3 /sdk/vector\n"
                                            "3.0 ms (3 more headers)\n"
                                            "14 ms (not in any header)\n"
                                            "23 ms total");
    ck_assert_str_eq(drawn("functions -n 1"), "2.7 ms 38.6% 1 ns::Box<int>::fill()\n"
                                              "1.3 ms 18.6% (2 more functions)\n"
                                              "3.0 ms 42.9% (whole modules, or too short to trace)\n"
                                              "7.0 ms 100.0% total of the back end");
    ck_assert_str_eq(drawn("units --by target -n 1"), "19 ms 82.4% 13 ms 6.0 ms 2 lib\n"
                                                      "4.1 ms 17.6% 3.0 ms 1.0 ms 1 (1 more target)\n"
                                                      "23 ms 100.0% 16 ms 7.0 ms 3 total");
}
END_TEST

START_TEST(show_explains_a_unit_and_a_header)
{
    write_project();
    const cJSON *unit = ask("show a.cpp");
    ck_assert_str_eq(json_string(unit, "name"), "src/a.cpp");
    ck_assert_str_eq(json_lines(unit, "headers", "total_us"), "4000\n2500\n1000\n500\n");
    const cJSON *header = ask("show /sdk/vector");
    ck_assert_str_eq(json_lines(header, "included_through", "total_us name"),
                     "4000 (the source file itself)\n2500 inc/a.h\n");
    ck_assert_str_eq(json_lines(header, "includes", "total_us name"), "500 /sdk/bits/alloc.h\n");
    ck_assert_str_eq(json_lines(header, "in_units", "total_us name"),
                     "2500 src/a.cpp\n2000 tools/b.cpp (app)\n2000 tools/b.cpp (lib)\n");
    ck_assert_str_eq(json_string(ask("show alloc.h"), "included_through.0.name"), "inc/a.h > /sdk/vector");
    ck_assert_contains(attempt("buildtally show nothing").err, "is called 'nothing'");
}
END_TEST

START_TEST(show_explains_a_template_and_a_function)
{
    write_project();
    ck_assert_str_eq(json_lines(ask("show 'std::vector<char>'"), "set_off_by", "total_us name"),
                     "800 ns::Box<int>::fill\n");
    ck_assert_str_eq(json_lines(ask("show 'std::vector<$>'"), "set_off_by", "total_us name"),
                     "2000 ns::Box<int>::fill\n1300 (code that is not a template)\n");
    ck_assert_str_eq(
        json_lines(ask("show _ZN2ns3BoxIiE4fillEv"), "passes", "total_us name"),
        "1000 InstCombinePass\n900 Register Allocator\n600 OptFunction\n200 DominatorTreeAnalysis\n");
}
END_TEST

static void assert_view_equals_ranking(const char *view, const char *keys)
{
    ck_assert_str_eq(
        json_lines(ask("sql 'SELECT * FROM %s ORDER BY total_us DESC, name'", view), "rows", keys),
        json_lines(ask("%s", view), "rows", keys));
}

START_TEST(sql_views_hold_the_figures_of_the_rankings)
{
    write_project();
    assert_view_equals_ranking("units", "name target total_us frontend_us backend_us");
    assert_view_equals_ranking("headers", FIGURES " dependents");
    assert_view_equals_ranking("templates", FIGURES);
    assert_view_equals_ranking("functions", "name symbol total_us count units");
    assert_view_equals_ranking("passes", "name total_us count units");
    ck_assert_rows("sql \"SELECT * FROM unit_headers WHERE name = '/sdk/vector' ORDER BY unit\"",
                   "unit total_us self_us",
                   "src/a.cpp 2500 2000\ntools/b.cpp (app) 2000 2000\ntools/b.cpp (lib) 2000 2000\n");
    ck_assert_rows("sql 'SELECT sum(self_us) us, sum(count) spans FROM unit_templates'", "us spans",
                   "4300 6\n");
    ck_assert_contains(shell("buildtally -C build sql 'SELECT 1 one, NULL unknown'"), "unknown");
}
END_TEST

START_TEST(the_sqlite3_shell_reads_the_totals)
{
    write_project();
    ck_assert_str_eq(database_query("build", "SELECT sum(total_us) FROM units; "
                                             "SELECT name, total_us FROM headers ORDER BY 2 DESC LIMIT 1; "
                                             "SELECT name, total_us FROM templates ORDER BY 2 DESC LIMIT 1"),
                     "23300\n/sdk/vector|6500\nns::Box<int>::fill|3000");
}
END_TEST

SUITE("figures", the_phases_add_up_to_the_whole, a_source_in_two_targets_is_two_units,
      a_header_is_one_row_however_it_is_spelled_and_counts_once_inside_itself,
      a_template_inside_its_own_group_counts_once, awkward_names_group_correctly,
      a_function_costs_its_optimising_and_its_machine_code,
      components_are_split_and_loops_go_to_their_function, passes_leave_out_containers_and_mark_analyses,
      rows_can_be_sorted_and_ties_go_by_name, filters_choose_units,
      a_shortened_table_ends_with_the_rest_and_the_total, show_explains_a_unit_and_a_header,
      show_explains_a_template_and_a_function, sql_views_hold_the_figures_of_the_rankings,
      the_sqlite3_shell_reads_the_totals)
