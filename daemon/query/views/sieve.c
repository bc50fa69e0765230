#include "query/views/sieve.h"

struct scope {
    int64_t self_us;
    uint32_t name;
};

static uint32_t *sift_scopes(const struct selection *selection, const struct tally *tally,
                             enum grouping grouping, int64_t least_us)
{
    struct arena arena = {0};
    const uint32_t *groups = database_groups(selection->database, tally->family, grouping, &arena);
    uint32_t *names = memory_zeroed((size_t)tally->last_key + 1, sizeof *names);
    VECTOR(struct scope) scopes = {0};
    for (uint32_t key = 1; key < tally->rows.count; key++) {
        VECTOR_EXTEND(&scopes, (size_t)groups[key] + 1);
        scopes.items[groups[key]].self_us += tally->rows.items[key].self_us;
        scopes.items[groups[key]].name = key;
    }
    for (uint32_t key = 1; key < tally->rows.count; key++)
        names[key] = scopes.items[groups[key]].self_us >= least_us ? scopes.items[groups[key]].name : 0;
    free(scopes.items);
    arena_release(&arena);
    return names;
}

static void sift_family(struct sieve *sieve, const struct selection *selection, enum family family,
                        bool with_scopes)
{
    struct tally tally = {.family = family};
    selection_fold(selection, &tally);
    sieve->last_keys[family] = tally.last_key;
    sieve->is_wide[family] = memory_zeroed((size_t)tally.last_key + 1, sizeof(bool));
    for (uint32_t key = 0; key < tally.rows.count; key++)
        sieve->is_wide[family][key] = tally.rows.items[key].total_us >= sieve->least_us;
    for (enum grouping grouping = GROUP_CLASS; with_scopes && grouping <= GROUP_NAMESPACE; grouping++)
        sieve->scopes[family][grouping] = sift_scopes(selection, &tally, grouping, sieve->least_us);
    tally_release(&tally);
}

struct sieve sieve_make(const struct selection *selection, int64_t least_us, bool with_scopes)
{
    struct sieve sieve = {.least_us = least_us};
    sift_family(&sieve, selection, FAMILY_HEADER, false);
    sift_family(&sieve, selection, FAMILY_TEMPLATE, with_scopes);
    sift_family(&sieve, selection, FAMILY_FUNCTION, with_scopes);
    sift_family(&sieve, selection, FAMILY_OTHER, false);
    return sieve;
}

void sieve_release(struct sieve *sieve)
{
    for (size_t family = 0; family < FAMILY_COUNT; family++) {
        free(sieve->is_wide[family]);
        for (size_t grouping = 0; grouping < GROUP_NONE; grouping++)
            free(sieve->scopes[family][grouping]);
    }
    *sieve = (struct sieve){0};
}
