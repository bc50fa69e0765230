#include "analysis/recompiles.h"
#include "analysis/trend.h"
#include "support/suite.h"

START_TEST(a_trend_has_the_last_whole_build_of_each_commit)
{
    struct build builds[] = {{5, .units = 1, .commit = "b", .is_dirty = true},
                             {4, .units = 1, .commit = "b", .gaps = 1},
                             {3, .units = 1, .commit = "b"},
                             {2, .units = 1, .commit = "b"},
                             {1, .units = 1, .commit = "a"}};
    const struct trend_rows rows = trend_choose_rows(&(struct builds){builds, .count = 5}, &scratch);
    ck_assert_int_eq(rows.count, 3);
    ck_assert_int_eq(rows.items[0].build->id, 5);
    ck_assert_int_eq(rows.items[1].build->id, 3);
    ck_assert_int_eq(rows.items[2].build->id, 1);
}
END_TEST

static const char *line_from(struct build present, size_t parent_count)
{
    struct build builds[] = {present,
                             {3, .units = 1, .commit = "base", .branch = "main"},
                             {2, .units = 1, .commit = "right", .branch = "main"},
                             {1, .units = 1, .commit = "left", .branch = "topic"}};
    struct commit_parent parents[] = {
        {"right", "unbuilt"}, {"unbuilt", "base"}, {"left", "base"}, {"base", NULL}};
    struct trend_rows rows = trend_choose_rows(&(struct builds){builds, .count = 4}, &scratch);
    trend_follow_line(&rows, &(struct commit_parents){parents, .count = parent_count}, 10, &scratch);
    const char *line = "";
    for (size_t i = 0; i < rows.count; i++)
        line = arena_format(&scratch, "%s%s ", line, rows.items[i].build->commit);
    return line;
}

START_TEST(a_trend_follows_one_line_in_whatever_order_it_was_built)
{
    ck_assert_str_eq(line_from((struct build){4, .units = 1, .commit = "right", .branch = "main"}, 4),
                     "right base ");
    ck_assert_str_eq(
        line_from((struct build){4, .units = 1, .commit = "left", .branch = "topic", .is_dirty = true}, 4),
        "left left base ");
    ck_assert_str_eq(line_from((struct build){4, .units = 1, .commit = "base", .branch = "main"}, 4),
                     "base ");
    ck_assert_str_eq(line_from((struct build){4, .units = 1, .commit = "base"}, 4), "right base ");
    ck_assert_str_eq(line_from((struct build){4, .units = 1, .commit = "new", .branch = "topic"}, 0),
                     "new left ");
}
END_TEST

START_TEST(edited_files_share_a_recompile_and_new_ones_do_not)
{
    uint32_t files[] = {0, 1, 2, 3, 1, 2, 4};
    uint32_t old[] = {1, 2, 3};
    uint32_t new[] = {4, 5, 3, 6};
    struct recompiles recompiles = {.files = {{files, .count = COUNT_OF(files)}}};
    const struct compile compile = {.total_us = 101, .inputs = 2};
    ck_assert(recompiles_add(&recompiles, NULL, &compile));
    ck_assert(recompiles_add(&recompiles, &(struct compile){.flags = 7, .inputs = 1}, &compile));
    ck_assert(!recompiles_add(&recompiles, &(struct compile){.inputs = 1}, &compile));
    recompiles_add_edits(&recompiles, &(struct compile){0}, &compile, &(struct ids){old, .count = 3},
                         &(struct ids){new, .count = 4});
    ck_assert_int_eq(recompiles.by_reason[RECOMPILE_FIRST].total_us, 101);
    ck_assert_int_eq(recompiles.by_reason[RECOMPILE_FLAGS].compiles, 1);
    ck_assert_int_eq(recompiles.by_file.count, 3);
    ck_assert_int_eq(recompiles.by_file.items[1].total_us, 51);
    ck_assert_int_eq(recompiles.by_file.items[2].total_us, 50);
    recompiles_release(&recompiles);
}
END_TEST

SUITE("history_model", a_trend_has_the_last_whole_build_of_each_commit,
      a_trend_follows_one_line_in_whatever_order_it_was_built,
      edited_files_share_a_recompile_and_new_ones_do_not)
