#include "commands/history/compare_includes.h"

#include "buildtally/file.h"
#include "formats/source.h"
#include "store/versions.h"

static const char *include_lines(const struct pair_loader *loader, enum side side, uint32_t id,
                                 struct arena *arena)
{
    struct version version;
    return store_version(loader->databases[side]->store, id, &version, arena) ? version.includes : "";
}

static const char *included_name(const struct include_line *include, struct arena *arena)
{
    return path_sure_end(arena, arena_copy(arena, include->name.bytes, include->name.length));
}

static bool is_named(const char *path, const char *name)
{
    return text_same(path, name) || (text_ends(path, name) && path[strlen(path) - strlen(name) - 1] == '/');
}

void compare_find_include_line(const struct pair_loader *loader, struct part *part, struct arena *arena)
{
    const char *lines = include_lines(loader, part->side, part->includer_version, arena);
    for (struct include_line include; source_next_include(&lines, &include);) {
        if (is_named(part->cause.name, included_name(&include, arena))) {
            part->cause.line = include.line;
            part->cause.spelling = arena_copy(arena, include.spelling.bytes, include.spelling.length);
            return;
        }
    }
}

/* A file whose #include lines are being followed. */
struct open_file {
    uint32_t number;
    const char *lines; /* Those that are left. */
};

struct walk {
    struct pair_loader *loader;
    enum side side;
    struct ids unplaced; /* The files that only `side` read, in the order in which it did; 0 once placed. */
    VECTOR(struct open_file) open;
    struct arena arena;
};

static void enter(struct walk *walk, uint32_t number)
{
    const uint32_t version = pair_file(&walk->loader->pair, number)->versions[walk->side].id;
    VECTOR_PUSH(&walk->open,
                (struct open_file){number, include_lines(walk->loader, walk->side, version, &walk->arena)});
}

/* Depth first, as the preprocessor goes. */
static void follow_includes(struct walk *walk, uint32_t start)
{
    struct pair *pair = &walk->loader->pair;
    for (enter(walk, start); walk->open.count;) {
        struct open_file *includer = &walk->open.items[walk->open.count - 1];
        struct include_line include;
        if (!source_next_include(&includer->lines, &include)) {
            walk->open.count--;
            continue;
        }
        const char *name = included_name(&include, &walk->arena);
        for (uint32_t *number = walk->unplaced.items; number < VECTOR_END(&walk->unplaced); number++) {
            if (*number && is_named(pair_file(pair, *number)->path, name)) {
                pair_set_includer(pair, walk->side, *number,
                                  includer->number == pair->source ? 0 : includer->number);
                enter(walk, *number);
                *number = 0;
                break;
            }
        }
    }
}

void compare_find_includers(struct pair_loader *loader, const struct changes *changes)
{
    const struct ids *files = &loader->pair.present[SPAN_HEADER];
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        struct walk walk = {loader, .side = side};
        for (size_t i = 0; i < files->count; i++)
            if (changes_file_state(changes, files->items[i]) == (side == NEW ? FILE_ADDED : FILE_REMOVED))
                VECTOR_PUSH(&walk.unplaced, files->items[i]);
        for (size_t i = 0; walk.unplaced.count && i < files->count; i++) {
            const enum file_state state = changes_file_state(changes, files->items[i]);
            if (state == FILE_EDITED || state == FILE_UNKNOWN)
                follow_includes(&walk, files->items[i]);
        }
        free(walk.unplaced.items);
        free(walk.open.items);
        arena_release(&walk.arena);
    }
}
