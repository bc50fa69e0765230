#include "commands/costs/subject.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/costs/ranking_table.h"
#include "commands/name_search.h"

struct search {
    enum span_kind span_kind;
    enum grouping grouping;
    bool prefers_short_path;
    enum name_fit fit;
    struct ids keys; /* All that fit so well. */
    uint32_t shortest;
    size_t fewest_folders;
};

static size_t count_folders(const char *path)
{
    size_t count = 0;
    for (; *path; path++)
        count += *path == '/';
    return count;
}

static void consider(void *context, uint32_t key, struct slice name, enum name_fit fit)
{
    struct search *search = context;
    if (fit < search->fit)
        return;
    const size_t folders = search->prefers_short_path ? count_folders(name.bytes) : 0;
    search->keys.count = fit > search->fit ? 0 : search->keys.count;
    if (!search->keys.count || folders < search->fewest_folders) {
        search->shortest = key;
        search->fewest_folders = folders;
    }
    search->fit = fit;
    VECTOR_PUSH(&search->keys, key);
}

/* Among the units and then the links. */
static enum name_fit find_unit(const struct selection *selection, const struct name_pattern *wanted,
                               struct subject *subject, int64_t *matches)
{
    enum name_fit best = FIT_NONE;
    for (size_t i = 0; i < selection_size(selection) && *wanted->typed != '<'; i++) {
        const struct state_entry *unit = selection_at(selection, i);
        const bool is_whole = text_same(unit->trace, wanted->typed) ||
                              text_same(unit->source, wanted->typed) ||
                              text_same(unit->output, wanted->typed);
        const enum name_fit fit = is_whole ? FIT_WHOLE : name_pattern_fit(wanted, unit->name);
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

static int64_t count_dependents(struct query *query, const struct selection *selection, uint32_t file)
{
    const struct ids counts = selection_dependents(query, selection, NULL);
    return file < counts.count && counts.items[file] ? (int64_t)counts.items[file] : FIGURE_UNKNOWN;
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
                                     .dependents = search->span_kind == SPAN_HEADER
                                                       ? count_dependents(query, selection, first.items[0])
                                                       : FIGURE_UNKNOWN};
    return 1;
}

/* A file may be typed from the working directory, or through a link. */
static const char *as_shown(struct query *query, const struct database *database, const char *name)
{
    const char *path = request_path(query->request, name, query->arena);
    if (!file_exists(path) || file_is_directory(path) || !strpbrk(name, "./"))
        return name;
    return name_from_path(query, database, name[0] == '/' ? path : name);
}

static struct search search_kind(struct query *query, const struct database *database, enum span_kind kind,
                                 const struct name_pattern *pattern)
{
    const bool is_group = (kind == SPAN_TEMPLATE || kind == SPAN_FUNCTION) && strstr(pattern->typed, "<$>");
    /* `<string>` is not `experimental/string`, which includes it and so is slower. */
    struct search search = {kind, is_group ? GROUP_TEMPLATE : GROUP_NONE,
                            .prefers_short_path = pattern->is_include};
    name_search(database, kind, search.grouping, NULL, pattern, consider, &search);
    arena_adopt(query->arena, search.keys.items);
    return search;
}

bool subject_find(struct query *query, struct selection *selection, const char *name, struct subject *subject)
{
    if (!*name)
        return error_set(query->err, ERROR_USAGE, "the name is empty");
    const struct database *database = selection->database;
    const struct name_pattern file = name_pattern_of_file(as_shown(query, database, name), query->arena);
    const struct name_pattern code = name_pattern_of_code(name, query->arena);
    int64_t matches = 0;
    selection_load(query, selection);
    struct search best = {.fit = find_unit(selection, &file, subject, &matches)};
    /* No function is known by only the end of its name, so a path that fits so well ends the search. */
    for (enum span_kind kind = SPAN_HEADER;
         kind <= SPAN_FUNCTION && best.fit < (kind == SPAN_HEADER ? FIT_WHOLE : FIT_END); kind++) {
        const struct search search = search_kind(query, database, kind, kind == SPAN_HEADER ? &file : &code);
        best = search.fit > best.fit ? search : best;
    }
    if (!best.fit) {
        error_set(query->err, ERROR_MISSING, "no unit, header, template or function%s is called '%.200s'",
                  selection->description, name);
        if (search_kind(query, database, SPAN_PASS, &code).fit >= FIT_SHORTENED)
            return error_hint(query->err, "it is a pass; see `buildtally passes %s`",
                              text_for_shell(name, query->arena));
        return error_hint(
            query->err,
            "give any part of a name that a ranking shows; what takes under 0.5 ms is not in the traces");
    }
    if (best.prefers_short_path && best.keys.count > 1) {
        reply_say(query->reply, BLOCK_NOTE, "'%.200s' matches %s; this has the shortest path", name,
                  format_plural((int64_t)best.keys.count, "header").text);
        best.keys = (struct ids){&best.shortest, 1, 1};
    }
    if (best.keys.count)
        matches = pick(query, selection, &best, subject);
    if (matches > 1)
        reply_say(query->reply, BLOCK_NOTE, "'%.200s' matches %s; this is the slowest", name,
                  format_plural(matches, subject->unit ? "unit" : ranking_noun(subject->span_kind)).text);
    return true;
}
