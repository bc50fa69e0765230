#include "formats/ninja/ninja_syntax.h"

#include "buildtally/file.h"

/* A limit is needed because each variable can be twice as long as the last. */
enum { MOST_VALUE_BYTES = 1 << 20 };

static const char name_letters[] = ".abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

const char *ninja_skip_blanks(const char *at)
{
    for (;; at++) {
        if (*at == '$' && (text_starts(at, "$\n") || text_starts(at, "$\r\n")))
            at = strchr(at, '\n');
        else if (*at != ' ')
            return at;
    }
}

static bool is_comment(const char *line)
{
    return line[strspn(line, " ")] == '#';
}

const char *ninja_next_line(const char *line)
{
    const char *at = is_comment(line) ? strchrnul(line, '\n') : line;
    for (; *(at += strcspn(at, "$\n")) == '$'; at++)
        at += text_starts(at, "$\r\n") ? 2 : at[1] != '\0';
    return *at ? at + 1 : at;
}

struct slice ninja_name_at(const char *at)
{
    return (struct slice){at, strspn(at, name_letters)};
}

bool ninja_take_mark(const char **at, const char *mark)
{
    const bool is_next = text_starts(*at, mark) && !(text_same(mark, "|") && strspn(*at, "|@") > 1);
    *at += is_next ? strlen(mark) : 0;
    return is_next;
}

bool ninja_take_binding(const char **line, struct ninja_binding *binding)
{
    while (is_comment(*line))
        *line = ninja_next_line(*line);
    if (**line != ' ')
        return false;
    binding->name = ninja_name_at(ninja_skip_blanks(*line));
    const char *equals = ninja_skip_blanks(binding->name.bytes + binding->name.length);
    if (*equals != '=')
        return false;
    binding->value = equals + 1;
    *line = ninja_next_line(*line);
    return true;
}

/* `at` is a dollar sign. */
static const char *read_escape(struct ninja_expander *expander, const char *at)
{
    if (ninja_skip_blanks(at) != at)
        return ninja_skip_blanks(at);
    if (at[1] && strchr(" :$", at[1])) {
        buffer_add(&expander->word, at + 1, 1);
        return at + 2;
    }
    const bool is_braced = at[1] == '{'; /* Only then may the name have dots. */
    const struct slice name =
        is_braced ? ninja_name_at(at + 2) : (struct slice){at + 1, strspn(at + 1, name_letters + 1)};
    const char *value = ninja_variable(expander, name);
    if (value && expander->word.count < MOST_VALUE_BYTES)
        buffer_add_text(&expander->word, value);
    at = name.bytes + name.length;
    return at + (is_braced && *at == '}');
}

/* Expands into `word`. `ends` begins with the dollar sign. */
static const char *read_word(struct ninja_expander *expander, const char *at, const char *ends)
{
    for (expander->word.count = 0;; at = read_escape(expander, at)) {
        const size_t plain = strcspn(at, ends);
        buffer_add(&expander->word, at, plain);
        if (*(at += plain) != '$')
            return at;
    }
}

const char *ninja_take_path(struct ninja_expander *expander, const char **at)
{
    *at = ninja_skip_blanks(read_word(expander, ninja_skip_blanks(*at), "$ :|\r\n"));
    const char *path = buffer_text(&expander->word);
    if (!*path)
        return NULL;
    /* On Windows, ninja's log has slashes where its manifest has backslashes. */
    path = strchr(path, '\\') ? path_with_slashes(&expander->arena, path) : path;
    return strstr(path, "./") || strstr(path, "//") ? path_tidy(&expander->arena, path) : path;
}

const char *ninja_expand_value(struct ninja_expander *expander, const char *at)
{
    read_word(expander, ninja_skip_blanks(at), "$\r\n");
    return buffer_text(&expander->word);
}

uint32_t ninja_add_scope(struct ninja_expander *expander)
{
    VECTOR_EXTEND(&expander->parents, 1);
    VECTOR_PUSH(&expander->parents, expander->scope);
    return (uint32_t)expander->parents.count - 1;
}

struct digest ninja_scoped_key(const struct ninja_expander *expander, struct slice name)
{
    return digest_of(name.bytes, name.length, expander->scope);
}

uint32_t ninja_look_up(const struct ninja_expander *expander, const struct map *map, struct slice name)
{
    for (uint32_t scope = expander->scope;; scope = expander->parents.items[scope]) {
        const uint32_t index = index_get(map, digest_of(name.bytes, name.length, scope));
        if (index != NO_INDEX || !scope)
            return index;
    }
}

void ninja_set_variable(struct ninja_expander *expander, struct ninja_binding binding)
{
    const char *value = arena_string(&expander->arena, ninja_expand_value(expander, binding.value));
    index_put(&expander->values_by_name, ninja_scoped_key(expander, binding.name), expander->values.count);
    VECTOR_PUSH(&expander->values, value);
}

const char *ninja_local(const struct ninja_expander *expander, struct slice name)
{
    for (size_t i = expander->locals.count; i-- > 0;) {
        const struct ninja_local *local = &expander->locals.items[i];
        if (local->name.length == name.length && memcmp(local->name.bytes, name.bytes, name.length) == 0)
            return expander->local_values.items + local->offset;
    }
    return NULL;
}

const char *ninja_variable(const struct ninja_expander *expander, struct slice name)
{
    const char *local = ninja_local(expander, name);
    const uint32_t index = local ? NO_INDEX : ninja_look_up(expander, &expander->values_by_name, name);
    return index == NO_INDEX ? local : expander->values.items[index];
}

void ninja_add_local(struct ninja_expander *expander, struct slice name, const char *value)
{
    VECTOR_PUSH(&expander->locals, (struct ninja_local){name, expander->local_values.count});
    buffer_add(&expander->local_values, value, strlen(value) + 1);
}

const char *ninja_read_locals(struct ninja_expander *expander, const char *line)
{
    ninja_drop_locals(expander);
    /* A binding does not see those before it, so they are hidden while it is expanded. */
    for (struct ninja_binding binding; ninja_take_binding(&line, &binding);) {
        const size_t count = expander->locals.count;
        expander->locals.count = 0;
        const char *value = ninja_expand_value(expander, binding.value);
        expander->locals.count = count;
        ninja_add_local(expander, binding.name, value);
    }
    return line;
}

void ninja_drop_locals(struct ninja_expander *expander)
{
    expander->locals.count = expander->local_values.count = 0;
}

void ninja_expander_release(struct ninja_expander *expander)
{
    arena_release(&expander->arena);
    free(expander->parents.items);
    free((void *)expander->values.items);
    map_release(&expander->values_by_name);
    free(expander->locals.items);
    free(expander->local_values.items);
    free(expander->word.items);
}
