/* The command table. Parsing, help, completions, the man page and dispatch all read it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum option_id {
    OPTION_DIRECTORY,
    OPTION_FORMAT,
    OPTION_JSON,
    OPTION_LIMIT,
    OPTION_SORT,
    OPTION_BY,
    OPTION_IN,
    OPTION_TARGET,
    OPTION_PROJECT,
    OPTION_AT,
    OPTION_BUILD,
    OPTION_SINCE,
    OPTION_DB,
    OPTION_SOURCE_ROOT,
    OPTION_OUTPUT,
    OPTION_MAX_PERCENT,
    OPTION_MAX_TIME,
    OPTION_UPDATE,
    OPTION_DRY_RUN,
    OPTION_OLDER_THAN,
    OPTION_DROP_COMMITS,
    OPTION_DROP_LABELS,
    OPTION_VERIFY,
    OPTION_SAMPLE,
    OPTION_UNITY,
    OPTION_TEST,
    OPTION_TIME,
    OPTION_ROOT,
    OPTION_BOTTOM_UP,
    OPTION_CONDENSED,
    OPTION_FROM,
    OPTION_DELETE,
    OPTION_MISSING,
    OPTION_COUNT
};

enum value_kind {
    VALUE_NONE,
    VALUE_TEXT,
    VALUE_PATH,
    VALUE_COUNT,
    VALUE_PERCENT,
    VALUE_DURATION,
    VALUE_MOMENT
};

struct option_spec {
    const char *name; /* After `--`, and the key in a request. */
    char letter;      /* After `-`; 0 for none. */
    enum value_kind kind;
    const char *value; /* What help calls the value. */
    const char *help;
    const char *choices; /* Separated by spaces; NULL where any value will do. */
};

enum command_id {
    COMMAND_WATCH,
    COMMAND_UNWATCH,
    COMMAND_STATUS,
    COMMAND_STOP,
    COMMAND_SUMMARY,
    COMMAND_UNITS,
    COMMAND_HEADERS,
    COMMAND_TEMPLATES,
    COMMAND_FUNCTIONS,
    COMMAND_PASSES,
    COMMAND_LINKS,
    COMMAND_SHOW,
    COMMAND_TIMELINE,
    COMMAND_RUN,
    COMMAND_LOG,
    COMMAND_MARK,
    COMMAND_DIFF,
    COMMAND_CHECK,
    COMMAND_TREND,
    COMMAND_GC,
    COMMAND_ADVISE,
    COMMAND_FIX,
    COMMAND_INCLUDES,
    COMMAND_TRY,
    COMMAND_IMPACT,
    COMMAND_LIVE,
    COMMAND_REPORT,
    COMMAND_EXPORT,
    COMMAND_SQL,
    COMMAND_ADD,
    COMMAND_MERGE,
    COMMAND_GCC_PLUGIN,
    COMMAND_HELP,
    COMMAND_COMPLETIONS,
    COMMAND_COUNT
};

enum command_flag {
    COMMAND_SYNC = 1 << 0,     /* Needs a build directory, which is synced first. */
    COMMAND_HISTORY = 1 << 1,  /* Also waits until finished builds have found their commits. */
    COMMAND_WRITES = 1 << 2,   /* Runs on the database's one writer. */
    COMMAND_PATHS = 1 << 3,    /* Its arguments are files or directories. */
    COMMAND_STEPS = 1 << 4,    /* Also waits until the runs of ninja are stored. */
    COMMAND_FINDINGS = 1 << 5, /* Its results have places, so it takes --format sarif and gnu. */
};

struct command {
    const char *name;
    const char *section;   /* The heading in help that starts with this command, or NULL. */
    const char *arguments; /* As usage shows them. */
    const char *summary;
    const char *examples; /* Lines of "ARGUMENTS\tWHY". */
    const char *by;       /* The choices of --by. */
    const char *choices;  /* The choices of the first argument. */
    size_t least_arguments, most_arguments;
    uint64_t options;
    uint32_t flags;
};

#define OPTION_BIT(id) (UINT64_C(1) << (id))

extern const struct option_spec options[OPTION_COUNT];
extern const struct command commands[COMMAND_COUNT];

/* What `option` may be set to for this command, separated by spaces; NULL where any value will do. */
const char *command_choices(const struct command *command, enum option_id option);

static inline bool command_has(const struct command *command, enum option_id id)
{
    return (command->options & OPTION_BIT(id)) != 0;
}
