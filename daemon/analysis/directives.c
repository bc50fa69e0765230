#include "analysis/directives.h"

#include "base/roots.h"
#include "buildtally/file.h"

#include <assert.h>

struct directives directives_begin(struct arena *arena)
{
    struct directives directives = {.arena = arena};
    VECTOR_EXTEND(&directives.all, 1);
    return directives;
}

void directives_release(struct directives *directives)
{
    free(directives->all.items);
    free(directives->lists.items);
    free(directives->files.items);

    map_release(&directives->by_place);
    map_release(&directives->bases);
}

static uint32_t number_base(struct directives *directives, const char *path)
{
    return index_intern(&directives->bases, digest_text(path_base(path)), directives->bases.count);
}

static bool is_vendored(const char *key)
{
    static const char *const vendored[] = {"third_party/", "third-party/", "thirdparty/", "3rdparty/",
                                           "vendor/",      "external/",    "extern/",     "subprojects/"};
    for (size_t i = 0; i < COUNT_OF(vendored); i++) {
        const char *found = strstr(key, vendored[i]);
        if (found && (found == key || found[-1] == '/'))
            return true;
    }
    return false;
}

void directives_add_file(struct directives *directives, uint32_t file, const char *key)
{
    const char *text = key ? key : "";
    const bool is_project = key_is_project(text);
    assert(!directives_have_file(directives, file));
    VECTOR_EXTEND(&directives->files, (size_t)file + 1);
    directives->files.items[file] = (struct included_file){.key = text,
                                                           .base = number_base(directives, text),
                                                           .is_own = key && key_is_in_source(key),
                                                           .is_project = is_project,
                                                           .is_stable = !is_project || is_vendored(text)};
}

static struct directive make_directive(struct directives *directives, uint32_t file,
                                       const struct include_line *include)
{
    struct arena *arena = directives->arena;
    const char *written = arena_copy(arena, include->name.bytes, include->name.length);
    const char *name = path_sure_end(arena, written);
    const char *directory = path_parent(arena, directives->files.items[file].key);
    const bool looks_beside = include->spelling.bytes[0] == '"' && !include->is_next;
    return (struct directive){
        .file = file,
        .line = include->line,
        .spelling = arena_copy(arena, include->spelling.bytes, include->spelling.length),
        .name = name,
        .beside = looks_beside ? path_tidy(arena, path_join(arena, directory, written)) : NULL,
        .base = number_base(directives, name),
        .is_next = include->is_next,
        .is_conditional = include->is_conditional};
}

void directives_add_line(struct directives *directives, struct directive_list *list, uint32_t file,
                         const struct include_line *include)
{
    if (!list->count)
        list->first = (uint32_t)directives->lists.count;
    assert(directives_have_file(directives, file) && list->first + list->count == directives->lists.count);
    const struct digest place =
        digest_of(include->spelling.bytes, include->spelling.length, (uint64_t)file << 32 | include->line);
    const uint32_t number = index_intern(&directives->by_place, place, directives->all.count);
    if (number == directives->all.count)
        VECTOR_PUSH(&directives->all, make_directive(directives, file, include));
    VECTOR_PUSH(&directives->lists, number);
    list->count++;
    list->has_conditions |= include->is_conditional;
}
