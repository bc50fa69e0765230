/* What the daemon makes of the steps that `run` records. */
#include "support/daemon.h"
#include "support/tiny_trace.h"

#define CCACHE                                                                                               \
    "export CCACHE_DIR=$PWD/cache CCACHE_CONFIGPATH=/dev/null "                                              \
    "CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime; "

static void write_project(void)
{
    write_text("inc/h.h", "int h(void);\n");
    write_text("lib/a.c", "#include \"h.h\"\nint a(void) { return 1; }\n");
    write_text("m.c", "#include \"h.h\"\nint main(void) { return 0; }\n");
    write_text("lib/Makefile", "a.o: a.c ../inc/h.h\n\t$(CC) $(CFLAGS) -I../inc -c a.c\n");
    write_text("Makefile", "export CC = clang-19\nall: m.o\n\t$(MAKE) -C lib\nm.o: m.c inc/h.h\n\t$(CC) "
                           "$(CFLAGS) -Iinc -c m.c\n");
}

static const char *sql(const char *query)
{
    return shell("buildtally sql --format csv \"%s\" | tail -n +2 | tr -d '\\r'", query);
}

static int64_t count(const char *path)
{
    return json_integer(json_at(ask("status"), "directories.0"), path);
}

/* As a compile that ended just now would leave it. `members` are those that differ from a plain success. */
static void write_record(const char *name, const char *arguments, const char *members)
{
    const long long now_us = clock_epoch_us();
    write_text(
        "record",
        arena_format(&scratch,
                     "{%s\"directory\":\"%s\",\"arguments\":[\"cc\",%s],\"began_us\":%lld,\"ended_us\":%lld,"
                     "\"cpu_us\":700,\"peak_bytes\":4096,\"status\":0,\"cached\":false,\"launcher\":null,"
                     "\"traces\":[],\"depfile\":null,\"note\":null}",
                     members, test_directory(), arguments, now_us - 5000, now_us));
    shell("mkdir -p steps && mv record steps/%s.step", name);
}

static const char *steps_directory(void)
{
    return arena_format(&scratch, "%s-steps", database_of("."));
}

START_TEST(a_plain_make_is_recorded_and_outlives_the_daemon)
{
    write_project();
    ck_assert_int_eq(json_integer(ask("run -- make"), "units"), 2);
    ck_assert_str_eq(shell("find . \"$BUILDTALLY_HOME\" -name '*-steps' -o -name 'a.json'"), "");
    shell("buildtally stop");
    ck_assert_str_eq(sql("SELECT name, output, traces, cpu_us > 0 FROM units ORDER BY 1"),
                     "lib/a.c,lib/a.o,1,1\nm.c,m.o,1,1");
    ck_assert_int_eq(json_integer(json_row(ask("impact"), "rows", "inc/h.h"), "dependents"), 2);
    ck_assert_int_eq(attempt("buildtally try lib/a.c:1").status, 0);
    ck_assert_str_eq(
        shell("buildtally export db -o out.db >&2 && sqlite3 out.db 'SELECT count(*) FROM _command'"), "0");

    shell("touch -d '+1 second' m.o");
    ck_assert_int_eq(count("currency.outdated"), 1);
    ck_assert_int_eq(count("currency.current"), 1);
    ck_assert_int_eq(attempt("buildtally check @1").status, 2);
    shell("rm m.o && buildtally run -- make");
    ck_assert_int_eq(count("currency.current"), 2);
}
END_TEST

START_TEST(the_builds_own_trace_counts_once)
{
    write_project();
    shell("buildtally run -- make CFLAGS='-ftime-trace -ftime-trace-granularity=0' && buildtally stop");
    ck_assert_str_eq(sql("SELECT source, peak_bytes > 0 FROM compiles ORDER BY 1"), "lib/a.c,1\nm.c,1");
    ck_assert_str_eq(sql("SELECT name, units FROM headers WHERE name LIKE '%h.h'"), "inc/h.h,2");

    shell("mkdir traces && touch inc/h.h && buildtally run -- make CFLAGS=-ftime-trace=$PWD/traces && "
          "buildtally stop");
    ck_assert_str_eq(sql("SELECT count(*) FROM compiles"), "4");
    ck_assert_int_eq(count("units"), 2);
}
END_TEST

START_TEST(a_run_that_compiles_nothing_says_to_clean)
{
    write_project();
    ck_assert_contains(attempt("make && buildtally run -- make").err, "clean the build");
}
END_TEST

START_TEST(objects_of_a_compiler_that_cannot_be_seen_are_named)
{
    write_project();
    ck_assert(!strstr(attempt("buildtally run -- make").err, "no recorded step"));
    ck_assert_contains(attempt("buildtally run -- sh -c 'touch seen.S && gcc-12 -c seen.S && "
                               "env -i PATH=\"$PATH\" gcc-12 -Iinc -c m.c -o unseen.o'")
                           .err,
                       "1 new object from no recorded step: unseen.o;");
}
END_TEST

START_TEST(a_build_goes_to_the_history_of_its_directory_or_says_that_it_did_not)
{
    write_text("a.c", "int a;\n");
    write_text("one/Makefile", "all:\n\tclang-19 -c ../a.c\n");
    shell("git init -q && cp -r one two && buildtally run -- make -C one && buildtally run -- make -C two && "
          "buildtally run -- sh -c 'cd one && make'");
    ck_assert_int_eq(json_length(ask("-C one log"), "rows"), 2);
    ck_assert_int_eq(json_length(ask("-C two log"), "rows"), 1);
    write_text("build.sh", "make -C two\n");
    ck_assert_contains(attempt("buildtally run -- sh build.sh").err, "1 compile whose output is elsewhere");
    ck_assert_contains(attempt("cp -r two one/inner && buildtally run -- make -C one/inner -n").err,
                       "starts a new history");
}
END_TEST

START_TEST(sources_that_are_linked_at_once_are_a_unit_each)
{
    write_project();
    shell("for i in 1 2; do buildtally run -- clang-19 -Iinc lib/a.c m.c -o app; done");
    ck_assert_str_eq(sql("SELECT name, output, traces FROM units ORDER BY 1"), "lib/a.c,app,1\nm.c,app,1");
}
END_TEST

START_TEST(an_output_is_known_though_the_build_deletes_what_names_it)
{
    write_project();
    write_text("build.sh", "clang-19 -Iinc -c m.c -o tmp.$$.o && rm tmp.$$.o\n"
                           "echo '-Iinc -c lib/a.c -o a.o' >a.rsp && kill -STOP $1 && clang-19 @a.rsp; rm "
                           "a.rsp; kill -CONT $1\n");
    for (int round = 0; round < 2; round++)
        shell("buildtally watch . && buildtally run -- sh build.sh %d", daemon_pid());
    ck_assert_str_eq(sql("SELECT name, traces FROM units ORDER BY 1"), "lib/a.c,1\nm.c,1");
}
END_TEST

START_TEST(a_failure_a_link_and_a_probe_are_told_apart)
{
    write_project();
    shell("mkdir out p && cd p && cp ../m.c conftest.c && buildtally run -- sh -c 'clang-19 -I../inc -c "
          "conftest.c && "
          "clang-19 -I../inc -c ../m.c -o ../out/m.o && clang-19 ../out/m.o -o app && ! clang-19 -c "
          "../lib/a.c'");
    ck_assert_str_eq(json_lines(ask("-C p units"), "rows", "name"), "m.c\n");
    ck_assert_str_eq(json_lines(ask("-C p links"), "rows", "name"), "app\n");
    ck_assert_int_eq(count("currency.failed"), 1);
}
END_TEST

START_TEST(a_cache_hit_is_current_only_with_the_same_inputs)
{
    write_project();
    shell(CCACHE "for i in 1 2; do rm -f m.o lib/a.o; buildtally run -- make CC='ccache clang-19'; done");
    ck_assert_str_eq(sql("SELECT count(*) FROM compiles"), "2");
    ck_assert_int_eq(count("counts.stale"), 2);
    ck_assert_int_eq(count("currency.current"), 2);

    const char *remarks = attempt(CCACHE "echo '// A comment.' >>m.c && rm lib/a.o && buildtally run -- make "
                                         "CC='ccache clang-19' 2>&1 | grep -c 'ccache had the object'")
                              .out;
    ck_assert_int_eq(strtol(remarks, NULL, 10), 1);
    ck_assert_int_eq(count("currency.current"), 1);
    ck_assert_int_eq(count("currency.carried_over"), 1);
}
END_TEST

START_TEST(leftovers_are_taken_once_and_traces_are_joined)
{
    shell("touch a.c b.c a.o b.o && buildtally watch .");
    const char *directory = steps_directory();
    shell("buildtally stop");
    write_plain_trace("steps/1.json", 3000);
    write_plain_trace("steps/2.json", 4000);
    write_record("1", "\"-c\",\"a.c\"",
                 arena_format(&scratch, "\"traces\":[\"%s/1.json\",\"%s/2.json\"],", directory, directory));
    write_record("2", "\"-c\",\"b.c\"", "\"note\":\"it has a cold\",");
    write_text("steps/3.step", "{\"directory\":");
    shell("tar cf steps.tar -C steps . && rm -r steps");
    for (int round = 0; round < 2; round++) {
        shell("mkdir -p '%s' && tar xf steps.tar -C '%s'", directory, directory);
        ck_assert_str_eq(sql("SELECT source, traces, total_us FROM compiles ORDER BY 1"),
                         "a.c,2,7000\nb.c,0,5000");
        ck_assert_str_eq(shell("ls '%s' && buildtally stop >&2", directory), "");
    }
    ck_assert_str_eq(sql("SELECT count, units FROM headers"), "2,1");
    ck_assert_contains(attempt("buildtally headers").err, "it has a cold");
    shell("touch '%s/orphan.json' && buildtally unwatch --delete . && test ! -e '%s'", directory, directory);
}
END_TEST

SUITE("recorded steps", objects_of_a_compiler_that_cannot_be_seen_are_named,
      a_build_goes_to_the_history_of_its_directory_or_says_that_it_did_not,
      an_output_is_known_though_the_build_deletes_what_names_it,
      a_plain_make_is_recorded_and_outlives_the_daemon, the_builds_own_trace_counts_once,
      a_run_that_compiles_nothing_says_to_clean, sources_that_are_linked_at_once_are_a_unit_each,
      a_failure_a_link_and_a_probe_are_told_apart, a_cache_hit_is_current_only_with_the_same_inputs,
      leftovers_are_taken_once_and_traces_are_joined)
