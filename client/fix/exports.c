#include "fix/exports.h"

#include "buildtally/file.h"
#include "trial/elf_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static struct elf_file read_object(const struct tree *tree, const struct object *object, struct arena *arena)
{
    struct elf_file file;
    struct error not_elf;
    return object->kind != OBJECT_PCH &&
                   elf_file_read(&file, path_join(arena, tree->build, object->path), arena, &not_elf)
               ? file
               : (struct elf_file){0};
}

/* Whoever calls an inline function has a copy of it. Inline variables and type information must be shared. */
static bool matters(const struct elf_symbol *symbol)
{
    return symbol->section &&
           (symbol->binding == STB_GLOBAL || (symbol->binding != STB_LOCAL && symbol->type != STT_FUNC));
}

static uint64_t key_of(const struct object *object, const struct elf_symbol *symbol)
{
    return XXH3_64bits_withSeed(symbol->name, strlen(symbol->name),
                                XXH3_64bits(object->target, strlen(object->target)));
}

static int compare_keys(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool has_key(const struct symbol_keys *keys, uint64_t key)
{
    return keys->count && bsearch(&key, keys->items, keys->count, sizeof key, compare_keys);
}

struct exports exports_read(const struct tree *tree, const struct objects *objects)
{
    struct exports exports = {0};
    for (const struct object *object = objects->items; object < VECTOR_END(objects); object++) {
        struct arena arena = {0};
        const struct elf_file file = read_object(tree, object, &arena);
        for (size_t i = 0; i < file.symbol_count; i++) {
            struct symbol_keys *keys =
                file.symbols[i].visibility == STV_HIDDEN ? &exports.hidden : &exports.visible;
            if (matters(&file.symbols[i]))
                VECTOR_PUSH(keys, key_of(object, &file.symbols[i]));
        }
        arena_release(&arena);
    }
    VECTOR_SORT(&exports.visible, compare_keys);
    VECTOR_SORT(&exports.hidden, compare_keys);
    return exports;
}

/* The linker hides a symbol that any object hides. */
static bool was_exported(const struct exports *before, uint64_t key)
{
    return has_key(&before->visible, key) && !has_key(&before->hidden, key);
}

const char *exports_find_lost(const struct exports *before, const struct tree *tree,
                              const struct objects *objects)
{
    const char *lost = NULL;
    for (const struct object *object = objects->items; !lost && object < VECTOR_END(objects); object++) {
        struct arena arena = {0};
        const struct elf_file file = read_object(tree, object, &arena);
        for (size_t i = 0; !lost && i < file.symbol_count; i++) {
            const struct elf_symbol *symbol = &file.symbols[i];
            if (symbol->visibility == STV_HIDDEN && matters(symbol) &&
                was_exported(before, key_of(object, symbol)))
                lost = arena_string(&tree->runner->scratch.arena, symbol->name);
        }
        arena_release(&arena);
    }
    return lost;
}

void exports_release(struct exports *exports)
{
    free(exports->visible.items);
    free(exports->hidden.items);
}
