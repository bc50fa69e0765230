#include "commands/advice/edit_text.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "commands/advice/outline_loader.h"
#include "ingest/project/compile_commands.h"

#include <inttypes.h>

enum { LINE_WIDTH = 76 };

static void add_word(struct buffer *text, const char *word)
{
    const char *newline = strrchr(buffer_text(text), '\n');
    const size_t column = strlen(newline ? newline + 1 : text->items);
    buffer_format(text, "%s%s", column + strlen(word) < LINE_WIDTH ? " " : "\n  ", word);
}

/* The file's path as a quoted argument in the top CMakeLists.txt, which lies in `top`. */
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

static void write_exemptions(struct buffer *text, const struct target *target, const struct roots *roots,
                             struct arena *arena)
{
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

/* What the targets that reuse its precompiled header are called. */
static const char *noun_of_followers(const struct target *first)
{
    for (const struct target *other = first->next; other; other = other->next)
        if (!other->is_program)
            return "target";
    return "program";
}

static void write_reuse(struct buffer *text, const struct target *first)
{
    buffer_format(text, "\nforeach(%s", noun_of_followers(first));
    for (const struct target *other = first->next; other; other = other->next)
        add_word(text, other->name);
    buffer_format(text, ")\n  target_precompile_headers(${%s} REUSE_FROM %s)\nendforeach()",
                  noun_of_followers(first), first->name);
}

static const char *cmake_header(const struct target *target, const char *name, struct arena *arena)
{
    return target->may_have_other_languages
               ? arena_format(arena, "\"$<$<COMPILE_LANGUAGE:%s>:%s>\"", target->is_c ? "C" : "CXX",
                              text_replace_all(name, ">", "$<ANGLE-R>", arena))
               : name;
}

static const char *cmake_own_header(const struct target *target, const char *key, const struct roots *roots,
                                    struct arena *arena)
{
    const char *quoted = cmake_path(roots, compile_commands_cmake_source(roots->build, arena), key, arena);
    const char *path = arena_copy(arena, quoted + 1, strlen(quoted) - 2);
    return target->may_have_other_languages
               ? cmake_header(target,
                              arena_format(arena, "%s%s",
                                           text_starts(key, BUILD_MARK) ? "" : "${CMAKE_CURRENT_SOURCE_DIR}/",
                                           path),
                              arena)
               : quoted;
}

static const char *cmake_text(const struct target *first, const struct strings *headers,
                              const struct strings *own_headers, const struct roots *roots,
                              struct arena *arena)
{
    struct buffer text = {0};
    buffer_format(&text, "target_precompile_headers(%s PRIVATE", first->name);
    for (size_t i = 0; i < headers->count; i++)
        add_word(&text, cmake_header(first, arena_format(arena, "<%s>", headers->items[i]), arena));
    for (size_t i = 0; i < own_headers->count; i++)
        add_word(&text, cmake_own_header(first, own_headers->items[i], roots, arena));
    buffer_add_text(&text, ")");
    if (first->next)
        write_reuse(&text, first);
    for (const struct target *target = first; target; target = target->next)
        if (target->exempt_sources.count)
            write_exemptions(&text, target, roots, arena);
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
static const char *meson_instructions(const struct pch_edit *pch, struct arena *arena)
{
    const char *number = pch->earlier_count ? arena_format(arena, "%zu", pch->earlier_count + 1) : "";
    return arena_format(arena,
                        "Save this as pch/pch%s.hpp beside the target's meson.build, and give the target "
                        "cpp_pch: 'pch/pch%s.hpp'%s:",
                        number, number,
                        pch->target->is_gcc ? "" : ", cpp_args: '-fpch-instantiate-templates'");
}

static const char *other_instructions(const struct target *target, const struct selection *selection,
                                      struct arena *arena)
{
    const char *prefix = selection->database->layout.build_prefix;
    struct buffer text = {0};
    buffer_format(
        &text,
        "Save this as pch.hpp, compile it with the flags of %s %s to the C++ units that have the same flags",
        selection->units.items[target->units.items[0]].name,
        target->is_gcc ? "to pch.hpp.gch, and give -include pch.hpp"
                       : "and -fpch-instantiate-templates to pch.hpp.pch, and give -include-pch pch.hpp.pch");
    for (size_t i = 0; i < target->exempt_sources.count; i++)
        buffer_format(&text, "%s%s", i ? ", " : ", except ",
                      key_shown(target->exempt_sources.items[i], prefix, arena));
    buffer_add_text(&text, ":");
    return arena_adopt(arena, buffer_text(&text));
}

static const char *group_name(const struct target *first, struct arena *arena)
{
    int64_t others = 0;
    for (const struct target *target = first->next; target; target = target->next)
        others++;
    if (others)
        return arena_format(
            arena, "%s and %s", first->name,
            format_plural(others, arena_format(arena, "other %s", noun_of_followers(first))).text);
    return first->name ? first->name : "the units without a target";
}

static const char *with_line(const char *list, const char *line, struct arena *arena)
{
    return list ? arena_format(arena, "%s\n%s", list, line) : line;
}

static void list_group(struct edit_text *text, const struct target *first, struct arena *arena)
{
    struct buffer exempt = {0};
    for (const struct target *target = first; target; target = target->next) {
        text->targets = with_line(text->targets, target->name, arena);
        for (size_t i = 0; i < target->exempt_sources.count; i++)
            buffer_format(&exempt, "%s%s", exempt.count ? "\n" : "", target->exempt_sources.items[i]);
    }
    text->exempt = exempt.count ? arena_adopt(arena, buffer_text(&exempt)) : NULL;
}

static void ask_for_guard(struct edit_text *text, const struct pch_edit *pch,
                          const struct selection *selection, struct arena *arena)
{
    const char *file = key_shown(pch->unguarded, selection->database->layout.build_prefix, arena);
    text->title = arena_format(arena, "Guard and precompile <%s> for %s",
                               pch->headers.items[pch->headers.count - 1], text->name);
    text->name = file;
    text->header = pch->unguarded;
    text->how = arena_format(arena,
                             "First add #pragma once to %s, which has no guard. Then add this at the end of "
                             "the top CMakeLists.txt:",
                             file);
}

static struct edit_text pch_text(const struct pch_edit *pch, const struct selection *selection,
                                 struct arena *arena)
{
    const struct target *first = pch->target;
    struct edit_text text = {"pch", first->name, .name = group_name(first, arena)};
    text.title = arena_format(arena, "Precompile %s for %s",
                              format_plural((int64_t)pch->headers.count, "header").text, text.name);
    if (first->system == SYSTEM_CMAKE) {
        text.how = "Add this at the end of the top CMakeLists.txt:";
        const struct roots *roots = &selection->database->layout.roots;
        text.apply = cmake_text(first, &pch->headers, &(struct strings){0}, roots, arena);
        if (pch->own_headers.count)
            text.apply_with_own = cmake_text(first, &pch->headers, &pch->own_headers, roots, arena);
        list_group(&text, first, arena);
        if (pch->unguarded)
            ask_for_guard(&text, pch, selection, arena);
    } else {
        text.how = first->system == SYSTEM_MESON ? meson_instructions(pch, arena)
                                                 : other_instructions(first, selection, arena);
        text.apply = header_text(&pch->headers, arena);
    }
    return text;
}

static struct edit_text own_pch_text(const struct pch_edit *pch, const struct selection *selection,
                                     struct arena *arena)
{
    struct edit_text text = pch_text(pch, selection, arena);
    text.kind = "own_pch";
    text.title = arena_format(arena, "Precompile the project's own headers for %s", text.name);
    text.how = "They set macros for the outside headers, so only a compile can show that this is safe:";
    text.apply = "buildtally fix -o faster.patch";
    return text;
}

const char *include_place(const char *key, uint32_t line, struct arena *arena)
{
    return arena_format(arena, "%s:%" PRIu32, key, line);
}

struct strings include_places(const struct include_edit *include, struct arena *arena)
{
    struct strings places = {0};
    VECTOR_PUSH(&places, include_place(include->key, include->line, arena));
    for (size_t i = 0; i < include->other_count; i++)
        VECTOR_PUSH(&places, include_place(include->others[i].key, include->others[i].line, arena));
    arena_adopt(arena, (void *)places.items);
    return places;
}

static struct edit_text include_text(const struct include_edit *include, struct arena *arena)
{
    const struct strings each = include_places(include, arena);
    const char *lines = NULL;
    const char *command = "buildtally try";
    assert(!include->replacement);
    for (size_t i = 0; i < each.count; i++) {
        lines = with_line(lines, each.items[i], arena);
        command = arena_format(arena, "%s %s", command, text_for_shell(each.items[i], arena));
    }
    const char *places = text_replace_all(lines, "\n", ", ", arena);
    return (struct edit_text){.kind = "include",
                              .name = places,
                              .title =
                                  arena_format(arena, "Delete #include %s at %s", include->spelling, places),
                              .how = "The code may need it, so ask the compiler first:",
                              .apply = command,
                              .lines = lines,
                              .header = include->header};
}

/* On Windows a DLL's objects export their symbols, which a static library must not. */
static struct edit_text duplicate_text(const struct duplicate_edit *edit, struct arena *arena)
{
    const char *borrower = edit->borrower->name;
    const char *lender = edit->lender->name;
    return (struct edit_text){
        .kind = "duplicate",
        .target = borrower,
        .name = arena_format(arena, "%s and %s", borrower, lender),
        .title = arena_format(arena, "Compile the sources of %s and %s once", borrower, lender),
        .how = "Their macros may differ, which 'buildtally fix' checks. Add this at the end of the top "
               "CMakeLists.txt:",
        .apply = arena_format(
            arena,
            "# The static library has the same code as the shared one, so it takes its objects.\n"
            "if(TARGET %s AND TARGET %s AND UNIX\n   AND NOT CMAKE_VERSION VERSION_LESS 3.18)\n"
            "  set_target_properties(%s PROPERTIES\n"
            "    SOURCES $<TARGET_OBJECTS:%s> LINKER_LANGUAGE %s)\nendif()",
            borrower, lender, borrower, lender, edit->borrower->is_c ? "C" : "CXX"),
        .targets = with_line(borrower, lender, arena)};
}

static struct edit_text unity_text(void)
{
    return (struct edit_text){
        .kind = "unity",
        .name = "unity build",
        .title = "Compile sources in batches",
        .how = "That counts only parsing, and small rebuilds get slower. To find the sources that clash:",
        .apply = "buildtally fix --unity -o faster.patch"};
}

static struct edit_text extern_text(const struct extern_edit *edit, struct arena *arena)
{
    const char *keyword = class_key_names[edit->class_key];
    return (struct edit_text){
        .kind = "extern",
        .name = edit->name,
        .title = arena_format(arena, "Instantiate %s once", edit->name),
        .how =
            "Every member must compile for these arguments, even one that nothing uses. The high end needs "
            "them to be defined outside the class.",
        .apply =
            arena_format(arena,
                         "// In a header, after the template and its arguments:\nextern template %s %s;\n"
                         "// In one source file:\ntemplate %s %s;",
                         keyword, edit->name, keyword, edit->name)};
}

struct edit_text edit_text_of(const struct edit *edit, const struct selection *selection, struct arena *arena)
{
    if (edit->kind == EDIT_PCH)
        return pch_text(&edit->pch, selection, arena);
    if (edit->kind == EDIT_OWN_PCH)
        return own_pch_text(&edit->pch, selection, arena);
    if (edit->kind == EDIT_DUPLICATE)
        return duplicate_text(&edit->duplicate, arena);
    if (edit->kind == EDIT_UNITY)
        return unity_text();
    return edit->kind == EDIT_INCLUDE ? include_text(&edit->include, arena)
                                      : extern_text(&edit->extern_template, arena);
}
