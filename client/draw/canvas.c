#include "draw/canvas.h"

#include "buildtally/format.h"

#include <langinfo.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_WIDTH = 80 };

static size_t terminal_width(int fd)
{
    const char *chosen = getenv("COLUMNS");
    int64_t columns = 0;
    if (chosen && parse_count(chosen, &columns) && columns > 0)
        return (size_t)columns;
    struct winsize size = {0};
    return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_WIDTH;
}

bool canvas_is_capable(FILE *stream)
{
    return isatty(fileno(stream)) && !text_same(getenv("TERM"), "dumb");
}

struct canvas canvas_of(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    return (struct canvas){.stream = stream,
                           .width = isatty(fileno(stream)) ? terminal_width(fileno(stream)) : 0,
                           .colour = canvas_is_capable(stream) && !(no_colour && *no_colour),
                           .unicode = text_same(nl_langinfo(CODESET), "UTF-8")};
}

void canvas_put_slice(const struct canvas *canvas, struct slice text)
{
    (void)fwrite_unlocked(text.bytes, 1, text.length, canvas->stream);
}

void canvas_put(const struct canvas *canvas, const char *text)
{
    canvas_put_slice(canvas, slice_of(text));
}

void canvas_format(const struct canvas *canvas, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(canvas->stream, format, arguments);
    va_end(arguments);
}

void canvas_repeat(const struct canvas *canvas, const char *text, size_t count)
{
    const struct slice piece = slice_of(text);
    for (size_t i = 0; i < count; i++)
        canvas_put_slice(canvas, piece);
}

void canvas_style(const struct canvas *canvas, enum style style)
{
    static const char *const sequences[] = {[STYLE_PLAIN] = "\033[0m",
                                            [STYLE_BOLD] = "\033[1m",
                                            [STYLE_DIM] = "\033[2m",
                                            [STYLE_ACCENT] = "\033[36m"};
    if (canvas->colour)
        canvas_put(canvas, sequences[style]);
}

void canvas_put_styled(const struct canvas *canvas, enum style style, const char *text)
{
    if (style != STYLE_PLAIN)
        canvas_style(canvas, style);
    canvas_put(canvas, text);
    if (style != STYLE_PLAIN)
        canvas_style(canvas, STYLE_PLAIN);
}

const char *canvas_ellipsis(const struct canvas *canvas)
{
    return canvas->unicode ? "…" : "...";
}

const char *canvas_bar(const struct canvas *canvas, double fraction, size_t width, struct arena *arena)
{
    static const char *const blocks[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    const size_t steps_per_column = canvas->unicode ? 8 : 1;
    const double filled = fraction > 1 ? 1 : fraction > 0 ? fraction : 0;
    const size_t half_steps = (size_t)(2 * filled * (double)(width * steps_per_column));
    const size_t steps = (half_steps + 1) / 2;
    struct buffer bar = {0};
    for (size_t i = 0; i < steps / steps_per_column; i++)
        buffer_add_text(&bar, canvas->unicode ? blocks[8] : "#");
    buffer_add_text(&bar, blocks[steps % steps_per_column]);
    return arena_adopt(arena, buffer_text(&bar));
}
