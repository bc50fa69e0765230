#include "buildtally/refuted.h"

#include "buildtally/file.h"
#include "buildtally/home.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const char *directory_for(const char *root, struct arena *arena, struct error *err)
{
    const char *cache = home_find_cache(arena, err);
    return cache ? arena_format(arena, "%s/refuted/%016" PRIx64, cache,
                                (uint64_t)XXH3_64bits(root, strlen(root)))
                 : NULL;
}

static uint64_t hash_file(const char *root, const char *file, struct arena *arena)
{
    struct buffer content = {0};
    struct error unreadable; /* It then counts as empty. */
    (void)file_read(path_join(arena, root, file), 0, &content, &unreadable);
    const struct slice bytes = buffer_slice(&content);
    const uint64_t hash = XXH3_64bits(bytes.bytes, bytes.length);
    free(content.items);
    return hash;
}

/* Named after the places and their files' contents, in any order. */
static const char *record_path(const char *directory, const char *root, const struct strings *places,
                               struct arena *arena)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < places->count; i++) {
        const char *place = places->items[i];
        const char *colon = strrchr(place, ':');
        const char *file = colon ? arena_copy(arena, place, (size_t)(colon - place)) : place;
        hash += XXH3_64bits_withSeed(place, strlen(place), hash_file(root, file, arena));
    }
    return arena_format(arena, "%s/%016" PRIx64, directory, hash);
}

static const char *record_text(const char *root, const char *witness, struct arena *arena)
{
    return arena_format(arena, "%016" PRIx64 " %s", hash_file(root, witness, arena), witness);
}

bool refuted_record(const char *root, const struct strings *places, const char *witness, struct error *err)
{
    struct arena arena = {0};
    const char *directory = directory_for(root, &arena, err);
    const bool ok = directory && file_make_directories(directory, err) &&
                    file_replace(record_path(directory, root, places, &arena),
                                 slice_of(record_text(root, witness ? witness : "", &arena)), err);
    arena_release(&arena);
    return ok;
}

bool refuted_holds(const char *root, const struct strings *places)
{
    struct arena arena = {0};
    struct buffer text = {0};
    struct error missing;
    const char *directory = directory_for(root, &arena, &missing);
    const bool is_read =
        directory && file_read(record_path(directory, root, places, &arena), 0, &text, &missing);
    const char *space = is_read ? strchr(buffer_text(&text), ' ') : NULL;
    const bool holds = space && text_same(text.items, record_text(root, space + 1, &arena));
    free(text.items);
    arena_release(&arena);
    return holds;
}

int64_t refuted_signature(const char *root)
{
    struct arena arena = {0};
    struct error missing;
    struct stat status;
    const char *directory = root ? directory_for(root, &arena, &missing) : NULL;
    const int64_t signature = directory ? file_signature(directory, &status) : 0;
    arena_release(&arena);
    return signature;
}
