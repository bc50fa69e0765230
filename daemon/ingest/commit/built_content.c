#include "ingest/commit/built_content.h"

static bool is_carried_over(const struct unit *unit)
{
    return unit->counted.inputs && unit_currency(unit->stored.status) == CURRENCY_CARRIED_OVER;
}

/* An object from a cache is of the files as they were when it was restored, and not as its last compile saw
 * them. */
static void list_unit_by_unit(const struct units *units, struct versions *versions,
                              const struct version_uses *uses, struct ids *content)
{
    struct ids inputs = {0};
    struct map seen = {0};
    versions_next_round(versions);
    for (size_t i = 0; i < units->count; i++) {
        const struct unit *unit = units->items[i];
        store_set(units->names->store, unit->counted.inputs, &inputs);
        for (size_t at = 0; at < inputs.count; at++) {
            const uint32_t file = inputs.items[at] < uses->count ? uses->items[inputs.items[at]].file : 0;
            if (!file || !key_is_in_source(names_file_key(units->names, file)))
                continue;
            const uint32_t version = is_carried_over(unit)
                                         ? versions_of(versions, file, unit->output_ns / 1000)
                                         : inputs.items[at];
            if (!map_get(&seen, digest_pair(version, 0)))
                VECTOR_PUSH(content, version);
            map_put(&seen, digest_pair(version, 0), 1);
        }
    }
    ids_sort(content);
    map_release(&seen);
    free(inputs.items);
}

static void list_in_use(struct names *names, const struct version_uses *uses, struct ids *content)
{
    for (uint32_t version = 0; version < uses->count; version++)
        if (uses->items[version].users > 0 &&
            key_is_in_source(names_file_key(names, uses->items[version].file)))
            VECTOR_PUSH(content, version);
}

int64_t built_content_store(const struct units *units, struct versions *versions,
                            const struct version_uses *uses)
{
    bool has_carried_over = false;
    for (size_t i = 0; i < units->count; i++)
        has_carried_over |= is_carried_over(units->items[i]);
    struct ids content = {0};
    if (has_carried_over)
        list_unit_by_unit(units, versions, uses, &content);
    else
        list_in_use(units->names, uses, &content);
    const int64_t set = store_intern_set(units->names->store, &content);
    free(content.items);
    return set;
}
