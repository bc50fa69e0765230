/* Building the GCC plugin on first use, by command and through the CMake module. */
#include "support/gcc.h"

#include "buildtally/file.h"

/* ./cc is Debian's GCC, but `cases` of a shell's case statement may answer for it. It logs each build of
 * the plugin. */
static void write_compiler(const char *cases)
{
    write_text("cc", arena_format(&scratch,
                                  "#!/bin/sh\ncase \"$*\" in *-shared*-fno-rtti*) echo >>'%s/builds';; esac\n"
                                  "case \"$*\" in\n%s\nesac\nexec gcc-12 \"$@\"\n",
                                  test_directory(), cases));
    shell("chmod +x cc && touch builds");
}

/* A copy of the installed files, in which the plugin's source is `source`. It builds in a moment. */
static void install_with_source(const char *source)
{
    write_text("prefix/share/buildtally/plugin/plugin.cc", source);
    shell("mkdir -p prefix/bin && cp '" BIN_DIR "/buildtally' prefix/bin");
}

/* It writes the file that its first argument names, and so passes for the real one. */
#define SMALL_PLUGIN                                                                                         \
    "#include <stdio.h>\n#pragma GCC visibility push(default)\nint plugin_is_GPL_compatible;\n"              \
    "struct argument { char *key, *value; };\n"                                                              \
    "struct plugin { char *name, *path; int count; argument *arguments; };\n"                                \
    "extern \"C\" int plugin_init(plugin *p, void *) { return fclose(fopen(p->arguments->value, \"w\")); "   \
    "}\n"

static void assert_builds(const char *count)
{
    ck_assert_str_eq(shell("wc -l <builds"), count);
}

START_TEST(many_at_once_build_the_installed_source_once)
{
    write_compiler("");
    shell("cmake --install '" BIN_DIR "/..' --component data --prefix prefix && mkdir prefix/bin && "
          "cp '" BIN_DIR "/buildtally' prefix/bin");
    const char *plugin =
        shell("for i in 1 2 3 4 5 6; do (prefix/bin/buildtally gcc-plugin ./cc || echo failed) & "
              "done | sort -u");
    ck_assert(text_starts(plugin, getenv("BUILDTALLY_HOME")) && file_exists(plugin));
    assert_builds("1");
    ck_assert_str_eq(shell("prefix/bin/buildtally gcc-plugin g++-12"), plugin);
    shell("! test -e \"$BUILDTALLY_HOME/daemon.lock\"");
}
END_TEST

START_TEST(an_upgrade_of_either_side_builds_it_again)
{
    static const char command[] =
        "BUILDTALLY_HOME= XDG_CACHE_HOME=$PWD/xdg prefix/bin/buildtally gcc-plugin ./cc";
    write_text("cc1plus", "old");
    write_compiler("-print-prog-name=cc1plus) exec echo \"$PWD/cc1plus\";;");
    install_with_source(SMALL_PLUGIN);
    const char *first = shell("%s", command);
    ck_assert(text_starts(first, arena_format(&scratch, "%s/xdg/buildtally/", test_directory())));
    ck_assert_str_eq(shell("%s", command), first);
    assert_builds("1");
    write_text("cc1plus", "newer");
    ck_assert_str_ne(shell("%s", command), first);
    install_with_source(SMALL_PLUGIN "int more;\n");
    shell("%s", command);
    assert_builds("3");
}
END_TEST

START_TEST(one_that_does_not_load_is_refused_and_remembered)
{
    write_compiler("");
    /* Only cc1plus has this. */
    install_with_source(SMALL_PLUGIN "extern int at_eof;\nint *used = &at_eof;\n");
    for (int i = 0; i < 2; i++) {
        const struct outcome outcome = attempt("prefix/bin/buildtally gcc-plugin ./cc");
        ck_assert_int_eq(outcome.status, 2);
        ck_assert_str_eq(outcome.out, "");
        ck_assert_contains(outcome.err, "undefined symbol: at_eof");
        ck_assert_contains(outcome.err, "once you delete");
    }
    assert_builds("1");
    shell("touch -d '2 hours ago' \"$BUILDTALLY_HOME\"/cache/*/*/failure; ! prefix/bin/buildtally gcc-plugin "
          "./cc");
    assert_builds("2");
}
END_TEST

START_TEST(a_cross_compiler_gets_it_from_the_hosts)
{
    write_compiler("*-shared*) exit 1;;");
    install_with_source(SMALL_PLUGIN);
    ck_assert(file_exists(shell("prefix/bin/buildtally gcc-plugin ./cc")));
}
END_TEST

static void assert_refused(const char *compiler, const char *reason)
{
    const struct outcome outcome = attempt("buildtally gcc-plugin %s", compiler);
    ck_assert_int_eq(outcome.status, 2);
    ck_assert_contains(outcome.err, reason);
}

#define WITHOUT_HEADERS "-print-file-name=plugin) exec echo \"$PWD\";;"

START_TEST(what_is_lacking_is_named)
{
    write_compiler(WITHOUT_HEADERS);
    assert_refused("./cc", "gcc-12-plugin-dev");
    assert_refused("clang-19", "'clang-19' is not GCC");
    assert_refused("./absent", "cannot run './absent'");
}
END_TEST

static struct outcome configure_and_build(const char *options)
{
    write_text("CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(p C CXX)\n"
                                 "add_library(p a.cpp c.c)\n");
    write_text("a.cpp", "int a() { return 1; }\n");
    write_text("c.c", "int c(void) { return 1; }\n");
    const struct outcome outcome =
        attempt("%s cmake -B build -G Ninja -DBUILDTALLY_GRANULARITY=0 -DCMAKE_PROJECT_INCLUDE='" SOURCE_DIR
                "/packaging/buildtally.cmake' && ninja -C build",
                options);
    ck_assert_msg(outcome.status == 0, "%s%s", outcome.out, outcome.err);
    return outcome;
}

START_TEST(the_module_traces_gcc_and_outlives_the_cache)
{
    use_gcc_plugin();
    shell("cp -r \"$BUILDTALLY_HOME\" \"it's \\$odd\"");
    const struct outcome outcome =
        configure_and_build("BUILDTALLY_HOME=\"it's \\$odd\" CC=gcc-12 CXX='env g++-12'");
    ck_assert_str_eq(outcome.err, "");
    ck_assert_int_eq(json_integer(ask("-C build summary"), "units"), 2);
    ck_assert_ptr_nonnull(json_row(ask("-C build functions"), "rows", "c"));
    shell("echo 'int more(void) { return 2; }' >>c.c && buildtally -C build run -- ninja -C build");
    ck_assert_ptr_nonnull(json_row(ask("-C build functions"), "rows", "more"));
    shell("rm -r it*odd && touch a.cpp && ninja -C build");
}
END_TEST

START_TEST(a_slow_assembler_does_not_cost_a_unit_its_trace)
{
    use_gcc_plugin();
    write_text("bin/as", "#!/bin/sh\nsleep 0.04\nexec /usr/bin/as \"$@\"\n");
    shell("chmod +x bin/as");
    configure_and_build("CC=gcc-12 CXX=g++-12 CFLAGS=-B$PWD/bin/");
    ck_assert_int_eq(json_integer(ask("-C build summary"), "units_without_trace"), 0);
}
END_TEST

START_TEST(the_module_asks_again_after_an_upgrade_that_keeps_old_dates)
{
    use_gcc_plugin();
    write_text("gcc/cc1", "old");
    write_compiler(
        arena_format(&scratch, "-print-prog-name=cc1) exec echo '%s/gcc/cc1';;", test_directory()));
    (void)configure_and_build("CC=$PWD/cc CXX=g++-12");
    ck_assert(!strstr(shell("ninja -C build"), "Re-running CMake"));
    shell("touch -d 2020-01-01 cc1 && mv cc1 gcc/cc1 && until [ gcc -nt build/build.ninja ]; do touch gcc; "
          "done");
    ck_assert_contains(shell("ninja -C build"), "Re-running CMake");
}
END_TEST

START_TEST(the_module_says_once_that_there_is_no_plugin_and_builds)
{
    write_compiler(WITHOUT_HEADERS "\n*.cpp*) exec g++-12 \"$@\";;");
    const struct outcome outcome = configure_and_build("CC=$PWD/cc CXX=$PWD/cc");
    const char *named = strstr(outcome.err, "gcc-12-plugin-dev");
    ck_assert_ptr_nonnull(named);
    ck_assert_ptr_null(strstr(named + 1, "gcc-12-plugin-dev"));
}
END_TEST

SUITE("building the GCC plugin", many_at_once_build_the_installed_source_once,
      an_upgrade_of_either_side_builds_it_again, one_that_does_not_load_is_refused_and_remembered,
      a_cross_compiler_gets_it_from_the_hosts, what_is_lacking_is_named,
      the_module_traces_gcc_and_outlives_the_cache, a_slow_assembler_does_not_cost_a_unit_its_trace,
      the_module_asks_again_after_an_upgrade_that_keeps_old_dates,
      the_module_says_once_that_there_is_no_plugin_and_builds)
