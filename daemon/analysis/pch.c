#include "analysis/pch.h"

#include "base/roots.h"

/* Fitted to real rebuilds (docs/advice.md). */
enum {
    BUILD_START_US = 40000,
    LEAST_GAIN_PER_MILLE = 3,     /* Of the group's time, for a header to be worth its line. */
    LEAST_UNGUARDED_PERCENT = 10, /* Of the group's time, for a guard to be worth adding. */
    LEAST_OWN_USERS_PERCENT = 30,
    MOST_PERCENT = 90,             /* Of the sources, which include a header that may configure the others. */
    MOST_WITH_MACROS_PERCENT = 40, /* The same, where some header is known to. */
    UNITY_BATCH_SIZE = 16,
};

struct rates {
    int64_t saved_percent; /* Of a covered header's time; the rest goes to loading it. */
    int64_t build_percent; /* Of one parse, to build the precompiled header. */
};

static const struct rates clang_rates = {97, 140};
/* GCC instantiates a header's templates in each unit all the same, and writes a far larger file. */
static const struct rates gcc_rates = {80, 250};

static bool includes_configured(const struct pch_survey *survey, const struct pch_file *file)
{
    for (uint32_t number = file->first_arc; number != NO_INDEX; number = survey->arcs.items[number].next)
        if (survey->files.items[survey->arcs.items[number].to].is_configured)
            return true;
    return false;
}

/* Where the units that configure headers are exempt, it is enough that some other unit does without. */
static void mark_configured(struct pch_survey *survey, bool are_exempt)
{
    for (size_t i = 0; i < survey->touched.count; i++) {
        struct pch_file *file = &survey->files.items[survey->touched.items[i]];
        file->is_configured = file->configuring_users >= (are_exempt ? file->users : 1);
    }
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        for (size_t i = 0; i < survey->touched.count; i++) {
            struct pch_file *file = &survey->files.items[survey->touched.items[i]];
            if (!file->is_configured && includes_configured(survey, file))
                file->is_configured = has_spread = true;
        }
    }
}

/* Precompiled, such a header would be read without the macro that the project sets for it. */
static void drop_configured_candidates(struct pch_survey *survey)
{
    for (size_t i = 0; i < survey->touched.count; i++) {
        struct pch_file *file = &survey->files.items[survey->touched.items[i]];
        if (file->is_configured && file->name) {
            survey->configured_example = file->name;
            file->name = NULL;
        }
    }
}

static void begin_walk(struct pch_survey *survey)
{
    survey->walks++;
    survey->walked.count = 0;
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

/* What precompiling the files in `walked` would add to the saving. Appends all that they would newly cover.
 */
static int64_t finish_walk(struct pch_survey *survey)
{
    const struct rates *rates = survey->is_gcc ? &gcc_rates : &clang_rates;
    int64_t gain_us = 0;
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

static int64_t gain_of(struct pch_survey *survey, uint32_t header)
{
    begin_walk(survey);
    walk_to(survey, header);
    return finish_walk(survey);
}

static int64_t gain_of_all(struct pch_survey *survey, bool are_exempt)
{
    mark_configured(survey, are_exempt);
    begin_walk(survey);
    for (size_t i = 0; i < survey->touched.count; i++) {
        const struct pch_file *file = &survey->files.items[survey->touched.items[i]];
        if (file->name && !file->is_configured)
            walk_to(survey, survey->touched.items[i]);
    }
    return max_i64(finish_walk(survey), 0);
}

/* Either the configured headers or the units that configure them must go. Where those units are the most, the
 * project's own headers serve them better. */
static bool pays_to_exempt(struct pch_survey *survey, const struct pch_group *group)
{
    if (!group->units_with_macro || !group->may_exempt || group->share_with_macro > 0.5)
        return false;
    const double with_fewer_units_us = (double)gain_of_all(survey, true) * (1 - group->share_with_macro);
    return with_fewer_units_us > (double)gain_of_all(survey, false);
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

/* They are taken in the order of their lines. One that most sources include may configure the others,
 * so it goes in whatever it gains. Only such a one may be generated, as git cannot say how often that
 * changes. */
static void choose_own_headers(struct pch_survey *survey, const struct pch_group *group,
                               struct pch_choice *choice)
{
    const int64_t units = group->units;
    const int64_t most_percent =
        2 * group->units_with_macro > units ? MOST_WITH_MACROS_PERCENT : MOST_PERCENT;
    const int64_t least_gain_us = group->total_us * LEAST_GAIN_PER_MILLE / 1000;
    VECTOR(struct candidate) candidates = {0};
    for (size_t i = 0; i < survey->touched.count; i++) {
        const struct pch_file *file = &survey->files.items[survey->touched.items[i]];
        if (file->source_lines && (int64_t)file->users * 100 >= units * LEAST_OWN_USERS_PERCENT)
            VECTOR_PUSH(&candidates, (struct candidate){survey->touched.items[i], file->key,
                                                        -(int64_t)(file->line_sum / file->source_lines)});
    }
    VECTOR_SORT(&candidates, compare_candidates);
    for (const struct candidate *header = candidates.items; header < VECTOR_END(&candidates); header++) {
        const bool is_in_most =
            (int64_t)survey->files.items[header->file].source_lines * 100 >= units * most_percent;
        const int64_t gain_us = gain_of(survey, header->file);
        const bool gains = gain_us > least_gain_us && key_is_in_source(header->name);
        if (!(gains || is_in_most) || has_walked_to_edited(survey))
            continue;
        cover_walked(survey);
        VECTOR_PUSH(&choice->own_headers, header->name);
        choice->own_saving_us += gain_us;
    }
    free(candidates.items);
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

struct pch_choice pch_choose(struct pch_survey *survey, const struct pch_group *group, struct arena *arena)
{
    const int64_t total_us = group->total_us;
    struct pch_choice choice = {.saving_us = -BUILD_START_US};
    VECTOR(struct candidate) candidates = {0};
    struct ids chosen = {0};
    choice.exempts_macros = pays_to_exempt(survey, group);
    mark_configured(survey, choice.exempts_macros);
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
    choose_own_headers(survey, group, &choice);
    arena_adopt(arena, (void *)choice.own_headers.items);
    choice.unity_saving_us = unity_saving_us(survey, group->units);
    free(candidates.items);
    free(chosen.items);
    pch_survey_end_group(survey);
    return choice;
}
