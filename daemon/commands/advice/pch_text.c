#include "commands/advice/pch_text.h"

#include "buildtally/file.h"
#include "ingest/project/compile_commands.h"

enum { LINE_WIDTH = 76 };

static void add_word(struct buffer *text, const char *word)
{
    const char *newline = strrchr(buffer_text(text), '\n');
    const size_t column = strlen(newline ? newline + 1 : text->items);
    buffer_format(text, "%s%s", column + strlen(word) < LINE_WIDTH ? " " : "\n  ", word);
}

/* A quoted argument that means the path to the top CMakeLists.txt, which lies in `top`. */
static const char *cmake_path(const struct roots *roots, const char *top, const char *key,
                              struct arena *arena)
{
    struct buffer word = {0};
    const bool is_generated = text_starts(key, BUILD_MARK);
    const char *path = is_generated ? key + strlen(BUILD_MARK) : key;
    if (top && roots->source && key_is_in_source(key))
        path = path_relative(arena, top, roots_expand(roots, key, arena));
    buffer_add_text(&word, is_generated ? "\"${CMAKE_BINARY_DIR}/" : "\"");
    for (; *path; path++)
        buffer_format(&word, "%s%c", strchr("\\\"$;", *path) ? "\\" : "", *path);
    buffer_add_text(&word, "\"");
    return arena_adopt(arena, buffer_text(&word));
}

static void write_exemptions(struct buffer *text, const struct advisor *advisor, const struct target *target)
{
    struct arena *arena = advisor->query->arena;
    const struct roots *roots = &advisor->selection->database->layout.roots;
    const char *top = compile_commands_cmake_source(roots->build, arena);
    buffer_add_text(text, "\nset_source_files_properties(");
    for (size_t i = 0; i < target->exempt_sources.count; i++) {
        const char *path = cmake_path(roots, top, target->exempt_sources.items[i], arena);
        if (i)
            add_word(text, path);
        else
            buffer_add_text(text, path);
    }
    buffer_format(text, "\n  TARGET_DIRECTORY %s PROPERTIES SKIP_PRECOMPILE_HEADERS ON)", target->name);
}

static void write_reuse(struct buffer *text, const struct target *first)
{
    buffer_add_text(text, "\nforeach(program");
    for (const struct target *other = first->next; other; other = other->next)
        add_word(text, other->name);
    buffer_format(text, ")\n  target_precompile_headers(${program} REUSE_FROM %s)\nendforeach()",
                  first->name);
}

static const char *cmake_text(const struct advisor *advisor, const struct target *first,
                              const struct strings *headers)
{
    struct arena *arena = advisor->query->arena;
    struct buffer text = {0};
    buffer_format(&text, "target_precompile_headers(%s PRIVATE", first->name);
    for (size_t i = 0; i < headers->count; i++)
        add_word(&text,
                 first->may_have_other_languages
                     ? arena_format(arena, "\"$<$<COMPILE_LANGUAGE:CXX>:<%s$<ANGLE-R>>\"", headers->items[i])
                     : arena_format(arena, "<%s>", headers->items[i]));
    buffer_add_text(&text, ")");
    if (first->next)
        write_reuse(&text, first);
    for (const struct target *target = first; target; target = target->next)
        if (target->exempt_sources.count)
            write_exemptions(&text, advisor, target);
    return arena_adopt(arena, buffer_text(&text));
}

static const char *header_text(const struct strings *headers, struct arena *arena)
{
    struct buffer text = {0};
    for (size_t i = 0; i < headers->count; i++)
        buffer_format(&text, "%s#include <%s>", i ? "\n" : "", headers->items[i]);
    return arena_adopt(arena, buffer_text(&text));
}

/* Targets of one directory must not share the file, so all but the first have a number in its name. */
static const char *meson_instructions(const struct advisor *advisor)
{
    struct arena *arena = advisor->query->arena;
    const char *number = advisor->list.count ? arena_format(arena, "%zu", advisor->list.count + 1) : "";
    return arena_format(arena,
                        "Save this as pch/pch%s.hpp beside the target's meson.build, and give the target "
                        "cpp_pch: 'pch/pch%s.hpp', cpp_args: '-fpch-instantiate-templates':",
                        number, number);
}

static const char *other_instructions(const struct advisor *advisor, const struct target *target)
{
    struct arena *arena = advisor->query->arena;
    const char *prefix = advisor->selection->database->layout.build_prefix;
    struct buffer text = {0};
    buffer_format(&text,
                  "Save this as pch.hpp, compile it with the flags of %s and -fpch-instantiate-templates to "
                  "pch.hpp.pch, and give -include-pch pch.hpp.pch to the C++ units that have the same flags",
                  advisor->selection->units.items[target->units.items[0]].name);
    for (size_t i = 0; i < target->exempt_sources.count; i++)
        buffer_format(&text, "%s%s", i ? ", " : ", except ",
                      key_shown(target->exempt_sources.items[i], prefix, arena));
    buffer_add_text(&text, ":");
    return arena_adopt(arena, buffer_text(&text));
}

void pch_text_write(const struct advisor *advisor, const struct target *first, const struct strings *headers,
                    struct advice *advice)
{
    if (first->system == SYSTEM_CMAKE) {
        advice->how = "Add this at the end of the top CMakeLists.txt:";
        advice->apply = cmake_text(advisor, first, headers);
        return;
    }
    advice->how =
        first->system == SYSTEM_MESON ? meson_instructions(advisor) : other_instructions(advisor, first);
    advice->apply = header_text(headers, advisor->query->arena);
}
