#include "commands/history/pair_loader.h"

#include "buildtally/flags.h"
#include "buildtally/privacy.h"
#include "store/compiles.h"
#include "store/names.h"
#include "store/versions.h"

static bool has_one_database(const struct pair_loader *loader)
{
    return loader->databases[OLD] == loader->databases[NEW];
}

static struct lookups *lookups_of(struct pair_loader *loader, enum side side)
{
    return &loader->lookups[has_one_database(loader) ? OLD : side];
}

static struct store *store_of(const struct pair_loader *loader, enum side side)
{
    return loader->databases[side]->store;
}

/* False if the database has no such name. */
static bool learn_name(struct pair_loader *loader, enum side side, enum span_kind kind, uint32_t id)
{
    struct lookups *lookups = lookups_of(loader, side);
    struct arena arena = {0};
    const char *name = store_name(store_of(loader, side), kind, id, &arena);
    if (name) {
        struct map *numbers = &loader->numbers[kind];
        const uint32_t number = map_intern(numbers, pair_name_digest(kind, arena_string(&arena, name)),
                                           (uint32_t)numbers->count + 1);
        VECTOR_EXTEND(&lookups->numbers[kind], (size_t)id + 1);
        lookups->numbers[kind].items[id] = number;
        if (kind == SPAN_HEADER) {
            VECTOR_EXTEND(&lookups->paths, (size_t)id + 1);
            lookups->paths.items[id] = arena_string(
                &loader->arena, key_shown(name, loader->databases[side]->layout.build_prefix, &arena));
        } else if (kind == SPAN_PASS) {
            VECTOR_EXTEND(&loader->works, (size_t)number + 1);
            loader->works.items[number] = pair_work_of_event(name);
        }
    }
    arena_release(&arena);
    return name != NULL;
}

static inline struct pair_name name_of(struct pair_loader *loader, enum side side, enum span_kind kind,
                                       uint32_t id)
{
    const struct lookups *lookups = lookups_of(loader, side);
    const struct ids *numbers = &lookups->numbers[kind];
    if ((id >= numbers->count || !numbers->items[id]) && !learn_name(loader, side, kind, id))
        return (struct pair_name){0, id, ""};
    return (struct pair_name){numbers->items[id], id, kind == SPAN_HEADER ? lookups->paths.items[id] : NULL};
}

static struct pack_reader begin_reading(const struct pair_loader *loader, enum side side, enum span_kind kind)
{
    return unpack_begin(kind,
                        store_spans(store_of(loader, side), loader->pair.entries[side]->compile.id, kind));
}

static void end_reading(const struct pair_loader *loader, enum side side, const struct pack_reader *reader)
{
    if (unpack_failed(reader))
        store_report_damage(store_of(loader, side));
}

static void load_events(struct pair_loader *loader, enum side side)
{
    struct pack_reader reader = begin_reading(loader, side, SPAN_PASS);
    for (struct record record; unpack_record(&reader, &record);) {
        /* A count that was summed from spans depends on which of them were slow enough to be kept. */
        if (record.is_from_spans)
            continue;
        const struct pair_name name = name_of(loader, side, SPAN_PASS, record.event);
        if (name.number)
            pair_add_event(&loader->pair, side, name, loader->works.items[name.number], record.count,
                           record.duration_us);
    }
    end_reading(loader, side, &reader);
}

static const struct cached_text *load_text(struct pair_loader *loader, enum side side, uint32_t id,
                                           struct cached_text *cache)
{
    if (cache->id == id)
        return cache;
    arena_release(&cache->arena);
    *cache = (struct cached_text){.id = id};
    cache->stored = id ? store_name(store_of(loader, side), SPAN_OTHER, id, &cache->arena) : NULL;
    cache->is_format_1 = cache->stored && flags_have_unquoted_value(cache->stored);
    return cache;
}

/* Format 1 has no quotes, and more of its flags are hidden. Flags that are compared with it must be alike. */
static void spell_flags(const struct pair_loader *loader, struct cached_text *flags, bool as_format_1)
{
    if (!flags->stored || (flags->text && flags->is_as_format_1 == as_format_1))
        return;
    struct arena *arena = &flags->arena;
    const char *plain = flags_without_quotes(flags->stored, arena);
    const char *hidden = as_format_1 ? privacy_hide_values(plain, arena)
                                     : flags_without_quotes(privacy_hide_values(flags->stored, arena), arena);
    /* An export has its values hidden, so the other side's must be too. */
    const bool has_export = loader->databases[OLD]->exported_path || loader->databases[NEW]->exported_path;
    flags->text = has_export ? hidden : plain;
    flags->shown = loader->hides_secrets ? hidden : flags->text;
    flags->is_as_format_1 = as_format_1;
}

static void load_toolchains(struct pair_loader *loader)
{
    struct cached_text *flags = loader->flags;
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        load_text(loader, side, loader->pair.entries[side]->compile.flags, &flags[side]);
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        const uint32_t tool = loader->pair.entries[side]->compile.tool;
        spell_flags(loader, &flags[side], flags[OLD].is_format_1 || flags[NEW].is_format_1);
        loader->pair.toolchains[side] =
            (struct toolchain){load_text(loader, side, tool, &loader->compilers[side])->stored,
                               flags[side].text, flags[side].shown};
    }
}

/* NULL if the database has no such version. */
static const struct loaded_version *load_version(struct pair_loader *loader, enum side side, uint32_t id)
{
    struct lookups *lookups = lookups_of(loader, side);
    if (id >= lookups->versions.count || !lookups->versions.items[id].version.id) {
        struct arena arena = {0};
        struct version version;
        const bool exists = store_version(store_of(loader, side), id, &version, &arena);
        arena_release(&arena);
        if (!exists)
            return NULL;
        VECTOR_EXTEND(&lookups->versions, (size_t)id + 1);
        lookups->versions.items[id] = (struct loaded_version){
            name_of(loader, side, SPAN_HEADER, version.file), {id, version.hash, version.lines}};
    }
    return &lookups->versions.items[id];
}

static void load_inputs(struct pair_loader *loader, enum side side)
{
    store_set(store_of(loader, side), loader->pair.entries[side]->compile.inputs, &loader->inputs);
    for (size_t i = 0; i < loader->inputs.count; i++) {
        const struct loaded_version *input = load_version(loader, side, loader->inputs.items[i]);
        if (input)
            pair_add_input(&loader->pair, side, input->file, input->version, i == 0);
    }
}

struct changes pair_load(struct pair_loader *loader, const struct state_entry *old,
                         const struct state_entry *new)
{
    struct pair *pair = &loader->pair;
    pair_begin(pair, old, new);
    pair->has_same_inputs = has_one_database(loader) && old->compile.inputs == new->compile.inputs;
    /* Not the unit's name, which may end in its target. */
    pair->source_path =
        new->source ? key_shown(new->source, loader->databases[NEW]->layout.build_prefix, &loader->arena)
                    : new->name;
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        load_events(loader, side);
    load_toolchains(loader);
    struct changes changes = changes_find(pair);
    if (changes_need_inputs(&changes)) {
        load_inputs(loader, NEW);
        load_inputs(loader, OLD);
        changes_add_inputs(&changes);
    }
    return changes;
}

static void load_front_end(struct pair_loader *loader, enum side side)
{
    struct pack_reader reader = begin_reading(loader, side, SPAN_HEADER);
    for (struct span span; unpack_span(&reader, &span);)
        pair_add_header(&loader->pair, side, name_of(loader, side, SPAN_HEADER, span.key), span);
    end_reading(loader, side, &reader);
    reader = begin_reading(loader, side, SPAN_TEMPLATE);
    for (struct span span; unpack_span(&reader, &span);)
        if (!span.depth)
            pair_add_instantiation(&loader->pair, side, name_of(loader, side, SPAN_TEMPLATE, span.key), span);
    end_reading(loader, side, &reader);
}

static void load_functions(struct pair_loader *loader, enum side side)
{
    struct tally *tally = &lookups_of(loader, side)->functions;
    if (tally->span_kind != SPAN_FUNCTION)
        *tally =
            (struct tally){SPAN_FUNCTION, .last_key = store_last_name(store_of(loader, side), SPAN_FUNCTION)};
    tally_reset(tally);
    store_fold(store_of(loader, side), tally, &loader->pair.entries[side]->compile, 1);
    for (size_t i = 0; i < tally->touched.count; i++) {
        const uint32_t id = tally->touched.items[i];
        pair_add_function(&loader->pair, side, name_of(loader, side, SPAN_FUNCTION, id),
                          tally->rows.items[id].total_us);
    }
}

void pair_load_spans(struct pair_loader *loader)
{
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        load_front_end(loader, side);
        load_functions(loader, side);
    }
}

void pair_loader_release(struct pair_loader *loader)
{
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        struct lookups *lookups = &loader->lookups[side];
        for (size_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
            free(lookups->numbers[kind].items);
        free((void *)lookups->paths.items);
        free(lookups->versions.items);
        tally_release(&lookups->functions);
        arena_release(&loader->compilers[side].arena);
        arena_release(&loader->flags[side].arena);
    }
    for (size_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        map_release(&loader->numbers[kind]);
    free(loader->works.items);
    free(loader->inputs.items);
    arena_release(&loader->arena);
    pair_release(&loader->pair);
}
