/* `check` passes only what it has seen, and a commit keeps its state in any kind of checkout. */
#include "support/daemon.h"
#include "support/project.h"

#define RUN "buildtally run -- ninja -C build"

/* Each is a file that can make units heavy. */
enum knob { SOURCE, HEADER, GENERATOR_INPUT, CONFIGURE_INPUT, KNOB_COUNT };

/* Each knob has a header of its own, so that none hides another. */
static void set_knob(enum knob knob, bool is_heavy)
{
    static const char *const files[KNOB_COUNT] = {"a.c", "h.h", "gen.txt", "flags.txt"};
    static const char *const light[KNOB_COUNT] = {"#include \"h.h\"\nint a;\n", "int h();\n", "int gen();\n",
                                                  "-I. -I.."};
    const char *heavy = arena_format(
        &scratch, knob == CONFIGURE_INPUT ? " -include ../heavy%d.h" : "#include \"heavy%d.h\"\n", knob);
    write_text(files[knob], arena_format(&scratch, "%s%s", light[knob], is_heavy ? heavy : ""));
}

/* Three units behind ccache, with a generated header and a configure step. */
static void write_project(void)
{
    ck_assert_int_eq(setenv("CCACHE_DIR", arena_format(&scratch, "%s/cache", test_directory()), true), 0);
    ck_assert_int_eq(setenv("CCACHE_SLOPPINESS", "include_file_mtime,include_file_ctime", true), 0);
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++)
        set_knob(knob, false);
    write_text("b.c", "#include \"h.h\"\n#include \"gen.h\"\nint b;\n");
    write_text("c.c", "int c;\n");
    write_text(
        "rules.txt",
        "rule cc\n  command = ccache clang-19 -ftime-trace=$out.json FLAGS -MD -MF $out.d -c $in -o $out\n"
        "  depfile = $out.d\n  deps = gcc\nrule copy\n  command = cp $in $out\n"
        "rule configure\n  command = sh ../configure\n  generator = 1\n"
        "build build.ninja: configure ../flags.txt\nbuild gen.h: copy ../gen.txt\n"
        "build a.o: cc ../a.c\nbuild b.o: cc ../b.c || gen.h\nbuild c.o: cc ../c.c\ndefault a.o b.o c.o\n");
    write_text("configure", "sed \"s|FLAGS|$(cat ../flags.txt)|\" ../rules.txt >build.ninja\n");
    shell("for n in 0 1 2 3; do seq -f \"struct s${n}_%%g { int a; };\" 30 >heavy$n.h; done && "
          "printf 'build\\ncache\\nother\\n*.db\\n' >.gitignore && git init -q && git add -A && git commit "
          "-qm one && "
          "mkdir build && cd build && sh ../configure");
}

/* As a colleague would, who shares the cache. */
static void fill_cache(void)
{
    shell("mkdir -p other/build && cp *.[ch] *.txt configure other && cd other/build && sh ../configure && "
          "ninja");
}

static void assert_incomplete(const char *refs, const char *expected)
{
    const struct outcome outcome = attempt("buildtally -C build check %s --json", refs);
    ck_assert_msg(outcome.status == 2, "%s", outcome.out);
    cJSON *answer = cJSON_Parse(outcome.out);
    ck_assert_msg(answer, "%s", outcome.err);
    ck_assert_str_eq(json_lines(answer, "incomplete", "side reason name"), expected);
    cJSON_Delete(answer);
}

/* Either the answer is incomplete, or it has compared every unit that the knobs reach. What the comparison
 * makes of their times is for diff.c. Returns the exit status. */
static int assert_nothing_missed(uint32_t knobs)
{
    static const uint32_t units_reached[KNOB_COUNT] = {1, 1 | 2, 2, 1 | 2 | 4};
    uint32_t units = 0;
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++)
        units |= knobs >> knob & 1 ? units_reached[knob] : 0;
    const struct outcome outcome = attempt("buildtally check base");
    if (outcome.status != 2)
        ck_assert_contains(outcome.out,
                           arena_format(&scratch, "other work in %d.", __builtin_popcount(units)));
    return outcome.status;
}

START_TEST(an_unbuilt_edit_of_any_input_is_incomplete)
{
    write_project();
    shell(RUN " && buildtally mark base && buildtally check base");
    set_knob(GENERATOR_INPUT, true);
    assert_incomplete("base", "new configure_input gen.txt\n");
    shell(RUN);
    set_knob(CONFIGURE_INPUT, true);
    assert_incomplete("base", "new configure_input flags.txt\n");
    shell("ninja -C build build.ninja");
    assert_incomplete("base", "new outdated a.c\nnew outdated b.c\nnew outdated c.c\n");
    shell(RUN);
    ck_assert_int_ne(assert_nothing_missed(1U << GENERATOR_INPUT | 1U << CONFIGURE_INPUT), 2);
}
END_TEST

START_TEST(an_unbuilt_edit_of_a_makefile_is_incomplete)
{
    shell("echo 'int a;' >a.c && printf 'a.o: a.c\\n\\tclang-19 -c a.c\\n' >Makefile && git init -q && git "
          "add -A && git commit -qm one && "
          "buildtally run -- make && buildtally mark base && buildtally check base && echo 'CFLAGS=-O2' "
          ">>Makefile");
    ck_assert_contains(attempt("buildtally check base").out,
                       "1 build file changed since the last build, such as `Makefile`");
}
END_TEST

START_TEST(a_cache_hit_hides_neither_a_regression_nor_a_partial_build)
{
    write_project();
    shell(RUN " && buildtally mark base && touch c.c && " RUN " && buildtally check base");
    set_knob(HEADER, true);
    fill_cache();
    shell(RUN " a.o");
    assert_incomplete("base", "new edited h.h\nnew outdated b.c\nnew cached a.c\n");
    shell("git commit -qam heavy && " RUN);
    assert_incomplete("HEAD~1 HEAD", "new cached a.c\nnew cached b.c\n");
    assert_incomplete("HEAD HEAD~1", "old cached a.c\nold cached b.c\n");
}
END_TEST

START_TEST(a_partial_baseline_is_incomplete)
{
    write_project();
    fill_cache();
    shell(RUN " a.o && CCACHE_RECACHE=1 " RUN
              " c.o && buildtally export db -o base.db && ninja -C build -t clean && CCACHE_RECACHE=1 " RUN);
    assert_incomplete("base.db", "old unbuilt b.c\nold unmeasured a.c\n");
    shell("buildtally check base.db --in c.c");
}
END_TEST

START_TEST(a_baseline_that_missed_a_generator_is_incomplete_without_git)
{
    write_project();
    shell("rm -rf .git && " RUN);
    set_knob(GENERATOR_INPUT, true);
    shell("echo 'int d;' >>c.c && " RUN " c.o && buildtally mark base && " RUN);
    assert_incomplete("base", "old generator null\n");
}
END_TEST

START_TEST(a_cached_comment_costs_no_commit_its_state)
{
    write_project();
    shell(RUN " && echo '// A comment.' >>a.c && git commit -qam comment && " RUN
              " && echo 'int d;' >>c.c && git commit -qam other && " RUN);
    ck_assert_str_eq(json_lines(ask("log"), "rows", "compiles dirty"), "1 false\n0 false\n3 false\n");
}
END_TEST

START_TEST(filters_and_a_sparse_checkout_cost_no_commit_its_state)
{
    project_create(".", "");
    write_text("elsewhere/CMakeLists.txt", "# Not built.\n");
    write_text(".gitattributes", "h.h ident\na.cpp filter=mark\n");
    shell("git config filter.mark.smudge 'touch .git/ran; sed s/^int/long/' && git config filter.mark.clean "
          "'touch .git/ran; sed s/^long/int/' && "
          "echo '// $Id$' >>h.h && git add -A && git commit -qm two && git sparse-checkout set --cone "
          "nothing && "
          "rm h.h a.cpp && git checkout -q h.h a.cpp && grep -q long a.cpp && rm .git/ran && " RUN);
    shell("echo '// Edited.' >>a.cpp && " RUN " && buildtally units --at HEAD && test ! -e .git/ran");
    ck_assert_str_eq(json_lines(ask("log"), "rows", "dirty"), "true\nfalse\n");
}
END_TEST

/* Returns true if it built without `run`. */
static bool take_random_step(uint64_t *seed, uint32_t *knobs)
{
    static const char *const builds[] = {RUN,
                                         RUN,
                                         RUN " a.o",
                                         RUN " b.o c.o",
                                         "ninja -C build b.o",
                                         "buildtally stop && ninja -C build",
                                         "buildtally stop",
                                         "true"};
    const enum knob knob = random_below(seed, KNOB_COUNT);
    *knobs ^= 1U << knob;
    set_knob(knob, *knobs >> knob & 1);
    if (random_below(seed, 3) == 0)
        fill_cache();
    const char *build = builds[random_below(seed, COUNT_OF(builds))];
    shell("%s", build);
    return strstr(build, "ninja") && !text_starts(build, RUN);
}

/* The baseline has no knob on, so a clean rebuild of both sides differs in just what the knobs reach. */
START_TEST(check_never_passes_what_a_clean_rebuild_would_fail)
{
    uint64_t seed = 1;
    uint32_t knobs = 0;
    write_project();
    shell(RUN " && buildtally mark base");
    for (int64_t round = 0; round < scaled(10, 300); round++) {
        bool is_unrecorded = false;
        for (uint64_t steps = 1 + random_below(&seed, 2); steps > 0; steps--)
            is_unrecorded |= take_random_step(&seed, &knobs);
        assert_nothing_missed(knobs);
        /* From a passing state, the next edits cannot hide behind an earlier failure. */
        for (enum knob knob = 0; knob < KNOB_COUNT; knob++)
            if (knobs >> knob & 1)
                set_knob(knob, false);
        knobs = 0;
        struct outcome restored = attempt(RUN " >/dev/null && buildtally check base --max-time 1us");
        /* A hit that `run` did not see may have no known inputs. The remedy that is given must then help. */
        if (is_unrecorded && restored.status == 2 && strstr(restored.out, "lean"))
            restored = attempt("ninja -C build -t clean && " RUN " && buildtally check base --max-time 1us");
        ck_assert_msg(restored.status == 0, "round %d:\n%s%s", (int)round, restored.out, restored.err);
    }
}
END_TEST

SUITE("fail_closed", an_unbuilt_edit_of_any_input_is_incomplete, an_unbuilt_edit_of_a_makefile_is_incomplete,
      a_cache_hit_hides_neither_a_regression_nor_a_partial_build, a_partial_baseline_is_incomplete,
      a_baseline_that_missed_a_generator_is_incomplete_without_git,
      a_cached_comment_costs_no_commit_its_state, filters_and_a_sparse_checkout_cost_no_commit_its_state,
      check_never_passes_what_a_clean_rebuild_would_fail)
