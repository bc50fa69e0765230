/* build.ninja, a dyndep file and CMakeCache.txt. Their readers open files by name, so the input goes to a
 * directory. */
#include "fuzz.h"

#include "formats/build_tree.h"
#include "formats/ninja/ninja_graph.h"
#include "ingest/project/compile_commands.h"
#include "ingest/project/ninja_needs.h"

#include <stdio.h>

static const char *const names[] = {COMPILE_DB, NINJA_MANIFEST, "dd", CMAKE_CACHE};
static const char compile_db[] =
    "[{\"directory\":\"/b\",\"file\":\"a.cpp\",\"command\":\"c++ -ftime-trace -c a.cpp\"}]";

static void check_graph(const char *directory)
{
    struct ninja_graph graph = {0};
    struct error err = {0};
    (void)ninja_graph_read(&graph, directory, &err); /* A file that it includes may be missing. */
    for (const struct ninja_edge *edge = graph.edges.items; edge < VECTOR_END(&graph.edges); edge++)
        require(edge->trigger_count <= edge->input_count &&
                edge->first_input + edge->input_count <= graph.inputs.count);
    for (size_t i = 0; i < graph.inputs.count; i++)
        require(graph.inputs.items[i] < graph.edges.count);
    require(graph.builddir && ninja_graph_is_current(&graph));
    ninja_graph_release(&graph);
    struct ninja_needs needs = {0};
    ninja_needs_read(&needs, directory);
    ninja_needs_release(&needs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct error err = {0};
    struct compile_commands plan = {0};
    char directory[] = "/dev/shm/buildtally-fuzz-XXXXXX";
    require(mkdtemp(directory));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        require(file_replace(path_join(&arena, directory, names[i]),
                             i ? (struct slice){(const char *)data, size} : slice_of(compile_db), &err));

    check_graph(directory);
    compile_commands_read(&plan, directory, environment_of_process(&arena));
    require(path_is_absolute(plan.origin));
    compile_commands_release(&plan);

    for (size_t i = 0; i < COUNT_OF(names); i++)
        require(remove(path_join(&arena, directory, names[i])) == 0);
    require(remove(directory) == 0);
    arena_release(&arena);
    return 0;
}
