#include "analysis/instantiation_sites.h"

struct unit {
    VECTOR(struct span) declarations; /* By their starts. */
    size_t next;                      /* The first that has not begun. */
    struct ids open;                  /* Positions of those that have, innermost last. */
    struct map places_by_class;
    uint32_t place; /* Of the current outermost instantiation, or 0. */
    bool is_late;
};

/* Times must not go back from one call to the next. */
static uint32_t place_at(struct unit *unit, int64_t us)
{
    for (; unit->next < unit->declarations.count && unit->declarations.items[unit->next].start_us <= us;
         unit->next++)
        VECTOR_PUSH(&unit->open, (uint32_t)unit->next);
    for (; unit->open.count; unit->open.count--) {
        const struct span *innermost = &unit->declarations.items[unit->open.items[unit->open.count - 1]];
        if (us - innermost->start_us < innermost->duration_us)
            return innermost->key;
    }
    return 0;
}

static void begin_outermost(const struct instantiation_sites *sites, struct unit *unit,
                            const struct span *span)
{
    unit->place = place_at(unit, span->start_us);
    unit->is_late = !unit->place;
    if (unit->is_late && span->event == EVENT_INSTANTIATE_FUNCTION)
        unit->place = map_get(&unit->places_by_class, digest_pair(sites->class_of(sites->context, span), 0));
    else if (!unit->is_late && span->event == EVENT_INSTANTIATE_CLASS)
        map_intern(&unit->places_by_class, digest_pair(sites->class_of(sites->context, span), 0),
                   unit->place);
}

static void bill(struct instantiation_sites *sites, const struct unit *unit, const struct span *span)
{
    const uint32_t position =
        index_intern(&sites->sites_by_place, digest_pair(unit->place, 0), sites->sites.count);
    if (position == sites->sites.count)
        VECTOR_PUSH(&sites->sites, (struct instantiation_site){.place = unit->place});
    struct instantiation_site *site = &sites->sites.items[position];
    *(unit->is_late ? &site->late_us : &site->inside_us) += span->duration_us;
    site->units += site->last_unit != sites->units;
    site->last_unit = sites->units;
    if (span->duration_us > site->slowest_us) {
        site->slowest = span->key;
        site->slowest_us = span->duration_us;
    }
}

static bool read_declarations(const struct instantiation_sites *sites, struct unit *unit, struct slice others)
{
    struct pack_reader reader = unpack_begin(SPAN_OTHER, others);
    for (struct span span; unpack_span(&reader, &span);)
        if (span.event == sites->declaration_event && span.key)
            VECTOR_PUSH(&unit->declarations, span);
    return !unpack_failed(&reader);
}

static bool read_templates(struct instantiation_sites *sites, struct unit *unit, struct slice templates)
{
    struct pack_reader reader = unpack_begin(SPAN_TEMPLATE, templates);
    uint32_t billed_depth = UINT32_MAX; /* Of the open span that was billed with all that it holds. */
    for (struct span span; unpack_span(&reader, &span) && span.key <= sites->last_template;) {
        if (!span.depth)
            begin_outermost(sites, unit, &span);
        if (span.depth > billed_depth)
            continue;
        const bool counts =
            !sites->subject || (sites->groups ? sites->groups[span.key] : span.key) == sites->subject;
        billed_depth = counts ? span.depth : UINT32_MAX;
        if (counts && unit->place)
            bill(sites, unit, &span);
    }
    return bits_ended(&reader.bits) && !unpack_failed(&reader);
}

bool instantiation_sites_add(struct instantiation_sites *sites, struct slice templates, struct slice others)
{
    struct unit unit = {0};
    sites->units++;
    const bool ok = read_declarations(sites, &unit, others) && read_templates(sites, &unit, templates);
    free(unit.declarations.items);
    free(unit.open.items);
    map_release(&unit.places_by_class);
    return ok;
}

void instantiation_sites_release(struct instantiation_sites *sites)
{
    free(sites->sites.items);
    map_release(&sites->sites_by_place);
}
