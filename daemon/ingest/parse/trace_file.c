#include "ingest/parse/trace_file.h"

#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "formats/stat_report.h"

#include <unistd.h>

enum { LARGE_TRACE_BYTES = 16 << 20 };

static enum trace_content parse(struct trace_file *file, const char *full_path)
{
    struct stat status;
    const int fd = file_open(full_path, &status, &file->problem);
    if (fd < 0) {
        const bool looks_like_trace = text_ends(file->path, ".json") || text_ends(file->path, ".time-trace");
        return file->problem.code != ERROR_MISSING && looks_like_trace ? CONTENT_DAMAGED : CONTENT_NONE;
    }
    const bool ok = trace_read(&file->parsed.trace, fd, &file->problem);
    file->is_stat_report = !ok && file->problem.code == ERROR_NOT_TRACE && stat_report_recognise(fd);
    (void)close(fd);
    if (!ok && file->problem.code == ERROR_NOT_TRACE)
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
    const char *full_path = path_join(&file->arena, directory, path);
    struct stat status = {0};
    file->path = path;
    file->is_stat_report = false;
    file->signature = file_signature(full_path, &status);
    file->written_ns = file_mtime_ns(&status);
    file->is_large = status.st_size > LARGE_TRACE_BYTES;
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
