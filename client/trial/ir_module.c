#include "trial/ir_module.h"

#include <ctype.h>

/* Holds the lines that name nothing, such as the target and file-scope assembly. */
#define UNNAMED "the file-scope assembly"

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || (character && strchr("_.$-", character));
}

static const char *skip_to(const char *at, const char *end, char mark)
{
    const char *found = memchr(at, mark, (size_t)(end - at));
    return found ? found + 1 : end;
}

struct slice ir_next_token(struct slice *rest)
{
    const char *end = rest->bytes + rest->length;
    const char *start = rest->bytes;
    while (start < end && (isspace((unsigned char)*start) || *start == ';'))
        start = *start == ';' ? skip_to(start, end, '\n') : start + 1;
    const char *at = start + (start < end && *start && strchr("@%#!", *start));
    if (at < end && *at == '"')
        at = skip_to(at + 1, end, '"'); /* A quote inside is written \22. */
    else
        while (at < end && is_name_character(*at))
            at++;
    at += at == start && at < end;
    *rest = (struct slice){at, (size_t)(end - at)};
    return (struct slice){start, (size_t)(at - start)};
}

static bool holds(struct slice text, const char *part)
{
    return memmem(text.bytes, text.length, part, strlen(part)) != NULL;
}

static enum ir_role role_of_linkage(struct slice linkage)
{
    if (slice_is(linkage, "internal") || slice_is(linkage, "private"))
        return IR_LOCAL;
    return slice_is(linkage, "external") || slice_is(linkage, "extern_weak") ||
                   slice_is(linkage, "available_externally")
               ? IR_IMPORTED
               : IR_EXPORTED;
}

/* `first` is the first token of what the name stands for. */
static enum ir_role role_of_metadata(struct slice name, struct slice first, struct slice second)
{
    /* These record how the unit was compiled, which includes the names of the trial's own files. */
    if (slice_is(name, "!llvm.dbg.cu") || slice_is(name, "!llvm.commandline") ||
        slice_is(name, "!llvm.gcov") || slice_is(name, "!llvm.asan.globals"))
        return IR_DEBUG;
    if (name.length < 2 || !isdigit((unsigned char)name.bytes[1]))
        return IR_EXPORTED;
    return slice_starts(slice_is(first, "distinct") ? second : first, "!DI") ? IR_DEBUG : IR_LOCAL;
}

/* The name is empty for a line that names nothing. */
static struct ir_entity read_entity(struct slice text)
{
    struct slice rest = text;
    struct ir_entity entity = {.name = {text.bytes, 0}, .text = text, .role = IR_LOCAL};
    const struct slice first = ir_next_token(&rest);
    struct slice second = ir_next_token(&rest);
    if (slice_is(first, "define") || slice_is(first, "declare")) {
        entity.role = slice_is(first, "declare") ? IR_IMPORTED : role_of_linkage(second);
        while (second.length && *second.bytes != '@')
            second = ir_next_token(&rest);
        entity.name = second;
    } else if (slice_is(first, "attributes")) {
        entity.name = second;
    } else if (first.length && strchr("@%!", *first.bytes)) {
        const struct slice third = ir_next_token(&rest);
        entity.name = first;
        entity.role = *first.bytes == '@'   ? role_of_linkage(third)
                      : *first.bytes == '!' ? role_of_metadata(first, third, ir_next_token(&rest))
                                            : IR_LOCAL;
    }
    return entity;
}

static int compare_entities(const void *left, const void *right)
{
    const struct slice a = ((const struct ir_entity *)left)->name;
    const struct slice b = ((const struct ir_entity *)right)->name;
    return a.length != b.length ? compare_i64((int64_t)a.length, (int64_t)b.length)
                                : memcmp(a.bytes, b.bytes, a.length);
}

struct ir_entity *ir_module_find(const struct ir_module *module, struct slice name)
{
    return bsearch(&(struct ir_entity){.name = name}, module->items, module->count, sizeof *module->items,
                   compare_entities);
}

/* Comments, ThinLTO's summary and comdats only repeat what the definitions say. The assembly line is
 * <iostream>'s initialiser from libstdc++ 13 on. */
static bool is_redundant(struct slice line)
{
    return !line.length || strchr(";^$", *line.bytes) ||
           slice_is(line, "module asm \".globl _ZSt21ios_base_library_initv\"");
}

static const char *entity_end(const char *start)
{
    if (!text_starts(start, "define "))
        return strchrnul(start, '\n');
    const char *line = start;
    while (*line && *line != '}')
        line = strchrnul(line, '\n') + (strchr(line, '\n') != NULL);
    return strchrnul(line, '\n');
}

/* The function that a line calls without arguments, as a unit's initialiser calls those of its variables. */
static const struct ir_entity *callee_of(const struct ir_module *module, struct slice line)
{
    const char *name = memchr(line.bytes, '@', line.length);
    if (!name || !slice_starts(line, "  call "))
        return NULL;
    struct slice rest = {name, line.length - (size_t)(name - line.bytes)};
    return ir_module_find(module, ir_next_token(&rest));
}

static void drop_ignored_calls(const struct ir_module *module, struct ir_entity *function,
                               struct arena *arena)
{
    const char *end = function->text.bytes + function->text.length;
    struct buffer kept = {0};
    size_t instructions = 0;
    for (const char *at = function->text.bytes; at < end;) {
        const struct slice line = {at, (size_t)(skip_to(at, end, '\n') - at)};
        const struct ir_entity *callee = callee_of(module, line);
        at += line.length;
        if (callee && callee->is_ignored)
            continue;
        buffer_add(&kept, line.bytes, line.length);
        instructions += slice_starts(line, "  ");
    }
    function->text = buffer_slice(&kept);
    function->is_ignored = instructions == 1; /* Only the `ret`. */
    arena_adopt(arena, kept.items);
}

/* The list is `[N x TYPE] [ENTRY, ...]`, and each entry ends with `{ PRIORITY, FUNCTION, DATA }`. Only those
 * parts are kept, as N may change. */
static void drop_ignored_constructors(const struct ir_module *module, struct ir_entity *list,
                                      struct arena *arena)
{
    struct buffer kept = {0};
    struct slice rest = list->text;
    const char *opening = NULL;
    bool is_wanted = false;
    (void)ir_next_token(&rest);
    for (struct slice token; (token = ir_next_token(&rest)).length;) {
        if (slice_is(token, "{")) {
            opening = token.bytes;
            is_wanted = false;
        } else if (*token.bytes == '@') {
            const struct ir_entity *function = ir_module_find(module, token);
            is_wanted |= !function || !function->is_ignored;
        } else if (slice_is(token, "}") && opening && is_wanted) {
            buffer_add(&kept, opening, (size_t)(rest.bytes - opening));
        }
    }
    list->text = buffer_slice(&kept);
    list->role = kept.count ? IR_EXPORTED : IR_LOCAL;
    arena_adopt(arena, kept.items);
}

/* Up to libstdc++ 12, <iostream> gives each unit a variable `__ioinit`, with a constructor to run. */
static void drop_iostream_initialiser(struct ir_module *module, struct arena *arena)
{
    for (struct ir_entity *entity = module->items; entity < VECTOR_END(module); entity++)
        entity->is_ignored = slice_starts(entity->name, "@__cxx_global_var_init") &&
                             holds(entity->text, "@_ZNSt8ios_base4InitC1Ev(") &&
                             holds(entity->text, "@_ZStL8__ioinit)");
    for (struct ir_entity *entity = module->items; entity < VECTOR_END(module); entity++)
        if (slice_starts(entity->name, "@_GLOBAL__sub_I_"))
            drop_ignored_calls(module, entity, arena);
    struct ir_entity *constructors = ir_module_find(module, slice_of("@llvm.global_ctors"));
    if (constructors)
        drop_ignored_constructors(module, constructors, arena);
}

bool ir_module_parse(struct ir_module *module, const char *text, struct arena *arena)
{
    struct buffer unnamed = {0};
    for (const char *at = text; *at; at += *at == '\n') {
        const struct slice whole = {at, (size_t)(entity_end(at) - at)};
        at += whole.length;
        if (is_redundant(whole))
            continue;
        const struct ir_entity entity = read_entity(whole);
        if (entity.name.length)
            VECTOR_PUSH(module, entity);
        else
            buffer_format(&unnamed, "%.*s\n", (int)whole.length, whole.bytes);
    }
    const struct slice others = buffer_slice(&unnamed);
    arena_adopt(arena, unnamed.items);
    VECTOR_PUSH(module, (struct ir_entity){.name = slice_of(UNNAMED), .text = others, .role = IR_EXPORTED});
    VECTOR_SORT(module, compare_entities);
    drop_iostream_initialiser(module, arena);
    return text_starts(text, "; ModuleID") && holds(others, "target triple");
}
