/* The commands that `try` runs: those of the compile database, made to write nothing in the project. */
#include "buildtally/file.h"
#include "project/command_line.h"
#include "project/plan.h"
#include "query/advice/dependencies.h"
#include "query/advice/trial.h"

/* A precompiled header that holds the file, and so cannot be used once the line is gone. */
struct spoilt_pch {
    const char *output, *source;
};

struct kept_command {
    const char *directory, *source;
    struct strings words;
};

struct job_list {
    const struct trial *trial;
    const struct roots *roots;
    struct arena *arena;
    struct map sampled_by_trace; /* Positions in the trial's units, from 1. */
    struct map spoilt_traces;
    struct kept_command *kept; /* By that position. */
    VECTOR(struct spoilt_pch) spoilt;
};

/* For a directory that was moved. The build directory mostly lies in the sources, so it is tried first. */
static const char *moved(const struct job_list *list, const char *word)
{
    const struct roots *roots = list->roots;
    const char *const olds[] = {roots->origin, roots->source};
    const char *const news[] = {roots->build, roots->checkout};
    const char *path = strchrnul(word, '/');
    for (size_t i = 0; i < COUNT_OF(olds); i++) {
        const char *rest = olds[i] && news[i] ? path_below(olds[i], path) : NULL;
        if (rest)
            return arena_format(list->arena, "%.*s%s%s%s", (int)(path - word), word, news[i],
                                *rest ? "/" : "", rest);
    }
    return arena_string(list->arena, word);
}

/* A response file may name outputs too, so its words take its place. */
static void keep_word(const struct job_list *list, struct kept_command *kept, const char *word)
{
    struct buffer text = {0};
    struct error ignored; /* The compiler will say so. */
    if (*word == '@' &&
        file_read(path_join(list->arena, kept->directory, moved(list, word + 1)), 0, &text, &ignored))
        command_line_split(buffer_text(&text), false, list->arena, &kept->words);
    else
        VECTOR_PUSH(&kept->words, moved(list, word));
    free(text.items);
}

static void take_command(void *context, const struct compile_command *command)
{
    struct job_list *list = context;
    struct arena scratch = {0};
    const char *trace = path_below(
        list->roots->origin, path_resolve(&scratch, path_join(&scratch, command->directory, command->trace)));
    const struct digest key = digest_optional_text(trace);
    const uint32_t position = map_get(&list->sampled_by_trace, key);
    arena_release(&scratch);
    if (map_get(&list->spoilt_traces, key))
        VECTOR_PUSH(&list->spoilt, (struct spoilt_pch){arena_string(list->arena, command->output),
                                                       moved(list, command->source)});
    if (!position || list->kept[position - 1].source)
        return;
    struct kept_command *kept = &list->kept[position - 1];
    *kept = (struct kept_command){.directory = moved(list, command->directory),
                                  .source = moved(list, command->source)};
    for (size_t i = 0; i < command->flag_words.count; i++)
        keep_word(list, kept, command->flag_words.items[i]);
    arena_adopt(list->arena, (void *)kept->words.items);
}

/* Among all units, as --in may have selected a precompiled header's users without it. */
static void find_spoilt_traces(struct job_list *list)
{
    const struct selection *selection = list->trial->selection;
    struct store *store = selection->database->store;
    const struct members all = store_members(store, selection->source, selection->when, list->arena);
    const struct members users = dependencies_users(store, &all, list->trial->file, list->arena);
    for (size_t i = 0; i < users.count; i++)
        if (users.items[i].compile.kind == COMPILE_FRONT_ONLY)
            map_put(&list->spoilt_traces, digest_text(users.items[i].trace), 1);
}

static const struct spoilt_pch *find_spoilt(const struct job_list *list, const char *path)
{
    for (size_t i = 0; path && i < list->spoilt.count; i++)
        if (text_ends(path, list->spoilt.items[i].output) || text_ends(list->spoilt.items[i].output, path))
            return &list->spoilt.items[i];
    return NULL;
}

/* How many words belong to an option that writes a file anywhere but beside the object. */
static size_t writing_words(const char *word)
{
    static const char *const joined[] = {"-fproc-stat-report",
                                         "-save-temps",
                                         "--save-temps",
                                         "-save-stats",
                                         "-fmodule-output",
                                         "-foptimization-record-file",
                                         "-fmodules-cache-path",
                                         "-fcrash-diagnostics",
                                         "-fthin-link-bitcode",
                                         "-stats-file",
                                         "-fcodegen-data-generate",
                                         "-dumpdir="};
    static const char *const separate[] = {"--serialize-diagnostics",
                                           "-serialize-diagnostics",
                                           "-dependency-file",
                                           "-header-include-file",
                                           "-gen-cdb-fragment-path",
                                           "-dumpdir",
                                           "-o",
                                           "-MF",
                                           "-MJ",
                                           NULL};
    for (size_t i = 0; i < COUNT_OF(joined); i++)
        if (text_starts(word, joined[i]))
            return 1;
    return text_is_any(word, separate) ? 2 : 0;
}

static void add_text(cJSON *array, const char *text)
{
    cJSON_AddItemToArray(array, cJSON_CreateString(text));
}

/* Adds the option at `at`, which may come after -Xclang, and returns how many words it took. CMake includes
 * a precompiled header's source as well as naming the header, and Meson does not. */
static size_t add_option(const struct job_list *list, const struct strings *words, size_t at,
                         cJSON *arguments, bool *parses_pch)
{
    const size_t stride = text_same(words->items[at], "-Xclang") && at + 1 < words->count ? 2 : 1;
    const char *option = words->items[at + stride - 1];
    const char *value = at + 2 * stride <= words->count ? words->items[at + 2 * stride - 1] : NULL;
    const struct spoilt_pch *spoilt = text_same(option, "-include-pch") ? find_spoilt(list, value) : NULL;
    *parses_pch |= spoilt != NULL;
    if (spoilt && stride == 1) {
        add_text(arguments, "-include");
        add_text(arguments, spoilt->source);
    }
    const size_t dropped = spoilt ? 2 : writing_words(option);
    for (size_t i = 0; !dropped && i < stride; i++)
        add_text(arguments, words->items[at + i]);
    return stride * (dropped ? dropped : 1);
}

/* An overlay matches paths as text, and a symbolic link above an -I directory gives the file another. */
static void add_aliases(const struct job_list *list, const struct kept_command *kept, const char *word,
                        struct map *seen, cJSON *aliases)
{
    struct arena *arena = list->arena;
    const char *spelled = *word != '-'              ? word
                          : text_starts(word, "-I") ? word + strlen("-I")
                                                    : strchrnul(word, '/');
    for (const char *folder = path_tidy(arena, path_join(arena, kept->directory, spelled));
         strlen(folder) > 1 && !map_get(seen, digest_text(folder)); folder = path_parent(arena, folder)) {
        map_put(seen, digest_text(folder), 1);
        const char *real = path_resolve(arena, folder);
        const char *rest = text_same(real, folder) ? NULL : path_below(real, list->trial->path);
        if (rest)
            add_text(aliases, *rest ? path_join(arena, folder, rest) : folder);
    }
}

/* A unit that has to parse its precompiled header's text shows whether it compiles, but not what it saves. */
static cJSON *make_job(const struct job_list *list, const struct trial_unit *unit,
                       const struct kept_command *kept)
{
    cJSON *job = cJSON_CreateObject();
    cJSON *arguments = cJSON_AddArrayToObject(job, "arguments");
    bool parses_pch = false;
    for (size_t at = 0; at < kept->words.count;)
        at += add_option(list, &kept->words, at, arguments, &parses_pch);
    add_text(arguments, kept->source);
    cJSON_AddStringToObject(job, "unit", unit->member->name);
    cJSON_AddStringToObject(job, "directory", kept->directory);
    cJSON_AddNumberToObject(job, "weight", parses_pch ? 0 : unit->weight);
    return job;
}

static bool add_jobs(const struct job_list *list)
{
    const struct trial *trial = list->trial;
    cJSON *jobs = cJSON_CreateArray();
    cJSON *aliases = cJSON_CreateArray();
    struct map seen = {0};
    const char *missing = NULL;
    for (size_t i = 0; i < trial->units.count; i++) {
        const struct kept_command *kept = &list->kept[i];
        missing =
            trial->units.items[i].is_sampled && !kept->source ? trial->units.items[i].member->name : missing;
        if (!kept->source)
            continue;
        cJSON_AddItemToArray(jobs, make_job(list, &trial->units.items[i], kept));
        add_aliases(list, kept, kept->source, &seen, aliases);
        for (size_t j = 1; j < kept->words.count; j++)
            add_aliases(list, kept, kept->words.items[j], &seen, aliases);
    }
    map_release(&seen);
    reply_fact_json(trial->query->reply, "jobs", jobs);
    reply_fact_json(trial->query->reply, "aliases", aliases);
    return !missing || error_set(trial->query->err, ERROR_MISSING,
                                 "the compile database has no command for '%s'", missing);
}

bool trial_add_jobs(const struct trial *trial)
{
    struct query *query = trial->query;
    struct job_list list = {.trial = trial,
                            .roots = &trial->selection->database->layout.roots,
                            .arena = query->arena,
                            .kept = arena_alloc(query->arena, trial->units.count, sizeof *list.kept)};
    int64_t written_us = 0;
    for (size_t i = 0; i < trial->units.count; i++)
        if (trial->units.items[i].is_sampled)
            map_put(&list.sampled_by_trace, digest_text(trial->units.items[i].member->trace),
                    (uint32_t)i + 1);
    find_spoilt_traces(&list);
    const bool ok = (plan_visit_commands(list.roots->build, take_command, &list, &written_us, query->err) ||
                     error_wrap(query->err, "trying a line needs the compile commands")) &&
                    add_jobs(&list);
    free(list.spoilt.items);
    map_release(&list.sampled_by_trace);
    map_release(&list.spoilt_traces);
    return ok;
}
