#include "formats/ninja/ninja_graph.h"

#include "base/index.h"
#include "buildtally/file.h"
#include "formats/build_tree.h"

/* A limit is needed because each variable can be twice as long as the last. */
enum { MOST_VALUE_BYTES = 1 << 20 };

struct reader {
    struct ninja_graph *graph;
    const char *directory;
    struct arena arena;
    struct strings rests; /* What is left of each open file, the innermost last. */
    struct map opened;
    struct strings values;
    struct map values_by_name; /* All files share one scope. */
    struct map paths_by_text;
    struct buffer word;
};

static const char *skip_blanks(const char *at)
{
    for (;; at++) {
        if (text_starts(at, "$\n") || text_starts(at, "$\r\n"))
            at = strchr(at, '\n');
        else if (*at != ' ')
            return at;
    }
}

static const char *next_line(const char *at)
{
    for (; *(at += strcspn(at, "$\n")) == '$'; at++)
        at += text_starts(at, "$\r\n") ? 2 : at[1] != '\0';
    return *at ? at + 1 : at;
}

static struct slice name_at(const char *at, bool may_have_dots)
{
    static const char letters[] = ".abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    return (struct slice){at, strspn(at, letters + !may_have_dots)};
}

/* `at` is a dollar sign. */
static const char *read_escape(struct reader *reader, const char *at)
{
    if (skip_blanks(at) != at)
        return skip_blanks(at);
    if (at[1] && strchr(" :$", at[1])) {
        buffer_add(&reader->word, at + 1, 1);
        return at + 2;
    }
    const bool is_braced = at[1] == '{';
    const struct slice name = name_at(at + 1 + is_braced, is_braced);
    const uint32_t index = index_get(&reader->values_by_name, digest_of(name.bytes, name.length, 0));
    if (index != NO_INDEX && reader->word.count < MOST_VALUE_BYTES)
        buffer_add_text(&reader->word, reader->values.items[index]);
    at = name.bytes + name.length;
    return at + (is_braced && *at == '}');
}

/* Expands into reader->word. `ends` begins with the dollar sign. */
static const char *read_word(struct reader *reader, const char *at, const char *ends)
{
    for (reader->word.count = 0;; at = read_escape(reader, at)) {
        const size_t plain = strcspn(at, ends);
        buffer_add(&reader->word, at, plain);
        if (*(at += plain) != '$')
            return at;
    }
}

/* NULL at the end of a list. The path lasts until the next word is read. */
static const char *read_path(struct reader *reader, const char **at)
{
    *at = skip_blanks(read_word(reader, skip_blanks(*at), "$ :|\r\n"));
    const char *path = buffer_text(&reader->word);
    if (!*path)
        return NULL;
    /* On Windows, ninja's log has slashes where its manifest has backslashes. */
    path = strchr(path, '\\') ? path_with_slashes(&reader->arena, path) : path;
    return strstr(path, "./") || strstr(path, "//") ? path_tidy(&reader->arena, path) : path;
}

static bool take_mark(const char **at, const char *mark)
{
    const bool is_next = text_starts(*at, mark) && !(text_same(mark, "|") && strspn(*at, "|@") > 1);
    *at += is_next ? strlen(mark) : 0;
    return is_next;
}

static uint32_t read_inputs(struct reader *reader, const char **at)
{
    struct ninja_graph *graph = reader->graph;
    uint32_t count = 0;
    for (const char *path = NULL; (path = read_path(reader, at)); count++) {
        const uint32_t index = index_intern(&reader->paths_by_text, digest_text(path), graph->paths.count);
        if (index == graph->paths.count)
            VECTOR_PUSH(&graph->paths, arena_string(&graph->arena, path));
        VECTOR_PUSH(&graph->input_paths, index);
    }
    return count;
}

/* Each configuration has its own `all`, so the name is looked up at once. */
static const char *read_defaults(struct reader *reader, const char *at)
{
    for (const char *path = NULL; (path = read_path(reader, &at));)
        VECTOR_PUSH(&reader->graph->defaults, ninja_graph_find(reader->graph, path));
    return at;
}

static const char *read_build(struct reader *reader, const char *at)
{
    struct ninja_graph *graph = reader->graph;
    struct ninja_edge edge = {.first_input = (uint32_t)graph->input_paths.count};
    do {
        for (const char *path = NULL; (path = read_path(reader, &at));) {
            map_put(&graph->edges_by_output, digest_text(path), (uint32_t)graph->edges.count);
            edge.output = edge.output ? edge.output : arena_string(&graph->arena, path);
        }
    } while (take_mark(&at, "|"));
    const struct slice rule = name_at(skip_blanks(at + (*at == ':')), true);
    edge.rule = arena_copy(&graph->arena, rule.bytes, rule.length);
    edge.output = edge.output ? edge.output : "";
    at = rule.bytes + rule.length;
    do
        edge.trigger_count += read_inputs(reader, &at);
    while (take_mark(&at, "|"));
    edge.input_count = edge.trigger_count + (take_mark(&at, "||") ? read_inputs(reader, &at) : 0);
    VECTOR_PUSH(&graph->edges, edge);
    return at;
}

static const char *read_variable(struct reader *reader, struct slice name, const char *at)
{
    at = read_word(reader, skip_blanks(at), "$\r\n");
    VECTOR_PUSH(&reader->values, arena_string(&reader->arena, buffer_text(&reader->word)));
    index_put(&reader->values_by_name, digest_of(name.bytes, name.length, 0), reader->values.count - 1);
    return at;
}

/* Each file is read once, since one may include itself. */
static bool open_file(struct reader *reader, const char *name, struct error *err)
{
    const uint32_t next = (uint32_t)reader->opened.count + 1;
    if (map_intern(&reader->opened, digest_text(name), next) != next)
        return true;
    struct buffer text = {0};
    const bool ok = file_read(path_join(&reader->arena, reader->directory, name), 0, &text, err);
    VECTOR_PUSH(&reader->rests, text_skip_bom(arena_adopt(&reader->arena, buffer_text(&text))));
    return ok;
}

/* Indented lines, rules and the like say nothing of the graph. */
static bool read_statement(struct reader *reader, struct error *err)
{
    const char **rest = &reader->rests.items[reader->rests.count - 1];
    const char *included = NULL;
    const char *first = *rest + strspn(*rest, " ");
    const struct slice name = name_at(*rest, true);
    const char *at = skip_blanks(*rest + name.length);
    if (name.length && *at == '=')
        at = read_variable(reader, name, at + 1);
    else if (slice_is(name, "build"))
        at = read_build(reader, at);
    else if (slice_is(name, "default"))
        at = read_defaults(reader, at);
    else if (slice_is(name, "include") || slice_is(name, "subninja"))
        included = read_path(reader, &at);
    *rest = next_line(*first == '#' ? strchrnul(first, '\n') : at);
    reader->rests.count -= !**rest;
    return !included || open_file(reader, included, err);
}

bool ninja_graph_read(struct ninja_graph *graph, const char *directory, struct error *err)
{
    struct reader reader = {.graph = graph, .directory = directory};
    VECTOR_PUSH(&graph->edges, (struct ninja_edge){.rule = "", .output = ""});
    const struct strings manifests = build_tree_manifests(directory, &reader.arena);
    bool ok = true;
    for (size_t i = 0; ok && i < manifests.count; i++)
        for (ok = open_file(&reader, manifests.items[i], err); ok && reader.rests.count;)
            ok = read_statement(&reader, err);
    for (size_t i = 0; i < graph->input_paths.count; i++)
        VECTOR_PUSH(&graph->inputs, ninja_graph_find(graph, graph->paths.items[graph->input_paths.items[i]]));
    free((void *)reader.rests.items);
    free((void *)reader.values.items);
    map_release(&reader.paths_by_text);
    free(reader.word.items);
    map_release(&reader.opened);
    map_release(&reader.values_by_name);
    arena_release(&reader.arena);
    return ok;
}

uint32_t ninja_graph_find(const struct ninja_graph *graph, const char *output)
{
    return map_get(&graph->edges_by_output, digest_text(output));
}

void ninja_graph_release(struct ninja_graph *graph)
{
    arena_release(&graph->arena);
    free(graph->edges.items);
    free(graph->inputs.items);
    free(graph->input_paths.items);
    free((void *)graph->paths.items);
    free(graph->defaults.items);
    map_release(&graph->edges_by_output);
    *graph = (struct ninja_graph){0};
}
