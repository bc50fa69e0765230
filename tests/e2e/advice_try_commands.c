/* Whatever a build's command holds, `try` runs only the compiler and writes only to its own directory. */
#include "support/user.h"

#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COMPILE "-MD -MF $out.d -c $in -o $out"
#define CLANG "clang++-19 -ftime-trace "

/* `variables` are more lines for the rule. The source compiles only with NEEDED defined. */
static void build(const char *command, const char *variables)
{
    write_text("p/h.h", "#pragma once\n#include <stddef.h>\n");
    write_text("p/a.cpp", "#include \"h.h\"\nint a() { return NEEDED; }\n");
    write_text(
        "p/build/build.ninja",
        arena_format(
            &scratch,
            "rule cxx\n  command = %s\n  depfile = $out.d\n  deps = gcc\n%s\nbuild a.o: cxx %s/p/a.cpp\n",
            command, variables, test_directory()));
    shell("ninja -C p/build");
}

/* Also asserts that no file in the project changes. */
static struct outcome try_line(const char *variables)
{
    static const char list[] = "find p -printf '%p %s %T@\\n' | sort";
    const char *before = shell("%s", list);
    const struct outcome outcome = attempt("%s buildtally -C p/build try h.h:2", variables);
    ck_assert_str_eq(shell("%s", list), before);
    return outcome;
}

static void assert_can_go(const char *variables)
{
    const struct outcome outcome = try_line(variables);
    ck_assert_msg(outcome.status == 0 && strstr(outcome.out, "can go"), "%s%s", outcome.out, outcome.err);
    ck_assert_contains(outcome.out, "can go");
}

static void assert_refused(const char *reason)
{
    const struct outcome outcome = try_line("");
    ck_assert_int_eq(outcome.status, 2);
    ck_assert_contains(outcome.err, reason);
}

START_TEST(only_the_compiler_of_a_list_is_run)
{
    write_text("p/inc/needed.h", "#define NEEDED 1\n");
    build("rm -f $out && touch before; (cd ../inc && CPATH=. cmake -E env A=1 nice -n 1 " CLANG
          "-include stdint.h -imacros needed.h -MD -MT $out -MF ../build/$out.d -c $in -o ../build/$out "
          "2>&1) | tee log && touch after",
          "");
    assert_can_go("POSIXLY_CORRECT=1");
}
END_TEST

START_TEST(the_variables_of_a_command_reach_the_compiler)
{
    write_text("p/inc/needed.h", "#define NEEDED 1\n");
    build("env CPATH=../inc CC_PRINT_HEADERS=1 CC_PRINT_HEADERS_FILE=headers " CLANG
          "-include needed.h " COMPILE,
          "");
    assert_can_go(
        "CCC_OVERRIDE_OPTIONS=+-ftime-trace=a.json CC_PRINT_OPTIONS=1 CC_PRINT_OPTIONS_FILE=options");
}
END_TEST

START_TEST(options_that_write_are_dropped_wherever_they_stand)
{
    write_text("p/build/outer", "@inner -MJ a.cdb -Wp,-DNEEDED=1,-MP");
    write_text("p/build/inner", "-ftime-trace=a.json -Xclang -dependency-dot -Xclang a.dot");
    write_text("p/etc/main.cfg", "# -o comment\n--serialize-diagnostics \\\n a.dia\n@more\n");
    write_text("p/etc/more", "-fproc-stat-report=a.csv -foptimization-record-file=a.yaml\n");
    build("clang++-19 @outer --config=../etc/main.cfg -g -gsplit-dwarf --coverage -fstack-usage "
          "-save-stats " COMPILE,
          "");
    assert_can_go("");
    ck_assert_int_eq(json_length(ask("-C p/build log"), "rows"), 1);
}
END_TEST

START_TEST(a_response_file_that_ninja_deleted_is_read_from_ninja)
{
    build(CLANG "@$out.rsp " COMPILE, "  rspfile = $out.rsp\n  rspfile_content = -DNEEDED=1");
    assert_can_go("");
    shell("ninja -C p/build -t compdb >p/build/compile_commands.json && grep -q @a.o.rsp "
          "p/build/compile_commands.json");
    assert_can_go("");
    shell("rm p/build/build.ninja");
    assert_refused("a.o.rsp', which is missing");
}
END_TEST

START_TEST(a_command_that_cannot_be_read_is_refused)
{
    write_text("p/build/wrap", "#!/bin/sh\ntouch wrapped\nexec \"$@\"\n");
    shell("chmod +x p/build/wrap");
    build("./wrap " CLANG "-DNEEDED=1 " COMPILE, "");
    assert_refused("runs './wrap', which is no known compiler or launcher");
    build(CLANG "-DNEEDED=$$(touch ran; echo 1) " COMPILE, "");
    assert_refused("needs a shell to expand '-DNEEDED=$(touch ran; echo 1)'");
}
END_TEST

/* A script under the compiler's name stands for any option that writes and is on no list. */
START_TEST(the_kernel_keeps_the_compiler_in_its_directory)
{
    write_text("p/build/bin/clang++", "#!/bin/sh\n"
                                      "echo x >>appended; mkdir -p made.$$; ln -s a link.$$; rm -f removed\n"
                                      "python3 -c 'import os; os.truncate(\"truncated\", 0)'\n"
                                      "exec clang++-19 \"$@\"\n");
    shell("chmod +x p/build/bin/clang++");
    build("bin/clang++ -ftime-trace -DNEEDED=1 " COMPILE, "");
    shell("echo x >p/build/removed && echo x >p/build/truncated");
    if (syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) >= 3)
        assert_can_go("");
    else
        ck_assert_contains(attempt("buildtally -C p/build try h.h:2").err, "Landlock");
}
END_TEST

START_TEST(a_compiler_that_is_a_link_to_ccache_leaves_the_cache_alone)
{
    shell("mkdir -p p/build/ccache && ln -s \"$(command -v ccache)\" p/build/ccache/clang++-19");
    build("CCACHE_DIR=cache ccache/clang++-19 -ftime-trace -DNEEDED=1 " COMPILE, "");
    assert_can_go("");
}
END_TEST

SUITE("try's commands", only_the_compiler_of_a_list_is_run, the_variables_of_a_command_reach_the_compiler,
      options_that_write_are_dropped_wherever_they_stand,
      a_response_file_that_ninja_deleted_is_read_from_ninja, a_command_that_cannot_be_read_is_refused,
      the_kernel_keeps_the_compiler_in_its_directory,
      a_compiler_that_is_a_link_to_ccache_leaves_the_cache_alone)
