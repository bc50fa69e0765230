/* Paths as text, and whole files. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

#include <sys/stat.h>

/* True for `/a` and for Windows' `C:/a`. */
bool path_is_absolute(const char *path);
/* `name` when that is absolute, else `directory/name`. */
const char *path_join(struct arena *arena, const char *directory, const char *name);
/* Removes `.`, `..` and repeated slashes as text, which is only right where no symbolic link is crossed. */
const char *path_tidy(struct arena *arena, const char *path);
/* The same, without any leading `../`. This is the part that is known of a path relative to an unknown
 * directory. */
const char *path_sure_end(struct arena *arena, const char *path);
/* With slashes for Windows' backslashes. */
char *path_with_slashes(struct arena *arena, const char *path);
/* Resolves symbolic links as far as the absolute `path` exists, and tidies the rest. */
const char *path_resolve(struct arena *arena, const char *path);
const char *path_parent(struct arena *arena, const char *path);
const char *path_base(const char *path);
/* `path` without its last extension. */
struct slice path_stem(const char *path);
/* The part of `path` below `directory`: "" for the directory itself, NULL when it lies outside. */
const char *path_below(const char *directory, const char *path);
/* The deepest directory that holds both absolute paths, or is one of them. */
const char *path_common(struct arena *arena, const char *a, const char *b);
/* The relative path from one absolute directory to an absolute path, with `..` where needed. */
const char *path_relative(struct arena *arena, const char *from, const char *to);

bool file_exists(const char *path);
bool file_is_directory(const char *path);
/* Whether it is on a file system that only this machine can change. An unknown kind does not count as one. */
bool file_is_local(const char *path);
int64_t file_mtime_ns(const struct stat *status);
/* Changes whenever the file does, as far as its status can tell; 0 when there is no such file. */
int64_t file_signature(const char *path, struct stat *status);
/* Opens a regular file for reading; a FIFO or device is refused without blocking. Returns -1 on failure. */
int file_open(const char *path, struct stat *status, struct error *err);
/* Appends the bytes from `offset` on. Fails with ERROR_MISSING where there is no such file. */
bool file_read(const char *path, int64_t offset, struct buffer *out, struct error *err);
/* Appends a regular file whose signature has just been taken. False if it cannot be read or has changed. */
bool file_read_unchanged(const char *path, int64_t signature, struct buffer *out);
bool file_write_all(int fd, const void *bytes, size_t length);
/* Replaces `path` in one step, so that a reader or a crash never sees half of it. */
bool file_replace(const char *path, struct slice contents, struct error *err);
/* Makes `path` and its parents, private to the user. */
bool file_make_directories(const char *path, struct error *err);
