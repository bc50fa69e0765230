#include "commands/views/report_lists.h"

#include "commands/costs/ranking_table.h"
#include "commands/costs/rankings.h"

/* Names are most of a report's size, and a build of 10,000 units has some 200 MB of them. */
enum {
    LONGEST_WHOLE_LIST = 30000,
    ROWS_OF_CUT_LIST = 10000,
    ROWS_OF_CUT_HEADERS = LONGEST_WHOLE_LIST, /* Paths are short. */
};

static const struct {
    const char *id;
    enum span_kind span_kind;
    enum grouping grouping;
} definitions[LIST_COUNT] = {
    [LIST_HEADERS] = {"headers", SPAN_HEADER, GROUP_NONE},
    [LIST_TEMPLATES] = {"templates", SPAN_TEMPLATE, GROUP_NONE},
    [LIST_FUNCTIONS] = {"functions", SPAN_FUNCTION, GROUP_NONE},
    [LIST_HEADERS_BY_DIRECTORY] = {"headers-dir", SPAN_HEADER, GROUP_DIRECTORY},
    [LIST_TEMPLATES_BY_TEMPLATE] = {"templates-template", SPAN_TEMPLATE, GROUP_TEMPLATE},
    [LIST_FUNCTIONS_BY_TEMPLATE] = {"functions-template", SPAN_FUNCTION, GROUP_TEMPLATE},
    [LIST_FUNCTIONS_BY_CLASS] = {"functions-class", SPAN_FUNCTION, GROUP_CLASS},
};

void report_list_keep(struct report_list *list, uint32_t key)
{
    VECTOR_EXTEND(&list->is_kept, (size_t)key + 1);
    list->is_kept.items[key] = true;
}

static size_t usual_limit(const struct report_list *list)
{
    if (list->all.ranking.count <= LONGEST_WHOLE_LIST)
        return LONGEST_WHOLE_LIST;
    return list->spec.span_kind == SPAN_HEADER ? ROWS_OF_CUT_HEADERS : ROWS_OF_CUT_LIST;
}

static void count_members(struct report_list *list, const struct top_k *members)
{
    for (size_t i = 0; i < members->candidates.count; i++) {
        const uint32_t group = list->groups[members->candidates.items[i].key];
        VECTOR_EXTEND(&list->members, (size_t)group + 1);
        list->members.items[group]++;
    }
}

void report_lists_open(struct report_list lists[LIST_COUNT], const struct query *query,
                       struct selection *selection, int64_t limit)
{
    for (enum list_id id = 0; id < LIST_COUNT; id++) {
        struct report_list *list = &lists[id];
        const struct rank_spec spec = {definitions[id].span_kind, definitions[id].grouping, .limit = ALL_ROWS,
                                       .omits_symbols = true};
        *list = (struct report_list){definitions[id].id, .spec = spec};
        answer_begin(&list->answer, query);
        list->all = ranking_begin(&list->answer.query, selection, &spec);
        list->slowest = top_k_slowest(&list->all, limit ? (size_t)limit : usual_limit(list));
        for (size_t i = 0; i < list->slowest.count; i++)
            report_list_keep(list, list->slowest.items[i]);
        if (spec.grouping == GROUP_NONE)
            continue;
        list->groups =
            database_groups(selection->database, spec.span_kind, spec.grouping, list->answer.query.arena);
        count_members(list, &lists[spec.span_kind].all);
    }
}

/* For each row, the entry of `by_key` for it, or else its key. */
static void add_numbers(struct blocks *blocks, const char *name, const struct ranking *ranking,
                        const uint32_t *by_key)
{
    buffer_format(&blocks->json, "\"%s\":[", name);
    for (size_t i = 0; i < ranking->rows.count; i++) {
        const uint32_t key = ranking->rows.items[i].key;
        blocks_add_integer(blocks, i ? "," : "", by_key ? by_key[key] : key);
    }
    buffer_add_text(&blocks->json, "]");
}

static void add_groups(struct blocks *blocks, const struct report_list lists[LIST_COUNT],
                       const struct ranking *ranking, enum span_kind kind)
{
    const char *lead = ",\"groups\":{";
    for (const struct report_list *list = lists; list < lists + LIST_COUNT; list++) {
        if (list->groups && list->spec.span_kind == kind) {
            buffer_add_text(&blocks->json, lead);
            add_numbers(blocks, list->id, ranking, list->groups);
            lead = ",";
        }
    }
    buffer_add_text(&blocks->json, "}");
}

static void write_list(struct blocks *blocks, struct report_list lists[LIST_COUNT], struct report_list *list,
                       struct selection *selection)
{
    struct query *query = &list->answer.query;
    top_k_keep(&list->all, list->is_kept.items, list->is_kept.count);
    const struct ranking ranking = ranking_finish(selection, &list->spec, &list->all);
    rankings_add_table(query, selection, &list->spec, &ranking);
    blocks_add_answer(blocks, "{\"reply\":", &list->answer, true);
    blocks_add_integer(blocks, ",\"count\":", ranking.count);
    blocks_add_integer(blocks, ",\"slowest\":", (int64_t)list->slowest.count);
    buffer_add_text(&blocks->json, ",");
    add_numbers(blocks, "keys", &ranking, NULL);
    if (list->groups) {
        buffer_add_text(&blocks->json, ",");
        add_numbers(blocks, "members", &ranking, list->members.items);
    } else {
        add_groups(blocks, lists, &ranking, list->spec.span_kind);
    }
    blocks_finish(blocks, "}", list->id);
}

void report_lists_write(struct report_list lists[LIST_COUNT], struct selection *selection,
                        struct blocks *blocks)
{
    /* The lists of groups come last, so their `groups` outlive the members' lists. */
    for (struct report_list *list = lists; list < lists + LIST_COUNT; list++) {
        write_list(blocks, lists, list, selection);
        reply_release(&list->answer.reply);
        free(list->members.items);
        free(list->is_kept.items);
    }
}
