#include "buildtally/request.h"

#include "buildtally/file.h"
#include "buildtally/format.h"

enum { LONGEST_NAME = 32 };

/* Edits that turn one word into the other; swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t rows = strnlen(a, LONGEST_NAME);
    const size_t columns = strnlen(b, LONGEST_NAME);
    int64_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            int64_t best = (int64_t)(i + j);
            if (i && j)
                best = min_i64(min_i64(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = min_i64(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return (size_t)cost[rows][columns];
}

struct suggestion {
    const char *name;
    size_t distance;
};

static void consider(struct suggestion *best, const char *typed, const char *name)
{
    const size_t distance = strlen(typed) > 2 && text_starts(name, typed) ? 1 : edit_distance(typed, name);
    if (distance <= 1 + strlen(name) / 5 && (!best->name || distance < best->distance))
        *best = (struct suggestion){name, distance};
}

bool request_set_command(struct request *request, const char *name, struct error *err)
{
    struct suggestion best = {0};
    for (enum command_id id = 0; id < COMMAND_COUNT; id++) {
        if (strcmp(name, commands[id].name) == 0) {
            request->command = id;
            return true;
        }
        consider(&best, name, commands[id].name);
    }
    error_set(err, ERROR_USAGE, "unknown command '%s'", name);
    return best.name ? error_hint(err, "did you mean '%s'?", best.name)
                     : error_hint(err, "'buildtally help' lists the commands");
}

bool request_find_option(const struct request *request, const char *name, enum option_id *id,
                         struct error *err)
{
    struct suggestion best = {0};
    for (*id = 0; *id < OPTION_COUNT; (*id)++) {
        if (strcmp(name, options[*id].name) == 0 || (name[0] && name[0] == options[*id].letter && !name[1]))
            return true;
        consider(&best, name, options[*id].name);
    }
    error_set(err, ERROR_USAGE, "unknown option '%s%s'", strlen(name) == 1 ? "-" : "--", name);
    return best.name
               ? error_hint(err, "did you mean '--%s'?", best.name)
               : error_hint(err, "'buildtally help %s' lists the options", commands[request->command].name);
}

static bool is_choice(const char *choices, const char *value)
{
    for (const char *at = choices; *at; at += *at == ' ') {
        const struct slice choice = {at, strcspn(at, " ")};
        if (slice_is(choice, value))
            return true;
        at += choice.length;
    }
    return false;
}

/* NULL if the value is valid, else a description of what was expected. */
static const char *expected_instead(enum value_kind kind, const char *value)
{
    int64_t number = 0;
    double percent = 0;
    switch (kind) {
    case VALUE_COUNT:
        return parse_count(value, &number) ? NULL : "a whole number";
    case VALUE_PERCENT:
        return parse_percent(value, &percent) ? NULL : "a percentage such as 2.5";
    case VALUE_DURATION:
        return parse_duration(value, &number) ? NULL : "a time with its unit, such as 500ms or 2s";
    case VALUE_MOMENT:
        return parse_moment(value, (struct time_zone){0}, &number)
                   ? NULL
                   : "a date such as 2026-03-01, or a time such as 8h or 30d";
    case VALUE_PATH:
        return *value ? NULL : "a path";
    default:
        return NULL;
    }
}

static bool check_option(const struct command *command, enum option_id id, const char *value,
                         struct error *err)
{
    const char *name = options[id].name;
    if (!command_has(command, id)) {
        error_set(err, ERROR_USAGE, "'%s' has no option '--%s'", command->name, name);
        return error_hint(err, "'buildtally help %s' lists the options", command->name);
    }
    const char *choices = command_choices(command, id);
    if (choices && !is_choice(choices, value)) {
        error_set(err, ERROR_USAGE, "'%s' is not a value of --%s for '%s'", value, name, command->name);
        const bool is_for_findings = id == OPTION_FORMAT && is_choice(options[id].choices, value);
        return error_hint(err, "%schoose one of: %s",
                          is_for_findings ? "it is for check, diff, advise and includes; " : "", choices);
    }
    const char *expected = expected_instead(options[id].kind, value);
    return !expected || error_set(err, ERROR_USAGE, "--%s needs %s, not '%s'", name, expected, value);
}

static bool check_arguments(const struct request *request, struct error *err)
{
    const struct command *command = &commands[request->command];
    if (request->argument_count < command->least_arguments)
        error_set(err, ERROR_USAGE, "'%s' needs %s", command->name, command->arguments);
    else if (request->argument_count > command->most_arguments)
        error_set(err, ERROR_USAGE, "unexpected argument '%s'", request->arguments[command->most_arguments]);
    else if (command->choices && !is_choice(command->choices, request->arguments[0]))
        error_set(err, ERROR_USAGE, "'%s' does not know '%s'", command->name, request->arguments[0]);
    else
        return true;
    if (command->choices)
        return error_hint(err, "choose one of: %s", command->choices);
    return error_hint(err, "usage: buildtally %s %s", command->name,
                      command->arguments ? command->arguments : "");
}

bool request_check(const struct request *request, struct error *err)
{
    const char *const *given = request->options;
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (given[id] && !check_option(&commands[request->command], id, given[id], err))
            return false;
    if (!!given[OPTION_AT] + !!given[OPTION_BUILD] + !!given[OPTION_SINCE] > 1)
        return error_set(err, ERROR_USAGE, "give only one of --at, --build and --since");
    if (given[OPTION_DB] && given[OPTION_DIRECTORY])
        return error_set(err, ERROR_USAGE, "give only one of -C and --db");
    if (given[OPTION_MISSING] && (given[OPTION_DIRECTORY] || request->argument_count))
        return error_set(err, ERROR_USAGE, "give only one of --missing and a directory");
    return check_arguments(request, err);
}

const char *request_argument(const struct request *request, size_t index)
{
    return index < request->argument_count ? request->arguments[index] : NULL;
}

int64_t request_count(const struct request *request, enum option_id id, int64_t otherwise)
{
    int64_t count = 0;
    return request->options[id] && parse_count(request->options[id], &count) ? count : otherwise;
}

int64_t request_moment(const struct request *request, enum option_id id, int64_t otherwise)
{
    int64_t epoch_us = 0;
    return request->options[id] && parse_moment(request->options[id], request->time_zone, &epoch_us)
               ? epoch_us
               : otherwise;
}

const char *request_path(const struct request *request, const char *path, struct arena *arena)
{
    return path_resolve(arena, path_join(arena, request->cwd, path));
}
