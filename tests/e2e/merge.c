#include "support/user.h"

#define QUESTIONS "summary {units,headers,templates,functions,passes,links}' -n 0' 'templates --by class'"
/* With every compile, and every state of the history. */
#define HISTORY                                                                                              \
    "'log -n 0' 'functions -n 0 --since 1d' 'sql \"SELECT * FROM labels\"' 'sql \"SELECT * FROM builds\"' "  \
    "'sql \"SELECT * FROM compiles ORDER BY began_us\"' 'headers -n 0 --at @1'"

static void write_project(void)
{
    write_text("origin/CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\n"
                                        "add_link_options(-fuse-ld=lld)\nadd_compile_options(-O1)\n"
                                        "add_library(a SHARED a.cpp)\nadd_library(b b.cpp)\n");
    write_text("origin/.gitignore", "build\n");
    write_text("origin/shared.h", "#include <array>\ntemplate <class F> int call(F f) { return f(); }\n");
    write_text("origin/a.cpp",
               "#include \"shared.h\"\nint a() { return call([] { return std::array<int, 2>()[1]; }); }\n");
    write_text("origin/b.cpp",
               "#include <limits>\n#include \"shared.h\"\nint b() { return std::array<char, 3>()[0]; }\n");
    shell("cd origin && git init -q -b main && git add . && git commit -qm first");
}

static void build_shard(const char *checkout, const char *target, const char *export)
{
    shell("{ test -d '%s' && git -C '%s' pull -q || git clone -q origin '%s'; } && cd '%s' && "
          "{ test -d build || " CMAKE_WITH_MODULE " -DBUILDTALLY_GRANULARITY=20 -B build -G Ninja; } && "
          "buildtally run -- ninja -C build %s && buildtally -C build export db -o '%s/%s'",
          checkout, checkout, checkout, checkout, target, test_directory(), export);
}

static const char *answers(const char *database, const char *questions)
{
    return shell("for question in %s; do eval \"buildtally --json --db %s $question\" || exit; done",
                 questions, database);
}

static void assert_same(const char *one, const char *other, const char *questions)
{
    write_text("one.txt", answers(one, questions));
    write_text("other.txt", answers(other, questions));
    shell("diff one.txt other.txt");
}

/* A filter makes a ranking fold the packed spans, instead of reading the stored totals. */
static void assert_totals_hold(const char *database)
{
    shell("for family in headers templates functions passes; do "
          "diff <(buildtally --db %s --json $family -n 0) <(buildtally --db %s --json $family -n 0 --in '*') "
          "|| exit; done",
          database, database);
}

static int64_t header_us(const char *database)
{
    return json_integer(json_row(ask("--db %s headers -n 0", database), "rows", "shared.h"), "total_us");
}

START_TEST(shards_of_one_commit_become_one_state)
{
    write_project();
    build_shard("ci/1", "a", "a.db");
    build_shard("other place/é", "b", "b.db");
    shell("sqlite3 b.db \"UPDATE _build SET machine = 'second'\" && rm -rf ci other*");
    const cJSON *merged = ask("merge -o all.db a.db b.db");
    ck_assert_int_eq(json_integer(merged, "builds"), 1);
    ck_assert_int_eq(json_integer(merged, "units"), 2);
    ck_assert_str_eq(shell("echo all.db*; sqlite3 all.db 'PRAGMA journal_mode; PRAGMA integrity_check'"),
                     "all.db\ndelete\nok");
    ck_assert_str_eq(shell("ls \"$BUILDTALLY_HOME\"/daemon.spool | grep -e -wal -e -shm || true"), "");

    ck_assert_int_eq(header_us("all.db"), header_us("a.db") + header_us("b.db"));
    ck_assert_int_eq(
        json_integer(json_row(ask("--db all.db headers --project"), "rows", "shared.h"), "dependents"), 2);
    ck_assert_int_eq(json_integer(ask("--db all.db summary --at main"), "units_without_trace"), 0);
    ck_assert_contains(json_string(ask("--db all.db sql 'SELECT machine FROM builds'"), "rows.0.machine"),
                       "second");
    assert_totals_hold("all.db");
    assert_same("all.db", "b.db",
                "{headers,templates,functions,passes}' -n 0 --target b' 'show b.cpp --in b.cpp'");
    assert_same("all.db", "a.db", "{headers,templates,functions,passes,links}' -n 0 --target a'");

    /* As a baseline it is as good as one whole build. */
    build_shard("whole", "all", "whole.db");
    ck_assert_str_eq(json_string(ask("-C whole/build check all.db"), "verdict"), "unchanged");
    ck_assert_str_eq(json_string(ask("-C whole/build diff all.db"), "evidence"), "dependencies");
}
END_TEST

START_TEST(nights_become_one_history_and_repeats_change_nothing)
{
    write_project();
    build_shard("one", "a", "a1.db");
    build_shard("two", "b", "b1.db");
    shell("cd origin && sed -i '1i #include <map>' shared.h && git commit -qam second");
    build_shard("one", "a", "a2.db");
    shell("buildtally -C one/build mark release && buildtally -C one/build add '%s' && "
          "buildtally -C one/build export db -o a2.db",
          fixture_path("time_reports/opt19-track-memory.txt"));
    build_shard("two", "b", "b2.db");

    const cJSON *merged = ask("merge -o all.db a1.db b1.db a2.db b2.db");
    ck_assert_int_eq(json_integer(merged, "builds"), 2);
    ck_assert_int_eq(json_integer(merged, "compiles"), 6);
    ck_assert_str_eq(json_string(ask("--db all.db log"), "rows.1.commit"),
                     shell("git -C origin rev-parse HEAD~"));
    ck_assert_contains(
        json_lines(ask("--db all.db diff @1 release --max-time 0ms"), "rows", "cause via units"),
        "include_added shared.h:1 2\n");
    ck_assert_int_eq(json_integer(json_row(ask("--db all.db passes -n 0"), "rows", "InstCombinePass"),
                                  "net_allocated_bytes"),
                     -90944);
    ck_assert_ptr_null(json_at(ask("--db all.db passes --at @1"), "rows.0.net_allocated_bytes"));
    ck_assert_str_eq(
        shell("sqlite3 all.db 'SELECT count(DISTINCT content) FROM _build WHERE content AND setup'"), "2");

    static const char *const repeats[] = {"b2.db a2.db",        "all.db",
                                          "all.db all.db",      "all.db a1.db",
                                          "b2.db all.db a2.db", "a1.db a1.db b1.db b2.db a2.db b2.db"};
    for (size_t i = 0; i < COUNT_OF(repeats); i++) {
        shell("buildtally merge -o again.db %s", repeats[i]);
        assert_same("all.db", "again.db", QUESTIONS " " HISTORY);
    }
    shell("buildtally merge -o again.db b1.db a1.db && for db in a2.db b2.db; do buildtally merge -o "
          "again.db again.db $db; done");
    assert_same("all.db", "again.db", QUESTIONS " " HISTORY);
}
END_TEST

static void write_trace(const char *path, int64_t began_us, uint64_t header, uint64_t time_us)
{
    write_text(
        path,
        arena_format(
            &scratch,
            "{\"traceEvents\":[{\"tid\":1,\"ph\":\"X\",\"ts\":0,\"dur\":%d,\"name\":\"Source\","
            "\"args\":{\"detail\":\"/h%d.h\"}},"
            "{\"tid\":2,\"ph\":\"X\",\"ts\":0,\"dur\":%d,\"name\":\"Total Frontend\",\"args\":{\"count\":1}},"
            "{\"tid\":3,\"ph\":\"X\",\"ts\":0,\"dur\":1,\"name\":\"Total Backend\",\"args\":{\"count\":1}}],"
            "\"beginningOfTime\":%lld}",
            (int)time_us, (int)header, (int)time_us, (long long)began_us));
}

START_TEST(a_label_joins_builds_without_git_and_the_newest_compile_wins)
{
    write_trace("one/a.json", 1000, 1, 10);
    write_trace("one/both.json", 3000, 2, 200);
    write_trace("two/b.json", 4000, 1, 3000);
    write_trace("two/both.json", 2000, 2, 40000);
    shell("for shard in one two; do buildtally -C $shard export db -o $shard.db; done");
    ck_assert_contains(attempt("buildtally merge -o all.db one.db two.db").err, "buildtally mark LABEL");
    ck_assert_int_eq(json_length(ask("--db all.db log"), "rows"), 2);
    ck_assert_int_eq(json_integer(ask("--db all.db summary"), "frontend_us"), 43000);

    shell("for shard in one two; do buildtally -C $shard mark night && buildtally -C $shard export db -o "
          "$shard.db; done");
    ck_assert_int_eq(json_integer(ask("merge -o all.db one.db two.db"), "builds"), 1);
    ck_assert_int_eq(json_integer(ask("--db all.db summary --at night"), "frontend_us"), 3210);
    ck_assert_int_eq(json_integer(ask("--db all.db summary --build night"), "frontend_us"), 43210);
    assert_totals_hold("all.db");
}
END_TEST

START_TEST(every_state_of_a_random_history_survives_a_merge_of_its_exports)
{
    enum { BUILDS = 12, UNITS = 6 };
    uint64_t seed = 7;
    write_trace("build/kept.json", 1, 0, 1);
    for (int build = 1; build <= BUILDS; build++) {
        if (random_below(&seed, 2))
            shell("rm -f build/%d.json", (int)random_below(&seed, UNITS));
        for (uint64_t left = 1 + random_below(&seed, 3); left > 0; left--)
            write_trace(arena_format(&scratch, "build/%d.json", (int)random_below(&seed, UNITS)),
                        build * 100000 + (int64_t)left, random_below(&seed, 4),
                        1 + random_below(&seed, 9000));
        shell("buildtally -C build export db -o night-%d.db", build);
    }
    shell("buildtally -C build gc && buildtally -C build export db -o pruned.db && buildtally merge -o "
          "all.db pruned.db night-*.db");
    assert_same("all.db", "night-12.db",
                "'log -n 0' {headers,units}' --at @'{1..12} {headers,units}' --build @'{1..12} headers");
    shell("buildtally merge -o small.db pruned.db");
    assert_same("small.db", "pruned.db", QUESTIONS);
}
END_TEST

START_TEST(joining_two_configurations_is_told)
{
    write_text("a.c", "int a;\n");
    shell("for level in 0 2; do mkdir O$level && (cd O$level && buildtally -C . run -- clang-19 -O$level -c "
          "../a.c && "
          "buildtally -C . mark night && buildtally -C . export db -o ../$level.db) || exit; done");
    ck_assert_contains(json_string(ask("merge -o all.db 0.db 2.db"), "notes.0"), "different flags");
    ck_assert_str_eq(attempt("buildtally merge -o all.db 0.db 0.db 2>&1 | grep flags").out, "");
}
END_TEST

START_TEST(a_bad_input_is_named_and_nothing_is_written)
{
    write_trace("build/a.json", 1000, 1, 10);
    write_text("text.db", "no database\n");
    write_text("out.db", "as it was");
    shell("buildtally -C build export db -o good.db && sqlite3 other.db 'CREATE TABLE t (x)' && "
          "cp good.db spans.db && sqlite3 spans.db \"UPDATE _spans SET header = x'ff01'\" && "
          "cp good.db names.db && sqlite3 names.db 'DELETE FROM _header_name' && "
          "cp good.db newer.db && sqlite3 newer.db 'PRAGMA user_version = 999' && head -c 20000 good.db "
          ">cut.db");
    static const char *const inputs[] = {"missing.db", "text.db",  "other.db", "spans.db",
                                         "names.db",   "newer.db", "cut.db"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        const struct outcome outcome = attempt("buildtally merge -o out.db %s good.db", inputs[i]);
        ck_assert_int_eq(outcome.status, 2);
        ck_assert_contains(outcome.err, inputs[i]);
        ck_assert_str_eq(read_text("out.db"), "as it was");
    }
    wait_until("test -z \"$(ls \"$BUILDTALLY_HOME\"/daemon.spool)\"");
}
END_TEST

SUITE("merge", shards_of_one_commit_become_one_state, nights_become_one_history_and_repeats_change_nothing,
      a_label_joins_builds_without_git_and_the_newest_compile_wins,
      every_state_of_a_random_history_survives_a_merge_of_its_exports, joining_two_configurations_is_told,
      a_bad_input_is_named_and_nothing_is_written)
