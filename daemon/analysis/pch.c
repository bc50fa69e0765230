#include "analysis/pch.h"

#include "buildtally/file.h"
#include "model/language.h"

/* Fitted to real rebuilds (docs/advice.md). */
enum {
    BUILD_START_US = 40000,
    LEAST_GAIN_PER_MILLE = 3,     /* Of the group's time, for a header to be worth its line. */
    LEAST_UNGUARDED_PERCENT = 10, /* Of the group's time, for a guard to be worth adding. */
    LEAST_OWN_USERS_PERCENT = 30,
    UNITY_BATCH_SIZE = 16,
};

struct rates {
    int64_t saved_percent; /* Of a covered header's time; the rest goes to loading it. */
    int64_t build_percent; /* Of one parse, to build the precompiled header. */
};

static const struct rates clang_rates = {97, 140};
/* GCC instantiates a header's templates in each unit all the same, and writes a far larger file. */
static const struct rates gcc_rates = {80, 250};

bool pch_is_plain_name(const char *name)
{
    return *name &&
           !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./+-")];
}

/* False for internal headers, and files that are meant to be included twice or in the middle of something. */
static bool may_stand_alone(const char *name)
{
    static const char *const fragments[] = {".inc", ".def", ".inl", ".ipp", ".tcc", ".tpp", NULL};
    return pch_is_plain_name(name) && !text_starts(name, "bits/") && path_base(name)[0] != '_' &&
           !text_ends_any(name, fragments) && !language_is_source(name) &&
           !text_is_any(name, (const char *const[]){"assert.h", "cassert", NULL});
}

static struct pch_file *file_of(struct pch_survey *survey, const struct include_graph *graph, uint32_t node)
{
    return &survey->files.items[graph->nodes.items[node].file];
}

static bool is_enclosed(const struct outlines *outlines, const struct directive *directive)
{
    const struct ids *lines = &outlines->files.items[directive->file].enclosed_lines;
    for (size_t i = 0; i < lines->count; i++)
        if (lines->items[i] == directive->line)
            return true;
    return false;
}

static void add_candidate(struct pch_survey *survey, struct include_graph *graph,
                          const struct outlines *outlines, const struct arc *arc)
{
    struct pch_file *file = file_of(survey, graph, arc->to);
    const char *key = include_graph_file(graph, arc->to)->key;
    if (!include_graph_file(graph, arc->to)->is_stable || include_graph_file(graph, arc->from)->is_stable)
        return;
    const struct directive *directive = &graph->directives.all.items[arc->label];
    const bool is_searched_for =
        arc->label && !text_same(directive->beside, key) && !strstr(directive->spelling, "../");
    const char *name = is_searched_for ? directive->name : search_path_name(&graph->search, key);
    /* The standard's headers, which have no extension, may all be included twice. */
    const bool lacks_guard =
        outlines->files.items[graph->nodes.items[arc->to].file].lacks_guard && strchr(path_base(key), '.');
    file->is_enclosed |= arc->label && is_enclosed(outlines, directive);
    if (file->is_enclosed)
        file->name = file->unguarded_name = NULL;
    else if (name && may_stand_alone(name))
        *(lacks_guard ? &file->unguarded_name : &file->name) = name;
    file->key = key;
}

static void add_own_candidate(struct pch_survey *survey, const struct include_graph *graph,
                              const struct outlines *outlines, const struct arc *arc)
{
    const struct included_file *header = include_graph_file(graph, arc->to);
    const struct directive *directive = &graph->directives.all.items[arc->label];
    struct pch_file *file = file_of(survey, graph, arc->to);
    if (arc->from != SOURCE_NODE || !arc->label || !header->is_own || header->is_stable ||
        directive->is_conditional || is_enclosed(outlines, directive) || !may_stand_alone(header->key) ||
        outlines->files.items[graph->nodes.items[arc->to].file].lacks_guard)
        return;
    file->key = header->key;
    file->source_lines++;
    file->line_sum += directive->line;
}

static bool is_new_arc(struct pch_survey *survey, const struct include_graph *graph, const struct arc *arc)
{
    if (arc->label == NO_DIRECTIVE) {
        const struct digest ends =
            digest_pair(graph->nodes.items[arc->from].file, graph->nodes.items[arc->to].file);
        const uint32_t known = index_intern(&survey->traced_arcs, ends, survey->arcs.count);
        if (known < survey->arcs.count)
            survey->arcs.items[known].traces++;
        return known == survey->arcs.count;
    }
    const bool is_new = index_table_get(&survey->last_groups, arc->label) != survey->groups;
    index_table_put(&survey->last_groups, arc->label, survey->groups);
    return is_new;
}

static void add_order(struct pch_survey *survey, const struct inclusions *order)
{
    const uint32_t first = (uint32_t)survey->direct_files.count;
    for (const struct inclusion *header = order->items; header < VECTOR_END(order); header++) {
        struct pch_file *file = &survey->files.items[header->file];
        const uint32_t count = (uint32_t)survey->direct_files.count - first;
        file->is_configured |= file->users && header->macro_origin != MACRO_FROM_NOWHERE;
        if (!header->is_direct)
            continue;
        if (!file->is_direct || count < file->predecessor_count) {
            file->first_predecessor = first;
            file->predecessor_count = count;
        }
        file->is_direct = true;
        VECTOR_PUSH(&survey->direct_files, header->file);
    }
}

void pch_survey_add(struct pch_survey *survey, struct include_graph *graph, const struct outlines *outlines,
                    const struct inclusions *order)
{
    VECTOR_EXTEND(&survey->files, graph->directives.files.count);
    for (size_t i = 0; i < graph->dominators.order.count; i++) {
        const uint32_t node = graph->dominators.order.items[i];
        struct pch_file *file = file_of(survey, graph, node);
        if (!file->users++) {
            file->first_arc = NO_INDEX;
            file->is_stable = include_graph_file(graph, node)->is_stable;
            file->may_be_edited = include_graph_file(graph, node)->is_own && !file->is_stable &&
                                  !outlines->files.items[graph->nodes.items[node].file].is_rarely_edited;
            VECTOR_PUSH(&survey->touched, graph->nodes.items[node].file);
        }
        file->self_us += node == SOURCE_NODE ? 0 : graph->nodes.items[node].self_us;
    }
    for (const struct arc *arc = graph->arcs.items; arc < VECTOR_END(&graph->arcs); arc++) {
        if (!dominators_reach(&graph->dominators, arc->from) || !is_new_arc(survey, graph, arc))
            continue;
        struct pch_file *from = file_of(survey, graph, arc->from);
        const struct directive *directive = &graph->directives.all.items[arc->label];
        VECTOR_PUSH(&survey->arcs, (struct pch_arc){graph->nodes.items[arc->to].file, from->first_arc,
                                                    directive->is_conditional && !directive->was_taken,
                                                    arc->label == NO_DIRECTIVE});
        from->first_arc = (uint32_t)survey->arcs.count - 1;
        add_candidate(survey, graph, outlines, arc);
        add_own_candidate(survey, graph, outlines, arc);
    }
    add_order(survey, order);
}

static bool includes_configured(const struct pch_survey *survey, const struct pch_file *file)
{
    for (uint32_t number = file->first_arc; number != NO_INDEX; number = survey->arcs.items[number].next)
        if (survey->files.items[survey->arcs.items[number].to].is_configured)
            return true;
    return false;
}

/* Precompiled, such a header would be read without the macro that the project sets for it. */
static void drop_configured_candidates(struct pch_survey *survey)
{
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        for (size_t i = 0; i < survey->touched.count; i++) {
            struct pch_file *file = &survey->files.items[survey->touched.items[i]];
            if (!file->is_configured && includes_configured(survey, file))
                file->is_configured = has_spread = true;
            if (file->is_configured && file->name) {
                survey->configured_example = file->name;
                file->name = NULL;
            }
        }
    }
}

static void walk_to(struct pch_survey *survey, uint32_t number)
{
    struct pch_file *file = &survey->files.items[number];
    if (!file->is_covered && file->last_walk != survey->walks)
        VECTOR_PUSH(&survey->walked, number);
    file->last_walk = survey->walks;
}

/* A candidate behind a doubtful #if stays uncovered: to list it twice is harmless, to miss it is not. The
 * same goes for what only a few of its readers' traces show there, as an old clang nests some spans wrongly.
 */
static bool is_sure(const struct pch_survey *survey, const struct pch_arc *arc)
{
    const struct pch_file *to = &survey->files.items[arc->to];
    const bool is_odd = arc->traces && 2 * arc->traces <= to->users;
    return to->name ? !arc->is_doubtful && !is_odd : to->is_stable || !is_odd;
}

/* What precompiling it would add to the saving. Leaves the files that it would newly cover in `walked`. */
static int64_t gain_of(struct pch_survey *survey, uint32_t header)
{
    const struct rates *rates = survey->is_gcc ? &gcc_rates : &clang_rates;
    int64_t gain_us = 0;
    survey->walks++;
    survey->walked.count = 0;
    walk_to(survey, header);
    for (size_t i = 0; i < survey->walked.count; i++) {
        const struct pch_file *file = &survey->files.items[survey->walked.items[i]];
        gain_us +=
            (file->self_us * rates->saved_percent - file->self_us / file->users * rates->build_percent) / 100;
        for (uint32_t number = file->first_arc; number != NO_INDEX;
             number = survey->arcs.items[number].next) {
            const struct pch_arc *arc = &survey->arcs.items[number];
            if (is_sure(survey, arc))
                walk_to(survey, arc->to);
        }
    }
    return gain_us;
}

struct candidate {
    uint32_t file;
    const char *name;
    int64_t gain_us;
};

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return a->gain_us != b->gain_us ? compare_i64(b->gain_us, a->gain_us) : strcmp(a->name, b->name);
}

static void end_group(struct pch_survey *survey)
{
    for (size_t i = 0; i < survey->touched.count; i++)
        survey->files.items[survey->touched.items[i]] = (struct pch_file){0};
    survey->touched.count = survey->arcs.count = survey->direct_files.count = 0;
    survey->groups++;
    map_release(&survey->traced_arcs);
}

static void list_header(struct strings *headers, const char *name)
{
    if (name && !strings_contain(headers, name))
        VECTOR_PUSH(headers, name);
}

/* A C header may need others before it, as jpeglib.h needs stdio.h. So it is listed after those that some
 * unit includes before it. The other headers come last, in alphabetical order. */
static struct strings order_headers(const struct pch_survey *survey, const struct ids *chosen)
{
    struct strings headers = {0};
    struct strings others = {0};
    for (size_t i = 0; i < chosen->count; i++) {
        const struct pch_file *file = &survey->files.items[chosen->items[i]];
        if (!text_ends(file->name, ".h")) {
            VECTOR_PUSH(&others, file->name);
            continue;
        }
        for (uint32_t j = 0; j < file->predecessor_count; j++)
            list_header(&headers,
                        survey->files.items[survey->direct_files.items[file->first_predecessor + j]].name);
        list_header(&headers, file->name);
    }
    strings_sort(&others);
    for (size_t i = 0; i < others.count; i++)
        list_header(&headers, others.items[i]);
    free((void *)others.items);
    return headers;
}

static void cover_walked(struct pch_survey *survey)
{
    for (size_t i = 0; i < survey->walked.count; i++)
        survey->files.items[survey->walked.items[i]].is_covered = true;
}

static struct ids list_covered(const struct pch_survey *survey, struct arena *arena)
{
    struct ids covered = {0};
    for (size_t i = 0; i < survey->touched.count; i++)
        if (survey->files.items[survey->touched.items[i]].is_covered)
            VECTOR_PUSH(&covered, survey->touched.items[i]);
    arena_adopt(arena, covered.items);
    return covered;
}

static bool has_walked_to_edited(const struct pch_survey *survey)
{
    for (size_t i = 0; i < survey->walked.count; i++)
        if (survey->files.items[survey->walked.items[i]].may_be_edited)
            return true;
    return false;
}

/* They are taken in the order of their lines. One that nearly every source includes may configure the others,
 * so it goes in whatever it gains. */
static struct strings choose_own_headers(struct pch_survey *survey, int64_t units, int64_t least_gain_us)
{
    VECTOR(struct candidate) candidates = {0};
    struct strings headers = {0};
    for (size_t i = 0; i < survey->touched.count; i++) {
        const struct pch_file *file = &survey->files.items[survey->touched.items[i]];
        if (file->source_lines && (int64_t)file->users * 100 >= units * LEAST_OWN_USERS_PERCENT)
            VECTOR_PUSH(&candidates, (struct candidate){survey->touched.items[i], file->key,
                                                        -(int64_t)(file->line_sum / file->source_lines)});
    }
    VECTOR_SORT(&candidates, compare_candidates);
    for (const struct candidate *header = candidates.items; header < VECTOR_END(&candidates); header++) {
        const bool is_everywhere = (int64_t)survey->files.items[header->file].source_lines * 10 >= units * 9;
        const int64_t gain_us = gain_of(survey, header->file);
        if ((gain_us <= least_gain_us && !is_everywhere) || has_walked_to_edited(survey))
            continue;
        cover_walked(survey);
        VECTOR_PUSH(&headers, header->name);
    }
    free(candidates.items);
    return headers;
}

/* The one that would add most to the headers that are chosen, if it had a guard. */
static struct unguarded_header choose_unguarded(struct pch_survey *survey, int64_t least_gain_us,
                                                struct arena *arena)
{
    struct candidate best = {.gain_us = least_gain_us};
    for (size_t i = 0; i < survey->touched.count; i++) {
        const uint32_t number = survey->touched.items[i];
        const struct pch_file *file = &survey->files.items[number];
        const int64_t gain_us = file->unguarded_name && !file->is_configured ? gain_of(survey, number) : 0;
        if (gain_us > best.gain_us)
            best = (struct candidate){number, file->unguarded_name, gain_us};
    }
    if (!best.name)
        return (struct unguarded_header){0};
    survey->files.items[best.file].name = best.name;
    const struct strings headers = order_headers(survey, &(struct ids){&best.file, 1, 1});
    arena_adopt(arena, (void *)headers.items);
    return (struct unguarded_header){survey->files.items[best.file].key, headers, best.gain_us};
}

static int64_t unity_saving_us(const struct pch_survey *survey, int64_t units)
{
    const int64_t batches = (units + UNITY_BATCH_SIZE - 1) / UNITY_BATCH_SIZE;
    int64_t saving_us = 0;
    for (size_t i = 0; i < survey->touched.count; i++) {
        const struct pch_file *file = &survey->files.items[survey->touched.items[i]];
        saving_us += file->self_us * max_i64(file->users - batches, 0) / file->users;
    }
    return saving_us;
}

struct pch_choice pch_choose(struct pch_survey *survey, int64_t units, int64_t total_us, struct arena *arena)
{
    struct pch_choice choice = {.saving_us = -BUILD_START_US};
    VECTOR(struct candidate) candidates = {0};
    struct ids chosen = {0};
    drop_configured_candidates(survey);
    for (size_t i = 0; i < survey->touched.count; i++) {
        const uint32_t file = survey->touched.items[i];
        if (survey->files.items[file].name)
            VECTOR_PUSH(&candidates,
                        (struct candidate){file, survey->files.items[file].name, gain_of(survey, file)});
    }
    VECTOR_SORT(&candidates, compare_candidates);
    for (size_t i = 0; i < candidates.count; i++) {
        const int64_t gain_us = gain_of(survey, candidates.items[i].file);
        if (gain_us <= total_us * LEAST_GAIN_PER_MILLE / 1000)
            continue;
        cover_walked(survey);
        VECTOR_PUSH(&chosen, candidates.items[i].file);
        choice.saving_us += gain_us;
    }
    choice.headers = order_headers(survey, &chosen);
    arena_adopt(arena, (void *)choice.headers.items);
    choice.covered = list_covered(survey, arena);
    choice.unguarded = choose_unguarded(survey, total_us * LEAST_UNGUARDED_PERCENT / 100, arena);
    choice.own_headers = choose_own_headers(survey, units, total_us * LEAST_GAIN_PER_MILLE / 1000);
    arena_adopt(arena, (void *)choice.own_headers.items);
    choice.unity_saving_us = unity_saving_us(survey, units);
    free(candidates.items);
    free(chosen.items);
    end_group(survey);
    return choice;
}

void pch_survey_release(struct pch_survey *survey)
{
    free(survey->files.items);
    free(survey->touched.items);
    free(survey->walked.items);
    free(survey->arcs.items);
    free(survey->direct_files.items);
    free(survey->last_groups.items);
    map_release(&survey->traced_arcs);
}
