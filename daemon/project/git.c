#include "project/git.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "project/process.h"
#include "project/source.h"
#include <inttypes.h>

/* A partial clone would otherwise fetch what it lacks, and a signed commit would start gpg. */
#define GIT(...)                                                                                             \
    ((const char *const[]){"git", "--no-optional-locks", "-c", "protocol.allow=never", "-c",                 \
                           "log.showSignature=false", "-c", "core.fsmonitor=false", __VA_ARGS__, NULL})

/* The fields of git's output, which are ended by NULs. */
struct fields {
    char *at, *end;
};

static bool run(const char *const *argv, const char *checkout, struct slice input, int worst_status,
                struct fields *fields, struct arena *arena, struct error *err)
{
    struct buffer output = {0};
    const bool ok = process_stream(argv, checkout, input, worst_status, process_append, &output, err);
    fields->at = arena_adopt(arena, buffer_text(&output));
    fields->end = fields->at + (ok ? output.count : 0);
    return ok;
}

static char *next_field(struct fields *fields)
{
    char *field = fields->at < fields->end ? fields->at : fields->end;
    fields->at = field + strlen(field) + 1;
    return field;
}

/* `refs` is such as "HEAD -> main, origin/main". */
static const char *branch_in(const char *refs, struct arena *arena)
{
    const char *arrow = strstr(refs, "HEAD -> ");
    const char *name = arrow ? arrow + strlen("HEAD -> ") : NULL;
    return name ? arena_copy(arena, name, strcspn(name, ",")) : NULL;
}

static void take_moves(struct fields *fields, struct git_moves *moves, const char **branch,
                       struct arena *arena)
{
    while (fields->at < fields->end) {
        struct git_commit move = {.id = next_field(fields)};
        move.subject = next_field(fields);
        const char *refs = next_field(fields);
        const char *when = strchr(next_field(fields), '{'); /* HEAD@{1700000000} */
        move.moved_us = when ? strtoll(when + 1, NULL, 10) * SECOND_US : 0;
        move.action = next_field(fields);
        if (!moves->count)
            *branch = branch_in(refs, arena);
        VECTOR_PUSH(moves, move);
    }
}

bool git_read_moves(const char *checkout, struct git_moves *moves, const char **branch, struct arena *arena,
                    struct error *err)
{
    static const char format[] = "--format=%H%x00%s%x00%D%x00%gd%x00%gs";
    struct fields fields;
    *moves = (struct git_moves){0};
    *branch = NULL;
    bool ok = run(GIT("log", "-z", "-g", "-n", "64", "--date=unix", "--decorate=short", format, "HEAD", "--"),
                  checkout, slice_of(""), 0, &fields, arena, err);
    if (ok && fields.at == fields.end) /* The reflog is off, as it may be in CI. */
        ok = run(GIT("log", "-z", "-n", "1", "--decorate=short", format, "HEAD", "--"), checkout,
                 slice_of(""), 0, &fields, arena, err);
    take_moves(&fields, moves, branch, arena);
    arena_adopt(arena, moves->items);
    return ok && (moves->count || error_set(err, ERROR_MISSING, "the repository has no commit"));
}

bool git_list_commits(const char *checkout, const char *revision, int count, struct strings *ids,
                      struct arena *arena, struct error *err)
{
    struct fields fields;
    const bool ok = run(GIT("rev-list", arena_format(arena, "--max-count=%d", count), "--end-of-options",
                            arena_format(arena, "%s^{commit}", revision), "--"),
                        checkout, slice_of(""), 0, &fields, arena, err);
    *ids = (struct strings){0};
    for (const char *line = NULL; ok && (line = text_next_line(&fields.at));)
        VECTOR_PUSH(ids, line);
    arena_adopt(arena, ids->items);
    return ok && (ids->count || error_set(err, ERROR_MISSING, "'%s' names no commit", revision));
}

bool git_sort_commits(const char *checkout, struct strings *ids, struct arena *arena, struct error *err)
{
    struct buffer input = {0};
    for (size_t i = 0; i < ids->count; i++)
        buffer_format(&input, "%s\n", ids->items[i]);
    struct fields fields;
    const bool ok = run(GIT("rev-list", "--no-walk=sorted", "--ignore-missing", "--stdin"), checkout,
                        buffer_slice(&input), 0, &fields, arena, err);
    ids->count = 0;
    for (const char *line = NULL; ok && (line = text_next_line(&fields.at));)
        VECTOR_PUSH(ids, line);
    free(input.items);
    return ok;
}

/* Adds the files of the commit that `tree` names, and sets its submodules aside. */
static bool list_tree(const char *checkout, struct git_file tree, struct git_files *files,
                      struct git_files *submodules, struct arena *arena, struct error *err)
{
    struct fields fields;
    const bool ok = run(GIT("ls-tree", "-r", "-z", tree.object), path_join(arena, checkout, tree.path),
                        slice_of(""), 0, &fields, arena, err);
    while (fields.at < fields.end) {
        char *entry = next_field(&fields); /* MODE TYPE OBJECT<tab>PATH */
        char *tab = strchr(entry, '\t');
        const char *space = tab ? memrchr(entry, ' ', (size_t)(tab - entry)) : NULL;
        if (!space || text_starts(entry, "120000")) /* Links are resolved before files are named. */
            continue;
        *tab = '\0';
        const bool is_submodule = text_starts(entry, "160000");
        struct git_files *list = is_submodule ? submodules : files;
        VECTOR_PUSH(list, (struct git_file){path_join(arena, tree.path, tab + 1), space + 1, tree.path,
                                            is_submodule});
    }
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

/* `git cat-file --batch` prints "OBJECT TYPE SIZE", the content and a newline, or "OBJECT missing". */
struct hashing {
    int64_t *hashes;
    size_t done, count;
    struct buffer heading, content;
    size_t wanted; /* Bytes of content and newline still to come; 0 while a heading is read. */
};

static size_t take_heading(struct hashing *hashing, struct slice piece)
{
    const char *newline = memchr(piece.bytes, '\n', piece.length);
    const size_t length = newline ? (size_t)(newline - piece.bytes) + 1 : piece.length;
    buffer_add(&hashing->heading, piece.bytes, length);
    if (newline) {
        const char *blob = strstr(buffer_text(&hashing->heading), " blob ");
        hashing->wanted = blob ? strtoull(blob + strlen(" blob "), NULL, 10) + 1 : 0;
        hashing->done += !blob;
        hashing->heading.count = hashing->content.count = 0;
    }
    return length;
}

static size_t take_content(struct hashing *hashing, struct slice piece)
{
    const size_t length = piece.length < hashing->wanted ? piece.length : hashing->wanted;
    buffer_add(&hashing->content, piece.bytes, length);
    hashing->wanted -= length;
    if (!hashing->wanted) {
        hashing->content.count--;
        hashing->hashes[hashing->done++] = source_hash(&hashing->content);
    }
    return length;
}

static void hash_piece(void *context, struct slice piece)
{
    struct hashing *hashing = context;
    while (piece.length && hashing->done < hashing->count) {
        const size_t taken = hashing->wanted ? take_content(hashing, piece) : take_heading(hashing, piece);
        piece = (struct slice){piece.bytes + taken, piece.length - taken};
    }
}

static bool hash_in_one_repository(const char *checkout, const struct git_file *files, size_t count,
                                   int64_t *hashes, struct error *err)
{
    struct arena arena = {0};
    struct hashing hashing = {.hashes = memset(hashes, 0, count * sizeof *hashes), .count = count};
    struct buffer input = {0};
    for (size_t i = 0; i < count; i++)
        buffer_format(&input, "%s\n", files[i].object);
    const bool ok =
        process_stream(GIT("cat-file", "--batch", "--buffer"), path_join(&arena, checkout, files->repository),
                       buffer_slice(&input), 0, hash_piece, &hashing, err);
    free(input.items);
    free(hashing.heading.items);
    free(hashing.content.items);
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
    struct fields fields = {0};
    const size_t room = paths->count;
    const bool ok = !room || run(GIT("check-ignore", "--no-index", "-z", "--stdin"), checkout,
                                 buffer_slice(&input), 1, &fields, arena, err);
    for (paths->count = 0; fields.at < fields.end && paths->count < room;)
        paths->items[paths->count++] = next_field(&fields);
    free(input.items);
    return ok;
}

bool git_list_edits(const char *checkout, int64_t since_us, struct strings *paths, struct arena *arena,
                    struct error *err)
{
    const char *since = arena_format(arena, "--max-age=%" PRId64, max_i64(since_us, 0) / SECOND_US);
    struct fields fields;
    /* Finding renames is slow, and a user's settings may ask for it. */
    const bool ok = run(GIT("log", "--no-merges", "--no-renames", "--diff-filter=M",
                            "--format=", "--name-only", "--relative", "-z", since),
                        checkout, slice_of(""), 0, &fields, arena, err);
    for (*paths = (struct strings){0}; fields.at < fields.end;)
        VECTOR_PUSH(paths, next_field(&fields));
    arena_adopt(arena, paths->items);
    return ok;
}
