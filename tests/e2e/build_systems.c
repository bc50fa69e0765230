/* Knowing the project, whatever builds it and wherever it lies. */
#include "support/daemon.h"
#include "support/tiny_trace.h"

/* With no granularity, headers of one line get spans, and the compiles stay quick. */
#define FLAGS "-ftime-trace -ftime-trace-granularity=0"
#define CMAKE CMAKE_WITH_TRACES " -G Ninja -DCMAKE_CXX_COMPILER_WORKS=1 -DCMAKE_CXX_FLAGS='" FLAGS "'"

static void write_in(const char *root, const char *name, const char *text)
{
    write_text(arena_format(&scratch, "%s/%s", root, name), text);
}

static void write_sources(const char *root)
{
    write_in(root, "inc/both.h", "#pragma once\ntemplate <class F> int call(F f) { return f(); }\n");
    write_in(root, "inc/one.h", "#pragma once\nstruct One {};\n");
    write_in(root, "src/a.cpp",
             "#include \"both.h\"\n#include \"one.h\"\nint a() { return call([] { return 1; }); }\n");
    write_in(root, "tools/b.cpp", "#include \"../inc/both.h\"\nint b() { return 2; }\n");
}

static void write_cmake_project(const char *root, const char *more)
{
    write_sources(root);
    write_in(root, "CMakeLists.txt",
             arena_format(&scratch,
                          "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\ninclude_directories(inc)\n"
                          "add_library(core src/a.cpp tools/b.cpp)\n%s\n",
                          more));
}

static const char *sorted(const char *directory, const char *question, const char *keys)
{
    return json_lines(ask("-C '%s' %s --sort name", directory, question), "rows", keys);
}

static void assert_known(const char *directory, const char *target)
{
    ck_assert_str_eq(sorted(directory, "units", "name target"),
                     arena_format(&scratch, "src/a.cpp %s\ntools/b.cpp %s\n", target, target));
    ck_assert_str_eq(sorted(directory, "headers --project", "name units dependents"),
                     "inc/both.h 2 2\ninc/one.h 1 1\n");
    ck_assert_str_eq(sorted(directory, "templates", "name"), "call<(lambda at src/a.cpp:3:23)>\n");
    assert_equals_fresh_scan(directory);
}

START_TEST(meson_is_understood)
{
    write_sources(".");
    write_text("meson.build",
               "project('p', 'cpp')\n"
               "static_library('core', 'src/a.cpp', 'tools/b.cpp', include_directories: 'inc')\n");
    shell("buildtally watch build && CXX=clang++-19 CXXFLAGS='" FLAGS
          "' meson setup build && ninja -C build");
    assert_known("build", "libcore.a");
}
END_TEST

static void follow_plain_make(const char *directory)
{
    write_sources(".");
    write_text("Makefile", "all: $(OUT)/src/a.o $(OUT)/tools/b.o\n$(OUT)/%.o: %.cpp\n"
                           "\tmkdir -p $(@D) && clang++-19 " FLAGS " -MD -Iinc -c $< -o $@\n");
    shell("buildtally watch %s && make -j2 OUT=%s", directory, directory);
    assert_known(directory, "null");
    shell("rm tools/b.cpp");
    ck_assert_int_eq(json_integer(ask("-C %s status", directory), "directories.0.counts.left_build"), 1);
    assert_equals_fresh_scan(directory);
}

START_TEST(a_plain_makefile_is_understood_in_the_source_tree)
{
    follow_plain_make(".");
}
END_TEST

START_TEST(a_plain_makefile_is_understood_with_a_build_directory)
{
    follow_plain_make("build");
}
END_TEST

START_TEST(bare_traces_are_enough)
{
    write_sources(".");
    shell("mkdir build && for unit in src/a tools/b; do "
          "clang++-19 " FLAGS " -I$PWD/inc -c $PWD/$unit.cpp -o build/${unit#*/}.o; done; rm build/*.o");
    ck_assert_str_eq(sorted("build", "units", "name"), "src/a.cpp\ntools/b.cpp\n");
    ck_assert_str_eq(sorted("build", "headers", "name units dependents"),
                     "inc/both.h 2 null\ninc/one.h 1 null\n");
}
END_TEST

START_TEST(spaces_and_accents_in_paths_change_nothing)
{
    write_cmake_project("mon projet é", "");
    shell("buildtally watch 'bâti ment' && " CMAKE
          " -S 'mon projet é' -B 'bâti ment' && ninja -C 'bâti ment'");
    assert_known("bâti ment", "core");
}
END_TEST

START_TEST(symbolic_links_on_the_way_change_nothing)
{
    write_cmake_project("real", "");
    shell("ln -s real link && mkdir -p disk/out && ln -s ../disk/out real/build && cd link && "
          "buildtally watch build && " CMAKE " -B build && cmake --build build");
    assert_known("link/build", "core");
    assert_known("disk/out", "core");
    ck_assert_int_eq(json_length(ask("status"), "directories"), 1);
}
END_TEST

static const char *figures_of(const char *directory)
{
    return shell("for question in units headers templates functions; do "
                 "buildtally -C '%s' $question -n 0 --format csv; done",
                 directory);
}

START_TEST(a_moved_or_copied_directory_gives_the_same_figures)
{
    write_cmake_project("first", "");
    shell(CMAKE " -S first -B first/build && ninja -C first/build");
    const char *figures = figures_of("first/build");
    shell("mkdir ci && cp -r first/build ci/artifact && mv first second");
    ck_assert_str_eq(figures_of("second/build"), figures);
    shell("rm -r second");
    ck_assert_str_eq(figures_of("ci/artifact"), figures);
    ck_assert_int_eq(json_integer(ask("-C ci/artifact summary"), "stale_units"), 0);
}
END_TEST

START_TEST(names_follow_the_source_root)
{
    write_cmake_project("top/lib", "");
    shell(CMAKE " -S top/lib -B build && ninja -C build");
    assert_known("build", "core");
    shell("buildtally watch build --source-root top");
    ck_assert_str_eq(sorted("build", "templates", "name"), "call<(lambda at lib/src/a.cpp:3:23)>\n");
    shell("buildtally stop && touch top/lib/src/a.cpp && ninja -C build");
    ck_assert_str_eq(sorted("build", "headers", "name units dependents"),
                     "lib/inc/both.h 2 2\nlib/inc/one.h 1 1\n");
    shell("buildtally watch build --source-root top/lib/src");
    ck_assert_str_eq(sorted("build", "units a.cpp", "name"), "a.cpp\n");
    shell("buildtally watch build --source-root top/lib");
    assert_known("build", "core");
}
END_TEST

START_TEST(the_git_top_level_is_the_source_root)
{
    write_cmake_project("top/lib", "");
    shell("git init -q top && " CMAKE " -S top/lib -B build && ninja -C build");
    ck_assert_str_eq(sorted("build", "units", "name"), "lib/src/a.cpp\nlib/tools/b.cpp\n");
}
END_TEST

static void write_trace_of(const char *path, const char *source)
{
    WRITE_TRACE(path, PHASES(1000, 1000), {"Source", 0, 500, "/p/x/x.h"}, {"OptModule", 1000, 500, source});
}

START_TEST(the_common_prefix_of_the_sources_widens_and_narrows)
{
    write_trace_of("build/a.json", "/p/x/a.cpp");
    ck_assert_str_eq(sorted("build", "headers", "name units"), "x.h 1\n");
    write_trace_of("build/b.json", "/p/y/b.cpp");
    ck_assert_str_eq(sorted("build", "headers", "name units"), "x/x.h 2\n");
    assert_equals_fresh_scan("build");
    shell("rm build/b.json");
    assert_equals_fresh_scan("build");
}
END_TEST

START_TEST(a_unity_build_shows_its_sources_as_headers)
{
    write_cmake_project(".", "set_target_properties(core PROPERTIES UNITY_BUILD ON)");
    shell("buildtally watch build && " CMAKE " -B build && ninja -C build");
    ck_assert_str_eq(sorted("build", "units", "name"), "build/CMakeFiles/core.dir/Unity/unity_0_cxx.cxx\n");
    ck_assert_str_eq(sorted("build", "headers .cpp", "name dependents"), "src/a.cpp 1\ntools/b.cpp 1\n");
}
END_TEST

START_TEST(a_precompiled_header_is_a_unit)
{
    write_cmake_project(".", "target_precompile_headers(core PRIVATE inc/both.h)");
    shell("buildtally watch build && " CMAKE " -B build && ninja -C build");
    ck_assert_str_eq(sorted("build", "units", "name"),
                     "build/CMakeFiles/core.dir/cmake_pch.hxx.cxx\nsrc/a.cpp\ntools/b.cpp\n");
    ck_assert_str_eq(sorted("build", "headers both", "name units"), "inc/both.h 1\n");
    assert_equals_fresh_scan("build");
}
END_TEST

/* clang 17 to 21 compile a module interface in two steps, and each leaves a trace. */
START_TEST(both_steps_of_a_module_count)
{
    write_text("m.cppm", "export module M;\nexport int m() { return 1; }\n");
    write_text("u.cpp", "import M;\nint u() { return m(); }\n");
    shell("mkdir build && buildtally watch build && cxx='clang++-19 -std=c++20 " FLAGS " -c' && "
          "$cxx m.cppm -fmodule-output=build/M.pcm -o build/m.cppm.o && "
          "$cxx u.cpp -fmodule-file=M=build/M.pcm -o build/u.cpp.o && test -e build/M.json");
    ck_assert_str_eq(json_lines(ask("units --sort trace"), "rows", "trace"),
                     "M.json\nm.cppm.json\nu.cpp.json\n");
    assert_equals_fresh_scan("build");
}
END_TEST

/* Without a compile database it asks ninja, and with a touched source a careless git would rewrite its index.
 */
START_TEST(nothing_is_written_in_the_build_or_source_tree)
{
    const char *list = "find . -printf '%p %s %T@ %C@\\n'";
    write_cmake_project(".", "");
    shell("git init -q && git add . && git commit -qm first && " CMAKE
          " -DCMAKE_EXPORT_COMPILE_COMMANDS=OFF -B build && "
          "touch src/a.cpp && ninja -C build");
    const char *before = shell("%s", list);
    shell("for question in summary log 'units --at HEAD' includes impact advise timeline 'mark here' gc "
          "stop; do "
          "buildtally $question || exit; done");
    ck_assert_str_eq(shell("%s", list), before);
}
END_TEST

SUITE("build systems", nothing_is_written_in_the_build_or_source_tree, meson_is_understood,
      a_plain_makefile_is_understood_in_the_source_tree,
      a_plain_makefile_is_understood_with_a_build_directory, bare_traces_are_enough,
      spaces_and_accents_in_paths_change_nothing, symbolic_links_on_the_way_change_nothing,
      a_moved_or_copied_directory_gives_the_same_figures, names_follow_the_source_root,
      the_git_top_level_is_the_source_root, the_common_prefix_of_the_sources_widens_and_narrows,
      a_unity_build_shows_its_sources_as_headers, a_precompiled_header_is_a_unit,
      both_steps_of_a_module_count)
