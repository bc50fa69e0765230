#include "analysis/template_origins.h"

#include <assert.h>

static void add_current_unit(const struct template_origins *origins, struct unit_sets *sets, uint32_t key)
{
    const uint32_t units = (uint32_t)origins->first_late.count;
    VECTOR_EXTEND(sets, (size_t)key + 1);
    struct unit_set *set = &sets->items[key];
    if (set->added_at != units)
        *set = (struct unit_set){set->signature + origins->unit_hash, set->units + 1, units};
}

bool template_origins_add_unit(struct template_origins *origins, struct slice templates, uint32_t last_key,
                               int64_t parsed_us)
{
    struct pack_reader reader = unpack_begin(SPAN_TEMPLATE, templates);
    origins->unit_hash = digest_pair(origins->first_late.count, 0).low;
    VECTOR_PUSH(&origins->first_late, (uint32_t)origins->late.count);
    for (struct span span; unpack_span(&reader, &span) && span.key <= last_key;) {
        if (span.event != EVENT_INSTANTIATE_FUNCTION)
            continue;
        add_current_unit(origins, &origins->templates, span.key);
        if (!span.depth && span.start_us >= parsed_us)
            VECTOR_PUSH(&origins->late, (struct late_template){span.key, span.duration_us});
    }
    return !unpack_failed(&reader);
}

void template_origins_add_file(struct template_origins *origins, uint32_t file)
{
    add_current_unit(origins, &origins->files, file);
}

void template_origins_release(struct template_origins *origins)
{
    free(origins->files.items);
    free(origins->templates.items);
    free(origins->late.items);
    free(origins->first_late.items);
}

uint64_t unit_set_signature(const struct unit_sets *sets, uint32_t key)
{
    return key < sets->count && sets->items[key].units > 1 ? sets->items[key].signature : 0;
}

const struct late_template *template_origins_late(const struct template_origins *origins, uint32_t unit,
                                                  size_t *count)
{
    const struct ids *firsts = &origins->first_late;
    assert(unit < firsts->count);
    *count = (unit + 1 < firsts->count ? firsts->items[unit + 1] : origins->late.count) - firsts->items[unit];
    return *count ? origins->late.items + firsts->items[unit] : NULL;
}
