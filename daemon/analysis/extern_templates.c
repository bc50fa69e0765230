#include "analysis/extern_templates.h"

enum {
    LEAST_UNITS = 3,
    /* Members that are defined in the class are instantiated all the same, and an optimiser inlines them. */
    LOW_END_DIVISOR = 6,
};

/* False for a name that cannot be written in a header, and for the standard library: explicit instantiation
 * is forbidden for its own types, and mostly fails to compile for others. */
static bool can_be_declared(const char *name)
{
    static const char *const unspellable[] = {"(lambda", "(anonymous", "(unnamed", ")::", "::_", " at "};
    for (size_t i = 0; i < COUNT_OF(unspellable); i++)
        if (strstr(name, unspellable[i]))
            return false;
    return text_ends(name, ">") && !text_starts(name, "std::") && name[0] != '_';
}

/* The demangler writes `> >` where clang's front end writes `>>`. */
static struct digest digest_without_spaces(const char *name)
{
    struct buffer packed = {0};
    for (; *name; name++)
        buffer_add(&packed, name, *name != ' ');
    const struct digest key = digest_text(buffer_text(&packed));
    free(packed.items);
    return key;
}

/* `Table`, for `shop::Outer<int>::Table<a::Row>`. */
static struct slice unqualified_name(const char *name)
{
    struct slice last = {name, 0};
    int64_t depth = 0;
    for (const char *at = name; *at; at++) {
        if (!depth && *at == ':')
            last = (struct slice){at + 1, 0};
        else if (!depth && *at == '<')
            last.length = (size_t)(at - last.bytes);
        depth += (*at == '<') - (*at == '>');
    }
    return last;
}

/* It must be that of the definition: another is an error for a union, and a warning for a struct. Where no
 * source could be read, `class` is the best guess. */
static enum class_key class_key_of(const struct outlines *outlines, const char *name)
{
    const struct slice last = unqualified_name(name);
    return outlines->class_keys.count ? map_get(&outlines->class_keys, digest_of(last.bytes, last.length, 0))
                                      : CLASS_KEY_CLASS;
}

/* One unit still does the work. */
static struct saving saving_of(int64_t spent_us, int64_t units)
{
    const int64_t most_us = spent_us - spent_us / units;
    return (struct saving){.us = most_us / LOW_END_DIVISOR, .most_us = most_us, .units = units};
}

void extern_templates_propose(const struct ranking *instantiated, const struct ranking *emitted,
                              const struct outlines *outlines, struct edit_list *edits)
{
    struct map emitted_by_name = {0};
    for (size_t i = 0; i < emitted->rows.count; i++)
        index_put(&emitted_by_name, digest_without_spaces(emitted->rows.items[i].name), i);
    for (const struct rank_row *row = instantiated->rows.items; row < VECTOR_END(&instantiated->rows);
         row++) {
        const enum class_key key = class_key_of(outlines, row->name);
        if (row->figures.units < LEAST_UNITS || key == CLASS_KEY_NONE || !can_be_declared(row->name))
            continue;
        const uint32_t position = index_get(&emitted_by_name, digest_without_spaces(row->name));
        const int64_t backend_us = position == NO_INDEX ? 0 : emitted->rows.items[position].figures.total_us;
        VECTOR_PUSH(edits, (struct edit){EDIT_EXTERN_TEMPLATE,
                                         saving_of(row->figures.total_us + backend_us, row->figures.units),
                                         .extern_template = {row->name, key}});
    }
    map_release(&emitted_by_name);
}
