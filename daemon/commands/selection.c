#include "commands/selection.h"

#include "analysis/dependents.h"
#include "base/map.h"
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/name_search.h"
#include "commands/unity.h"
#include "store/names.h"
#include "store/versions.h"

#include <fnmatch.h>

/* What --in takes: a glob, a directory, or a name as it is printed. */
struct place {
    const char *glob;
    struct name_pattern pattern;
};

static bool is_in_place(const void *context, const char *name)
{
    const struct place *place = context;
    return fnmatch(place->glob, name, 0) == 0 || path_below(place->glob, name) ||
           name_pattern_fit(&place->pattern, name) >= FIT_SHORTENED;
}

/* By position, whether the unit or one of its members is in the place. */
static const bool *find_in_place(struct query *query, const struct database *database,
                                 const struct state_entries *all, const char *glob)
{
    glob = text_same(glob, ".") ? name_from_path(query, database, glob) : glob;
    const struct name_pattern pattern =
        name_pattern_for(query, database, SPAN_HEADER, text_same(glob, ".") ? "*" : glob);
    const struct place place = {pattern.typed, pattern};
    bool *is_in = arena_alloc(query->arena, all->count + 1, sizeof *is_in);
    bool are_all_in = true;
    for (size_t i = 0; i < all->count; i++) {
        const struct state_entry *entry = &all->items[i];
        is_in[i] =
            is_in_place(&place, entry->name) ||
            (entry->source &&
             is_in_place(&place, key_shown(entry->source, database->layout.build_prefix, query->arena)));
        are_all_in &= is_in[i];
    }
    if (are_all_in)
        return is_in;
    const struct unity_members members =
        unity_find_members(query, database, &(struct unity_search){all, is_in, is_in_place, &place});
    for (size_t i = 0; i < members.count; i++)
        is_in[members.items[i].unit] = true;
    return is_in;
}

static void add_up(struct selection *selection)
{
    selection->count = (int64_t)selection->units.count;
    selection->total_us = selection->frontend_us = selection->backend_us = selection->link_us =
        selection->link_backend_us = 0;
    for (size_t i = 0; i < selection->units.count; i++) {
        selection->total_us += selection->units.items[i].compile.total_us;
        selection->frontend_us += selection->units.items[i].compile.frontend_us;
        selection->backend_us += selection->units.items[i].compile.backend_us;
    }
    for (size_t i = 0; i < selection->links.count; i++) {
        selection->link_us += selection->links.items[i].compile.total_us;
        selection->link_backend_us += selection->links.items[i].compile.backend_us;
    }
}

static void take_entries(struct query *query, struct selection *selection, struct state_entries all)
{
    const struct unit_filter filter = selection->filter;
    const bool *is_in = filter.glob ? find_in_place(query, selection->database, &all, filter.glob) : NULL;
    const struct name_pattern target = name_pattern_of_text(filter.target ? filter.target : "", query->arena);
    selection->units = (struct state_entries){.items = all.items};
    for (size_t i = 0; i < all.count; i++) {
        const struct state_entry *entry = &all.items[i];
        if ((is_in && !is_in[i]) ||
            (filter.target &&
             name_pattern_fit(&target, entry->target ? entry->target : UNITS_NO_TARGET) < FIT_SHORTENED))
            continue;
        if (!unit_status_counts(entry->status) || !entry->compile.id)
            VECTOR_PUSH(&selection->left_out, *entry);
        else if (entry->compile.kind == COMPILE_LINK)
            VECTOR_PUSH(&selection->links, *entry);
        else
            selection->units.items[selection->units.count++] = *entry;
    }
    arena_adopt(query->arena, selection->left_out.items);
    arena_adopt(query->arena, selection->links.items);
    selection->is_loaded = true;
    add_up(selection);
}

void selection_load(struct query *query, struct selection *selection)
{
    if (!selection->is_loaded)
        take_entries(query, selection,
                     database_entries(selection->database, selection->source, selection->when, query->arena));
}

void selection_of_changes(struct query *query, struct database *database, int64_t older, int64_t newer,
                          struct selection *before, struct selection *after)
{
    struct selection *const sides[] = {before, after};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        struct state_entries entries =
            store_changed_entries(database->store, older, newer, sides[i] == before, query->arena);
        state_cache_name_entries(&entries, database->layout.build_prefix, query->arena);
        *sides[i] = (struct selection){.database = database, .description = ""};
        take_entries(query, sides[i], entries);
    }
}

struct selection selection_of_build(struct query *query, const struct ref *ref, struct unit_filter filter)
{
    struct selection selection = {.database = ref->database,
                                  .filter = filter,
                                  .source = ENTRIES_OF_BUILD,
                                  .when = ref->build.id,
                                  .description =
                                      arena_format(query->arena, " in build %s", ref_describe(query, ref))};
    selection_load(query, &selection);
    return selection;
}

struct selection selection_of_state(struct query *query, const struct ref *ref, struct unit_filter filter)
{
    struct selection selection = {.database = ref->database,
                                  .filter = filter,
                                  .source = ENTRIES_OF_STATE,
                                  .when = ref->build.id,
                                  .description =
                                      arena_format(query->arena, " as of %s", ref_describe(query, ref))};
    selection_load(query, &selection);
    return selection;
}

struct selection selection_of_entries(const struct selection *whole, struct state_entries units)
{
    struct selection selection = {.database = whole->database,
                                  .filter = whole->filter,
                                  .source = whole->source,
                                  .when = whole->when,
                                  .description = whole->description,
                                  .is_loaded = true,
                                  .units = units};
    add_up(&selection);
    return selection;
}

void selection_keep_latest(struct selection *selection)
{
    struct state_entries *units = &selection->units;
    struct map places = {0};
    if (selection->source == ENTRIES_OF_STATE)
        return;
    for (size_t i = 0; i < units->count; i++) {
        const struct state_entry entry = units->items[i];
        const uint32_t next = (uint32_t)places.count + 1;
        const uint32_t place = map_intern(&places, digest_pair((uint64_t)entry.unit, 0), next);
        if (place == next || entry.compile.id > units->items[place - 1].compile.id)
            units->items[place - 1] = entry;
    }
    units->count = places.count;
    add_up(selection);
    map_release(&places);
}

static void select_current(struct query *query, struct selection *selection)
{
    const struct build build = store_latest_build(selection->database->store, BUILD_NOW, query->arena);
    /* An export is of the last state that held anything. */
    selection->when = selection->database->exported_path
                          ? ref_latest(query, selection->database, BUILD_NOW).build.id
                          : BUILD_NOW;
    selection->is_current = selection->when >= build.id && !unit_filter_is_set(selection->filter);
    selection->count = build.units;
    selection->total_us = build.total_us;
    selection->frontend_us = build.frontend_us;
    selection->backend_us = build.backend_us;
    selection->link_us = build.link_us;
}

struct selection_options selection_options_of(const struct request *request)
{
    const char *const *given = request->options;
    return (struct selection_options){{given[OPTION_IN], given[OPTION_TARGET]},
                                      given[OPTION_AT],
                                      given[OPTION_BUILD],
                                      given[OPTION_SINCE] != NULL,
                                      request_moment(request, OPTION_SINCE, 0)};
}

bool selection_find(struct query *query, struct selection_options wanted, struct selection *selection)
{
    struct ref ref;
    *selection = (struct selection){query->database, wanted.filter, ENTRIES_OF_STATE, .description = ""};
    if ((wanted.at || wanted.build) && !ref_resolve(query, wanted.at ? wanted.at : wanted.build, &ref))
        return false;
    if (wanted.at) {
        *selection = selection_of_state(query, &ref, wanted.filter);
    } else if (wanted.build) {
        *selection = selection_of_build(query, &ref, wanted.filter);
    } else if (wanted.has_since) {
        selection->source = ENTRIES_SINCE;
        selection->when = wanted.since_us;
        selection->description = arena_format(
            query->arena, " since %s", format_date_in(query->request->time_zone, selection->when).text);
    } else {
        select_current(query, selection);
    }
    if (!selection->is_current)
        selection_load(query, selection);
    return store_ok(selection->database->store, query->err);
}

bool selection_make(struct query *query, struct selection_options wanted, struct selection *selection)
{
    if (!selection_find(query, wanted, selection))
        return false;
    selection_load(query, selection);
    return store_ok(selection->database->store, query->err);
}

void selection_fold(const struct selection *selection, struct tally *tally)
{
    struct store *store = selection->database->store;
    tally->last_key = store_last_name(store, tally->span_kind);
    for (size_t i = 0; i < selection_size(selection); i++)
        store_fold(store, tally, &selection_at(selection, i)->compile, 1);
}

struct ids selection_dependents(struct query *query, const struct selection *selection,
                                const uint32_t *groups)
{
    struct store *store = selection->database->store;
    const struct version_files known = store_load_version_files(store, query->arena);
    struct dependents dependents = {groups, .last_file = store_last_name(store, SPAN_HEADER)};
    struct ids files = {0};
    for (size_t i = 0; i < selection->units.count; i++) {
        store_set_files(store, &known, selection->units.items[i].compile.inputs, &files);
        dependents_add(&dependents, &files);
    }
    free(files.items);
    return dependents_finish(&dependents, query->arena);
}
