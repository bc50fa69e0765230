/* Two compiles of one unit, lined up name by name. The caller feeds it in steps: event counts, then inputs,
 * then spans. The earlier steps are cheap, and often show that nothing changed. */
#pragma once

#include "base/map.h"
#include "model/self_time.h"
#include "model/state.h"

enum side { OLD, NEW, SIDE_COUNT };

/* What kind of work an event is. */
enum work {
    WORK_PARSING,
    WORK_INSTANTIATING,
    WORK_EVALUATING, /* Constant expressions. */
    WORK_OTHER_FRONT_END,
    WORK_BACK_END,
    WORK_COUNT,
    WORK_NOT_COUNTED
};

/* The two compiles may come from different databases, so a name has a number that both sides share. */
struct pair_name {
    uint32_t number;  /* One for each pair_name_digest() of a span kind; 0 for no name. */
    uint32_t id;      /* In its own side's database. */
    const char *path; /* Of a file, as it is shown. */
};

/* A file, an outermost instantiation, a function or an event, as both compiles have it. */
struct item {
    uint32_t generation;         /* The item is empty unless this is the pair's. */
    uint32_t ids[SIDE_COUNT];    /* 0 where that side lacks it. */
    uint32_t within[SIDE_COUNT]; /* The header that first included it or that it ran in; 0 for the source. */
    int64_t time_us[SIDE_COUNT]; /* Self time for a file, else total time. */
};

struct input_version {
    uint32_t id; /* 0 where the compile does not depend on the file. */
    int64_t hash, lines;
};

struct pair_file {
    const char *path;
    struct input_version versions[SIDE_COUNT];
    int64_t total_us[SIDE_COUNT];  /* With the headers that it includes. */
    bool has_includer[SIDE_COUNT]; /* Its item's `within` is known. */
};

struct pair_event {
    enum work work;
    int64_t count[SIDE_COUNT];
};

/* One side's header spans, and how far its instantiations have got through them. */
struct header_cursor {
    VECTOR(struct span) spans;
    size_t next;
    struct ids open; /* Indices into `spans`. */
};

/* NULL where not known. */
struct toolchain {
    const char *compiler, *flags;
    const char *shown_flags; /* `flags`, without any secrets that the answer must not hold. */
};

/* Zero it once, and use it for pair after pair. */
struct pair {
    const struct state_entry *entries[SIDE_COUNT];
    const char *source_path; /* Set by the caller after pair_begin(), as are the next two. */
    struct toolchain toolchains[SIDE_COUNT];
    bool has_same_inputs;

    uint32_t generation;
    uint32_t source;                              /* The source file's number, or 0. */
    VECTOR(struct item) items[RANKED_KIND_COUNT]; /* By number, as are the next two. */
    VECTOR(struct pair_file) files;
    VECTOR(struct pair_event) events;
    struct ids present[RANKED_KIND_COUNT]; /* The numbers that this pair has. */
    int64_t in_headers_us[SIDE_COUNT];
    struct open_spans open;
    struct header_cursor headers[SIDE_COUNT];
};

/* Equal for names that mean the same thing in two builds. Overwrites `name`. */
struct digest pair_name_digest(enum span_kind kind, char *name);
enum work pair_work_of_event(const char *name);

void pair_begin(struct pair *pair, const struct state_entry *old, const struct state_entry *new);
void pair_add_event(struct pair *pair, enum side side, struct pair_name name, enum work work, int64_t count,
                    int64_t time_us);
/* All of the new side's inputs come before the old side's. */
void pair_add_input(struct pair *pair, enum side side, struct pair_name name, struct input_version version,
                    bool is_source);
/* In tree order, and before that side's instantiations. */
void pair_add_header(struct pair *pair, enum side side, struct pair_name name, struct span span);
/* For a compile without header spans. An `includer` of 0 is the source. */
void pair_set_includer(struct pair *pair, enum side side, uint32_t file, uint32_t includer);
/* Only the outermost ones, in order of time. */
void pair_add_instantiation(struct pair *pair, enum side side, struct pair_name name, struct span span);
void pair_add_function(struct pair *pair, enum side side, struct pair_name name, int64_t time_us);
void pair_release(struct pair *pair);

static inline struct item *pair_item(const struct pair *pair, enum span_kind kind, uint32_t number)
{
    assert(number < pair->items[kind].count);
    return &pair->items[kind].items[number];
}

static inline struct pair_file *pair_file(const struct pair *pair, uint32_t number)
{
    assert(number < pair->files.count);
    return &pair->files.items[number];
}

static inline bool item_is_one_sided(const struct item *item)
{
    return !item->ids[OLD] || !item->ids[NEW];
}

/* The newer of the sides that have it. */
static inline enum side item_side(const struct item *item)
{
    return item->ids[NEW] ? NEW : OLD;
}
