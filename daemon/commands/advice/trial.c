/* Which lines `try` is about, and which units stand for all that read them. */
#include "commands/advice/trial.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/advice/dependencies.h"
#include "commands/edits.h"
#include "commands/handlers.h"

#include <inttypes.h>

enum { DEFAULT_SAMPLE = 12, SHADOWED_PART = 4 };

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

static bool parse_edit(struct trial *trial, const char *place)
{
    struct query *query = trial->query;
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
                                    .line = (uint32_t)line,
                                    .replacement = equals ? equals + 1 : NULL});
    return true;
}

static uint32_t file_with_key(const struct directives *directives, const char *key)
{
    for (uint32_t file = 1; key && file < directives->files.count; file++)
        if (text_same(directives->files.items[file].key, key))
            return file;
    return 0;
}

/* As `includes` shows it, or else as a path from the working directory. */
static bool find_file(struct query *query, struct trial_edit *edit, const struct directives *directives)
{
    const char *name = edit->name;
    const struct roots *roots = &directives->database->layout.roots;
    const struct roots now = {.origin = roots->build, .source = roots->checkout};
    edit->file = file_with_key(directives, name);
    if (!edit->file)
        edit->file = file_with_key(
            directives, roots_key(&now, request_path(query->request, name, query->arena), query->arena));
    if (!edit->file) {
        error_set(query->err, ERROR_MISSING, "no unit depends on '%s'", name);
        return error_hint(query->err, "give its path from the source root or from here");
    }
    edit->key = directives->files.items[edit->file].key;
    edit->path = roots_locate(roots, edit->key, query->arena);
    if (edit->path)
        return true;
    error_set(query->err, ERROR_MISSING, "trying a line needs the sources, which were in '%s'",
              roots->source ? roots->source : "?");
    return error_hint(query->err, "say where they are now with --source-root DIR");
}

/* In the file as it is now, which is what will be compiled. */
static bool find_line(struct trial_edit *edit, struct directives *directives, struct error *err)
{
    const struct directive_list lines = directives_on_disk(directives, edit->file);
    const struct directive *nearest = NULL;
    for (uint32_t i = 0; i < lines.count; i++) {
        const struct directive *directive = &directives->all.items[directives->lists.items[lines.first + i]];
        if (!nearest ||
            llabs((int64_t)directive->line - edit->line) < llabs((int64_t)nearest->line - edit->line))
            nearest = directive;
    }
    if (!lines.is_known)
        return error_set(err, ERROR_MISSING, "cannot read '%s'", edit->path);
    if (nearest && nearest->line == edit->line) {
        edit->spelling = nearest->spelling;
        return true;
    }
    error_set(err, ERROR_USAGE, "line %" PRIu32 " of '%s' is not an #include", edit->line, edit->key);
    return nearest &&
           error_hint(err, "the nearest is line %" PRIu32 ": #include %s", nearest->line, nearest->spelling);
}

static bool find_edits(struct trial *trial, struct directives *directives)
{
    struct error *err = trial->query->err;
    for (struct trial_edit *edit = trial->edits.items; edit < VECTOR_END(&trial->edits); edit++) {
        if (!find_file(trial->query, edit, directives) || !find_line(edit, directives, err))
            return false;
        for (const struct trial_edit *earlier = trial->edits.items; earlier < edit; earlier++)
            if (earlier->file == edit->file && earlier->line == edit->line)
                return error_set(err, ERROR_USAGE, "line %" PRIu32 " of '%s' is given twice", edit->line,
                                 edit->key);
    }
    return true;
}

/* The file may have been edited since it was compiled, so a line that only moved is still the line. */
static const struct arc *find_arc(const struct trial_edit *edit, const struct include_graph *graph,
                                  uint32_t node)
{
    const struct arc *found = NULL;
    for (const struct arc *arc = graph->arcs.items; arc < VECTOR_END(&graph->arcs); arc++) {
        const struct directive *directive = &graph->directives.all.items[arc->label];
        if (arc->from == node && text_same(directive->spelling, edit->spelling) &&
            (!found || directive->line == edit->line))
            found = arc;
    }
    return found;
}

static void find_units(struct trial *trial, struct include_graph *graph)
{
    const struct state_entries *entries = &trial->selection->units;
    for (const struct state_entry *entry = entries->items; entry < VECTOR_END(entries); entry++) {
        include_graph_load(graph, entry);
        struct trial_unit unit = {0};
        for (const struct trial_edit *edit = trial->edits.items; edit < VECTOR_END(&trial->edits); edit++) {
            const uint32_t node = include_graph_find(graph, edit->file);
            const struct arc *arc = node ? find_arc(edit, graph, node - 1) : NULL;
            unit.entry = node ? entry : unit.entry;
            unit.saving_us += arc ? include_graph_saving_us(graph, arc) : 0;
            unit.loses_header |= arc && dominators_need(&graph->dominators, arc);
        }
        if (unit.entry)
            VECTOR_PUSH(&trial->units, unit);
    }
}

static int compare_units(const void *left, const void *right)
{
    const struct trial_unit *a = left;
    const struct trial_unit *b = right;
    if (a->loses_header != b->loses_header)
        return b->loses_header - a->loses_header;
    return a->saving_us != b->saving_us ? compare_i64(b->saving_us, a->saving_us)
                                        : strcmp(a->entry->name, b->entry->name);
}

/* Evenly from the most saving to the least. The sample's saving is scaled up as the predictions are; one of
 * units that should save nothing is not, as that would only scale up noise. */
static void sample_evenly(struct trial_unit *units, size_t count, size_t wanted)
{
    int64_t all_us = 0;
    int64_t sampled_us = 0;
    for (size_t i = 0; i < count; i++) {
        units[i].is_sampled = ((i + 1) * wanted + count / 2) / count > (i * wanted + count / 2) / count;
        all_us += units[i].saving_us;
        sampled_us += units[i].is_sampled ? units[i].saving_us : 0;
    }
    for (size_t i = 0; i < count; i++)
        units[i].weight = sampled_us ? (double)all_us / (double)sampled_us : 1;
}

/* Units that lose the header hold the saving and most of the risk, but the rest may break by a new order. */
static void choose_sample(struct trial *trial)
{
    const int64_t count = (int64_t)trial->units.count;
    const int64_t asked = request_count(trial->query->request, OPTION_SAMPLE, DEFAULT_SAMPLE);
    const int64_t wanted = asked ? min_i64(asked, count) : count;
    int64_t losers = 0;
    trial->most_units = asked ? (size_t)asked : SIZE_MAX;
    VECTOR_SORT(&trial->units, compare_units);
    while (losers < count && trial->units.items[losers].loses_header)
        losers++;
    const int64_t of_losers = min_i64(losers, wanted - min_i64(count - losers, wanted / SHADOWED_PART));
    sample_evenly(trial->units.items, (size_t)losers, (size_t)of_losers);
    sample_evenly(trial->units.items + losers, (size_t)(count - losers), (size_t)(wanted - of_losers));
}

static void add_facts(const struct trial *trial)
{
    struct reply *reply = trial->query->reply;
    int64_t saving_us = 0;
    for (size_t i = 0; i < trial->units.count; i++)
        saving_us += trial->units.items[i].saving_us;
    reply_fact(reply, "units", cell_integer((int64_t)trial->units.count));
    reply_fact(reply, "predicted_us", cell_integer(saving_us));
    reply_fact(reply, "total_us", cell_integer(trial->selection->total_us));
}

static bool plan_trial(struct trial *trial, struct selection *selection)
{
    struct query *query = trial->query;
    struct include_graph graph;
    if (!selection->units.count) {
        error_set(query->err, ERROR_MISSING, "there is no compiled unit to try the line on");
        return error_hint(query->err, "'buildtally units' with the same options says why");
    }
    include_graph_open(&graph, query, selection, GRAPH_COSTS);
    bool ok = dependencies_check(&selection->units, query->reply, query->err) &&
              find_edits(trial, &graph.directives);
    if (ok) {
        find_units(trial, &graph);
        choose_sample(trial);
        add_facts(trial);
        edits_add_note(query, selection);
        ok = trial_add_jobs(trial);
    }
    include_graph_close(&graph);
    return ok;
}

bool query_try(struct query *query)
{
    struct selection selection;
    struct trial trial = {.query = query, .selection = &selection};
    bool ok = true;
    for (size_t i = 0; ok && i < query->request->argument_count; i++)
        ok = parse_edit(&trial, query->request->arguments[i]);
    ok = ok && selection_make(query, selection_options_of(query->request), &selection) &&
         plan_trial(&trial, &selection);
    free(trial.edits.items);
    free(trial.units.items);
    return ok;
}
