#include "formats/git_output.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "formats/source.h"

char *git_next_field(struct git_fields *fields)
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

void git_parse_moves(struct git_fields *fields, struct git_moves *moves, const char **branch,
                     struct arena *arena)
{
    while (fields->at < fields->end) {
        struct git_commit move = {.id = git_next_field(fields)};
        move.subject = git_next_field(fields);
        const char *refs = git_next_field(fields);
        const char *when = strchr(git_next_field(fields), '{'); /* HEAD@{1700000000} */
        const uint64_t second = when ? strtoull(when + 1, NULL, 10) : 0;
        move.moved_us = second <= UINT32_MAX ? (int64_t)second * SECOND_US : 0;
        move.action = git_next_field(fields);
        if (!moves->count)
            *branch = branch_in(refs, arena);
        VECTOR_PUSH(moves, move);
    }
}

void git_parse_tree(struct git_fields *fields, const char *folder, struct git_files *files,
                    struct git_files *submodules, struct arena *arena)
{
    while (fields->at < fields->end) {
        char *entry = git_next_field(fields); /* MODE TYPE OBJECT<tab>PATH */
        char *tab = strchr(entry, '\t');
        const char *space = tab ? memrchr(entry, ' ', (size_t)(tab - entry)) : NULL;
        if (!space || text_starts(entry, "120000")) /* Links are resolved before files are named. */
            continue;
        *tab = '\0';
        const bool is_submodule = text_starts(entry, "160000");
        struct git_files *list = is_submodule ? submodules : files;
        VECTOR_PUSH(list,
                    (struct git_file){path_join(arena, folder, tab + 1), space + 1, folder, is_submodule});
    }
}

/* The number after `label`, or 0. `end` may be NULL. */
static uint32_t number_after(const char *text, const char *label, char **end)
{
    const char *found = strstr(text, label);
    return found ? (uint32_t)strtoul(found + strlen(label), end, 10) : 0;
}

/* "TAG MODE OBJECT STAGE\tPATH" ends with a NUL, so its indented lines of details start the next field. */
void git_parse_index(struct git_fields *fields, struct git_index *index)
{
    for (char *heading = git_next_field(fields); *heading;) {
        char *details = git_next_field(fields);
        char *fraction = details;
        struct git_index_entry entry = {.is_sparse = *heading == 'S',
                                        .size = number_after(details, "  size: ", NULL)};
        entry.modified_s = number_after(details, "  mtime: ", &fraction);
        entry.modified_ns = number_after(fraction, ":", NULL);
        char *stage = strstr(heading, " 0\t");
        if (stage && !memchr(heading, '\t', (size_t)(stage - heading))) {
            *stage = '\0';
            const char *space = strrchr(heading, ' ');
            entry.object = space ? space + 1 : heading;
            entry.path = stage + strlen(" 0\t");
            VECTOR_PUSH(index, entry);
        }
        for (heading = details; *heading == ' ';) {
            heading = strchrnul(heading, '\n');
            heading += *heading == '\n';
        }
    }
}

static size_t take_heading(struct git_hashing *hashing, struct slice piece)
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

static size_t take_content(struct git_hashing *hashing, struct slice piece)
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

void git_hashing_add(void *context, struct slice piece)
{
    struct git_hashing *hashing = context;
    while (piece.length && hashing->done < hashing->count) {
        const size_t taken = hashing->wanted ? take_content(hashing, piece) : take_heading(hashing, piece);
        piece = (struct slice){piece.bytes + taken, piece.length - taken};
    }
}

void git_hashing_release(struct git_hashing *hashing)
{
    free(hashing->heading.items);
    free(hashing->content.items);
}
