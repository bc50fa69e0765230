#include "commands/advice/trial_commands.h"

#include "buildtally/file.h"
#include "commands/advice/dependencies.h"
#include "formats/build_tree.h"
#include "formats/command/call_outputs.h"
#include "formats/command/replay.h"
#include "formats/command/response_file.h"
#include "ingest/project/compile_commands.h"
#include "store/commands.h"

/* What the stored dependencies say of a unit. */
enum reach { REACH_UNKNOWN, REACH_NONE, REACH_EDITED };

struct search {
    const struct trial *trial;
    const struct roots *roots;
    struct arena *arena;
    struct map sampled_by_key; /* Positions in the trial's units. */
    struct map reach_by_key;
    struct map seen; /* A unit may have both a recorded command and a listed one. */
    struct trial_commands found;
    bool lacks_response_file;
    bool edits_gch; /* GCC does not list what a precompiled header holds among the inputs of its users. */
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

/* Sources that are compiled and linked at once share their output. */
static struct digest output_key(const char *output, const char *source)
{
    return digest_of(output, strlen(output),
                     build_tree_is_object(output) || !source ? 0 : digest_text(path_base(source)).low);
}

/* History of format 1 knows only a unit's trace. */
static struct digest entry_key(const struct state_entry *entry)
{
    return entry->output ? output_key(entry->output, entry->source) : digest_text(entry->trace);
}

static const char *located(const struct search *search, const struct compile_command *command,
                           const char *file, struct arena *arena)
{
    const char *path = path_resolve(arena, path_join(arena, command->directory, file));
    const char *inside = path_below(search->roots->origin, path);
    return inside ? inside : path;
}

static struct digest command_key(const struct search *search, const struct compile_command *command)
{
    struct arena scratch = {0};
    const struct digest by_trace = digest_text(located(search, command, command->trace, &scratch));
    const struct digest by_output =
        output_key(located(search, command, command->output, &scratch), command->source);
    arena_release(&scratch);
    return map_get(&search->sampled_by_key, by_trace) || map_get(&search->reach_by_key, by_trace) ? by_trace
                                                                                                  : by_output;
}

static void take_command(void *context, const struct compile_command *command)
{
    struct search *search = context;
    struct trial_commands *found = &search->found;
    const struct digest key = command_key(search, command);
    if (map_get(&search->seen, key))
        return;
    map_put(&search->seen, key, 1);
    const uint32_t position = index_get(&search->sampled_by_key, key);
    const enum reach reach = map_get(&search->reach_by_key, key);
    found->has_importers |=
        mentions(&command->arguments, ANY_OF("-fmodule-file", "-fprebuilt-module-path", ".modmap"));
    const bool may_lack_dependencies = search->trial->has_old_dependencies || search->edits_gch;
    if (makes_pch(command))
        VECTOR_PUSH(&found->headers,
                    (struct precompiled_header){arena_string(search->arena, command->output),
                                                moved(search, command->source), reach != REACH_NONE});
    if (position != NO_INDEX && !found->sampled[position].source)
        found->sampled[position] = keep_command(search, command);
    else if (position == NO_INDEX &&
             (reach == REACH_UNKNOWN || (reach == REACH_NONE && may_lack_dependencies)) &&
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
            map_put(&search->reach_by_key, entry_key(&all.items[i]), REACH_NONE);
    for (size_t i = 0; i < trial->edits.count; i++) {
        const struct state_entries users =
            dependencies_users(store, &all, trial->edits.items[i].include.file, search->arena);
        for (size_t j = 0; j < users.count; j++) {
            const struct digest key = entry_key(&users.items[j]);
            reached += map_get(&search->reach_by_key, key) != REACH_EDITED;
            map_put(&search->reach_by_key, key, REACH_EDITED);
            search->edits_gch |= users.items[j].output && strstr(users.items[j].output, ".gch");
        }
    }
    return reached;
}

static void take_recorded(void *context, const struct stored_command *stored)
{
    struct arena arena = {0};
    struct compile_command command;
    if (call_outputs_compile(stored->directory, stored->source, stored->arguments, &command, &arena))
        take_command(context, &command);
    arena_release(&arena);
}

/* A tree that has no list is no failure if another tree or a record has given commands. */
static bool visit_trees(struct search *search, bool asks_ninja, struct error *err)
{
    const char *inner = search->trial->selection->database->layout.inner_trees;
    char *rest = arena_string(search->arena, inner ? inner : "");
    int64_t written_us = 0;
    bool ok = true;
    for (const char *folder = ""; folder && (ok || err->code == ERROR_MISSING);
         folder = text_next_line(&rest))
        ok = (asks_ninja ? compile_commands_visit_ninja : compile_commands_visit)(
            *folder ? path_join(search->arena, search->roots->build, folder) : search->roots->build,
            search->trial->environment, take_command, search, &written_us, err);
    if (!ok && (err->code != ERROR_MISSING || !search->seen.count))
        return false;
    *err = (struct error){0};
    return true;
}

static bool read_commands(struct search *search, bool asks_ninja, struct error *err)
{
    map_clear(&search->seen);
    search->found = (struct trial_commands){
        .sampled = arena_alloc(search->arena, search->trial->units.count, sizeof *search->found.sampled)};
    store_visit_commands(search->trial->selection->database->store, take_recorded, search);
    const bool ok = visit_trees(search, asks_ninja, err);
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
            index_put(&search.sampled_by_key, entry_key(trial->units.items[i].entry), i);
    const size_t reached = find_reach(&search);
    bool ok = read_commands(&search, false, err);
    if (ok && search.lacks_response_file &&
        file_exists(path_join(search.arena, search.roots->build, NINJA_MANIFEST)))
        ok = read_commands(&search, true, err);
    *found = search.found;
    found->unselected_count = reached > trial->units.count ? reached - trial->units.count : 0;
    map_release(&search.sampled_by_key);
    map_release(&search.reach_by_key);
    map_release(&search.seen);
    return ok;
}
