#include "ingest/totals.h"

#include "store/names.h"

/* A larger tally, as after a scan, is freed instead of being reused. */
enum { MOST_ROWS_KEPT = 100000 };

void totals_fold_stored(struct totals *totals, const struct compile *compile, enum span_kind kind,
                        int32_t sign)
{
    struct tally *tally = &totals->changes[kind];
    tally->span_kind = kind;
    tally->last_key = store_last_name(totals->store, kind);
    store_fold(totals->store, tally, compile, sign);
}

static void fold(struct totals *totals, const struct compile *compile, const struct packed *packed,
                 int32_t sign)
{
    for (enum span_kind kind = 0; kind < (enum span_kind)RANKED_KIND_COUNT && compile->id; kind++) {
        if (!packed) {
            totals_fold_stored(totals, compile, kind, sign);
            continue;
        }
        struct tally *tally = &totals->changes[kind];
        tally->span_kind = kind;
        tally->last_key = UINT32_MAX;
        tally_add(tally, compile, packed->by_kind[kind], sign);
    }
}

static void count_users(struct totals *totals, int64_t inputs, int32_t sign)
{
    store_set(totals->store, inputs, &totals->set);
    for (size_t i = 0; i < totals->set.count; i++) {
        const uint32_t version = totals->set.items[i];
        VECTOR_EXTEND(&totals->user_changes, (size_t)version + 1);
        if (!totals->user_changes.items[version])
            VECTOR_PUSH(&totals->changed_versions, version);
        totals->user_changes.items[version] += sign;
    }
}

void totals_replace(struct totals *totals, const struct compile *counted, const struct compile *wanted,
                    const struct packed *packed)
{
    if (counted->id != wanted->id || counted->wall_us != wanted->wall_us) {
        fold(totals, counted, NULL, -1);
        fold(totals, wanted, packed, 1);
    }
    if (counted->inputs != wanted->inputs) {
        count_users(totals, wanted->inputs, 1);
        count_users(totals, counted->inputs, -1);
    }
}

void totals_store(struct totals *totals)
{
    for (struct tally *tally = totals->changes; tally < totals->changes + RANKED_KIND_COUNT; tally++) {
        store_add_totals(totals->store, tally);
        if (tally->touched.count > MOST_ROWS_KEPT)
            tally_release(tally);
        tally_reset(tally);
    }
    for (size_t i = 0; i < totals->changed_versions.count; i++) {
        const uint32_t version = totals->changed_versions.items[i];
        if (totals->user_changes.items[version])
            store_add_users(totals->store, version, totals->user_changes.items[version]);
        if (version < totals->uses.count)
            totals->uses.items[version].users += totals->user_changes.items[version];
        totals->user_changes.items[version] = 0;
    }
    totals->changed_versions.count = 0;
}

const struct version_uses *totals_version_uses(struct totals *totals)
{
    store_read_version_uses(totals->store, &totals->uses);
    return &totals->uses;
}

void totals_release(struct totals *totals)
{
    for (size_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        tally_release(&totals->changes[kind]);
    free(totals->user_changes.items);
    free(totals->changed_versions.items);
    free(totals->set.items);
    free(totals->uses.items);
    *totals = (struct totals){.store = totals->store};
}
