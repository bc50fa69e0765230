#include "ingest/commit/built_content.h"

#include "store/versions.h"

static bool is_carried_over(const struct unit *unit)
{
    return unit->counted.inputs && unit_currency(unit->stored.status) == CURRENCY_CARRIED_OVER;
}

/* An object from a cache is of the files as they were when it was restored, and not as its last compile saw
 * them. */
static void list_unit_by_unit(const struct units *units, struct versions *versions, struct ids *content)
{
    struct arena arena = {0};
    struct ids inputs = {0};
    struct map seen = {0};
    const struct version_files files = store_load_version_files(units->names->store, &arena);
    versions_next_round(versions);
    for (size_t i = 0; i < units->count; i++) {
        const struct unit *unit = units->items[i];
        store_set(units->names->store, unit->counted.inputs, &inputs);
        for (size_t at = 0; at < inputs.count; at++) {
            const uint32_t file = version_file(&files, inputs.items[at]);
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
    arena_release(&arena);
}

int64_t built_content_store(const struct units *units, struct versions *versions)
{
    bool has_carried_over = false;
    for (size_t i = 0; i < units->count; i++)
        has_carried_over |= is_carried_over(units->items[i]);
    struct ids content = {0};
    if (has_carried_over)
        list_unit_by_unit(units, versions, &content);
    else
        store_project_versions(units->names->store, &content);
    const int64_t set = store_intern_set(units->names->store, &content);
    free(content.items);
    return set;
}
