/* From one input's numbers to the output's. Only what a build or a state refers to is copied. */
#include "buildtally/file.h"
#include "commands/merge/merge.h"
#include "formats/build_tree.h"

#include "store/file_writes.h"
#include "store/names.h"
#include "store/versions.h"

static uint32_t copy_new_name(struct merge *merge, struct input *input, enum span_kind kind, uint32_t id)
{
    struct arena arena = {0};
    const char *name = store_name(input->store, kind, id, &arena);
    const uint32_t copy = name ? names_intern(&merge->names, kind, name) : 0;
    arena_release(&arena);
    if (!copy) {
        store_report_damage(input->store);
        return 0;
    }
    VECTOR_EXTEND(&input->names[kind], (size_t)id + 1);
    return input->names[kind].items[id] = copy;
}

static inline uint32_t copy_name(struct merge *merge, struct input *input, enum span_kind kind, uint32_t id)
{
    const struct ids *known = &input->names[kind];
    if (id < known->count && known->items[id])
        return known->items[id];
    return id ? copy_new_name(merge, input, kind, id) : 0;
}

static uint32_t copy_version(struct merge *merge, struct input *input, uint32_t id)
{
    uint32_t copy = map_get(&input->versions, digest_pair(id, 0));
    if (copy)
        return copy;
    struct arena arena = {0};
    struct version version;
    if (!store_version(input->store, id, &version, &arena))
        store_report_damage(input->store);
    version.file = copy_name(merge, input, SPAN_HEADER, version.file);
    if ((copy = store_intern_version(merge->store, &version)))
        map_put(&input->versions, digest_pair(id, 0), copy);
    arena_release(&arena);
    return copy;
}

void copy_versions(struct merge *merge, struct input *input, int64_t set, struct ids *versions)
{
    struct ids original = {0};
    store_set(input->store, set, &original);
    for (size_t i = 0; i < original.count; i++)
        VECTOR_PUSH(versions, copy_version(merge, input, original.items[i]));
    free(original.items);
}

/* The source stays first. */
static int64_t copy_inputs(struct merge *merge, struct input *input, int64_t set)
{
    int64_t copy = map_get(&input->sets, digest_pair((uint64_t)set, 0));
    if (copy)
        return copy;
    struct ids versions = {0};
    copy_versions(merge, input, set, &versions);
    ids_sort_distinct(&versions, 1);
    if ((copy = store_intern_set(merge->store, &versions)))
        map_put(&input->sets, digest_pair((uint64_t)set, 0), (uint32_t)copy);
    free(versions.items);
    return copy;
}

static struct slice repack(struct merge *merge, struct input *input, int64_t compile, enum span_kind kind)
{
    struct pack_reader reader = unpack_begin(kind, store_spans(input->store, compile, kind));
    struct pack_writer writer = pack_begin(kind, &merge->packed[kind]);
    for (struct record record; kind == SPAN_PASS && unpack_record(&reader, &record);) {
        record.event = copy_name(merge, input, SPAN_PASS, record.event);
        pack_record(&writer, &record);
    }
    for (struct span span; kind != SPAN_PASS && unpack_span(&reader, &span);) {
        if (span.event >= EVENT_FIRST_FREE)
            span.event = copy_name(merge, input, SPAN_PASS, span.event);
        span.key = copy_name(merge, input, kind, span.key);
        if (!span.event)
            break;
        pack_span(&writer, &span);
    }
    if (unpack_failed(&reader))
        store_report_damage(input->store);
    return pack_end(&writer);
}

static void keep_text(struct merge *merge, const char **kept, const char *text)
{
    if (text && !text_same(*kept, text))
        *kept = arena_string(merge->arena, text);
}

/* Equal for the names that one output's trace can have: `a.json` beside `a.o`, or `a.o.json`. */
static struct digest output_key(const char *trace, struct arena *arena)
{
    const char *stem =
        arena_copy(arena, trace, text_ends(trace, ".json") ? path_stem(trace).length : strlen(trace));
    return build_tree_is_object(stem) && !text_ends(stem, ".pcm") ? build_tree_stem(stem) : digest_text(stem);
}

/* A unit is known by its trace's path in the build directory, which is the same in every checkout. One
 * checkout may have had the flag and another not, so the other name counts too, unless the input has both. */
static uint32_t number_unit(struct merge *merge, struct input *input, const char *trace)
{
    uint32_t id = map_get(&merge->units_by_trace, digest_text(trace));
    if (id)
        return id;
    struct arena arena = {0};
    const uint32_t next = (uint32_t)max_i64((int64_t)merge->units.count, 1);
    id = map_intern(&merge->units_by_output, output_key(trace, &arena), next);
    if (id != next && store_has_unit(input->store, merge->units.items[id].trace))
        id = next;
    map_put(&merge->units_by_trace, digest_text(trace), id);
    arena_release(&arena);
    return id;
}

uint32_t copy_unit(struct merge *merge, struct input *input, const struct state_entry *entry)
{
    const uint32_t id = number_unit(merge, input, entry->trace);
    VECTOR_EXTEND(&merge->units, (size_t)id + 1);
    struct stored_unit *unit = &merge->units.items[id];
    unit->id = id;
    if (entry->source)
        unit->source = copy_name(merge, input, SPAN_HEADER, entry->source_id);
    if (!unit->trace || strcmp(entry->trace, unit->trace) < 0)
        keep_text(merge, &unit->trace, entry->trace);
    keep_text(merge, &unit->output, entry->output);
    keep_text(merge, &unit->target, entry->target);
    keep_text(merge, &unit->problem, entry->problem);
    return id;
}

/* `member` is the build that ran the compile, and `original` the id that it has in that input. */
static void count_in_build(struct merge *merge, const struct compile *compile,
                           const struct input_build *member, int64_t original)
{
    struct build *build = &member->group->build;
    struct arena arena = {0};
    const char *machine = store_compile_machine(member->input->store, original, &arena);
    machine = machine ? machine : member->build.machine;
    if (strcmp(machine, build->machine) != 0)
        store_put_compile_machine(merge->store, compile->id, machine);
    arena_release(&arena);
    if (compile->role == ROLE_GOOD) {
        build->compiles += compile->kind != COMPILE_LINK;
        build->compiled_us += compile->total_us;
    }
}

static void add_compile(struct merge *merge, struct input *input, struct compile *compile)
{
    struct packed packed;
    for (uint32_t kind = 0; kind < SPAN_KIND_COUNT; kind++)
        packed.by_kind[kind] = repack(merge, input, compile->id, kind);
    compile->tool = copy_name(merge, input, SPAN_OTHER, compile->tool);
    compile->flags = copy_name(merge, input, SPAN_OTHER, compile->flags);
    compile->main_file = copy_name(merge, input, SPAN_HEADER, compile->main_file);
    compile->inputs = copy_inputs(merge, input, compile->inputs);
    store_add_compile(merge->store, compile, &packed);
    merge->units.items[compile->unit].compile = *compile;
    merge->compiles++;
}

/* One export may have been made before all was known of a compile, and another after its build was pruned. */
static void complete_compile(struct merge *merge, struct input *input, struct compile *kept,
                             const struct compile *other)
{
    const struct compile before = *kept;
    kept->build = kept->build ? kept->build : other->build;
    kept->inputs = kept->inputs ? kept->inputs : copy_inputs(merge, input, other->inputs);
    kept->wall_us = max_i64(kept->wall_us, other->wall_us);
    kept->cpu_us = max_i64(kept->cpu_us, other->cpu_us);
    kept->peak_bytes = max_i64(kept->peak_bytes, other->peak_bytes);
    if (kept->build != before.build || kept->inputs != before.inputs || kept->wall_us != before.wall_us ||
        kept->peak_bytes != before.peak_bytes)
        store_update_compile(merge->store, kept);
}

struct compile copy_compile(struct merge *merge, struct input *input, const struct state_entry *entry)
{
    const struct input_build *member = groups_find_member(merge, input, entry->compile.build);
    struct compile copy = entry->compile;
    struct compile kept;
    copy.unit = copy_unit(merge, input, entry);
    copy.build = member ? member->group->build.id : 0;
    const bool is_known =
        store_find_compile(merge->store, copy.fingerprint, copy.unit, &kept) && kept.unit == copy.unit;
    const bool is_counted = is_known && kept.build;
    if (is_known) {
        complete_compile(merge, input, &kept, &copy);
        copy = kept;
    } else {
        add_compile(merge, input, &copy);
    }
    if (member && !is_counted)
        count_in_build(merge, &copy, member, entry->compile.id);
    return copy;
}

void copy_file_writes(struct merge *merge, struct input *input)
{
    struct arena arena = {0};
    const struct file_writes writes = store_file_writes(input->store, &arena);
    for (struct file_write *write = writes.items; write < VECTOR_END(&writes); write++) {
        write->file = copy_name(merge, input, SPAN_HEADER, write->file);
        store_add_file_write(merge->store, *write);
    }
    arena_release(&arena);
}

void input_release_numbers(struct input *input)
{
    arena_release(&input->step_arena);
    map_release(&input->graphs);
    for (size_t kind = 0; kind < SPAN_KIND_COUNT; kind++)
        free(input->names[kind].items);
    map_release(&input->versions);
    map_release(&input->sets);
    free(input->state.items);
    *input = (struct input){input->database, input->store, .members_by_build = input->members_by_build};
}
