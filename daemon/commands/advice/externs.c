/* Class templates whose members many units instantiate alike. */
#include "buildtally/format.h"
#include "commands/advice/advice.h"
#include "commands/costs/ranking.h"

enum {
    RANKED_CLASSES = 1000,
    LEAST_UNITS = 3,
    /* Members that are defined in the class are instantiated all the same, and an optimiser inlines them. */
    LOW_END_DIVISOR = 6,
};

/* The standard forbids instantiating its own classes for its own types, and most of the rest fail to compile
 * whole. Other names cannot be written in a header. */
static bool can_be_declared(const char *name)
{
    static const char *const unspellable[] = {"(lambda", "(anonymous", "(unnamed", ")::", "::_", " at "};
    for (size_t i = 0; i < COUNT_OF(unspellable); i++)
        if (strstr(name, unspellable[i]))
            return false;
    return text_ends(name, ">") && !text_starts(name, "std::") && name[0] != '_';
}

/* The demangler writes `> >` where clang's front end writes `>>`. */
static struct digest class_key(const char *name)
{
    struct buffer packed = {0};
    for (; *name; name++)
        buffer_add(&packed, name, *name != ' ');
    const struct digest key = digest_text(buffer_text(&packed));
    free(packed.items);
    return key;
}

/* The Table of shop::Outer<int>::Table<a::Row>. */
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

/* Another keyword than the definition's is an error for a union, and a warning under -Wall for a struct. NULL
 * if the sources define class templates, and this is none of them. */
static const char *keyword_of(const struct outlines *outlines, const char *name)
{
    return outlines->class_keys.count ? outlines_class_key(outlines, unqualified_name(name)) : "class";
}

static struct ranking rank_classes(struct query *query, struct selection *selection, enum span_kind kind)
{
    const struct rank_spec spec = {.span_kind = kind, .grouping = GROUP_CLASS, .limit = RANKED_CLASSES};
    return ranking_make(query, selection, &spec);
}

/* One unit still does the work. */
static struct advice advise_class(struct query *query, const struct rank_row *row, const char *keyword,
                                  int64_t backend_us)
{
    const int64_t spent_us = row->figures.total_us + backend_us;
    const int64_t most_us = spent_us - spent_us / row->figures.units;
    return (struct advice){
        .kind = ADVICE_EXTERN,
        .name = row->name,
        .saving_us = most_us / LOW_END_DIVISOR,
        .most_us = most_us,
        .units = row->figures.units,
        .title = arena_format(query->arena, "Instantiate %s once", row->name),
        .how =
            "Every member must compile for these arguments, even one that nothing uses. The high end needs "
            "them to be defined outside the class.",
        .apply =
            arena_format(query->arena,
                         "// In a header, after the template and its arguments:\nextern template %s %s;\n"
                         "// In one source file:\ntemplate %s %s;",
                         keyword, row->name, keyword, row->name)};
}

void advise_extern_templates(struct advisor *advisor)
{
    struct query *query = advisor->query;
    struct selection *selection = advisor->selection;
    const struct ranking classes = rank_classes(query, selection, SPAN_TEMPLATE);
    const struct ranking emitted = rank_classes(query, selection, SPAN_FUNCTION);
    struct map emitted_by_name = {0};
    for (size_t i = 0; i < emitted.rows.count; i++)
        map_put(&emitted_by_name, class_key(emitted.rows.items[i].name), (uint32_t)i + 1);
    for (const struct rank_row *row = classes.rows.items; row < VECTOR_END(&classes.rows); row++) {
        const char *keyword = keyword_of(&advisor->outlines, row->name);
        if (row->figures.units < LEAST_UNITS || !keyword || !can_be_declared(row->name))
            continue;
        const uint32_t position = map_get(&emitted_by_name, class_key(row->name));
        VECTOR_PUSH(&advisor->list,
                    advise_class(query, row, keyword,
                                 position ? emitted.rows.items[position - 1].figures.total_us : 0));
    }
    map_release(&emitted_by_name);
}
