/* `try`: finds the lines that the user names, and the units to compile without them. */
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/advice/dependencies.h"
#include "commands/advice/include_loader.h"
#include "commands/advice/trial.h"
#include "commands/edits.h"
#include "commands/handlers.h"
#include "commands/name_pattern.h"

#include <inttypes.h>

enum { DEFAULT_SAMPLE = 12 };

/* The colon of FILE:LINE or FILE:LINE=TEXT, where both FILE and TEXT may hold others; or NULL. */
static const char *find_colon(const char *place)
{
    for (const char *colon = strchr(place, ':'); colon; colon = strchr(colon + 1, ':')) {
        const size_t digits = strspn(colon + 1, "0123456789");
        if (colon > place && digits && (!colon[1 + digits] || colon[1 + digits] == '='))
            return colon;
    }
    return NULL;
}

static bool parse_edit(struct query *query, struct trial *trial, const char *place)
{
    const char *colon = find_colon(place);
    const char *equals = colon ? strchr(colon, '=') : NULL;
    int64_t line = 0;
    if (!colon || !parse_count(arena_copy(query->arena, colon + 1, strcspn(colon + 1, "=")), &line) ||
        line < 1 || line > INT32_MAX) {
        error_set(query->err, ERROR_USAGE, "'%s' is not FILE:LINE or FILE:LINE=TEXT", place);
        return error_hint(query->err, "'buildtally includes' lists such lines");
    }
    VECTOR_PUSH(&trial->edits,
                (struct trial_edit){.name = arena_copy(query->arena, place, (size_t)(colon - place)),
                                    .include.line = (uint32_t)line,
                                    .include.replacement = equals ? equals + 1 : NULL});
    return true;
}

static uint32_t file_with_key(const struct directives *directives, const char *key)
{
    for (uint32_t file = 1; key && file < directives->files.count; file++)
        if (text_same(directives->files.items[file].key, key))
            return file;
    return 0;
}

/* The one file that a narrow table would shorten to `name`, or 0. */
static uint32_t file_shortened_to(const struct directives *directives, const char *name, struct arena *arena)
{
    const struct name_pattern pattern = name_pattern_of_text(name, arena);
    uint32_t found = 0;
    for (uint32_t file = 1; file < directives->files.count; file++) {
        const char *key = directives->files.items[file].key;
        if (!key || name_pattern_fit(&pattern, key) < FIT_SHORTENED)
            continue;
        if (found)
            return 0;
        found = file;
    }
    return found;
}

/* As `includes` shows it, or else as a path from the working directory. */
static bool find_file(struct query *query, struct trial_edit *edit, const struct include_loader *includes)
{
    const struct directives *directives = &includes->graph.directives;
    const char *name = edit->name;
    const struct roots *roots = &includes->database->layout.roots;
    const struct roots now = {.origin = roots->build, .source = roots->checkout};
    edit->include.file = file_with_key(directives, name);
    if (!edit->include.file)
        edit->include.file = file_with_key(
            directives, roots_key(&now, request_path(query->request, name, query->arena), query->arena));
    if (!edit->include.file)
        edit->include.file = file_shortened_to(directives, name, query->arena);
    if (!edit->include.file) {
        error_set(query->err, ERROR_MISSING, "no unit depends on '%s'", name);
        return error_hint(query->err, "give its path from the source root or from here");
    }
    edit->include.key = directives->files.items[edit->include.file].key;
    edit->path = roots_locate(roots, edit->include.key, query->arena);
    if (edit->path)
        return true;
    error_set(query->err, ERROR_MISSING, "trying a line needs the sources, which were in '%s'",
              roots->source ? roots->source : "?");
    return error_hint(query->err, "say where they are now with --source-root DIR");
}

/* In the file as it is now, which is what will be compiled. */
static bool find_line(struct trial_edit *edit, struct include_loader *includes, struct error *err)
{
    const struct directives *directives = &includes->graph.directives;
    const struct loaded_lines lines = include_loader_on_disk(includes, edit->include.file);
    const struct directive *nearest = NULL;
    for (uint32_t i = 0; i < lines.list.count; i++) {
        const struct directive *directive = &directives->all.items[directive_at(directives, lines.list, i)];
        if (!nearest || llabs((int64_t)directive->line - edit->include.line) <
                            llabs((int64_t)nearest->line - edit->include.line))
            nearest = directive;
    }
    if (!lines.is_readable)
        return error_set(err, ERROR_MISSING, "cannot read '%s'", edit->path);
    if (nearest && nearest->line == edit->include.line) {
        edit->include.spelling = nearest->spelling;
        return true;
    }
    error_set(err, ERROR_USAGE, "line %" PRIu32 " of '%s' is not an #include", edit->include.line,
              edit->include.key);
    return nearest &&
           error_hint(err, "the nearest is line %" PRIu32 ": #include %s", nearest->line, nearest->spelling);
}

static bool find_edits(struct query *query, struct trial *trial, struct include_loader *includes)
{
    struct error *err = query->err;
    for (struct trial_edit *edit = trial->edits.items; edit < VECTOR_END(&trial->edits); edit++) {
        if (!find_file(query, edit, includes) || !find_line(edit, includes, err))
            return false;
        for (const struct trial_edit *earlier = trial->edits.items; earlier < edit; earlier++)
            if (earlier->include.file == edit->include.file && earlier->include.line == edit->include.line)
                return error_set(err, ERROR_USAGE, "line %" PRIu32 " of '%s' is given twice",
                                 edit->include.line, edit->include.key);
    }
    return true;
}

static void find_units(struct trial *trial, struct include_loader *includes)
{
    for (uint32_t i = 0; i < trial->selection->units.count; i++) {
        const struct include_graph *graph = include_loader_load(includes, i);
        struct trial_unit unit = {.entry = &trial->selection->units.items[i]};
        bool is_reached = false;
        for (size_t j = 0; j < trial->edits.count; j++)
            is_reached |= trial_unit_add_edit(&unit, graph, &trial->edits.items[j].include);
        if (is_reached)
            VECTOR_PUSH(&trial->units, unit);
    }
}

static void add_facts(struct reply *reply, const struct trial *trial)
{
    int64_t saving_us = 0;
    for (size_t i = 0; i < trial->units.count; i++)
        saving_us += trial->units.items[i].saving_us;
    reply_fact(reply, "units", cell_integer((int64_t)trial->units.count));
    reply_fact(reply, "predicted_us", cell_integer(saving_us));
    reply_fact(reply, "total_us", cell_integer(trial->selection->total_us));
}

static bool plan_trial(struct query *query, struct trial *trial)
{
    const struct selection *selection = trial->selection;
    struct include_loader includes;
    if (!selection->units.count) {
        error_set(query->err, ERROR_MISSING, "there is no compiled unit to try the line on");
        return error_hint(query->err, "'buildtally units' with the same options says why");
    }
    include_loader_open(&includes, selection->database, &selection->units, GRAPH_COSTS, query->arena);
    bool ok = dependencies_check(&selection->units, query->reply, query->err) &&
              find_edits(query, trial, &includes);
    if (ok) {
        find_units(trial, &includes);
        trial_choose_sample(&trial->units, trial->most_units);
        add_facts(query->reply, trial);
        edits_add_note(query, selection);
        trial->has_old_dependencies = edits_find(query, selection).count > 0;
        ok = trial_reply(trial, query->reply, query->err);
    }
    include_loader_close(&includes);
    return ok;
}

bool query_try(struct query *query)
{
    struct selection selection;
    const int64_t sample = request_count(query->request, OPTION_SAMPLE, DEFAULT_SAMPLE);
    struct trial trial = {.selection = &selection,
                          .most_units = sample ? (size_t)sample : SIZE_MAX,
                          .environment = query->request->environment,
                          .arena = query->arena};
    bool ok = true;
    for (size_t i = 0; ok && i < query->request->argument_count; i++)
        ok = parse_edit(query, &trial, query->request->arguments[i]);
    ok = ok && selection_make(query, selection_options_of(query->request), &selection) &&
         plan_trial(query, &trial);
    free(trial.edits.items);
    free(trial.units.items);
    return ok;
}
