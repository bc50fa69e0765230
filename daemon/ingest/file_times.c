#include "ingest/file_times.h"

#include "buildtally/file.h"
#include "os/parallel.h"

enum { FILES_PER_PIECE = 64 };

struct reading {
    struct file_times *files;
    const struct roots *roots;
};

static void read_piece(void *context, size_t piece)
{
    const struct reading *reading = context;
    struct arena arena = {0};
    const size_t first = piece * FILES_PER_PIECE;
    for (size_t i = first; i < first + FILES_PER_PIECE && i < reading->files->count; i++) {
        struct file_time *file = &reading->files->items[i];
        const char *path = roots_locate(reading->roots, file->key, &arena);
        struct stat status;
        file->written_ns = path && stat(path, &status) == 0 ? max_i64(file_mtime_ns(&status), 1) : 0;
    }
    arena_release(&arena);
}

void file_times_read(struct file_times *files, const struct roots *roots)
{
    parallel_for((files->count + FILES_PER_PIECE - 1) / FILES_PER_PIECE, 2, read_piece,
                 &(struct reading){files, roots});
}
