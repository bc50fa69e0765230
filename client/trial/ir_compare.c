#include "trial/ir_compare.h"

#include "trial/ir_module.h"

#include <ctype.h>

struct comparison {
    struct ir_module before, after;
    VECTOR(struct ir_entity *) pending; /* Of `before`: paired, and not compared yet. */
};

struct reader {
    struct slice rest, last;
};

static bool slices_equal(struct slice a, struct slice b)
{
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

static void skip_tokens(struct reader *reader, size_t count)
{
    while (count--)
        (void)ir_next_token(&reader->rest);
}

/* Skips source positions of inline assembly, and the pointer attributes that clang adds only for a complete
 * class. Those are optimiser hints, which a forward declaration loses. */
static struct slice next_token(struct reader *reader)
{
    for (;;) {
        const struct slice token = ir_next_token(&reader->rest);
        if (slice_is(token, "dereferenceable") || slice_is(token, "dereferenceable_or_null"))
            skip_tokens(reader, 3);
        else if (slice_is(token, "!srcloc") ||
                 (slice_is(token, "align") &&
                  (slice_is(reader->last, "nonnull") || slice_is(reader->last, "noundef"))))
            skip_tokens(reader, 1);
        else
            return reader->last = token;
    }
}

/* The pairing is one to one. Otherwise two variables could merge unnoticed. */
static bool pair_up(struct comparison *comparison, struct ir_entity *old, struct ir_entity *new)
{
    if (old->role != new->role ||
        (old->role != IR_LOCAL && old->role != IR_DEBUG && !slices_equal(old->name, new->name)))
        return false;
    if (old->role == IR_DEBUG)
        return true;
    if (old->partner || new->partner)
        return old->partner == new;
    old->partner = new;
    new->partner = old;
    VECTOR_PUSH(&comparison->pending, old);
    return true;
}

/* Before clang 15 a pointer has a type, but what it points to matters only where that is used. */
static bool names_pointee(const struct reader *reader)
{
    return slice_starts(reader->last, "%") && slice_starts(reader->rest, "*");
}

static bool tokens_match(struct comparison *comparison, const struct reader *old, const struct reader *new)
{
    if (!old->last.length || !strchr("@%#!", *old->last.bytes))
        return slices_equal(old->last, new->last);
    if (names_pointee(old) && names_pointee(new))
        return true;
    struct ir_entity *old_entity = ir_module_find(&comparison->before, old->last);
    struct ir_entity *new_entity = ir_module_find(&comparison->after, new->last);
    if (old_entity && new_entity)
        return pair_up(comparison, old_entity, new_entity);
    return !old_entity && !new_entity && slices_equal(old->last, new->last);
}

static bool texts_match(struct comparison *comparison, const struct ir_entity *entity)
{
    struct reader old = {.rest = entity->text};
    struct reader new = {.rest = entity->partner->text};
    do {
        (void)next_token(&old);
        (void)next_token(&new);
        if (!tokens_match(comparison, &old, &new))
            return false;
    } while (old.last.length);
    return true;
}

static const char *describe(const struct ir_entity *entity, const char *change, struct arena *arena)
{
    const struct slice name = entity->name;
    if (slice_is(name, "@llvm.global_ctors") || slice_starts(name, "@_GLOBAL__") ||
        slice_starts(name, "@__cxx_global_"))
        return "static initialisation changes";
    if (isalpha((unsigned char)*name.bytes))
        return arena_format(arena, "%.*s %s", (int)name.length, name.bytes, change);
    return arena_format(arena, "'%.*s' %s", (int)name.length - 1, name.bytes + 1, change);
}

/* Compares an exported definition and the local entities that it uses. A difference in those is reported
 * under its name. */
static bool definitions_match(struct comparison *comparison, const struct ir_entity *exported)
{
    bool ok = texts_match(comparison, exported);
    while (ok && comparison->pending.count)
        ok = texts_match(comparison, comparison->pending.items[--comparison->pending.count]);
    return ok;
}

/* Pairs the exported definitions by name. Returns the first of `from` that `to` lacks, or NULL. */
static const struct ir_entity *pair_exports(const struct ir_module *from, const struct ir_module *to)
{
    for (struct ir_entity *entity = from->items; entity < VECTOR_END(from); entity++) {
        if (entity->role != IR_EXPORTED)
            continue;
        entity->partner = ir_module_find(to, entity->name);
        if (!entity->partner || entity->partner->role != IR_EXPORTED)
            return entity;
    }
    return NULL;
}

static const char *find_difference(struct comparison *comparison, struct arena *arena)
{
    const struct ir_entity *lone = pair_exports(&comparison->before, &comparison->after);
    if (lone)
        return describe(lone, "is no longer defined", arena);
    lone = pair_exports(&comparison->after, &comparison->before);
    if (lone)
        return describe(lone, "is newly defined", arena);
    for (const struct ir_entity *entity = comparison->before.items; entity < VECTOR_END(&comparison->before);
         entity++)
        if (entity->role == IR_EXPORTED && !definitions_match(comparison, entity))
            return describe(entity, "changes", arena);
    return NULL;
}

enum sameness ir_compare(const char *before, const char *after, const char **difference, struct arena *arena)
{
    struct arena texts = {0};
    struct comparison comparison = {0};
    const bool is_ir = ir_module_parse(&comparison.before, before, &texts) &&
                       ir_module_parse(&comparison.after, after, &texts);
    *difference = is_ir ? find_difference(&comparison, arena) : NULL;
    free(comparison.before.items);
    free(comparison.after.items);
    free((void *)comparison.pending.items);
    arena_release(&texts);
    return !is_ir ? CODE_UNDECIDED : *difference ? CODE_DIFFERENT : CODE_SAME;
}
