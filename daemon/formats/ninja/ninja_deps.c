#include "formats/ninja/ninja_deps.h"

#include "buildtally/file.h"

#include <errno.h>

#define DEPS_RECORD_FLAG (UINT32_C(1) << 31)

enum {
    WORD = sizeof(uint32_t),
    HEADER_BYTES = 16,
    MAX_PAYLOAD_BYTES = (1 << 19) - 1,
    /* A new file can get the inode of the old one, so this much of what was read is read again and compared.
     */
    OVERLAP_BYTES = 4096,
};

static const char signature[] = "# ninjadeps\n";

static const uint32_t *words_at(const struct ninja_deps *deps, size_t offset)
{
    return (const void *)(deps->bytes.items + offset);
}

/* The words of a deps record before its inputs: the output, and an mtime of one word or two. */
static size_t leading_words(const struct ninja_deps *deps)
{
    return deps->version == 3 ? 2 : 3;
}

static bool add_path(struct ninja_deps *deps, size_t offset, size_t word_count)
{
    const uint32_t id = (uint32_t)deps->nodes.count;
    if (word_count < 2 || words_at(deps, offset)[word_count - 1] != ~id)
        return false;
    const char *path = deps->bytes.items + offset;
    const size_t length = strnlen(path, (word_count - 1) * WORD);
    VECTOR_PUSH(&deps->nodes, (struct ninja_node){(uint32_t)offset, (uint32_t)length, 0});
    map_put(&deps->nodes_by_path, digest_of(path, length, 0), id + 1);
    return true;
}

static bool add_inputs(struct ninja_deps *deps, size_t offset, size_t word_count)
{
    const uint32_t *words = words_at(deps, offset);
    if (word_count < leading_words(deps) || words[0] >= deps->nodes.count)
        return false;
    for (size_t i = leading_words(deps); i < word_count; i++)
        if (words[i] >= deps->nodes.count)
            return false;
    deps->nodes.items[words[0]].record_offset = (uint32_t)offset - WORD;
    return true;
}

/* Returns where the good records end. */
static size_t add_records(struct ninja_deps *deps, size_t offset)
{
    while (deps->bytes.count - offset >= WORD) {
        const uint32_t head = *words_at(deps, offset);
        const size_t size = head & ~DEPS_RECORD_FLAG;
        const size_t payload = offset + WORD;
        if (size > MAX_PAYLOAD_BYTES || size % WORD || size > deps->bytes.count - payload ||
            payload + size > UINT32_MAX)
            break;
        if (!(head & DEPS_RECORD_FLAG ? add_inputs : add_path)(deps, payload, size / WORD))
            break;
        offset = payload + size;
    }
    return offset;
}

static void forget(struct ninja_deps *deps)
{
    deps->generation += deps->bytes.count > 0;
    deps->bytes.count = deps->nodes.count = 0;
    map_clear(&deps->nodes_by_path);
}

static bool read_from_start(struct ninja_deps *deps, const char *path, struct error *err)
{
    bool ok = file_read(path, 0, &deps->bytes, err);
    if (ok && deps->bytes.count >= HEADER_BYTES) {
        deps->version = *words_at(deps, strlen(signature));
        if (slice_starts(buffer_slice(&deps->bytes), signature) &&
            (deps->version == 3 || deps->version == 4)) {
            deps->bytes.count = add_records(deps, HEADER_BYTES);
            return true;
        }
        ok = error_set(err, ERROR_BAD_INPUT, "'%s' is not a ninja deps file of version 3 or 4", path);
    }
    deps->bytes.count = 0;
    return ok;
}

static bool read_appended(struct ninja_deps *deps, const char *path, struct error *err)
{
    const size_t known = deps->bytes.count;
    const size_t overlap = known < OVERLAP_BYTES ? known : OVERLAP_BYTES;
    struct buffer tail = {0};
    const bool ok = file_read(path, (int64_t)(known - overlap), &tail, err);
    if (ok && tail.count >= overlap &&
        memcmp(tail.items, deps->bytes.items + known - overlap, overlap) == 0) {
        buffer_add(&deps->bytes, tail.items + overlap, tail.count - overlap);
        deps->bytes.count = add_records(deps, known);
    } else if (ok) {
        forget(deps);
    }
    free(tail.items);
    return ok;
}

bool ninja_deps_update(struct ninja_deps *deps, const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        if (errno != ENOENT && errno != ENOTDIR)
            return error_system(err, "cannot read '%s'", path);
        forget(deps);
        return true;
    }
    if (status.st_ino != deps->inode)
        forget(deps);
    const bool ok = (!deps->bytes.count || read_appended(deps, path, err)) &&
                    (deps->bytes.count || read_from_start(deps, path, err));
    deps->inode = status.st_ino;
    return ok || err->code == ERROR_MISSING; /* Ninja unlinks the file just before it replaces it. */
}

bool ninja_deps_find(const struct ninja_deps *deps, const char *output, struct ninja_record *record)
{
    const uint32_t found = map_get(&deps->nodes_by_path, digest_text(output));
    if (!found || !deps->nodes.items[found - 1].record_offset)
        return false;
    const uint32_t *head = words_at(deps, deps->nodes.items[found - 1].record_offset);
    const uint32_t *words = head + 1;
    const uint64_t mtime_ns =
        deps->version == 3 ? words[1] * UINT64_C(1000000000) : (uint64_t)words[2] << 32 | words[1];
    *record = (struct ninja_record){(int64_t)(mtime_ns & INT64_MAX), words + leading_words(deps),
                                    (*head & ~DEPS_RECORD_FLAG) / WORD - leading_words(deps)};
    return true;
}

struct slice ninja_deps_path(const struct ninja_deps *deps, uint32_t node)
{
    const struct ninja_node *entry = &deps->nodes.items[node];
    return (struct slice){deps->bytes.items + entry->path_offset, entry->path_length};
}

void ninja_deps_release(struct ninja_deps *deps)
{
    free(deps->bytes.items);
    free(deps->nodes.items);
    map_release(&deps->nodes_by_path);
    *deps = (struct ninja_deps){0};
}
