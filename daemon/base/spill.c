#include "base/spill.h"

#include "buildtally/file.h"

#include <errno.h>
#include <sys/mman.h>

enum { MOST_BYTES_IN_MEMORY = 16 << 20 };

static void flush(struct spill *spill)
{
    if (!spill->file && !spill->failure)
        spill->file = tmpfile();
    if (!spill->failure &&
        (!spill->file || !file_write_all(fileno(spill->file), spill->recent.items, spill->recent.count)))
        spill->failure = errno;
    spill->spilled += spill->recent.count;
    spill->recent.count = 0;
}

size_t spill_add(struct spill *spill, struct slice text)
{
    if (spill->recent.count > MOST_BYTES_IN_MEMORY)
        flush(spill);
    const size_t offset = spill->spilled + spill->recent.count;
    buffer_add(&spill->recent, text.bytes, text.length);
    VECTOR_PUSH(&spill->recent, '\0');
    return offset;
}

bool spill_finish(struct spill *spill, struct error *err)
{
    if (!spill->spilled) {
        spill->bytes = spill->recent.items;
        return true;
    }
    flush(spill);
    errno = spill->failure;
    const void *mapped = spill->failure
                             ? MAP_FAILED
                             : mmap(NULL, spill->spilled, PROT_READ, MAP_SHARED, fileno(spill->file), 0);
    spill->bytes = mapped == MAP_FAILED ? NULL : mapped;
    return spill->bytes || error_system(err, "cannot keep its names in a temporary file");
}

void spill_rest(const struct spill *spill)
{
    if (spill->spilled && spill->bytes)
        (void)madvise((void *)spill->bytes, spill->spilled, MADV_DONTNEED); /* A failure is harmless. */
}

void spill_clear(struct spill *spill)
{
    if (spill->spilled && spill->bytes)
        (void)munmap((void *)spill->bytes, spill->spilled);
    if (spill->file)
        (void)fclose(spill->file);
    *spill = (struct spill){.recent = {spill->recent.items, 0, spill->recent.capacity}};
}

void spill_release(struct spill *spill)
{
    spill_clear(spill);
    free(spill->recent.items);
    *spill = (struct spill){0};
}
