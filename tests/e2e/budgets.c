/* Budgets, and findings for code review and editors. */
#include "support/project.h"

#define FORBID "{\"forbid\": [{\"header\": \"<stddef.h>\", \"from\": \"h.h\", \"why\": \"slow\"}]}"

/* With no traces, and not under `run`. */
static void build_plainly(void)
{
    project_create(".", "");
    shell("sed -i 's/ -ftime-trace[^ ]*//g' build/build.ninja && ninja -C build && buildtally watch build");
}

static void assert_check(const char *options, int status, const char *part)
{
    const struct outcome outcome = attempt("buildtally check %s", options);
    ck_assert_msg(outcome.status == status, "%d\n%s%s", outcome.status, outcome.out, outcome.err);
    ck_assert_contains(arena_format(&scratch, "%s%s", outcome.out, outcome.err), part);
}

START_TEST(a_forbidden_header_is_named_with_its_chain)
{
    build_plainly();
    write_text("buildtally.json", FORBID);
    assert_check("", 0, "Within the budget");
    /* Only one of the units follows the line. */
    write_text("inner.h", "#ifdef WANTED\n#include <stddef.h>\n#endif\n");
    shell("echo '#include \"inner.h\"' >>h.h && sed -i '1i #define WANTED' b.cpp");
    assert_check("", 2, "`a.cpp`, `b.cpp`");
    shell("ninja -C build");
    ck_assert_str_eq(
        json_lines(ask("check"), "violations", "rule file line message"),
        "forbid h.h 3 `h.h` must not reach `<stddef.h>` (slow): `h.h:3` -> `inner.h:2` -> `<stddef.h>`\n");
    assert_check("--update", 1, "1 violation");
    write_text("buildtally.json", "{\"max_lines\": [\n{\"in\": \"src/*\", \"each\": 1}]}");
    assert_check("", 2, "buildtally.json:2: 'src/*' matches no unit");
}
END_TEST

START_TEST(update_accepts_growth_but_only_of_a_whole_build)
{
    build_plainly();
    assert_check("--update", 0, "Within the budget");
    ck_assert_contains(read_text("buildtally.json"), "\"total\": 8}");
    write_text("buildtally.json", "{\"max_lines\":[{\"in\":\"a.*\",\r\n\"total\":4, \"each\":4}]}");
    shell("echo 'int more;' >>h.h && ninja -C build b.o");
    assert_check("--update", 2, "left as it is");
    shell("ninja -C build && echo 'int uncovered;' >>b.cpp");
    ck_assert_str_eq(json_lines(ask("check"), "violations", "file line"), "a.cpp 1\nbuildtally.json 2\n");
    assert_check("--update", 0, "Within the budget");
    ck_assert_str_eq(read_text("buildtally.json"),
                     "{\"max_lines\":[{\"in\":\"a.*\",\r\n\"total\":5, \"each\":5}]}");
}
END_TEST

START_TEST(a_budget_needs_dependencies)
{
    project_create(".", "");
    write_text("buildtally.json", FORBID);
    shell("sed -i '/^  dep/d; s/-MD -MF $out.d//' build/build.ninja && ninja -C build");
    assert_check("-C build", 2, "2 units with no known dependencies");
}
END_TEST

START_TEST(findings_have_places_and_no_secrets)
{
    project_create("a b#", "");
    shell("mv a*/.git . && git add -A && git commit -qm moved && buildtally watch --source-root a* a*/build");
    project_build("a b#");
    write_text("a b#/buildtally.json", FORBID);
    project_set_flags("a b#", "-DKEY=hunter2 -include cstdio");
    project_build("a b#");
    const char *diff = shell("cd a* && buildtally diff --max-time 0ms --format sarif");
    ck_assert_contains(diff, "-DKEY=<hidden:");
    ck_assert_ptr_null(strstr(diff, "hunter2"));

    shell("echo '#include <stddef.h>' >>a*/h.h && cd a* && buildtally run -- ninja -C build");
    const struct outcome gnu = attempt("cd a* && buildtally check --format gnu");
    ck_assert_int_eq(gnu.status, 1);
    ck_assert_str_eq(
        gnu.out,
        "h.h:3: error: `h.h` must not reach `<stddef.h>` (slow): `h.h:3` -> `<stddef.h>` [forbid]\n");

    cJSON *log = cJSON_Parse(attempt("cd a* && buildtally check --format sarif").out);
    ck_assert_str_eq(json_string(log, "version"), "2.1.0");
    ck_assert_str_eq(json_string(log, "runs.0.tool.driver.rules.0.id"), "forbid");
    ck_assert_str_eq(json_lines(log, "runs.0.results", "ruleId level"), "forbid error\n");
    const cJSON *place = json_at(log, "runs.0.results.0.locations.0.physicalLocation");
    ck_assert_str_eq(json_string(place, "artifactLocation.uri"), "a%20b%23/h.h");
    ck_assert_int_eq(json_integer(place, "region.startLine"), 3);
    cJSON_Delete(log);

    ck_assert_contains(shell("cd a* && buildtally includes --format gnu"),
                       "a.cpp:1: warning: deleting `#include \"h.h\"`");
    ck_assert_contains(shell("cd a* && buildtally advise --format sarif"), "\"results\":[");
    ck_assert_contains(attempt("buildtally units --format sarif").err, "it is for check");
}
END_TEST

SUITE("budgets", a_forbidden_header_is_named_with_its_chain, update_accepts_growth_but_only_of_a_whole_build,
      a_budget_needs_dependencies, findings_have_places_and_no_secrets)
