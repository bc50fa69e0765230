/* The words, variables and scopes of ninja's language. Texts that are read must end with a NUL. */
#pragma once

#include "base/index.h"

/* One `name = value` on an indented line. The value is not yet expanded. */
struct ninja_binding {
    struct slice name;
    const char *value;
};

struct ninja_local {
    struct slice name;
    size_t offset; /* In `local_values`. */
};

/* Expands words. A zeroed one has only scope 0, that of the manifest. */
struct ninja_expander {
    struct arena arena;
    uint32_t scope;     /* The present one. */
    struct ids parents; /* By scope. */
    struct strings values;
    struct map values_by_name;
    VECTOR(struct ninja_local) locals; /* Those of one build statement. They hide the scope's variables. */
    struct buffer local_values;
    struct buffer word;
};

const char *ninja_skip_blanks(const char *at);
/* The start of the next line, or the end of the text. A comment has no escapes. */
const char *ninja_next_line(const char *line);
struct slice ninja_name_at(const char *at);
/* Moves past `mark` if it is next. "|" does not match the start of "||" or "|@". */
bool ninja_take_mark(const char **at, const char *mark);
/* Takes the indented line at `*line`. False at the end of the block. */
bool ninja_take_binding(const char **line, struct ninja_binding *binding);

/* NULL at the end of a list. This result and the next last until another word is read. */
const char *ninja_take_path(struct ninja_expander *expander, const char **at);
const char *ninja_expand_value(struct ninja_expander *expander, const char *at);

/* A new scope inside the present one, as `subninja` makes. */
uint32_t ninja_add_scope(struct ninja_expander *expander);
/* The key of `name` in the present scope, for ninja_look_up(). */
struct digest ninja_scoped_key(const struct ninja_expander *expander, struct slice name);
/* The index that `map` has for `name` in the present scope or one around it, or NO_INDEX. */
uint32_t ninja_look_up(const struct ninja_expander *expander, const struct map *map, struct slice name);
void ninja_set_variable(struct ninja_expander *expander, struct ninja_binding binding);
/* NULL if it is not set. */
const char *ninja_variable(const struct ninja_expander *expander, struct slice name);
const char *ninja_local(const struct ninja_expander *expander, struct slice name);

/* Makes the bindings of the block at `line` the locals. Returns the line after the block. */
const char *ninja_read_locals(struct ninja_expander *expander, const char *line);
void ninja_add_local(struct ninja_expander *expander, struct slice name, const char *value);
void ninja_drop_locals(struct ninja_expander *expander);
void ninja_expander_release(struct ninja_expander *expander);
