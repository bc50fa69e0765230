#include "project/git.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "project/git_output.h"
#include "project/process.h"
#include <inttypes.h>

/* A partial clone would otherwise fetch what it lacks, and a signed commit would start gpg. */
#define GIT(...)                                                                                             \
    ((const char *const[]){"git", "--no-optional-locks", "-c", "protocol.allow=never", "-c",                 \
                           "log.showSignature=false", "-c", "core.fsmonitor=false", __VA_ARGS__, NULL})

static bool run(const char *const *argv, const char *checkout, struct slice input, int worst_status,
                struct git_fields *fields, struct arena *arena, struct error *err)
{
    struct buffer output = {0};
    const bool ok = process_stream(argv, checkout, input, worst_status, process_append, &output, err);
    fields->at = arena_adopt(arena, buffer_text(&output));
    fields->end = fields->at + (ok ? output.count : 0);
    return ok;
}

bool git_read_moves(const char *checkout, struct git_moves *moves, const char **branch, struct arena *arena,
                    struct error *err)
{
    struct git_fields fields;
    *moves = (struct git_moves){0};
    *branch = NULL;
    bool ok = run(
        GIT("log", "-z", "-g", "-n", "64", "--date=unix", "--decorate=short", GIT_MOVE_FORMAT, "HEAD", "--"),
        checkout, slice_of(""), 0, &fields, arena, err);
    if (ok && fields.at == fields.end) /* The reflog is off, as it may be in CI. */
        ok = run(GIT("log", "-z", "-n", "1", "--decorate=short", GIT_MOVE_FORMAT, "HEAD", "--"), checkout,
                 slice_of(""), 0, &fields, arena, err);
    git_parse_moves(&fields, moves, branch, arena);
    arena_adopt(arena, moves->items);
    return ok && (moves->count || error_set(err, ERROR_MISSING, "the repository has no commit"));
}

bool git_list_commits(const char *checkout, const char *revision, int count, struct strings *ids,
                      struct arena *arena, struct error *err)
{
    struct git_fields fields;
    const bool ok = run(GIT("rev-list", arena_format(arena, "--max-count=%d", count), "--end-of-options",
                            arena_format(arena, "%s^{commit}", revision), "--"),
                        checkout, slice_of(""), 0, &fields, arena, err);
    *ids = (struct strings){0};
    for (const char *line = NULL; ok && (line = text_next_line(&fields.at));)
        VECTOR_PUSH(ids, line);
    arena_adopt(arena, ids->items);
    return ok && (ids->count || error_set(err, ERROR_MISSING, "'%s' names no commit", revision));
}

static struct slice as_lines(const struct strings *ids, struct arena *arena)
{
    struct buffer lines = {0};
    for (size_t i = 0; i < ids->count; i++)
        buffer_format(&lines, "%s\n", ids->items[i]);
    return slice_of(arena_adopt(arena, buffer_text(&lines)));
}

bool git_sort_commits(const char *checkout, struct strings *ids, struct arena *arena, struct error *err)
{
    struct git_fields fields;
    const bool ok = run(GIT("rev-list", "--no-walk=sorted", "--ignore-missing", "--stdin"), checkout,
                        as_lines(ids, arena), 0, &fields, arena, err);
    ids->count = 0;
    for (const char *line = NULL; ok && (line = text_next_line(&fields.at));)
        VECTOR_PUSH(ids, line);
    return ok;
}

bool git_list_parents(const char *checkout, const struct strings *ids, struct strings *lines,
                      struct arena *arena, struct error *err)
{
    const char *until = arena_format(arena, "^%s", ids->items[ids->count - 1]);
    struct git_fields fields;
    const bool ok = run(GIT("rev-list", "--parents", "--first-parent", until, "--stdin"), checkout,
                        as_lines(ids, arena), 0, &fields, arena, err);
    *lines = (struct strings){0};
    for (const char *line = NULL; ok && (line = text_next_line(&fields.at));)
        VECTOR_PUSH(lines, line);
    arena_adopt(arena, lines->items);
    return ok;
}

/* Adds the files of the commit that `tree` names, and sets its submodules aside. */
static bool list_tree(const char *checkout, struct git_file tree, struct git_files *files,
                      struct git_files *submodules, struct arena *arena, struct error *err)
{
    struct git_fields fields;
    const bool ok = run(GIT("ls-tree", "-r", "-z", tree.object), path_join(arena, checkout, tree.path),
                        slice_of(""), 0, &fields, arena, err);
    git_parse_tree(&fields, tree.path, files, submodules, arena);
    return ok;
}

bool git_list_files(const char *checkout, const char *commit, struct git_files *files, struct arena *arena,
                    struct error *err)
{
    struct git_files submodules = {0};
    struct error ignored;
    *files = (struct git_files){0};
    const bool ok =
        list_tree(checkout, (struct git_file){.path = "", .object = commit}, files, &submodules, arena, err);
    for (size_t i = 0; i < submodules.count; i++) {
        const struct git_file submodule = submodules.items[i];
        if (!file_exists(arena_format(arena, "%s/%s/.git", checkout, submodule.path)) ||
            !list_tree(checkout, submodule, files, &submodules, arena, &ignored))
            VECTOR_PUSH(files, submodule);
    }
    free(submodules.items);
    arena_adopt(arena, files->items);
    return ok;
}

static bool hash_in_one_repository(const char *checkout, const struct git_file *files, size_t count,
                                   int64_t *hashes, struct error *err)
{
    struct arena arena = {0};
    struct git_hashing hashing = {.hashes = memset(hashes, 0, count * sizeof *hashes), .count = count};
    struct buffer input = {0};
    for (size_t i = 0; i < count; i++)
        buffer_format(&input, "%s\n", files[i].object);
    const bool ok =
        process_stream(GIT("cat-file", "--batch", "--buffer"), path_join(&arena, checkout, files->repository),
                       buffer_slice(&input), 0, git_hashing_add, &hashing, err);
    free(input.items);
    git_hashing_release(&hashing);
    arena_release(&arena);
    return ok;
}

bool git_hash_files(const char *checkout, const struct git_files *files, int64_t *hashes, struct error *err)
{
    for (size_t first = 0, end = 0; first < files->count; first = end) {
        while (end < files->count && text_same(files->items[end].repository, files->items[first].repository))
            end++;
        if (!hash_in_one_repository(checkout, files->items + first, end - first, hashes + first, err))
            return false;
    }
    return true;
}

bool git_keep_ignored(const char *checkout, struct strings *paths, struct arena *arena, struct error *err)
{
    struct buffer input = {0};
    for (size_t i = 0; i < paths->count; i++)
        buffer_add(&input, paths->items[i], strlen(paths->items[i]) + 1);
    struct git_fields fields = {0};
    const size_t room = paths->count;
    const bool ok = !room || run(GIT("check-ignore", "--no-index", "-z", "--stdin"), checkout,
                                 buffer_slice(&input), 1, &fields, arena, err);
    for (paths->count = 0; fields.at < fields.end && paths->count < room;)
        paths->items[paths->count++] = git_next_field(&fields);
    free(input.items);
    return ok;
}

bool git_list_edits(const char *checkout, int64_t since_us, struct strings *paths, struct arena *arena,
                    struct error *err)
{
    const char *since = arena_format(arena, "--max-age=%" PRId64, max_i64(since_us, 0) / SECOND_US);
    struct git_fields fields;
    /* Finding renames is slow, and a user's settings may ask for it. */
    const bool ok = run(GIT("log", "--no-merges", "--no-renames", "--diff-filter=M",
                            "--format=", "--name-only", "--relative", "-z", since),
                        checkout, slice_of(""), 0, &fields, arena, err);
    for (*paths = (struct strings){0}; fields.at < fields.end;)
        VECTOR_PUSH(paths, git_next_field(&fields));
    arena_adopt(arena, paths->items);
    return ok;
}
