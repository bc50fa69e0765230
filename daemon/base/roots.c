#include "base/roots.h"

#include "buildtally/file.h"

const char *roots_key(const struct roots *roots, const char *path, struct arena *arena)
{
    const char *in_build = path_below(roots->origin, path);
    const char *in_source = roots->source ? path_below(roots->source, path) : NULL;
    if (in_source && (!in_build || strlen(in_source) <= strlen(in_build)))
        return in_source;
    return in_build ? arena_format(arena, BUILD_MARK "%s", in_build) : path;
}

static const char *place(const char *key, const char *build, const char *source, struct arena *arena)
{
    if (text_starts(key, BUILD_MARK))
        return path_join(arena, build, key + strlen(BUILD_MARK));
    if (path_is_absolute(key))
        return key;
    return source ? path_join(arena, source, key) : NULL;
}

const char *roots_expand(const struct roots *roots, const char *key, struct arena *arena)
{
    return place(key, roots->origin, roots->source ? roots->source : "", arena);
}

const char *roots_locate(const struct roots *roots, const char *key, struct arena *arena)
{
    const char *path = place(key, roots->build, roots->checkout, arena);
    return path && path[0] == '/' ? path : NULL;
}

const char *roots_build_prefix(const struct roots *roots, struct arena *arena)
{
    const char *way = roots->source ? path_relative(arena, roots->source, roots->origin) : "";
    return *way ? arena_format(arena, "%s/", way) : "";
}

const char *key_shown(const char *text, const char *build_prefix, struct arena *arena)
{
    const char *mark = strstr(text, BUILD_MARK);
    if (!mark)
        return text;
    struct buffer shown = {0};
    for (; mark; mark = strstr(text, BUILD_MARK)) {
        buffer_add(&shown, text, (size_t)(mark - text));
        buffer_add_text(&shown, build_prefix);
        text = mark + strlen(BUILD_MARK);
    }
    buffer_add_text(&shown, text);
    return arena_adopt(arena, buffer_text(&shown));
}

/* Only where `old` ends at the end of a path component. */
static const char *replace_root(const char *text, const char *old, const char *new, struct arena *arena)
{
    struct buffer out = {0};
    for (const char *found = NULL; old && *old && new && (found = strstr(text, old));
         text = found + strlen(old)) {
        const bool is_whole = strchr("/ =\"'", found[strlen(old)]) != NULL;
        buffer_add(&out, text, (size_t)(found - text));
        buffer_add_text(&out, is_whole ? new : old);
    }
    buffer_add_text(&out, text);
    return arena_adopt(arena, buffer_text(&out));
}

const char *roots_mark_in_flags(const struct roots *roots, const char *flags, struct arena *arena)
{
    if (!text_same(roots->origin, roots->source))
        flags = replace_root(flags, roots->origin, "$BUILD", arena);
    return replace_root(flags, roots->source, "$SOURCE", arena);
}

const char *roots_expand_in_flags(const struct roots *roots, const char *flags, struct arena *arena)
{
    return replace_root(replace_root(flags, "$BUILD", roots->origin, arena), "$SOURCE", roots->source, arena);
}

bool key_is_in_source(const char *key)
{
    return !path_is_absolute(key) && !text_starts(key, BUILD_MARK);
}

bool key_is_project(const char *key)
{
    return !path_is_absolute(key) && !text_starts(key, BUILD_MARK "_deps/");
}
