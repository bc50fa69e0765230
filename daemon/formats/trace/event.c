#include "formats/trace/event.h"

enum key {
    KEY_PID,
    KEY_TID,
    KEY_TS,
    KEY_PH,
    KEY_DUR,
    KEY_NAME,
    KEY_ARGS,
    KEY_DETAIL,
    KEY_CAT,
    KEY_ID,
    KEY_COUNT,
    KEY_FILE,
    KEY_OTHER
};

/* With its quotes, each fits in one word of eight bytes. */
#define QUOTED(name) {"\"" name "\"", sizeof(name) + 1}
static const struct {
    char quoted[sizeof(uint64_t) + 1];
    uint8_t length;
} keys[KEY_OTHER] = {
    [KEY_PID] = QUOTED("pid"),   [KEY_TID] = QUOTED("tid"),       [KEY_TS] = QUOTED("ts"),
    [KEY_PH] = QUOTED("ph"),     [KEY_DUR] = QUOTED("dur"),       [KEY_NAME] = QUOTED("name"),
    [KEY_ARGS] = QUOTED("args"), [KEY_DETAIL] = QUOTED("detail"), [KEY_CAT] = QUOTED("cat"),
    [KEY_ID] = QUOTED("id"),     [KEY_COUNT] = QUOTED("count"),   [KEY_FILE] = QUOTED("file"),
};

static enum key key_named(struct slice name)
{
    enum key key = 0;
    while (key < KEY_OTHER && (name.length + 2 != keys[key].length ||
                               memcmp(name.bytes, keys[key].quoted + 1, name.length) != 0))
        key++;
    return key;
}

/* Unrolled, this is a row of comparisons with constants, each of which jumps straight to its member. */
JSON_STEP enum key take_key(struct json *json, const char **at)
{
    const uint64_t word = json_word(*at);
#pragma GCC unroll 16
    for (enum key key = 0; key < KEY_OTHER; key++) {
        if ((word & UINT64_MAX >> (64 - 8 * keys[key].length)) == json_word(keys[key].quoted)) {
            *at = json_expect(json, *at + keys[key].length, ':', "':'");
            return key;
        }
    }
    struct json_string name;
    *at = json_expect(json, json_string(json, *at, &name), ':', "':'");
    return name.has_escapes ? key_named(json_text(json, name)) : KEY_OTHER;
}

/* Other tools' traces use other types, and only the end of a trace shows whether it is clang's. */
static const char *skip_wrong_type(struct json *json, const char *at, struct event *event)
{
    event->has_wrong_type |= *at != 'n'; /* A null is as good as no member. */
    return json_skip_value(json, at);
}

JSON_STEP const char *parse_number(struct json *json, const char *at, struct event *event, int64_t *number)
{
    return json_is_digit(*at) || *at == '-' ? json_number(json, at, number)
                                            : skip_wrong_type(json, at, event);
}

JSON_STEP const char *parse_string(struct json *json, const char *at, struct event *event,
                                   struct json_string *string)
{
    return *at == '"' ? json_string(json, at, string) : skip_wrong_type(json, at, event);
}

JSON_STEP const char *parse_argument(struct json *json, const char *at, struct event *event)
{
    switch (take_key(json, &at)) {
    case KEY_DETAIL:
        return parse_string(json, at, event, &event->args.detail);
    case KEY_NAME:
        return parse_string(json, at, event, &event->args.name);
    case KEY_FILE:
        return parse_string(json, at, event, &event->args.file);
    case KEY_COUNT:
        return parse_number(json, at, event, &event->args.count);
    default:
        return json_skip_value(json, at);
    }
}

JSON_STEP const char *parse_arguments(struct json *json, const char *at, struct event *event)
{
    if (!json_take(&at, '{'))
        return skip_wrong_type(json, at, event);
    if (*at != '}') {
        do
            at = parse_argument(json, at, event);
        while (json_take(&at, ','));
    }
    return json_expect(json, at, '}', "',' or '}'");
}

JSON_STEP const char *parse_member(struct json *json, const char *at, struct event *event)
{
    switch (take_key(json, &at)) {
    case KEY_PID:
        return parse_number(json, at, event, &event->pid);
    case KEY_TID:
        return parse_number(json, at, event, &event->tid);
    case KEY_TS:
        return parse_number(json, at, event, &event->ts);
    case KEY_DUR:
        return parse_number(json, at, event, &event->dur);
    case KEY_PH:
        return parse_string(json, at, event, &event->phase);
    case KEY_NAME:
        return parse_string(json, at, event, &event->name);
    case KEY_ARGS:
        return parse_arguments(json, at, event);
    default:
        return json_skip_value(json, at);
    }
}

const char *event_parse(struct json *json, const char *at, struct event *event)
{
    static const struct json_string none = {.bytes = ""};
    *event = (struct event){0, 0, EVENT_NO_TIME, EVENT_NO_TIME, none, none, {none, none, none, 0}, false};
    if (!json_take(&at, '{'))
        return skip_wrong_type(json, at, event);
    if (*at != '}') {
        do
            at = parse_member(json, at, event);
        while (json_take(&at, ','));
    }
    return json_expect(json, at, '}', "',' or '}'");
}
