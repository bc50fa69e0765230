/* A unit that nobody has asked for is not missed: one outside the default build whose target has not been
 * built, or one of a configuration that has not been built while another has. */
#include "ingest/session.h"

static struct digest configuration_key(const struct unit *unit)
{
    return digest_pair(unit->plan->configuration, 0);
}

static struct digest target_key(const struct unit *unit)
{
    return digest_pair(unit->plan->configuration, digest_optional_text(unit->stored.target).low);
}

static void find_begun(const struct ingest *ingest, struct map *begun)
{
    for (size_t i = 0; i < ingest->units.count; i++) {
        const struct unit *unit = ingest->units.items[i];
        if (unit->plan && (unit->output_ns || unit->stored.content != CONTENT_NONE)) {
            map_put(begun, configuration_key(unit), 1);
            map_put(begun, target_key(unit), 1);
        }
    }
}

void optional_mark(struct ingest *ingest)
{
    struct map begun = {0};
    bool knows_begun = false;
    for (size_t i = 0; i < ingest->units.count; i++) {
        struct unit *unit = ingest->units.items[i];
        unit->is_optional = unit->is_owed = false;
        if (!unit->plan || unit->output_ns)
            continue;
        if (!knows_begun) {
            ninja_needs_read(&ingest->needs, ingest->layout.roots.build);
            find_begun(ingest, &begun);
            knows_begun = true;
        }
        const bool is_target_begun = map_get(&begun, target_key(unit)) != 0;
        const bool is_other_configuration = begun.count && !map_get(&begun, configuration_key(unit));
        unit->is_owed = is_target_begun && unit->stored.target;
        unit->is_optional = !is_target_begun && (is_other_configuration ||
                                                 ninja_needs_is_optional(&ingest->needs, unit->plan->output));
    }
    map_release(&begun);
}
