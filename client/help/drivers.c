/* The two commands that need no daemon. */
#include "driver.h"
#include "help/help.h"

bool drive_help(const struct request *request, int *exit_status, struct error *err)
{
    const struct canvas canvas = canvas_of(stdout);
    struct request topic = {0};
    *exit_status = 0;
    if (!request->argument_count)
        help_overview(&canvas);
    else if (request_set_command(&topic, request->arguments[0], err))
        help_command(&canvas, &commands[topic.command]);
    else
        return false;
    return true;
}

bool drive_completions(const struct request *request, int *exit_status, struct error *err)
{
    static const struct {
        const char *name;
        void (*write)(const struct canvas *canvas);
    } writers[] = {
        {"bash", complete_bash}, {"zsh", complete_zsh}, {"fish", complete_fish}, {"man", help_man_page}};
    const struct canvas canvas = {.stream = stdout};
    *exit_status = 0;
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        if (text_same(request->arguments[0], writers[i].name)) {
            writers[i].write(&canvas);
            return true;
        }
    }
    return error_set(err, ERROR_USAGE, "there are no completions for '%s'", request->arguments[0]);
}
