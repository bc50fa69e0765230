#include "fix/cmake_text.h"

#include "buildtally/file.h"

enum { TARGETS_PER_LINE = 3, LINE_WIDTH = 80 };

void exemptions_add(struct exemptions *exemptions, const char *source, const char *why)
{
    size_t place = 0;
    while (place < exemptions->count && strcmp(exemptions->items[place].source, source) < 0)
        place++;
    if (place < exemptions->count && text_same(exemptions->items[place].source, source))
        return;
    VECTOR_PUSH(exemptions, (struct exemption){0});
    struct exemption *at = &exemptions->items[place];
    memmove(at + 1, at, (exemptions->count - 1 - place) * sizeof *at);
    *at = (struct exemption){source, why};
}

void cmake_open_block(struct buffer *text, const char *condition)
{
    buffer_format(text, "if(%s%sNOT CMAKE_VERSION VERSION_LESS 3.18)\n", condition ? condition : "",
                  condition ? " AND " : "");
}

void cmake_add_for_targets(struct buffer *text, const struct strings *targets, const char *code)
{
    for (size_t i = 0; i < targets->count; i++)
        buffer_format(text, "%sTARGET %s",
                      !i                     ? "  if("
                      : i % TARGETS_PER_LINE ? " AND "
                                             : "\n     AND ",
                      targets->items[i]);
    buffer_add_text(text, ")\n");
    while (*code) {
        const size_t length = strcspn(code, "\n");
        buffer_format(text, "    %.*s\n", (int)length, code);
        code += length + (code[length] != '\0');
    }
    buffer_add_text(text, "  endif()\n");
}

void cmake_add_properties(struct buffer *text, const struct strings *targets, const char *properties)
{
    if (!targets->count)
        return;
    buffer_add_text(text, "  foreach(target");
    for (size_t i = 0; i < targets->count; i++) {
        const size_t column = strlen(strrchr(buffer_text(text), '\n'));
        buffer_format(text, "%s%s", column + strlen(targets->items[i]) < LINE_WIDTH ? " " : "\n      ",
                      targets->items[i]);
    }
    buffer_format(text,
                  ")\n    if(TARGET ${target})\n      set_target_properties(${target} PROPERTIES\n"
                  "        %s)\n    endif()\n  endforeach()\n",
                  properties);
}

/* A source is relative to the root, or is an absolute path in the scratch directory's `build`. */
static void add_path(struct buffer *text, const struct project *project, const char *source,
                     struct arena *arena)
{
    static const char build[] = "/proof/build/";
    const char *generated = path_is_absolute(source) ? strstr(source, build) : NULL;
    const char *path =
        generated ? generated + strlen(build)
                  : path_relative(arena, path_tidy(arena, path_join(arena, project->root, project->top)),
                                  path_join(arena, project->root, source));
    const char *quote = generated || strpbrk(path, " ()#\\\"$;") ? "\"" : "";
    buffer_format(text, "\n  %s%s", quote, generated ? "${CMAKE_CURRENT_BINARY_DIR}/" : "");
    for (; *path; path++)
        buffer_format(text, "%s%c", strchr("\\\"$;", *path) ? "\\" : "", *path);
    buffer_add_text(text, quote);
}

const char *cmake_source_property(const struct project *project, const char *target,
                                  const struct exemptions *sources, const char *property, struct arena *arena)
{
    struct buffer text = {0};
    if (!sources->count)
        return "";
    buffer_add_text(&text, "set_source_files_properties(");
    for (size_t i = 0; i < sources->count; i++) {
        add_path(&text, project, sources->items[i].source, arena);
        buffer_format(&text, " # %s", sources->items[i].why);
    }
    buffer_format(&text, "\n  TARGET_DIRECTORY %s PROPERTIES %s ON)\n", target, property);
    return arena_adopt(arena, buffer_text(&text));
}
