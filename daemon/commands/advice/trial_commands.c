#include "commands/advice/trial_commands.h"

#include "buildtally/file.h"
#include "commands/advice/dependencies.h"
#include "formats/build_tree.h"
#include "formats/command/replay.h"
#include "formats/command/response_file.h"
#include "ingest/project/compile_commands.h"

/* What the stored dependencies say of a unit. */
enum reach { REACH_UNKNOWN, REACH_NONE, REACH_EDITED };

struct search {
    const struct trial *trial;
    const struct roots *roots;
    struct arena *arena;
    struct map sampled_by_trace; /* Positions in the trial's units. */
    struct map reach_by_trace;
    struct trial_commands found;
    bool lacks_response_file;
};

/* The word, with a path in it changed to where that directory is now. The build directory mostly lies in the
 * sources, so it is tried first. */
static const char *moved(const struct search *search, const char *word)
{
    const struct roots *roots = search->roots;
    const char *const olds[] = {roots->origin, roots->source};
    const char *const news[] = {roots->build, roots->checkout};
    const char *path = strchrnul(word, '/');
    for (size_t i = 0; i < COUNT_OF(olds); i++) {
        const char *rest = olds[i] && news[i] ? path_below(olds[i], path) : NULL;
        if (rest)
            return arena_format(search->arena, "%.*s%s%s%s", (int)(path - word), word, news[i],
                                *rest ? "/" : "", rest);
    }
    return arena_string(search->arena, word);
}

static struct strings all_moved(const struct search *search, const struct strings *words)
{
    struct strings copy = {arena_alloc(search->arena, words->count, sizeof *copy.items), words->count,
                           words->count};
    for (size_t i = 0; i < words->count; i++)
        copy.items[i] = moved(search, words->items[i]);
    return copy;
}

static bool mentions(const struct strings *words, const char *const *parts)
{
    for (size_t i = 1; i < words->count; i++)
        for (const char *const *part = parts; *part; part++)
            if (strstr(words->items[i], *part))
                return true;
    return false;
}

static bool makes_pch(const struct compile_command *command)
{
    return text_ends_any(command->output, ANY_OF(".pch", ".gch"));
}

static struct trial_command keep_command(struct search *search, const struct compile_command *command)
{
    struct trial_command kept = {.directory = moved(search, command->directory),
                                 .source = moved(search, command->source),
                                 .environment = all_moved(search, &command->environment),
                                 .makes_pch = makes_pch(command)};
    struct compile_command here = *command;
    struct error err = {0};
    here.directory = kept.directory;
    here.arguments = all_moved(search, &command->arguments);
    /* The other words move below, together with those that come out of response files. */
    for (size_t i = 0; i < here.arguments.count; i++)
        if (!response_file_is_named(here.arguments.items[i]))
            here.arguments.items[i] = command->arguments.items[i];
    if (!replay_arguments(&here, &kept.arguments, search->arena, &err))
        kept.problem = arena_string(search->arena, err.message);
    search->lacks_response_file |= err.code == ERROR_MISSING;
    kept.arguments = all_moved(search, &kept.arguments);
    kept.makes_module = mentions(
        &kept.arguments, ANY_OF("c++-module", "--precompile", ".cppm", ".ixx", ".ccm", ".cxxm", ".c++m"));
    return kept;
}

static struct digest trace_key(const struct search *search, const struct compile_command *command)
{
    struct arena scratch = {0};
    const char *path = path_resolve(&scratch, path_join(&scratch, command->directory, command->trace));
    const struct digest key = digest_optional_text(path_below(search->roots->origin, path));
    arena_release(&scratch);
    return key;
}

static void take_command(void *context, const struct compile_command *command)
{
    struct search *search = context;
    struct trial_commands *found = &search->found;
    const struct digest key = trace_key(search, command);
    const uint32_t position = index_get(&search->sampled_by_trace, key);
    const enum reach reach = map_get(&search->reach_by_trace, key);
    found->has_importers |=
        mentions(&command->arguments, ANY_OF("-fmodule-file", "-fprebuilt-module-path", ".modmap"));
    if (makes_pch(command))
        VECTOR_PUSH(&found->headers,
                    (struct precompiled_header){arena_string(search->arena, command->output),
                                                moved(search, command->source), reach != REACH_NONE});
    if (position != NO_INDEX && !found->sampled[position].source)
        found->sampled[position] = keep_command(search, command);
    else if (position == NO_INDEX &&
             (reach == REACH_UNKNOWN || (reach == REACH_NONE && search->trial->has_old_dependencies)) &&
             found->unknown_count++ < search->trial->most_units)
        VECTOR_PUSH(&found->unknown, keep_command(search, command));
}

/* Among all units, as --in may have left out some that an edit reaches. Returns how many it reaches. */
static size_t find_reach(struct search *search)
{
    const struct trial *trial = search->trial;
    struct store *store = trial->selection->database->store;
    const struct state_entries all =
        store_entries(store, trial->selection->source, trial->selection->when, search->arena);
    size_t reached = 0;
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].compile.inputs)
            map_put(&search->reach_by_trace, digest_text(all.items[i].trace), REACH_NONE);
    for (size_t i = 0; i < trial->edits.count; i++) {
        const struct state_entries users =
            dependencies_users(store, &all, trial->edits.items[i].include.file, search->arena);
        for (size_t j = 0; j < users.count; j++) {
            const struct digest key = digest_text(users.items[j].trace);
            reached += map_get(&search->reach_by_trace, key) != REACH_EDITED;
            map_put(&search->reach_by_trace, key, REACH_EDITED);
        }
    }
    return reached;
}

static bool read_commands(struct search *search, bool asks_ninja, struct error *err)
{
    int64_t written_us = 0;
    search->found = (struct trial_commands){
        .sampled = arena_alloc(search->arena, search->trial->units.count, sizeof *search->found.sampled)};
    const bool ok = (asks_ninja ? compile_commands_visit_ninja : compile_commands_visit)(
        search->roots->build, search->trial->environment, take_command, search, &written_us, err);
    arena_adopt(search->arena, search->found.unknown.items);
    arena_adopt(search->arena, search->found.headers.items);
    return ok || error_wrap(err, "trying a line needs the compile commands");
}

bool trial_commands_find(const struct trial *trial, struct trial_commands *found, struct error *err)
{
    struct search search = {
        .trial = trial, .roots = &trial->selection->database->layout.roots, .arena = trial->arena};
    for (size_t i = 0; i < trial->units.count; i++)
        if (trial->units.items[i].is_sampled)
            index_put(&search.sampled_by_trace, digest_text(trial->units.items[i].entry->trace), i);
    const size_t reached = find_reach(&search);
    bool ok = read_commands(&search, false, err);
    if (ok && search.lacks_response_file &&
        file_exists(path_join(search.arena, search.roots->build, NINJA_MANIFEST)))
        ok = read_commands(&search, true, err);
    *found = search.found;
    found->unselected_count = reached > trial->units.count ? reached - trial->units.count : 0;
    map_release(&search.sampled_by_trace);
    map_release(&search.reach_by_trace);
    return ok;
}
