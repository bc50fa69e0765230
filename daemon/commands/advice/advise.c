/* `advise`: the few changes that are most worth making. */
#include "commands/advice/advise.h"

#include "analysis/timeline.h"
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/advice/advice.h"
#include "commands/coverage.h"
#include "commands/edits.h"
#include "commands/handlers.h"

enum {
    DEFAULT_ADVICE = 10,
    MOST_GUESSES = 3,           /* Of each kind that only a compiler can confirm, unless -n asks for more. */
    LEAST_SAVING_PER_MILLE = 5, /* Of the build. */
};

static const char *const kind_names[ADVICE_KIND_COUNT] = {"pch", "include", "extern"};

static bool is_own_header(const char *file, const char *header)
{
    const struct slice stem = path_stem(path_base(header));
    const char *base = path_base(file);
    return key_is_project(header) && strncmp(base, stem.bytes, stem.length) == 0 &&
           strchr("._-", base[stem.length]);
}

/* A source needs its own header, and mostly uses what it includes; it is headers that spread waste. */
static bool is_worth_trying(const struct advisor *advisor, const struct line_saving *line,
                            const struct directive *directive)
{
    const struct included_file *files = advisor->graph.directives.files.items;
    return line->saving_us >= advisor->least_us && line->readers > 1 &&
           !is_own_header(files[directive->file].key, files[line->header].key);
}

static struct advice advise_line(const struct advisor *advisor, const struct line_saving *line,
                                 const struct directive *directive)
{
    struct arena *arena = advisor->query->arena;
    const char *place = directive_place(&advisor->graph.directives, directive);
    return (struct advice){.kind = ADVICE_INCLUDE,
                           .name = place,
                           .saving_us = line->saving_us,
                           .most_us = FIGURE_UNKNOWN,
                           .units = line->units,
                           .title =
                               arena_format(arena, "Delete #include %s at %s", directive->spelling, place),
                           .how = "The code may need it, so ask the compiler first:",
                           .apply = arena_format(arena, "buildtally try %s", text_for_shell(place, arena))};
}

static void advise_lines(struct advisor *advisor)
{
    const struct directive *directives = advisor->graph.directives.all.items;
    struct error lack = {0};
    advisor->knows_lines = include_graph_check(&advisor->graph, advisor->selection, &lack);
    if (!advisor->knows_lines) {
        reply_say(advisor->query->reply, BLOCK_NOTE, "no advice on lines, as %s", lack.message);
        reply_say(advisor->query->reply, BLOCK_HINT, "%s", lack.hint);
        return;
    }
    for (size_t i = 1; i < advisor->lines.count; i++)
        if (is_worth_trying(advisor, &advisor->lines.items[i], &directives[i]))
            VECTOR_PUSH(&advisor->list, advise_line(advisor, &advisor->lines.items[i], &directives[i]));
}

static void gather(struct advisor *advisor)
{
    advisor->steps = steps_load(advisor->selection, advisor->query->arena).steps;
    advisor->times_us =
        timeline_unit_times_us(&advisor->steps, &advisor->selection->units, advisor->query->arena);
    for (size_t i = 0; i < advisor->selection->units.count; i++)
        advisor->whole_us += advisor->times_us[i];
    advisor->least_us = max_i64(advisor->whole_us * LEAST_SAVING_PER_MILLE / 1000, 1);
    include_graph_open(&advisor->graph, advisor->query, advisor->selection, GRAPH_COSTS);
    advisor->outlines = outlines_read(&advisor->graph.directives);
    advise_precompiled_headers(advisor);
    advise_lines(advisor);
    advise_extern_templates(advisor);
    free(advisor->lines.items);
    outlines_release(&advisor->outlines);
    include_graph_close(&advisor->graph);
}

static int compare_advice(const void *left, const void *right)
{
    const struct advice *a = left;
    const struct advice *b = right;
    return a->saving_us != b->saving_us ? compare_i64(b->saving_us, a->saving_us) : strcmp(a->name, b->name);
}

static void keep_best(struct advice_list *list, struct row_options rows, int64_t least_us)
{
    const size_t limit = (size_t)row_limit(rows, DEFAULT_ADVICE);
    size_t counts[ADVICE_KIND_COUNT] = {0};
    size_t kept = 0;
    VECTOR_SORT(list, compare_advice);
    for (size_t i = 0; i < list->count && kept < limit; i++) {
        const struct advice *advice = &list->items[i];
        const bool is_sure = advice->kind == ADVICE_PCH;
        if (max_i64(advice->saving_us, advice->most_us) >= least_us &&
            (is_sure || rows.limit || counts[advice->kind]++ < MOST_GUESSES))
            list->items[kept++] = *advice;
    }
    list->count = kept;
}

static void add_table(struct query *query, const struct advice_list *list, int64_t whole_us)
{
    static const struct column columns[] = {{"kind", NULL, COLUMN_TEXT},
                                            {"target", NULL, COLUMN_TEXT},
                                            {"name", NULL, COLUMN_NAME},
                                            {"title", NULL, COLUMN_TEXT},
                                            {"saving_us", NULL, COLUMN_TIME},
                                            {"saving_percent", NULL, COLUMN_PERCENT},
                                            {"most_us", NULL, COLUMN_TIME},
                                            {"most_percent", NULL, COLUMN_PERCENT},
                                            {"target_percent", NULL, COLUMN_PERCENT},
                                            {"units", NULL, COLUMN_COUNT},
                                            {"how", NULL, COLUMN_TEXT},
                                            {"apply", NULL, COLUMN_TEXT},
                                            {"verified", NULL, COLUMN_FLAG}};
    struct table *table = reply_table(query->reply, "rows", NULL, columns, COUNT_OF(columns));
    for (const struct advice *advice = list->items; advice < VECTOR_END(list); advice++)
        table_row(table,
                  (struct cell[]){
                      cell_text(kind_names[advice->kind]), cell_text(advice->target), cell_text(advice->name),
                      cell_text(advice->title), cell_integer(advice->saving_us),
                      cell_percent(advice->saving_us, whole_us), cell_known(advice->most_us),
                      advice->most_us < 0 ? cell_null() : cell_percent(advice->most_us, whole_us),
                      advice->scope_us ? cell_percent(advice->saving_us, advice->scope_us) : cell_null(),
                      cell_integer(advice->units), cell_text(advice->how), cell_text(advice->apply),
                      cell_null()});
}

static void describe(struct query *query, const struct advice *advice, size_t number, int64_t whole_us)
{
    struct buffer text = {0};
    buffer_format(&text, "Saves %s (%.1f%% of compile time)", format_time(advice->saving_us).text,
                  percent_of(advice->saving_us, whole_us));
    if (advice->most_us >= 0)
        buffer_format(&text, " to %s (%.1f%%)", format_time(advice->most_us).text,
                      percent_of(advice->most_us, whole_us));
    buffer_format(&text, " in %s", format_plural(advice->units, "unit").text);
    if (advice->scope_us && advice->scope_us != whole_us)
        buffer_format(&text, ", %.0f%% of their time", percent_of(advice->saving_us, advice->scope_us));
    reply_say(query->reply, BLOCK_TITLE, "%zu. %s", number, advice->title);
    reply_say(query->reply, BLOCK_TEXT, "%s. %s", buffer_text(&text), advice->how);
    reply_say(query->reply, BLOCK_CODE, "%s", advice->apply);
    free(text.items);
}

/* Each unit has one precompiled header at most, so only those savings add up. */
static void conclude(const struct advisor *advisor)
{
    struct query *query = advisor->query;
    const struct advice_list *list = &advisor->list;
    const int64_t whole_us = advisor->whole_us;
    int64_t sure_us = 0;
    size_t sure_count = 0;
    for (size_t i = 0; i < list->count; i++) {
        sure_us += list->items[i].kind == ADVICE_PCH ? list->items[i].saving_us : 0;
        sure_count += list->items[i].kind == ADVICE_PCH;
    }
    reply_fact(query->reply, "total_us", cell_integer(whole_us));
    reply_fact(query->reply, "pch_saving_us", cell_integer(sure_us));
    reply_fact(query->reply, "pch_saving_percent", cell_percent(sure_us, whole_us));
    if (!list->count)
        reply_say(query->reply, BLOCK_TEXT,
                  "No precompiled header%s or extern template would save %.1f%% of compile time.",
                  advisor->knows_lines ? ", #include line" : "", percent_of(LEAST_SAVING_PER_MILLE, 1000));
    if (sure_count > 1)
        reply_say(query->reply, BLOCK_TEXT, "The precompiled headers together save %s (%.1f%%).",
                  format_time(sure_us).text, percent_of(sure_us, whole_us));
    if (list->count > 1 && sure_count < list->count)
        reply_say(query->reply, BLOCK_TEXT,
                  "Each saving is for that change alone. Lines and templates overlap with the rest, so build "
                  "and ask again after a change.");
}

bool advise_reply(struct query *query, struct selection *selection, struct row_options rows)
{
    if (coverage_explain_empty(query, selection))
        return true;
    selection_load(query, selection);
    /* The caller's selection may serve other answers. */
    struct selection latest = *selection;
    latest.units.items = arena_alloc(query->arena, latest.units.count, sizeof *latest.units.items);
    for (size_t i = 0; i < latest.units.count; i++)
        latest.units.items[i] = selection->units.items[i];
    selection = &latest;
    selection_keep_latest(selection);
    const struct coverage coverage = coverage_of(selection);
    struct advisor advisor = {.query = query, .selection = selection};
    gather(&advisor);
    keep_best(&advisor.list, rows, advisor.least_us);
    add_table(query, &advisor.list, advisor.whole_us);
    for (size_t i = 0; i < advisor.list.count; i++)
        describe(query, &advisor.list.items[i], i + 1, advisor.whole_us);
    conclude(&advisor);
    advise_jobs(query, selection);
    coverage_add_notes(query, selection, &coverage);
    edits_add_note(query, selection);
    free(advisor.list.items);
    return true;
}

bool query_advise(struct query *query)
{
    struct selection selection;
    return selection_make(query, selection_options_of(query->request), &selection) &&
           advise_reply(query, &selection, row_options_of(query->request));
}
