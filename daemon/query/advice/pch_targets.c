/* Which targets get a precompiled header, and the text that gives them one. */
#include "buildtally/format.h"
#include "query/advice/advice.h"
#include "query/advice/pch.h"
#include "query/advice/targets.h"

enum {
    LEAST_SAVING_PERCENT = 5, /* Of the group's time; less is within the estimate's error. */
    LINE_WIDTH = 76,
};

static void add_word(struct buffer *text, const char *word)
{
    const char *newline = strrchr(buffer_text(text), '\n');
    const size_t column = strlen(newline ? newline + 1 : text->items);
    buffer_format(text, "%s%s", column + strlen(word) < LINE_WIDTH ? " " : "\n  ", word);
}

static void write_cmake(struct buffer *text, const struct target *target, const struct strings *headers,
                        struct arena *arena)
{
    buffer_format(text, "target_precompile_headers(%s PRIVATE", target->name);
    for (size_t i = 0; i < headers->count; i++)
        add_word(text,
                 target->other_units.count
                     ? arena_format(arena, "\"$<$<COMPILE_LANGUAGE:CXX>:<%s$<ANGLE-R>>\"", headers->items[i])
                     : arena_format(arena, "<%s>", headers->items[i]));
    buffer_add_text(text, ")");
    if (!target->next)
        return;
    buffer_add_text(text, "\nforeach(program");
    for (const struct target *other = target->next; other; other = other->next)
        add_word(text, other->name);
    buffer_format(text, ")\n  target_precompile_headers(${program} REUSE_FROM %s)\nendforeach()",
                  target->name);
}

static bool takes_cmake_text(const struct target *target)
{
    return target->is_cmake && pch_is_plain_name(target->name);
}

static const char *text_to_paste(const struct target *target, const struct strings *headers,
                                 struct arena *arena)
{
    struct buffer text = {0};
    if (takes_cmake_text(target))
        write_cmake(&text, target, headers, arena);
    else
        for (size_t i = 0; i < headers->count; i++)
            buffer_format(&text, "%s#include <%s>", i ? "\n" : "", headers->items[i]);
    return arena_adopt(arena, buffer_text(&text));
}

static const char *instructions(const struct target *target)
{
    if (takes_cmake_text(target))
        return target->has_mixed_flags
                   ? "Some have flags of their own; if clang objects, set SKIP_PRECOMPILE_HEADERS on those. "
                     "Add this at the end of the top CMakeLists.txt:"
                   : "Add this at the end of the top CMakeLists.txt:";
    if (target->name && !target->is_cmake)
        return "Save this as pch/pch.hpp, and give the target cpp_pch: 'pch/pch.hpp' and "
               "-fpch-instantiate-templates:";
    return "Save this as pch.hpp, compile it with the units' flags and -fpch-instantiate-templates to "
           "pch.hpp.pch, and give the units -include-pch pch.hpp.pch:";
}

static const char *group_name(const struct target *first, struct arena *arena)
{
    int64_t others = 0;
    for (const struct target *target = first->next; target; target = target->next)
        others++;
    if (others)
        return arena_format(arena, "%s and %s", first->name, format_plural(others, "other program").text);
    return first->name ? first->name : "the units without a target";
}

static void load_unit(struct advisor *advisor, uint32_t position)
{
    include_graph_load(&advisor->graph, &advisor->selection->units.items[position]);
    line_savings_add(&advisor->lines, &advisor->graph);
}

static void survey_target(struct advisor *advisor, struct pch_survey *survey, const struct target *target,
                          struct advice *advice)
{
    for (size_t i = 0; i < target->other_units.count; i++)
        load_unit(advisor, target->other_units.items[i]);
    for (size_t i = 0; i < target->units.count; i++) {
        load_unit(advisor, target->units.items[i]);
        pch_survey_add(survey, &advisor->graph);
        advice->scope_us += advisor->times_us[target->units.items[i]];
        advice->units++;
    }
}

static void advise_group(struct advisor *advisor, struct pch_survey *survey, const struct target *first)
{
    struct arena *arena = advisor->query->arena;
    struct advice advice = {.kind = ADVICE_PCH, .target = first->name, .most_us = FIGURE_UNKNOWN};
    for (const struct target *target = first; target; target = target->next)
        survey_target(advisor, survey, target, &advice);
    const struct pch_choice choice = pch_choose(survey, advice.scope_us, arena);
    if (first->has_pch || choice.saving_us <= advice.scope_us * LEAST_SAVING_PERCENT / 100)
        return;
    advice.saving_us = choice.saving_us;
    advice.name = group_name(first, arena);
    advice.title = arena_format(arena, "Precompile %s for %s",
                                format_plural((int64_t)choice.headers.count, "header").text, advice.name);
    advice.how = instructions(first);
    advice.apply = text_to_paste(first, &choice.headers, arena);
    VECTOR_PUSH(&advisor->list, advice);
}

void advise_precompiled_headers(struct advisor *advisor)
{
    struct targets targets = targets_find(&advisor->steps);
    struct pch_survey survey = {0};
    for (size_t i = 0; i < targets.count; i++)
        if (!targets.items[i].is_follower)
            advise_group(advisor, &survey, &targets.items[i]);
    pch_survey_release(&survey);
    targets_release(&targets);
}
