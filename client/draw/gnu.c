/* Findings as a compiler prints them, for an editor's error list. */
#include "draw/draw.h"
#include "draw/visible.h"

#include <inttypes.h>

void draw_gnu(const struct canvas *canvas, const struct reply *reply)
{
    for (size_t i = 0; i < reply->findings.count; i++) {
        const struct finding *finding = &reply->findings.items[i];
        struct arena arena = {0};
        if (finding->file)
            canvas_format(canvas, "%s:%" PRId64, visible_line(&arena, finding->file),
                          max_i64(finding->line, 1));
        else
            canvas_put(canvas, "buildtally");
        canvas_format(canvas, ": %s: %s [%s]\n", finding_level_names[finding->level],
                      visible_line(&arena, finding->message), visible_line(&arena, finding->rule));
        arena_release(&arena);
    }
}
