#include "formats/ninja/ninja_manifest.h"

#include "buildtally/file.h"
#include "formats/build_tree.h"

/* Files that each include the next twice would take for ever, so reading a file again has a limit. */
enum { MOST_REREAD_BYTES = 256 << 20, LEAST_BYTES_PER_READ = 16 << 10 };

const char *ninja_manifest_read_file(struct ninja_manifest *manifest, const char *name, struct error *err)
{
    struct arena *arena = &manifest->expander.arena;
    const char *path = path_join(arena, manifest->directory, arena_string(arena, name));
    struct stat status;
    struct buffer text = {0};
    VECTOR_PUSH(&manifest->files, (struct ninja_file){path, file_signature(path, &status)});
    const bool ok = file_read(path, 0, &text, err);
    const char *kept = text_skip_bom(arena_adopt(arena, buffer_text(&text)));
    return ok ? kept : NULL;
}

static bool is_open(const struct ninja_manifest *manifest, const char *name)
{
    for (size_t i = 0; i < manifest->open_files.count; i++)
        if (text_same(manifest->open_files.items[i].name, name))
            return true;
    return false;
}

/* One manifest may read a file several times, with other variables. What the configurations of Ninja
 * Multi-Config share is read only for the first. */
static void open_file(struct ninja_manifest *manifest, const char *name, uint32_t scope)
{
    const uint32_t reader = map_get(&manifest->manifests_by_file, digest_text(name));
    if (reader && (reader != manifest->names_opened || is_open(manifest, name)))
        return;
    map_put(&manifest->manifests_by_file, digest_text(name), (uint32_t)manifest->names_opened);
    const char *text = ninja_manifest_read_file(manifest, name, &manifest->failure);
    if (!text)
        return;
    VECTOR_PUSH(&manifest->open_files,
                (struct ninja_open_file){arena_string(&manifest->expander.arena, name), text, scope});
    manifest->reread_bytes += reader ? strlen(text) + LEAST_BYTES_PER_READ : 0;
    if (manifest->reread_bytes > MOST_REREAD_BYTES)
        error_set(&manifest->failure, ERROR_BAD_INPUT, "'%s' is included too many times", name);
}

/* NULL after the last line of the last manifest, or on failure. */
static const char *take_line(struct ninja_manifest *manifest)
{
    if (!manifest->names.count)
        manifest->names = build_tree_manifests(manifest->directory, &manifest->expander.arena);
    while (!manifest->failure.code) {
        if (!manifest->open_files.count) {
            if (manifest->names_opened == manifest->names.count)
                break;
            open_file(manifest, manifest->names.items[manifest->names_opened++], 0);
            continue;
        }
        struct ninja_open_file *file = &manifest->open_files.items[manifest->open_files.count - 1];
        const char *line = file->rest;
        if (*line) {
            file->rest = ninja_next_line(line);
            manifest->expander.scope = file->scope;
            return line;
        }
        manifest->open_files.count--;
    }
    manifest->expander.scope = 0;
    return NULL;
}

static void include(struct ninja_manifest *manifest, const char *at, bool has_own_scope)
{
    struct ninja_expander *expander = &manifest->expander;
    const char *name = ninja_take_path(expander, &at);
    if (name && !(has_own_scope && manifest->skips_subninjas))
        open_file(manifest, name, has_own_scope ? ninja_add_scope(expander) : expander->scope);
}

bool ninja_manifest_next(struct ninja_manifest *manifest, struct ninja_statement *statement)
{
    ninja_drop_locals(&manifest->expander);
    for (const char *line = NULL; (line = take_line(manifest));) {
        const struct slice name = ninja_name_at(line);
        if (!name.length)
            continue;
        const char *at = ninja_skip_blanks(line + name.length);
        if (*at == '=') {
            ninja_set_variable(&manifest->expander, (struct ninja_binding){name, at + 1});
        } else if (slice_is(name, "include") || slice_is(name, "subninja")) {
            include(manifest, at, slice_is(name, "subninja"));
        } else {
            const char *block = manifest->open_files.items[manifest->open_files.count - 1].rest;
            *statement = (struct ninja_statement){name, at, block};
            return true;
        }
    }
    return false;
}

const char *ninja_manifest_builddir(const struct ninja_manifest *manifest)
{
    const char *value = ninja_variable(&manifest->expander, slice_of("builddir"));
    return value ? value : "";
}

void ninja_manifest_release(struct ninja_manifest *manifest)
{
    ninja_expander_release(&manifest->expander);
    free(manifest->open_files.items);
    free(manifest->files.items);
    map_release(&manifest->manifests_by_file);
}

const char *ninja_find_builddir(const char *directory, struct arena *arena)
{
    /* CMake sets none, and its manifests are the largest. */
    if (file_exists(path_join(arena, directory, CMAKE_CACHE)))
        return "";
    struct ninja_manifest manifest = {directory, .skips_subninjas = true};
    for (struct ninja_statement statement; ninja_manifest_next(&manifest, &statement);)
        continue;
    const char *builddir = arena_string(arena, ninja_manifest_builddir(&manifest));
    ninja_manifest_release(&manifest);
    return builddir;
}

const char *ninja_record_path(const char *builddir, const char *name, struct arena *arena)
{
    return *builddir ? path_tidy(arena, path_join(arena, builddir, name)) : name;
}
