#include "support/daemon.h"
#include "support/history.h"

static const char *head(void)
{
    return shell("git rev-parse HEAD");
}

static void assert_newest(const char *commit, bool is_dirty)
{
    const cJSON *log = ask("log");
    ck_assert_str_eq(json_string(log, "rows.0.commit"), commit);
    ck_assert_int_eq(cJSON_IsTrue(json_at(log, "rows.0.dirty")), is_dirty);
}

static int64_t build_of(const char *revision)
{
    return json_integer(ask("log --at '%s'", revision), "rows.0.build");
}

START_TEST(a_commit_made_after_the_build_names_it)
{
    history_build_first_commit();
    const char *first = head();
    assert_newest(first, false);
    shell("echo 'int more();' >>src/a.cpp && ninja -C build");
    assert_newest(first, true);
    shell("git commit -qam second");
    assert_newest(head(), false);
    ck_assert_int_eq(build_of("HEAD"), 2);
    ck_assert_int_eq(build_of("HEAD~1"), 1);
    ck_assert_int_eq(json_integer(ask("log"), "rows.0.compiles"), 1);
    ck_assert_int_eq(json_integer(ask("summary --at HEAD"), "units"), 2);
    ck_assert_int_eq(json_integer(ask("summary --build HEAD"), "units"), 1);
}
END_TEST

START_TEST(a_trace_from_a_fast_clock_does_not_hide_the_next_commit)
{
    history_build_first_commit();
    shell("echo 'int more();' >>src/a.cpp && buildtally run -- sh -c \"ninja -C build && "
          "sed -i 's/\\\"beginningOfTime\\\":./\\\"beginningOfTime\\\":4/' "
          "build/CMakeFiles/p.dir/src/a.cpp.json\"");
    shell("git commit -qam second");
    assert_newest(head(), false);
}
END_TEST

START_TEST(a_commit_that_recompiles_nothing_means_the_same_state)
{
    history_build_first_commit();
    shell("echo words >README && git add -A && git commit -qm docs");
    ck_assert_int_eq(build_of("HEAD"), 1);
    shell("echo '# A comment.' >>CMakeLists.txt && git commit -qam comment");
    ck_assert_int_eq(attempt("buildtally summary --at HEAD").status, 2);
    shell("ninja -C build");
    wait_until("buildtally summary --at HEAD");
    ck_assert_str_eq(json_string(ask("diff HEAD~2 HEAD"), "verdict"), "unchanged");
}
END_TEST

START_TEST(a_commit_that_was_never_built_is_refused_with_the_nearest)
{
    history_build_first_commit();
    const char *first = shell("git rev-parse --short=7 HEAD");
    const char *const edits[] = {"echo 'int more();' >>src/shared.h", "echo 'int c;' >src/c.cpp",
                                 "git rm -q src/b.cpp"};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        shell("git reset -q --hard %s && %s && git add -A && git commit -qm unbuilt", first, edits[i]);
        const struct outcome outcome = attempt("buildtally units --at HEAD");
        ck_assert_int_eq(outcome.status, 2);
        ck_assert_contains(outcome.err, first);
    }
}
END_TEST

START_TEST(branches_are_told_apart)
{
    history_build_first_commit();
    shell("git checkout -qb other && echo 'int c;' >src/c.cpp && echo 'add_compile_options(-O1)' "
          ">>CMakeLists.txt && "
          "git add -A && git commit -qm other && ninja -C build");
    /* This waits for the hashes, but not for git to be asked which commit they are of. */
    shell("buildtally summary && git checkout -q main && ninja -C build");
    ck_assert_int_eq(json_integer(ask("summary --at other"), "units"), 3);
    ck_assert_int_eq(json_integer(ask("summary --at main"), "units"), 2);
    ck_assert_str_eq(json_string(ask("log --at other"), "rows.0.branch"), "other");
}
END_TEST

START_TEST(amend_and_rebase_keep_their_build)
{
    history_build_first_commit();
    shell("git checkout -qb topic && echo 'int more();' >>src/a.cpp && git commit -qam topic && ninja -C "
          "build");
    shell("git commit -q --amend -m better");
    assert_newest(head(), false);
    shell("git checkout -q main && echo words >README && git add -A && git commit -qm docs && git rebase -q "
          "main topic");
    assert_newest(head(), false);
    ck_assert_int_eq(build_of("topic"), 2);
    ck_assert_int_eq(build_of("main"), 1);
}
END_TEST

START_TEST(a_rewrite_renames_only_the_builds_of_commits_that_it_replaced)
{
    history_build_first_commit();
    const char *first = head();
    shell("echo words >README && git add -A && git commit -qm docs && git commit -q --amend -m better");
    assert_newest(first, false);
    shell("echo 'int more();' >>src/a.cpp && git commit -qam second && ninja -C build");
    assert_newest(head(), false);
    shell("git reset -q --soft HEAD~2 && git commit -qm squashed");
    assert_newest(head(), false);
}
END_TEST

START_TEST(a_submodule_counts_by_its_files)
{
    history_write_project();
    write_text("src/lib/lib.h", "#pragma once\n");
    write_text("src/shared.h", "#include \"lib/lib.h\"\n");
    shell("(cd src/lib && git init -q && git add -A && git commit -qm library)");
    shell("git init -q && git add -A && git commit -qm first");
    shell("buildtally watch build && " CMAKE_WITHOUT_PROBES " -G Ninja -B build && ninja -C build");
    assert_newest(head(), false);
    shell("echo 'int more();' >>src/lib/lib.h && ninja -C build");
    assert_newest(head(), true);
    shell("git -C src/lib commit -qam more && git commit -qam bump");
    assert_newest(head(), false);
    ck_assert_int_eq(build_of("HEAD~1"), 1);
    shell("rm -rf src/lib/.git && echo words >README && git add README && git commit -qm docs");
    ck_assert_int_eq(attempt("buildtally summary --at HEAD").status, 2);
}
END_TEST

START_TEST(a_ref_that_could_mislead_is_refused_or_noted)
{
    history_build_first_commit();
    shell(
        "buildtally mark main && echo 'int more();' >>src/a.cpp && git commit -qam second && ninja -C build");
    ck_assert_contains(attempt("buildtally check HEAD~1..HEAD").err, "is a range");
    ck_assert_contains(attempt("buildtally summary --at main").err, "write 'main~0'");
    ck_assert_int_eq(build_of("main"), 1);
    ck_assert_int_eq(build_of("main~0"), 2);
    shell("buildtally export db -o all.db");
    ck_assert_contains(attempt("buildtally summary --db all.db --at HEAD~1").err,
                       "exported database records");
}
END_TEST

START_TEST(a_make_that_compiles_nothing_leaves_a_state_under_run)
{
    history_commit_project();
    shell("buildtally watch build && " CMAKE_WITHOUT_PROBES " -G 'Unix Makefiles' -B build && make -C build");
    assert_newest(head(), false);
    shell("echo '# A comment.' >>CMakeLists.txt && git commit -qam comment");
    ck_assert_contains(attempt("buildtally summary --at HEAD").err, "with 'buildtally run'");
    shell("buildtally -C build run -- make -C build");
    assert_newest(head(), false);
}
END_TEST

START_TEST(a_build_that_only_drops_a_unit_keeps_its_commit_across_a_checkout)
{
    history_write_project();
    /* The checkout comes before ninja has exited, as it can seem to a busy daemon. */
    write_text("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\n"
               "add_library(p src/a.cpp src/b.cpp)\n"
               "add_custom_target(leave buildtally units COMMAND git checkout -q HEAD~1)\n");
    shell("git init -q -b main && git add -A && git commit -qm first");
    shell("buildtally watch build && " CMAKE_WITHOUT_PROBES
          " -G Ninja -B build && ninja -C build && buildtally log");
    shell("sed -i 's, src/b.cpp,,' CMakeLists.txt && git commit -qam drop && ninja -C build leave");
    ck_assert_int_eq(json_integer(ask("summary --at HEAD"), "units"), 2);
    ck_assert_int_eq(json_integer(ask("summary --at main"), "units"), 1);
}
END_TEST

START_TEST(a_trend_follows_the_commits_and_outlives_its_unit)
{
    history_commit_project();
    shell("git rm -q src/b.cpp && GIT_COMMITTER_DATE=\"$(($(date +%%s) + 1)) +0000\" git commit -qm drop");
    shell("buildtally watch build && " CMAKE_WITHOUT_PROBES
          " -G Ninja -B build && buildtally run -- ninja -C build");
    shell("git checkout -q HEAD~1 && buildtally run -- ninja -C build");
    const cJSON *trend = ask("trend b.cpp");
    ck_assert_str_eq(json_lines(trend, "rows", "subject"), "first\ndrop\n");
    ck_assert_int_eq(json_integer(trend, "rows.0.total_us"),
                     json_integer(json_row(ask("units"), "rows", "src/b.cpp"), "total_us"));
    ck_assert_int_eq(json_integer(trend, "rows.1.total_us"), 0);
}
END_TEST

START_TEST(a_worktree_and_a_detached_head_find_their_commit)
{
    history_commit_project();
    shell("git -c core.logAllRefUpdates=false worktree add -q --detach tree && cd tree && "
          "git config core.logAllRefUpdates false && echo 'int more();' >>src/a.cpp && git commit -qam "
          "detached && " CMAKE_WITHOUT_PROBES
          " -G Ninja -B build && buildtally watch build && ninja -C build");
    const cJSON *log = ask("-C tree/build log");
    ck_assert_str_eq(json_string(log, "rows.0.commit"), shell("git -C tree rev-parse HEAD"));
    ck_assert(cJSON_IsNull(json_at(log, "rows.0.branch")));
}
END_TEST

START_TEST(an_interrupted_build_is_no_commits_state)
{
    history_build_first_commit();
    shell("echo 'int more();' >>src/shared.h && git commit -qam second && ninja -C build "
          "CMakeFiles/p.dir/src/a.cpp.o");
    assert_newest(head(), true);
    ck_assert_int_eq(attempt("buildtally summary --at HEAD").status, 2);
    ck_assert_int_eq(attempt("buildtally check").status, 2);
    shell("ninja -C build");
    assert_newest(head(), false);
    ck_assert_int_eq(attempt("buildtally check HEAD~1 --max-time 1h").status, 0);
    ck_assert_int_eq(json_integer(ask("diff"), "old_build"), 1);
}
END_TEST

START_TEST(a_build_that_broke_is_not_the_baseline_of_its_repair)
{
    history_build_first_commit();
    ck_assert_int_ne(attempt("echo oops >>src/a.cpp && ninja -C build").status, 0);
    const char *log = shell("buildtally log");
    ck_assert_msg(!strstr(log, "unknown"), "%s", log);
    ck_assert_int_ne(attempt("echo 'int more();' >>src/shared.h && ninja -C build -k 0").status, 0);
    ck_assert_int_eq(attempt("buildtally check").status, 2);
    shell("git checkout -q src/a.cpp && ninja -C build");
    ck_assert_int_eq(json_integer(ask("diff"), "old_build"), 1);
}
END_TEST

START_TEST(a_build_that_nobody_saw_has_a_commit_only_on_evidence)
{
    history_commit_project();
    shell(CMAKE_WITHOUT_PROBES " -G Ninja -B build && ninja -C build");
    assert_newest(head(), false);
    shell("buildtally stop && echo 'int more();' >>src/a.cpp && ninja -C build && git checkout -q . ");
    const cJSON *log = ask("log");
    ck_assert_int_eq(json_length(log, "rows"), 2);
    ck_assert(cJSON_IsNull(json_at(log, "rows.0.commit")));
}
END_TEST

START_TEST(without_git_builds_have_numbers_and_labels)
{
    history_write_project();
    shell("buildtally watch build && " CMAKE_WITHOUT_PROBES
          " -G Ninja -B build && ninja -C build && buildtally mark before");
    shell("rm src/b.cpp && ninja -C build");
    ck_assert(cJSON_IsNull(json_at(ask("log"), "rows.0.commit")));
    ck_assert_int_eq(json_integer(ask("summary --at before"), "units"), 2);
    ck_assert_str_eq(json_string(ask("diff before"), "rows.0.cause"), "unit_removed");
}
END_TEST

START_TEST(history_outlives_the_build_directory)
{
    history_build_first_commit();
    shell("echo 'int more();' >>src/a.cpp && git commit -qam second && ninja -C build");
    const char *before = shell("buildtally units --at HEAD --json");
    shell("rm -rf build");
    ck_assert_str_eq(shell("buildtally units --at HEAD --json"), before);
    ck_assert_int_eq(json_length(ask("log"), "rows"), 2);
    ck_assert_int_eq(json_integer(ask("diff"), "new_build"), 2);
    ck_assert_contains(attempt("buildtally diff").err, "nothing is built there now");
    ck_assert_int_eq(attempt("buildtally check").status, 2);
}
END_TEST

START_TEST(the_ledger_counts_every_recompile_and_names_the_edits)
{
    history_build_first_commit();
    shell("for i in 1 2; do echo \"int v$i();\" >>src/shared.h; ninja -C build; buildtally log; done");
    shell("echo 'int w;' >>src/a.cpp && ninja -C build");
    ck_assert_int_eq(json_integer(json_row(ask("units --since 8h"), "rows", "src/a.cpp"), "compiles"), 4);
    const cJSON *summary = ask("summary --since 8h");
    ck_assert_int_eq(json_integer(summary, "compiles"), 7);
    ck_assert_int_eq(json_integer(json_row(summary, "edits", "src/shared.h"), "compiles"), 4);
    ck_assert_int_eq(json_integer(json_row(summary, "edits", "src/a.cpp"), "compiles"), 1);
    ck_assert_int_eq(json_integer(ask("summary --since 2999-01-01"), "compiles"), 0);
}
END_TEST

START_TEST(gc_gives_space_back_and_keeps_what_it_keeps_whole)
{
    static const char answers[] =
        "for ref in HEAD~1 HEAD kept; do for what in units headers templates functions passes; do "
        "buildtally $what -n 0 --json --at $ref; done; done; buildtally diff HEAD~1 HEAD --json";
    history_commit_project();
    shell("buildtally watch build && " CMAKE_WITHOUT_PROBES " -G Ninja -B build "
          "-DCMAKE_CXX_FLAGS='-ftime-trace -ftime-trace-granularity=0' && ninja -C build && buildtally log");
    /* Long names, each with a span, fill whole pages of the database. */
    shell("for name in a b c d; do seq -f \"template <int> struct $name%%0999g {}; \" 200 | "
          "sed -E 's/.*struct (\\w+).*/&template struct \\1<0>;/' >src/shared.h; ninja -C build; "
          "if [ $name = a ]; then buildtally mark kept; fi; buildtally log; done; git commit -qam second");
    const char *before = shell("%s", answers);
    ck_assert_int_eq(json_integer(ask("gc --dry-run"), "builds_deleted"), 2);
    ck_assert_int_eq(json_integer(ask("gc --older-than 1d"), "builds_deleted"), 0);
    ck_assert_int_eq(json_length(ask("log"), "rows"), 5);
    const cJSON *gc = ask("gc");
    ck_assert_int_eq(json_integer(gc, "compiles_deleted"), 4);
    ck_assert_int_gt(json_integer(gc, "freed_bytes"), 0);
    ck_assert_int_eq(json_length(ask("log"), "rows"), 3);
    ck_assert_str_eq(shell("%s", answers), before);
    ck_assert_int_eq(json_integer(ask("gc --drop-commits --drop-labels"), "builds_kept"), 1);
    shell("sed -i 's/struct d/struct b/g' src/shared.h && ninja -C build");
    assert_equals_fresh_scan("build");
}
END_TEST

START_TEST(a_branch_made_just_after_a_build_is_not_its_branch)
{
    history_build_first_commit();
    /* Held still, the daemon learns of the build only after the checkout. */
    const int64_t pid = json_integer(ask("status"), "pid");
    shell("kill -STOP %d && touch src/a.cpp && ninja -C build && "
          "until [ tick -nt build/.ninja_log ]; do touch tick; done; git checkout -qb topic; kill -CONT %d",
          (int)pid, (int)pid);
    ck_assert_str_eq(json_string(ask("log"), "rows.0.branch"), "main");
}
END_TEST

START_TEST(a_source_root_that_cannot_be_right_is_refused_and_forgotten)
{
    history_build_first_commit();
    ck_assert_contains(attempt("buildtally summary --source-root nonesuch").err, "is not a directory");
    ck_assert_contains(attempt("buildtally summary --source-root /usr").err, "neither above nor inside");
    ck_assert_int_eq(build_of("HEAD"), 1);
    ck_assert_ptr_nonnull(json_row(ask("units"), "rows", "src/a.cpp"));
}
END_TEST

START_TEST(the_inputs_of_generators_tell_commits_apart)
{
    history_write_project();
    shell("echo 'configure_file(one.tmpl one.h)\nadd_custom_command(OUTPUT two.h DEPENDS two.txt COMMAND cp "
          "${CMAKE_SOURCE_DIR}/two.txt two.h)\n"
          "target_sources(p PRIVATE two.h)\ntarget_include_directories(p PRIVATE build)' >>CMakeLists.txt");
    write_text("src/c.cpp", "#include <one.h>\n#include <two.h>\n");
    shell(
        "touch one.tmpl two.txt && git init -q && git add -A && git commit -qm first && " CMAKE_WITHOUT_PROBES
        " -G Ninja -B build && buildtally run -- ninja -C build");
    shell("for file in one.tmpl two.txt; do echo \"// $file\" >$file && git commit -qam $file && buildtally "
          "run -- ninja -C build; done");
    ck_assert_int_eq(build_of("HEAD~2"), 1);
    ck_assert_int_eq(build_of("HEAD~1"), 2);
    ck_assert_int_eq(build_of("HEAD"), 3);
    shell("echo 'int edit;' >two.txt && buildtally run -- ninja -C build");
    assert_newest(head(), true);
}
END_TEST

START_TEST(a_worktree_inside_the_checkout_answers_for_itself)
{
    history_build_first_commit();
    shell("git worktree add -q inner && cd inner && rm src/b.cpp && " CMAKE_WITHOUT_PROBES
          " -G Ninja -B build && ninja -C build");
    ck_assert_contains(shell("cd inner && buildtally summary"), "1 unit");
    ck_assert_int_eq(json_integer(ask("summary"), "units"), 2);
}
END_TEST

START_TEST(a_generators_input_counts_once_the_generator_has_run)
{
    history_write_project();
    shell("echo 'add_custom_command(OUTPUT gen.h DEPENDS in.txt COMMAND cp -n ${CMAKE_SOURCE_DIR}/in.txt "
          "gen.h)\n"
          "target_sources(p PRIVATE gen.h)\nadd_library(other other.cpp)' >>CMakeLists.txt && touch in.txt "
          "other.cpp");
    shell("git init -q && git add -A && git commit -qm first && " CMAKE_WITHOUT_PROBES
          " -G Ninja -B build && buildtally run -- ninja -C build");
    shell("echo // | tee in.txt >other.cpp && git commit -qam second && buildtally run -- ninja -C build "
          "other");
    assert_newest(head(), true);
    ck_assert_int_eq(attempt("buildtally check").status, 2);

    /* It leaves its output as it was, so nothing is compiled. */
    shell("buildtally run -- ninja -C build && echo /// >in.txt && git commit -qam third && ninja -C build");
    ck_assert_int_eq(build_of("HEAD"), 4);
    ck_assert_int_eq(build_of("HEAD~"), 3);
}
END_TEST

SUITE("commits", a_trace_from_a_fast_clock_does_not_hide_the_next_commit,
      a_commit_made_after_the_build_names_it, a_commit_that_recompiles_nothing_means_the_same_state,
      a_commit_that_was_never_built_is_refused_with_the_nearest, branches_are_told_apart,
      amend_and_rebase_keep_their_build, a_rewrite_renames_only_the_builds_of_commits_that_it_replaced,
      a_submodule_counts_by_its_files, a_build_that_only_drops_a_unit_keeps_its_commit_across_a_checkout,
      a_trend_follows_the_commits_and_outlives_its_unit, a_ref_that_could_mislead_is_refused_or_noted,
      a_make_that_compiles_nothing_leaves_a_state_under_run,
      a_build_that_broke_is_not_the_baseline_of_its_repair, a_worktree_and_a_detached_head_find_their_commit,
      an_interrupted_build_is_no_commits_state, a_build_that_nobody_saw_has_a_commit_only_on_evidence,
      without_git_builds_have_numbers_and_labels, history_outlives_the_build_directory,
      the_ledger_counts_every_recompile_and_names_the_edits,
      gc_gives_space_back_and_keeps_what_it_keeps_whole, a_branch_made_just_after_a_build_is_not_its_branch,
      a_source_root_that_cannot_be_right_is_refused_and_forgotten,
      the_inputs_of_generators_tell_commits_apart, a_worktree_inside_the_checkout_answers_for_itself,
      a_generators_input_counts_once_the_generator_has_run)
