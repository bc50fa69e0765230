/* Which names can be seen in a flame graph at all. No frame is wider than its name's total, so nearly all of
 * a large project's names can be set aside before a single stack is merged. */
#pragma once

#include "query/selection.h"

/* A zeroed sieve is empty. */
struct sieve {
    int64_t least_us;
    bool *is_wide[FAMILY_COUNT]; /* By key; NULL for passes, which are few. */
    /* For templates and functions, by GROUP_CLASS or GROUP_NAMESPACE and then by key: the one name that
     * stands for the scope, or 0 where all of the scope is too small. */
    uint32_t *scopes[FAMILY_COUNT][GROUP_NONE];
    uint32_t last_keys[FAMILY_COUNT];
};

/* Of a loaded selection. A span with a key that names nothing fails the store. */
struct sieve sieve_make(const struct selection *selection, int64_t least_us, bool with_scopes);
void sieve_release(struct sieve *sieve);

static inline bool sieve_keeps(const struct sieve *sieve, enum family family, uint32_t key)
{
    return key <= sieve->last_keys[family] && sieve->is_wide[family][key];
}

static inline uint32_t sieve_scope(const struct sieve *sieve, enum family family, enum grouping grouping,
                                   uint32_t key)
{
    return key <= sieve->last_keys[family] ? sieve->scopes[family][grouping][key] : 0;
}
