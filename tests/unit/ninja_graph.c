#include "support/suite.h"

#include "formats/ninja/ninja_graph.h"

static struct ninja_graph graph;
static struct error err;

static void read_manifest(const char *text)
{
    ninja_graph_release(&graph);
    write_text("build.ninja", text);
    ck_assert_msg(ninja_graph_read(&graph, ".", &err), "%s", err.message);
}

static const struct ninja_edge *edge_of(const char *output)
{
    ck_assert_msg(ninja_graph_find(&graph, output), "nothing makes '%s'", output);
    return &graph.edges.items[ninja_graph_find(&graph, output)];
}

/* With `||` before those that are order-only. */
static const char *inputs_of(const char *output)
{
    const struct ninja_edge *edge = edge_of(output);
    const char *text = "";
    for (uint32_t i = 0; i < edge->input_count; i++)
        text = arena_format(&scratch, "%s%s%s%s", text, i ? " " : "", i == edge->trigger_count ? "|| " : "",
                            graph.paths.items[graph.input_paths.items[edge->first_input + i]]);
    return text;
}

START_TEST(a_subninja_has_its_own_variables_each_time_and_an_include_does_not)
{
    write_text("part.ninja", "name = $cfg/app\nbuild $name: link $cfg/a.o\n");
    write_text("shared.ninja", "suffix = .txt\n");
    read_manifest("name = top\ncfg = debug\nsubninja part.ninja\ncfg = release\nsubninja part.ninja\n"
                  "include shared.ninja\nbuild $name$suffix: phony\n");
    ck_assert_str_eq(inputs_of("debug/app"), "debug/a.o");
    ck_assert_str_eq(inputs_of("release/app"), "release/a.o");
    ck_assert_str_eq(edge_of("top.txt")->rule, "phony");
}
END_TEST

START_TEST(paths_see_the_variables_of_their_statement)
{
    read_manifest("dir = outer\nbuild $dir/a.o: cc $src\n  # a comment$\n  dir = inner\n  src = $dir/a.c\n"
                  "build $dir/b.o: cc\n");
    ck_assert_str_eq(inputs_of("inner/a.o"), "outer/a.c");
    ck_assert_str_eq(inputs_of("outer/b.o"), "");
}
END_TEST

START_TEST(restat_may_come_from_the_rule_or_the_statement)
{
    read_manifest("rule link\n  restat = $RESTAT\nrule regen\n  generator = 1\nbuild a: link\nbuild b: link\n"
                  "  RESTAT = 1\nbuild c: regen\nbuild d: regen\n  generator =\n");
    ck_assert(!edge_of("a")->is_restat && edge_of("b")->is_restat);
    ck_assert(edge_of("c")->is_restat && !edge_of("d")->is_restat);
}
END_TEST

START_TEST(dyndep_files_add_modules_and_imports)
{
    write_text("lib.dd", "ninja_dyndep_version = 1.0\nbuild a.o | a.pcm: dyndep\n  restat = 1\n");
    read_manifest("rule cc\n  dyndep = $out.dd\nbuild a.o: cc a.cppm || lib.dd\n  dyndep = lib.dd\n"
                  "build m.o: cc m.cpp || m.o.dd\n");
    ck_assert_ptr_eq(edge_of("a.pcm"), edge_of("a.o"));
    ck_assert_str_eq(inputs_of("m.o"), "m.cpp || m.o.dd");
    ck_assert(ninja_graph_is_current(&graph));

    write_text("m.o.dd", "ninja_dyndep_version = 1.0\nbuild m.o: dyndep | a.pcm\nbuild gone.o: dyndep | x\n");
    ck_assert(!ninja_graph_is_current(&graph));
    ninja_graph_release(&graph);
    ck_assert(ninja_graph_read(&graph, ".", &err));
    ck_assert_str_eq(inputs_of("m.o"), "m.cpp a.pcm || m.o.dd");
}
END_TEST

START_TEST(only_the_top_scope_sets_builddir)
{
    write_text("part.ninja", "builddir = wrong\n");
    write_text("shared.ninja", "builddir = $root/out\n");
    read_manifest("root = .\ninclude shared.ninja\nsubninja part.ninja\n");
    ck_assert_str_eq(ninja_record_path(graph.builddir, "log", &scratch), "out/log");
    ck_assert_str_eq(ninja_find_builddir(".", &scratch), graph.builddir);
}
END_TEST

START_TEST(includes_without_end_are_cut_short)
{
    read_manifest("include build.ninja\nsubninja ./build.ninja\nbuild a: phony\n");
    ck_assert_uint_eq(graph.edges.count, 2);
    for (int i = 0; i < 40; i++)
        write_text(arena_format(&scratch, "%d", i),
                   arena_format(&scratch, "subninja %d\nsubninja %d\n", i + 1, i + 1));
    write_text("40", "");
    write_text("build.ninja", "include 0\n");
    ninja_graph_release(&graph);
    ck_assert(!ninja_graph_read(&graph, ".", &err));
    ck_assert_contains(err.message, "too many times");
}
END_TEST

SUITE("ninja graph", a_subninja_has_its_own_variables_each_time_and_an_include_does_not,
      paths_see_the_variables_of_their_statement, restat_may_come_from_the_rule_or_the_statement,
      dyndep_files_add_modules_and_imports, only_the_top_scope_sets_builddir,
      includes_without_end_are_cut_short)
