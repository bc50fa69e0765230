#include "base/log.h"
#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "ingest/project/source_root.h"
#include "ingest/session.h"
#include "store/names.h"

/* Texts of the layout live as long as the ingest, so one is copied only when it changes. */
static void keep(struct ingest *ingest, const char **kept, const char *text)
{
    if (!text_same(*kept, text))
        *kept = arena_string(&ingest->arena, text);
}

static void list_sources(struct ingest *ingest, struct strings *sources, struct arena *arena)
{
    for (size_t i = 0; i < ingest->plan.entries.count; i++) {
        const struct command_entry *planned = &ingest->plan.entries.items[i];
        VECTOR_PUSH(sources, resolver_path(&ingest->names.resolver, (struct place){planned->directory, false},
                                           planned->source, arena));
    }
    for (size_t i = 0; i < ingest->units.count && !ingest->plan.entries.count; i++) {
        const struct stored_unit *unit = &ingest->units.items[i]->stored;
        if (unit->content == CONTENT_COMPILE && unit->source)
            VECTOR_PUSH(sources, roots_expand(&ingest->layout.roots,
                                              names_file_key(&ingest->names, unit->source), arena));
    }
}

/* A root that only became known, wider or narrower changes the keys of the same files. Any other change is
 * a move of the whole project, across which the keys must stay. */
static bool changes_keys(const struct roots *old, const struct roots *new)
{
    if (text_same(old->source, new->source) || !new->source)
        return false;
    return !old->source || (text_same(old->origin, new->origin) &&
                            (path_below(old->source, new->source) || path_below(new->source, old->source)));
}

void surroundings_settle_roots(struct ingest *ingest)
{
    struct arena arena = {0};
    struct layout *layout = &ingest->layout;
    const struct roots old = layout->roots;
    struct roots roots = old;
    struct root_clues clues = {.chosen = layout->chosen_root, .cmake_source = ingest->plan.cmake_source};
    if (!clues.cmake_source)
        list_sources(ingest, &clues.sources, &arena);
    roots.origin = ingest->plan.origin;
    source_root_choose(&roots, &clues, &arena);
    keep(ingest, &layout->roots.origin, roots.origin);
    keep(ingest, &layout->roots.source, roots.source);
    keep(ingest, &layout->roots.checkout, roots.checkout);
    if (changes_keys(&old, &layout->roots))
        names_reroot(&ingest->names, &old);
    if (old.origin != layout->roots.origin || old.source != layout->roots.source) {
        keep(ingest, &layout->build_prefix, roots_build_prefix(&layout->roots, &arena));
        names_forget_paths(&ingest->names);
        store_new_names_epoch(ingest->store);
        ingest->last_flags = NULL;
    }
    ingest->has_new_sources = false;
    free(clues.sources.items);
    arena_release(&arena);
}

static void refresh_plan(struct ingest *ingest)
{
    struct layout *layout = &ingest->layout;
    const struct compile_commands *plan = &ingest->plan;
    const int64_t signature = compile_commands_signature(layout->roots.build);
    if (plan->origin && signature == ingest->plan_signature)
        return;
    ingest->is_reconfigured = !ingest->is_scanning && signature != ingest->plan_signature;
    ingest->plan_signature = signature;
    ingest->last_flags = NULL;
    compile_commands_read(&ingest->plan, layout->roots.build, ingest->environment);
    ninja_needs_release(&ingest->needs);
    units_take_plan(ingest);
    for (size_t i = 0; i < plan->stat_reports.count; i++)
        usage_follow(ingest, plan->stat_reports.items[i]);
    keep(ingest, &layout->compiler, plan->compiler);
    keep(ingest, &layout->launcher, plan->launcher);
    keep(ingest, &layout->problem, plan->problem);
    layout->planned = (int64_t)plan->entries.count;
    layout->planned_with_flag = plan->with_flag;
    layout->planned_with_bare_flag = plan->with_bare_flag;
    surroundings_settle_roots(ingest);
}

void surroundings_retry_ninja(struct ingest *ingest)
{
    struct arena arena = {0};
    const char *ninja = environment_find_program(ingest->environment, "ninja", &arena);
    if (ingest->layout.problem && !text_same(ninja, ingest->ninja)) {
        ingest->plan.origin = NULL;
        ingest->link_list.signature = 0;
        ingest->is_stirred = true;
    }
    keep(ingest, &ingest->ninja, ninja);
    arena_release(&arena);
}

void surroundings_note_problem(struct ingest *ingest, const struct error *err)
{
    if (err->code != ERROR_MISSING && !text_same(ingest->layout.problem, err->message)) {
        log_line("%s", err->message);
        keep(ingest, &ingest->layout.problem, err->message);
    }
}

/* A step's share of wall time is known only once all that ran beside it have ended. */
static void refresh_log(struct ingest *ingest, const char *path)
{
    struct stat status = {0};
    struct error err = {0};
    const int64_t signature = file_signature(path, &status);
    if (signature == ingest->log_signature || (builds_tool_is_running(ingest) && !ingest->is_log_closing))
        return;
    ingest->log_signature = signature;
    ingest->log_written_us = file_mtime_ns(&status) / 1000;
    ingest->has_new_log = true;
    ninja_log_release(&ingest->log);
    if (!ninja_log_read(&ingest->log, path, &err))
        surroundings_note_problem(ingest, &err);
}

bool surroundings_refresh_deps(struct ingest *ingest)
{
    struct arena arena = {0};
    struct error err = {0};
    const size_t known_bytes = ingest->deps.bytes.count;
    const uint32_t generation = ingest->deps.generation;
    if (!ninja_deps_update(&ingest->deps, path_join(&arena, ingest->layout.roots.build, ".ninja_deps"), &err))
        surroundings_note_problem(ingest, &err);
    if (ingest->deps.generation != generation)
        ingest->files_by_node.count = 0;
    arena_release(&arena);
    return ingest->deps.generation != generation || ingest->deps.bytes.count != known_bytes;
}

void surroundings_refresh(struct ingest *ingest)
{
    struct arena arena = {0};
    versions_next_round(&ingest->versions);
    refresh_plan(ingest);
    surroundings_refresh_deps(ingest);
    refresh_log(ingest, path_join(&arena, ingest->layout.roots.build, NINJA_LOG));
    arena_release(&arena);
}
