#include "commands/views/flame.h"

#include "analysis/flame/layout.h"
#include "commands/costs/ranking.h"
#include "commands/views/frame_names.h"
#include "commands/views/helper_thread.h"
#include "store/names.h"

enum { MAJOR_HEADERS = 20 };

const char *const flame_root_names[ROOT_COUNT] = {"phase", "header", "dir", "namespace"};

static void load_groups(struct query *query, struct selection *selection, struct reshaper *reshaper)
{
    const struct database *database = selection->database;
    const struct ranking major =
        ranking_make(query, selection, &(struct rank_spec){SPAN_HEADER, GROUP_NONE, .limit = MAJOR_HEADERS});
    for (size_t i = 0; i < major.rows.count; i++)
        reshaper_add_major_header(reshaper, major.rows.items[i].key);
    for (enum span_kind kind = SPAN_TEMPLATE; kind <= SPAN_FUNCTION; kind++) {
        for (enum symbol_group group = 0; group < SYMBOL_GROUP_COUNT; group++) {
            struct arena arena = {0};
            reshaper_set_groups(reshaper, kind, group,
                                database_groups(database, kind, (enum grouping)group, &arena),
                                (size_t)store_last_name(database->store, kind) + 1);
            arena_release(&arena);
        }
    }
}

/* One thread's share of a pass over the selection. */
struct pass {
    struct flame_merger *merger;
    atomic_size_t *next_entry;
};

static bool run_pass(struct query *query, struct selection *selection, void *context)
{
    const struct pass *pass = context;
    struct store *store = selection->database->store;
    struct stacker *stacker = stacker_create();
    store_visit_names(store, SPAN_PASS, 0, stacker_name_event, stacker);
    for (size_t i = 0; (i = (*pass->next_entry)++) < selection_size(selection);) {
        const struct state_entry *entry = selection_at(selection, i);
        const struct packed packed = store_all_spans(store, entry->compile.id);
        struct stacks *stacks = stacker_read(stacker, &entry->compile, &packed);
        if (stacks)
            flame_merger_add(pass->merger, entry, stacks);
        else
            store_report_damage(store);
    }
    stacker_destroy(stacker);
    return store_ok(store, query->err);
}

/* Sampling runs on one thread, so that the same build always gives the same graph. */
static bool merge_selection(struct query *query, struct selection *selection, struct flame_merger *merger)
{
    atomic_size_t next_entry = 0;
    struct pass own = {merger, &next_entry};
    if (!run_pass(query, selection, &own))
        return false;
    next_entry = 0;
    struct flame_merger copy = flame_merger_begin_second_pass(merger);
    struct pass other = {&copy, &next_entry};
    struct helper_thread *helper = helper_thread_start(query, selection, run_pass, &other);
    bool ok = run_pass(query, selection, &own);
    ok = helper_thread_finish(helper, query->err) && ok;
    flame_merger_finish(merger, &copy);
    return ok;
}

/* The names that several graphs share. */
struct namer {
    const struct database *database;
    const struct strings *places;
    size_t most_bytes;
    struct arena *arena;
    struct strings names;
    struct map numbers; /* By the whole name, since two may be equal once they are cut. */
    struct map frames;  /* The same numbers, since a frame stands in many places. */
};

static uint32_t name_frame(struct namer *namer, struct frame frame)
{
    const struct digest key = digest_pair((uint64_t)frame.event << 32 | frame.key, frame.kind);
    const uint32_t known = map_get(&namer->frames, key);
    if (known)
        return known - 1;
    struct arena arena = {0};
    const char *name = frame_name(frame, namer->database, namer->places, &arena);
    const uint32_t number = map_intern(&namer->numbers, digest_text(name), (uint32_t)namer->names.count + 1);
    if (number > namer->names.count)
        VECTOR_PUSH(&namer->names, frame_name_cut(name, namer->most_bytes, namer->arena));
    map_put(&namer->frames, key, number);
    arena_release(&arena);
    return number - 1;
}

static void name_and_lay_out(struct namer *namer, const struct stack_tree *tree, struct flame *flame)
{
    uint32_t *by_node = memory_zeroed(tree->nodes.count, sizeof *by_node);
    by_node[0] = name_frame(namer, tree->nodes.items[0].frame);
    const uint32_t of_rests = name_frame(namer, frame_of(FRAME_REST, 0, 0));
    for (size_t i = 1; i < tree->nodes.count; i++)
        by_node[i] = name_frame(namer, tree->nodes.items[i].frame);
    flame_lay_out(flame, tree, &(struct tree_names){namer->names.items, by_node, of_rests}, namer->arena);
    free(by_node);
}

bool flames_make(struct query *query, struct selection *selection, struct flame *flames, size_t count,
                 struct flame_limits limits, struct strings *names)
{
    struct reshaper reshaper = {.build_prefix = selection->database->layout.build_prefix};
    bool needs_groups = false;
    for (size_t i = 0; i < count; i++)
        needs_groups |= flames[i].is_condensed || flames[i].root == ROOT_NAMESPACE;
    for (size_t i = 0; i < selection_size(selection); i++)
        reshaper_add_unit(&reshaper, selection_at(selection, i));
    if (needs_groups)
        load_groups(query, selection, &reshaper);
    struct flame_merger merger =
        flame_merger_make(&reshaper, flames, count, selection->total_us + selection->link_us, limits.frames);
    struct namer namer = {selection->database, &reshaper.places.texts, limits.name_bytes,
                          .arena = query->arena};
    const bool ok = merge_selection(query, selection, &merger);
    for (size_t i = 0; i < count; i++)
        name_and_lay_out(&namer, &merger.trees[i], &flames[i]);
    flame_merger_release(&merger);
    reshaper_release(&reshaper);
    map_release(&namer.numbers);
    map_release(&namer.frames);
    *names = namer.names;
    arena_adopt(query->arena, (void *)names->items);
    return ok;
}
