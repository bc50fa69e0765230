/* Steps that only ninja's log tells of, and whether each unit is current. */
#include "buildtally/format.h"
#include "support/user.h"

static void write_manifest(const char *flags_of_a)
{
    write_text(
        "build/build.ninja",
        arena_format(
            &scratch,
            "rule cc\n  command = $cc -MD -MF $out.d -c $in -o $out\n  depfile = $out.d\n  deps = gcc\n"
            "cc = gcc\nbuild a.o: cc ../a.c\n  cc = %s\nbuild b.o: cc ../b.c\nbuild c.o: cc ../c.c\n",
            flags_of_a));
}

static void write_project(const char *compiler_of_a)
{
    write_text("h.h", "int h(void);\n");
    write_text("a.c", "#include \"h.h\"\nint a;\n");
    write_text("b.c", "#include \"h.h\"\nint b;\n");
    write_text("c.c", "int c;\n");
    write_manifest(compiler_of_a);
    shell("touch -d '-1 minute' h.h ?.c");
}

static void build_project(const char *compiler_of_a)
{
    write_project(compiler_of_a);
    shell("buildtally watch build && ninja -C build && buildtally mark first");
}

static int64_t count(const char *path)
{
    return json_integer(json_at(ask("status"), "directories.0"), path);
}

START_TEST(the_log_and_the_dependencies_are_enough)
{
    build_project("gcc");
    const cJSON *unit = json_row(ask("units"), "rows", "a.c");
    ck_assert_int_gt(json_integer(unit, "total_us"), 0);
    ck_assert(cJSON_IsFalse(json_at(unit, "traced")) && cJSON_IsNull(json_at(unit, "frontend_us")));
    ck_assert_int_eq(count("counts.untraced"), 3);
    ck_assert_int_eq(count("currency.current"), 3);
    ck_assert_int_eq(json_integer(json_row(ask("impact"), "rows", "h.h"), "dependents"), 2);
    ck_assert_int_eq(json_integer(ask("timeline"), "steps"), 3);
    ck_assert_contains(attempt("buildtally headers").err, "this needs traces");
    ck_assert_contains(attempt("buildtally advise").err, "this needs traces");
    ck_assert(cJSON_IsTrue(json_at(ask("try a.c:1"), "same_code")));
    ck_assert_contains(shell("buildtally try 'a.c:1=#error broken'"), "error: #error broken");
    shell("buildtally report -o report.html");

    shell("echo '#include <stdio.h>' >>h.h && ninja -C build && buildtally stop && ninja -C build -t "
          "recompact");
    ck_assert_str_eq(json_lines(ask("log"), "rows", "compiles units"), "2 3\n3 3\n");
    ck_assert_int_eq(json_length(ask("trend"), "rows"), 2);
    ck_assert_int_eq(json_integer(ask_afresh("-C build summary"), "total_us"),
                     json_integer(ask("summary"), "total_us"));
    ck_assert_contains(attempt("buildtally run -- ninja -C build").err, "clean the build");
}
END_TEST

/* Builds with no daemon, and then makes the log and the objects say that a.o and then b.o took 10 ms each,
 * from `second`. */
static void build_at(int64_t second)
{
    shell("buildtally stop && ninja -C build a.o b.o && cd build && touch -d @%lld.01 a.o && "
          "touch -d @%lld.02 b.o && awk -v OFS='\t' 'NR == 1; { hash[$4] = $5 } END { "
          "print 0, 10, \"%lld010000000\", \"a.o\", hash[\"a.o\"]; "
          "print 10, 20, \"%lld020000000\", \"b.o\", hash[\"b.o\"] }' .ninja_log >log && mv log .ninja_log",
          (long long)second, (long long)second, (long long)second, (long long)second);
}

/* The log dates a step by its output, which is written before the step ends. So its start seems early. */
START_TEST(an_include_added_just_before_the_build_is_named_however_cheap)
{
    const int64_t second = clock_epoch_us() / 1000000 - 30;
    write_project("gcc");
    shell("buildtally watch build");
    build_at(second);
    shell("buildtally mark first && echo '#include <stdio.h>' >>h.h");
    build_at(second + 10);
    shell("touch -d @%lld.005 h.h", (long long)second + 10);
    const cJSON *diff = ask("diff first");
    ck_assert_str_eq(json_lines(diff, "rows", "units text"), "2 `h.h:2` now includes `<stdio.h>`\n");
    ck_assert_int_le(json_integer(diff, "delta_us"), 20000); /* All of both compiles. */
    ck_assert_int_eq(json_integer(diff, "unbuilt_units"), 0);
}
END_TEST

START_TEST(a_sum_of_both_kinds_says_so)
{
    build_project("clang-19 -ftime-trace");
    ck_assert_int_eq(json_integer(ask("summary"), "units"), 3);
    ck_assert_int_eq(json_integer(ask("summary"), "units_without_trace"), 2);
    ck_assert_contains(attempt("buildtally summary").err, "2 units with no trace, whose steps add");
    ck_assert_contains(attempt("buildtally units").err, "2 units with no trace, whose steps add");
    ck_assert_contains(attempt("buildtally passes").err, "2 units with no trace");
}
END_TEST

START_TEST(each_unit_is_judged_by_its_own_inputs_and_flags)
{
    build_project("gcc");
    shell("echo 'int more;' >>h.h");
    ck_assert_int_eq(count("currency.outdated"), 2);

    /* An object that is merely newer, as after a cache hit, hides no other unit. */
    shell("touch -d '+1 second' build/c.o && ninja -C build a.o && buildtally mark partial");
    ck_assert_int_eq(count("currency.current"), 1);
    ck_assert_int_eq(count("currency.carried_over"), 1);
    ck_assert_int_eq(count("currency.outdated"), 1);
    ck_assert_int_eq(json_integer(ask("log"), "rows.0.unbuilt"), 1);

    shell("buildtally stop && ninja -C build b.o && buildtally mark whole");
    ck_assert_int_eq(count("currency.outdated"), 0);
    ck_assert_int_eq(attempt("buildtally check first partial").status, 2);
    write_manifest("gcc -O1");
    ck_assert_int_eq(count("currency.outdated"), 1);
}
END_TEST

SUITE("untraced steps", the_log_and_the_dependencies_are_enough,
      an_include_added_just_before_the_build_is_named_however_cheap, a_sum_of_both_kinds_says_so,
      each_unit_is_judged_by_its_own_inputs_and_flags)
