#include "formats/time_report.h"

#include "base/index.h"
#include "buildtally/format.h"

#include <cJSON.h>
#include <ctype.h>
#include <math.h>

#define LARGEST_FIGURE 1e15

enum { MOST_COLUMNS = 8, UNUSED = TIMER_FIGURE_COUNT };

struct heading {
    const char *text;
    int figure; /* What it adds to, or UNUSED. */
    double scale;
};

/* A column whose total is zero is left out, table by table. */
static const struct heading llvm_headings[] = {
    {"---User Time---", UNUSED, 1},
    {"--System Time--", UNUSED, 1},
    {"--User+System--", TIMER_CPU_US, SECOND_US},
    {"---Wall Time---", TIMER_WALL_US, SECOND_US},
    {"---Mem---", TIMER_NET_BYTES, 1},
    {"---Instr---", UNUSED, 1},
    {0},
};
static const struct heading gcc_headings[] = {{"usr", TIMER_CPU_US, SECOND_US},
                                              {"sys", TIMER_CPU_US, SECOND_US},
                                              {"wall", TIMER_WALL_US, SECOND_US},
                                              {"GGC", TIMER_GC_BYTES, 1},
                                              {0}};
static const struct heading json_headings[] = {{"user", TIMER_CPU_US, SECOND_US},
                                               {"sys", TIMER_CPU_US, SECOND_US},
                                               {"wall", TIMER_WALL_US, SECOND_US},
                                               {"mem", TIMER_NET_BYTES, 1},
                                               {"instr", UNUSED, 1},
                                               {0}};

struct parser {
    char *rest;
    const char *end;
    size_t line;
    struct timers timers;
    struct map timers_by_name;
    struct arena *arena;
    struct error *err;
    const char *title; /* Of the table that is about to start. */
    const struct heading *columns[MOST_COLUMNS];
    size_t column_count;
};

static bool fail(const struct parser *parser, const char *cause)
{
    return error_set(parser->err, ERROR_BAD_INPUT, "%zu: %s", parser->line, cause);
}

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (char *end = strchr(text, '\0'); end > text && isblank((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

/* NULL after the last. */
static char *next_line(struct parser *parser)
{
    char *line = text_next_line(&parser->rest);
    parser->line += line != NULL;
    return line ? trim(line) : NULL;
}

/* A pass that runs at several places in the pipeline is numbered: "Greedy Register Allocator #2". */
static struct slice without_number(const char *name)
{
    const char *mark = strrchr(name, '#');
    int64_t number = 0;
    const bool is_numbered = mark && mark > name && mark[-1] == ' ' && parse_count(mark + 1, &number);
    return is_numbered ? (struct slice){name, (size_t)(mark - 1 - name)} : slice_of(name);
}

static struct timer *find_timer(struct parser *parser, enum timer_kind kind, const char *section,
                                struct slice name)
{
    section = kind == TIMER_PHASE ? section : "";
    const struct digest key = digest_of(name.bytes, name.length, digest_text(section).low + kind);
    const uint32_t index = index_intern(&parser->timers_by_name, key, parser->timers.count);
    if (index == parser->timers.count)
        VECTOR_PUSH(&parser->timers, (struct timer){kind,
                                                    arena_string(parser->arena, section),
                                                    arena_copy(parser->arena, name.bytes, name.length),
                                                    {NAN, NAN, NAN, NAN}});
    return &parser->timers.items[index];
}

static bool add_figure(const struct parser *parser, struct timer *timer, const struct heading *column,
                       double value)
{
    if (column->figure == UNUSED)
        return true;
    double *sum = &timer->figures[column->figure];
    *sum = (isnan(*sum) ? 0 : *sum) + value * column->scale;
    return fabs(*sum) < LARGEST_FIGURE || fail(parser, "a figure is out of range");
}

/* Returns what follows the headings. */
static const char *read_headings(struct parser *parser, const char *line, const struct heading *known)
{
    parser->column_count = 0;
    for (const struct heading *heading = known; heading->text; heading++) {
        line += strspn(line, " ");
        if (text_starts(line, heading->text)) {
            parser->columns[parser->column_count++] = heading;
            line += strlen(heading->text);
        }
    }
    return line + strspn(line, " ");
}

/* A value is such as "0.0005 ( 23.1%)", "-90944" or "1326k ( 84%)"; or dashes, in a column that sums to
 * nothing. Returns what follows it, or NULL. */
static char *read_value(char *at, double *value)
{
    static const char multiples[] = "kMG";
    char *end = at += strspn(at, " ");
    *value = 0;
    if (text_starts(at, "-----"))
        return at + strspn(at, "-");
    if (isdigit((unsigned char)at[*at == '-']))
        *value = strtod(at, &end);
    if (end == at)
        return NULL;
    end += text_starts(end, " kB");
    const char *multiple = *end ? strchr(multiples, *end) : NULL;
    if (multiple) {
        *value = ldexp(*value, 10 * (int)(multiple - multiples + 1));
        end += 1 + (end[1] == 'B');
    }
    char *share = end + strspn(end, " ");
    char *share_end = *share == '(' ? share + 1 + strspn(share + 1, " -.0123456789") : share;
    return text_starts(share_end, "%)") ? share_end + 2 : *end && *end != ' ' ? NULL : end;
}

static char *read_values(const struct parser *parser, char *at, double values[MOST_COLUMNS])
{
    for (size_t i = 0; at && i < parser->column_count; i++)
        at = read_value(at, &values[i]);
    return at;
}

static bool add_row(struct parser *parser, enum timer_kind kind, const char *name, const double *values)
{
    struct timer *timer = find_timer(parser, kind, parser->title, without_number(name));
    for (size_t i = 0; i < parser->column_count; i++)
        if (!add_figure(parser, timer, parser->columns[i], values[i]))
            return false;
    return true;
}

static bool fail_in_table(const struct parser *parser, const char *line)
{
    fail(parser, line ? "this is not a row of the table above it, which has had no total yet"
                      : "the file ends before the total of its last table");
    return line &&
           error_hint(parser->err, "if compilers ran side by side, their reports may be mixed; ninja keeps "
                                   "them apart, as does make --output-sync");
}

static bool read_llvm_table(struct parser *parser, const char *headings)
{
    if (strcmp(read_headings(parser, headings, llvm_headings), "--- Name ---") != 0 || !parser->column_count)
        return fail(parser, "the table has a column that is not known");
    const enum timer_kind kind = strstr(parser->title, "Pass execution timing")       ? TIMER_PASS
                                 : strstr(parser->title, "Analysis execution timing") ? TIMER_ANALYSIS
                                                                                      : TIMER_PHASE;
    for (;;) {
        double values[MOST_COLUMNS] = {0};
        char *line = next_line(parser);
        char *name = read_values(parser, line, values);
        if (!name || !*(name = trim(name)))
            return fail_in_table(parser, line);
        if (strcmp(name, "Total") == 0)
            return true;
        if (!add_row(parser, kind, name, values))
            return false;
    }
}

static bool read_gcc_table(struct parser *parser, const char *headings)
{
    if (*read_headings(parser, headings, gcc_headings) || !parser->column_count)
        return fail(parser, "the table has a column that is not known");
    parser->title = "GCC";
    for (;;) {
        double values[MOST_COLUMNS] = {0};
        char *line = next_line(parser);
        char *colon = line ? strrchr(line, ':') : NULL;
        const char *left_over = colon ? read_values(parser, colon + 1, values) : NULL;
        if (!left_over || *left_over)
            return fail_in_table(parser, line);
        *colon = '\0';
        const char *name = trim(line + (*line == '|'));
        if (strcmp(name, "TOTAL") == 0)
            return true;
        if (!add_row(parser, text_starts(name, "phase ") ? TIMER_PHASE : TIMER_PASS, name, values))
            return false;
    }
}

/* The key is time.GROUP.NAME.FIGURE, and comes once for each place where the pass runs. */
static bool add_member(struct parser *parser, const cJSON *member)
{
    char *group = member->string + strlen("time.");
    char *name = strchr(group, '.');
    const char *figure = strrchr(group, '.');
    const struct heading *heading = json_headings;
    while (name != figure && heading->text && strcmp(heading->text, figure + 1) != 0)
        heading++;
    if (name == figure || !heading->text || !cJSON_IsNumber(member))
        return error_set(parser->err, ERROR_BAD_INPUT,
                         "%zu: '%.200s', in the object that starts here, is no timer", parser->line,
                         member->string);
    *name++ = '\0';
    const enum timer_kind kind = text_same(group, "pass")       ? TIMER_PASS
                                 : text_same(group, "analysis") ? TIMER_ANALYSIS
                                                                : TIMER_PHASE;
    return add_figure(parser, find_timer(parser, kind, group, (struct slice){name, (size_t)(figure - name)}),
                      heading, member->valuedouble);
}

static size_t count_lines(const char *from, const char *to)
{
    size_t count = 0;
    for (; from < to; from++)
        count += *from == '\n';
    return count;
}

static bool read_json(struct parser *parser)
{
    const char *stop = parser->rest;
    cJSON *object =
        cJSON_ParseWithLengthOpts(parser->rest, (size_t)(parser->end - parser->rest), &stop, false);
    const size_t more_lines = count_lines(parser->rest, stop);
    parser->line += 1 + (object ? 0 : more_lines);
    bool ok = object || fail(parser, "the JSON is cut off or garbled");
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, object)
        ok = ok && (!text_starts(member->string, "time.") || add_member(parser, member));
    cJSON_Delete(object);
    /* The rest of its last line is read as a line of its own. */
    parser->line += more_lines - 1;
    parser->rest += stop - parser->rest;
    return ok;
}

static bool starts_json_report(const char *text)
{
    text += strspn(text, " \t");
    return *text == '{' && text_starts(text + 1 + strspn(text + 1, " \t\r\n"), "\"time.");
}

static bool is_heading_with_prefix(const char *line)
{
    return text_ends(line, "--- Name ---") || (strstr(line, "Time variable ") && text_ends(line, "GGC")) ||
           (strstr(line, "\"time.") && strstr(line, ".wall\":"));
}

static bool read_reports(struct parser *parser)
{
    static const char gcc_start[] = "Time variable ";
    const char *previous = "";
    for (bool ok = true; *parser->rest;) {
        const char *line = starts_json_report(parser->rest) ? NULL : next_line(parser);
        if (!line)
            ok = read_json(parser);
        else if (text_starts(line, "===---"))
            parser->title = previous;
        else if (text_starts(line, "--") && text_ends(line, "--- Name ---"))
            ok = read_llvm_table(parser, line);
        else if (text_starts(line, gcc_start))
            ok = read_gcc_table(parser, line + strlen(gcc_start));
        else if (is_heading_with_prefix(line))
            ok = fail(parser,
                      "the report's lines have something in front, such as a log's timestamps; remove that");
        if (!ok)
            return false;
        previous = line ? line : "";
    }
    return parser->timers.count || error_set(parser->err, ERROR_MISSING, "it holds no timing report");
}

bool time_report_parse(char *text, size_t length, struct timers *timers, struct arena *arena,
                       struct error *err)
{
    struct parser parser = {.rest = text + (text_skip_bom(text) - text),
                            .end = text + length,
                            .arena = arena,
                            .err = err,
                            .title = ""};
    const char *nul = memchr(text, '\0', length);
    parser.line = nul ? count_lines(text, nul) + 1 : 0;
    const bool ok =
        nul ? fail(&parser, "there is a NUL byte, so the file is binary or in UTF-16; save it as UTF-8")
            : read_reports(&parser);
    map_release(&parser.timers_by_name);
    arena_adopt(arena, parser.timers.items);
    *timers = parser.timers;
    return ok;
}
