#include "trial/trial.h"

#include "buildtally/refuted.h"
#include "draw/visible.h"
#include "session.h"
#include "trial/sandbox.h"

#include <inttypes.h>

bool trial_ask(const struct request *request, struct reply *reply, struct error *err)
{
    struct session *session = session_open(err);
    const bool ok = session && session_ask(session, request, reply, err);
    session_close(session);
    return ok;
}

static const cJSON *member_of(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static struct strings strings_of(const cJSON *array, struct arena *arena)
{
    struct strings strings = {0};
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, array)
        if (cJSON_IsString(item))
            VECTOR_PUSH(&strings, item->valuestring);
    arena_adopt(arena, (void *)strings.items);
    return strings;
}

static void read_edits(struct trial *trial, struct edits *edits)
{
    struct arena *arena = &trial->plan.arena;
    const cJSON *list = member_of(trial->plan.facts, "edits");
    const cJSON *item = NULL;
    trial->lines = arena_alloc(arena, (size_t)cJSON_GetArraySize(list), sizeof *trial->lines);
    cJSON_ArrayForEach (item, list) {
        const struct edit edit = {json_text_of(item, "path"), strings_of(member_of(item, "aliases"), arena),
                                  json_integer_of(item, "line"), json_text_of(item, "replacement")};
        const char *file = json_text_of(item, "file");
        VECTOR_PUSH(edits, edit);
        trial->lines[trial->line_count++] =
            (struct trial_line){file, arena_format(arena, "%s:%" PRId64, file, edit.line),
                                json_text_of(item, "include"), edit.replacement, edit.line};
    }
}

/* With `avoids_pch`, takes the command that uses no precompiled header, because that may contain a line which
 * an approved edit changes. GCC always gets that one, as its overlay hides them. */
static struct experiment_unit read_unit(const cJSON *job, bool avoids_pch, struct arena *arena)
{
    const cJSON *plain = member_of(job, "arguments_without_pch");
    struct compile_job command = {json_text_of(job, "directory"),
                                  strings_of(member_of(job, "arguments"), arena),
                                  strings_of(member_of(job, "environment"), arena)};
    if (plain && (avoids_pch || compile_job_is_gcc(&command, arena)))
        command.arguments = strings_of(plain, arena);
    return (struct experiment_unit){.name = json_text_of(job, "unit"),
                                    .command = command,
                                    .weight = cJSON_GetNumberValue(member_of(job, "weight")),
                                    .makes_pch = cJSON_IsTrue(member_of(job, "makes_pch")),
                                    .may_be_unaffected = cJSON_IsTrue(member_of(job, "may_be_unaffected"))};
}

static void read_units(struct trial *trial, bool avoids_pch, struct experiment *experiment)
{
    const cJSON *jobs = member_of(trial->plan.facts, "jobs");
    const cJSON *job = NULL;
    struct experiment_unit *units =
        arena_alloc(&trial->plan.arena, (size_t)cJSON_GetArraySize(jobs), sizeof *units);
    experiment->units = units;
    cJSON_ArrayForEach (job, jobs) {
        units[experiment->unit_count] = read_unit(job, avoids_pch, &trial->plan.arena);
        trial->tried += !units[experiment->unit_count++].may_be_unaffected;
    }
}

static void conclude(struct trial *trial)
{
    const cJSON *facts = trial->plan.facts;
    const char *doubt = json_text_of(facts, "doubt");
    trial->tried += trial->outcome.found_units;
    trial->units = json_integer_of(facts, "units") + trial->outcome.found_units;
    trial->predicted_us = json_integer_of(facts, "predicted_us");
    if (doubt && trial->outcome.code == CODE_SAME) {
        trial->outcome.code = CODE_UNDECIDED;
        trial->outcome.reason = doubt;
    }
}

const char *trial_source_root(const char *path, const char *file, struct arena *arena)
{
    const char *ending = arena_format(arena, "/%s", file);
    return text_ends(path, ending) ? arena_copy(arena, path, strlen(path) - strlen(ending)) : NULL;
}

/* Only deletions that fail with no other edit in place say something about the sources as they are. */
static void remember_refutation(struct trial *trial, const struct experiment *experiment)
{
    const struct outcome *outcome = &trial->outcome;
    struct arena *arena = &trial->plan.arena;
    struct strings places = {0};
    struct error err = {0};
    if (experiment->settled || !experiment->edits.count ||
        (!outcome->error && outcome->code != CODE_DIFFERENT))
        return;
    for (size_t i = 0; i < trial->line_count && !trial->lines[i].replacement; i++)
        VECTOR_PUSH(&places, trial->lines[i].place);
    const char *root = trial_source_root(experiment->edits.items->path, trial->lines->file, arena);
    if (root && places.count == trial->line_count && !refuted_record(root, &places, outcome->witness, &err))
        reply_say(&trial->plan, BLOCK_NOTE, "this result is not remembered: %s", err.message);
    free((void *)places.items);
}

bool trial_run(struct trial *trial, const struct request *request, struct approved *approved,
               struct error *err)
{
    struct arena *arena = &trial->plan.arena;
    struct experiment experiment = {.settled = approved->edits.count};
    if (!trial_ask(request, &trial->plan, err))
        return false;
    read_edits(trial, &approved->edits);
    if (!trial->line_count) {
        error_set(err, ERROR_OUTDATED, "the daemon did not say what to edit");
        return error_hint(err, "'buildtally stop' ends an older daemon");
    }
    read_units(trial, approved->may_be_in_pch, &experiment);
    experiment.edits = approved->edits;
    if (request->wants_progress)
        experiment.activity = arena_format(arena, "trying %s", visible_line(arena, trial->lines[0].place));
    const bool ok = experiment_run(&experiment, &trial->outcome, arena, err);
    conclude(trial);
    if (ok)
        remember_refutation(trial, &experiment);
    if (trial->outcome.code == CODE_SAME)
        approved->may_be_in_pch |= cJSON_IsTrue(member_of(trial->plan.facts, "edits_pch"));
    else
        approved->edits.count = experiment.settled;
    return ok;
}

struct cell trial_compiles(const struct trial *trial)
{
    return trial->outcome.is_reached ? cell_integer(!trial->outcome.error) : cell_null();
}

struct cell trial_same_code(const struct trial *trial)
{
    return trial->outcome.code == CODE_UNDECIDED ? cell_null()
                                                 : cell_integer(trial->outcome.code == CODE_SAME);
}

struct cell trial_can_go(const struct trial *trial)
{
    return trial->outcome.error ? cell_integer(false) : trial_same_code(trial);
}

struct cell trial_saving(const struct trial *trial)
{
    return trial->outcome.is_reached && !trial->outcome.error ? cell_integer(trial->outcome.saving_us)
                                                              : cell_null();
}

void trial_add_notes(struct reply *to, const struct reply *from)
{
    const char *gap = sandbox_gap();
    for (size_t i = 0; from && i < from->blocks.count; i++)
        if (from->blocks.items[i].kind == BLOCK_NOTE)
            reply_say(to, BLOCK_NOTE, "%s", from->blocks.items[i].text);
    if (gap)
        reply_say(to, BLOCK_NOTE, "%s", gap);
}
