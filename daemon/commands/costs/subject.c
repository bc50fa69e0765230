#include "commands/costs/subject.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/costs/name_search.h"
#include "commands/costs/ranking_table.h"

enum fit { FIT_NONE, FIT_PART, FIT_END, FIT_WHOLE };

struct search {
    const char *wanted;
    enum span_kind span_kind;
    enum grouping grouping;
    enum fit fit;
    struct ids keys; /* All that fit so well. */
};

/* The end of a path, or a function's name without its return type and parameters. */
static enum fit fit_of(const char *name, const char *wanted, enum span_kind kind)
{
    const size_t length = strlen(wanted);
    enum fit best = FIT_NONE;
    for (const char *at = name; (at = strstr(at, wanted)); at++) {
        if (at == name && !at[length])
            return FIT_WHOLE;
        const bool is_end = kind == SPAN_HEADER
                                ? !at[length] && at[-1] == '/'
                                : kind == SPAN_FUNCTION && at[length] == '(' && (at == name || at[-1] == ' ');
        best = is_end ? FIT_END : best ? best : FIT_PART;
    }
    return best;
}

static void consider(void *context, uint32_t key, struct slice name)
{
    struct search *search = context;
    const enum fit fit = fit_of(name.bytes, search->wanted, search->span_kind);
    if (fit > search->fit)
        search->keys.count = 0;
    if (fit >= search->fit) {
        search->fit = fit;
        VECTOR_PUSH(&search->keys, key);
    }
}

/* Among the units and then the links. */
static enum fit find_unit(const struct selection *selection, const char *wanted, struct subject *subject,
                          int64_t *matches)
{
    enum fit best = FIT_NONE;
    for (size_t i = 0; i < selection_size(selection); i++) {
        const struct state_entry *unit = selection_at(selection, i);
        const bool is_whole = text_same(unit->trace, wanted) || text_same(unit->source, wanted);
        const enum fit fit = is_whole ? FIT_WHOLE : fit_of(unit->name, wanted, SPAN_HEADER);
        if (!fit || fit < best)
            continue;
        *matches = fit > best ? 1 : *matches + (unit->unit != subject->unit->unit);
        if (fit > best || unit->compile.total_us > subject->unit->compile.total_us)
            *subject = (struct subject){.unit = unit, .row.name = unit->name};
        best = fit;
    }
    return best;
}

static void keep_name(void *context, uint32_t key, struct slice name)
{
    (void)key;
    buffer_add(context, name.bytes, name.length);
}

/* Names stay in the database after their last use, so one that has spans in the selection is preferred. */
static int64_t pick(struct query *query, struct selection *selection, const struct search *search,
                    struct subject *subject)
{
    const struct rank_spec spec = {
        .span_kind = search->span_kind, .grouping = search->grouping, .limit = 1, .keys = &search->keys};
    const struct ranking ranking = ranking_make(query, selection, &spec);
    *subject = (struct subject){.span_kind = search->span_kind, .grouping = search->grouping};
    if (ranking.rows.count) {
        subject->row = ranking.rows.items[0];
        return ranking.count;
    }
    struct buffer name = {0};
    const struct ids first = {search->keys.items, 1, 1};
    database_visit_names(selection->database, search->span_kind, search->grouping, &first, NULL, keep_name,
                         &name);
    subject->row = (struct rank_row){.name = arena_adopt(query->arena, buffer_text(&name)),
                                     .key = first.items[0],
                                     .dependents = FIGURE_UNKNOWN};
    return 1;
}

/* A path may be typed from the working directory, and a function by its symbol. */
static const char *as_shown(struct query *query, const struct layout *layout, const char *name)
{
    const char *path = request_path(query->request, name, query->arena);
    const char *in_checkout = layout->roots.checkout ? path_below(layout->roots.checkout, path) : NULL;
    if (file_exists(path) && !file_is_directory(path) && strpbrk(name, "./"))
        return in_checkout ? in_checkout : name[0] == '/' ? path : name;
    struct buffer demangled = {0};
    symbol_demangle(name, &demangled);
    return arena_adopt(query->arena, buffer_text(&demangled));
}

bool subject_find(struct query *query, struct selection *selection, const char *name, struct subject *subject)
{
    if (!*name)
        return error_set(query->err, ERROR_USAGE, "the name is empty");
    const char *wanted = as_shown(query, &selection->database->layout, name);
    int64_t matches = 0;
    selection_load(query, selection);
    struct search best = {.fit = find_unit(selection, wanted, subject, &matches)};
    /* No function is known by only the end of its name, so a path that fits so well ends the search. */
    for (enum span_kind kind = SPAN_HEADER;
         kind <= SPAN_FUNCTION && best.fit < (kind == SPAN_HEADER ? FIT_WHOLE : FIT_END); kind++) {
        struct search search = {wanted,
                                kind,
                                kind != SPAN_HEADER && strstr(wanted, "<$>") ? GROUP_TEMPLATE : GROUP_NONE,
                                FIT_NONE,
                                {0}};
        name_search(selection->database, kind, search.grouping, NULL, wanted, consider, &search);
        arena_adopt(query->arena, search.keys.items);
        best = search.fit > best.fit ? search : best;
    }
    if (!best.fit) {
        error_set(query->err, ERROR_MISSING, "no unit, header, template or function%s is called '%.200s'",
                  selection->description, name);
        return error_hint(
            query->err,
            "give any part of a name that a ranking shows; what takes under 0.5 ms is not in the traces");
    }
    if (best.keys.count)
        matches = pick(query, selection, &best, subject);
    if (matches > 1)
        reply_say(query->reply, BLOCK_NOTE, "'%.200s' matches %s; this is the slowest", name,
                  format_plural(matches, subject->unit ? "unit" : ranking_noun(subject->span_kind)).text);
    return true;
}
