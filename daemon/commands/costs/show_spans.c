#include "base/map.h"
#include "commands/costs/show.h"
#include "store/names.h"

/* The way from a source file to a header, as a tree of shared beginnings. Chain 0 is the empty one. */
struct chain {
    uint32_t before, key;
};

struct exploration {
    struct query *query;
    const struct selection *selection;
    const struct subject *subject;
    const uint32_t *groups;
    uint32_t last_key;
    uint32_t unit; /* The position of the one being read; links follow the units. */

    struct ids open; /* The keys of the open spans, by depth. */
    VECTOR(struct chain) chains;
    struct map chains_by_step;
    struct breakdown above, below, units;
};

static struct exploration begin(struct query *query, const struct selection *selection,
                                const struct subject *subject)
{
    const struct database *database = selection->database;
    return (struct exploration){
        .query = query,
        .selection = selection,
        .subject = subject,
        .groups = subject->grouping == GROUP_NONE
                      ? NULL
                      : database_groups(database, subject->span_kind, subject->grouping, query->arena),
        .last_key = store_last_name(database->store, subject->span_kind),
        .above.query = query,
        .below.query = query,
        .units.query = query};
}

static const char *name_unit(const void *context, uint32_t position)
{
    return selection_at(((const struct exploration *)context)->selection, position)->name;
}

static const char *name_sibling(const void *context, uint32_t key)
{
    const struct exploration *exploration = context;
    return key ? database_name(exploration->selection->database, exploration->subject->span_kind, key,
                               exploration->query->arena)
               : "(code that is not a template)";
}

static const char *name_chain(const void *context, uint32_t chain)
{
    const struct exploration *exploration = context;
    const char *text = chain ? NULL : "(the source file itself)";
    for (; chain; chain = exploration->chains.items[chain - 1].before) {
        const char *name = name_sibling(exploration, exploration->chains.items[chain - 1].key);
        text = text ? arena_format(exploration->query->arena, "%s > %s", name, text) : name;
    }
    return text;
}

static const char *name_pass(const void *context, uint32_t event)
{
    const struct exploration *exploration = context;
    return database_name(exploration->selection->database, SPAN_PASS, event, exploration->query->arena);
}

/* Only the nearest includers are told apart, which bounds the length of a row. */
static uint32_t chain_above(struct exploration *exploration, uint32_t depth)
{
    enum { LONGEST_CHAIN = 24 };
    uint32_t chain = 0;
    for (uint32_t i = depth > LONGEST_CHAIN ? depth - LONGEST_CHAIN : 0; i < depth; i++) {
        const struct chain step = {chain, exploration->open.items[i]};
        chain = map_intern(&exploration->chains_by_step, digest_pair(step.before, step.key),
                           (uint32_t)exploration->chains.count + 1);
        if (chain > exploration->chains.count)
            VECTOR_PUSH(&exploration->chains, step);
    }
    return chain;
}

static void explore_nesting(struct exploration *exploration, struct slice value)
{
    const enum span_kind kind = exploration->subject->span_kind;
    const uint32_t wanted = exploration->subject->row.key;
    struct pack_reader reader = unpack_begin(kind, value);
    uint32_t inside = UINT32_MAX; /* The depth of the outermost open span of the subject. */
    for (struct span span; unpack_span(&reader, &span) && span.key <= exploration->last_key;) {
        VECTOR_RESERVE(&exploration->open, (size_t)span.depth + 1);
        exploration->open.items[span.depth] = span.key;
        if (span.depth > inside) {
            if (span.depth == inside + 1)
                breakdown_add(&exploration->below, span.key, exploration->unit, span.duration_us);
            continue;
        }
        inside = (exploration->groups ? exploration->groups[span.key] : span.key) == wanted ? span.depth
                                                                                            : UINT32_MAX;
        if (inside == UINT32_MAX)
            continue;
        const uint32_t above = kind == SPAN_HEADER ? chain_above(exploration, span.depth)
                               : span.depth        ? exploration->open.items[0]
                                                   : 0;
        breakdown_add(&exploration->above, above, exploration->unit, span.duration_us);
        breakdown_add(&exploration->units, exploration->unit, exploration->unit, span.duration_us);
    }
    if (!bits_ended(&reader.bits) || unpack_failed(&reader))
        store_report_damage(exploration->selection->database->store);
}

static void add_units(struct exploration *exploration)
{
    breakdown_finish(&exploration->units, "In these units", (struct column){"in_units", "unit", COLUMN_PATH},
                     exploration->subject->row.figures.total_us, name_unit, exploration);
}

void show_nesting(struct query *query, const struct selection *selection, const struct subject *subject)
{
    struct exploration exploration = begin(query, selection, subject);
    const int64_t whole_us = subject->row.figures.total_us;
    for (; exploration.unit < selection->units.count && whole_us; exploration.unit++)
        explore_nesting(&exploration,
                        store_spans(selection->database->store,
                                    selection->units.items[exploration.unit].compile.id, subject->span_kind));
    if (subject->span_kind == SPAN_HEADER) {
        breakdown_finish(&exploration.above, "First included through",
                         (struct column){"included_through", "chain", COLUMN_PATH}, whole_us, name_chain,
                         &exploration);
        breakdown_finish(&exploration.below, "It includes",
                         (struct column){"includes", "header", COLUMN_PATH}, whole_us, name_sibling,
                         &exploration);
    } else {
        breakdown_finish(&exploration.above, "Set off by",
                         (struct column){"set_off_by", "outermost template", COLUMN_NAME}, whole_us,
                         name_sibling, &exploration);
        breakdown_finish(&exploration.below, "It sets off",
                         (struct column){"sets_off", "template", COLUMN_NAME}, whole_us, name_sibling,
                         &exploration);
    }
    add_units(&exploration);
    free(exploration.open.items);
    free(exploration.chains.items);
    map_release(&exploration.chains_by_step);
}

static void observe_share(void *context, uint32_t row, uint32_t event, int64_t share_us)
{
    struct exploration *exploration = context;
    if (row != exploration->subject->row.key || !share_us || event > exploration->last_key)
        return;
    breakdown_add(&exploration->below, event, exploration->unit, share_us);
    breakdown_add(&exploration->units, exploration->unit, exploration->unit, share_us);
}

void show_function(struct query *query, const struct selection *selection, const struct subject *subject)
{
    struct store *store = selection->database->store;
    struct exploration exploration = begin(query, selection, subject);
    struct tally tally = {SPAN_FUNCTION, exploration.last_key, exploration.groups,
                          observe_share, &exploration,         .compiles = 0};
    exploration.last_key = store_last_name(store, SPAN_PASS);
    for (; exploration.unit < selection_size(selection); exploration.unit++)
        store_fold(store, &tally, &selection_at(selection, exploration.unit)->compile, 1);
    tally_release(&tally);
    breakdown_finish(&exploration.below,
                     "In these passes (a container's row holds the passes that were too short to trace)",
                     (struct column){"passes", "pass", COLUMN_NAME}, subject->row.figures.total_us, name_pass,
                     &exploration);
    add_units(&exploration);
}
