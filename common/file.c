#include "buildtally/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { WHOLE_FILE_MAX_BYTES = 1 << 30 };

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_local(const char *path)
{
    enum {
        ZFS_MAGIC = 0x2FC12FC1,
        JFS_MAGIC = 0x3153464A,
        NTFS3_MAGIC = 0x7366746E,
        EXFAT_MAGIC = 0x2011BAB0
    };
    static const uint32_t bcachefs_magic = 0xCA451A4E;
    const uint32_t kinds[] = {EXT4_SUPER_MAGIC,      XFS_SUPER_MAGIC,  BTRFS_SUPER_MAGIC, TMPFS_MAGIC,
                              OVERLAYFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, RAMFS_MAGIC,       MSDOS_SUPER_MAGIC,
                              ECRYPTFS_SUPER_MAGIC,  SQUASHFS_MAGIC,   ZFS_MAGIC,         JFS_MAGIC,
                              NTFS3_MAGIC,           EXFAT_MAGIC,      bcachefs_magic};
    struct statfs system;
    if (statfs(path, &system) != 0)
        return true; /* A missing file counts as local. */
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if ((uint32_t)system.f_type == kinds[i])
            return true;
    return false;
}

int64_t file_mtime_ns(const struct stat *status)
{
    const int64_t second_ns = 1000000000;
    const int64_t last_second = INT64_MAX / second_ns - 1;
    return max_i64(0, min_i64(status->st_mtim.tv_sec, last_second)) * second_ns + status->st_mtim.tv_nsec;
}

static int64_t signature_of(const struct stat *status)
{
    const uint64_t facts[] = {status->st_ino, status->st_size, file_mtime_ns(status), status->st_ctim.tv_sec,
                              status->st_ctim.tv_nsec};
    uint64_t mixed = 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        mixed = (mixed + facts[i]) * UINT64_C(0x9E3779B97F4A7C15);
    return mixed ? (int64_t)mixed : 1;
}

int64_t file_signature(const char *path, struct stat *status)
{
    return stat(path, status) == 0 ? signature_of(status) : 0;
}

static int refuse_kind(const char *path, struct error *err)
{
    error_set(err, ERROR_BAD_INPUT, "'%s' is not a regular file", path);
    return -1;
}

static int open_regular(const char *path, struct stat *status, struct error *err)
{
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (fd < 0 || fstat(fd, status) != 0)
        error_system(err, "cannot open '%s'", path);
    else if (!S_ISREG(status->st_mode))
        (void)refuse_kind(path, err);
    else
        return fd;
    if (fd >= 0)
        (void)close(fd);
    return -1;
}

int file_open(const char *path, struct stat *status, struct error *err)
{
    /* Even to open a named pipe would release its writer, and leave its real reader waiting. */
    return stat(path, status) == 0 && !S_ISREG(status->st_mode) ? refuse_kind(path, err)
                                                                : open_regular(path, status, err);
}

static bool read_rest(int fd, int64_t offset, int64_t size, struct buffer *out)
{
    VECTOR_RESERVE(out, out->count + (size_t)max_i64(size - offset, 0) + 1);
    while (offset < size) {
        const ssize_t got = pread(fd, out->items + out->count, (size_t)(size - offset), offset);
        if (got <= 0)
            return got == 0;
        out->count += (size_t)got;
        offset += got;
    }
    return true;
}

bool file_read(const char *path, int64_t offset, struct buffer *out, struct error *err)
{
    struct stat status;
    const int fd = file_open(path, &status, err);
    if (fd < 0)
        return false;
    const bool ok =
        status.st_size - offset > WHOLE_FILE_MAX_BYTES
            ? error_set(err, ERROR_BAD_INPUT, "'%s' is larger than the limit of 1 GiB", path)
            : read_rest(fd, offset, status.st_size, out) || error_system(err, "cannot read '%s'", path);
    (void)close(fd);
    return ok;
}

bool file_read_unchanged(const char *path, int64_t signature, struct buffer *out)
{
    struct stat status;
    struct error ignored;
    const int fd = open_regular(path, &status, &ignored);
    if (fd < 0)
        return false;
    const bool ok = signature_of(&status) == signature && read_rest(fd, 0, status.st_size, out) &&
                    fstat(fd, &status) == 0 && signature_of(&status) == signature;
    (void)close(fd);
    return ok;
}

bool file_write_all(int fd, const void *bytes, size_t length)
{
    for (const char *at = bytes; length > 0;) {
        const ssize_t written = write(fd, at, length);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            at += written;
            length -= (size_t)written;
        }
    }
    return true;
}

bool file_replace(const char *path, struct slice contents, struct error *err)
{
    struct arena arena = {0};
    char *draft = arena_format(&arena, "%s.XXXXXX", path);
    const int fd = mkostemp(draft, O_CLOEXEC);
    bool ok = fd >= 0 && file_write_all(fd, contents.bytes, contents.length);
    ok = fd >= 0 && close(fd) == 0 && ok && rename(draft, path) == 0;
    if (!ok) {
        error_system(err, "cannot write '%s'", path);
        (void)unlink(draft);
    }
    arena_release(&arena);
    return ok;
}

bool file_make_directories(const char *path, struct error *err)
{
    struct arena arena = {0};
    char *part = arena_format(&arena, "%s/", path);
    bool ok = true;
    for (char *slash = strchr(part + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        ok = file_is_directory(part) || mkdir(part, S_IRWXU) == 0 ||
             (errno == EEXIST && file_is_directory(part)) ||
             error_system(err, "cannot create the directory '%s'", part);
        *slash = '/';
    }
    arena_release(&arena);
    return ok;
}
