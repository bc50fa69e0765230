/* A symbol lists its name and then its scopes, innermost first. Template arguments are only stepped over,
 * but that takes most of the grammar of types, which is followed with a stack of goals. */
#include "model/symbol/microsoft.h"

enum { MOST_PARTS = 32, MOST_GOALS = 512, REMEMBERED_PARTS = 10 };

/* Each is a letter, so that a rule can list its goals in a string. */
enum goal {
    GOAL_ARGUMENTS = 'a',
    GOAL_ENCODING = 'e', /* What follows a function's name. */
    GOAL_FUNCTION = 'f', /* From the calling convention on. */
    GOAL_LEAF = 'l',     /* The first part of a name, which can be an operator. */
    GOAL_NUMBER = 'n',
    GOAL_PARAMETERS = 'p',
    GOAL_QUALIFIERS = 'q',
    GOAL_SCOPES = 's',
    GOAL_TYPE = 't',
    GOAL_EXCEPTIONS = 'x',
};

/* The first rule whose prefix matches applies. At the end of the symbol, none does. */
static const struct rule {
    enum goal goal;
    const char *prefix, *then;
} rules[] = {
    {GOAL_ARGUMENTS, "@", ""},       {GOAL_ARGUMENTS, "$$V", "a"}, {GOAL_ARGUMENTS, "$$$V", "a"},
    {GOAL_ARGUMENTS, "$$Z", "a"},    {GOAL_ARGUMENTS, "$S", "a"},  {GOAL_ARGUMENTS, "$0", "na"},
    {GOAL_ARGUMENTS, "$1?", "lsea"}, {GOAL_ARGUMENTS, "", "ta"},   {GOAL_ENCODING, "Y", "f"},
    {GOAL_ENCODING, "S", "f"},       {GOAL_ENCODING, "K", "f"},    {GOAL_ENCODING, "C", "f"},
    {GOAL_ENCODING, "Q", "qf"},      {GOAL_ENCODING, "I", "qf"},   {GOAL_ENCODING, "A", "qf"},
    {GOAL_ENCODING, "U", "qf"},      {GOAL_ENCODING, "M", "qf"},   {GOAL_ENCODING, "E", "qf"},
    {GOAL_ENCODING, "9", ""},        {GOAL_EXCEPTIONS, "Z", ""},   {GOAL_EXCEPTIONS, "_E", ""},
    {GOAL_FUNCTION, "A", "tpx"},     {GOAL_FUNCTION, "E", "tpx"},  {GOAL_FUNCTION, "G", "tpx"},
    {GOAL_FUNCTION, "I", "tpx"},     {GOAL_FUNCTION, "Q", "tpx"},  {GOAL_PARAMETERS, "X", ""},
    {GOAL_PARAMETERS, "@", ""},      {GOAL_PARAMETERS, "Z", ""},   {GOAL_PARAMETERS, "", "tp"},
    {GOAL_QUALIFIERS, "E", "q"},     {GOAL_QUALIFIERS, "F", "q"},  {GOAL_QUALIFIERS, "G", "q"},
    {GOAL_QUALIFIERS, "H", "q"},     {GOAL_QUALIFIERS, "I", "q"},  {GOAL_QUALIFIERS, "A", ""},
    {GOAL_QUALIFIERS, "B", ""},      {GOAL_QUALIFIERS, "C", ""},   {GOAL_QUALIFIERS, "D", ""},
    {GOAL_SCOPES, "@", ""},          {GOAL_SCOPES, "?$", "las"},   {GOAL_LEAF, "?$", "la"},
    {GOAL_TYPE, "V", "s"},           {GOAL_TYPE, "U", "s"},        {GOAL_TYPE, "T", "s"},
    {GOAL_TYPE, "W4", "s"},          {GOAL_TYPE, "P6", "f"},       {GOAL_TYPE, "Q6", "f"},
    {GOAL_TYPE, "A6", "f"},          {GOAL_TYPE, "P8", "sqf"},     {GOAL_TYPE, "Q8", "sqf"},
    {GOAL_TYPE, "$$A6", "f"},        {GOAL_TYPE, "P", "qt"},       {GOAL_TYPE, "Q", "qt"},
    {GOAL_TYPE, "R", "qt"},          {GOAL_TYPE, "S", "qt"},       {GOAL_TYPE, "A", "qt"},
    {GOAL_TYPE, "$$Q", "qt"},        {GOAL_TYPE, "$$C", "qt"},     {GOAL_TYPE, "$$B", "t"},
    {GOAL_TYPE, "$$T", ""},          {GOAL_TYPE, "$$Y", "s"},      {GOAL_TYPE, "Y0", "nt"},
    {GOAL_TYPE, "Y1", "nnt"},        {GOAL_TYPE, "?A?", "s"},      {GOAL_TYPE, "?", "qt"},
    {GOAL_TYPE, "_", "t"},
};

static const char *const operators[][2] = {
    {"2", " new"},       {"3", " delete"}, {"4", "="},   {"5", ">>"},   {"6", "<<"},  {"7", "!"},
    {"8", "=="},         {"9", "!="},      {"A", "[]"},  {"B", " ..."}, {"C", "->"},  {"D", "*"},
    {"E", "++"},         {"F", "--"},      {"G", "-"},   {"H", "+"},    {"I", "&"},   {"J", "->*"},
    {"K", "/"},          {"L", "%"},       {"M", "<"},   {"N", "<="},   {"O", ">"},   {"P", ">="},
    {"Q", ","},          {"R", "()"},      {"S", "~"},   {"T", "^"},    {"U", "|"},   {"V", "&&"},
    {"W", "||"},         {"X", "*="},      {"Y", "+="},  {"Z", "-="},   {"_0", "/="}, {"_1", "%="},
    {"_2", ">>="},       {"_3", "<<="},    {"_4", "&="}, {"_5", "|="},  {"_6", "^="}, {"_U", " new[]"},
    {"_V", " delete[]"}, {"__M", "<=>"},
};

/* Each step returns the next position, or NULL where the symbol makes no sense. */

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *skip_identifier(const char *at)
{
    at = strchr(at, '@');
    return at ? at + 1 : NULL;
}

static const char *skip_number(const char *at)
{
    at += *at == '?';
    return is_digit(*at) ? at + 1 : skip_identifier(at);
}

static const char *skip_leaf(const char *at)
{
    if (*at != '?')
        return is_digit(*at) ? at + 1 : skip_identifier(at);
    at += 1 + strspn(at + 1, "_");
    return *at ? at + 1 : NULL;
}

/* `?1??f@@YAXXZ` is a block of the function `f`. Returns where the function's name begins. */
static const char *enter_block(const char *at)
{
    at = *at == '?' && at[1] != '$' && !text_starts(at, "?A0x") ? skip_number(at + 1) : NULL;
    return at && text_starts(at, "??") ? at + 2 : NULL;
}

static const char *pursue(enum goal goal, const char *at, const char **then)
{
    for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        if (rule->goal == goal && text_starts(at, rule->prefix)) {
            *then = rule->then;
            return at + strlen(rule->prefix);
        }
    }
    const char *function = goal == GOAL_SCOPES ? enter_block(at) : NULL;
    *then = function ? "lses" : goal == GOAL_SCOPES ? "s" : "";
    if (goal == GOAL_SCOPES)
        return function ? function : is_digit(*at) ? at + 1 : skip_identifier(at);
    if (goal == GOAL_TYPE) /* One letter, a digit for an earlier type, or `@` for a constructor's result. */
        return is_digit(*at) || (*at >= '@' && *at <= 'X') ? at + 1 : NULL;
    return goal == GOAL_NUMBER ? skip_number(at) : goal == GOAL_LEAF ? skip_leaf(at) : NULL;
}

static const char *skip_arguments(const char *at)
{
    char goals[MOST_GOALS] = {GOAL_ARGUMENTS};
    for (size_t count = 1; count && at;) {
        const char *then = "";
        at = *at ? pursue((enum goal)goals[--count], at, &then) : NULL;
        if (count + strlen(then) > MOST_GOALS)
            return NULL;
        for (size_t i = strlen(then); i-- > 0;)
            goals[count++] = then[i];
    }
    return at;
}

struct part {
    struct slice spelling; /* As in the symbol, arguments included. */
    struct slice name;     /* An identifier, or `?` and an operator's code. */
    bool is_template, is_function;
};

struct name {
    struct part parts[MOST_PARTS], remembered[REMEMBERED_PARTS];
    size_t count, remembered_count;
};

/* Records a part for back-references: a later digit N stands for part number N. */
static void remember(struct name *name, const struct part *part)
{
    for (size_t i = 0; i < name->remembered_count; i++) {
        const struct slice known = name->remembered[i].spelling;
        if (known.length == part->spelling.length && !memcmp(known.bytes, part->spelling.bytes, known.length))
            return;
    }
    if (name->remembered_count < REMEMBERED_PARTS)
        name->remembered[name->remembered_count++] = *part;
}

static const char *take_part(struct name *name, const char *at, bool is_leaf)
{
    struct part *part = &name->parts[name->count++];
    if (is_digit(*at)) {
        *part = name->remembered[*at - '0'];
        return part->name.bytes ? at + 1 : NULL;
    }
    part->is_template = text_starts(at, "?$");
    const char *start = part->is_template ? at + 2 : at;
    const bool is_operator = is_leaf && *start == '?';
    const char *end = is_operator ? skip_leaf(start) : skip_identifier(start);
    if (!end)
        return NULL;
    part->name = (struct slice){start, (size_t)(end - start) - !is_operator};
    end = part->is_template ? skip_arguments(end) : end;
    part->spelling = (struct slice){at, end ? (size_t)(end - at) : 0};
    if (!is_leaf || (!is_operator && !part->is_template))
        remember(name, part);
    return end;
}

static bool take_name(struct name *name, const char *at)
{
    at = take_part(name, at, true);
    while (at && *at != '@' && name->count < MOST_PARTS) {
        const char *function = enter_block(at);
        at = take_part(name, function ? function : at, function != NULL);
        name->parts[name->count - 1].is_function = function != NULL;
    }
    return at && *at == '@';
}

static bool add_special_name(struct slice code, const struct part *scope, struct buffer *out)
{
    /* `_D`, `_E` and `_G` are destructors that the compiler writes. */
    const bool is_destructor =
        slice_is(code, "1") || slice_is(code, "_D") || slice_is(code, "_E") || slice_is(code, "_G");
    if (scope && (is_destructor || slice_is(code, "0"))) {
        buffer_add_text(out, is_destructor ? "~" : "");
        buffer_add(out, scope->name.bytes, scope->name.length);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (slice_is(code, operators[i][0])) {
            buffer_format(out, "operator%s", operators[i][1]);
            return true;
        }
    }
    return false;
}

static bool add_part(const struct part *part, const struct part *scope, struct buffer *out)
{
    const struct slice name = part->name;
    if (slice_starts(name, "?A0x"))
        buffer_add_text(out, "(anonymous namespace)");
    else if (slice_starts(name, "<")) /* `<lambda_1>` would pass for template arguments. */
        buffer_format(out, "{%.*s}", (int)max_i64((int64_t)name.length - 2, 0), name.bytes + 1);
    else if (!slice_starts(name, "?"))
        buffer_add(out, name.bytes, name.length);
    else if (!add_special_name((struct slice){name.bytes + 1, name.length - 1}, scope, out))
        return false;
    buffer_add_text(out, part->is_template ? "<...>" : "");
    buffer_add_text(out, part->is_function ? "()" : "");
    return name.length > 0;
}

bool microsoft_demangle(const char *symbol, struct buffer *out)
{
    if (*symbol != '?')
        return false;
    struct name name = {0};
    if (!take_name(&name, symbol + 1))
        return false;
    for (size_t i = name.count; i-- > 0;) {
        if (!add_part(&name.parts[i], i + 1 < name.count ? &name.parts[i + 1] : NULL, out))
            return false;
        buffer_add_text(out, i ? "::" : "");
    }
    return true;
}
