#include "ingest/project/git.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "formats/git_output.h"
#include "os/process.h"

#include <inttypes.h>

#define GIT(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Settings could otherwise start gpg or a diff driver, or change what is printed. */
#define GIT_LOG(...)                                                                                         \
    GIT("log", "-z", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--encoding=UTF-8", __VA_ARGS__)
#define MOVE_OPTIONS                                                                                         \
    "--decorate=short", "--decorate-refs=HEAD", "--decorate-refs=refs/heads/", GIT_MOVE_FORMAT, "HEAD", "--"

/* Both lists end with NULL, as does the result. */
static const char *const *join_lists(const char *const *first, const char *const *second, struct arena *arena)
{
    struct strings joined = {0};
    for (; *first; first++)
        VECTOR_PUSH(&joined, *first);
    for (; *second; second++)
        VECTOR_PUSH(&joined, *second);
    VECTOR_PUSH(&joined, NULL);
    return arena_adopt(arena, (void *)joined.items);
}

static bool stream(const char *const *arguments, struct repository repository, struct slice input,
                   int worst_status, process_sink sink, void *context, struct error *err)
{
    /* A partial clone would fetch what it lacks, through a command that its settings can name. Only the
     * environment overrules those settings. */
    static const char *const no_fetch[] = {"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", NULL};
    const char *const *git = GIT("git", "-C", repository.checkout, "--no-optional-locks", "--no-pager", "-c",
                                 "core.fsmonitor=false");
    struct arena arena = {0};
    const struct environment environment = {join_lists(no_fetch, repository.environment.variables, &arena)};
    const bool ok = process_stream(join_lists(git, arguments, &arena), environment, input, worst_status, sink,
                                   context, err);
    arena_release(&arena);
    return ok;
}

static bool run(const char *const *arguments, struct repository repository, struct slice input,
                int worst_status, struct git_fields *fields, struct arena *arena, struct error *err)
{
    struct buffer output = {0};
    const bool ok = stream(arguments, repository, input, worst_status, process_append, &output, err);
    fields->at = arena_adopt(arena, buffer_text(&output));
    fields->end = fields->at + (ok ? output.count : 0);
    return ok;
}

/* Replaces `lines`, whose array then belongs to `arena`. */
static bool run_for_lines(const char *const *arguments, struct repository repository, struct slice input,
                          struct strings *lines, struct arena *arena, struct error *err)
{
    struct git_fields fields;
    const bool ok = run(arguments, repository, input, 0, &fields, arena, err);
    *lines = (struct strings){0};
    for (const char *line = NULL; ok && (line = text_next_line(&fields.at));)
        VECTOR_PUSH(lines, line);
    arena_adopt(arena, (void *)lines->items);
    return ok;
}

static struct repository submodule_of(struct repository repository, const char *folder, struct arena *arena)
{
    return (struct repository){path_join(arena, repository.checkout, folder), repository.environment};
}

static const char *since_option(int64_t since_us, struct arena *arena)
{
    return arena_format(arena, "--max-age=%" PRId64, max_i64(since_us, 0) / SECOND_US);
}

bool git_resolve(struct repository repository, const char *revision, const char **id, struct arena *arena,
                 struct error *err)
{
    struct git_fields fields;
    const bool ok = run(GIT("rev-parse", "--quiet", "--verify", "--end-of-options",
                            arena_format(arena, "%s^{commit}", revision)),
                        repository, slice_of(""), 1, &fields, arena, err);
    *id = ok ? text_next_line(&fields.at) : NULL;
    return ok && (*id || error_set(err, ERROR_MISSING, "'%s' names no commit", revision));
}

bool git_list_recent_commits(struct repository repository, int64_t since_us, struct strings *ids,
                             struct arena *arena, struct error *err)
{
    struct strings tips;
    if (!run_for_lines(GIT("rev-list", "--no-walk", "--branches", "--tags"), repository, slice_of(""), &tips,
                       arena, err) ||
        !run_for_lines(GIT("rev-list", "--all", "--reflog", since_option(since_us, arena)), repository,
                       slice_of(""), ids, arena, err))
        return false;
    struct strings all = {0};
    for (size_t i = 0; i < tips.count + ids->count; i++)
        VECTOR_PUSH(&all, i < tips.count ? tips.items[i] : ids->items[i - tips.count]);
    arena_adopt(arena, (void *)all.items);
    *ids = all;
    return true;
}

bool git_read_moves(struct repository repository, struct git_moves *moves, const char **branch,
                    struct arena *arena, struct error *err)
{
    struct git_fields fields;
    const char *head = NULL;
    *moves = (struct git_moves){0};
    *branch = NULL;
    bool ok = run(GIT_LOG("-g", "-n", "64", "--date=unix", MOVE_OPTIONS), repository, slice_of(""), 0,
                  &fields, arena, err);
    /* There is no commit yet, or the reflog is off, as it may be in CI. */
    if (fields.at == fields.end)
        ok = git_resolve(repository, "HEAD", &head, arena, err) &&
             run(GIT_LOG("-n", "1", MOVE_OPTIONS), repository, slice_of(""), 0, &fields, arena, err);
    git_parse_moves(&fields, moves, branch, arena);
    arena_adopt(arena, moves->items);
    return ok;
}

bool git_list_commits(struct repository repository, const char *revision, int count, struct strings *ids,
                      struct arena *arena, struct error *err)
{
    return run_for_lines(GIT("rev-list", arena_format(arena, "--max-count=%d", count), "--end-of-options",
                             arena_format(arena, "%s^{commit}", revision), "--"),
                         repository, slice_of(""), ids, arena, err);
}

static struct slice as_lines(const struct strings *ids, struct arena *arena)
{
    struct buffer lines = {0};
    for (size_t i = 0; i < ids->count; i++)
        buffer_format(&lines, "%s\n", ids->items[i]);
    return slice_of(arena_adopt(arena, buffer_text(&lines)));
}

bool git_sort_commits(struct repository repository, const struct strings *ids, struct strings *sorted,
                      struct arena *arena, struct error *err)
{
    return run_for_lines(GIT("rev-list", "--no-walk=sorted", "--ignore-missing", "--stdin"), repository,
                         as_lines(ids, arena), sorted, arena, err);
}

bool git_list_parents(struct repository repository, const struct strings *ids, struct strings *lines,
                      struct arena *arena, struct error *err)
{
    const char *until = arena_format(arena, "^%s", ids->items[ids->count - 1]);
    return run_for_lines(GIT("rev-list", "--parents", "--first-parent", until, "--stdin"), repository,
                         as_lines(ids, arena), lines, arena, err);
}

/* Adds the files of the commit that `tree` names, and sets its submodules aside. */
static bool list_tree(struct repository repository, struct git_file tree, struct git_files *files,
                      struct git_files *submodules, struct arena *arena, struct error *err)
{
    struct git_fields fields;
    const bool ok = run(GIT("ls-tree", "-r", "-z", tree.object), submodule_of(repository, tree.path, arena),
                        slice_of(""), 0, &fields, arena, err);
    git_parse_tree(&fields, tree.path, files, submodules, arena);
    return ok;
}

bool git_list_files(struct repository repository, const char *commit, struct git_files *files,
                    struct arena *arena, struct error *err)
{
    struct git_files submodules = {0};
    struct error ignored;
    *files = (struct git_files){0};
    const bool ok = list_tree(repository, (struct git_file){.path = "", .object = commit}, files, &submodules,
                              arena, err);
    for (size_t i = 0; i < submodules.count; i++) {
        const struct git_file submodule = submodules.items[i];
        if (!file_exists(arena_format(arena, "%s/%s/.git", repository.checkout, submodule.path)) ||
            !list_tree(repository, submodule, files, &submodules, arena, &ignored))
            VECTOR_PUSH(files, submodule);
    }
    free(submodules.items);
    arena_adopt(arena, files->items);
    return ok;
}

static bool hash_in_one_repository(struct repository repository, const struct git_file *files, size_t count,
                                   int64_t *hashes, struct error *err)
{
    struct arena arena = {0};
    struct git_hashing hashing = {.hashes = memset(hashes, 0, count * sizeof *hashes), .count = count};
    struct buffer input = {0};
    for (size_t i = 0; i < count; i++)
        buffer_format(&input, "%s\n", files[i].object);
    const bool ok =
        stream(GIT("cat-file", "--batch", "--buffer"), submodule_of(repository, files->repository, &arena),
               buffer_slice(&input), 0, git_hashing_add, &hashing, err);
    free(input.items);
    git_hashing_release(&hashing);
    arena_release(&arena);
    return ok;
}

bool git_hash_files(struct repository repository, const struct git_files *files, int64_t *hashes,
                    struct error *err)
{
    for (size_t first = 0, end = 0; first < files->count; first = end) {
        while (end < files->count && text_same(files->items[end].repository, files->items[first].repository))
            end++;
        if (!hash_in_one_repository(repository, files->items + first, end - first, hashes + first, err))
            return false;
    }
    return true;
}

bool git_read_index(struct repository repository, struct git_index *index, struct arena *arena,
                    struct error *err)
{
    struct git_fields fields;
    const bool ok = run(GIT("ls-files", "-z", "-t", "--stage", "--debug"), repository, slice_of(""), 0,
                        &fields, arena, err);
    *index = (struct git_index){0};
    git_parse_index(&fields, index);
    arena_adopt(arena, index->items);
    return ok;
}

bool git_keep_ignored(struct repository repository, struct strings *paths, struct arena *arena,
                      struct error *err)
{
    struct buffer input = {0};
    for (size_t i = 0; i < paths->count; i++)
        buffer_add(&input, paths->items[i], strlen(paths->items[i]) + 1);
    struct git_fields fields = {0};
    const size_t room = paths->count;
    const bool ok = !room || run(GIT("check-ignore", "--no-index", "-z", "--stdin"), repository,
                                 buffer_slice(&input), 1, &fields, arena, err);
    for (paths->count = 0; fields.at < fields.end && paths->count < room;)
        paths->items[paths->count++] = git_next_field(&fields);
    free(input.items);
    return ok;
}

bool git_list_edits(struct repository repository, int64_t since_us, struct strings *paths,
                    struct arena *arena, struct error *err)
{
    struct git_fields fields;
    /* Finding renames is slow, and a user's settings may ask for it. */
    const bool ok = run(GIT_LOG("--no-merges", "--no-renames", "--diff-filter=M", "--format=", "--name-only",
                                "--relative", since_option(since_us, arena)),
                        repository, slice_of(""), 0, &fields, arena, err);
    for (*paths = (struct strings){0}; fields.at < fields.end;)
        VECTOR_PUSH(paths, git_next_field(&fields));
    arena_adopt(arena, paths->items);
    return ok;
}
