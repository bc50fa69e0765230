#include "fuzz.h"

#include "buildtally/reply.h"
#include "buildtally/request.h"

/* Whatever is decoded can be encoded, and that decoded again. */

static void check_request(const char *line, struct arena *arena)
{
    struct request request = {0};
    struct error err = {0};
    if (!request_decode(&request, line, arena, &err))
        return;
    struct buffer again = {0};
    request_encode(&request, &again);
    require(request_decode(&request, buffer_text(&again), arena, &err));
    free(again.items);
}

static bool decode_reply(const char *line, struct buffer *again)
{
    enum message_kind kind = MESSAGE_PROGRESS;
    struct reply reply = {0};
    struct progress progress = {0};
    struct error err = {0};
    const bool is_reply = reply_decode(line, &kind, &reply, &progress, &err) && kind != MESSAGE_PROGRESS;
    if (is_reply && again)
        reply_encode(&reply, again);
    reply_release(&reply);
    return is_reply;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct buffer again = {0};
    const char *line = fuzz_text(&arena, data, size);
    check_request(line, &arena);
    if (decode_reply(line, &again))
        require(decode_reply(buffer_text(&again), NULL));
    free(again.items);
    arena_release(&arena);
    return 0;
}
