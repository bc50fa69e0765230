#include "formats/ninja/ninja_graph.h"

#include "buildtally/file.h"
#include "formats/build_tree.h"

/* The variables of a build statement that matter here. Its rule may set them too. */
enum setting { SETTING_RESTAT, SETTING_GENERATOR, SETTING_DYNDEP, SETTING_COUNT };
static const char *const setting_names[SETTING_COUNT] = {"restat", "generator", "dyndep"};

struct rule {
    const char *name;
    const char *settings[SETTING_COUNT]; /* Not yet expanded; NULL where it has none. */
};

struct reader {
    struct ninja_graph *graph;
    struct ninja_manifest manifest;
    struct ninja_expander *words; /* The manifest's. */
    VECTOR(struct rule) rules;
    struct map rules_by_name, paths_by_text;
    struct ids dyndep_files; /* Indices into the graph's paths. */
};

static uint32_t intern_path(struct reader *reader, const char *path)
{
    struct ninja_graph *graph = reader->graph;
    const uint32_t index = index_intern(&reader->paths_by_text, digest_text(path), graph->paths.count);
    if (index == graph->paths.count)
        VECTOR_PUSH(&graph->paths, arena_string(&graph->input_arena, path));
    return index;
}

/* The explicit inputs, and the implicit ones after `|`. */
static uint32_t read_inputs(struct reader *reader, const char **at)
{
    struct ids *inputs = &reader->graph->input_paths;
    const size_t first = inputs->count;
    do {
        for (const char *path = NULL; (path = ninja_take_path(reader->words, at));)
            VECTOR_PUSH(inputs, intern_path(reader, path));
    } while (ninja_take_mark(at, "|"));
    return (uint32_t)(inputs->count - first);
}

/* Reads up to the colon, and returns the name of the rule after it. */
static struct slice read_outputs(struct reader *reader, const char *at, uint32_t number)
{
    struct ninja_graph *graph = reader->graph;
    struct ninja_edge *edge = &graph->edges.items[number];
    do {
        for (const char *path = NULL; (path = ninja_take_path(reader->words, &at));) {
            map_put(&graph->edges_by_output, digest_text(path), number);
            edge->output = *edge->output ? edge->output : arena_string(&graph->arena, path);
        }
    } while (ninja_take_mark(&at, "|"));
    return ninja_name_at(ninja_skip_blanks(at + (*at == ':')));
}

static void read_rule(struct reader *reader, struct slice name, const char *block)
{
    struct rule rule = {.name = arena_copy(&reader->graph->arena, name.bytes, name.length)};
    for (struct ninja_binding binding; ninja_take_binding(&block, &binding);)
        for (size_t i = 0; i < SETTING_COUNT; i++)
            rule.settings[i] = slice_is(binding.name, setting_names[i]) ? binding.value : rule.settings[i];
    index_put(&reader->rules_by_name, ninja_scoped_key(reader->words, name), reader->rules.count);
    VECTOR_PUSH(&reader->rules, rule);
}

/* `phony` is never declared. */
static const struct rule *find_rule(struct reader *reader, struct slice name)
{
    if (ninja_look_up(reader->words, &reader->rules_by_name, name) == NO_INDEX)
        read_rule(reader, name, "");
    return &reader->rules.items[ninja_look_up(reader->words, &reader->rules_by_name, name)];
}

/* The statement's own value comes first, then the rule's, then the file's. NULL if it is empty. */
static const char *find_setting(struct reader *reader, const struct rule *rule, enum setting setting)
{
    const struct slice name = slice_of(setting_names[setting]);
    const char *value = rule->settings[setting] && !ninja_local(reader->words, name)
                            ? ninja_expand_value(reader->words, rule->settings[setting])
                            : ninja_variable(reader->words, name);
    return value && *value ? value : NULL;
}

static void read_settings(struct reader *reader, const struct rule *rule, struct ninja_edge *edge)
{
    ninja_add_local(reader->words, slice_of("out"), edge->output);
    edge->rule = rule->name;
    edge->is_restat =
        find_setting(reader, rule, SETTING_RESTAT) || find_setting(reader, rule, SETTING_GENERATOR);
    const char *dyndep = find_setting(reader, rule, SETTING_DYNDEP);
    if (dyndep)
        VECTOR_PUSH(&reader->dyndep_files, intern_path(reader, dyndep));
}

/* The paths of a statement may use the variables that follow it. */
static void read_build(struct reader *reader, const struct ninja_statement *statement)
{
    struct ninja_graph *graph = reader->graph;
    const uint32_t number = (uint32_t)graph->edges.count;
    VECTOR_PUSH(&graph->edges,
                (struct ninja_edge){.output = "", .first_input = (uint32_t)graph->input_paths.count});
    ninja_read_locals(reader->words, statement->block);
    const struct slice rule = read_outputs(reader, statement->rest, number);
    const char *at = rule.bytes + rule.length;
    struct ninja_edge *edge = &graph->edges.items[number];
    edge->trigger_count = read_inputs(reader, &at);
    edge->input_count = edge->trigger_count + (ninja_take_mark(&at, "||") ? read_inputs(reader, &at) : 0);
    read_settings(reader, find_rule(reader, rule), edge);
}

/* Each configuration has its own `all`, so the name is looked up at once. */
static void read_defaults(struct reader *reader, const char *at)
{
    for (const char *path = NULL; (path = ninja_take_path(reader->words, &at));)
        VECTOR_PUSH(&reader->graph->defaults, ninja_graph_find(reader->graph, path));
}

static void repeat_inputs(struct ids *inputs, uint32_t first, uint32_t count)
{
    VECTOR_RESERVE(inputs, inputs->count + count);
    memcpy(inputs->items + inputs->count, inputs->items + first, count * sizeof *inputs->items);
    inputs->count += count;
}

/* `build OBJECT | MODULE: dyndep | IMPORTS` adds outputs and inputs to an edge, once. An edge's inputs stand
 * together, so they move to the end of the array. */
static void read_dyndep_build(struct reader *reader, const char *at, bool *is_extended)
{
    struct ninja_graph *graph = reader->graph;
    const char *output = ninja_take_path(reader->words, &at);
    const uint32_t number = output ? ninja_graph_find(graph, output) : 0;
    if (!number || is_extended[number])
        return;
    is_extended[number] = true;
    const struct slice rule = read_outputs(reader, at, number);
    struct ninja_edge *edge = &graph->edges.items[number];
    const struct ninja_edge old = *edge;
    at = rule.bytes + rule.length;
    edge->first_input = (uint32_t)graph->input_paths.count;
    repeat_inputs(&graph->input_paths, old.first_input, old.trigger_count);
    const uint32_t added = read_inputs(reader, &at);
    repeat_inputs(&graph->input_paths, old.first_input + old.trigger_count,
                  old.input_count - old.trigger_count);
    edge->trigger_count += added;
    edge->input_count += added;
}

static void read_dyndep_files(struct reader *reader)
{
    bool *is_extended = memory_zeroed(reader->graph->edges.count, sizeof *is_extended);
    ids_sort_distinct(&reader->dyndep_files, 0);
    for (size_t i = 0; i < reader->dyndep_files.count; i++) {
        struct error missing; /* The build makes it before it runs any step that names it. */
        const char *name = reader->graph->paths.items[reader->dyndep_files.items[i]];
        const char *line = ninja_manifest_read_file(&reader->manifest, name, &missing);
        for (; line && *line; line = ninja_next_line(line))
            if (slice_is(ninja_name_at(line), "build"))
                read_dyndep_build(reader, line + strlen("build"), is_extended);
    }
    free(is_extended);
}

static void finish(struct reader *reader)
{
    struct ninja_graph *graph = reader->graph;
    const struct ninja_files *files = &reader->manifest.files;
    for (size_t i = 0; i < graph->input_paths.count; i++)
        VECTOR_PUSH(&graph->inputs, ninja_graph_find(graph, graph->paths.items[graph->input_paths.items[i]]));
    for (const struct ninja_file *file = files->items; file < VECTOR_END(files); file++)
        VECTOR_PUSH(&graph->files,
                    (struct ninja_file){arena_string(&graph->arena, file->path), file->signature});
    graph->builddir = arena_string(&graph->arena, ninja_manifest_builddir(&reader->manifest));
    ninja_manifest_release(&reader->manifest);
    free(reader->rules.items);
    free(reader->dyndep_files.items);
    map_release(&reader->rules_by_name);
    map_release(&reader->paths_by_text);
}

bool ninja_graph_read(struct ninja_graph *graph, const char *directory, struct error *err)
{
    struct reader reader = {graph, .manifest.directory = directory};
    reader.words = &reader.manifest.expander;
    VECTOR_PUSH(&graph->edges, (struct ninja_edge){.rule = "", .output = ""});
    for (struct ninja_statement statement; ninja_manifest_next(&reader.manifest, &statement);) {
        if (slice_is(statement.keyword, "build"))
            read_build(&reader, &statement);
        else if (slice_is(statement.keyword, "rule"))
            read_rule(&reader, ninja_name_at(statement.rest), statement.block);
        else if (slice_is(statement.keyword, "default"))
            read_defaults(&reader, statement.rest);
    }
    read_dyndep_files(&reader);
    const bool ok = !reader.manifest.failure.code;
    if (!ok)
        *err = reader.manifest.failure;
    finish(&reader);
    return ok;
}

bool ninja_graph_is_current(const struct ninja_graph *graph)
{
    struct stat status;
    for (const struct ninja_file *file = graph->files.items; file < VECTOR_END(&graph->files); file++)
        if (file_signature(file->path, &status) != file->signature)
            return false;
    return graph->files.count > 0;
}

uint32_t ninja_graph_find(const struct ninja_graph *graph, const char *output)
{
    return map_get(&graph->edges_by_output, digest_text(output));
}

/* CMake and Meson call their rules `..._LINKER`, and GN `link`, `alink` and `solink`. */
enum step_kind ninja_step_kind(const char *output, const char *rule)
{
    static const char *const binaries[] = {".a", ".so", ".dylib", ".lib", ".dll", ".exe", NULL};
    if (build_tree_is_object(output))
        return STEP_COMPILE;
    const bool links = rule ? strcasestr(rule, "link") != NULL : !strchr(path_base(output), '.');
    if (links && rule && strcasestr(rule, "symlink"))
        return STEP_OTHER;
    return links || text_ends_any(output, binaries) || strstr(path_base(output), ".so.") ? STEP_LINK
                                                                                         : STEP_OTHER;
}

void ninja_graph_drop_inputs(struct ninja_graph *graph)
{
    arena_release(&graph->input_arena);
    free(graph->inputs.items);
    free(graph->input_paths.items);
    free((void *)graph->paths.items);
    free(graph->defaults.items);
    graph->input_arena = (struct arena){0};
    graph->inputs = graph->input_paths = graph->defaults = (struct ids){0};
    graph->paths = (struct strings){0};
    for (struct ninja_edge *edge = graph->edges.items; edge < VECTOR_END(&graph->edges); edge++)
        edge->first_input = edge->input_count = edge->trigger_count = 0;
}

void ninja_graph_release(struct ninja_graph *graph)
{
    ninja_graph_drop_inputs(graph);
    arena_release(&graph->arena);
    free(graph->edges.items);
    free(graph->files.items);
    map_release(&graph->edges_by_output);
    *graph = (struct ninja_graph){0};
}
