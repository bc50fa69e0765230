#include "commands/currency.h"

#include "buildtally/file.h"
#include "commands/edits.h"
#include "store/versions.h"

/* An object from a cache may be of the edited files, if it is newer than they are. */
static int64_t made_us(struct query *query, const struct selection *state, const struct state_entry *unit)
{
    struct stat status;
    const bool is_dated =
        unit->status == UNIT_STALE && unit->output &&
        file_signature(path_join(query->arena, state->database->layout.roots.build, unit->output), &status);
    return is_dated ? file_mtime_ns(&status) / 1000 : 0;
}

static bool reads_edit(struct query *query, const struct selection *state, const struct state_entry *unit,
                       const struct edited_versions *edited, struct ids *inputs)
{
    const int64_t since_us = made_us(query, state, unit);
    store_set(state->database->store, unit->compile.inputs, inputs);
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i] < edited->count && edited->items[inputs->items[i]] > since_us)
            return true;
    return false;
}

static void count(struct currencies *currencies, const struct state_entry *unit, enum currency currency)
{
    if (currency == CURRENCY_NONE || text_ends(unit->trace, LINK_TRACE_EXTENSION))
        return;
    const char **example = &currencies->examples[currency];
    currencies->counts[currency]++;
    if (!*example || strcmp(unit->name, *example) < 0)
        *example = unit->name;
}

struct currencies currency_of_state(struct query *query, const struct selection *state)
{
    enum currency *of_units = arena_alloc(query->arena, state->units.count, sizeof *of_units);
    struct currencies currencies = {.of_units = of_units};
    const struct edited_versions edited = edits_find_versions(query, state);
    struct ids inputs = {0};
    for (size_t i = 0; i < state->units.count; i++) {
        const struct state_entry *unit = &state->units.items[i];
        of_units[i] = edited.count && reads_edit(query, state, unit, &edited, &inputs)
                          ? CURRENCY_OUTDATED
                          : unit_currency(unit->status);
        count(&currencies, unit, of_units[i]);
    }
    for (size_t i = 0; i < state->left_out.count; i++)
        count(&currencies, &state->left_out.items[i], unit_currency(state->left_out.items[i].status));
    free(inputs.items);
    return currencies;
}
