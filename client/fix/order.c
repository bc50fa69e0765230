#include "fix/order.h"

#include "fix/changes.h"

struct order {
    struct search *search;
    struct strings tried; /* The keys of proposals. */
};

/* The title of a precompiled header counts its headers, so it differs from one prediction to the next. */
static const char *key_of(const struct proposal *proposal)
{
    return text_same(proposal->kind, "pch") ? proposal->targets.items[0] : proposal->title;
}

/* A clean build could not measure less. */
static bool is_worth_trying(double percent)
{
    return percent >= (double)LEAST_SAVING_PERCENT;
}

static bool is_open(const struct order *order, const struct proposal *proposal, const char *kind)
{
    const bool is_complete = text_same(kind, "include")
                                 ? proposal->lines.count && proposal->header
                                 : proposal->targets.count > text_same(kind, "duplicate");
    return text_same(proposal->kind, kind) && is_complete &&
           !strings_contain(&order->tried, key_of(proposal));
}

static bool is_open_alone(const struct order *order, const struct proposal *proposal)
{
    return is_worth_trying(proposal->percent) &&
           (is_open(order, proposal, "duplicate") || is_open(order, proposal, "include"));
}

static const struct proposal *best_alone(const struct order *order)
{
    const struct proposals *all = &order->search->proposals;
    for (const struct proposal *proposal = all->items; proposal < VECTOR_END(all); proposal++)
        if (is_open_alone(order, proposal))
            return proposal;
    return NULL;
}

/* Such a target would compile nothing, and so needs no precompiled header. */
static bool may_borrow(const struct order *order, const char *target)
{
    const struct proposals *all = &order->search->proposals;
    for (const struct proposal *proposal = all->items; proposal < VECTOR_END(all); proposal++)
        if (text_same(proposal->kind, "duplicate") && is_open_alone(order, proposal) &&
            text_same(proposal->targets.items[0], target))
            return true;
    return strings_contain(&order->search->borrowers, target);
}

/* Returns what they would save together, or 0 if that is too little. */
static double find_precompiled_headers(const struct order *order, struct proposals *found)
{
    const struct proposals *all = &order->search->proposals;
    double percent = 0;
    *found = (struct proposals){0};
    for (const struct proposal *proposal = all->items; proposal < VECTOR_END(all); proposal++) {
        if (!is_open(order, proposal, "pch") || may_borrow(order, proposal->targets.items[0]))
            continue;
        VECTOR_PUSH(found, *proposal);
        percent += proposal->percent;
    }
    arena_adopt(order->search->arena, found->items);
    return is_worth_trying(percent) ? percent : 0;
}

/* Edits of lines fail more often than the other kinds, so they must leave time for those. Under a precompiled
 * header they also need a build without it. */
static bool has_time_for_lines(const struct search *search, bool is_pch_open)
{
    return search_has_time_for(search, 1 + (search->pch_targets.count > 0) + is_pch_open +
                                           (search->request->options[OPTION_UNITY] != NULL));
}

static bool try_alone(struct order *order, const struct proposal *proposal, bool is_pch_open,
                      struct error *err)
{
    VECTOR_PUSH(&order->tried, key_of(proposal));
    if (text_same(proposal->kind, "duplicate"))
        return try_duplicate(order->search, proposal, err);
    if (has_time_for_lines(order->search, is_pch_open))
        return try_include(order->search, proposal, err);
    search_reject(order->search, (struct change){proposal->kind, proposal->title, false},
                  "there was no time to try it; --time allows more");
    return true;
}

static bool try_best(struct order *order, bool *is_done, struct error *err)
{
    struct proposals headers;
    const double pch_percent = find_precompiled_headers(order, &headers);
    const struct proposal *other = best_alone(order);
    if (other && other->percent >= pch_percent)
        return try_alone(order, other, pch_percent > 0, err);
    *is_done = !(pch_percent > 0);
    for (size_t i = 0; i < headers.count; i++)
        VECTOR_PUSH(&order->tried, key_of(&headers.items[i]));
    return *is_done || try_precompiled_headers(order->search, &headers, err);
}

/* Batches come last, since the patch must be right with their option off. */
bool try_changes_in_order(struct search *search, struct error *err)
{
    struct order order = {.search = search};
    bool ok = true;
    for (bool is_done = false; ok && !is_done;) {
        const size_t kept = search->findings->kept.count;
        ok = try_best(&order, &is_done, err) &&
             (search->findings->kept.count == kept || search_ask(search, err));
    }
    free((void *)order.tried.items);
    return ok && (!search->request->options[OPTION_UNITY] || try_unity(search, err));
}
