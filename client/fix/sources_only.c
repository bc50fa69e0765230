#include "fix/sources_only.h"

#include "fix/proposal.h"
#include "trial/trial.h"

enum { MOST_TRIALS = 6 };

struct trials {
    const struct request *request;
    struct patch *patch;
    struct findings *findings;
    struct approved approved;
    struct trial done[MOST_TRIALS]; /* The approved edits point into these. */
    size_t count;
};

static bool add_edit(struct patch *patch, const char *path, struct place place, struct error *err)
{
    patch->root = patch->root ? patch->root : trial_source_root(path, place.file, patch->arena);
    if (!patch->root)
        return error_set(err, ERROR_BAD_INPUT, "cannot patch '%s', which is outside the source root", path);
    if (!patch_original(patch, place.file, err))
        return false;
    patch_add(patch, (struct line_edit){place.file, place.line, false, ""});
    return true;
}

static bool try_proposal(struct trials *trials, const struct proposal *proposal, struct error *err)
{
    struct arena *arena = trials->patch->arena;
    struct trial *trial = &trials->done[trials->count++];
    const struct outcome *outcome = &trial->outcome;
    const size_t first = trials->approved.edits.count;
    struct request request = request_for_command(trials->request, COMMAND_TRY);
    request.arguments = proposal->lines.items;
    request.argument_count = proposal->lines.count;
    request.options[OPTION_SAMPLE] = "0";
    if (!trial_run(trial, &request, &trials->approved, err))
        return false;
    if (outcome->code != CODE_SAME) {
        const char *reason = outcome->error ? outcome->error : outcome->reason;
        VECTOR_PUSH(
            &trials->findings->rejected,
            (struct rejected_change){"include", proposal->title,
                                     reason ? arena_string(arena, reason) : "no compiler got to the line"});
        return true;
    }
    for (size_t i = 0; i < proposal->lines.count; i++)
        if (!add_edit(trials->patch, trials->approved.edits.items[first + i].path,
                      place_of(proposal->lines.items[i], arena), err))
            return false;
    VECTOR_PUSH(&trials->findings->kept, (struct kept_change){"include", proposal->title,
                                                              .saving_us = max_i64(outcome->saving_us, 0)});
    return true;
}

static bool is_edited(const struct patch *patch, const struct proposal *proposal)
{
    for (size_t i = 0; i < proposal->lines.count; i++) {
        const struct place place = place_of(proposal->lines.items[i], patch->arena);
        for (size_t j = 0; j < patch->edits.count; j++)
            if (patch->edits.items[j].line == place.line && text_same(patch->edits.items[j].file, place.file))
                return true;
    }
    return false;
}

bool fix_sources_only(const struct request *request, struct runner *runner, struct patch *patch,
                      struct findings *findings, struct error *err)
{
    struct trials trials = {.request = request, .patch = patch, .findings = findings};
    struct proposals proposals = {0};
    if (request->options[OPTION_TEST] || request->options[OPTION_UNITY])
        return error_set(err, ERROR_USAGE, "--test and --unity need a CMake build");
    bool ok = proposals_ask(request, &proposals, patch->arena, err);
    for (const struct proposal *proposal = proposals.items; ok && proposal < VECTOR_END(&proposals);
         proposal++) {
        if (text_same(proposal->kind, "pch")) {
            VECTOR_PUSH(&findings->instructions,
                        arena_format(patch->arena, "%s, to save about %.0f%% (not verified). %s",
                                     proposal->title, proposal->percent, proposal->how));
            VECTOR_PUSH(&findings->instructions, proposal->apply);
        } else if (proposal->lines.count && trials.count < MOST_TRIALS && !is_edited(patch, proposal)) {
            ok = runner_is_stopped(runner) || try_proposal(&trials, proposal, err) ||
                 (err->code == ERROR_CANCELLED && runner_is_stopped(runner));
        }
    }
    findings->stopped = runner_stop_reason(runner);
    VECTOR_PUSH(&findings->notes,
                "CMake does not build this project, so no clean build was measured, and it is "
                "not known which headers are installed");
    for (size_t i = 0; i < trials.count; i++)
        reply_release(&trials.done[i].plan);
    free(trials.approved.edits.items);
    return ok;
}
