/* A unity build, behind an option. Members that clash with their batch are found by compiling it. */
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "fix/changes.h"
#include "fix/cmake_text.h"
#include "fix/diagnostics.h"
#include "fix/source_text.h"

#include <ctype.h>

enum { FIRST_BATCH_SIZE = 16, SECOND_BATCH_SIZE = 32, MOST_ROUNDS = 12 };

struct member_list {
    const char *target;
    size_t units;
    struct exemptions left_out;
    struct strings clashing; /* The files that had a redefinition in earlier rounds. */
    bool is_given_up;
};

struct unity {
    struct search *search;
    VECTOR(struct member_list) targets;
    struct strings guarded; /* Headers that get a #pragma once. */
    size_t batch_size;
};

/* Two sources' variables of one name may become one without an error, as those of a header or of C do. */
static void leave_out_shared_variables(struct member_list *list, const struct definitions *definitions)
{
    for (size_t i = 1; i < definitions->count; i++) {
        const struct definition *variable = &definitions->items[i];
        if (variable->kind == DEFINITION_VARIABLE && text_same(variable[-1].name, variable->name) &&
            !text_same(variable[-1].source, variable->source))
            exemptions_add(&list->left_out, variable->source, "shares the name of a static variable");
    }
}

static void add_target(struct unity *unity, const struct target_code *target)
{
    const struct search *search = unity->search;
    struct member_list list = {.target = target->name};
    for (const struct object *object = search->proof.objects.items;
         object < VECTOR_END(&search->proof.objects); object++) {
        if (!text_same(object->target, target->name))
            continue;
        list.is_given_up |= object->kind == OBJECT_BATCH;
        list.units += object->kind == OBJECT_UNIT;
        if (strings_contain(&search->pch_exempt, object->source))
            exemptions_add(&list.left_out, object->source, "cannot use the precompiled header");
    }
    list.is_given_up |= strings_contain(&search->borrowers, target->name);
    leave_out_shared_variables(&list, &target->definitions);
    VECTOR_PUSH(&unity->targets, list);
}

static bool is_batched(const struct member_list *list)
{
    return !list->is_given_up && list->units >= list->left_out.count + 2;
}

/* After the first project() of the top file, so that two projects in one build do not share it. */
static const char *option_name(const struct search *search)
{
    static const char key[] = "\nCMAKE_PROJECT_NAME:STATIC=";
    const char *found = strstr(search->project.cache, key);
    const char *project = found ? found + strlen(key) : "project";
    char *name = arena_format(search->arena, "%.*s_UNITY_BUILD", (int)strcspn(project, "\r\n"), project);
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)toupper((unsigned char)*at) : '_';
    return name;
}

/* A precompiled header costs more than it saves where only a compile or two are left to use it. */
static bool drops_pch(const struct unity *unity, const struct member_list *list)
{
    const struct search *search = unity->search;
    size_t compiles = (list->units - list->left_out.count - 1) / unity->batch_size + 1;
    for (size_t i = 0; i < list->left_out.count; i++)
        compiles += !strings_contain(&search->pch_exempt, list->left_out.items[i].source);
    return compiles <= 2 && strings_contain(&search->pch_targets, list->target) &&
           !strings_contain(&search->pch_sharers, list->target);
}

static const char *properties_of(const struct unity *unity, bool without_pch)
{
    return arena_format(unity->search->arena, "UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE %zu%s",
                        unity->batch_size, without_pch ? " DISABLE_PRECOMPILE_HEADERS ON" : "");
}

static void write_target(const struct unity *unity, struct member_list *list, struct buffer *text)
{
    const struct search *search = unity->search;
    cmake_add_for_targets(text, &(struct strings){&list->target, 1, 0},
                          arena_format(search->arena, "set_target_properties(%s PROPERTIES\n  %s)\n%s",
                                       list->target, properties_of(unity, drops_pch(unity, list)),
                                       cmake_source_property(&search->project, list->target, &list->left_out,
                                                             "SKIP_UNITY_BUILD_INCLUSION", search->arena)));
}

/* Targets that leave nothing out share a loop. */
static void write_whole_targets(const struct unity *unity, bool without_pch, struct buffer *text)
{
    struct strings names = {0};
    struct member_list *last = NULL;
    for (struct member_list *list = unity->targets.items; list < VECTOR_END(&unity->targets); list++) {
        if (!is_batched(list) || list->left_out.count || drops_pch(unity, list) != without_pch)
            continue;
        VECTOR_PUSH(&names, list->target);
        last = list;
    }
    if (names.count == 1)
        write_target(unity, last, text);
    else
        cmake_add_properties(text, &names, properties_of(unity, without_pch));
    free((void *)names.items);
}

/* NULL if no target is left. */
static const char *title_of(const struct unity *unity)
{
    struct arena *arena = unity->search->arena;
    const char *name = NULL;
    int64_t targets = 0;
    int64_t left_out = 0;
    for (const struct member_list *list = unity->targets.items; list < VECTOR_END(&unity->targets); list++) {
        if (!is_batched(list))
            continue;
        name = ++targets == 1 ? list->target : arena_string(arena, format_plural(targets, "target").text);
        left_out += (int64_t)list->left_out.count;
    }
    const char *but = arena_format(arena, ", leaving out %s", format_plural(left_out, "source").text);
    return name ? arena_format(arena, "Compile %s in batches of %zu%s", name, unity->batch_size,
                               left_out ? but : "")
                : NULL;
}

static void write_unity(const struct unity *unity)
{
    struct search *search = unity->search;
    struct buffer text = {0};
    buffer_format(&text,
                  "# Compile sources in batches: a clean build is faster, and a small rebuild\n"
                  "# slower. Sources that would clash with their batch are compiled alone.\n"
                  "option(%s \"Compile sources in batches\" ON)\n",
                  option_name(search));
    cmake_open_block(&text, option_name(search));
    write_whole_targets(unity, false, &text);
    write_whole_targets(unity, true, &text);
    for (struct member_list *list = unity->targets.items; list < VECTOR_END(&unity->targets); list++)
        if (is_batched(list) && list->left_out.count)
            write_target(unity, list, &text);
    buffer_add_text(&text, "endif()\n");
    search_take_back(search);
    search_add_cmake(search, buffer_text(&text));
    free(text.items);
    for (size_t i = 0; i < unity->guarded.count; i++)
        source_add_guard(search->patch, unity->guarded.items[i]);
}

/* An installed header stays as it is, since its users may include it twice on purpose. */
static bool guard_headers(struct unity *unity, const struct objections *objections, struct error *err)
{
    struct search *search = unity->search;
    struct strings seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < objections->count; i++) {
        const char *file = objections->items[i].redefined_in;
        bool is_installed = false;
        if (!file || strings_contain(&seen, file) || strings_contain(&unity->guarded, file))
            continue;
        VECTOR_PUSH(&seen, file);
        if (!source_lacks_guard(search->patch, file))
            continue;
        ok = tree_installs(&search->measured, file, &is_installed, err);
        if (!is_installed)
            VECTOR_PUSH(&unity->guarded, file);
    }
    free((void *)seen.items);
    return ok;
}

/* A header that clashes again is likely to in any batch. So its readers all go at once, if they are few. */
static void leave_out_readers(const struct objects *objects, struct member_list *list,
                              const struct objection *objection)
{
    struct strings readers = {0};
    for (const struct object *object = objects->items; object < VECTOR_END(objects); object++)
        if (object->kind == OBJECT_UNIT && text_same(object->target, list->target) &&
            object_reads(object, objection->redefined_in))
            VECTOR_PUSH(&readers, object->source);
    for (size_t i = 0; 4 * readers.count <= list->units && i < readers.count; i++)
        exemptions_add(&list->left_out, readers.items[i], objection_in_brief(objection));
    free((void *)readers.items);
}

/* Leaves out the sources that are blamed. Where none is, or only ones that are out already, it gives up. */
static void mend(struct unity *unity, struct member_list *list, const struct objections *objections)
{
    const char *reason = NULL;
    const size_t left_out = list->left_out.count;
    for (const struct objection *objection = objections->items; objection < VECTOR_END(objections);
         objection++) {
        if (objection->target && !text_same(objection->target, list->target))
            continue;
        reason = objection->reason;
        if (objection->source)
            exemptions_add(&list->left_out, objection->source, objection_in_brief(objection));
        if (objection->redefined_in && strings_contain(&list->clashing, objection->redefined_in))
            leave_out_readers(&unity->search->proof.objects, list, objection);
    }
    for (size_t i = 0; i < objections->count; i++)
        if (objections->items[i].redefined_in && text_same(objections->items[i].target, list->target))
            VECTOR_PUSH(&list->clashing, objections->items[i].redefined_in);
    list->is_given_up = reason && list->left_out.count == left_out;
    if (reason && !is_batched(list))
        search_reject(
            unity->search,
            (struct change){"unity",
                            arena_format(unity->search->arena, "Compile %s in batches", list->target), false},
            reason);
}

static bool try_size(struct unity *unity, struct objections *objections, bool *is_kept, struct error *err)
{
    struct search *search = unity->search;
    struct change change = {"unity", NULL, unity->batch_size != FIRST_BATCH_SIZE};
    *is_kept = false;
    for (int round = 1; (change.title = title_of(unity)); round++) {
        write_unity(unity);
        const size_t guarded = unity->guarded.count;
        search_say("trying: %s", change.title);
        if (!search_prove(search, LEEWAY_INLINE, "0", objections, err) ||
            !guard_headers(unity, objections, err))
            return false;
        if (!objections->count)
            return search_measure(search, change, is_kept, err);
        if (round == MOST_ROUNDS) {
            search_reject(search, change, objections->items[0].reason);
            return true;
        }
        for (size_t i = 0; unity->guarded.count == guarded && i < unity->targets.count; i++)
            if (is_batched(&unity->targets.items[i]))
                mend(unity, &unity->targets.items[i], objections);
    }
    search_take_back(search);
    return true;
}

static bool has_several_batches(const struct unity *unity)
{
    for (const struct member_list *list = unity->targets.items; list < VECTOR_END(&unity->targets); list++)
        if (is_batched(list) && list->units - list->left_out.count > SECOND_BATCH_SIZE)
            return true;
    return false;
}

/* Larger batches take the place of the kept ones if they are faster still. Otherwise those are put back. */
static bool try_larger(struct unity *unity, size_t first_edit, struct objections *objections,
                       struct error *err)
{
    struct search *search = unity->search;
    struct findings *findings = search->findings;
    const size_t count = search->kept_edits - first_edit;
    struct line_edit *smaller = arena_alloc(search->arena, count, sizeof *smaller);
    bool is_kept = false;
    memcpy(smaller, search->patch->edits.items + first_edit, count * sizeof *smaller);
    search->kept_edits = first_edit;
    unity->batch_size = SECOND_BATCH_SIZE;
    const bool ok = try_size(unity, objections, &is_kept, err);
    if (is_kept) {
        struct kept_change *both = &findings->kept.items[--findings->kept.count - 1];
        both->title = both[1].title;
        both->saving_us += both[1].saving_us;
        both->edit_after_us = both[1].edit_after_us;
        return ok;
    }
    search_take_back(search);
    for (size_t i = 0; i < count; i++)
        patch_add(search->patch, smaller[i]);
    search->kept_edits += count;
    return ok;
}

bool try_unity(struct search *search, struct error *err)
{
    struct unity unity = {.search = search, .batch_size = FIRST_BATCH_SIZE};
    struct objections objections = {0};
    const size_t first_edit = search->kept_edits;
    bool is_kept = false;
    for (size_t i = 0; i < search->proof.targets.count; i++)
        add_target(&unity, &search->proof.targets.items[i]);
    bool ok = try_size(&unity, &objections, &is_kept, err);
    if (ok && is_kept && has_several_batches(&unity) && search_has_time_for(search, 1))
        ok = try_larger(&unity, first_edit, &objections, err);
    for (size_t i = 0; i < unity.targets.count; i++) {
        free(unity.targets.items[i].left_out.items);
        free((void *)unity.targets.items[i].clashing.items);
    }
    free(unity.targets.items);
    free((void *)unity.guarded.items);
    free(objections.items);
    return ok;
}
