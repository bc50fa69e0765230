#include "commands/views/report_flames.h"

#include "buildtally/spelling.h"
#include "commands/views/flame.h"
#include "commands/views/report_blocks.h"

/* In each graph. A larger tree falls out of the processor's cache, which only a large build notices. */
enum { SMALL_BUILD_FRAMES = 40000, LARGE_BUILD_FRAMES = 12000 };

/* Five numbers for each frame. */
static void add_frames(struct blocks *blocks, const struct flame *flame, struct arena *arena)
{
    for (size_t i = 0; i < flame->frame_count; i++) {
        const struct flame_frame *frame = &flame->frames[i];
        const int64_t numbers[] = {frame->depth, frame->kind, frame->name, frame->total_us, frame->self_us};
        for (size_t n = 0; n < COUNT_OF(numbers); n++)
            blocks_add_integer(blocks, i || n ? "," : "[", numbers[n]);
    }
    const char *root = flame->is_bottom_up ? "bottom-up" : flame_root_names[flame->root];
    blocks_finish(blocks, "]", arena_format(arena, "flame-%s", root));
}

bool report_add_flames(struct query *query, struct selection *selection, void *context)
{
    struct blocks *blocks = context;
    struct flame flames[] = {{.root = ROOT_PHASE, .is_condensed = true, .keeps_includers = true},
                             {.root = ROOT_HEADER, .is_condensed = true, .keeps_includers = true},
                             {.root = ROOT_DIRECTORY},
                             {.root = ROOT_NAMESPACE, .is_condensed = true, .keeps_includers = true},
                             {.root = ROOT_PHASE, .is_bottom_up = true, .is_condensed = true}};
    const int64_t frames =
        selection_size(selection) <= SMALL_BUILD_UNITS ? SMALL_BUILD_FRAMES : LARGE_BUILD_FRAMES;
    struct strings names;
    /* Whole names, since the page finds a frame's figures by its name. */
    if (!flames_make(query, selection, flames, COUNT_OF(flames), (struct flame_limits){frames, INT32_MAX},
                     &names))
        return false;
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = spelling_of(names.items[i], query->arena);
    blocks_add_texts(blocks, "", names.items, names.count);
    blocks_finish(blocks, "", "flame-names");
    for (size_t i = 0; i < COUNT_OF(flames); i++)
        add_frames(blocks, &flames[i], query->arena);
    return true;
}
