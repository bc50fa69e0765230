#include "buildtally/shared_table.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define TABLE_NAME "buildtally-table"

int shared_table_create(void)
{
    const int table = memfd_create(TABLE_NAME, MFD_CLOEXEC);
    if (table < 0 || fcntl(table, F_SETFL, O_APPEND) == 0)
        return table;
    (void)close(table);
    return -1;
}

int shared_table_open(const char *path)
{
    /* By now the process number may be another's, and the descriptor any file. */
    char target[64] = "";
    if (!path || readlink(path, target, sizeof target - 1) < 0 || !text_starts(target, "/memfd:" TABLE_NAME))
        return -1;
    return open(path, O_RDWR | O_APPEND | O_CLOEXEC);
}

const char *shared_table_path(int table, struct arena *arena)
{
    return arena_format(arena, "/proc/%d/fd/%d", getpid(), table);
}

bool shared_table_add(int table, const char *key, const char *value)
{
    const struct iovec entry[] = {{(void *)key, strlen(key) + 1}, {(void *)value, strlen(value) + 1}};
    return writev(table, entry, COUNT_OF(entry)) == (ssize_t)(entry[0].iov_len + entry[1].iov_len);
}

static struct slice read_entries(int table, struct arena *arena)
{
    struct stat status;
    const size_t size = fstat(table, &status) == 0 ? (size_t)status.st_size : 0;
    char *bytes = arena_alloc(arena, size + 1, 1);
    return (struct slice){bytes, (size_t)max_i64(pread(table, bytes, size, 0), 0)};
}

struct strings shared_table_values(int table, const char *key, struct arena *arena)
{
    const struct slice entries = read_entries(table, arena);
    struct strings values = {0};
    for (size_t at = 0; at < entries.length;) {
        const char *name = entries.bytes + at;
        const size_t value_at = at + strlen(name) + 1;
        at = value_at < entries.length ? value_at + strlen(entries.bytes + value_at) + 1 : SIZE_MAX;
        /* The last entry may be half written. */
        if (at <= entries.length && text_same(name, key))
            VECTOR_PUSH(&values, entries.bytes + value_at);
    }
    VECTOR_PUSH(&values, NULL);
    values.count--;
    arena_adopt(arena, (void *)values.items);
    return values;
}

const char *shared_table_get(int table, const char *key, struct arena *arena)
{
    return shared_table_values(table, key, arena).items[0];
}
