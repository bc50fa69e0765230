/* The units of builds that are not laid out as CMake's usually are. Files of newer tools are written out. */
#include "support/tiny_trace.h"
#include "support/user.h"

#define CC "clang-19 -ftime-trace -ftime-trace-granularity=0"
#define RULE(flags)                                                                                          \
    "rule cc\n  command = clang-19 " flags                                                                   \
    " -MD -MF $out.d -c $in -o $out\n  depfile = $out.d\n  deps = gcc\n"

static const char *sql(const char *directory, const char *query)
{
    return shell("buildtally -C %s sql --format csv \"%s\" | tail -n +2 | tr -d '\\r'", directory, query);
}

static const char *remarks(void)
{
    return attempt("buildtally -C build summary").err;
}

static void write_command(const char *source, const char *command)
{
    write_text("build/compile_commands.json",
               arena_format(&scratch, "[{\"directory\":\"%s/build\",\"file\":\"%s\",\"command\":\"%s\"}]",
                            test_directory(), source, command));
}

START_TEST(autoconfs_probes_are_left_out_and_automakes_depfiles_are_read)
{
    write_text("inc/h.h", "int h;\n");
    write_text("lib/a.c", "#include \"h.h\"\n");
    write_text("build/conftest.c", "int main(void) { return 0; }\n");
    shell("cd build && " CC " conftest.c && mkdir -p lib/.libs lib/.deps && cd lib && " CC
          " -I../../inc -MT a.lo -MD -MP -MF .deps/a.Tpo -c ../../lib/a.c -o .libs/a.o && mv .deps/a.Tpo "
          ".deps/a.Plo");
    ck_assert_str_eq(sql("build", "SELECT name FROM units"), "lib/a.c");
    ck_assert_str_eq(sql("build", "SELECT name, dependents FROM headers"), "inc/h.h,1");
}
END_TEST

START_TEST(recursive_make_may_keep_objects_in_a_folder)
{
    write_text("inc/common.h", "int c;\n");
    shell("for d in lib app; do mkdir -p $d/obj && echo 'int l;' >$d/local.h && "
          "printf '#include \"common.h\"\\n#include \"local.h\"\\n' >$d/a.c && (cd $d && " CC
          " -I../inc -c a.c -o obj/a.o); done");
    ck_assert_str_eq(sql(".", "SELECT name, units FROM headers ORDER BY 1"),
                     "app/local.h,1\ninc/common.h,2\nlib/local.h,1");
}
END_TEST

START_TEST(an_include_folder_beside_the_sources_is_the_projects)
{
    write_text("include/own.h", "int own;\n");
    write_text("src/a.c", "#include <own.h>\nint a(void) { return own; }\n");
    shell("mkdir build && " CC " -I$PWD/include -c $PWD/src/a.c -o build/a.o");
    ck_assert_str_eq(json_lines(ask("-C build headers --project"), "rows", "name"), "include/own.h\n");
}
END_TEST

START_TEST(a_hint_names_the_flag_that_loses_the_trace)
{
    write_text("build/a.o", "");
    write_command("../a.c", "clang -ftime-trace -fno-integrated-as -c ../a.c -o a.o");
    ck_assert_contains(remarks(), "with -fno-integrated-as");
    write_command("../a.c", "clang -ftime-trace -save-temps=obj -c ../a.c -o a.o");
    ck_assert_contains(remarks(), "with -save-temps");
    write_command("../a.c", "clang -ftime-trace -c ../a.c -o a.o");
    ck_assert_ptr_null(strstr(remarks(), "cache"));
}
END_TEST

START_TEST(ccache_is_found_behind_a_link)
{
    write_plain_trace("build/a.json", 2000);
    shell("mkdir links && ln -s \"$(command -v ccache)\" links/clang");
    write_command("../a.c", "../links/clang -ftime-trace -c ../a.c -o a.o");
    ck_assert_contains(remarks(), "ccache never hits");
}
END_TEST

START_TEST(short_folders_have_their_targets)
{
    write_text("a.c", "int a;\n");
    write_text("build/build.ninja",
               "rule C_COMPILER__my_lib_unscanned_Debug\n  command = " CC " -o $out -c $in\n"
               "build .o/eb10d702/c444b2f2.o: C_COMPILER__my_lib_unscanned_Debug ../a.c\n");
    shell("ninja -C build");
    ck_assert_str_eq(sql("build", "SELECT target FROM units"), "my_lib");

    shell("rm build/build.ninja");
    write_text("build/.o/eb10d702/compiler_depend.ts",
               "# Timestamp file for compiler generated dependencies management for made.\n");
    write_command("../a.c", CC " -o .o/eb10d702/c444b2f2.o -c ../a.c");
    ck_assert_str_eq(sql("build", "SELECT target FROM units"), "made");
}
END_TEST

START_TEST(a_gpu_source_is_one_unit_and_a_missing_device_is_told)
{
    write_command("../k.hip", "clang++ -ftime-trace --offload-arch=gfx906 -c ../k.hip -o k.o");
    write_plain_trace("build/k.json", 2000);
    ck_assert_contains(remarks(), "only the host compile");

    write_plain_trace("build/k-hip-amdgcn-amd-amdhsa-gfx906.json", 3000);
    write_plain_trace("build/k-hip-amdgcn-amd-amdhsa-gfx90a.json", 4000);
    write_plain_trace("build/k.json", 2000);
    ck_assert_int_eq(json_integer(ask_afresh("-C build summary"), "total_us"), 9000);
    ck_assert_str_eq(sql("build", "SELECT name, traces FROM units"), "k.hip,3");
    ck_assert_ptr_null(strstr(remarks(), "only the host compile"));
}
END_TEST

START_TEST(a_module_interface_is_one_unit_with_its_front_end)
{
    write_text("h.h", "struct h {};\n");
    write_text("m.cppm", "module;\n#include \"h.h\"\nexport module m;\nexport int f() { return 1; }\n");
    write_text("build/o/m.cppm.o.modmap", "-x c++-module\n-fmodule-output=o/name.pcm\n");
    write_text(
        "build/build.ninja",
        RULE("-std=c++20 -ftime-trace -ftime-trace-granularity=0 @$out.modmap") "build o/m.cppm.o | "
                                                                                "o/name.pcm: cc ../m.cppm\n");
    shell("buildtally watch build && ninja -C build");
    ck_assert_str_eq(sql("build", "SELECT source, traces FROM compiles"), "m.cppm,2");
    ck_assert_str_eq(sql("build", "SELECT name FROM headers"), "h.h");
    shell("buildtally try m.cppm:2");

    shell("mkdir one && " CC " -std=c++20 -c m.cppm -o one/m.o");
    ck_assert_contains(attempt("buildtally -C one summary").err, "without the front end");
    ck_assert_ptr_null(strstr(shell("buildtally -C one units"), ".pcm"));
}
END_TEST

START_TEST(traces_with_random_names_do_not_pile_up)
{
    write_plain_trace("build/a-3f09c1.json", 2000);
    write_plain_trace("build/b-77aa00.json", 3000);
    write_text("build/a-0c11de.json", plain_trace(4000, clock_epoch_us() + 1000));
    ck_assert_int_eq(json_integer(ask("-C build summary"), "total_us"), 7000);
}
END_TEST

START_TEST(an_object_that_its_rule_rewrites_is_not_stale)
{
    write_text("a.c", "int a(void) { return 1; }\n");
    shell("mkdir build && " CC
          " -c $PWD/a.c -o build/a.o && touch -r build/a.json -d '+0.5 seconds' build/a.o");
    ck_assert_int_eq(json_integer(ask("-C build summary"), "stale_units"), 0);
    shell("touch a.c && touch -r build/a.json -d '+1 second' build/a.o");
    ck_assert_int_eq(json_integer(ask("-C build summary"), "stale_units"), 1);
}
END_TEST

START_TEST(a_compile_behind_cmakes_wrapper_keeps_its_unit)
{
    write_plain_trace("build/CMakeFiles/x.dir/a.c.json", 2000);
    write_command("../a.c", "cmake -E __run_co_compile --tidy=true --source=../a.c -- clang -ftime-trace -o "
                            "CMakeFiles/x.dir/a.c.o -c ../a.c");
    ck_assert_str_eq(sql("build", "SELECT name, target FROM units"), "a.c,x");
}
END_TEST

START_TEST(two_units_that_write_one_trace_are_both_there)
{
    write_text("x/util.c", "int x;\n");
    write_text("y/util.c", "int y;\n");
    write_text(
        "build/build.ninja",
        RULE("-ftime-trace=traces") "build x/util.o: cc ../x/util.c\nbuild y/util.o: cc ../y/util.c\n");
    shell("mkdir build/traces && ninja -C build y/util.o && ninja -C build");
    ck_assert_str_eq(sql("build", "SELECT name, traces FROM units ORDER BY 1"), "x/util.c,1\ny/util.c,0");
    ck_assert_contains(remarks(), "several units overwrite one trace");
    shell("buildtally stop");
    ck_assert_str_eq(sql("build", "SELECT count(*) FROM compiles"), "2");
}
END_TEST

START_TEST(each_tree_of_a_workspace_has_its_own_files)
{
    write_text("tree.ninja", RULE("-ftime-trace") "build a.o: cc ../../src/NAME/a.c\n");
    shell("for p in one two; do mkdir -p src/$p build/$p && echo 'int h;' >src/$p/h.h && echo '#include "
          "\"h.h\"' >src/$p/a.c && "
          "sed s/NAME/$p/ tree.ninja >build/$p/build.ninja && ninja -C build/$p; done");
    ck_assert_str_eq(sql("build", "SELECT name, output, wall_us > 0 FROM units ORDER BY 1"),
                     "one/a.c,one/a.o,1\ntwo/a.c,two/a.o,1");
    ck_assert_int_eq(json_integer(json_row(ask("-C build impact"), "rows", "two/h.h"), "dependents"), 1);
    shell("buildtally -C build try src/two/a.c:1");
}
END_TEST

/* Each make waits for an answer of the daemon, so that it is seen. */
START_TEST(a_make_that_only_serves_holds_no_build_open)
{
    write_text("a.c", "int a;\n");
    write_text("build/Makefile",
               "all:\n\t" CC " -c ../a.c\n\tbuildtally -C . units\nserve:\n\ttouch started; cat ../stop\n");
    shell("mkfifo stop && buildtally watch build && (timeout 60 make -C build serve >/dev/null 2>&1 &)");
    wait_until("test -n \"$(find build -name started ! -newermt '-1 second')\"");
    for (int builds = 1; builds <= 2; builds++) {
        shell("make -C build");
        ck_assert_int_eq(json_length(ask("-C build log"), "rows"), builds);
    }
    shell("echo >stop");
}
END_TEST

SUITE("layouts", autoconfs_probes_are_left_out_and_automakes_depfiles_are_read,
      recursive_make_may_keep_objects_in_a_folder, an_include_folder_beside_the_sources_is_the_projects,
      a_hint_names_the_flag_that_loses_the_trace, ccache_is_found_behind_a_link,
      short_folders_have_their_targets, a_gpu_source_is_one_unit_and_a_missing_device_is_told,
      a_module_interface_is_one_unit_with_its_front_end, traces_with_random_names_do_not_pile_up,
      an_object_that_its_rule_rewrites_is_not_stale, a_compile_behind_cmakes_wrapper_keeps_its_unit,
      two_units_that_write_one_trace_are_both_there, each_tree_of_a_workspace_has_its_own_files,
      a_make_that_only_serves_holds_no_build_open)
