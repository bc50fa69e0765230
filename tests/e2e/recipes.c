/* The manual's recipes, run as they are written, on a project in C and C++. */
#include "support/manual.h"
#include "support/user.h"

#define SETUP "docs/setup.md"

static void set_variable(const char *name, const char *value)
{
    ck_assert_int_eq(setenv(name, value, true), 0);
}

/* Each build system must find <cstdio> with a configure check, if it has those. */
static void write_project(void)
{
    manual_prepare_home();
    set_variable("CCACHE_DIR", shell("echo ~/ccache"));
    set_variable("CCACHE_SLOPPINESS", "include_file_mtime,include_file_ctime");
    write_text("main.cpp", "extern \"C\" int plain(void);\nint main() { return plain(); }\n");
    write_text("plain.c", "int plain(void) { return 0; }\n");
    write_text("CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(p C CXX)\n"
                                 "include(CheckIncludeFileCXX)\ncheck_include_file_cxx(cstdio FOUND)\n"
                                 "if(FOUND)\n  add_executable(app main.cpp plain.c)\nendif()\n");
    write_text("meson.build", "project('p', 'c', 'cpp', default_options: ['werror=true'])\n"
                              "assert(meson.get_compiler('cpp').has_header('cstdio'))\n"
                              "assert(meson.get_compiler('c').has_function('puts'))\n"
                              "executable('app', 'main.cpp', 'plain.c')\n");
}

static void run_recipe(const char *page, const char *part)
{
    shell("set -e\n%s", manual_block(page, part));
}

static void assert_traced(const char *directory, int links)
{
    const cJSON *summary = ask("-C %s summary", directory);
    ck_assert_int_eq(json_integer(summary, "units"), 2);
    ck_assert_int_eq(json_integer(summary, "units_without_trace"), 0);
    ck_assert_int_eq(json_length(ask("-C %s links", directory), "rows"), links);
    ck_assert_str_eq(shell("find . -name '-.json'"), "");
}

static void assert_ccache_hits(void)
{
    assert_traced("build", 0);
    shell("ninja -C build clean && ccache --zero-stats && ninja -C build");
    ck_assert_str_eq(shell("ccache --print-stats | grep -P '^(direct_cache_hit|cache_miss)\\t' | sort"),
                     "cache_miss\t0\ndirect_cache_hit\t2");
    assert_traced("build", 0);
    ck_assert_ptr_null(strstr(attempt("buildtally -C build status").err, "never hits"));
}

START_TEST(the_quick_start_traces_both_languages_and_keeps_ccaches_hits)
{
    write_project();
    set_variable("CMAKE_C_COMPILER_LAUNCHER", "ccache");
    set_variable("CMAKE_CXX_COMPILER_LAUNCHER", "ccache");
    write_text("start.sh", manual_block("README.md", "buildtally watch"));
    /* Its last line is for after the next build. */
    shell("sed '$i echo \"int more;\" >>plain.c && ninja -C build' start.sh | bash -e");
    assert_ccache_hits();
}
END_TEST

START_TEST(the_quick_start_needs_no_set_up)
{
    write_text("a.cpp", "#include <vector>\nint a() { return 1; }\n");
    write_text("Makefile", "a.o: a.cpp\n\tclang++-19 -c a.cpp\n");
    write_text("start.sh", manual_block("README.md", "buildtally run -- make"));
    /* Its last line is for after the next run. */
    ck_assert_contains(
        shell("sed '$i echo \"#include <regex>\" >>a.cpp && buildtally run -- make' start.sh | bash -e"),
        "now includes `<regex>`");
    ck_assert_str_eq(shell("ls | xargs"), "Makefile a.cpp a.o start.sh");
}
END_TEST

START_TEST(the_first_screen_runs_as_it_is_shown)
{
    write_text("a.c", "int a(void) { return 1; }\n");
    write_text("CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(p C)\nadd_library(a a.c)\n");
    write_text("console.txt", manual_block("README.md", "$ buildtally fix"));
    ck_assert_contains(
        shell("CC=clang-19 cmake -B build -G Ninja && sed -n 's/^[$] //p' console.txt | bash -e"), "1 unit");
}
END_TEST

START_TEST(the_hint_for_a_build_without_traces_turns_them_on)
{
    write_project();
    shell("CC=clang-19 CXX=clang++-19 cmake -B build -G Ninja && ninja -C build && "
          "eval cmake build \"$(buildtally -C build summary 2>&1 | sed -n 's/.*with CMake: //p')\" && ninja "
          "-C build");
    assert_traced("build", 0);
}
END_TEST

/* The server ends by itself if the test fails first. */
START_TEST(cmake_keeps_sccaches_hits)
{
    write_project();
    set_variable("SCCACHE_DIR", shell("echo ~/sccache"));
    set_variable("SCCACHE_SERVER_PORT", arena_format(&scratch, "%d", find_free_port()));
    set_variable("SCCACHE_IDLE_TIMEOUT", "60");
    run_recipe(SETUP, "CMAKE_PROJECT_INCLUDE");
    shell("%s && cmake build -DCMAKE_{C,CXX}_COMPILER_LAUNCHER=sccache && ninja -C build", start_sccache);
    assert_traced("build", 0);
    shell("ninja -C build clean && ninja -C build && mkdir ~/plain && cd ~/plain && for time in 1 2; do "
          "sccache clang-19 -ftime-trace -c '%s/plain.c' -o a.o || exit; done",
          test_directory());
    ck_assert_str_eq(shell("sccache --stop-server | sed -n 's/^Cache hits  *\\([0-9]\\)/\\1/p'"), "3");
    assert_traced("build", 0);
}
END_TEST

START_TEST(meson)
{
    write_project();
    run_recipe(SETUP, "CXX_LD=lld");
    shell("ninja -C build");
    assert_traced("build", 1);
    ck_assert_str_eq(json_string(ask("-C build links"), "rows.0.target"), "app");
}
END_TEST

START_TEST(meson_with_ccache)
{
    write_project();
    run_recipe(SETUP, "--ccache-skip");
    shell("ninja -C build");
    assert_ccache_hits();
}
END_TEST

START_TEST(make)
{
    write_project();
    write_text("Makefile", "app: main.o plain.o\n\t$(CXX) $(LDFLAGS) $^ -o $@\n");
    run_recipe(SETUP, "-- make");
    assert_traced(".", 1);
    ck_assert_int_gt(json_integer(ask("-C . units"), "rows.0.peak_bytes"), 0);
}
END_TEST

START_TEST(gn)
{
    write_project();
    write_text(".gn", "buildconfig = \"//BUILDCONFIG.gn\"\n");
    write_text("BUILDCONFIG.gn", "set_default_toolchain(\"//:clang\")\n"
                                 "set_defaults(\"executable\") { configs = [ \"//:time_trace\" ] }\n");
    write_text("BUILD.gn",
               arena_format(&scratch,
                            "%s\nexecutable(\"app\") { sources = [ \"main.cpp\", \"plain.c\" ] }\n"
                            "toolchain(\"clang\") {\n"
                            "  foreach(pair, [ [ \"cc\", \"clang-19\" ], [ \"cxx\", \"clang++-19\" ] ]) {\n"
                            "    tool(pair[0]) {\n"
                            "      command = \"${pair[1]} {{cflags}} -c {{source}} -o {{output}}\"\n"
                            "      outputs = [ \"obj/{{source_name_part}}.o\" ]\n    }\n  }\n"
                            "  tool(\"link\") {\n"
                            "    command = \"clang++-19 {{ldflags}} {{inputs}} -o {{output}}\"\n"
                            "    outputs = [ \"{{root_out_dir}}/{{target_output_name}}\" ]\n  }\n"
                            "  tool(\"stamp\") { command = \"touch {{output}}\" }\n}\n",
                            manual_block(SETUP, "config(\"time_trace\")")));
    shell("gn gen out/Default && ninja -C out/Default");
    assert_traced("out/Default", 1);
}
END_TEST

/* Bazel would download its C++ rules, and Debian's are too new for Debian's Bazel. They only forward to the
 * built-in ones. */
START_TEST(bazel)
{
    write_project();
    write_text("WORKSPACE", "");
    write_text("BUILD", "cc_binary(name = 'app', srcs = ['main.cpp', 'plain.c'])\n");
    shell("mkdir -p ~/rules/cc && cd ~/rules && touch WORKSPACE cc/BUILD && "
          "for rule in cc_{binary,library,toolchain,toolchain_suite}; do "
          "printf 'def %%s(**all):\\n    native.%%s(**all)\\n' $rule $rule; done >cc/defs.bzl");
    write_text(
        ".bazelrc",
        shell("echo startup --batch --host_jvm_args=-XX:{TieredStopAtLevel=1,+UseSerialGC} "
              "--output_user_root=$HOME/bazel; "
              "echo build --experimental_repository_disable_download --spawn_strategy=processwrapper-sandbox "
              "--override_repository={rules_cc=$HOME/rules,rules_java=/usr/share/bazel/rules/java}"));
    run_recipe(SETUP, "bazel build");
    assert_traced("bazel-bin", 0);
    shell("chmod -R u+w ~/bazel"); /* So that it can be removed. */
}
END_TEST

START_TEST(memory_per_unit_and_per_pass)
{
    write_project();
    put_on_path("opt", shell("command -v opt-19"));
    run_recipe(SETUP, "CMAKE_PROJECT_INCLUDE");
    run_recipe(SETUP, "--sort memory");
    ck_assert_int_gt(json_integer(ask("units"), "rows.0.peak_bytes"), 0);
    shell("clang-19 -O1 -emit-llvm -c plain.c -o big.bc");
    run_recipe(SETUP, "-track-memory");
    ck_assert_contains(shell("buildtally passes"), "net allocated");
}
END_TEST

/* The steps that compare two builds are run in diff.c. */
START_TEST(the_workflow_installs_its_compilers_and_traces_both_languages)
{
    write_project();
    write_text("install.sh", manual_workflow_step("Install"));
    shell("set -e\n%s", manual_workflow_step("Build"));
    assert_traced("build", 1);
    ck_assert_str_eq(
        shell("for tool in $(sed -En 's/^CMAKE_(C_COMPILER|CXX_COMPILER):[A-Z]*=//p' build/CMakeCache.txt); "
              "do grep -cw \"install.*$(dpkg-query --search $tool | cut -d: -f1)\" install.sh; done"),
        "1\n1");
}
END_TEST

START_TEST(shards_merge_into_a_baseline_and_a_history)
{
    write_project();
    run_recipe(SETUP, "CMAKE_PROJECT_INCLUDE");
    shell("ninja -C build");
    run_recipe("docs/fleet.md", "as a baseline");
    ck_assert_int_eq(json_integer(ask("--db history.db summary"), "units"), 2);
}
END_TEST

SUITE("recipes", the_first_screen_runs_as_it_is_shown, the_quick_start_needs_no_set_up,
      the_quick_start_traces_both_languages_and_keeps_ccaches_hits,
      the_hint_for_a_build_without_traces_turns_them_on, cmake_keeps_sccaches_hits, meson, meson_with_ccache,
      make, gn, bazel, memory_per_unit_and_per_pass,
      the_workflow_installs_its_compilers_and_traces_both_languages,
      shards_merge_into_a_baseline_and_a_history)
