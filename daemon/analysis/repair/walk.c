#include "analysis/repair/walk.h"

enum {
    DEEPEST_INCLUDE = 200, /* clang's own limit. */
    MOST_STEPS = 20000000,
    UNKNOWN_FILE_LINES = 100,
};

/* A file that the compiler has open. */
struct open_file {
    uint32_t node, span;
    uint32_t next_arc;
    size_t entry; /* In the crossings. */
    int64_t lines_read;
    bool holds_span;  /* It or something in it has a span, so it really was read here. */
    bool is_optional; /* The line that led to it is inside an #if. */
    bool is_early;    /* It includes a file whose span is still to come, so it was not read here after all. */
};

struct open_files {
    struct open_file *items;
    size_t count, capacity;
};

struct walk_node {
    uint32_t first_arc;
    uint32_t first_span; /* Plus one; 0 where it has none. */
    uint32_t last_search;
    bool is_entered;
};

/* How far a search for the line that began a span may depart from what is likely. */
struct leeway {
    bool takes_any_condition; /* Else only one in a file whose own span is still open. */
    int32_t skips; /* Of unconditional lines to files whose spans come later; those may lack a guard. */
};

struct walk {
    const struct include_graph *graph;
    const struct header_spans *spans;
    const struct nesting_evidence *evidence;
    struct crossings *crossings;
    struct arcs arcs; /* By file, in the order in which they are read. */
    struct walk_node *nodes;
    struct open_files open, saved;
    uint32_t span; /* The one that is looked for. */
    uint32_t searches;
    int64_t steps;
};

static struct open_file *innermost(const struct walk *walk)
{
    return &walk->open.items[walk->open.count - 1];
}

static const struct directive *line_of(const struct walk *walk, const struct arc *arc)
{
    return &walk->graph->directives.all.items[arc->label];
}

/* NULL past the file's last line. */
static const struct arc *arc_at(const struct walk *walk, const struct open_file *file, uint32_t position)
{
    const struct arc *arc = position < walk->arcs.count ? &walk->arcs.items[position] : NULL;
    return arc && arc->from == file->node ? arc : NULL;
}

/* The lines of code that reading on to this arc, or with NULL to the end, takes. Only line numbers are known,
 * so no code is assumed before the first #include, and every other line after it. */
static int64_t read_up_to(const struct walk *walk, struct open_file *file, const struct arc *arc)
{
    const struct include_graph *graph = walk->graph;
    const struct directive_list list = graph->nodes.items[file->node].lines;
    int64_t reached = list.is_known ? list.code_lines : UNKNOWN_FILE_LINES;
    if (arc) {
        const int64_t first =
            list.count ? graph->directives.all.items[directive_at(&graph->directives, list, 0)].line : 0;
        reached = min_i64(reached, (line_of(walk, arc)->line - first) / 2);
    }
    const int64_t lines = max_i64(0, reached - file->lines_read);
    file->lines_read += lines;
    return lines;
}

/* `arc` is NULL where no line is known to lead there. */
static void enter(struct walk *walk, const struct arc *arc, uint32_t node, uint32_t span)
{
    const int64_t lines = arc ? read_up_to(walk, innermost(walk), arc) : 0;
    const struct open_file file = {node, span, walk->nodes[node].first_arc, walk->crossings->count,
                                   .is_optional = arc && line_of(walk, arc)->is_conditional};
    VECTOR_PUSH(walk->crossings, (struct crossing){node, span, (uint32_t)walk->open.count - 1, true, lines});
    VECTOR_PUSH(&walk->open, file);
    walk->nodes[node].is_entered = true;
    walk->nodes[node].last_search = walk->searches;
    for (size_t i = 0; span != NO_INDEX && i < walk->open.count; i++)
        walk->open.items[i].holds_span = true;
}

static void forget_crossings(struct walk *walk, size_t first)
{
    for (size_t i = first; i < walk->crossings->count; i++)
        if (walk->crossings->items[i].is_entry)
            walk->nodes[walk->crossings->items[i].node].is_entered = false;
    walk->crossings->count = first;
}

static void leave(struct walk *walk)
{
    struct open_file file = walk->open.items[--walk->open.count];
    if (file.is_early && !file.holds_span) {
        forget_crossings(walk, file.entry);
        innermost(walk)->is_early |= !file.is_optional;
        return;
    }
    VECTOR_PUSH(walk->crossings, (struct crossing){file.node, file.span, (uint32_t)walk->open.count - 1,
                                                   false, read_up_to(walk, &file, NULL)});
}

static bool awaits_span(const struct walk *walk, uint32_t node)
{
    return walk->nodes[node].first_span > walk->span;
}

/* Whether the trace has the wanted span inside this file's. */
static bool is_traced_around(const struct walk *walk, const struct open_file *file)
{
    const struct span *span = file->span == NO_INDEX ? NULL : &walk->spans->items[file->span];
    const struct span *wanted = &walk->spans->items[walk->span];
    return file == walk->open.items ||
           (span && span->depth < wanted->depth && span->start_us + span->duration_us > wanted->start_us);
}

/* Reads on until a line leads to `target`, and enters that. With NO_INDEX, reads to the end of the source. */
static bool read_on(struct walk *walk, uint32_t target, struct leeway leeway)
{
    for (walk->searches++; leeway.skips >= 0 && walk->steps++ < MOST_STEPS;) {
        struct open_file *file = innermost(walk);
        const struct arc *arc = arc_at(walk, file, file->next_arc);
        if (!arc && walk->open.count == 1)
            return false;
        if (!arc) {
            leave(walk);
            continue;
        }
        file->next_arc++;
        const bool is_conditional = line_of(walk, arc)->is_conditional;
        const struct walk_node *to = &walk->nodes[arc->to];
        if (arc->to == target &&
            (!is_conditional || leeway.takes_any_condition || is_traced_around(walk, file))) {
            enter(walk, arc, target, walk->span);
            return true;
        }
        if (awaits_span(walk, arc->to)) {
            file->is_early |= !is_conditional;
            leeway.skips -= !is_conditional && file->holds_span;
        } else if (!to->is_entered && to->last_search != walk->searches &&
                   walk->open.count < DEEPEST_INCLUDE) {
            enter(walk, arc, arc->to, NO_INDEX);
        }
    }
    return false;
}

static void copy_open_files(struct open_files *to, const struct open_files *from)
{
    VECTOR_RESERVE(to, from->count);
    memcpy(to->items, from->items, from->count * sizeof *from->items);
    to->count = from->count;
}

/* Changes nothing unless it finds a line. */
static bool find_line(struct walk *walk, uint32_t target)
{
    static const struct leeway leeways[] = {{false, 0}, {true, 0}, {true, 2}};
    const size_t crossings = walk->crossings->count;
    copy_open_files(&walk->saved, &walk->open);
    for (size_t i = 0; i < COUNT_OF(leeways); i++) {
        if (read_on(walk, target, leeways[i]))
            return true;
        forget_crossings(walk, crossings);
        copy_open_files(&walk->open, &walk->saved);
    }
    return false;
}

static bool others_deny(const struct walk *walk, uint32_t outer, uint32_t inner)
{
    const struct include_graph *graph = walk->graph;
    if (!walk->evidence)
        return false;
    if (!include_graph_file(graph, outer)->is_project && include_graph_file(graph, inner)->is_project)
        return true;
    const struct nesting_votes votes = nesting_evidence_votes(walk->evidence, graph->nodes.items[outer].file,
                                                              graph->nodes.items[inner].file);
    return votes.after > (graph->nodes.items[outer].lines.is_known ? 0 : votes.inside);
}

static bool has_spans_to_come(struct walk *walk, const struct open_file *file)
{
    const struct arc *arc = NULL;
    for (uint32_t i = file->next_arc; (arc = arc_at(walk, file, i)); i++, walk->steps++)
        if (awaits_span(walk, arc->to) && !line_of(walk, arc)->is_conditional)
            return true;
    return false;
}

/* A macro named the file, or its includer cannot be read. So the trace is believed where nothing denies it.
 */
static void enter_without_line(struct walk *walk, uint32_t target)
{
    for (const struct open_file *file = innermost(walk); walk->open.count > 1; file = innermost(walk)) {
        if ((is_traced_around(walk, file) && !others_deny(walk, file->node, target)) ||
            has_spans_to_come(walk, file))
            break;
        leave(walk);
    }
    enter(walk, NULL, target, walk->span);
}

/* The files that the command line forces on the source come before its own lines. */
static void order_arcs(struct walk *walk)
{
    const struct arcs *all = &walk->graph->arcs;
    for (const struct arc *arc = all->items; arc < VECTOR_END(all); arc++)
        if (arc->label == NO_DIRECTIVE)
            VECTOR_PUSH(&walk->arcs, *arc);
    for (const struct arc *arc = all->items; arc < VECTOR_END(all); arc++)
        if (arc->label != NO_DIRECTIVE)
            VECTOR_PUSH(&walk->arcs, *arc);
    for (size_t i = walk->arcs.count; i-- > 0;)
        walk->nodes[walk->arcs.items[i].from].first_arc = (uint32_t)i;
}

bool walk_includes(const struct include_graph *graph, const struct header_spans *spans,
                   const struct nesting_evidence *evidence, struct crossings *crossings)
{
    struct walk walk = {graph, spans, evidence, crossings,
                        .nodes = memory_zeroed(graph->nodes.count, sizeof *walk.nodes)};
    order_arcs(&walk);
    for (size_t i = spans->count; i-- > 0;)
        walk.nodes[include_graph_find(graph, spans->items[i].key)].first_span = (uint32_t)i + 1;
    walk.nodes[SOURCE_NODE].is_entered = true;
    VECTOR_PUSH(&walk.open, (struct open_file){SOURCE_NODE, NO_INDEX, .holds_span = true});
    for (; walk.span < spans->count && walk.steps < MOST_STEPS && walk.open.count <= DEEPEST_INCLUDE;
         walk.span++) {
        const uint32_t target = include_graph_find(graph, spans->items[walk.span].key);
        if (!find_line(&walk, target))
            enter_without_line(&walk, target);
    }
    read_on(&walk, NO_INDEX, (struct leeway){true, INT32_MAX});
    const bool is_complete = walk.span == spans->count && walk.open.count == 1;
    free(walk.arcs.items);
    free(walk.nodes);
    free(walk.open.items);
    free(walk.saved.items);
    return is_complete;
}
