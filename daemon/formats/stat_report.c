#include "formats/stat_report.h"

#include "buildtally/file.h"
#include "buildtally/format.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

/* Twelve days, or a petabyte; sums of millions of them fit 64 bits. */
#define LARGEST_FIGURE (INT64_C(1) << 40)

/* Unquotes the field at `*rest` in place, and moves past its comma. NULL if it is not quoted. */
static const char *take_quoted(char **rest)
{
    char *const field = *rest;
    char *out = field;
    if (*field != '"')
        return NULL;
    char *at = field + 1;
    for (; *at && *at != '"'; at++) {
        at += *at == '\\' && at[1];
        *out++ = *at;
    }
    if (!text_starts(at, "\","))
        return NULL;
    *out = '\0';
    *rest = at + 2;
    return field;
}

static bool take_figure(char **rest, int64_t *figure)
{
    return *rest && parse_count(strsep(rest, ","), figure) && *figure < LARGEST_FIGURE;
}

bool stat_line_parse(char *text, struct stat_line *line)
{
    int64_t user_us = 0;
    int64_t peak_kib = 0;
    const bool ok = (line->tool = take_quoted(&text)) && (line->output = take_quoted(&text)) &&
                    take_figure(&text, &line->cpu_us) && take_figure(&text, &user_us) &&
                    take_figure(&text, &peak_kib) && !text;
    line->peak_bytes = ok ? peak_kib * 1024 : 0;
    return ok;
}

static char *without_bom(char *text)
{
    return text + (text_skip_bom(text) - text);
}

bool stat_report_recognise(int fd)
{
    char start[PATH_MAX] = "";
    char *rest = start;
    struct stat_line line;
    return pread(fd, start, sizeof start - 1, 0) > 0 && *start &&
           stat_line_parse(without_bom(text_next_line(&rest)), &line);
}

bool stat_report_has_changed(const struct stat_report *report)
{
    struct stat status;
    return file_signature(report->path, &status) != report->signature;
}

/* Reads from the last line that was read, or from the start if that has changed. Sets `start` to where the
 * new lines begin.
 */
static bool read_new_text(struct stat_report *report, struct buffer *text, size_t *start, struct error *err)
{
    *start = (size_t)report->last_length;
    if (!file_read(report->path, report->offset - report->last_length, text, err))
        return false;
    if (!*start ||
        (text->count >= *start && (int64_t)digest_of(text->items, *start, 0).low == report->last_hash))
        return true;
    report->offset = report->lines = report->last_length = 0;
    *start = text->count = 0;
    return file_read(report->path, 0, text, err);
}

static bool visit_lines(struct stat_report *report, char *text, size_t length, stat_line_visitor visit,
                        void *context, struct error *err)
{
    bool ok = true;
    const char *const end = text + length;
    for (char *newline = NULL; (newline = memchr(text, '\n', (size_t)(end - text))); text = newline + 1) {
        report->last_length = newline + 1 - text;
        report->last_hash = (int64_t)digest_of(text, (size_t)report->last_length, 0).low;
        report->offset += report->last_length;
        report->lines++;
        struct stat_line line;
        char *whole = text_next_line(&text);
        if (whole && stat_line_parse(without_bom(whole), &line))
            visit(context, report, &line);
        else if (ok && (!whole || *whole))
            ok = error_set(err, ERROR_BAD_INPUT,
                           "%s:%" PRId64 ": this is not \"TOOL\",\"OUTPUT\",CPU,USER,MEMORY, as "
                           "-fproc-stat-report writes",
                           report->path, report->lines);
    }
    return ok;
}

bool stat_report_read(struct stat_report *report, stat_line_visitor visit, void *context, struct error *err)
{
    struct stat status = {0};
    struct buffer text = {0};
    size_t start = 0;
    /* The signature is taken before reading, so that no line is missed, and the time after, so that it covers
     * all. */
    report->signature = file_signature(report->path, &status);
    bool ok = read_new_text(report, &text, &start, err);
    (void)file_signature(report->path, &status);
    report->written_ns = file_mtime_ns(&status);
    ok = ok && visit_lines(report, buffer_text(&text) + start, text.count - start, visit, context, err);
    free(text.items);
    return ok;
}
