#include "ingest/project/compile_commands.h"

#include "base/index.h"
#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "formats/command/launchers.h"
#include "ingest/project/ninja_tool.h"

#include <ctype.h>

int64_t compile_commands_signature(const char *directory)
{
    return build_tree_signature(directory, (const char *const[]){CMAKE_CACHE, COMPILE_DB, NULL});
}

struct command_reader {
    compile_db_visitor visit;
    void *context;
};

static bool parse_commands(void *context, struct buffer *json, struct error *err)
{
    const struct command_reader *reader = context;
    return compile_db_parse(buffer_slice(json), reader->visit, reader->context, err) ||
           error_wrap(err, COMPILE_DB);
}

bool compile_commands_visit_ninja(const char *directory, struct environment environment,
                                  compile_db_visitor visit, void *context, int64_t *written_us,
                                  struct error *err)
{
    struct command_reader reader = {visit, context};
    return ninja_tool_run(directory, environment, "compdb", "-x", parse_commands, &reader, written_us, err);
}

bool compile_commands_visit(const char *directory, struct environment environment, compile_db_visitor visit,
                            void *context, int64_t *written_us, struct error *err)
{
    struct arena arena = {0};
    struct buffer json = {0};
    struct stat status;
    struct command_reader reader = {visit, context};
    const char *path = path_join(&arena, directory, COMPILE_DB);
    bool ok = false;
    if (stat(path, &status) == 0) {
        *written_us = file_mtime_ns(&status) / 1000;
        ok = file_read(path, 0, &json, err) && parse_commands(&reader, &json, err);
    } else if (file_exists(path_join(&arena, directory, NINJA_MANIFEST))) {
        ok = compile_commands_visit_ninja(directory, environment, visit, context, written_us, err) ||
             error_wrap(err, "there is no " COMPILE_DB ", so the units must come from ninja");
    } else {
        error_set(err, ERROR_MISSING, "'%s' has no " COMPILE_DB, directory);
        error_hint(err, "configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or make one with Bear");
    }
    free(json.items);
    arena_release(&arena);
    return ok;
}

static const char *cache_value(const char *line, const char *name, struct arena *arena)
{
    const char *equals = strchr(line, '=');
    if (!text_starts(line, name) || line[strlen(name)] != ':' || !equals)
        return NULL;
    size_t length = strlen(equals + 1);
    while (isblank((unsigned char)equals[length])) /* As CMake does. */
        length--;
    return length ? arena_copy(arena, equals + 1, length) : NULL;
}

static void read_cmake_cache(struct compile_commands *commands, const char *directory)
{
    struct arena *arena = &commands->arena;
    struct buffer cache = {0};
    struct error ignored;
    char *rest =
        file_read(path_join(arena, directory, CMAKE_CACHE), 0, &cache, &ignored) ? buffer_text(&cache) : NULL;
    for (const char *line = NULL; rest && (line = text_next_line(&rest));) {
        const char *value = NULL;
        if ((value = cache_value(line, "CMAKE_CACHEFILE_DIR", arena)))
            commands->origin = path_resolve(arena, value);
        else if ((value = cache_value(line, "CMAKE_HOME_DIRECTORY", arena)))
            commands->cmake_source = path_resolve(arena, value);
        else if ((value = cache_value(line, "CMAKE_CXX_COMPILER", arena)))
            commands->compiler = value;
        else if ((value = cache_value(line, "CMAKE_CXX_COMPILER_LAUNCHER", arena)) ||
                 (value = cache_value(line, "CMAKE_C_COMPILER_LAUNCHER", arena)))
            commands->launcher = launchers_find_cache(value);
    }
    free(cache.items);
}

const char *compile_commands_cmake_source(const char *directory, struct arena *arena)
{
    struct compile_commands commands = {0};
    read_cmake_cache(&commands, directory);
    const char *source = arena_string(arena, commands.cmake_source);
    compile_commands_release(&commands);
    return source;
}

struct reading {
    struct compile_commands *commands;
    struct arena scratch;
    struct strings shared;
    struct map shared_by_text;
    const char *spelled_directory, *directory; /* Those of the last entry, which the next mostly repeats. */
};

static const char *share(struct reading *reading, const char *text)
{
    const uint32_t position =
        map_intern(&reading->shared_by_text, digest_text(text), (uint32_t)reading->shared.count + 1);
    if (position > reading->shared.count)
        VECTOR_PUSH(&reading->shared, arena_string(&reading->commands->arena, text));
    return reading->shared.items[position - 1];
}

static const char *locate(struct reading *reading, const char *path)
{
    struct arena *scratch = &reading->scratch;
    const char *in_directory = path_below(reading->spelled_directory, path);
    const char *joined = path_join(scratch, reading->directory, in_directory ? in_directory : path);
    return path_below(reading->directory, joined) ? path_tidy(scratch, joined)
                                                  : path_resolve(scratch, joined);
}

/* CMake defines this macro where a directory has several configurations. */
static uint64_t configuration_of(const char *flags)
{
    const char *macro = strstr(flags, "-DCMAKE_INTDIR=");
    return macro ? digest_of(macro, strcspn(macro, " "), 0).low : 0;
}

static void take_command(void *context, const struct compile_command *command)
{
    struct reading *reading = context;
    struct compile_commands *commands = reading->commands;
    if (!text_same(command->directory, reading->spelled_directory)) {
        reading->spelled_directory = arena_string(&reading->scratch, command->directory);
        reading->directory = share(reading, path_resolve(&reading->scratch, command->directory));
    }
    const char *flags = share(reading, command->flags);
    VECTOR_PUSH(&commands->entries,
                (struct command_entry){locate(reading, command->trace), locate(reading, command->output),
                                       reading->directory, arena_string(&commands->arena, command->source),
                                       flags, command->has_time_trace, digest_text(flags).low,
                                       .configuration = configuration_of(flags)});
    commands->with_flag += command->has_time_trace;
    commands->with_bare_flag += command->has_bare_flag;
    const char *report = command->stat_report ? share(reading, locate(reading, command->stat_report)) : NULL;
    if (report && (!commands->stat_reports.count ||
                   commands->stat_reports.items[commands->stat_reports.count - 1] != report))
        VECTOR_PUSH(&commands->stat_reports, report);
    if (!commands->compiler)
        commands->compiler = arena_copy(&commands->arena, flags, strcspn(flags, " "));
    if (!commands->launcher)
        commands->launcher = arena_string(&commands->arena, command->launcher);
}

/* Where CMake's cache does not name it: `directory` if the outputs are there, else where the compilers ran.
 */
static const char *infer_origin(struct compile_commands *commands, const char *directory)
{
    const char *common = NULL;
    for (size_t i = 0; i < commands->entries.count; i++) {
        const struct command_entry *unit = &commands->entries.items[i];
        if (path_below(directory, unit->output))
            return directory;
        common = common ? path_common(&commands->arena, common, unit->directory) : unit->directory;
    }
    return common && path_is_absolute(common) ? common : directory;
}

static void keep_units_in_origin(struct compile_commands *commands, bool is_generated)
{
    size_t kept = 0;
    for (size_t i = 0; i < commands->entries.count; i++) {
        struct command_entry unit = commands->entries.items[i];
        const char *output = path_below(commands->origin, unit.output);
        unit.output = arena_string(&commands->arena, output ? output : unit.output);
        unit.trace = arena_string(&commands->arena, path_below(commands->origin, unit.trace));
        unit.is_generated = is_generated;
        unit.traces_elsewhere = !unit.trace;
        if (!unit.trace && output)
            unit.trace = arena_format(&commands->arena, "%.*s.json", (int)path_stem(output).length, output);
        if (unit.trace && !build_tree_is_probe(unit.trace))
            commands->entries.items[kept++] = unit;
    }
    commands->entries.count = kept;
}

/* With -ftime-trace=DIR, objects of one name overwrite each other's trace. */
static void rename_shared_traces(struct compile_commands *commands)
{
    struct map firsts = {0};
    struct command_entry *entries = commands->entries.items;
    for (size_t i = 0; i < commands->entries.count; i++) {
        struct command_entry *first = &entries[index_intern(&firsts, digest_text(entries[i].trace), i)];
        if (first->has_time_trace && entries[i].has_time_trace &&
            !text_same(first->output, entries[i].output)) {
            first->shared_trace = entries[i].shared_trace = entries[i].trace;
            commands->has_shared_traces = true;
        }
    }
    for (size_t i = 0; i < commands->entries.count; i++)
        if (entries[i].shared_trace)
            entries[i].trace = arena_format(&commands->arena, "%s.json", entries[i].output);
    map_release(&firsts);
}

static void move_stat_reports(struct compile_commands *commands, const char *directory)
{
    for (size_t i = 0; i < commands->stat_reports.count; i++) {
        const char *in_origin = path_below(commands->origin, commands->stat_reports.items[i]);
        if (in_origin)
            commands->stat_reports.items[i] = path_join(&commands->arena, directory, in_origin);
    }
}

/* CMake leaves a launcher out of the compile database, and its cache lacks one that the project sets. */
static const char *find_cache_in_rules(const struct compile_commands *commands, const char *directory,
                                       struct arena *arena)
{
    const char *output = commands->entries.items[0].output;
    const char *target_end = strstr(output, ".dir/");
    const char *makefile =
        arena_format(arena, "%.*s.dir/build.make", target_end ? (int)(target_end - output) : 0, output);
    const char *const places[][2] = {
        {"CMakeFiles/rules.ninja", "  command = "}, {NINJA_MANIFEST, "  LAUNCHER = "}, {makefile, "\t"}};
    struct buffer text = {0};
    struct error ignored;
    const char *cache = NULL;
    for (size_t i = 0; i < COUNT_OF(places) && !cache; i++, text.count = 0) {
        char *rest = file_read(path_join(arena, directory, places[i][0]), 0, &text, &ignored)
                         ? buffer_text(&text)
                         : NULL;
        for (const char *line = NULL; rest && !cache && (line = text_next_line(&rest));)
            if (text_starts(line, places[i][1]) && (strstr(line, "ccache /") || text_ends(line, "ccache ")))
                cache = launchers_find_cache(line);
    }
    free(text.items);
    return cache;
}

/* A link with the compiler's name may lead to a cache. */
static const char *find_cache_behind_link(const struct command_entry *entry, struct environment environment,
                                          struct arena *arena)
{
    const char *name = arena_copy(arena, entry->flags, strcspn(entry->flags, " "));
    const char *path = strchr(name, '/') ? path_join(arena, entry->directory, name)
                                         : environment_find_program(environment, name, arena);
    return path && *path == '/' ? launchers_find_cache(path_base(path_resolve(arena, path))) : NULL;
}

void compile_commands_read(struct compile_commands *commands, const char *directory,
                           struct environment environment)
{
    compile_commands_release(commands);
    read_cmake_cache(commands, directory);
    struct reading reading = {.commands = commands};
    struct error err = {0};
    if (!compile_commands_visit(directory, environment, take_command, &reading, &commands->written_us,
                                &err)) {
        /* With a partial list, the other units would seem to have left the build. */
        commands->entries.count = 0;
        commands->problem = err.code == ERROR_MISSING ? NULL : arena_string(&commands->arena, err.message);
    }
    if (!commands->origin || !path_is_absolute(commands->origin))
        commands->origin = infer_origin(commands, arena_string(&commands->arena, directory));
    keep_units_in_origin(commands, commands->cmake_source ||
                                       file_exists(path_join(&reading.scratch, directory, NINJA_MANIFEST)));
    rename_shared_traces(commands);
    move_stat_reports(commands, directory);
    if (!commands->launcher && commands->cmake_source && commands->with_flag && commands->entries.count)
        commands->launcher = find_cache_in_rules(commands, directory, &reading.scratch);
    if (!commands->launcher && commands->entries.count)
        commands->launcher =
            find_cache_behind_link(&commands->entries.items[0], environment, &reading.scratch);
    free(reading.shared.items);
    map_release(&reading.shared_by_text);
    arena_release(&reading.scratch);
}

static void add_entries(struct compile_commands *commands, const struct compile_commands *inner,
                        const char *folder)
{
    struct arena *arena = &commands->arena;
    for (size_t i = 0; i < inner->entries.count; i++) {
        struct command_entry entry = inner->entries.items[i];
        entry.trace = path_join(arena, folder, entry.trace);
        entry.output = path_join(arena, folder, entry.output);
        entry.shared_trace = entry.shared_trace ? path_join(arena, folder, entry.shared_trace) : NULL;
        /* So a tree that nobody has built is not missed. */
        entry.configuration += digest_text(folder).low;
        VECTOR_PUSH(&commands->entries, entry);
    }
    for (size_t i = 0; i < inner->stat_reports.count; i++)
        VECTOR_PUSH(&commands->stat_reports, inner->stat_reports.items[i]);
    commands->with_flag += inner->with_flag;
    commands->with_bare_flag += inner->with_bare_flag;
    commands->has_shared_traces |= inner->has_shared_traces;
    commands->compiler = commands->compiler ? commands->compiler : inner->compiler;
    commands->launcher = commands->launcher ? commands->launcher : inner->launcher;
}

int64_t compile_commands_add_tree(struct compile_commands *commands, const char *directory,
                                  const char *folder, struct environment environment)
{
    struct compile_commands inner = {0};
    compile_commands_read(&inner, path_join(&commands->arena, directory, folder), environment);
    /* Files that name another place are copies, such as those that editors keep. */
    const bool is_own = text_same(path_below(commands->origin, inner.origin), folder);
    const int64_t written_us = is_own && inner.entries.count ? max_i64(inner.written_us, 1) : 0;
    if (is_own && inner.problem && !commands->problem)
        commands->problem = arena_format(&commands->arena, "in '%s': %s", folder, inner.problem);
    if (written_us) {
        add_entries(commands, &inner, folder);
        VECTOR_PUSH(&commands->inner_arenas, inner.arena);
        inner.arena = (struct arena){0};
    }
    compile_commands_release(&inner);
    return written_us;
}

void compile_commands_release(struct compile_commands *commands)
{
    for (size_t i = 0; i < commands->inner_arenas.count; i++)
        arena_release(&commands->inner_arenas.items[i]);
    free(commands->inner_arenas.items);
    free(commands->entries.items);
    free(commands->stat_reports.items);
    arena_release(&commands->arena);
    *commands = (struct compile_commands){0};
}
