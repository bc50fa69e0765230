#include "commands/merge/merge.h"

#include "buildtally/format.h"
#include "commands/handlers.h"
#include "commands/ref.h"
#include "store/export.h"
#include "store/names.h"

#include <inttypes.h>

static bool open_inputs(struct query *query, struct merge *merge)
{

    for (size_t i = 0; i < query->request->argument_count; i++) {
        const char *path = query->request->arguments[i];
        struct database *database = query_open_exported(query, path);
        if (!database)
            return false;
        if (!ref_latest(query, database, BUILD_NOW).build.id)
            return error_set(query->err, ERROR_BAD_INPUT, "'%s' holds no build", path);
        VECTOR_PUSH(&merge->inputs, (struct input){.database = database, .store = database->store});
    }
    return true;
}

/* An input's error is reported when the query closes it. */
static bool are_stores_ok(const struct merge *merge, const struct group *group)
{
    for (size_t i = 0; i < group->members.count; i++)
        if (store_failed(group->members.items[i]->input->store))
            return false;
    return !store_failed(merge->store);
}

/* The totals of the last state, which `--db` answers from. */
static void store_totals(struct merge *merge)
{
    struct totals totals = {.store = merge->store};
    for (size_t unit = 0; unit < merge->state.count; unit++) {
        struct compile compile; /* Read anew, since a later input may have added to it. */
        if (store_compile(merge->store, merge->state.items[unit].compile.id, &compile))
            totals_replace(&totals, &(struct compile){0}, &compile, NULL);
    }
    totals_store(&totals);
    totals_release(&totals);
}

/* Names are relative to their own roots, so those of the newest build serve for all. */
static void store_newest_layout(struct merge *merge)
{
    const struct input_build *newest = merge->members.items;
    for (const struct input_build *member = newest; member < VECTOR_END(&merge->members); member++)
        newest = member->order_us > newest->order_us ? member : newest;
    store_put_layout(merge->store, &newest->input->database->layout);
    store_new_names_epoch(merge->store);
}

static bool write_output(struct query *query, struct merge *merge)
{
    merge->names.store = merge->step_names.store = merge->store;
    store_cancel_on(merge->store, query->cancelled);
    store_stand_alone(merge->store);
    store_begin(merge->store);
    names_intern(&merge->names, SPAN_PASS, event_names[EVENT_SOURCE]); /* Stores those with fixed numbers. */
    groups_form(merge);
    bool ok = merge->groups.count > 0;
    for (size_t i = 0; ok && i < merge->groups.count; i++) {
        copy_steps(merge, &merge->groups.items[i]);
        states_join(merge, &merge->groups.items[i]);
        ok = are_stores_ok(merge, &merge->groups.items[i]);
    }
    for (size_t i = 0; ok && i < merge->inputs.count; i++)
        copy_file_writes(merge, &merge->inputs.items[i]);
    for (size_t i = 0; ok && i < merge->groups.count; i++)
        store_put_build(merge->store, &merge->groups.items[i].build);
    for (size_t unit = 1; ok && unit < merge->units.count; unit++)
        store_put_unit(merge->store, &merge->units.items[unit]);
    if (ok) {
        store_totals(merge);
        store_newest_layout(merge);
    }
    if (!store_end(merge->store, query->err) || !ok)
        return false;
    /* An input may be a directory's own database, or the export of a release that kept its secrets. */
    store_remove_secrets(merge->store, query_home(query));
    return store_ok(merge->store, query->err);
}

static void describe(struct query *query, const struct merge *merge)
{
    struct reply *reply = query->reply;
    const struct build *last = &merge->groups.items[merge->groups.count - 1].build;
    reply_fact(reply, "builds", cell_integer((int64_t)merge->groups.count));
    reply_fact(reply, "compiles", cell_integer(merge->compiles));
    reply_fact(reply, "units", cell_integer(last->units));
    reply_say(reply, BLOCK_TEXT, "Merged %s into %s; the last state has %s.",
              format_plural((int64_t)merge->inputs.count, "file").text,
              format_plural((int64_t)merge->groups.count, "build").text,
              format_plural(last->units, "unit").text);
    for (size_t i = 0; i < merge->groups.count; i++)
        if (merge->groups.items[i].mixes_commits)
            reply_say(reply, BLOCK_NOTE,
                      "a label joins builds of different commits in @%" PRId64 ", so it stands for none",
                      merge->groups.items[i].build.id);
    for (size_t i = 0; i < merge->groups.count; i++)
        if (merge->groups.items[i].mixes_flags)
            reply_say(reply, BLOCK_NOTE,
                      "@%" PRId64
                      " joins builds that compiled a unit with different flags, as Debug and Release "
                      "do, and has only the newest compile of it; merge each configuration by itself",
                      merge->groups.items[i].build.id);
    if (merge->inputs.count > 1 && merge->groups.count == merge->members.count &&
        (!last->commit || last->is_dirty))
        reply_say(reply, BLOCK_HINT,
                  "no builds were joined, as none share a commit without edits; to join shards, run "
                  "'buildtally mark LABEL' in each before the export");
}

static void release(struct merge *merge)
{
    for (size_t i = 0; i < merge->inputs.count; i++) {
        input_release_numbers(&merge->inputs.items[i]);
        map_release(&merge->inputs.items[i].members_by_build);
    }
    for (size_t i = 0; i < merge->groups.count; i++)
        free(merge->groups.items[i].members.items);
    for (size_t kind = 0; kind < SPAN_KIND_COUNT; kind++)
        free(merge->packed[kind].items);
    free(merge->inputs.items);
    free(merge->members.items);
    free(merge->groups.items);
    free(merge->units.items);
    free(merge->state.items);
    map_release(&merge->units_by_trace);
    map_release(&merge->units_by_output);
    names_release(&merge->names);
    step_names_release(&merge->step_names);
    store_close(merge->store);
}

bool query_merge(struct query *query)
{
    struct merge merge = {.arena = query->arena};
    const char *path = open_inputs(query, &merge) ? query_output_path(query) : NULL;
    merge.store = path ? store_open(path, STORE_WRITER, query->err) : NULL;
    const bool ok = merge.store && write_output(query, &merge);
    if (ok)
        describe(query, &merge);
    release(&merge);
    return ok;
}
