#include "formats/trace/input.h"

#include <errno.h>
#include <unistd.h>
#include <zstd.h>

enum { COMPRESSED_BYTES = 64 << 10 };

struct decompressor {
    ZSTD_DCtx *context;
    ZSTD_inBuffer pending;
    bool is_in_frame;
    char bytes[COMPRESSED_BYTES];
};

static bool read_plain(int fd, char *bytes, size_t size, size_t *count, struct error *err)
{
    ssize_t got = 0;
    while ((got = read(fd, bytes, size)) < 0)
        if (errno != EINTR)
            return error_system(err, "cannot read the trace");
    *count = (size_t)got;
    return true;
}

static bool read_compressed(struct trace_input *input, ZSTD_outBuffer *out, struct error *err)
{
    struct decompressor *from = input->decompressor;
    for (;;) {
        /* Inside a frame, zstd may still hold output when all input is taken. */
        if (from->is_in_frame || from->pending.pos < from->pending.size) {
            const size_t left = ZSTD_decompressStream(from->context, out, &from->pending);
            if (ZSTD_isError(left))
                return error_set(err, ERROR_BAD_INPUT, "cannot decompress the trace: %s",
                                 ZSTD_getErrorName(left));
            from->is_in_frame = left != 0;
        }
        if (out->pos)
            return true;
        if (from->pending.pos < from->pending.size)
            continue;
        from->pending.pos = 0;
        if (!read_plain(input->fd, from->bytes, sizeof from->bytes, &from->pending.size, err))
            return false;
        if (!from->pending.size)
            return !from->is_in_frame || error_set(err, ERROR_BAD_INPUT, "the compressed trace is cut short");
    }
}

static struct decompressor *start_decompressor(const char *head, size_t length)
{
    struct decompressor *decompressor = memory_zeroed(1, sizeof *decompressor);
    decompressor->context = memory_checked(ZSTD_createDCtx());
    decompressor->pending = (ZSTD_inBuffer){memcpy(decompressor->bytes, head, length), length, 0};
    return decompressor;
}

bool trace_input_read(struct trace_input *input, char *bytes, size_t size, size_t *count, struct error *err)
{
    static const char magic[] = "\x28\xb5\x2f\xfd";
    if (!input->decompressor) {
        const bool is_first = !input->has_begun;
        input->has_begun = true;
        if (!read_plain(input->fd, bytes, is_first && size > COMPRESSED_BYTES ? COMPRESSED_BYTES : size,
                        count, err))
            return false;
        if (!is_first || !slice_starts((struct slice){bytes, *count}, magic))
            return true;
        input->decompressor = start_decompressor(bytes, *count);
    }
    ZSTD_outBuffer out = {bytes, size, 0};
    const bool ok = read_compressed(input, &out, err);
    *count = out.pos;
    return ok;
}

void trace_input_release(struct trace_input *input)
{
    if (input->decompressor)
        ZSTD_freeDCtx(input->decompressor->context);
    free(input->decompressor);
}
