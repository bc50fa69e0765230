#include "ingest/names.h"

#include "buildtally/file.h"
#include "model/symbol/symbol.h"

enum { PREFETCH_DISTANCE = 16, MOST_UNSTORED = 1024 };

struct loading {
    struct names *names;
    enum span_kind span_kind;
};

static void remember(struct names *names, enum span_kind kind, uint32_t id, struct slice name,
                     struct digest digest)
{
    map_put(&names->ids[kind], digest, id);
    names->last_ids[kind] = id;
    if (kind == SPAN_HEADER) {
        VECTOR_EXTEND(&names->file_keys, (size_t)id + 1);
        names->file_keys.items[id] = arena_copy(&names->arena, name.bytes, name.length);
    }
}

static void load_name(void *context, uint32_t id, struct slice name)
{
    const struct loading *loading = context;
    remember(loading->names, loading->span_kind, id, name, digest_of(name.bytes, name.length, 0));
}

static uint32_t add(struct names *names, enum span_kind kind, struct slice name, struct digest digest)
{
    const uint32_t id = names->last_ids[kind] + 1;
    store_put_name(names->store, kind, id, name);
    remember(names, kind, id, name, digest);
    return id;
}

static void store_unstored(struct names *names, enum span_kind kind)
{
    store_add_names(names->store, kind, &names->unstored[kind]);
    names->unstored[kind].count = 0;
}

/* As add(), but the name waits to be stored with others, so its text must last until then. */
static uint32_t add_unstored(struct names *names, const struct parsed_name *name)
{
    const enum span_kind kind = name->span_kind;
    const uint32_t id = names->last_ids[kind] + 1;
    VECTOR_PUSH(&names->unstored[kind], (struct new_name){id, name->text});
    remember(names, kind, id, name->text, name->digest);
    if (names->unstored[kind].count == MOST_UNSTORED)
        store_unstored(names, kind);
    return id;
}

static struct map *ids_of(struct names *names, enum span_kind kind)
{
    if (!names->is_loaded[kind]) {
        names->is_loaded[kind] = true;
        store_visit_names(names->store, kind, 0, load_name, &(struct loading){names, kind});
        while (kind == SPAN_PASS && names->last_ids[kind] + 1 < EVENT_FIRST_FREE) {
            const char *event = event_names[names->last_ids[kind] + 1];
            add(names, kind, slice_of(event), digest_text(event));
        }
    }
    return &names->ids[kind];
}

uint32_t names_intern(struct names *names, enum span_kind kind, const char *name)
{
    const struct digest digest = digest_text(name);
    const uint32_t id = map_get(ids_of(names, kind), digest);
    return id ? id : add(names, kind, slice_of(name), digest);
}

const char *names_file_key(struct names *names, uint32_t file)
{
    ids_of(names, SPAN_HEADER);
    return file < names->file_keys.count && names->file_keys.items[file] ? names->file_keys.items[file] : "";
}

static uint32_t find_file(struct names *names, struct place place, struct slice spelling,
                          struct digest digest)
{
    if (!slice_starts(spelling, "/"))
        digest =
            digest_of(spelling.bytes, spelling.length, digest_text(place.directory).low + place.is_windows);
    uint32_t id = map_get(&names->files_by_spelling, digest);
    if (!id) {
        struct arena arena = {0};
        const char *spelled =
            spelling.length ? arena_copy(&arena, spelling.bytes, spelling.length) : "(unnamed)";
        const char *path = resolver_path(&names->resolver, place, spelled, &arena);
        id = names_intern(names, SPAN_HEADER, roots_key(names->roots, path, &arena));
        map_put(&names->files_by_spelling, digest, id);
        arena_release(&arena);
    }
    return id;
}

uint32_t names_file(struct names *names, struct place place, struct slice spelling)
{
    return find_file(names, place, spelling, digest_of(spelling.bytes, spelling.length, 0));
}

/* What a path inside a name is replaced with. */
typedef const char *(*path_rewriter)(void *context, struct slice path, struct arena *arena);

/* NULL for a name that holds no path. */
static const char *rewrite_paths(struct slice name, path_rewriter rewrite, void *context, struct arena *arena)
{
    struct buffer rewritten = {0};
    size_t copied = 0;
    for (struct slice path; symbol_find_path(name, copied, &path);
         copied = (size_t)(path.bytes - name.bytes) + path.length) {
        buffer_add(&rewritten, name.bytes + copied, (size_t)(path.bytes - name.bytes) - copied);
        buffer_add_text(&rewritten, rewrite(context, path, arena));
    }
    if (!rewritten.items)
        return NULL;
    buffer_add(&rewritten, name.bytes + copied, name.length - copied);
    return arena_adopt(arena, buffer_text(&rewritten));
}

struct keying {
    struct names *names;
    struct place place;
    bool depends_on_place;
};

static const char *key_of_spelling(void *context, struct slice path, struct arena *arena)
{
    struct keying *keying = context;
    if (slice_starts(path, "<"))
        return arena_copy(arena, path.bytes, path.length); /* <scratch space>, <built-in> */
    keying->depends_on_place |= !slice_starts(path, "/");
    return names_file_key(keying->names, names_file(keying->names, keying->place, path));
}

static uint32_t number_new_name(struct names *names, struct place place, const struct parsed_name *name)
{
    struct arena arena = {0};
    struct keying keying = {names, place, false};
    const bool may_hold_path = name->span_kind == SPAN_TEMPLATE || name->span_kind == SPAN_OTHER;
    const char *keyed = may_hold_path ? rewrite_paths(name->text, key_of_spelling, &keying, &arena) : NULL;
    const uint32_t id = keyed ? names_intern(names, name->span_kind, keyed) : add_unstored(names, name);
    if (keyed && !keying.depends_on_place)
        map_put(&names->ids[name->span_kind], name->digest, id);
    arena_release(&arena);
    return id;
}

void names_number_trace(struct names *names, struct place place, struct parsed_trace *parsed)
{
    const struct parsed_name *end = VECTOR_END(&parsed->names);
    for (struct parsed_name *name = parsed->names.items; name < end; name++) {
        if (end - name > PREFETCH_DISTANCE)
            map_prefetch(&names->ids[name[PREFETCH_DISTANCE].span_kind], name[PREFETCH_DISTANCE].digest);
        parsed_trace_limit_memory(parsed);
        if (name->span_kind == SPAN_HEADER)
            name->id = find_file(names, place, name->text, name->digest);
        else if (!(name->id = map_get(ids_of(names, name->span_kind), name->digest)))
            name->id = number_new_name(names, place, name);
    }
    for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++)
        store_unstored(names, kind);
}

void names_forget_paths(struct names *names)
{
    resolver_release(&names->resolver);
    map_clear(&names->files_by_spelling);
}

struct renaming {
    uint32_t id;
    const char *name;
};

struct rerooting {
    const struct roots *old, *new;
    enum span_kind span_kind;
    struct arena arena;
    VECTOR(struct renaming) renamings;
};

static const char *key_of_old_key(void *context, struct slice path, struct arena *arena)
{
    const struct rerooting *rerooting = context;
    const char *key = arena_copy(arena, path.bytes, path.length);
    return key[0] == '<' ? key : roots_key(rerooting->new, roots_expand(rerooting->old, key, arena), arena);
}

static void reroot_name(void *context, uint32_t id, struct slice name)
{
    struct rerooting *rerooting = context;
    struct arena scratch = {0};
    const char *renamed = rerooting->span_kind == SPAN_HEADER
                              ? key_of_old_key(rerooting, name, &scratch)
                              : rewrite_paths(name, key_of_old_key, rerooting, &scratch);
    if (renamed && !slice_is(name, renamed))
        VECTOR_PUSH(&rerooting->renamings, (struct renaming){id, arena_string(&rerooting->arena, renamed)});
    arena_release(&scratch);
}

void names_reroot(struct names *names, const struct roots *old)
{
    static const enum span_kind by_kind[] = {SPAN_HEADER, SPAN_TEMPLATE, SPAN_OTHER};
    names_release(names);
    for (size_t i = 0; i < COUNT_OF(by_kind); i++) {
        struct rerooting rerooting = {.old = old, .new = names->roots, .span_kind = by_kind[i]};
        store_visit_names(names->store, by_kind[i], 0, reroot_name, &rerooting);
        for (size_t j = 0; j < rerooting.renamings.count; j++)
            store_put_name(names->store, by_kind[i], rerooting.renamings.items[j].id,
                           slice_of(rerooting.renamings.items[j].name));
        free(rerooting.renamings.items);
        arena_release(&rerooting.arena);
    }
}

void names_release(struct names *names)
{
    for (size_t kind = 0; kind < SPAN_KIND_COUNT; kind++) {
        map_release(&names->ids[kind]);
        free(names->unstored[kind].items);
    }
    free(names->file_keys.items);
    arena_release(&names->arena);
    resolver_release(&names->resolver);
    map_release(&names->files_by_spelling);
    *names = (struct names){.store = names->store, .roots = names->roots};
}
