#include "analysis/diff/pair.h"

#include "model/events.h"
#include "model/symbol/symbol.h"

/* Leaves out a lambda's line and column, or an edit above it would make all that uses it seem new. */
struct digest pair_name_digest(enum span_kind kind, char *name)
{
    const struct slice whole = slice_of(name);
    size_t kept = 0;
    size_t from = 0;
    for (struct slice path; kind == SPAN_TEMPLATE && symbol_find_path(whole, from, &path);) {
        const size_t end = (size_t)(path.bytes - name) + path.length;
        memmove(name + kept, name + from, end - from);
        kept += end - from;
        from = end + strspn(name + end, ":0123456789");
    }
    memmove(name + kept, name + from, whole.length - from);
    return digest_of(name, kept + whole.length - from, 0);
}

enum work pair_work_of_event(const char *name)
{
    const enum event_kind kind = event_kind(name);
    /* Whether a Source span is counted depends on how it crosses others, which depends on timing. */
    if (text_same(name, "Source"))
        return WORK_NOT_COUNTED;
    if (kind == EVENT_KIND_TEMPLATE)
        return WORK_INSTANTIATING;
    if (text_starts(name, "Evaluate"))
        return WORK_EVALUATING;
    const bool is_back_end = kind != EVENT_KIND_PLAIN && kind != EVENT_KIND_MAYBE_PASS;
    return is_back_end ? WORK_BACK_END : text_starts(name, "Parse") ? WORK_PARSING : WORK_OTHER_FRONT_END;
}

static struct item *touch(struct pair *pair, enum side side, enum span_kind kind, struct pair_name name)
{
    VECTOR_EXTEND(&pair->items[kind], (size_t)name.number + 1);
    struct item *item = pair_item(pair, kind, name.number);
    if (item->generation != pair->generation) {
        *item = (struct item){.generation = pair->generation};
        if (name.number)
            VECTOR_PUSH(&pair->present[kind], name.number);
        if (kind == SPAN_HEADER) {
            VECTOR_EXTEND(&pair->files, (size_t)name.number + 1);
            *pair_file(pair, name.number) = (struct pair_file){.path = name.path};
        } else if (kind == SPAN_PASS) {
            VECTOR_EXTEND(&pair->events, (size_t)name.number + 1);
            pair->events.items[name.number] = (struct pair_event){0};
        }
    }
    item->ids[side] = name.id;
    return item;
}

void pair_begin(struct pair *pair, const struct state_entry *old, const struct state_entry *new)
{
    pair->generation++;
    pair->entries[OLD] = old;
    pair->entries[NEW] = new;
    pair->source = 0;
    for (size_t kind = 0; kind < RANKED_KIND_COUNT; kind++)
        pair->present[kind].count = 0;
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        struct header_cursor *headers = &pair->headers[side];
        headers->spans.count = headers->next = headers->open.count = 0;
        pair->in_headers_us[side] = 0;
    }
}

void pair_add_event(struct pair *pair, enum side side, struct pair_name name, enum work work, int64_t count,
                    int64_t time_us)
{
    touch(pair, side, SPAN_PASS, name)->time_us[side] = time_us;
    pair->events.items[name.number].work = work;
    pair->events.items[name.number].count[side] = count;
}

void pair_add_input(struct pair *pair, enum side side, struct pair_name name, struct input_version version,
                    bool is_source)
{
    /* The two sources are one item, whatever they are called. */
    if (is_source)
        name.number = pair->source = pair->source ? pair->source : name.number;
    touch(pair, side, SPAN_HEADER, name);
    pair_file(pair, name.number)->versions[side] = version;
}

void pair_set_includer(struct pair *pair, enum side side, uint32_t file, uint32_t includer)
{
    pair_item(pair, SPAN_HEADER, file)->within[side] = includer;
    pair_file(pair, file)->has_includer[side] = true;
}

void pair_add_header(struct pair *pair, enum side side, struct pair_name name, struct span span)
{
    assert(!pair->headers[side].next);
    struct item *item = touch(pair, side, SPAN_HEADER, name);
    struct pair_file *file = pair_file(pair, name.number);
    const struct nesting nesting = self_time_enter(&pair->open, &span, name.number);
    if (side == NEW)
        file->path = name.path;
    if (!file->has_includer[side])
        pair_set_includer(pair, side, name.number, nesting.parent);
    item->time_us[side] += span.duration_us;
    file->total_us[side] += span.duration_us;
    if (span.depth)
        pair_item(pair, SPAN_HEADER, nesting.parent)->time_us[side] -= nesting.taken_us;
    else
        pair->in_headers_us[side] += span.duration_us;
    span.key = name.number;
    VECTOR_PUSH(&pair->headers[side].spans, span);
}

/* The innermost header that is open at a moment, which is no earlier than that of the call before. */
static uint32_t header_at(struct header_cursor *cursor, int64_t moment_us)
{
    const struct span *spans = cursor->spans.items;
    struct ids *open = &cursor->open;
    for (; cursor->next < cursor->spans.count && spans[cursor->next].start_us <= moment_us; cursor->next++) {
        open->count = (size_t)min_i64(spans[cursor->next].depth, (int64_t)open->count);
        VECTOR_PUSH(open, (uint32_t)cursor->next);
    }
    for (; open->count; open->count--) {
        const struct span *innermost = &spans[open->items[open->count - 1]];
        if (innermost->start_us + innermost->duration_us > moment_us)
            return innermost->key;
    }
    return 0;
}

void pair_add_instantiation(struct pair *pair, enum side side, struct pair_name name, struct span span)
{
    assert(!span.depth);
    struct item *instance = touch(pair, side, SPAN_TEMPLATE, name);
    instance->time_us[side] += span.duration_us;
    instance->within[side] = header_at(&pair->headers[side], span.start_us);
}

void pair_add_function(struct pair *pair, enum side side, struct pair_name name, int64_t time_us)
{
    touch(pair, side, SPAN_FUNCTION, name)->time_us[side] += time_us;
}

void pair_release(struct pair *pair)
{
    for (size_t kind = 0; kind < RANKED_KIND_COUNT; kind++) {
        free(pair->items[kind].items);
        free(pair->present[kind].items);
    }
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        free(pair->headers[side].spans.items);
        free(pair->headers[side].open.items);
    }
    free(pair->files.items);
    free(pair->events.items);
    free(pair->open.items);
}
