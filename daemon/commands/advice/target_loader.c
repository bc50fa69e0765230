#include "commands/advice/target_loader.h"

#include "analysis/pch_survey.h"
#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "model/language.h"
#include "store/names.h"

/* CMake has a step of this name for all that a target's compiles wait for. */
static const char order_prefix[] = "cmake_object_order_depends_target_";

enum known_source { SOURCE_WITH_FLAGS = 1, SOURCE_EXEMPT };

struct search {
    struct targets *targets;
    struct map targets_by_name;
    const struct database *database;
    struct arena *arena;
    struct state_entries state; /* All units of those targets, traced or not. */
    struct strings flags;       /* Texts, by their numbers. */
    struct map flag_users;      /* By target and flags. */
    struct map known_sources;   /* By target and source: an enum known_source. */
    const char *makefile_path;  /* Of the flags.make that was read last. */
    struct buffer makefile;
    uint32_t last_tool;
    bool is_gcc; /* Of that tool. */
};

static const char *flags_text(struct search *search, uint32_t flags)
{
    VECTOR_EXTEND(&search->flags, (size_t)flags + 1);
    const char **text = &search->flags.items[flags];
    if (!*text)
        *text = store_name(search->database->store, SPAN_OTHER, flags, search->arena);
    return *text ? *text : "";
}

/* Where the source is not known, CMake and Meson have kept its extension in the object's name. */
static bool is_cxx(struct search *search, const struct state_entry *unit)
{
    const char *language = strstr(flags_text(search, unit->compile.flags), " -x ");
    if (language)
        return text_starts(language, " -x c++");
    return !language_is_other_than_cxx(
        unit->source ? unit->source : arena_copy(search->arena, unit->trace, path_stem(unit->trace).length));
}

static bool has_language_of(struct search *search, const struct target *target,
                            const struct state_entry *unit)
{
    return target->is_c ? !is_cxx(search, unit) && unit->source && language_of(unit->source) == LANGUAGE_C
                        : is_cxx(search, unit);
}

/* A target whose name CMake would not read as one word gets no CMake text. */
static enum build_system system_of(const struct state_entry *unit)
{
    if (!unit->target)
        return SYSTEM_OTHER;
    if (!strstr(unit->trace, "CMakeFiles/"))
        return SYSTEM_MESON;
    return pch_is_plain_name(unit->target) ? SYSTEM_CMAKE : SYSTEM_OTHER;
}

static bool is_external(const struct search *search, const char *trace)
{
    struct arena *arena = search->arena;
    const char *build = search->database->layout.roots.build;
    bool is_nested = false;
    if (search->database->reads_no_files)
        return false;
    for (const char *slash = trace; !is_nested && (slash = strchr(slash, '/')); slash++)
        is_nested =
            file_exists(arena_format(arena, "%s/%.*s/" CMAKE_CACHE, build, (int)(slash - trace), trace));
    return is_nested && file_exists(path_join(arena, build, CMAKE_CACHE));
}

static struct target *target_of(const struct search *search, const struct state_entry *unit)
{
    const uint32_t position = index_get(&search->targets_by_name, digest_optional_text(unit->target));
    return position == NO_INDEX ? NULL : &search->targets->items[position];
}

static void add_target(struct search *search, const struct state_entry *unit)
{
    struct targets *targets = search->targets;
    /* Without a list of the compile commands, a source that has no object yet cannot be seen. */
    VECTOR_PUSH(targets, (struct target){.name = unit->target,
                                         .system = system_of(unit),
                                         .is_c = system_of(unit) == SYSTEM_CMAKE,
                                         .may_have_other_languages = !search->database->layout.planned,
                                         .is_external = unit->target && is_external(search, unit->trace)});
    index_put(&search->targets_by_name, digest_optional_text(unit->target), targets->count - 1);
}

static struct digest key_in(const struct target *target, uint32_t number)
{
    return digest_pair(digest_optional_text(target->name).low, number);
}

/* CMake builds a precompiled header with the target's own flags. A source can only add to those, so they are
 * the shortest. With other build systems, the flags of most units are taken. */
static void choose_flags(struct search *search, struct target *target, uint32_t flags)
{
    const uint32_t users = map_get(&search->flag_users, key_in(target, flags)) + 1;
    map_put(&search->flag_users, key_in(target, flags), users);
    if (flags == target->flags)
        return;
    target->has_mixed_flags |= target->flags != 0;
    const bool is_better = target->system == SYSTEM_CMAKE
                               ? strlen(flags_text(search, flags)) < strlen(flags_text(search, target->flags))
                               : users > map_get(&search->flag_users, key_in(target, target->flags));
    if (!target->flags || is_better)
        target->flags = flags;
}

static void describe_target(struct search *search, struct target *target, const struct state_entry *unit)
{
    const char *flags = flags_text(search, unit->compile.flags);
    target->has_pch |=
        strstr(unit->trace, "cmake_pch.") || strstr(flags, "-include-pch") || strstr(flags, " /Yu");
    if (unit->compile.tool && unit->compile.tool != search->last_tool) {
        search->last_tool = unit->compile.tool;
        search->is_gcc = database_is_gcc(search->database, search->last_tool, search->arena);
    }
    target->is_gcc |= unit->compile.tool && search->is_gcc;
    if (!has_language_of(search, target, unit))
        target->may_have_other_languages = true;
    else if (unit->compile.flags)
        choose_flags(search, target, unit->compile.flags);
}

/* CMake's Makefiles have a line such as `OBJECT_OPTIONS = ...` for what a source adds to its target's flags.
 */
static bool has_own_makefile_flags(struct search *search, const struct state_entry *unit)
{
    const char *directory_end = strstr(unit->trace, ".dir/");
    if (!directory_end || search->database->reads_no_files)
        return false;
    const char *path =
        arena_format(search->arena, "%s/%.*s.dir/flags.make", search->database->layout.roots.build,
                     (int)(directory_end - unit->trace), unit->trace);
    struct error missing; /* Other generators write none. */
    if (!text_same(path, search->makefile_path)) {
        search->makefile_path = path;
        search->makefile.count = 0;
        (void)file_read(path, 0, &search->makefile, &missing);
    }
    return strstr(buffer_text(&search->makefile),
                  arena_format(search->arena, "%.*s.o_", (int)path_stem(unit->trace).length, unit->trace)) !=
           NULL;
}

/* With several configurations a source has a unit in each, and only one of those has the chosen flags. */
static void exempt_sources_with_own_flags(struct search *search)
{
    const struct state_entry *end = VECTOR_END(&search->state);
    for (const struct state_entry *unit = search->state.items; unit < end; unit++) {
        const struct target *target = target_of(search, unit);
        if (unit->compile.flags == target->flags && !has_own_makefile_flags(search, unit))
            map_put(&search->known_sources, key_in(target, unit->source_id), SOURCE_WITH_FLAGS);
    }
    for (const struct state_entry *unit = search->state.items; unit < end; unit++) {
        struct target *target = target_of(search, unit);
        if (target->system != SYSTEM_CMAKE || !unit->source || !has_language_of(search, target, unit) ||
            map_get(&search->known_sources, key_in(target, unit->source_id)))
            continue;
        VECTOR_PUSH(&target->exempt_sources, unit->source);
        map_put(&search->known_sources, key_in(target, unit->source_id), SOURCE_EXEMPT);
    }
}

/* Keeps the compiles of the selected targets, whether the selection has them or not. */
static void load_state(struct search *search, const struct selection *selection)
{
    const int64_t when = selection->source == ENTRIES_OF_STATE ? selection->when : BUILD_NOW;
    const struct state_entries all =
        database_entries(search->database, ENTRIES_OF_STATE, when, search->arena);
    for (const struct state_entry *unit = all.items; unit < VECTOR_END(&all); unit++)
        if ((unit_status_counts(unit->status) || unit_status_is_gap(unit->status)) &&
            !text_ends(unit->trace, LINK_TRACE_EXTENSION) && target_of(search, unit))
            VECTOR_PUSH(&search->state, *unit);
}

static void add_units(struct search *search, const struct selection *selection)
{
    for (const struct state_entry *unit = selection->units.items; unit < VECTOR_END(&selection->units);
         unit++)
        if (!target_of(search, unit))
            add_target(search, unit);
    load_state(search, selection);
    for (const struct state_entry *unit = search->state.items; unit < VECTOR_END(&search->state); unit++)
        target_of(search, unit)->is_c &= !is_cxx(search, unit);
    for (const struct state_entry *unit = search->state.items; unit < VECTOR_END(&search->state); unit++)
        describe_target(search, target_of(search, unit), unit);
    exempt_sources_with_own_flags(search);
    for (uint32_t position = 0; position < selection->units.count; position++) {
        const struct state_entry *unit = &selection->units.items[position];
        struct target *target = target_of(search, unit);
        const bool has_flags =
            target->system == SYSTEM_CMAKE
                ? map_get(&search->known_sources, key_in(target, unit->source_id)) != SOURCE_EXEMPT
                : unit->compile.flags == target->flags;
        struct ids *list =
            has_flags && has_language_of(search, target, unit) ? &target->units : &target->other_units;
        VECTOR_PUSH(list, position);
    }
}

/* CMake names a program's rule after its kind, and its objects after the target. */
static void find_programs(const struct search *search, const struct steps *steps,
                          const struct state_entries *units)
{
    bool *is_needed = memory_zeroed(steps->node_count, sizeof *is_needed);
    for (size_t i = 0; i < steps->node_count; i++) {
        const struct step_node *node = &steps->nodes[i];
        if (text_same(node->rule, "phony") && !strstr(node->output, order_prefix))
            continue;
        for (uint32_t j = 0; j < node->input_count; j++)
            if (step_input(steps, node, j) != NO_INDEX)
                is_needed[step_input(steps, node, j)] = true;
    }
    for (size_t i = 0; i < steps->node_count; i++) {
        const struct step_node *node = &steps->nodes[i];
        const uint32_t object = node->input_count ? step_input(steps, node, 0) : NO_INDEX;
        if (is_needed[i] || object == NO_INDEX || steps->nodes[object].unit == NO_INDEX ||
            !strstr(node->rule, "_EXECUTABLE_LINKER_"))
            continue;
        const struct state_entry *unit = &units->items[steps->nodes[object].unit];
        if (unit->target && strstr(node->rule, unit->target))
            target_of(search, unit)->is_program = true;
    }
    free(is_needed);
}

static void find_leaves(const struct search *search, const struct steps *steps)
{
    for (size_t i = 0; i < steps->node_count; i++) {
        const struct step_node *node = &steps->nodes[i];
        const uint32_t position =
            text_starts(node->output, order_prefix)
                ? index_get(&search->targets_by_name, digest_text(node->output + strlen(order_prefix)))
                : NO_INDEX;
        bool waits = false;
        for (uint32_t j = 0; j < node->input_count && position != NO_INDEX; j++)
            waits |= step_input(steps, node, j) != NO_INDEX;
        if (position != NO_INDEX)
            search->targets->items[position].is_leaf = !waits;
    }
}

/* Position independence and visibility do not matter in a static library. */
static uint64_t digest_code_flags(const char *flags)
{
    uint64_t digest = 0;
    for (const char *flag = flags; (flag = strstr(flag, " -")); flag++)
        if (flag[2] && strchr("Ogmfs", flag[2]) && !text_starts(flag, " -fPI") &&
            !text_starts(flag, " -fvisibility"))
            digest += digest_of(flag, strcspn(flag + 1, " ") + 1, 0).low;
    return digest;
}

static void find_libraries(struct search *search, const struct steps *steps,
                           const struct state_entries *units)
{
    for (const struct step_node *node = steps->nodes; node && node < steps->nodes + steps->node_count;
         node++) {
        const uint32_t object = node->input_count ? step_input(steps, node, 0) : NO_INDEX;
        if (object == NO_INDEX || steps->nodes[object].unit == NO_INDEX || !node->rule)
            continue;
        const struct state_entry *unit = &units->items[steps->nodes[object].unit];
        if (!unit->target ||
            !strstr(node->rule, arena_format(search->arena, "_LIBRARY_LINKER__%s_", unit->target)))
            continue;
        struct target *target = target_of(search, unit);
        target->library = strstr(node->rule, "_STATIC_LIBRARY_LINKER_")   ? LIBRARY_STATIC
                          : strstr(node->rule, "_SHARED_LIBRARY_LINKER_") ? LIBRARY_SHARED
                                                                          : LIBRARY_NONE;
        target->code_flags = digest_code_flags(flags_text(search, target->flags));
    }
}

static int compare_names(const void *left, const void *right)
{
    const struct target *a = left;
    const struct target *b = right;
    return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

struct targets targets_load(const struct selection *selection, const struct steps *steps, struct arena *arena)
{
    struct targets targets = {0};
    struct search search = {&targets, .database = selection->database, .arena = arena};
    add_units(&search, selection);
    find_programs(&search, steps, &selection->units);
    find_leaves(&search, steps);
    find_libraries(&search, steps, &selection->units);
    free(search.state.items);
    free(search.makefile.items);
    free((void *)search.flags.items);
    map_release(&search.flag_users);
    map_release(&search.known_sources);
    map_release(&search.targets_by_name);
    VECTOR_SORT(&targets, compare_names);
    return targets;
}

void targets_release(struct targets *targets)
{
    for (size_t i = 0; i < targets->count; i++) {
        free(targets->items[i].units.items);
        free(targets->items[i].other_units.items);
        free((void *)targets->items[i].exempt_sources.items);
    }
    free(targets->items);
}
