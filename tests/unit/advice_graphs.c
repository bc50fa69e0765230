#include "analysis/dominators.h"
#include "formats/ninja/ninja_graph.h"
#include "support/suite.h"

enum { MOST_NODES = 12, NONE = UINT32_MAX };

/* A bit for each node that node 0 leads to, without one node and one arc. */
static uint32_t reached_without(const struct arcs *arcs, uint32_t node, size_t arc)
{
    uint32_t reached = node != 0;
    for (size_t round = 0; round < MOST_NODES; round++)
        for (size_t i = 0; i < arcs->count; i++)
            if (i != arc && arcs->items[i].to != node && (reached >> arcs->items[i].from & 1))
                reached |= 1U << arcs->items[i].to;
    return reached;
}

static void assert_same_as_deleting(const struct dominators *dominators, uint32_t count,
                                    const struct arcs *arcs)
{
    const uint32_t all = reached_without(arcs, NONE, NONE);
    uint32_t dominated[MOST_NODES] = {0};
    for (uint32_t upper = 0; upper < count; upper++) {
        ck_assert(dominators_reach(dominators, upper) == (all >> upper & 1));
        for (uint32_t lower = 0; lower < count; lower++)
            if ((all >> upper & all >> lower & 1) && dominates(dominators, upper, lower))
                dominated[upper] |= 1U << lower;
        ck_assert_uint_eq(dominated[upper], all & ~reached_without(arcs, upper, NONE));
    }
    for (size_t i = 0; i < arcs->count; i++)
        ck_assert_uint_eq(dominators_need(dominators, &arcs->items[i]) ? dominated[arcs->items[i].to] : 0,
                          all & ~reached_without(arcs, NONE, i));
}

/* With cycles, repeated arcs and nodes that nothing leads to. */
START_TEST(dominators_agree_with_deleting_each_node_and_arc)
{
    struct dominators dominators = {0};
    struct arcs arcs = {0};
    uint64_t seed = 5;
    for (int graph = 0; graph < 1500; graph++) {
        const uint32_t count = 1 + random_below(&seed, MOST_NODES);
        arcs.count = 0;
        for (uint64_t left = random_below(&seed, 3 * count); left > 0; left--) {
            const uint32_t from = random_below(&seed, count);
            VECTOR_PUSH(&arcs, (struct arc){from, random_below(&seed, count), 0});
        }
        dominators_find(&dominators, count, &arcs);
        assert_same_as_deleting(&dominators, count, &arcs);
    }
    free(arcs.items);
    dominators_release(&dominators);
}
END_TEST

START_TEST(a_chain_of_any_depth_needs_no_stack)
{
    enum { DEPTH = 500000 };
    struct dominators dominators = {0};
    struct arcs arcs = {0};
    for (uint32_t node = 1; node < DEPTH; node++)
        VECTOR_PUSH(&arcs, (struct arc){node - 1, node, 0});
    dominators_find(&dominators, DEPTH, &arcs);
    ck_assert_uint_eq(dominators.nodes.items[1].size, DEPTH - 1);
    free(arcs.items);
    dominators_release(&dominators);
}
END_TEST

/* "RULE: INPUT... || INPUT...", where an input is the first output of the edge that makes it, or "-". */
static const char *describe(const char *output)
{
    struct ninja_graph graph = {0};
    struct error err = {0};
    struct buffer text = {0};
    ck_assert_msg(ninja_graph_read(&graph, ".", &err), "%s", err.message);
    const struct ninja_edge *edge = &graph.edges.items[ninja_graph_find(&graph, output)];
    buffer_format(&text, "%s:", edge->rule);
    for (uint32_t i = 0; i < edge->input_count; i++) {
        const uint32_t producer = graph.inputs.items[edge->first_input + i];
        buffer_format(&text, "%s %s", i == edge->trigger_count ? " ||" : "",
                      producer ? graph.edges.items[producer].output : "-");
    }
    ninja_graph_release(&graph);
    return arena_adopt(&scratch, buffer_text(&text));
}

START_TEST(a_manifest_is_read_as_ninja_reads_it)
{
    write_text("build.ninja", "# build no: comment $\n"
                              "dir = o$ bj\nsub.dir = $dir/x\n"
                              "rule cc\n  command = cc $\nbuild no: continuation\n"
                              "build $dir/a.o | a.dwo: cc a.c | gen.h || stamp |@ check\n  sub.dir = local\n"
                              "include more.ninja\n"
                              "build app: link ./$dir/../$dir/a.o $\n    ${sub.dir}/c$:$$.o a.dwo\n"
                              "build stamp check: phony");
    write_text(
        "more.ninja",
        "build gen.h: gen\r\nsubninja build.ninja\r\nbuild ${sub.dir}/c$:$$.o: cc $\r\n c.c |@ check\r\n");
    ck_assert_str_eq(describe("o bj/a.o"), "cc: - gen.h || stamp");
    ck_assert_str_eq(describe("app"), "link: o bj/a.o o bj/x/c:$.o o bj/a.o");
    ck_assert_str_eq(describe("o bj/x/c:$.o"), "cc: -");
    ck_assert_str_eq(describe("check"), "phony:");
    ck_assert_str_eq(describe("no"), ":");
}
END_TEST

START_TEST(a_missing_part_of_a_manifest_is_named)
{
    struct ninja_graph graph = {0};
    struct error err = {0};
    write_text("build.ninja", "include rules.ninja\n");
    ck_assert(!ninja_graph_read(&graph, ".", &err));
    ck_assert_contains(err.message, "rules.ninja");
    ninja_graph_release(&graph);
}
END_TEST

START_TEST(any_manifest_gives_a_graph_that_holds_together)
{
    static const char *const pieces[] = {"build ", "a", "b", " ",  ":",  "|", "||",  "|@",        "$",
                                         "${",     "}", "=", "\n", "\r", "#", "../", "x = $x$x\n"};
    uint64_t seed = 9;
    for (int round = 0; round < 1000; round++) {
        struct buffer text = {0};
        struct ninja_graph graph = {0};
        struct error err = {0};
        for (uint64_t left = random_below(&seed, 40); left > 0; left--)
            buffer_add_text(&text, pieces[random_below(&seed, COUNT_OF(pieces))]);
        write_text("build.ninja", buffer_text(&text));
        ck_assert(ninja_graph_read(&graph, ".", &err));
        const struct ninja_edge *last = &graph.edges.items[graph.edges.count - 1];
        ck_assert_uint_eq(last->first_input + last->input_count, graph.inputs.count);
        for (size_t i = 0; i < graph.inputs.count; i++)
            ck_assert_uint_lt(graph.inputs.items[i], graph.edges.count);
        ninja_graph_release(&graph);
        free(text.items);
    }
}
END_TEST

SUITE("advice graphs", dominators_agree_with_deleting_each_node_and_arc, a_chain_of_any_depth_needs_no_stack,
      a_manifest_is_read_as_ninja_reads_it, a_missing_part_of_a_manifest_is_named,
      any_manifest_gives_a_graph_that_holds_together)
