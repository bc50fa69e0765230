/* `advise`: the few changes that are most worth making. */
#include "commands/advice/advise.h"

#include "analysis/duplicates.h"
#include "analysis/extern_templates.h"
#include "analysis/include_savings.h"
#include "analysis/joint_lines.h"
#include "analysis/pch_plan.h"
#include "analysis/timeline.h"
#include "buildtally/format.h"
#include "buildtally/refuted.h"
#include "commands/advice/commit_counts.h"
#include "commands/advice/edit_text.h"
#include "commands/advice/memory_advice.h"
#include "commands/advice/outline_loader.h"
#include "commands/advice/step_loader.h"
#include "commands/advice/target_loader.h"
#include "commands/costs/ranking.h"
#include "commands/coverage.h"
#include "commands/edits.h"
#include "commands/findings.h"
#include "commands/handlers.h"

enum {
    DEFAULT_ADVICE = 10,
    MOST_UNSURE = 3, /* Of each kind that only a compiler can confirm, unless -n is given. */
    MOST_RARE_EDITS = 1,
    RANKED_CLASSES = 1000,
    LEAST_SAVING_PER_MILLE = 5, /* Of the build. */
};

struct advice {
    struct edit_list edits;
    struct targets targets; /* Which the edits point to. */
    int64_t whole_us;       /* The time of all units, which savings are shares of. */
    int64_t least_us;       /* A smaller saving is not worth a mention. */
    bool knows_lines;
};

/* Loading a unit's graph is most of the work, so each is loaded once for both analyses. */
static void propose_from_graphs(struct advice *advice, struct include_loader *includes, struct pch_plan *plan,
                                struct reply *reply)
{
    struct line_savings lines = {0};
    struct joint_lines joint = {0};
    struct error lack = {0};
    pch_plan_begin(plan, &advice->targets);
    for (uint32_t unit; (unit = pch_plan_next_unit(plan)) != NO_INDEX;) {
        struct include_graph *graph = include_loader_load(includes, unit);
        line_savings_add(&lines, graph);
        joint_lines_add(&joint, graph);
        pch_plan_add_unit(plan, graph);
    }
    if (plan->survey.configured_example)
        reply_say(reply, BLOCK_NOTE,
                  "some headers, such as <%s>, cannot be precompiled: the project first defines a macro that "
                  "they use",
                  plan->survey.configured_example);
    if (plan->unguarded_example)
        reply_say(reply, BLOCK_NOTE,
                  "it would pay to precompile %s, but that needs an include guard or #pragma once first",
                  key_shown(plan->unguarded_example, includes->database->layout.build_prefix, plan->arena));
    advice->knows_lines = include_loader_check(includes, reply, &lack);
    if (advice->knows_lines) {
        line_savings_propose(&lines, &includes->graph.directives, advice->least_us, &advice->edits);
        joint_lines_propose(&joint, &includes->graph.directives, advice->least_us, &advice->edits,
                            plan->arena);
        plan->unity.most_us = FIGURE_UNKNOWN;
        VECTOR_PUSH(&advice->edits, (struct edit){EDIT_UNITY, .saving = plan->unity});
    } else {
        reply_say(reply, BLOCK_NOTE, "no advice on lines, as %s", lack.message);
        reply_say(reply, BLOCK_HINT, "%s", lack.hint);
    }
    pch_plan_release(plan);
    joint_lines_release(&joint);
    free(lines.items);
}

/* Without git's history, no header is known to be. */
static void mark_rarely_edited(struct query *query, const struct include_loader *includes,
                               struct outlines *outlines)
{
    const char *checkout = includes->database->layout.roots.checkout;
    struct map counts = {0};
    struct error lack = {0};
    const bool is_known =
        checkout && !includes->database->reads_no_files &&
        commit_counts_read(query, checkout, clock_epoch_us() - USUAL_HISTORY_US, &counts, &lack);
    for (size_t file = 0; is_known && file < outlines->files.count; file++) {
        const char *key = includes->graph.directives.files.items[file].key;
        outlines->files.items[file].is_rarely_edited =
            key && map_get(&counts, digest_text(key)) <= MOST_RARE_EDITS;
    }
    map_release(&counts);
}

static struct ranking rank_classes(struct query *query, struct selection *selection, enum span_kind kind)
{
    const struct rank_spec spec = {.span_kind = kind, .grouping = GROUP_CLASS, .limit = RANKED_CLASSES};
    return ranking_make(query, selection, &spec);
}

static void drop_refuted(struct edit_list *edits, const char *checkout, struct arena *arena)
{
    size_t kept = 0;
    if (!refuted_any(checkout))
        return;
    for (const struct edit *edit = edits->items; edit < VECTOR_END(edits); edit++) {
        const struct strings places =
            edit->kind == EDIT_INCLUDE ? include_places(&edit->include, arena) : (struct strings){0};
        if (!places.count || !refuted_holds(checkout, &places))
            edits->items[kept++] = *edit;
    }
    edits->count = kept;
}

/* Savings come from traces, and must be shares of the same kind of time. Ninja's log and clang's traces hold
 * wall time, but GCC's hold CPU time. */
static const int64_t *unit_times_us(const struct selection *selection, const struct steps *steps,
                                    struct arena *arena)
{
    const struct state_entries *units = &selection->units;
    const int64_t *wall_us = timeline_unit_times_us(steps, units, arena);
    int64_t *times_us = arena_alloc(arena, units->count, sizeof *times_us);
    uint32_t tool = 0;
    for (size_t i = 0; !tool && i < units->count; i++)
        tool = units->items[i].compile.tool;
    bool is_gcc = database_is_gcc(selection->database, tool, arena);
    for (size_t i = 0; i < units->count; i++) {
        const struct compile *compile = &units->items[i].compile;
        if (compile->tool && compile->tool != tool) {
            tool = compile->tool;
            is_gcc = database_is_gcc(selection->database, tool, arena);
        }
        times_us[i] = !is_gcc ? wall_us[i] : compile->cpu_us > 0 ? compile->cpu_us : compile->total_us;
    }
    return times_us;
}

static struct advice find_advice(struct query *query, struct selection *selection)
{
    const struct state_entries *units = &selection->units;
    const struct steps steps = steps_load(selection, query->arena).steps;
    const int64_t *times_us = unit_times_us(selection, &steps, query->arena);
    struct advice advice = {.targets = targets_load(selection, &steps, query->arena)};
    for (size_t i = 0; i < units->count; i++)
        advice.whole_us += times_us[i];
    advice.least_us = max_i64(advice.whole_us * LEAST_SAVING_PER_MILLE / 1000, 1);

    struct include_loader includes;
    include_loader_open(&includes, selection->database, units, GRAPH_COSTS, query->arena);
    struct outlines outlines = outlines_load(&includes);
    mark_rarely_edited(query, &includes, &outlines);
    duplicates_propose(&advice.targets, units, times_us, &advice.edits);
    struct pch_plan plan = {units, times_us, &outlines, &advice.edits, .arena = query->arena};
    propose_from_graphs(&advice, &includes, &plan, query->reply);
    include_loader_close(&includes);
    if (!selection->database->reads_no_files)
        drop_refuted(&advice.edits, selection->database->layout.roots.checkout, query->arena);

    const struct ranking instantiated = rank_classes(query, selection, SPAN_TEMPLATE);
    const struct ranking emitted = rank_classes(query, selection, SPAN_FUNCTION);
    extern_templates_propose(&instantiated, &emitted, &outlines, &advice.edits);
    outlines_release(&outlines);
    return advice;
}

static void add_table(struct reply *reply, const struct advice *advice, const struct edit_text *texts)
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
                                            {"verified", NULL, COLUMN_FLAG},
                                            {"apply_with_own", NULL, COLUMN_TEXT},
                                            {"targets", NULL, COLUMN_TEXT},
                                            {"exempt", NULL, COLUMN_TEXT},
                                            {"lines", NULL, COLUMN_TEXT},
                                            {"header", NULL, COLUMN_TEXT}};
    struct table *table = reply_table(reply, "rows", NULL, columns, COUNT_OF(columns));
    for (size_t i = 0; i < advice->edits.count; i++) {
        const struct saving *saving = &advice->edits.items[i].saving;
        const struct edit_text *text = &texts[i];
        table_row(table,
                  (struct cell[]){cell_text(text->kind), cell_text(text->target), cell_text(text->name),
                                  cell_text(text->title), cell_integer(saving->us),
                                  cell_percent(saving->us, advice->whole_us), cell_known(saving->most_us),
                                  saving->most_us < 0 ? cell_null()
                                                      : cell_percent(saving->most_us, advice->whole_us),
                                  saving->scope_us ? cell_percent(saving->us, saving->scope_us) : cell_null(),
                                  cell_integer(saving->units), cell_text(text->how), cell_text(text->apply),
                                  cell_null(), cell_text(text->apply_with_own), cell_text(text->targets),
                                  cell_text(text->exempt), cell_text(text->lines), cell_text(text->header)});
    }
}

static void describe(struct reply *reply, const struct saving *saving, const struct edit_text *words,
                     size_t number, int64_t whole_us)
{
    struct buffer text = {0};
    buffer_format(&text, "Saves %s (%.1f%% of compile time)", format_time(saving->us).text,
                  percent_of(saving->us, whole_us));
    if (saving->most_us >= 0)
        buffer_format(&text, " to %s (%.1f%%)", format_time(saving->most_us).text,
                      percent_of(saving->most_us, whole_us));
    buffer_format(&text, " in %s", format_plural(saving->units, "unit").text);
    if (saving->scope_us && saving->scope_us != whole_us)
        buffer_format(&text, ", %.0f%% of their time", percent_of(saving->us, saving->scope_us));
    reply_say(reply, BLOCK_TITLE, "%zu. %s", number, words->title);
    reply_say(reply, BLOCK_TEXT, "%s. %s", buffer_text(&text), words->how);
    reply_say(reply, BLOCK_CODE, "%s", words->apply);
    free(text.items);
}

static void add_finding(struct query *query, const struct edit *edit, const struct edit_text *words)
{
    const bool is_line = edit->kind == EDIT_INCLUDE;
    findings_add(query, (struct finding){words->kind, FINDING_WARNING, is_line ? edit->include.key : NULL,
                                         is_line ? edit->include.line : 0,
                                         arena_format(query->arena, "%s: saves %s in %s", words->title,
                                                      format_time(edit->saving.us).text,
                                                      format_plural(edit->saving.units, "unit").text)});
}

/* Each unit has one precompiled header at most, so only those savings add up. */
static void conclude(struct reply *reply, const struct advice *advice)
{
    const struct edit_list *list = &advice->edits;
    const int64_t whole_us = advice->whole_us;
    int64_t sure_us = 0;
    size_t sure_count = 0;
    for (size_t i = 0; i < list->count; i++) {
        sure_us += list->items[i].kind == EDIT_PCH ? list->items[i].saving.us : 0;
        sure_count += list->items[i].kind == EDIT_PCH;
    }
    reply_fact(reply, "total_us", cell_integer(whole_us));
    reply_fact(reply, "pch_saving_us", cell_integer(sure_us));
    reply_fact(reply, "pch_saving_percent", cell_percent(sure_us, whole_us));
    if (!list->count)
        reply_say(reply, BLOCK_TEXT,
                  "No precompiled header%s or extern template would save %.1f%% of compile time.",
                  advice->knows_lines ? ", #include line" : "", percent_of(LEAST_SAVING_PER_MILLE, 1000));
    if (sure_count > 1)
        reply_say(reply, BLOCK_TEXT, "The precompiled headers together save %s (%.1f%%).",
                  format_time(sure_us).text, percent_of(sure_us, whole_us));
    if (list->count > 1 && sure_count < list->count)
        reply_say(reply, BLOCK_TEXT,
                  "Each saving is for that change alone. Lines and templates overlap with the rest, so build "
                  "and ask again after a change.");
}

static void note_unread_files(struct reply *reply)
{
    reply_say(
        reply, BLOCK_NOTE,
        "this advice is from what was stored. Not known without the sources and build files: macros "
        "defined before an #include, include guards, whether a template is a class or a struct, and which "
        "targets belong to an external project");
    reply_say(reply, BLOCK_HINT, "to read them as they are today, add --source-root DIR");
}

bool advise_reply(struct query *query, struct selection *selection, struct row_options rows)
{
    if (coverage_explain_empty(query, selection) ||
        (coverage_has_no_spans(query, selection) && coverage_explain_no_spans(query, selection)))
        return true;
    selection_load(query, selection);
    /* The caller's selection may serve other answers. */
    struct selection latest = *selection;
    latest.units.items = arena_alloc(query->arena, latest.units.count, sizeof *latest.units.items);
    for (size_t i = 0; i < latest.units.count; i++)
        latest.units.items[i] = selection->units.items[i];
    struct database database = *selection->database;
    database.reads_no_files = !selection_may_read_files(query, selection);
    latest.database = &database;
    selection = &latest;
    selection_keep_latest(selection);
    const struct coverage coverage = coverage_of(selection);
    struct advice advice = find_advice(query, selection);
    edit_list_keep_best(&advice.edits,
                        (struct edit_limits){advice.least_us, (size_t)row_limit(rows, DEFAULT_ADVICE),
                                             rows.limit ? SIZE_MAX : MOST_UNSURE});
    struct edit_text *texts = arena_alloc(query->arena, advice.edits.count, sizeof *texts);
    for (size_t i = 0; i < advice.edits.count; i++)
        texts[i] = edit_text_of(&advice.edits.items[i], selection, query->arena);
    add_table(query->reply, &advice, texts);
    for (size_t i = 0; i < advice.edits.count; i++)
        describe(query->reply, &advice.edits.items[i].saving, &texts[i], i + 1, advice.whole_us);
    for (size_t i = 0; i < advice.edits.count; i++)
        add_finding(query, &advice.edits.items[i], &texts[i]);
    conclude(query->reply, &advice);
    memory_advice_add(query->reply, selection);
    coverage_add_notes(query, selection, &coverage);
    if (database.reads_no_files)
        note_unread_files(query->reply);
    else
        edits_add_note(query, selection);
    free(advice.edits.items);
    targets_release(&advice.targets);
    return true;
}

bool query_advise(struct query *query)
{
    struct selection selection;
    return selection_make(query, selection_options_of(query->request), &selection) &&
           advise_reply(query, &selection, row_options_of(query->request));
}
