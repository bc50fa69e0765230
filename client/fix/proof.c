#include "fix/proof.h"

#include "buildtally/file.h"
#include "fix/diagnostics.h"
#include "gcc_plugin.h"

/* With these, a definition's code does not depend on which others the unit has. Without -fPIC and default
 * visibility, a variable is addressed differently where it is defined. Both compilers leave out the cleanup
 * after a call once they have seen that the callee cannot throw, unless their last option is given. */
#define COMMON_FLAGS                                                                                         \
    "-O0 -g0 -U_FORTIFY_SOURCE -fPIC -fvisibility=default -fno-lto -fno-sanitize=all -ffunction-sections "   \
    "-fdata-sections -fdiagnostics-color=never "
#define CLANG_FLAGS COMMON_FLAGS "-ferror-limit=200 -ftime-trace -fignore-exceptions"
#define GCC_FLAGS COMMON_FLAGS "-fmerge-constants -fnon-call-exceptions"

static const char *flags_for(const struct tree *configured, const char *language, struct error *lack)
{
    struct arena *arena = &configured->runner->scratch.arena;
    const char *compiler_id = tree_compiler_fact(configured, language, "_ID");
    if (text_same(compiler_id, "Clang"))
        return CLANG_FLAGS;
    if (!text_same(compiler_id, "GNU"))
        return NULL;
    const char *plugin = gcc_plugin_get(tree_compiler_fact(configured, language, ""), arena, lack);
    return plugin ? arena_format(arena, GCC_FLAGS " -fplugin=%s", text_for_shell(plugin, arena)) : GCC_FLAGS;
}

/* The flags go into the rule itself, so that they follow the project's and change none of its checks. */
const char *proof_settings(const struct tree *configured, struct error *lack)
{
    const char *settings = "";
    for (const char *const *language = ANY_OF("C", "CXX"); *language; language++) {
        if (!tree_compiler_fact(configured, *language, ""))
            continue;
        const char *flags = flags_for(configured, *language, lack);
        if (!flags)
            return NULL;
        settings = arena_format(&configured->runner->scratch.arena,
                                "%sset(CMAKE_%s_COMPILE_OBJECT [[<CMAKE_%s_COMPILER> <DEFINES> <INCLUDES> "
                                "<FLAGS> %s -o <OBJECT> -c <SOURCE>]] CACHE STRING \"\" FORCE)\n",
                                settings, *language, *language, flags);
    }
    return settings;
}

static int compare_definitions(const void *left, const void *right)
{
    const struct definition *a = left;
    const struct definition *b = right;
    const int by_name = strcmp(a->name, b->name);
    return by_name ? by_name : (a->digest > b->digest) - (a->digest < b->digest);
}

static bool read_target(const struct tree *tree, const struct objects *objects, const char *target,
                        struct definitions *definitions, struct arena *arena, struct error *err)
{
    for (const struct object *object = objects->items; object < VECTOR_END(objects); object++)
        if (object->kind != OBJECT_PCH && text_same(object->target, target) &&
            !object_code_read(path_join(arena, tree->build, object->path), object->source, definitions, arena,
                              err))
            return false;
    VECTOR_SORT(definitions, compare_definitions);
    return true;
}

const struct definitions *proof_definitions(const struct proof *proof, const char *target)
{
    for (size_t i = 0; i < proof->targets.count; i++)
        if (text_same(proof->targets.items[i].name, target))
            return &proof->targets.items[i].definitions;
    return NULL;
}

bool proof_begin(struct proof *proof, struct error *err)
{
    struct arena *arena = &proof->tree.runner->scratch.arena;
    struct program_result build;
    if (!tree_build(&proof->tree, "1", "building for comparison", &build, err))
        return false;
    if (!build.succeeded)
        return error_set(err, ERROR_BAD_INPUT,
                         "the project does not build unoptimised, which the proofs need: %s",
                         output_first_error(build.output, arena));
    if (!tree_list_objects(&proof->tree, &proof->objects, err))
        return false;
    for (const struct object *object = proof->objects.items; object < VECTOR_END(&proof->objects); object++) {
        if (proof_definitions(proof, object->target))
            continue;
        VECTOR_PUSH(&proof->targets, (struct target_code){.name = object->target});
        if (!read_target(&proof->tree, &proof->objects, object->target,
                         &proof->targets.items[proof->targets.count - 1].definitions, arena, err))
            return false;
    }
    return true;
}

/* Some definitions that are next to each other in a sorted list. */
struct range {
    const struct definition *items;
    size_t count;
};

struct comparison {
    const struct objects *objects; /* Of the changed project; NULL where it has no batches. */
    const char *target;
    enum leeway leeway;
    struct objections *objections;
    struct arena *arena;
};

static struct range take_name(struct range *rest, const char *name)
{
    struct range taken = {rest->items, 0};
    for (; rest->count && text_same(rest->items->name, name); rest->count--, rest->items++)
        taken.count++;
    return taken;
}

static size_t count_digest(struct range range, uint64_t digest)
{
    size_t count = 0;
    for (size_t i = 0; i < range.count; i++)
        count += range.items[i].digest == digest;
    return count;
}

/* Where `source` is a batch, its last member that had such a definition; or NULL if none had. */
static const char *origin_of(const struct comparison *comparison, const char *source, struct range before)
{
    const struct objects *objects = comparison->objects;
    for (size_t i = 0; objects && i < objects->count; i++) {
        const struct object *batch = &objects->items[i];
        if (batch->kind != OBJECT_BATCH || !text_same(batch->source, source))
            continue;
        while (before.count && !object_reads(batch, before.items[before.count - 1].source))
            before.count--;
        return before.count ? before.items[before.count - 1].source : NULL;
    }
    return source;
}

static void object_to(struct comparison *comparison, const struct definition *definition, const char *source,
                      const char *change)
{
    const char *what = *definition->name
                           ? arena_format(comparison->arena, "'%s' %s", definition->name, change)
                           : "static initialisation changes";
    VECTOR_PUSH(comparison->objections,
                (struct objection){
                    comparison->target, source,
                    arena_format(comparison->arena, "in %s, %s", source ? source : comparison->target, what),
                    NULL});
}

static bool may_be_missing(const struct comparison *comparison, const struct definition *old,
                           struct range after)
{
    return old->kind == DEFINITION_VARIABLE ||
           (old->kind == DEFINITION_WEAK && (after.count || comparison->leeway == LEEWAY_INLINE));
}

/* A batch runs a header's initialiser once instead of once for each member, so those may become fewer. */
static void compare_name(struct comparison *comparison, struct range before, struct range after)
{
    const size_t earlier = comparison->objections->count;
    for (const struct definition *old = before.items; old < before.items + before.count; old++)
        if (!count_digest(after, old->digest) && !may_be_missing(comparison, old, after))
            object_to(comparison, old, old->source, after.count ? "changes" : "is no longer defined");
    if (comparison->objections->count > earlier)
        return;
    for (const struct definition *new = after.items; new < after.items + after.count; new ++) {
        const size_t old_count = count_digest(before, new->digest);
        if (new->kind == DEFINITION_INITIALISER && old_count < count_digest(after, new->digest))
            object_to(comparison, new, origin_of(comparison, new->source, (struct range){0}), "");
        else if (!old_count &&
                 (new->kind == DEFINITION_STRONG || (new->kind == DEFINITION_WEAK &&before.count)))
            object_to(comparison, new, origin_of(comparison, new->source, before),
                      before.count ? "changes" : "is newly defined");
    }
}

static void compare(struct comparison *comparison, const struct definitions *old,
                    const struct definitions *new)
{
    static const struct definition none = {0};
    struct range before = {old->count ? old->items : &none, old->count};
    struct range after = {new->count ? new->items : &none, new->count};
    while (before.count || after.count) {
        const bool is_old =
            !after.count || (before.count && strcmp(before.items->name, after.items->name) < 0);
        const char *name = is_old ? before.items->name : after.items->name;
        compare_name(comparison, take_name(&before, name), take_name(&after, name));
    }
}

/* A target that now takes another's objects has none of its own. */
static bool compiles_nothing(const struct objects *objects, const char *target)
{
    for (size_t i = 0; i < objects->count; i++)
        if (text_same(objects->items[i].target, target))
            return false;
    return true;
}

bool proof_check(struct proof *proof, enum leeway leeway, const char *failures, struct objections *objections,
                 struct error *err)
{
    struct program_result build;
    struct objects objects;
    if (!tree_build(&proof->tree, failures, "comparing the code", &build, err))
        return false;
    if (!build.succeeded) {
        diagnostics_blame(&proof->tree, &proof->objects, build.output, objections);
        return true;
    }
    bool ok = tree_list_objects(&proof->tree, &objects, err);
    for (const struct target_code *target = proof->targets.items; ok && target < VECTOR_END(&proof->targets);
         target++) {
        if (compiles_nothing(&objects, target->name))
            continue;
        struct arena names = {0};
        struct definitions now = {0};
        struct comparison comparison = {&objects, target->name, leeway, objections,
                                        &proof->tree.runner->scratch.arena};
        ok = read_target(&proof->tree, &objects, target->name, &now, &names, err);
        if (ok)
            compare(&comparison, &target->definitions, &now);
        free(now.items);
        arena_release(&names);
    }
    return ok;
}

const char *proof_compare_targets(const struct proof *proof, const char *first, const char *second)
{
    const struct definitions *old = proof_definitions(proof, first);
    const struct definitions *new = proof_definitions(proof, second);
    if (!old || !new)
        return "one of the targets is not built";
    struct objections objections = {0};
    struct comparison comparison = {NULL, first, LEEWAY_NONE, &objections,
                                    &proof->tree.runner->scratch.arena};
    compare(&comparison, old, new);
    const char *reason = objections.count ? objections.items[0].reason : NULL;
    free(objections.items);
    return reason;
}

void proof_release(struct proof *proof)
{
    for (size_t i = 0; i < proof->targets.count; i++)
        free(proof->targets.items[i].definitions.items);
    free(proof->targets.items);
}
