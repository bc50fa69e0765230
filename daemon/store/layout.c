#include "store/layout.h"

struct field {
    const char *key;
    const char **text;
    int64_t *integer;
};

enum { FIELD_COUNT = 15 };

struct fields {
    struct field items[FIELD_COUNT];
};

static struct fields fields_of(struct layout *layout)
{
    return (struct fields){{
        {"origin", .text = &layout->roots.origin},
        {"source_root", .text = &layout->roots.source},
        {"build_directory", .text = &layout->roots.build},
        {"checkout", .text = &layout->roots.checkout},
        {"build_prefix", .text = &layout->build_prefix},
        {"chosen_root", .text = &layout->chosen_root},
        {"compiler", .text = &layout->compiler},
        {"launcher", .text = &layout->launcher},
        {"problem", .text = &layout->problem},
        {"planned", .integer = &layout->planned},
        {"planned_with_flag", .integer = &layout->planned_with_flag},
        {"planned_with_bare_flag", .integer = &layout->planned_with_bare_flag},
        {"untraced", .integer = &layout->untraced},
        {"inner_trees", .text = &layout->inner_trees},
        {"objects", .integer = &layout->objects},
    }};
}

struct layout store_layout(struct store *store, struct arena *arena)
{
    struct layout layout = {0};
    const struct fields fields = fields_of(&layout);
    for (const struct field *field = fields.items; field < fields.items + FIELD_COUNT; field++) {
        if (field->text)
            *field->text = store_meta_text(store, field->key, arena);
        else
            *field->integer = store_meta_integer(store, field->key);
    }
    layout.roots.origin = layout.roots.origin ? layout.roots.origin : "";
    layout.roots.build = layout.roots.build ? layout.roots.build : "";
    layout.build_prefix = layout.build_prefix ? layout.build_prefix : "";
    return layout;
}

void store_put_layout(struct store *store, const struct layout *layout)
{
    struct layout copy = *layout;
    const struct fields fields = fields_of(&copy);
    for (const struct field *field = fields.items; field < fields.items + FIELD_COUNT; field++) {
        if (field->text)
            store_set_meta_text(store, field->key, *field->text);
        else
            store_set_meta_integer(store, field->key, *field->integer);
    }
}
