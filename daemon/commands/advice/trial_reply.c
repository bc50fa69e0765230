/* The reply to `try`: the edits, and the compiles that test them. */
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/advice/trial_commands.h"

/* A job is one compile for the client to run. */
struct job_list {
    const struct trial *trial;
    struct trial_commands commands;
    struct arena *arena;
    cJSON *jobs;
    struct strings directories; /* Those that the commands name, and all above them. */
    struct map seen_directories;
    const char *doubt;
    bool edits_pch;
};

/* Which precompiled headers are replaced by their source text. */
enum as_text { TEXT_OF_EDITED, TEXT_OF_ALL };

static void add_text(cJSON *array, const char *text)
{
    cJSON_AddItemToArray(array, cJSON_CreateString(text));
}

static const struct precompiled_header *find_header(const struct job_list *list, const char *path,
                                                    enum as_text which)
{
    for (size_t i = 0; i < list->commands.headers.count; i++) {
        const struct precompiled_header *header = &list->commands.headers.items[i];
        if ((header->is_edited || which == TEXT_OF_ALL) &&
            (text_ends(path, header->output) || text_ends(header->output, path)))
            return header;
    }
    return NULL;
}

/* If the words at `at` bring in a precompiled header that must be replaced, adds what reads its text instead,
 * and returns how many they are. */
static size_t replace_header(const struct job_list *list, const struct strings *words, size_t at,
                             enum as_text which, cJSON *arguments)
{
    const size_t stride = text_same(words->items[at], "-Xclang") ? 2 : 1;
    if (at + 2 * stride > words->count)
        return 0;
    const char *option = words->items[at + stride - 1];
    const char *value = words->items[at + 2 * stride - 1];
    const struct precompiled_header *header = NULL;
    if (text_same(option, "-include-pch")) {
        header = find_header(list, value, which);
    } else if (text_same(option, "-include") && stride == 1) {
        /* The driver takes FILE.pch or FILE.gch for FILE, which -Xclang avoids. */
        header = find_header(list, arena_format(list->arena, "%s.pch", value), which);
        header = header ? header : find_header(list, arena_format(list->arena, "%s.gch", value), which);
    }
    if (!header)
        return 0;
    /* For GCC, CMake precompiles an empty source with this -include. For clang, it uses -Xclang and includes
     * the header's source as well. */
    const bool names_text = text_same(option, "-include") && *value == '/' && file_exists(value);
    const char *const *added = ANY_OF("-Xclang", "-include", "-Xclang", names_text ? value : header->source);
    for (; stride == 1 && *added; added++)
        add_text(arguments, *added);
    return 2 * stride;
}

/* Returns whether a precompiled header was replaced. */
static bool add_arguments(const struct job_list *list, const struct strings *words, enum as_text which,
                          cJSON *arguments)
{
    bool has_replaced = false;
    for (size_t at = 0; at < words->count;) {
        const size_t replaced = replace_header(list, words, at, which, arguments);
        if (!replaced)
            add_text(arguments, words->items[at]);
        has_replaced |= replaced > 0;
        at += replaced ? replaced : 1;
    }
    return has_replaced;
}

static void add_directories(struct job_list *list, const char *cwd, const char *word)
{
    struct arena *arena = list->arena;
    const char *spelled = *word != '-'              ? word
                          : text_starts(word, "-I") ? word + strlen("-I")
                                                    : strchrnul(word, '/');
    for (const char *directory = path_tidy(arena, path_join(arena, cwd, spelled));
         strlen(directory) > 1 && !map_get(&list->seen_directories, digest_text(directory));
         directory = path_parent(arena, directory)) {
        map_put(&list->seen_directories, digest_text(directory), 1);
        VECTOR_PUSH(&list->directories, directory);
    }
}

/* A unit that has to parse its precompiled header's text shows whether it compiles, but not what it saves.
 * And what that header's own compile saves, its users may have to pay. */
static cJSON *add_job(struct job_list *list, const struct trial_command *command, const char *name,
                      double weight)
{
    cJSON *job = cJSON_CreateObject();
    cJSON *environment = cJSON_AddArrayToObject(job, "environment");
    const bool parses_pch =
        add_arguments(list, &command->arguments, TEXT_OF_EDITED, cJSON_AddArrayToObject(job, "arguments"));
    if (!add_arguments(list, &command->arguments, TEXT_OF_ALL,
                       cJSON_AddArrayToObject(job, "arguments_without_pch")))
        cJSON_DeleteItemFromObjectCaseSensitive(job, "arguments_without_pch");
    for (size_t i = 0; i < command->environment.count; i++)
        add_text(environment, command->environment.items[i]);
    list->edits_pch |= parses_pch;
    cJSON_AddStringToObject(job, "unit", name);
    cJSON_AddStringToObject(job, "directory", command->directory);
    cJSON_AddNumberToObject(job, "weight", parses_pch || command->makes_pch ? 0 : weight);
    cJSON_AddBoolToObject(job, "makes_pch", command->makes_pch);
    cJSON_AddItemToArray(list->jobs, job);
    for (size_t i = 1; i < command->arguments.count; i++)
        add_directories(list, command->directory, command->arguments.items[i]);
    if (command->makes_module && list->commands.has_importers)
        list->doubt =
            arena_format(list->arena, "%s is a module interface, and its importers were not compiled", name);
    return job;
}

static bool add_sampled_jobs(struct job_list *list, struct error *err)
{
    const struct trial *trial = list->trial;
    for (size_t i = 0; i < trial->units.count; i++) {
        const struct trial_unit *unit = &trial->units.items[i];
        const struct trial_command *command = &list->commands.sampled[i];
        if (!unit->is_sampled)
            continue;
        if (!command->source)
            return error_set(err, ERROR_MISSING, "the compile database has no command for '%s'",
                             unit->entry->name);
        if (command->problem)
            return error_set(err, ERROR_BAD_INPUT, "will not run the command for '%s': %s", unit->entry->name,
                             command->problem);
        add_job(list, command, unit->entry->name, unit->weight);
    }
    return true;
}

static void add_unknown_jobs(struct job_list *list)
{
    const struct trial_commands *found = &list->commands;
    if (found->unknown_count && found->unknown_count + list->trial->units.count > list->trial->most_units) {
        list->doubt = arena_format(
            list->arena, "%s with unknown or outdated dependencies may be affected; --sample 0 compiles all",
            format_plural((int64_t)found->unknown_count, "unit").text);
        return;
    }
    for (size_t i = 0; i < found->unknown.count; i++) {
        const struct trial_command *command = &found->unknown.items[i];
        if (command->problem)
            list->doubt = arena_format(list->arena, "%s may be affected, and its command was not run: %s",
                                       command->source, command->problem);
        else
            cJSON_AddTrueToObject(add_job(list, command, command->source, 0), "may_be_unaffected");
    }
}

/* An overlay matches paths as text, and a symbolic link above an -I directory gives the file another. */
static void add_aliases(const struct job_list *list, const char *path, cJSON *aliases)
{
    for (size_t i = 0; i < list->directories.count; i++) {
        const char *directory = list->directories.items[i];
        const char *real = path_resolve(list->arena, directory);
        const char *rest = text_same(real, directory) ? NULL : path_below(real, path);
        if (rest)
            add_text(aliases, *rest ? path_join(list->arena, directory, rest) : directory);
    }
}

static cJSON *describe_edits(const struct job_list *list)
{
    const struct trial *trial = list->trial;
    cJSON *edits = cJSON_CreateArray();
    for (const struct trial_edit *edit = trial->edits.items; edit < VECTOR_END(&trial->edits); edit++) {
        cJSON *item = cJSON_CreateObject();
        cJSON_AddStringToObject(
            item, "file",
            key_shown(edit->include.key, trial->selection->database->layout.build_prefix, list->arena));
        cJSON_AddStringToObject(item, "path", edit->path);
        cJSON_AddNumberToObject(item, "line", edit->include.line);
        cJSON_AddStringToObject(item, "include", edit->include.spelling);
        if (edit->include.replacement)
            cJSON_AddStringToObject(item, "replacement", edit->include.replacement);
        add_aliases(list, edit->path, cJSON_AddArrayToObject(item, "aliases"));
        cJSON_AddItemToArray(edits, item);
    }
    return edits;
}

bool trial_reply(const struct trial *trial, struct reply *reply, struct error *err)
{
    struct job_list list = {.trial = trial, .arena = trial->arena};
    if (!trial_commands_find(trial, &list.commands, err))
        return false;
    list.jobs = cJSON_CreateArray();
    const bool ok = add_sampled_jobs(&list, err);
    if (list.commands.unselected_count)
        list.doubt = arena_format(list.arena, "the selection leaves out %s that would be affected",
                                  format_plural((int64_t)list.commands.unselected_count, "unit").text);
    else if (trial->units.count > trial->most_units)
        list.doubt = "only a sample was compiled; --sample 0 compiles all";
    else
        add_unknown_jobs(&list);
    reply_fact_json(reply, "jobs", list.jobs);
    reply_fact_json(reply, "edits", describe_edits(&list));
    reply_fact(reply, "doubt", cell_text(list.doubt));
    reply_fact_json(reply, "edits_pch", cJSON_CreateBool(list.edits_pch));
    free((void *)list.directories.items);
    map_release(&list.seen_directories);
    return ok;
}
