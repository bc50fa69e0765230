#include "support/suite.h"

#include "buildtally/format.h"
#include "ingest/commit/reflog.h"
#include "ingest/match.h"
#include "model/version.h"

/* The commit's files have the hashes 11, 13, 15 and so on. */
static struct git_file files[] = {{.path = "src/a.cc"},
                                  {.path = "src/b.cc"},
                                  {.path = "src/a.h"},
                                  {.path = "tools/c.cc"},
                                  {.path = "vendor", .is_unread_submodule = true}};

/* Whether the commit fits a build that read src/a.cc as committed, and these two files. */
static bool fits(struct compared_version first, struct compared_version second)
{
    struct commit_content content =
        commit_content_of((struct git_files){.items = files, .count = COUNT_OF(files)});
    for (size_t i = 0; i < COUNT_OF(files); i++)
        content.hashes[i] = 11 + 2 * (int64_t)i;
    commit_content_add_version(&content, 1, 11, "src/a.cc");
    commit_content_add_version(&content, 3, first.hash, first.key);
    commit_content_add_version(&content, 4, second.hash, second.key);
    content.versions.items[4].is_ignored = second.is_ignored;
    uint32_t read[] = {1, 2, 3, 4, 99}; /* 2 and 99 are system headers. */
    const bool result = commit_content_fits(&content, &(struct ids){.items = read, .count = COUNT_OF(read)});
    commit_content_release(&content);
    return result;
}

#define READ(path, ...) ((struct compared_version){.key = path, .hash = __VA_ARGS__})

START_TEST(every_file_that_was_read_must_have_the_commits_content)
{
    ck_assert(fits(READ("src/b.cc", 13), READ("src/a.h", 15)));
    ck_assert(!fits(READ("src/b.cc", 13), READ("src/a.h", 77)));
    ck_assert(!fits(READ("src/b.cc", 13), READ("src/a.h", HASH_UNKNOWN)));
}
END_TEST

START_TEST(a_file_that_the_commit_lacks_must_be_a_header_or_ignored)
{
    ck_assert(fits(READ("src/b.cc", 13), READ("src/local.h", 77)));
    ck_assert(fits(READ("src/b.cc", 13), READ("src/new.cc", 77, .is_ignored = true)));
    ck_assert(!fits(READ("src/b.cc", 13), READ("src/new.cc", 77)));
    ck_assert(!fits(READ("src/b.cc", 13), READ("src/CMakeLists.txt", 77)));
    ck_assert(!fits(READ("src/b.cc", 13), READ("vendor/lib.h", 77)));
}
END_TEST

START_TEST(a_source_beside_built_ones_must_have_been_there)
{
    ck_assert(!fits(READ("src/local.h", 77), READ("src/a.h", 15)));
    ck_assert(fits(READ("src/b.cc", HASH_PRESENT), READ("src/a.h", 15)));
}
END_TEST

static struct git_commit commits[] = {
    {.id = "e", .moved_us = 50L * SECOND_US, .action = "commit (amend): Fix"},
    {.id = "d", .moved_us = 40L * SECOND_US, .action = "checkout: moving from b to topic"},
    {.id = "b", .moved_us = 30L * SECOND_US, .action = "checkout: moving from main to b"},
    {.id = "c", .moved_us = 20L * SECOND_US, .action = "commit: Squash"},
    {.id = "a", .moved_us = 10L * SECOND_US, .action = "reset: moving to HEAD~2"}};
static const struct git_moves moves = {.items = commits, .count = COUNT_OF(commits)};

static const char *candidates_during(int64_t began_ms, int64_t ended_ms)
{
    const struct candidates candidates =
        reflog_candidates(&moves, 50500000, began_ms * 1000, ended_ms * 1000);
    const char *ids = "";
    for (size_t i = 0; i < candidates.count; i++)
        ids = arena_format(&scratch, "%s%s", ids, commits[candidates.moves[i]].id);
    return ids;
}

static const char *candidates_at(int64_t ms)
{
    return candidates_during(ms, ms);
}

START_TEST(a_commit_that_head_left_during_the_build_is_proposed_too)
{
    ck_assert_str_eq(candidates_during(25000, 45000), "debc");
}
END_TEST

START_TEST(the_reflog_proposes_head_then_later_commits_then_those_of_the_same_second)
{
    ck_assert_str_eq(candidates_at(60000), "e");
    ck_assert_str_eq(candidates_at(35000), "bde");
    ck_assert_str_eq(candidates_at(30400), "bdec");
    ck_assert_str_eq(candidates_at(50400), "de");
    ck_assert_str_eq(candidates_at(1000), "acbde");
}
END_TEST

START_TEST(the_reflog_tells_branches_and_possible_rewrites)
{
    ck_assert_str_eq(reflog_branch_at(&moves, 1, "topic", &scratch), "topic");
    ck_assert_ptr_null(reflog_branch_at(&moves, 2, "topic", &scratch));
    ck_assert_str_eq(reflog_branch_at(&moves, 3, "topic", &scratch), "main");
    for (size_t move = 0; move < moves.count; move++)
        ck_assert(reflog_may_rewrite(&moves, move) == (move == 0 || move == 3));
}
END_TEST

START_TEST(the_newest_clean_and_complete_build_stands_for_a_commit)
{
    struct build items[] = {{.id = 4, .commit = "abcdef", .is_dirty = true},
                            {.id = 3, .commit = "abcdef", .branch = "topic", .gaps = 1},
                            {.id = 2, .commit = "abcdef"},
                            {.id = 1, .commit = "abcdef"}};
    const struct builds builds = {.items = items, .count = COUNT_OF(items)};
    ck_assert_int_eq(match_find_recorded(&builds, "abcd"), 2);
    ck_assert_int_eq(match_find_recorded(&builds, "topic"), 3);
    ck_assert_int_eq(match_find_recorded(&builds, "abc"), 0);
}
END_TEST

SUITE("commit_match", a_commit_that_head_left_during_the_build_is_proposed_too,
      every_file_that_was_read_must_have_the_commits_content,
      a_file_that_the_commit_lacks_must_be_a_header_or_ignored,
      a_source_beside_built_ones_must_have_been_there,
      the_reflog_proposes_head_then_later_commits_then_those_of_the_same_second,
      the_reflog_tells_branches_and_possible_rewrites,
      the_newest_clean_and_complete_build_stands_for_a_commit)
