#include "commands/costs/set_off_at.h"

#include "analysis/instantiation_sites.h"
#include "commands/listing.h"
#include "store/compiles.h"
#include "store/names.h"

struct line {
    const char *key; /* Of the file. */
    uint32_t number;
    struct instantiation_site sum;
};

struct lines {
    struct line *items;
    size_t count, capacity;
};

struct classes {
    const struct database *database;
    struct arena *arena;
    struct map by_template, by_name; /* Their numbers. */
    struct buffer scratch;
};

static uint32_t class_of(void *context, const struct span *instantiation)
{
    struct classes *classes = context;
    const struct digest key = digest_pair(instantiation->key, instantiation->event);
    const uint32_t known = map_get(&classes->by_template, key);
    if (known)
        return known;
    struct slice groups[SYMBOL_GROUP_COUNT];
    struct slice name =
        slice_of(database_name(classes->database, SPAN_TEMPLATE, instantiation->key, classes->arena));
    if (instantiation->event == EVENT_INSTANTIATE_FUNCTION) {
        symbol_groups(name, &classes->scratch, groups);
        name = groups[SYMBOL_CLASS];
    }
    const uint32_t number = map_intern(&classes->by_name, digest_of(name.bytes, name.length, 0),
                                       (uint32_t)classes->by_name.count + 1);
    return map_intern(&classes->by_template, key, number);
}

static void find_declaration_event(void *context, uint32_t id, struct slice name)
{
    if (slice_is(name, "ParseDeclarationOrFunctionDefinition"))
        *(uint32_t *)context = id;
}

/* A place is KEY:LINE:COLUMN, to which a macro adds " <Spelling=...>". */
static bool read_place(const struct database *database, uint32_t place, struct line *line,
                       struct arena *arena)
{
    const char *text = store_name(database->store, SPAN_OTHER, place, arena);
    const char *spelling = text ? strstr(text, " <Spelling=") : NULL;
    char *path = text ? arena_copy(arena, text, spelling ? (size_t)(spelling - text) : strlen(text)) : NULL;
    for (int numbers = 0; numbers < 2; numbers++) {
        char *colon = path ? strrchr(path, ':') : NULL;
        if (!colon)
            return false;
        *colon = '\0';
        line->number = (uint32_t)strtoul(colon + 1, NULL, 10);
    }
    line->key = path;
    return true;
}

/* One line may hold several declarations. */
static void add_to_line(struct lines *lines, struct map *positions, struct line line)
{
    const uint32_t position =
        index_intern(positions, digest_of(line.key, strlen(line.key), line.number), lines->count);
    if (position >= lines->count) {
        VECTOR_PUSH(lines, line);
        return;
    }
    struct instantiation_site *sum = &lines->items[position].sum;
    sum->inside_us += line.sum.inside_us;
    sum->late_us += line.sum.late_us;
    sum->units = line.sum.units > sum->units ? line.sum.units : sum->units;
    if (line.sum.slowest_us > sum->slowest_us) {
        sum->slowest = line.sum.slowest;
        sum->slowest_us = line.sum.slowest_us;
    }
}

/* A library's header is the first to need a class such as std::string, but not what calls its members. */
static struct lines lines_of(const struct database *database, const struct instantiation_sites *sites,
                             const char *only_file, struct arena *arena)
{
    struct lines lines = {0};
    struct map positions = {0};
    for (size_t i = 0; i < sites->sites.count; i++) {
        struct line line = {.sum = sites->sites.items[i]};
        if (!read_place(database, line.sum.place, &line, arena) ||
            (only_file && !text_same(line.key, only_file)))
            continue;
        line.sum.late_us = key_is_project(line.key) ? line.sum.late_us : 0;
        if (line.sum.inside_us || line.sum.late_us)
            add_to_line(&lines, &positions, line);
    }
    map_release(&positions);
    arena_adopt(arena, lines.items);
    return lines;
}

static void add_table(struct query *query, const struct database *database, const struct lines *lines,
                      bool is_header, int64_t limit)
{
    static const char *const summed[] = {"total_us", "late_us", NULL};
    const struct column columns[] = {{"total_us", "time", COLUMN_TIME},
                                     {"late_us", "late", COLUMN_TIME},
                                     {"units", "units", COLUMN_COUNT},
                                     {"name", "line", COLUMN_PATH},
                                     {"template", is_header ? "slowest template" : NULL, COLUMN_NAME},
                                     {"file", NULL, COLUMN_PATH},
                                     {"line", NULL, COLUMN_NUMBER}};
    struct arena *arena = query->arena;
    const char *title =
        arena_format(arena, "%s (late: members of a class that the line was the first to need)",
                     is_header ? "Its lines set off these instantiations" : "Set off at");
    struct table *table = reply_table(query->reply, "set_off_at", title, columns, COUNT_OF(columns));
    for (const struct line *line = lines->items; line < VECTOR_END(lines); line++) {
        const char *file = key_shown(line->key, database->layout.build_prefix, arena);
        table_row(table,
                  (struct cell[]){cell_integer(line->sum.inside_us + line->sum.late_us),
                                  cell_integer(line->sum.late_us), cell_integer(line->sum.units),
                                  cell_text(arena_format(arena, "%s:%u", file, (unsigned)line->number)),
                                  cell_text(database_name(database, SPAN_TEMPLATE, line->sum.slowest, arena)),
                                  cell_text(file), cell_integer(line->number)});
    }
    listing_apply(query, table, &(struct listing){"total_us", limit, "name", "line", summed, 0});
}

static void load_sites(const struct selection *selection, const struct time_rows *units,
                       struct instantiation_sites *sites, struct arena *arena)
{
    struct store *store = selection->database->store;
    struct classes classes = {selection->database, .arena = arena};
    sites->class_of = class_of;
    sites->context = &classes;
    for (size_t i = 0; i < units->count; i++) {
        const int64_t compile = selection_at(selection, i)->compile.id;
        if (units->items[i].count &&
            !instantiation_sites_add(sites, store_spans(store, compile, SPAN_TEMPLATE),
                                     store_spans(store, compile, SPAN_OTHER)))
            store_report_damage(store);
    }
    sites->context = NULL;
    free(classes.scratch.items);
    map_release(&classes.by_template);
    map_release(&classes.by_name);
}

void set_off_at_add(struct query *query, const struct selection *selection, const struct subject *subject,
                    const struct time_rows *units, int64_t limit)
{
    const struct database *database = selection->database;
    struct store *store = database->store;
    const bool is_header = subject->span_kind == SPAN_HEADER;
    const char *header = is_header ? store_name(store, SPAN_HEADER, subject->row.key, query->arena) : NULL;
    struct instantiation_sites sites = {.last_template = store_last_name(store, SPAN_TEMPLATE),
                                        .subject = is_header ? 0 : subject->row.key};
    store_visit_names(store, SPAN_PASS, 0, find_declaration_event, &sites.declaration_event);
    if (!sites.declaration_event || (is_header && !(header && key_is_project(header))))
        return;
    if (!is_header && subject->grouping != GROUP_NONE)
        sites.groups = database_groups(database, SPAN_TEMPLATE, subject->grouping, query->arena);
    load_sites(selection, units, &sites, query->arena);
    const struct lines lines = lines_of(database, &sites, header, query->arena);
    if (lines.count)
        add_table(query, database, &lines, is_header, limit);
    instantiation_sites_release(&sites);
}
