#include "commands/history/pair.h"

#include "store/names.h"
#include "store/versions.h"

static void release_lookups(struct lookups *lookups)
{
    for (size_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        free(lookups->numbers[kind].items);
    free(lookups->versions.items);
    tally_release(&lookups->functions);
}

void pair_use_databases(struct pair *pair, const struct database *old, const struct database *new)
{
    const struct database *const databases[SIDE_COUNT] = {old, new};
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        pair->lookups[side] = &pair->own_lookups[old == new ? OLD : side];
        pair->lookups[side]->database = databases[side];
        pair->lookups[side]->functions.span_kind = SPAN_FUNCTION;
        pair->lookups[side]->functions.last_key = store_last_name(databases[side]->store, SPAN_FUNCTION);
    }
}

/* An edit above a lambda moves it, which must not make all that uses it seem new. */
static struct digest identity_of(enum span_kind kind, char *name)
{
    const struct slice whole = slice_of(name);
    size_t kept = 0;
    size_t from = 0;
    for (struct slice path; kind == SPAN_TEMPLATE && symbol_find_path(whole, from, &path);) {
        const size_t end = (size_t)(path.bytes - name) + path.length;
        memmove(name + kept, name + from, end - from);
        kept += end - from;
        from = end + strspn(name + end, ":0123456789");
    }
    memmove(name + kept, name + from, whole.length - from);
    return digest_of(name, kept + whole.length - from, 0);
}

static uint32_t number_of(struct pair *pair, enum side side, enum span_kind kind, uint32_t id)
{
    struct lookups *lookups = pair->lookups[side];
    struct ids *numbers = &lookups->numbers[kind];
    if (id < numbers->count && numbers->items[id])
        return numbers->items[id];
    struct arena arena = {0};
    const char *name = store_name(lookups->database->store, kind, id, &arena);
    uint32_t number = 0;
    if (name) {
        number = map_intern(&pair->numbers_by_name[kind], identity_of(kind, arena_string(&arena, name)),
                            (uint32_t)pair->numbers_by_name[kind].count + 1);
        VECTOR_EXTEND(numbers, (size_t)id + 1);
        numbers->items[id] = number;
    }
    arena_release(&arena);
    return number;
}

static struct item *touch(struct pair *pair, enum side side, enum span_kind kind, uint32_t id)
{
    const uint32_t number = number_of(pair, side, kind, id);
    VECTOR_EXTEND(&pair->items[kind], (size_t)number + 1);
    struct item *item = pair_item(pair, kind, number);
    if (item->pair != pair->number) {
        *item = (struct item){.pair = pair->number};
        if (number)
            VECTOR_PUSH(&pair->present[kind], number);
    }
    item->ids[side] = id;
    return item;
}

static struct pack_reader read_span_kind(const struct pair *pair, enum side side, enum span_kind kind)
{
    return unpack_begin(
        kind, store_spans(pair->lookups[side]->database->store, pair->entries[side]->compile.id, kind));
}

static void check_end(const struct pair *pair, enum side side, const struct pack_reader *reader)
{
    if (unpack_failed(reader))
        store_report_damage(pair->lookups[side]->database->store);
}

void pair_begin(struct pair *pair, const struct state_entry *old, const struct state_entry *new)
{
    pair->number++;
    pair->entries[OLD] = old;
    pair->entries[NEW] = new;
    pair->source = 0;
    for (size_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        pair->present[kind].count = 0;
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        struct pack_reader reader = read_span_kind(pair, side, SPAN_PASS);
        for (struct record record; unpack_record(&reader, &record);) {
            /* A count that was summed from spans depends on which of them were slow enough to be kept. */
            if (record.is_from_spans)
                continue;
            struct item *event = touch(pair, side, SPAN_PASS, record.event);
            event->count[side] = record.count;
            event->time_us[side] = record.duration_us;
        }
        check_end(pair, side, &reader);
    }
}

static const struct known_version *look_up_version(struct pair *pair, enum side side, uint32_t id)
{
    struct lookups *lookups = pair->lookups[side];
    if (id >= lookups->versions.count || !lookups->versions.items[id].file_id) {
        struct arena arena = {0};
        struct version version;
        const bool exists = store_version(lookups->database->store, id, &version, &arena);
        arena_release(&arena);
        if (!exists)
            return NULL;
        VECTOR_EXTEND(&lookups->versions, (size_t)id + 1);
        lookups->versions.items[id] = (struct known_version){number_of(pair, side, SPAN_HEADER, version.file),
                                                             version.file, version.hash, version.lines};
    }
    return &lookups->versions.items[id];
}

/* The two sources are one item, whatever they are called. */
void pair_add_dependencies(struct pair *pair)
{
    for (int side = NEW; side >= OLD; side--) {
        store_set(pair->lookups[side]->database->store, pair->entries[side]->compile.inputs, &pair->set);
        for (size_t i = 0; i < pair->set.count; i++) {
            const struct known_version *version = look_up_version(pair, side, pair->set.items[i]);
            if (!version)
                continue;
            struct item *file = i == 0 && pair->source ? pair_item(pair, SPAN_HEADER, pair->source)
                                                       : touch(pair, side, SPAN_HEADER, version->file_id);
            file->ids[side] = version->file_id;
            file->versions[side] = pair->set.items[i];
            pair->source = i == 0 && !pair->source ? version->file : pair->source;
        }
    }
}

struct known_version pair_version(const struct pair *pair, const struct item *file, enum side side)
{
    return file->versions[side] ? pair->lookups[side]->versions.items[file->versions[side]]
                                : (struct known_version){0};
}

/* Leaves the spans in `sources`, keyed by common number. */
static void add_files(struct pair *pair, enum side side)
{
    struct pack_reader reader = read_span_kind(pair, side, SPAN_HEADER);
    pair->sources.count = 0;
    pair->in_headers_us[side] = 0;
    for (struct span span; unpack_span(&reader, &span);) {
        struct item *file = touch(pair, side, SPAN_HEADER, span.key);
        span.key = number_of(pair, side, SPAN_HEADER, span.key);
        VECTOR_RESERVE(&pair->open, (size_t)span.depth + 1);
        pair->open.items[span.depth] = span.key;
        if (!file->with_nested_us[side])
            file->within[side] = span.depth ? pair->open.items[span.depth - 1] : 0;
        file->time_us[side] += span.duration_us;
        file->with_nested_us[side] += span.duration_us;
        if (span.depth)
            pair_item(pair, SPAN_HEADER, pair->open.items[span.depth - 1])->time_us[side] -= span.duration_us;
        else
            pair->in_headers_us[side] += span.duration_us;
        VECTOR_PUSH(&pair->sources, span);
    }
    check_end(pair, side, &reader);
}

/* The innermost file that is open at a moment. Moments must come in order; `open` holds positions in
 * `sources`. */
static uint32_t file_at(struct pair *pair, size_t *next, int64_t moment_us)
{
    const struct span *sources = pair->sources.items;
    struct ids *open = &pair->open;
    for (; *next < pair->sources.count && sources[*next].start_us <= moment_us; (*next)++) {
        open->count = (size_t)min_i64(sources[*next].depth, (int64_t)open->count);
        VECTOR_PUSH(open, (uint32_t)*next);
    }
    while (open->count && sources[open->items[open->count - 1]].start_us +
                                  sources[open->items[open->count - 1]].duration_us <=
                              moment_us)
        open->count--;
    return open->count ? sources[open->items[open->count - 1]].key : 0;
}

static void add_instantiations(struct pair *pair, enum side side)
{
    struct pack_reader reader = read_span_kind(pair, side, SPAN_TEMPLATE);
    size_t next = 0;
    pair->open.count = 0;
    for (struct span span; unpack_span(&reader, &span);) {
        if (span.depth)
            continue;
        struct item *instance = touch(pair, side, SPAN_TEMPLATE, span.key);
        const size_t number = (size_t)(instance - pair->items[SPAN_TEMPLATE].items);
        VECTOR_EXTEND(&pair->sides_by_template, number + 1);
        pair->sides_by_template.items[number] |= 1U << side;
        instance->time_us[side] += span.duration_us;
        instance->within[side] = file_at(pair, &next, span.start_us);
    }
    check_end(pair, side, &reader);
}

static void add_functions(struct pair *pair, enum side side)
{
    struct tally *tally = &pair->lookups[side]->functions;
    tally_reset(tally);
    store_fold(pair->lookups[side]->database->store, tally, &pair->entries[side]->compile, 1);
    for (size_t i = 0; i < tally->touched.count; i++)
        touch(pair, side, SPAN_FUNCTION, tally->touched.items[i])->time_us[side] +=
            tally->rows.items[tally->touched.items[i]].total_us;
}

void pair_add_spans(struct pair *pair)
{
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        add_files(pair, side);
        add_instantiations(pair, side);
        add_functions(pair, side);
    }
}

const char *pair_name(const struct pair *pair, enum span_kind kind, uint32_t number, struct arena *arena)
{
    const struct item *item = pair_item(pair, kind, number);
    const enum side side = item->ids[NEW] ? NEW : OLD;
    return database_name(pair->lookups[side]->database, kind, item->ids[side], arena);
}

void pair_release(struct pair *pair)
{
    release_lookups(&pair->own_lookups[OLD]);
    release_lookups(&pair->own_lookups[NEW]);
    for (size_t kind = 0; kind < RANKED_KIND_COUNT; kind++) {
        map_release(&pair->numbers_by_name[kind]);
        free(pair->items[kind].items);
        free(pair->present[kind].items);
    }
    free(pair->sides_by_template.items);
    free(pair->set.items);
    free(pair->sources.items);
    free(pair->open.items);
}
