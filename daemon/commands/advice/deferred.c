#include "commands/advice/deferred.h"

#include "store/compiles.h"
#include "store/names.h"

static void join(struct companies *companies, uint32_t key, uint32_t unit, uint64_t hash)
{
    VECTOR_EXTEND(companies, (size_t)key + 1);
    struct company *company = &companies->items[key];
    if (company->last_unit != unit)
        *company = (struct company){company->signature + hash, company->units + 1, unit};
}

void deferred_add_unit(struct deferred *deferred, struct store *store, int64_t compile, int64_t parsed_us)
{
    const uint32_t unit = (uint32_t)deferred->ends.count + 1;
    const uint32_t last_key = store_last_name(store, SPAN_TEMPLATE);
    const struct digest key = digest_pair((uint64_t)compile, 0);
    struct pack_reader reader = unpack_begin(SPAN_TEMPLATE, store_spans(store, compile, SPAN_TEMPLATE));
    deferred->last_hash = key.low;
    for (struct span span; unpack_span(&reader, &span) && span.key <= last_key;) {
        if (span.event != EVENT_INSTANTIATE_FUNCTION)
            continue;
        join(&deferred->templates, span.key, unit, key.low);
        if (!span.depth && span.start_us >= parsed_us)
            VECTOR_PUSH(&deferred->late, (struct late_template){span.key, span.duration_us});
    }
    if (unpack_failed(&reader))
        store_report_damage(store);
    VECTOR_PUSH(&deferred->ends, (uint32_t)deferred->late.count);
    map_put(&deferred->units_by_compile, key, unit);
}

void deferred_add_file(struct deferred *deferred, uint32_t file)
{
    join(&deferred->files, file, (uint32_t)deferred->ends.count, deferred->last_hash);
}

void deferred_release(struct deferred *deferred)
{
    free(deferred->files.items);
    free(deferred->templates.items);
    free(deferred->late.items);
    free(deferred->ends.items);
    map_release(&deferred->units_by_compile);
}

uint64_t deferred_signature(const struct companies *companies, uint32_t key)
{
    return key < companies->count && companies->items[key].units > 1 ? companies->items[key].signature : 0;
}

const struct late_template *deferred_templates(const struct deferred *deferred, int64_t compile,
                                               size_t *count)
{
    const uint32_t unit = map_get(&deferred->units_by_compile, digest_pair((uint64_t)compile, 0));
    const uint32_t first = unit > 1 ? deferred->ends.items[unit - 2] : 0;
    *count = unit ? deferred->ends.items[unit - 1] - first : 0;
    return *count ? deferred->late.items + first : NULL;
}
