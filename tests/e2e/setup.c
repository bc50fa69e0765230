/* The CMake module that turns traces on. */
#include "support/user.h"

static void write_project(const char *body)
{
    write_text("CMakeLists.txt", arena_format(&scratch, "cmake_minimum_required(VERSION 3.5)\n%s", body));
    write_text("main file.cpp", "int main() {}\n");
    write_text("a.c", "int main(void) { return 0; }\n");
}

static void assert_traced(int units, int links)
{
    const cJSON *summary = ask("-C build summary");
    ck_assert_int_eq(json_integer(summary, "units"), units);
    ck_assert_int_eq(json_integer(summary, "units_without_trace"), 0);
    ck_assert_int_eq(json_length(ask("-C build links"), "rows"), links);
}

START_TEST(the_installed_module_traces_every_language_and_only_links_by_lld)
{
    write_project(
        "project(p NONE)\nenable_language(CXX)\nadd_subdirectory(sub)\n"
        "add_executable(plain \"main file.cpp\")\ntarget_precompile_headers(plain PRIVATE <utility>)\n"
        "add_executable(fast \"main file.cpp\")\ntarget_link_libraries(fast -fuse-ld=lld)\n"
        "add_executable(maybe \"main file.cpp\")\ntarget_link_options(maybe PRIVATE "
        "$<$<CONFIG:Odd>:-fuse-ld=lld>)\n");
    write_text("sub/CMakeLists.txt",
               "project(sub C CXX)\nset(CMAKE_EXE_LINKER_FLAGS -fuse-ld=lld)\nadd_executable(c ../a.c)\n");
    shell("cmake --install " BIN_DIR "/.. --component data --prefix \"$PWD/pre fix\" && "
          "CC=clang-19 CXX=clang++-19 cmake -B build -G Ninja '-DCMAKE_PROJECT_INCLUDE='\"$PWD/pre "
          "fix/share/buildtally/buildtally.cmake\" && "
          "ninja -C build && test -f pre*/share/buildtally/clickhouse.sql");
    assert_traced(5, 2);
    ck_assert_ptr_nonnull(json_row(ask("-C build links"), "rows", "fast"));
    ck_assert_str_eq(shell("grep -c 'ftime-trace.*ftime-trace' build/compile_commands.json || true"), "0");
    shell("cmake build -DBUILDTALLY_LINKS=OFF && ! grep -e --time-trace build/build.ninja");
}
END_TEST

START_TEST(a_library_may_choose_the_linker)
{
    write_project("project(p C)\nadd_link_options(-fuse-ld=lld)\nadd_executable(fast a.c)\n"
                  "add_library(flags INTERFACE)\ntarget_link_options(flags INTERFACE -fuse-ld=bfd)\n"
                  "add_library(p::flags ALIAS flags)\nadd_library(middle INTERFACE)\n"
                  "target_link_libraries(middle INTERFACE $<BUILD_INTERFACE:p::flags> m)\n"
                  "add_executable(other a.c)\ntarget_link_libraries(other middle)\n");
    shell("CC=clang-19 " CMAKE_WITH_MODULE " -B build -G Ninja && ninja -C build");
    ck_assert_str_eq(shell("ls build/*.time-trace"), "build/fast.time-trace");
}
END_TEST

START_TEST(an_old_clang_gets_the_flag_that_it_knows)
{
    write_project("project(p CXX)\nadd_executable(app \"main file.cpp\")\n");
    shell(CMAKE_WITH_MODULE " -B build -DCMAKE_CXX_COMPILER=clang++-14 -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld "
                            "-DBUILDTALLY_GRANULARITY=0 -G 'Unix Makefiles' && make -C build");
    assert_traced(1, 1);
    ck_assert_ptr_nonnull(json_row(ask("-C build functions"), "rows", "main"));
    ck_assert_contains(attempt("cmake build -DBUILDTALLY_GRANULARITY=fine").err, "not a whole number");
}
END_TEST

SUITE("set-up", the_installed_module_traces_every_language_and_only_links_by_lld,
      a_library_may_choose_the_linker, an_old_clang_gets_the_flag_that_it_knows)
