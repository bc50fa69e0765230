#include "ingest/parse/trace_file.h"

#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "formats/stat_report.h"

#include <unistd.h>

enum { LARGE_TRACE_BYTES = 16 << 20 };

static bool looks_like_trace(const char *path)
{
    return text_ends_any(path, ANY_OF(".json", LINK_TRACE_EXTENSION));
}

const char *trace_file_name(const char *path, struct arena *arena)
{
    return arena_copy(arena, path, text_ends(path, ".json.zst") ? path_stem(path).length : strlen(path));
}

/* Of X.json and X.json.zst, the one that was written last. Sets the file's signature. */
static const char *choose_file(struct trace_file *file, const char *plain, struct stat *status)
{
    file->signature = file_signature(plain, status);
    if (!text_ends(plain, ".json"))
        return plain;
    struct stat other;
    const char *compressed = arena_format(&file->arena, "%s.zst", plain);
    const int64_t signature = file_signature(compressed, &other);
    if (!signature || (file->signature && file_mtime_ns(status) >= file_mtime_ns(&other)))
        return plain;
    file->signature = signature;
    *status = other;
    return compressed;
}

static enum trace_content parse(struct trace_file *file, const char *full_path)
{
    struct stat status;
    const int fd = file_open(full_path, &status, &file->problem);
    if (fd < 0)
        return file->problem.code != ERROR_MISSING && looks_like_trace(file->path) ? CONTENT_DAMAGED
                                                                                   : CONTENT_NONE;
    const bool ok = trace_read(&file->parsed.trace, fd, &file->problem);
    const int64_t bytes_read = file->parsed.trace.bytes_read;
    file->is_large = bytes_read > LARGE_TRACE_BYTES;
    file->is_stat_report = !ok && file->problem.code == ERROR_NOT_TRACE && stat_report_recognise(fd);
    (void)close(fd);
    /* An archive that is still being written cannot be decompressed either. */
    const bool is_other_archive =
        !bytes_read && file->problem.code == ERROR_BAD_INPUT && !looks_like_trace(file->path);
    if (!ok && (file->problem.code == ERROR_NOT_TRACE || is_other_archive))
        return CONTENT_NONE;
    const char *name = file->name ? file->name : file->path;
    if (build_tree_is_probe(name))
        return CONTENT_PROBE;
    if (!ok)
        return CONTENT_DAMAGED;
    parsed_trace_classify(&file->parsed, name);
    return file->parsed.content;
}

bool trace_file_read(struct trace_file *file, const char *directory, const char *path,
                     int64_t known_signature)
{
    arena_release(&file->arena);
    struct stat status = {0};
    const char *full_path = choose_file(file, path_join(&file->arena, directory, path), &status);
    file->path = path;
    file->is_stat_report = false;
    file->written_ns = file_mtime_ns(&status);
    file->is_large = false;
    if (file->signature && file->signature == known_signature)
        return false;
    file->content = file->signature && !S_ISDIR(status.st_mode) ? parse(file, full_path) : CONTENT_NONE;
    return true;
}

void trace_file_release(struct trace_file *file)
{
    parsed_trace_release(&file->parsed);
    arena_release(&file->arena);
}
