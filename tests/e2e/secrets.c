/* What is made to leave the machine holds no value of a macro, and not the path of the home. */
#include "buildtally/file.h"
#include "support/project.h"
#include "support/tiny_trace.h"

#define TOKEN_FLAGS(token)                                                                                   \
    "-DAPI_TOKEN=" token " -D OTHER=" token " '-DTEXT=\"a -b " token "\"' -Wp,-DTHIRD=" token

static const char *home(void)
{
    return path_join(&scratch, test_directory(), "home-of-someone");
}

/* The project is in the home, and so is a library that it includes. */
static void create_project(void)
{
    ck_assert_int_eq(setenv("HOME", home(), true), 0);
    write_text("home-of-someone/lib/lib.h", "template <class F> int call(F f) { return f(); }\n"
                                            "inline int one() { return call([] { return 1; }); }\n");
    project_create("home-of-someone/p", "");
}

static void build_with(const char *flags)
{
    project_set_flags("home-of-someone/p",
                      arena_format(&scratch, "-I%s/lib -include lib.h %s", home(), flags));
    project_build("home-of-someone/p");
}

static void assert_no_secret(const char *path)
{
    ck_assert_msg(attempt("grep -a -e s3cr3t -e home-of-someone %s", path).status == 1, "%s holds a secret",
                  path);
}

START_TEST(no_export_holds_a_secret)
{
    static const char *const writers[] = {"export db",         "export ndjson",   "export folded",
                                          "export speedscope", "export perfetto", "report @1 @2"};
    create_project();
    use_steady_clang(); /* The report shows the flags only if they cost time. */
    ck_assert_int_eq(setenv("TRACE_TICK_US", "500", true), 0);
    build_with(TOKEN_FLAGS("s3cr3t1"));
    build_with(TOKEN_FLAGS("s3cr3t2") " '-DARGUMENTS=run --s3cr3t' -include cstdlib");
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        shell("buildtally -C ~/p/build %s -o out", writers[i]);
        if (text_starts(writers[i], "report"))
            shell("mv out page && " SOURCE_DIR
                  "/tests/support/unpack_report.py page >out && grep -q 'API.*hidden' out");
        shell("grep -aq 'lib/lib.h' out");
        assert_no_secret("out");
    }
    shell(
        "cd ~/p && for question in 'diff --max-time 0ms' status headers \"sql 'SELECT flags FROM "
        "compiles'\"; do "
        "eval buildtally $question --format md || exit; done >../../out && grep -q 'API.*hidden' ../../out");
    assert_no_secret("out");
    shell("cp \"$(buildtally -C ~/p/build status --json | grep -o '/[^\"]*\\.db')\"{,-wal} . && buildtally "
          "merge -o out *.db");
    assert_no_secret("out");
}
END_TEST

START_TEST(a_deleted_build_leaves_no_flags)
{
    create_project();
    build_with("-DGONE=s3cr3t");
    build_with("");
    shell("buildtally -C ~/p/build gc --drop-commits && buildtally -C ~/p/build export db -o out");
    assert_no_secret("out");
    ck_assert_int_eq(attempt("grep -a DGONE out").status, 1);
}
END_TEST

START_TEST(an_export_still_tells_whether_a_value_changed)
{
    create_project();
    build_with("-DSIZE=1");
    shell("buildtally -C ~/p/build export db -o base.db && touch ~/p/h.h");
    build_with("-DSIZE=1");
    ck_assert_contains(shell("buildtally -C ~/p/build diff base.db"), "2 units recompiled; other work in 0");
    build_with("-DSIZE=2 -include cstdio");
    const cJSON *cause = json_at(ask("-C ~/p/build diff base.db --max-time 0ms"), "rows.0");
    ck_assert_contains(json_string(cause, "name"), "-DSIZE=<hidden:");
    ck_assert_contains(json_string(cause, "via"), "-DSIZE=<hidden:");
    ck_assert_contains(json_string(ask("-C ~/p/build diff --max-time 0ms"), "rows.0.name"), "-DSIZE=2");
}
END_TEST

START_TEST(flags_of_format_1_are_hidden_though_their_values_have_no_end)
{
    shell("cp '%s' old.db && sqlite3 old.db \"UPDATE _other_name SET name = name || ' -DARGUMENTS=run "
          "--s3cr3t -O2' "
          "WHERE id IN (SELECT flags FROM _compile)\"",
          fixture_path("formats/1.db"));
    shell("buildtally merge -o merged.db old.db && buildtally --db old.db export db -o exported.db");
    assert_no_secret("merged.db");
    assert_no_secret("exported.db");
    shell("grep -aq 'DARGUMENTS=<hidden:.* -O2' exported.db");
    ck_assert_ptr_null(strstr(shell("buildtally --db exported.db diff old.db @1 --max-time 0ms"), "flag"));
}
END_TEST

START_TEST(a_replaced_file_keeps_its_mode)
{
    write_plain_trace("build/a.json", 1000);
    ck_assert_str_eq(
        shell("umask 022 && install -m 600 /dev/null old && buildtally -C build export db -o old >&2 && "
              "buildtally -C build export db -o new >&2 && stat -c %%a old new"),
        "600\n644");
}
END_TEST

START_TEST(a_signal_in_the_middle_of_writing_leaves_no_draft)
{
    write_plain_trace("build/a.json", 1000);
    write_text("out/old", "old");
    shell("buildtally watch build");
    /* The limit has the kernel send the signal at a known point of the copy. */
    const struct outcome export =
        attempt("(ulimit -c 0 -f 8; buildtally -C build export db -o out/old; kill -l $?)");
    ck_assert_contains(export.out, "XFSZ");
    ck_assert_str_eq(shell("ls -A out && cat out/old"), "old\nold");
}
END_TEST

SUITE("secrets", no_export_holds_a_secret, a_deleted_build_leaves_no_flags,
      an_export_still_tells_whether_a_value_changed,
      flags_of_format_1_are_hidden_though_their_values_have_no_end, a_replaced_file_keeps_its_mode,
      a_signal_in_the_middle_of_writing_leaves_no_draft)
