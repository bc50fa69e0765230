#include "ingest/project/link_list.h"

#include "base/index.h"
#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "formats/command/response_file.h"
#include "ingest/project/ninja_tool.h"

#include <ctype.h>

#define CMAKE_TARGET_FOLDERS "CMakeFiles/TargetDirectories.txt"

static void add(struct link_list *list, const char *output, const char *target)
{
    VECTOR_PUSH(&list->targets, target);
    index_put(&list->by_output, digest_text(output), list->targets.count - 1);
}

/* CMake writes a character that ninja allows in no rule's name as a dot and two hexadecimal digits. */
static const char *decode_rule_name(struct slice encoded, struct arena *arena)
{
    char *name = arena_alloc(arena, encoded.length + 1, 1);
    for (size_t in = 0, out = 0; in < encoded.length; in++, out++) {
        const char *at = encoded.bytes + in;
        const bool is_escape = *at == '.' && in + 2 < encoded.length && isxdigit((unsigned char)at[1]) &&
                               isxdigit((unsigned char)at[2]);
        name[out] = (char)(is_escape ? strtol((const char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
        in += is_escape ? 2 : 0;
    }
    return name;
}

/* CMake's rule is such as CXX_EXECUTABLE_LINKER__TARGET_Release, or CXX_COMPILER__TARGET_unscanned_Release.
 * Meson's is cpp_LINKER, and it names the folder of a target's objects after the output. */
static const char *target_of_rule(const char *rule, const char *output, struct arena *arena)
{
    static const char mark[] = "_LINKER__";
    static const char compiler_mark[] = "_COMPILER__";
    const char *compiled = strstr(rule, compiler_mark);
    const char *scanning = compiled ? strstr(compiled, "_unscanned_") : NULL;
    scanning = compiled && !scanning ? strstr(compiled, "_scanned_") : scanning;
    if (scanning && scanning > compiled + strlen(compiler_mark))
        return decode_rule_name((struct slice){compiled + strlen(compiler_mark),
                                               (size_t)(scanning - compiled) - strlen(compiler_mark)},
                                arena);
    const char *name = strstr(rule, mark);
    if (!name)
        return strstr(rule, "_LINKER") ? arena_string(arena, path_base(output)) : NULL;
    name += strlen(mark);
    const char *configuration = strrchr(name, '_');
    return decode_rule_name(
        (struct slice){name, configuration ? (size_t)(configuration - name) : strlen(name)}, arena);
}

void link_list_parse_ninja(struct link_list *list, char *text)
{
    for (char *line = NULL; (line = text_next_line(&text));) {
        char *colon = strrchr(line, ':');
        /* When a target is renamed, its old name can stay as an alias. */
        if (!colon || colon[1] != ' ' || strcmp(colon, ": phony") == 0)
            continue;
        *colon = '\0';
        add(list, line, target_of_rule(colon + 2, line, &list->arena));
    }
}

void link_list_parse_script(struct link_list *list, const char *folder, const char *text)
{
    struct arena arena = {0};
    const char *working_directory = path_parent(&arena, path_parent(&arena, folder));
    const char *target = build_tree_target(arena_format(&arena, "%s/", folder), &list->arena);
    const struct strings words = response_file_split(text, false, &arena);
    for (size_t i = 1; i < words.count; i++)
        if (strcmp(words.items[i - 1], "-o") == 0)
            add(list, path_tidy(&arena, path_join(&arena, working_directory, words.items[i])), target);
    arena_release(&arena);
}

static void read_cmake_scripts(struct link_list *list, const char *directory, const char *origin,
                               char *folders, struct arena *arena)
{
    struct buffer script = {0};
    struct error ignored; /* Only a target that links has a script. */
    for (const char *line = NULL; (line = text_next_line(&folders)); script.count = 0) {
        const char *folder = path_below(origin, path_resolve(arena, line));
        if (folder &&
            file_read(arena_format(arena, "%s/%s/link.txt", directory, folder), 0, &script, &ignored))
            link_list_parse_script(list, folder, buffer_text(&script));
    }
    free(script.items);
}

static bool take_targets(void *context, struct buffer *output, struct error *err)
{
    (void)err;
    link_list_parse_ninja(context, buffer_text(output));
    return true;
}

static void read_cmake_list(struct link_list *list, const char *directory, const char *origin,
                            struct arena *arena)
{
    struct buffer text = {0};
    struct stat status;
    struct error ignored;
    const char *folders = path_join(arena, directory, CMAKE_TARGET_FOLDERS);
    if (stat(folders, &status) == 0 && file_read(folders, 0, &text, &ignored)) {
        read_cmake_scripts(list, directory, origin, buffer_text(&text), arena);
        list->written_us = file_mtime_ns(&status) / 1000;
    }
    free(text.items);
}

bool link_list_update(struct link_list *list, const char *directory, const char *origin,
                      struct environment environment, struct error *err)
{
    static const char *const sources[] = {"CMakeFiles/rules.ninja", CMAKE_TARGET_FOLDERS, NULL};
    const int64_t signature = build_tree_signature(directory, sources);
    if (signature == list->signature)
        return true;
    struct arena arena = {0};
    link_list_release(list);
    list->signature = signature;
    bool ok = true;
    if (file_exists(path_join(&arena, directory, NINJA_MANIFEST)))
        ok = ninja_tool_run(directory, environment, "targets", "all", take_targets, list, &list->written_us,
                            err);
    else
        read_cmake_list(list, directory, origin, &arena);
    arena_release(&arena);
    return ok || error_wrap(err, "the targets of links are not known");
}

bool link_list_find(const struct link_list *list, const char *output, const char **target)
{
    const uint32_t index = index_get(&list->by_output, digest_text(output));
    *target = index == NO_INDEX ? NULL : list->targets.items[index];
    return index != NO_INDEX;
}

void link_list_release(struct link_list *list)
{
    free(list->targets.items);
    map_release(&list->by_output);
    arena_release(&list->arena);
    *list = (struct link_list){0};
}
