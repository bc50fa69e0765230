#include "support/user.h"

static void write_reports(void)
{
    write_text("a.c", "int f(int *v, int n) { int s = 0; while (n--) s += v[n]; return s; }\n");
    shell("mkdir build && clang-19 -O1 -Xclang -disable-llvm-passes -emit-llvm -c a.c && "
          "opt-19 -O2 -time-passes -track-memory a.bc -o /dev/null 2>opt.txt");
}

static int64_t printed_memory(const char *files, const char *pass)
{
    return strtoll(
        shell("awk '$NF == \"%s\" { sum += $(NF - 1) } END { printf \"%%d\", sum }' %s", pass, files), NULL,
        10);
}

static int64_t shown_memory(const char *options, const char *pass)
{
    return json_integer(json_row(ask("-C build passes -n 0 %s", options), "rows", pass),
                        "net_allocated_bytes");
}

START_TEST(passes_shows_the_memory_that_opt_printed_with_its_sign)
{
    write_reports();
    ck_assert_str_eq(json_string(ask("-C build add opt.txt"), "outcome"), "added");
    const cJSON *row = NULL;
    const cJSON *rows = json_at(ask("-C build passes -n 0 --sort net_allocated"), "rows");
    cJSON_ArrayForEach (row, rows)
        if (row == rows->child || !row->next)
            ck_assert_int_eq(json_integer(row, "net_allocated_bytes"),
                             printed_memory("opt.txt", json_string(row, "name")));
    ck_assert_int_gt(json_integer(rows, "0.net_allocated_bytes"), 0);
    ck_assert_int_lt(json_integer(rows->child->prev, "net_allocated_bytes"), 0);
    const struct outcome table = attempt("buildtally -C build passes");
    ck_assert_contains(table.out, "net allocated");
    ck_assert_contains(table.err, "negative when the pass frees more than it takes");
}
END_TEST

START_TEST(a_report_stands_beside_the_traces_and_doubles_nothing)
{
    write_reports();
    shell("clang-19 -O2 -ftime-trace -ftime-trace-granularity=0 -ftime-report -mllvm -track-memory -c a.c -o "
          "build/a.o 2>clang.txt");
    const int64_t traced_us =
        json_integer(json_row(ask("-C build passes -n 0"), "rows", "SROAPass"), "total_us");
    shell("buildtally -C build add clang.txt && buildtally -C build add opt.txt");
    const cJSON *before = ask("-C build passes -n 0");
    ck_assert_int_eq(json_integer(json_row(before, "rows", "SROAPass"), "total_us"), traced_us);
    ck_assert_int_eq(shown_memory("", "SROAPass"), printed_memory("opt.txt clang.txt", "SROAPass"));

    shell("sed 's/$/\\r/' opt.txt >'opt é.txt' && buildtally stop");
    ck_assert_str_eq(json_string(ask("-C build add opt.txt"), "outcome"), "unchanged");
    ck_assert_str_eq(json_string(ask("-C build add 'opt é.txt'"), "outcome"), "unchanged");
    ck_assert(cJSON_Compare(before, ask("-C build passes -n 0"), true));
    ck_assert_ptr_null(json_at(ask("-C build passes --in a.c"), "rows.0.net_allocated_bytes"));
}
END_TEST

START_TEST(a_new_report_in_the_same_file_replaces_the_old_from_then_on)
{
    write_reports();
    shell("clang-19 -ftime-trace -c a.c -o build/a.o && buildtally -C build add opt.txt && "
          "buildtally -C build export db -o first.db && clang-19 -ftime-trace -c a.c -o build/a.o");
    const int64_t first = printed_memory("opt.txt", "TargetIRAnalysis");
    shell("cat opt.txt opt.txt >twice.txt && mv twice.txt opt.txt");
    ck_assert_str_eq(json_string(ask("-C build add opt.txt"), "outcome"), "replaced");
    ck_assert_int_eq(shown_memory("", "TargetIRAnalysis"), 2 * first);
    ck_assert_int_eq(shown_memory("--at @1", "TargetIRAnalysis"), first);
    ck_assert_int_eq(json_integer(ask("-C build sql \"SELECT net_allocated_bytes AS n FROM timers WHERE name "
                                      "= 'TargetIRAnalysis'\""),
                                  "rows.0.n"),
                     2 * first);

    ck_assert_int_eq(json_integer(ask("-C build gc"), "builds_deleted"), 1);
    ck_assert_int_eq(shown_memory("", "TargetIRAnalysis"), 2 * first);
    ck_assert_str_eq(shell("buildtally -C build export db -o pruned.db >&2 && sqlite3 pruned.db 'SELECT "
                           "count(DISTINCT report), (SELECT count(*) FROM _report) FROM _timer'"),
                     "1|1");
}
END_TEST

START_TEST(a_bad_file_gets_its_name_and_line_and_changes_nothing)
{
    write_reports();
    shell("buildtally -C build add opt.txt && g++ -O2 -ftime-report -c a.c 2>gcc.txt && buildtally -C build "
          "add gcc.txt");
    const cJSON *before = ask("-C build passes -n 0");
    ck_assert_contains(attempt("sed 's/^/12:00:01 /' gcc.txt >ci.txt && buildtally -C build add ci.txt").err,
                       "timestamps");
    const struct outcome garbled =
        attempt("sed -i '9s/^/clang: /' opt.txt && buildtally -C build add opt.txt");
    ck_assert_int_eq(garbled.status, 2);
    ck_assert_contains(garbled.err, "opt.txt:9: this is not a row");
    ck_assert_contains(attempt("buildtally -C build add a.c").err, "a.c:1: it holds no timing report");
    ck_assert_contains(attempt("buildtally -C build add nothing.txt").err, "No such file");
    ck_assert_contains(attempt("buildtally -C build add build").err, "not a regular file");
    ck_assert_int_eq(attempt("buildtally -C build add '%s' --sort colour",
                             fixture_path("time_reports/clang14-time-report.txt"))
                         .status,
                     2);
    ck_assert(cJSON_Compare(before, ask("-C build passes -n 0"), true));
}
END_TEST

SUITE("add", passes_shows_the_memory_that_opt_printed_with_its_sign,
      a_report_stands_beside_the_traces_and_doubles_nothing,
      a_new_report_in_the_same_file_replaces_the_old_from_then_on,
      a_bad_file_gets_its_name_and_line_and_changes_nothing)
