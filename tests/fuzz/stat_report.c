#include "fuzz.h"

#include "formats/stat_report.h"

static void add_line(void *context, const struct stat_report *report, const struct stat_line *line)
{
    require(line->cpu_us >= 0 && line->peak_bytes >= 0 && report->lines > 0);
    *(uint64_t *)context = digest_text(line->output).low + *(uint64_t *)context * 3 + (uint64_t)line->cpu_us;
}

/* Reading a file as it grows visits the same lines as reading it once. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct error err = {0};
    const int fd = fuzz_file(data, size / 2);
    struct stat_report growing = {.path = arena_format(&arena, "/proc/self/fd/%d", fd)};
    struct stat_report whole = growing;
    uint64_t of_growing = 0;
    uint64_t of_whole = 0;
    stat_report_recognise(fd);
    stat_report_read(&growing, add_line, &of_growing, &err);
    require(lseek(fd, 0, SEEK_END) >= 0 && file_write_all(fd, data + size / 2, size - size / 2));
    stat_report_read(&growing, add_line, &of_growing, &err);
    stat_report_read(&whole, add_line, &of_whole, &err);
    require(of_growing == of_whole && growing.lines == whole.lines && close(fd) == 0);
    arena_release(&arena);
    return 0;
}
