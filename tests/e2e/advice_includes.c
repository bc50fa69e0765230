/* `includes`, `show HEADER` and `impact`. */
#include "support/tiny_trace.h"
#include "support/user.h"

static const char *at(const char *name)
{
    return arena_format(&scratch, "%s/%s", test_directory(), name);
}

/* a.cpp reaches big.h through wrap.h and through cheap.h, which has no span. b.cpp has only wrap.h. */
static void write_diamond(void)
{
    write_text("p/a.cpp", "#include \"wrap.h\"\n#include \"cheap.h\"\n");
    write_text("p/b.cpp", "// b\n#include \"wrap.h\"\n");
    write_text("p/wrap.h", "#pragma once\n#include \"big.h\"\n");
    write_text("p/cheap.h", "\xEF\xBB\xBF#include \"../p/big.h\"\r\n");
    write_text("p/big.h", "#pragma once\n#include \"part.h\"\n");
    write_text("p/part.h", "#pragma once\n#include \"big.h\"\n");
    write_text("p/build/a.d", "a.o: ../a.cpp ../wrap.h ../big.h ../part.h ../cheap.h\n");
    write_text("p/build/b.d", "b.o: ../b.cpp ../wrap.h ../big.h ../part.h\n");
    for (const char *unit = "ab"; *unit; unit++)
        WRITE_TRACE(arena_format(&scratch, "p/build/%c.json", *unit), PHASES(90000, 9900),
                    {"Source", 0, 75000, at("p/wrap.h")}, {"Source", 1000, 70000, at("p/big.h")},
                    {"Source", 2000, 30000, at("p/part.h")});
    shell("buildtally watch p/build --source-root p");
}

START_TEST(a_line_saves_only_what_no_other_path_keeps_in)
{
    write_diamond();
    ck_assert_str_eq(
        json_lines(ask("-C p/build includes"), "rows", "file line header units dependents saving_us"),
        "b.cpp 2 wrap.h 1 1 75000\n"
        "wrap.h 2 big.h 1 2 70000\n"
        "big.h 2 part.h 2 2 60000\n"
        "a.cpp 1 wrap.h 1 1 5000\n"
        "a.cpp 2 cheap.h 1 1 0\n"
        "cheap.h 1 big.h 0 1 0\n"
        "part.h 2 big.h 0 2 0\n");
    ck_assert_str_eq(json_lines(ask("-C p/build includes wrap.h: --in a.cpp"), "rows", "name saving_us"),
                     "wrap.h:2 0\n");
    ck_assert_str_eq(json_lines(ask("-C p/build show big.h"), "lines", "name units only_way"),
                     "part.h:2 2 0\nwrap.h:2 2 1\ncheap.h:1 1 0\n");
}
END_TEST

START_TEST(lines_are_those_that_were_compiled_and_need_no_sources_afterwards)
{
    write_diamond();
    const char *before = json_lines(ask("-C p/build includes"), "rows", "name saving_us");
    shell("echo >p/wrap.h && rm p/cheap.h");
    ck_assert_str_eq(json_lines(ask("-C p/build includes"), "rows", "name saving_us"), before);
    ck_assert_contains(attempt("BUILDTALLY_HOME=$PWD/other buildtally -C p/build --source-root p includes; "
                               "BUILDTALLY_HOME=$PWD/other buildtally stop")
                           .err,
                       "cannot read 1 source file, such as 'cheap.h'");
}
END_TEST

/* The unit has three files called x.h, and only the order of the -I options says which `<x.h>` means. */
START_TEST(an_include_directory_may_have_spaces_in_its_name)
{
    static const char *const options[] = {"-I'../my - own inc'", "-isystem '../my - own inc'"};
    write_text("p/a.cpp", "#include <x.h>\n#include \"my/x.h\"\n#include \"b/x.h\"\n");
    shell("cd p && mkdir build b my 'my - own inc' && touch b/x.h my/x.h 'my - own inc/x.h'");
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        write_text(
            "p/build/build.ninja",
            arena_format(&scratch,
                         "rule cxx\n  command = clang++-19 -ftime-trace %s -isystem ../b -MD -c $in -o $out\n"
                         "build a.o: cxx ../a.cpp\n",
                         options[i]));
        shell("ninja -C p/build");
        ck_assert_str_eq(json_lines(ask("-C p/build --source-root p includes a.cpp:1"), "rows", "header"),
                         "my - own inc/x.h\n");
    }
}
END_TEST

/* b.cpp waited 20 ms for its core while it was in <x>. */
START_TEST(a_stall_in_one_unit_is_not_billed_to_the_system_header_that_was_open)
{
    for (int stall_us = 0; stall_us <= 20000; stall_us += 20000) {
        const char unit = stall_us ? 'b' : 'a';
        write_text(arena_format(&scratch, "p/%c.cpp", unit), "#include <x>\n#include <y>\n");
        write_text(
            arena_format(&scratch, "p/build/%c.d", unit),
            arena_format(&scratch, "%c.o: ../%c.cpp /sysroot/include/x /sysroot/include/y\n", unit, unit));
        WRITE_TRACE(arena_format(&scratch, "p/build/%c.json", unit), PHASES(90000, 9900),
                    {"Source", 0, 10000 + stall_us, "/sysroot/include/x"},
                    {"Source", 40000, 20000, "/sysroot/include/y"});
    }
    ck_assert_str_eq(json_lines(ask("-C p/build --source-root p includes"), "rows", "name saving_us"),
                     "b.cpp:1 25000\nb.cpp:2 25000\na.cpp:1 15000\na.cpp:2 15000\n");
}
END_TEST

/* All three units instantiate `common`; only those with re.h instantiate `compile`; and each has its `own`.
 */
START_TEST(a_late_template_goes_with_the_header_that_it_always_comes_with)
{
    write_text("p/re.h", "#pragma once\n");
    for (const char *unit = "abc"; *unit; unit++) {
        const bool has_header = *unit != 'c';
        write_text(arena_format(&scratch, "p/%c.cpp", *unit), has_header ? "#include \"re.h\"\n" : "");
        write_text(arena_format(&scratch, "p/build/%c.d", *unit),
                   arena_format(&scratch, "%c.o: ../%c.cpp %s\n", *unit, *unit, has_header ? "../re.h" : ""));
        WRITE_TRACE(arena_format(&scratch, "p/build/%c.json", *unit), PHASES(90000, 9900),
                    {has_header ? "Source" : "ParseClass", 0, 1000, at("p/re.h")},
                    {"InstantiateFunction", 10000, 4000, "common<int>"},
                    {"InstantiateFunction", 20000, 20000, has_header ? "compile<char>" : "other<char>"},
                    {"InstantiateFunction", 50000, 8000, arena_format(&scratch, "own<%c>", *unit)});
    }
    ck_assert_str_eq(json_lines(ask("-C p/build --source-root p includes"), "rows", "name saving_us"),
                     "a.cpp:1 21000\nb.cpp:1 21000\n");
}
END_TEST

static void assert_needs(const char *arguments, const char *need)
{
    const struct outcome outcome = attempt("buildtally -C p/build %s", arguments);
    ck_assert_int_eq(outcome.status, 2);
    ck_assert_contains(outcome.err, need);
}

START_TEST(each_command_says_what_it_lacks)
{
    write_diamond();
    assert_needs("try wrap.h:2", "CMAKE_EXPORT_COMPILE_COMMANDS");
    ck_assert_contains(attempt("buildtally -C p/build timeline").err, ".ninja_log");
    ck_assert_contains(attempt("buildtally -C p/build impact").err, "links are left out");
    ck_assert_contains(attempt("buildtally -C p/build impact").err, "git");

    shell("buildtally stop && mv p q && mkdir p && mv q/build p");
    setenv("BUILDTALLY_HOME", at("second"), true);
    shell("buildtally watch p/build --source-root p");
    assert_needs("includes", "--source-root");
    assert_needs("try wrap.h:2", "cannot read");
    ck_assert_contains(attempt("buildtally -C p/build advise").err, "needs the sources");

    shell("buildtally stop && rm p/build/*.d");
    setenv("BUILDTALLY_HOME", at("third"), true);
    assert_needs("includes", "-MD");
    assert_needs("impact", "-MD");
    assert_needs("try wrap.h:2", "-MD");
}
END_TEST

enum { HEADERS = 9 };

static const char *folder_of(uint64_t header)
{
    return (const char *[]){"near", "far", "far/sub"}[header % 3];
}

/* Headers share their base names, and are spelled in every way that finds them. */
static void write_random_file(const char *path, const char *folder, uint64_t *seed, struct strings *places)
{
    struct buffer text = {0};
    buffer_add_text(&text, *folder ? "#pragma once\n" : "\n");
    for (int line = 2; line < 4; line++) {
        const uint64_t header = random_below(seed, HEADERS);
        const char *name = arena_format(&scratch, "h%d.h", (int)header / 3);
        if (text_same(folder_of(header), folder))
            buffer_format(&text, "#include \"%s\"\n", name);
        else if (header % 3 == 1)
            buffer_format(&text, "#include \"%s/far/%s\"\n",
                          !*folder              ? "."
                          : strchr(folder, '/') ? "../.."
                                                : "..",
                          name);
        else
            buffer_format(&text, "#include <%s%s>\n", header % 3 ? "sub/" : "", name);
        VECTOR_PUSH(places, arena_format(&scratch, "%s:%d", path, line));
    }
    write_text(arena_format(&scratch, "p/%s", path), buffer_text(&text));
    free(text.items);
}

static const char *count_dependencies(void)
{
    return shell("cd p && clang++-19 -Inear -Ifar -MM a.cpp | tr ' ' '\\n' | grep '\\.h$' | xargs -r "
                 "realpath | sort -u | wc -l");
}

START_TEST(a_line_is_the_only_way_in_exactly_when_clang_says_so)
{
    struct strings places = {0};
    uint64_t seed = 12;
    int compared[2] = {0};
    for (uint64_t i = 0; i < HEADERS; i++)
        write_random_file(arena_format(&scratch, "%s/h%d.h", folder_of(i), (int)i / 3), folder_of(i), &seed,
                          &places);
    write_random_file("a.cpp", "", &seed, &places);
    write_text("p/CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\nadd_library(p a.cpp)\n"
               "target_include_directories(p PRIVATE near far)\n");
    shell(CMAKE_WITH_TRACES " -S p -B build -G Ninja && ninja -C build");
    const cJSON *answer = ask("-C build includes -n 0");
    const char *all = count_dependencies();
    for (size_t i = 0; i < places.count; i++) {
        const cJSON *row = json_row(answer, "rows", places.items[i]);
        const char *colon = strchr(places.items[i], ':');
        const char *path = arena_format(&scratch, "p/%.*s", (int)(colon - places.items[i]), places.items[i]);
        shell("sed -i.old '%sd' %s", colon + 1, path);
        const bool loses_some = !text_same(count_dependencies(), all);
        shell("mv %s.old %s", path, path);
        ck_assert_msg(loses_some == (row && json_integer(row, "units")), "%s", places.items[i]);
        compared[loses_some] += row != NULL;
    }
    ck_assert(compared[false] >= 2 && compared[true] >= 2);
    free((void *)places.items);
}
END_TEST

/* In C++17, <memory> has an #include <ostream> that only C++20 reaches. */
START_TEST(a_line_that_the_compiler_skips_shadows_nothing)
{
    write_text("p/a.cpp", "#include <memory>\n#include <ostream>\n");
    shell("mkdir p/build && cd p/build && clang++-19 -std=c++17 -ftime-trace -MD -c ../a.cpp");
    const cJSON *answer = ask("-C p/build --source-root p includes ostream");
    ck_assert_str_eq(json_lines(answer, "rows", "name units"), "a.cpp:2 1\n");
    ck_assert_int_gt(json_integer(answer, "rows.0.saving_us"), 0);
    ck_assert_str_eq(json_lines(ask("-C p/build show bits/locale_facets.h"), "lines", "name only_way"),
                     "a.cpp:2 1\n");
}
END_TEST

START_TEST(a_precompiled_header_is_not_taken_for_its_users_source)
{
    write_text("p/pch.hpp", "#include \"held.h\"\n");
    write_text("p/held.h", "int held();\n");
    write_text("p/own.h", "int own();\n");
    write_text("p/a.cpp", "#include \"own.h\"\n");
    shell("mkdir p/build && cd p/build && clang++-19 -c ../pch.hpp -o pch.pch && "
          "clang++-19 -ftime-trace -MD -include-pch pch.pch -c ../a.cpp");
    ck_assert_str_eq(json_lines(ask("-C p/build --source-root p includes"), "rows", "name units"),
                     "a.cpp:1 1\n");
    ck_assert_str_eq(json_lines(ask("-C p/build impact"), "rows", "name"), "held.h\nown.h\npch.hpp\n");
}
END_TEST

static void commit(const char *days_ago, const char *file)
{
    shell("cd p && echo >>%s && git add '*.h' && GIT_COMMITTER_DATE=\"$(date -R -d '%s days ago')\" "
          "git -c user.name=t -c user.email=t@example.com commit -qm edit",
          file, days_ago);
}

START_TEST(an_edit_costs_its_dependents_and_each_link_once)
{
    write_diamond();
    write_text(
        "p/build/build.ninja",
        "rule r\n  command = true\nbuild a.o: r ../a.cpp\nbuild b.o: r ../b.cpp\n"
        "build libb.a: r b.o\nbuild app: r a.o | libb.a\nbuild tool: r libb.a\nbuild docs: r || app\n");
    write_text("p/build/.ninja_log",
               "# ninja log "
               "v5\n0\t10\t1\tlibb.a\t1\n10\t310\t1\tapp\t2\n10\t510\t1\ttool\t3\n510\t9000\t1\tdocs\t4\n");
    shell("git init -q p");
    commit("300", "big.h");
    commit("200", "big.h");
    commit("20", "cheap.h");
    commit("10", "cheap.h");
    commit("1", "wrap.h");
    ck_assert_str_eq(json_lines(ask("-C p/build impact --sort cost"), "rows",
                                "name dependents link_us rebuild_us edits cost_us"),
                     "wrap.h 2 810000 1010000 1 1010000\n"
                     "cheap.h 1 300000 400000 2 800000\n"
                     "big.h 2 810000 1010000 0 0\n"
                     "part.h 2 810000 1010000 0 0\n");
    ck_assert_str_eq(json_lines(ask("-C p/build impact big --since 365d"), "rows", "name edits"),
                     "big.h 1\n");
}
END_TEST

START_TEST(counting_edits_fetches_nothing_into_a_partial_clone)
{
    write_diamond();
    shell("git init -q p");
    commit("2", "big.h");
    commit("1", "big.h");
    shell("mv p/.git origin.git && git -C origin.git config uploadpack.allowFilter true && "
          "git clone -q --filter=tree:0 \"file://$PWD/origin.git\" clone && mv clone/.git p");
    const char *objects = shell("find p/.git/objects -type f | sort");
    ck_assert_contains(attempt("buildtally -C p/build impact").err, "edits are not counted");
    ck_assert_str_eq(shell("find p/.git/objects -type f | sort"), objects);
}
END_TEST

SUITE("includes and impact", a_line_saves_only_what_no_other_path_keeps_in,
      an_include_directory_may_have_spaces_in_its_name,
      lines_are_those_that_were_compiled_and_need_no_sources_afterwards,
      a_stall_in_one_unit_is_not_billed_to_the_system_header_that_was_open,
      a_late_template_goes_with_the_header_that_it_always_comes_with, each_command_says_what_it_lacks,
      a_line_is_the_only_way_in_exactly_when_clang_says_so, a_line_that_the_compiler_skips_shadows_nothing,
      a_precompiled_header_is_not_taken_for_its_users_source, an_edit_costs_its_dependents_and_each_link_once,
      counting_edits_fetches_nothing_into_a_partial_clone)
