/* tests/fixtures/formats/ holds a database of each released format, which every later release must open
 * whole. */
#include "support/user.h"

static void assert_format_1(const char *place)
{
    ck_assert_int_eq(json_integer(ask("%s summary --at @2", place), "total_us"), 17179075);
    ck_assert_int_eq(json_integer(ask("%s summary --at @2", place), "link_us"), 113668);
    ck_assert_int_eq(json_integer(ask("%s summary --at opening", place), "total_us"), 17115560);
    ck_assert_int_eq(json_integer(ask("%s units --at opening", place), "rows.0.peak_bytes"), 136994816);

    const cJSON *header = json_at(ask("%s headers --at @2", place), "rows.0");
    ck_assert_str_eq(json_string(header, "name"), "include/shop/catalog.h");
    ck_assert_int_eq(json_integer(header, "total_us"), 5184053);
    ck_assert_int_eq(json_integer(header, "dependents"), 4);
    ck_assert_int_eq(
        json_integer(json_row(ask("%s templates --at @2", place), "rows", "std::unordered_map<int, int>"),
                     "self_us"),
        36491);
    ck_assert_int_eq(json_integer(ask("%s functions describe --at @2", place), "rows.0.total_us"), 100536);
    ck_assert_int_eq(
        json_integer(json_row(ask("%s passes --at @2", place), "rows", "InstCombinePass"), "count"), 8222);

    const cJSON *log = ask("%s log --at @2", place);
    ck_assert_str_eq(json_string(log, "rows.0.commit"), "2f60afdfc88fc288436ce4f454ca510880b799d5");
    ck_assert_str_eq(json_string(log, "rows.1.labels"), "opening");
    ck_assert_str_eq(json_string(ask("%s diff @1 @2 --max-time 50ms", place), "rows.0.via"),
                     "src/money.cpp:2");
    ck_assert_contains(json_string(ask("%s timeline --at @2", place), "notes.0"), "format 1");
}

START_TEST(format_1_opens_as_an_export_and_stays_untouched)
{
    shell("cp '%s' old.db", fixture_path("formats/1.db"));
    assert_format_1("--db old.db");
    ck_assert_int_eq(json_integer(ask("--db old.db headers"), "rows.0.total_us"), 5184053);
    ck_assert_int_eq(
        json_integer(json_row(ask("--db old.db passes"), "rows", "InstCombinePass"), "net_allocated_bytes"),
        3408);
    shell("cmp old.db '%s'", fixture_path("formats/1.db"));
}
END_TEST

START_TEST(format_1_opens_as_a_directorys_own_history)
{
    shell("mkdir build");
    const char *database = json_string(ask("-C build status"), "directories.0.database");
    shell("buildtally stop && cp '%s' '%s'", fixture_path("formats/1.db"), database);
    assert_format_1("-C build");
}
END_TEST

/* Its traces were named `money.cpp.json`, and the CMake module names them `money.cpp.o.json`. */
START_TEST(the_units_of_format_1_match_those_of_today)
{
    write_text("src/money.cpp", "int money() { return 1; }\n");
    shell("cp '%s' old.db && git init -q && mkdir -p build/CMakeFiles/shop.dir/src && cd build && buildtally "
          "run -- clang++-19 "
          "-c ../src/money.cpp -o CMakeFiles/shop.dir/src/money.cpp.o "
          "-ftime-trace=CMakeFiles/shop.dir/src/money.cpp.o.json",
          fixture_path("formats/1.db"));
    const char *causes = json_lines(ask("-C build diff old.db --in src/money.cpp"), "rows", "cause");
    ck_assert_ptr_null(strstr(causes, "unit"));
    shell("buildtally -C build export db -o new.db && buildtally merge old.db new.db -o both.db");
    ck_assert_str_eq(shell("sqlite3 both.db \"SELECT count(*), count(DISTINCT trace) FROM compiles WHERE "
                           "source = 'src/money.cpp'\""),
                     "3|1");
}
END_TEST

SUITE("formats", the_units_of_format_1_match_those_of_today, format_1_opens_as_an_export_and_stays_untouched,
      format_1_opens_as_a_directorys_own_history)
