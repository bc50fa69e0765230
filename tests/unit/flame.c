#include "analysis/flame/layout.h"
#include "support/suite.h"

#include <inttypes.h>

enum { A = 1, B, C };

/* Header A holds B, and C follows. The other 40 us are outside all headers. */
static void add_unit(struct flame_merger *merger)
{
    static const struct span spans[] = {
        {0, 50, EVENT_SOURCE, A, 0}, {10, 30, EVENT_SOURCE, B, 1}, {50, 10, EVENT_SOURCE, C, 0}};
    const struct state_entry entry = {.compile = {.total_us = 100, .frontend_us = 100, .headers_us = 60}};
    struct buffer bytes = {0};
    struct pack_writer writer = pack_begin(SPAN_HEADER, &bytes);
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        pack_span(&writer, &spans[i]);
    struct stacker *stacker = stacker_create();
    flame_merger_add(merger, &entry,
                     stacker_read(stacker, &entry.compile, &(struct packed){{pack_end(&writer)}}));
    stacker_destroy(stacker);
    free(bytes.items);
}

static uint32_t name_of(struct frame frame)
{
    return frame.kind == FRAME_HEADER  ? frame.key
           : frame.kind == FRAME_PHASE ? (frame.key == PHASE_HEADERS ? 4 : 5)
           : frame.kind == FRAME_ALL   ? 0
                                       : 6;
}

/* Of two such units, with a dot for each level of depth. */
static const char *draw(struct flame flame, int64_t most_frames)
{
    static const char *const texts[] = {"all", "A", "B", "C", "headers", "sources", "untraced", "rest"};
    const struct reshaper reshaper = {0};
    struct flame_merger merger = flame_merger_make(&reshaper, &flame, 1, 200, most_frames);
    add_unit(&merger);
    add_unit(&merger);
    struct flame_merger copy = flame_merger_begin_second_pass(&merger);
    add_unit(&merger);
    add_unit(&copy);
    flame_merger_finish(&merger, &copy);
    uint32_t *by_node = arena_alloc(&scratch, merger.trees->nodes.count, sizeof *by_node);
    for (size_t i = 0; i < merger.trees->nodes.count; i++)
        by_node[i] = name_of(merger.trees->nodes.items[i].frame);
    flame_lay_out(&flame, merger.trees, &(struct tree_names){texts, by_node, 7}, &scratch);
    flame_merger_release(&merger);
    const char *text = "";
    for (const struct flame_frame *frame = flame.frames; frame < flame.frames + flame.frame_count; frame++)
        text = arena_format(&scratch, "%s%.*s%s=%" PRId64 " ", text, (int)frame->depth, ".....",
                            texts[frame->name], frame->total_us);
    return text;
}

START_TEST(equal_stacks_merge_and_the_widest_comes_first)
{
    ck_assert_str_eq(draw((struct flame){0}, 100),
                     "all=200 .headers=120 ..A=100 ...B=60 ..C=20 .sources=80 ..untraced=80 ");
}
END_TEST

START_TEST(what_the_limit_leaves_out_keeps_its_time)
{
    ck_assert_str_eq(draw((struct flame){0}, 4),
                     "all=200 .headers=120 ..A=100 ...rest=60 ..rest=20 .sources=80 ..untraced=80 ");
}
END_TEST

START_TEST(bottom_up_starts_from_self_times)
{
    ck_assert_str_eq(draw((struct flame){.is_bottom_up = true}, 100),
                     "all=200 .untraced=80 ..sources=80 .B=60 ..A=60 ...headers=60 .A=40 ..headers=40 .C=20 "
                     "..headers=20 ");
}
END_TEST

SUITE("flame", equal_stacks_merge_and_the_widest_comes_first, what_the_limit_leaves_out_keeps_its_time,
      bottom_up_starts_from_self_times)
