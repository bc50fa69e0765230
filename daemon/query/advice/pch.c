#include "query/advice/pch.h"

#include "buildtally/file.h"
#include "project/source.h"

/* Fitted to real rebuilds of yaml-cpp and JsonCpp (docs/advice.md). */
enum {
    SAVED_PERCENT = 86,  /* Of a covered header's time; the rest goes to loading it. */
    BUILD_PERCENT = 140, /* Of one parse, to build the precompiled header. */
    BUILD_START_US = 40000,
    LEAST_GAIN_PER_MILLE = 3, /* Of the group's time, for a header to be worth its line. */
};

bool pch_is_plain_name(const char *name)
{
    return *name &&
           !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./+-")];
}

/* An edit of a precompiled header recompiles the whole target, so only other people's code goes in. */
static bool is_stable(const char *key)
{
    static const char *const folders[] = {"third_party/", "third-party/", "thirdparty/", "3rdparty/",
                                          "vendor/",      "external/",    "extern/",     "subprojects/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *found = strstr(key, folders[i]);
        if (found && (found == key || found[-1] == '/'))
            return true;
    }
    return !key_is_project(key);
}

/* Internal headers, and files that are meant to be included twice or in the middle of something. */
static bool may_stand_alone(const char *name)
{
    static const char *const fragments[] = {".inc", ".def", ".inl", ".ipp", ".tcc", ".tpp", NULL};
    return pch_is_plain_name(name) && !text_starts(name, "bits/") && path_base(name)[0] != '_' &&
           !text_ends_any(name, fragments) && !source_is_unit(name) &&
           !text_is_any(name, (const char *const[]){"assert.h", "cassert", NULL});
}

static struct pch_file *file_of(struct pch_survey *survey, const struct include_graph *graph, uint32_t node)
{
    return &survey->files.items[graph->nodes.items[node].file];
}

static void add_candidate(struct pch_survey *survey, struct include_graph *graph, const struct arc *arc)
{
    struct pch_file *file = file_of(survey, graph, arc->to);
    const char *key = include_graph_file(graph, arc->to)->key;
    if (!is_stable(key) || is_stable(include_graph_file(graph, arc->from)->key))
        return;
    const struct directive *directive = &graph->directives.all.items[arc->label];
    const bool is_searched_for =
        arc->label && !text_same(directive->beside, key) && !strstr(directive->spelling, "../");
    const char *name = is_searched_for ? directive->name : search_path_name(&graph->search, key);
    if (name && may_stand_alone(name))
        file->name = name;
}

static bool is_new_arc(struct pch_survey *survey, const struct include_graph *graph, const struct arc *arc)
{
    if (!arc->label) {
        const uint32_t next = (uint32_t)survey->traced_arcs.count + 1;
        const struct digest ends =
            digest_pair(graph->nodes.items[arc->from].file, graph->nodes.items[arc->to].file);
        return map_intern(&survey->traced_arcs, ends, next) == next;
    }
    const bool is_new = survey->last_groups.items[arc->label] != survey->groups + 1;
    survey->last_groups.items[arc->label] = survey->groups + 1;
    return is_new;
}

void pch_survey_add(struct pch_survey *survey, struct include_graph *graph)
{
    VECTOR_EXTEND(&survey->files, graph->directives.files.count);
    VECTOR_EXTEND(&survey->last_groups, graph->directives.all.count);
    for (size_t i = 0; i < graph->dominators.order.count; i++) {
        const uint32_t node = graph->dominators.order.items[i];
        struct pch_file *file = file_of(survey, graph, node);
        if (!file->users++)
            VECTOR_PUSH(&survey->touched, graph->nodes.items[node].file);
        file->self_us += node ? graph->nodes.items[node].self_us : 0;
    }
    for (const struct arc *arc = graph->arcs.items; arc < VECTOR_END(&graph->arcs); arc++) {
        if (!dominators_reach(&graph->dominators, arc->from) || !is_new_arc(survey, graph, arc))
            continue;
        struct pch_file *from = file_of(survey, graph, arc->from);
        const struct directive *directive = &graph->directives.all.items[arc->label];
        VECTOR_PUSH(&survey->arcs, (struct pch_arc){graph->nodes.items[arc->to].file, from->first_arc,
                                                    directive->is_conditional && !directive->was_taken});
        from->first_arc = (uint32_t)survey->arcs.count;
        add_candidate(survey, graph, arc);
    }
}

static void walk_to(struct pch_survey *survey, uint32_t number)
{
    struct pch_file *file = &survey->files.items[number];
    if (!file->is_covered && file->last_walk != survey->walks)
        VECTOR_PUSH(&survey->walked, number);
    file->last_walk = survey->walks;
}

/* What precompiling it would add to the saving. Leaves the files that it would newly cover in `walked`. */
static int64_t gain_of(struct pch_survey *survey, uint32_t header)
{
    int64_t gain_us = 0;
    survey->walks++;
    survey->walked.count = 0;
    walk_to(survey, header);
    for (size_t i = 0; i < survey->walked.count; i++) {
        const struct pch_file *file = &survey->files.items[survey->walked.items[i]];
        gain_us += (file->self_us * SAVED_PERCENT - file->self_us / file->users * BUILD_PERCENT) / 100;
        for (uint32_t number = file->first_arc; number; number = survey->arcs.items[number - 1].next) {
            const struct pch_arc *arc = &survey->arcs.items[number - 1];
            /* To list a header that is in already does no harm, and to miss one does. */
            if (!arc->is_doubtful || !survey->files.items[arc->to].name)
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
    survey->touched.count = survey->arcs.count = 0;
    survey->groups++;
    map_release(&survey->traced_arcs);
}

struct pch_choice pch_choose(struct pch_survey *survey, int64_t total_us, struct arena *arena)
{
    struct pch_choice choice = {.saving_us = -BUILD_START_US};
    VECTOR(struct candidate) candidates = {0};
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
        for (size_t j = 0; j < survey->walked.count; j++)
            survey->files.items[survey->walked.items[j]].is_covered = true;
        VECTOR_PUSH(&choice.headers, candidates.items[i].name);
        choice.saving_us += gain_us;
    }
    strings_sort(&choice.headers);
    arena_adopt(arena, (void *)choice.headers.items);
    free(candidates.items);
    end_group(survey);
    return choice;
}

void pch_survey_release(struct pch_survey *survey)
{
    free(survey->files.items);
    free(survey->touched.items);
    free(survey->walked.items);
    free(survey->arcs.items);
    free(survey->last_groups.items);
    map_release(&survey->traced_arcs);
}
