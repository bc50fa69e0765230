#include "ingest/project/plan.h"

#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "formats/command/launchers.h"
#include "ingest/project/ninja_tool.h"

#include <ctype.h>

int64_t plan_signature(const char *directory)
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

bool plan_visit_ninja_commands(const char *directory, struct environment environment,
                               compile_db_visitor visit, void *context, int64_t *written_us,
                               struct error *err)
{
    struct command_reader reader = {visit, context};
    return ninja_tool_run(directory, environment, "compdb", "-x", parse_commands, &reader, written_us, err);
}

bool plan_visit_commands(const char *directory, struct environment environment, compile_db_visitor visit,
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
        ok = plan_visit_ninja_commands(directory, environment, visit, context, written_us, err) ||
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

static void read_cmake_cache(struct plan *plan, const char *directory)
{
    struct arena *arena = &plan->arena;
    struct buffer cache = {0};
    struct error ignored;
    char *rest =
        file_read(path_join(arena, directory, CMAKE_CACHE), 0, &cache, &ignored) ? buffer_text(&cache) : NULL;
    for (const char *line = NULL; rest && (line = text_next_line(&rest));) {
        const char *value = NULL;
        if ((value = cache_value(line, "CMAKE_CACHEFILE_DIR", arena)))
            plan->origin = path_resolve(arena, value);
        else if ((value = cache_value(line, "CMAKE_HOME_DIRECTORY", arena)))
            plan->cmake_source = path_resolve(arena, value);
        else if ((value = cache_value(line, "CMAKE_CXX_COMPILER", arena)))
            plan->compiler = value;
        else if ((value = cache_value(line, "CMAKE_CXX_COMPILER_LAUNCHER", arena)) ||
                 (value = cache_value(line, "CMAKE_C_COMPILER_LAUNCHER", arena)))
            plan->launcher = launchers_find_cache(value);
    }
    free(cache.items);
}

const char *plan_cmake_source(const char *directory, struct arena *arena)
{
    struct plan plan = {0};
    read_cmake_cache(&plan, directory);
    const char *source = arena_string(arena, plan.cmake_source);
    plan_release(&plan);
    return source;
}

struct reading {
    struct plan *plan;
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
        VECTOR_PUSH(&reading->shared, arena_string(&reading->plan->arena, text));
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
    struct plan *plan = reading->plan;
    if (!text_same(command->directory, reading->spelled_directory)) {
        reading->spelled_directory = arena_string(&reading->scratch, command->directory);
        reading->directory = share(reading, path_resolve(&reading->scratch, command->directory));
    }
    const char *flags = share(reading, command->flags);
    VECTOR_PUSH(&plan->units, (struct planned_unit){
                                  locate(reading, command->trace), locate(reading, command->output),
                                  reading->directory, arena_string(&plan->arena, command->source), flags,
                                  command->has_time_trace, digest_text(flags).low, configuration_of(flags)});
    plan->with_flag += command->has_time_trace;
    plan->with_bare_flag += command->has_bare_flag;
    const char *report = command->stat_report ? share(reading, locate(reading, command->stat_report)) : NULL;
    if (report &&
        (!plan->stat_reports.count || plan->stat_reports.items[plan->stat_reports.count - 1] != report))
        VECTOR_PUSH(&plan->stat_reports, report);
    if (!plan->compiler)
        plan->compiler = arena_copy(&plan->arena, flags, strcspn(flags, " "));
    if (!plan->launcher)
        plan->launcher = arena_string(&plan->arena, command->launcher);
}

/* Without CMake's word for it: the directory itself if the outputs are there, else where the compilers ran.
 */
static const char *infer_origin(struct plan *plan, const char *directory)
{
    const char *common = NULL;
    for (size_t i = 0; i < plan->units.count; i++) {
        const struct planned_unit *unit = &plan->units.items[i];
        if (path_below(directory, unit->output))
            return directory;
        common = common ? path_common(&plan->arena, common, unit->directory) : unit->directory;
    }
    return common && path_is_absolute(common) ? common : directory;
}

static void keep_units_in_origin(struct plan *plan)
{
    size_t kept = 0;
    for (size_t i = 0; i < plan->units.count; i++) {
        struct planned_unit unit = plan->units.items[i];
        const char *output = path_below(plan->origin, unit.output);
        unit.output = arena_string(&plan->arena, output ? output : unit.output);
        unit.trace = arena_string(&plan->arena, path_below(plan->origin, unit.trace));
        if (unit.trace && !build_tree_is_probe(unit.trace))
            plan->units.items[kept++] = unit;
    }
    plan->units.count = kept;
}

static void move_stat_reports(struct plan *plan, const char *directory)
{
    for (size_t i = 0; i < plan->stat_reports.count; i++) {
        const char *in_origin = path_below(plan->origin, plan->stat_reports.items[i]);
        if (in_origin)
            plan->stat_reports.items[i] = path_join(&plan->arena, directory, in_origin);
    }
}

/* CMake leaves a launcher out of the compile database, and its cache lacks one that the project sets. */
static const char *find_cache_in_rules(const struct plan *plan, const char *directory, struct arena *arena)
{
    const char *output = plan->units.items[0].output;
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

void plan_read(struct plan *plan, const char *directory, struct environment environment)
{
    plan_release(plan);
    read_cmake_cache(plan, directory);
    struct reading reading = {.plan = plan};
    struct error err = {0};
    if (!plan_visit_commands(directory, environment, take_command, &reading, &plan->written_us, &err)) {
        /* Half a list would make the other half seem to have left the build. */
        plan->units.count = 0;
        plan->problem = err.code == ERROR_MISSING ? NULL : arena_string(&plan->arena, err.message);
    }
    if (!plan->origin || !path_is_absolute(plan->origin))
        plan->origin = infer_origin(plan, arena_string(&plan->arena, directory));
    keep_units_in_origin(plan);
    move_stat_reports(plan, directory);
    if (!plan->launcher && plan->cmake_source && plan->with_flag && plan->units.count)
        plan->launcher = find_cache_in_rules(plan, directory, &reading.scratch);
    free(reading.shared.items);
    map_release(&reading.shared_by_text);
    arena_release(&reading.scratch);
}

void plan_release(struct plan *plan)
{
    free(plan->units.items);
    free(plan->stat_reports.items);
    arena_release(&plan->arena);
    *plan = (struct plan){0};
}
