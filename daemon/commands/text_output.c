#include "commands/text_output.h"

#include "buildtally/file.h"

#include <fcntl.h>
#include <unistd.h>

struct filter {
    int file;
    struct user_home home;
    struct buffer pending; /* It may end in the middle of a path. */
};

static bool write_pending(struct filter *filter)
{
    struct arena arena = {0};
    const char *text = privacy_hide_home(buffer_text(&filter->pending), filter->home, &arena);
    const bool ok = file_write_all(filter->file, text, strlen(text));
    filter->pending.count = 0;
    arena_release(&arena);
    return ok;
}

/* In every format that is written, a quote or a newline ends a path. */
static ssize_t write_filtered(void *cookie, const char *bytes, size_t length)
{
    struct filter *filter = cookie;
    size_t whole = length;
    while (whole && bytes[whole - 1] != '"' && bytes[whole - 1] != '\n')
        whole--;
    buffer_add(&filter->pending, bytes, whole);
    const bool ok = !whole || write_pending(filter);
    buffer_add(&filter->pending, bytes + whole, length - whole);
    return ok ? (ssize_t)length : 0;
}

static int close_filtered(void *cookie)
{
    struct filter *filter = cookie;
    const bool is_written = write_pending(filter);
    const bool ok = close(filter->file) == 0 && is_written;
    free(filter->pending.items);
    free(filter);
    return ok ? 0 : EOF;
}

FILE *text_output_open(const char *path, struct user_home home)
{
    const int file = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (file < 0)
        return NULL;
    struct filter *filter = memory_zeroed(1, sizeof *filter);
    *filter = (struct filter){.file = file, .home = home};
    return memory_checked(
        fopencookie(filter, "w", (cookie_io_functions_t){.write = write_filtered, .close = close_filtered}));
}
