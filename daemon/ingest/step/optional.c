#include "ingest/step/optional.h"

static struct digest configuration_key(const struct unit *unit)
{
    return digest_pair(unit->command->configuration, 0);
}

static struct digest target_key(const struct unit *unit)
{
    return digest_pair(unit->command->configuration, digest_optional_text(unit->stored.target).low);
}

static void find_begun(const struct units *units, struct map *begun)
{
    for (size_t i = 0; i < units->count; i++) {
        const struct unit *unit = units->items[i];
        if (unit->command && (unit->output_ns || unit->stored.content != CONTENT_NONE)) {
            map_put(begun, configuration_key(unit), 1);
            map_put(begun, target_key(unit), 1);
        }
    }
}

void optional_mark(struct units *units)
{
    struct map begun = {0};
    bool knows_begun = false;
    for (size_t i = 0; i < units->count; i++) {
        struct unit *unit = units->items[i];
        unit->is_optional = unit->is_missing = false;
        if (!unit->command || unit->output_ns)
            continue;
        if (!knows_begun) {
            ninja_needs_read(&units->files->needs, units->files->layout.roots.build);
            find_begun(units, &begun);
            knows_begun = true;
        }
        const bool is_target_begun = map_get(&begun, target_key(unit)) != 0;
        const bool is_other_configuration = begun.count && !map_get(&begun, configuration_key(unit));
        unit->is_missing = is_target_begun && unit->stored.target;
        unit->is_optional =
            !is_target_begun &&
            (is_other_configuration || ninja_needs_is_optional(&units->files->needs, unit->command->output));
    }
    map_release(&begun);
}
