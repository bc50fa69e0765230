#include "screen.h"

#include "buildtally/file.h"
#include "draw/draw.h"

#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

/* The alternate screen, no cursor and no wrapping; and the way back. */
#define TAKE_SCREEN "\033[?1049h\033[?25l\033[?7l"
#define RETURN_SCREEN "\033[0m\033[?7h\033[?25h\033[?1049l"
#define CURSOR_HOME "\033[H"
#define ERASE_LINE "\033[2K"

enum { USUAL_HEIGHT = 24 };

struct screen {
    sigset_t old_mask;
    int signals;
    int keys; /* -1 where stdin is no terminal. */
    struct termios old_modes;
    int fatal_signal;
};

/* Failures to write stay in stdout for main() to report. */
static void send(const char *sequence)
{
    (void)fputs(sequence, stdout);
    (void)fflush(stdout);
}

static void take(struct screen *screen)
{
    screen->keys = tcgetattr(STDIN_FILENO, &screen->old_modes) == 0 ? STDIN_FILENO : -1;
    struct termios modes = screen->old_modes;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    modes.c_cc[VMIN] = 1;
    if (screen->keys >= 0 && tcsetattr(screen->keys, TCSANOW, &modes) != 0)
        screen->keys = -1;
    send(TAKE_SCREEN);
}

static void give_back(const struct screen *screen)
{
    send(RETURN_SCREEN);
    if (screen->keys >= 0)
        (void)tcsetattr(screen->keys, TCSAFLUSH,
                        &screen->old_modes); /* It fails once the terminal is gone. */
}

struct screen *screen_open(struct error *err)
{
    static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH};
    sigset_t mask;
    sigemptyset(&mask);
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaddset(&mask, handled[i]);
    const int signals = signalfd(-1, &mask, SFD_CLOEXEC);
    if (signals < 0) {
        error_system(err, "cannot listen for signals");
        return NULL;
    }
    struct screen *screen = memory_zeroed(1, sizeof *screen);
    screen->signals = signals;
    sigprocmask(SIG_BLOCK, &mask, &screen->old_mask);
    take(screen);
    return screen;
}

void screen_close(struct screen *screen)
{
    if (!screen)
        return;
    give_back(screen);
    (void)close(screen->signals);
    if (screen->fatal_signal)
        (void)raise(screen->fatal_signal);
    sigprocmask(SIG_SETMASK, &screen->old_mask, NULL);
    free(screen);
}

static void suspend(struct screen *screen)
{
    sigset_t mask;
    give_back(screen);
    (void)raise(SIGTSTP);
    sigprocmask(SIG_SETMASK, &screen->old_mask, &mask); /* The program stops here until it is continued. */
    sigprocmask(SIG_SETMASK, &mask, NULL);
    take(screen);
}

static enum screen_event read_signal(struct screen *screen)
{
    struct signalfd_siginfo signal = {0};
    if (read(screen->signals, &signal, sizeof signal) != sizeof signal || signal.ssi_signo == SIGINT)
        return SCREEN_QUIT;
    if (signal.ssi_signo == SIGTSTP)
        suspend(screen);
    else if (signal.ssi_signo != SIGWINCH)
        screen->fatal_signal = (int)signal.ssi_signo;
    return screen->fatal_signal ? SCREEN_QUIT : SCREEN_STALE;
}

static enum screen_event read_key(const struct screen *screen)
{
    char key = 0;
    return read(screen->keys, &key, 1) != 1 || key == 'q' ? SCREEN_QUIT : SCREEN_STALE;
}

bool screen_wait(struct screen *screen, int descriptor, enum screen_event *event, struct error *err)
{
    struct pollfd watched[] = {
        {screen->signals, POLLIN, 0}, {screen->keys, POLLIN, 0}, {descriptor, POLLIN, 0}};
    if (poll(watched, COUNT_OF(watched), -1) < 0)
        return error_system(err, "cannot wait for the daemon");
    *event = watched[0].revents   ? read_signal(screen)
             : watched[1].revents ? read_key(screen)
                                  : SCREEN_READABLE;
    return true;
}

/* The lines of the reply, with at most `rows` rows in each table. Free the result. */
static char *render(const struct reply *reply, size_t rows)
{
    struct reply cut = {0};
    for (size_t i = 0; i < reply->blocks.count; i++) {
        struct block block = reply->blocks.items[i];
        if (block.table && table_row_count(block.table) > rows) {
            block.table =
                memcpy(arena_alloc(&cut.arena, 1, sizeof *block.table), block.table, sizeof *block.table);
            block.table->cells.count = rows * block.table->column_count;
            block.table->footer_count = 0;
        }
        VECTOR_PUSH(&cut.blocks, block);
    }
    char *text = NULL;
    size_t length = 0;
    struct canvas canvas = canvas_of(stdout);
    canvas.stream = memory_checked(open_memstream(&text, &length));
    draw_text(&canvas, &cut);
    draw_remarks(&canvas, &cut);
    canvas_put(&canvas, "\n");
    canvas_put_styled(&canvas, STYLE_DIM, "q quits");
    (void)fclose(canvas.stream); /* Only memory can run out, and then there is no text. */
    free(cut.blocks.items);
    arena_release(&cut.arena);
    return memory_checked(text);
}

static size_t count_lines(const char *text)
{
    size_t count = 1;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

bool screen_draw(const struct reply *reply, struct error *err)
{
    struct winsize size = {0};
    const size_t height =
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row ? size.ws_row : USUAL_HEIGHT;
    char *text = render(reply, height);
    for (size_t rows = height - 1; rows > 0 && count_lines(text) > height; rows--) {
        free(text);
        text = render(reply, rows);
    }
    char *rest = text;
    struct buffer frame = {0};
    buffer_add_text(&frame, CURSOR_HOME);
    for (size_t i = 0; i < height; i++) {
        const char *line = text_next_line(&rest);
        buffer_format(&frame, "%s" ERASE_LINE "%s", i ? "\n" : "", line ? line : "");
    }
    /* In one piece, so that the terminal does not show half of each frame. */
    const bool ok = file_write_all(STDOUT_FILENO, frame.items, frame.count) ||
                    error_system(err, "cannot write to stdout");
    free(frame.items);
    free(text);
    return ok;
}
