/* One element of "traceEvents", as it is written. */
#pragma once

#include "formats/trace/json.h"

#define EVENT_NO_TIME INT64_MIN

/* Its strings point into the text that was parsed, and are empty where it has none. */
struct event {
    int64_t pid, tid, ts, dur;
    struct json_string phase, name;
    struct {
        struct json_string detail, name, file;
        int64_t count;
    } args;
    bool has_wrong_type; /* Of a member that clang writes. */
};

/* Takes a position and returns the next, as the functions of json.h do. */
const char *event_parse(struct json *json, const char *at, struct event *event);
