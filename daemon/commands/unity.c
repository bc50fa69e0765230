#include "commands/unity.h"

#include "commands/listing.h"
#include "model/language.h"
#include "model/pack.h"
#include "store/compiles.h"
#include "store/names.h"
#include "store/versions.h"

struct search {
    const struct unity_search *wanted;
    struct arena *arena;
    struct strings sources; /* By file number; NULL for a file that is no source, or is not wanted. */
    size_t source_count;
};

static void add_source(void *context, uint32_t file, struct slice name)
{
    struct search *search = context;
    if (!language_is_source(name.bytes) ||
        (search->wanted->accepts && !search->wanted->accepts(search->wanted->context, name.bytes)))
        return;
    VECTOR_EXTEND(&search->sources, (size_t)file + 1);
    search->sources.items[file] = arena_string(search->arena, name.bytes);
    search->source_count++;
}

static const char *source_name(const struct search *search, uint32_t file)
{
    return file < search->sources.count ? search->sources.items[file] : NULL;
}

/* In most builds this leaves none, and then no unit's files need to be read. */
static void drop_units(struct search *search, const struct state_entries *entries)
{
    for (const struct state_entry *entry = entries->items; entry < VECTOR_END(entries); entry++) {
        if (unit_currency(entry->status) != CURRENCY_NONE && source_name(search, entry->source_id)) {
            search->sources.items[entry->source_id] = NULL;
            search->source_count--;
        }
    }
}

/* With no dependencies, the trace still names each file that was slow enough. */
static void read_files(struct store *store, const struct version_files *known, const struct compile *compile,
                       struct ids *files)
{
    store_set_files(store, known, compile->inputs, files);
    if (compile->inputs)
        return;
    struct pack_reader reader = unpack_begin(SPAN_HEADER, store_spans(store, compile->id, SPAN_HEADER));
    for (struct span span; unpack_span(&reader, &span);)
        VECTOR_PUSH(files, span.key);
    if (unpack_failed(&reader))
        store_report_damage(store);
    ids_sort_distinct(files, 0);
}

static struct unity_members read_members(const struct search *search, struct store *store)
{
    const struct state_entries *entries = search->wanted->entries;
    const struct version_files known = store_load_version_files(store, search->arena);
    struct unity_members members = {0};
    struct ids files = {0};
    for (size_t unit = 0; unit < entries->count; unit++) {
        const struct compile *compile = &entries->items[unit].compile;
        if (!compile->id || compile->kind == COMPILE_LINK ||
            (search->wanted->skips && search->wanted->skips[unit]))
            continue;
        read_files(store, &known, compile, &files);
        for (size_t i = 0; i < files.count; i++)
            if (source_name(search, files.items[i]))
                VECTOR_PUSH(&members, (struct unity_member){unit, source_name(search, files.items[i])});
    }
    free(files.items);
    arena_adopt(search->arena, members.items);
    return members;
}

struct unity_members unity_find_members(const struct query *query, const struct database *database,
                                        const struct unity_search *wanted)
{
    struct search search = {wanted, .arena = query->arena};
    database_visit_names(database, SPAN_HEADER, GROUP_NONE, NULL, NULL, add_source, &search);
    arena_adopt(query->arena, (void *)search.sources.items);
    drop_units(&search, wanted->entries);
    return search.source_count ? read_members(&search, database->store) : (struct unity_members){0};
}

void unity_add_table(struct query *query, const struct state_entries *entries,
                     const struct unity_members *members, int64_t limit)
{
    static const struct column columns[] = {{"name", "source", COLUMN_PATH}, {"unit", "unit", COLUMN_PATH}};
    if (!members->count)
        return;
    struct table *table =
        reply_table(query->reply, "members", "Compiled as part of a unit", columns, COUNT_OF(columns));
    for (const struct unity_member *member = members->items; member < VECTOR_END(members); member++)
        table_row(table,
                  (struct cell[]){cell_text(member->name), cell_text(entries->items[member->unit].name)});
    listing_apply(query, table, &(struct listing){.sort = "name", .limit = limit, .name = "name"});
    if ((int64_t)members->count > limit)
        table_footer(
            table,
            (struct cell[]){cell_text(listing_rest_label(query, (int64_t)members->count - limit, "source")),
                            cell_null()});
}
