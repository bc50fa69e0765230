/* What the names of clang's and lld's events mean. The list is open: any other name is EVENT_KIND_PLAIN. */
#pragma once

#include <stdbool.h>

enum event_kind {
    EVENT_KIND_PLAIN = 1,
    EVENT_KIND_TEMPLATE,
    EVENT_KIND_BACKEND,     /* The root of a compile's back end. */
    EVENT_KIND_MODULE,      /* Its detail is the main file. */
    EVENT_KIND_FUNCTION,    /* Its detail is a symbol. */
    EVENT_KIND_RUN_PASS,    /* Its detail is the pass's name in prose. */
    EVENT_KIND_PASS,        /* The class of a pass, container or analysis; its detail is what that ran on. */
    EVENT_KIND_LOOP_PASSES, /* Like EVENT_KIND_PASS, but its children run on loops. */
    EVENT_KIND_MAYBE_PASS,  /* A pass if it has a detail and runs in the back end. */
};

enum event_kind event_kind(const char *name);
/* A container only runs other passes. */
bool event_is_container(const char *name);
/* An analysis, whose time also counts in the pass that requested it. */
bool event_is_analysis(const char *name);
