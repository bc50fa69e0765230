#include "buildtally/file.h"
#include "support/tiny_trace.h"
#include "support/user.h"

static const char *const shapes[] = {"",
                                     "--root header",
                                     "--root dir",
                                     "--root namespace",
                                     "--bottom-up",
                                     "--condensed",
                                     "--root dir --bottom-up",
                                     "--root namespace --bottom-up --condensed"};

static const char *folded(const char *options)
{
    return shell("buildtally -C build export folded -o - %s", options);
}

/* Of the stacks that begin with these frames. */
static int64_t width_us(const char *stacks, const char *start)
{
    int64_t sum_us = 0;
    char *rest = arena_string(&scratch, stacks);
    for (const char *line = text_next_line(&rest); line; line = text_next_line(&rest))
        if (text_starts(line, start) && (!*start || strchr("; ", line[strlen(start)])))
            sum_us += strtoll(strrchr(line, ' '), NULL, 10);
    return sum_us;
}

static void write_two_units(void)
{
    WRITE_TRACE("build/src/a.json", PHASES(1000, 500), {"Source", 0, 600, "/a.h"},
                {"Source", 100, 300, "/b.h"}, {"InstantiateClass", 200, 50, "ns::Box<int>"},
                {"Optimizer", 1000, 300, NULL}, {"PassManager<Module>", 1000, 300, "[module]"},
                {"PassManager<Function>", 1000, 200, "_ZN2ns1fEv"},
                {"InstCombinePass", 1010, 150, "_ZN2ns1fEv"}, {"InlinerPass", 1200, 81, "(_ZN2ns1fEv, g)"},
                {"CodeGenPasses", 1300, 200, NULL}, {"OptFunction", 1300, 120, "g"},
                {"RunPass", 1310, 100, "Greedy Register Allocator"});
    WRITE_TRACE("build/b.json", PHASES(800, 10), {"Source", 0, 400, "/a.h"},
                {"InstantiateClass", 500, 70, "ns::Box<char>"});
}

START_TEST(equal_stacks_merge_and_the_widest_comes_first)
{
    write_two_units();
    ck_assert_str_eq(folded(""), "parsing headers;/a.h 700\n"
                                 "parsing headers;/a.h;/b.h 250\n"
                                 "parsing sources, generating IR;(in no span) 730\n"
                                 "optimising;ns::f() 50\n"
                                 "optimising;ns::f();InstCombinePass 150\n"
                                 "optimising;ns::f();InlinerPass 41\n"
                                 "optimising;g;InlinerPass 40\n"
                                 "optimising;(in no span) 29\n"
                                 "generating machine code;g 20\n"
                                 "generating machine code;g;Greedy Register Allocator 100\n"
                                 "generating machine code;(in no span) 80\n"
                                 "starting up, writing output;(in no span) 200\n"
                                 "instantiating templates;ns::Box<char> 70\n"
                                 "instantiating templates;ns::Box<int> 50");
}
END_TEST

START_TEST(each_shape_and_filter_moves_the_same_time)
{
    write_two_units();
    ck_assert_int_eq(width_us(folded("--root dir"), "src/;src/a.json;parsing headers;/a.h"), 550);
    ck_assert_int_eq(width_us(folded("--root namespace"), "ns"), 50 + 70 + 241);
    ck_assert_int_eq(width_us(folded("--root namespace"), "ns;ns::f();InstCombinePass"), 150);
    ck_assert_int_eq(width_us(folded("--root namespace --condensed"), "ns;ns::Box<$>"), 120);
    ck_assert_int_eq(width_us(folded("--root header"), "in headers;/a.h"),
                     json_integer(ask("-C build headers"), "rows.0.total_us"));
    ck_assert_int_eq(width_us(folded("--root header"), "in headers;/a.h;/b.h;ns::Box<int>"), 50);
    ck_assert_int_eq(width_us(folded("--bottom-up"), "/b.h;/a.h;parsing headers"), 250);
    ck_assert_int_eq(width_us(folded("--bottom-up"), "InlinerPass"), 81);
    ck_assert_int_eq(width_us(folded("--condensed"), "instantiating templates;ns::Box<$>"), 120);
    ck_assert_int_eq(width_us(folded("--in 'src/*'"), ""), 1600);

    shell("buildtally -C build export db -o old.db");
    const char *before = folded("");
    write_plain_trace("build/b.json", 5000);
    ck_assert_str_ne(folded(""), before);
    ck_assert_str_eq(folded("--at old.db"), before);
    ck_assert_int_eq(width_us(folded("--since 1h"), ""), 1600 + 910 + 5000);
}
END_TEST

/* Each of 30 units reaches one costly header through a header of its own. */
START_TEST(condensing_gives_a_major_header_its_whole_width)
{
    for (int i = 0; i < 30; i++)
        WRITE_TRACE(arena_format(&scratch, "build/%d.json", i), PHASES(1000, 10),
                    {"Source", 0, 600 - i, arena_format(&scratch, "/own%d.h", i)},
                    {"Source", 10, 500, "/big.h"});
    ck_assert_int_eq(width_us(folded(""), "parsing headers;/big.h"), 0);
    const char *condensed = folded("--condensed");
    ck_assert_int_eq(width_us(condensed, "parsing headers;/big.h"),
                     11 * 500); /* 19 of the includers are major too. */
    ck_assert_int_eq(width_us(condensed, "parsing headers;/own29.h"), 71);
}
END_TEST

static void assert_as_wide_as_the_summary(void)
{
    const cJSON *summary = ask("-C build summary");
    const char *stacks = folded("");
    const cJSON *phase = NULL;
    cJSON_ArrayForEach (phase, json_at(summary, "phases"))
        ck_assert_int_eq(width_us(stacks, json_string(phase, "name")), json_integer(phase, "total_us"));
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        for (int limit = 0; limit <= 25; limit += 25)
            ck_assert_int_eq(width_us(folded(arena_format(&scratch, "%s -n %d", shapes[i], limit)), ""),
                             json_integer(summary, "total_us") + json_integer(summary, "link_us"));
}

START_TEST(the_width_is_the_total_for_every_version_of_clang_and_lld)
{
    shell("cp -r '%s' build", fixture_path("traces"));
    ck_assert_int_gt(json_integer(ask("-C build summary"), "link_us"), 0);
    assert_as_wide_as_the_summary();
}
END_TEST

START_TEST(the_threads_of_a_link_share_its_wall_time)
{
    shell("mkdir build && cp '%s' build", fixture_path("traces/lld19-thinlto.time-trace"));
    const char *function = json_string(ask("-C build functions"), "rows.0.name");
    ck_assert_contains(folded(""), arena_format(&scratch, ";%s;", function));
    assert_as_wide_as_the_summary();
}
END_TEST

/* Parser spans cross these headers, and nothing is instantiated in them. */
START_TEST(headers_keep_their_includers_and_times_where_spans_cross)
{
    static const char *const samples[] = {"clang19-crossing", "clang22-crossing",
                                          "clang22-decl-swallows-header"};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        shell("mkdir -p build && cp '%s/%s.json' build/a.json", fixture_path("traces"), samples[i]);
        const cJSON *rows = json_at(ask("-C build headers -n 0"), "rows");
        const char *stacks = folded("-n 0");
        const cJSON *row = NULL;
        ck_assert_int_gt(cJSON_GetArraySize(rows), 0);
        cJSON_ArrayForEach (row, rows)
            ck_assert_str_eq(shell("buildtally -C build export folded -n 0 -o - | grep -F ';%s' | awk '{ s "
                                   "+= $NF } END { print s }'",
                                   json_string(row, "name")),
                             arena_format(&scratch, "%lld", (long long)json_integer(row, "total_us")));
        ck_assert_ptr_null(strstr(stacks, "parsing headers;Parse"));
        ck_assert_ptr_null(strstr(stacks, "parsing headers;(in no span)"));
    }
}
END_TEST

static void write_random_unit(const char *path, uint64_t *seed)
{
    static const char *const events[] = {"Source", "InstantiateClass", "ParseClass"};
    struct tiny_span spans[200] = {PHASES(2000000, 10)};
    int64_t ends_us[COUNT_OF(spans)] = {2000000};
    int64_t now_us = 0;
    size_t open = 0;
    for (size_t i = 3; i + 1 < COUNT_OF(spans) && now_us < 1900000; i++) {
        while (open && (random_below(seed, 2) || ends_us[open] - now_us < 10))
            now_us = ends_us[open--];
        const int64_t length_us =
            1 + (int64_t)random_below(seed, (uint64_t)min_i64(ends_us[open] - now_us - 2, 30000));
        const uint64_t name = random_below(seed, 1 + random_below(seed, 40));
        spans[i] = (struct tiny_span){events[name % 3], ++now_us, length_us,
                                      arena_format(&scratch, "/n%d", (int)name)};
        ends_us[++open] = now_us + length_us;
    }
    write_text(path, tiny_trace(spans, clock_epoch_us()));
}

START_TEST(frames_that_a_limit_keeps_are_exact)
{
    uint64_t seed = 6;
    for (int i = 0; i < 20; i++)
        write_random_unit(arena_format(&scratch, "build/d%d/%d.json", i % 3, i), &seed);
    assert_as_wide_as_the_summary();
    const char *all = folded("-n 0");
    const char *few = folded("-n 60");
    ck_assert_ptr_null(strstr(all, "(smaller frames)"));
    ck_assert_contains(few, "(smaller frames)");
    ck_assert_int_le(json_integer(ask("-C build export folded -n 60 -o few"), "frames"), 2 * 60 + 1);
    char *rest = arena_string(&scratch, few);
    for (char *line = text_next_line(&rest); line; line = text_next_line(&rest)) {
        *strrchr(line, ' ') = '\0';
        if (!text_ends(line, "(smaller frames)"))
            ck_assert_int_eq(width_us(few, line), width_us(all, line));
    }
}
END_TEST

START_TEST(a_deep_stack_is_cut_and_loses_no_time)
{
    enum { DEPTH = 3000 };
    struct tiny_span *spans = arena_alloc(&scratch, DEPTH + 4, sizeof *spans);
    memcpy(spans, (struct tiny_span[]){PHASES(10000, 10)}, 3 * sizeof *spans);
    for (int i = 0; i < DEPTH; i++)
        spans[3 + i] = (struct tiny_span){"InstantiateClass", i, 9000 - 2 * i, "Deep<1>"};
    write_text("build/a.json", tiny_trace(spans, clock_epoch_us()));
    assert_as_wide_as_the_summary();
    ck_assert_str_eq(shell("buildtally -C build export folded -o - | awk -F';' '/deeper/ { print NF, $NF }'"),
                     "128 (deeper frames) 8748");
}
END_TEST

START_TEST(names_cannot_break_a_folded_line)
{
    WRITE_TRACE("build/a.json", PHASES(1000, 10), {"InstantiateClass", 0, 900, "Ch<';'>\n\033[2J 5"});
    ck_assert_contains(folded(""), "instantiating templates;Ch<','>  [2J 5 900\n");
}
END_TEST

START_TEST(nothing_selected_is_an_error_that_writes_no_file)
{
    static const char *const commands[] = {"export folded", "export speedscope", "export perfetto", "report"};
    write_two_units();
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const struct outcome outcome = attempt("buildtally -C build %s --in nothing -o out", commands[i]);
        ck_assert_int_eq(outcome.status, 2);
        ck_assert_contains(outcome.err, "no unit matches 'nothing'");
    }
    ck_assert_contains(attempt("buildtally -C build report @9 -o out").err, "has no build @9");
    ck_assert_contains(attempt("buildtally -C build export perfetto --bottom-up -o out").err, "takes no");
    ck_assert_contains(attempt("buildtally -C build export folded --from @1 -o out").err, "takes no --from");
    ck_assert(!file_exists("out"));
}
END_TEST

START_TEST(a_report_describes_the_newer_of_two_exported_states)
{
    write_two_units();
    shell("buildtally -C build export db -o old.db");
    write_plain_trace("build/b.json", 5000);
    shell("buildtally -C build export db -o new.db");
    ck_assert_int_eq(json_integer(ask("-C build report new.db old.db -o page"), "total_us"), 2510);
    ck_assert_int_eq(json_integer(ask("--db new.db report old.db -o page"), "total_us"), 6600);
    ck_assert_contains(shell(SOURCE_DIR "/tests/support/unpack_report.py page | grep data-diff"),
                       "\"verdict\"");
}
END_TEST

SUITE("flame graph", equal_stacks_merge_and_the_widest_comes_first, each_shape_and_filter_moves_the_same_time,
      condensing_gives_a_major_header_its_whole_width,
      the_width_is_the_total_for_every_version_of_clang_and_lld, the_threads_of_a_link_share_its_wall_time,
      headers_keep_their_includers_and_times_where_spans_cross, frames_that_a_limit_keeps_are_exact,
      a_deep_stack_is_cut_and_loses_no_time, names_cannot_break_a_folded_line,
      nothing_selected_is_an_error_that_writes_no_file, a_report_describes_the_newer_of_two_exported_states)
