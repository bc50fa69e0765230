#include "draw/progress.h"

#include "buildtally/format.h"
#include "draw/visible.h"

enum { BAR_WIDTH = 20 };

static void put_bar(const struct canvas *canvas, struct progress progress, struct arena *arena)
{
    const char *bar = canvas_bar(canvas, percent_of(progress.done, progress.total) / 100, BAR_WIDTH, arena);
    canvas_put(canvas, " [");
    canvas_put_styled(canvas, STYLE_ACCENT, bar);
    canvas_repeat(canvas, " ", BAR_WIDTH - visible_width(slice_of(bar)));
    canvas_put(canvas, "]");
}

void progress_draw(const struct canvas *canvas, const char *activity, struct progress progress)
{
    struct arena arena = {0};
    const char *text = arena_format(&arena, "%s %s of %s", activity, format_count(progress.done).text,
                                    format_count(progress.total).text);
    /* A line that reached the edge would wrap, and could not be erased. */
    canvas_format(canvas, "\r%.*s", (int)canvas->width - 1, text);
    if (strlen(text) + strlen(" []") + BAR_WIDTH < canvas->width)
        put_bar(canvas, progress, &arena);
    canvas_put(canvas, "\033[K");
    (void)fflush(canvas->stream);
    arena_release(&arena);
}

void progress_erase(const struct canvas *canvas)
{
    canvas_put(canvas, "\r\033[K");
    (void)fflush(canvas->stream);
}
