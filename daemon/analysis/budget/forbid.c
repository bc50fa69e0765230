#include "analysis/budget/forbid.h"

#include "base/roots.h"

#include <fnmatch.h>

enum { NOT_ASKED, MATCHES, DIFFERS };

/* A node's first step on a shortest way to the header. */
struct hop {
    bool is_known;
    uint32_t directive; /* NO_DIRECTIVE at the header itself. */
    uint32_t to;        /* NO_INDEX for a header that is no node. */
};

/* Goes backwards from the header, through one unit's graph. */
struct walk {
    struct forbid_search *search;
    const struct include_graph *graph;
    struct hop *hops;
    struct ids queue;
    bool has_chain;
};

static uint8_t *cached(struct match_cache *cache, uint32_t index)
{
    VECTOR_EXTEND(cache, (size_t)index + 1);
    return &cache->items[index];
}

/* With `any_tail`, the pattern may leave out leading folders, as an #include line does. */
static uint8_t match_key(const struct forbid_search *search, const char *pattern, const char *key,
                         bool any_tail)
{
    struct arena arena = {0};
    const char *tail = key_shown(key, search->build_prefix, &arena);
    bool matches = fnmatch(pattern, tail, 0) == 0;
    while (any_tail && !matches && (tail = strchr(tail, '/')))
        matches = fnmatch(pattern, ++tail, 0) == 0;
    arena_release(&arena);
    return matches ? MATCHES : DIFFERS;
}

static bool is_from(const struct walk *walk, uint32_t node)
{
    const struct included_file *file = include_graph_file(walk->graph, node);
    uint8_t *known = cached(&walk->search->from_files, walk->graph->nodes.items[node].file);
    if (*known == NOT_ASKED)
        *known = file->is_project ? match_key(walk->search, walk->search->rule->from.text, file->key, false)
                                  : DIFFERS;
    return *known == MATCHES;
}

/* A system header is known by the lines that name it, so that <time.h> is not <sys/time.h>. */
static bool is_header(const struct walk *walk, uint32_t node)
{
    const struct included_file *file = include_graph_file(walk->graph, node);
    const struct forbid_rule *rule = walk->search->rule;
    uint8_t *known = cached(&walk->search->header_files, walk->graph->nodes.items[node].file);
    if (*known == NOT_ASKED)
        *known = match_key(walk->search, rule->name, file->key, file->is_project && *rule->header != '<');
    return *known == MATCHES;
}

static bool names_header(const struct walk *walk, uint32_t directive)
{
    uint8_t *known = cached(&walk->search->header_lines, directive);
    if (*known == NOT_ASKED)
        *known =
            directive != NO_DIRECTIVE && fnmatch(walk->search->rule->name,
                                                 walk->graph->directives.all.items[directive].name, 0) == 0
                ? MATCHES
                : DIFFERS;
    return *known == MATCHES;
}

static void add_chain(struct walk *walk, uint32_t node, struct hop hop)
{
    struct forbid_search *search = walk->search;
    struct forbidden_chain chain = {walk->graph->nodes.items[node].file, (uint32_t)search->directives.count,
                                    0};
    const size_t next = search->chains.count;
    walk->has_chain = true;
    if (index_intern(&search->first_lines, digest_pair(chain.file, hop.directive), next) != next)
        return;
    for (; hop.directive != NO_DIRECTIVE; chain.count++) {
        VECTOR_PUSH(&search->directives, hop.directive);
        hop = hop.to == NO_INDEX ? (struct hop){0} : walk->hops[hop.to];
    }
    VECTOR_PUSH(&search->chains, chain);
}

static void enqueue(struct walk *walk, uint32_t node, struct hop hop)
{
    if (walk->hops[node].is_known)
        return;
    walk->hops[node] = hop;
    VECTOR_PUSH(&walk->queue, node);
}

static void step_back(struct walk *walk, uint32_t node, uint32_t directive, uint32_t to)
{
    const struct hop hop = {true, directive, to};
    if (walk->hops[node].is_known)
        return;
    if (is_from(walk, node))
        add_chain(walk, node, hop);
    else
        enqueue(walk, node, hop);
}

static void find_header(struct walk *walk)
{
    const struct include_graph *graph = walk->graph;
    const struct hop arrived = {true, NO_DIRECTIVE, NO_INDEX};
    for (uint32_t node = SOURCE_NODE + 1; node < graph->nodes.count; node++)
        if (is_header(walk, node))
            enqueue(walk, node, arrived);
    for (const struct arc *arc = graph->arcs.items; arc < VECTOR_END(&graph->arcs); arc++)
        if (names_header(walk, arc->label))
            enqueue(walk, arc->to, arrived);
}

/* -MMD leaves system headers out of the graph, but a line outside any #if is surely followed. */
static void find_lines_without_arcs(struct walk *walk, uint32_t node)
{
    const struct directives *directives = &walk->graph->directives;
    const struct directive_list lines = walk->graph->nodes.items[node].lines;
    for (uint32_t i = 0; i < lines.count; i++) {
        const uint32_t directive = directive_at(directives, lines, i);
        if (!directives->all.items[directive].is_conditional && names_header(walk, directive))
            step_back(walk, node, directive, NO_INDEX);
    }
}

static void follow_arcs(struct walk *walk)
{
    const struct arcs *arcs = &walk->graph->arcs;
    struct index_table last_in = {0}; /* By node. */
    struct ids previous_in = {0};     /* By arc. */
    for (uint32_t i = 0; walk->queue.count && i < arcs->count; i++) {
        VECTOR_PUSH(&previous_in, index_table_get(&last_in, arcs->items[i].to));
        index_table_put(&last_in, arcs->items[i].to, i);
    }
    for (size_t next = 0; previous_in.count && next < walk->queue.count; next++)
        for (uint32_t i = index_table_get(&last_in, walk->queue.items[next]); i != NO_INDEX;
             i = previous_in.items[i])
            step_back(walk, arcs->items[i].from, arcs->items[i].label, arcs->items[i].to);
    free(last_in.items);
    free(previous_in.items);
}

void forbid_search_add_unit(struct forbid_search *search, const struct include_graph *graph)
{
    struct walk walk = {search, graph, memory_zeroed(graph->nodes.count, sizeof *walk.hops), .queue = {0}};
    find_header(&walk);
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        search->has_files |= is_from(&walk, node);
        find_lines_without_arcs(&walk, node);
    }
    follow_arcs(&walk);
    /* A source reaches all that it depends on, even through a macro. */
    if (walk.queue.count && !walk.has_chain && is_from(&walk, SOURCE_NODE))
        add_chain(&walk, SOURCE_NODE, (struct hop){0});
    free(walk.hops);
    free(walk.queue.items);
}

void forbid_search_release(struct forbid_search *search)
{
    free(search->chains.items);
    free(search->directives.items);
    map_release(&search->first_lines);
    free(search->from_files.items);
    free(search->header_files.items);
    free(search->header_lines.items);
}
