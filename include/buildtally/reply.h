/* An answer: named facts, typed tables and short paragraphs. Queries fill one, and the client draws any
 * of them with the same code. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/json.h"
#include "buildtally/text.h"

enum column_type {
    COLUMN_TEXT,
    COLUMN_NAME, /* A C++ name: its template arguments are shortened first. */
    COLUMN_PATH, /* Shortened in the middle. */
    COLUMN_NUMBER,
    COLUMN_COUNT,       /* With thousands separators. */
    COLUMN_TIME,        /* Microseconds. */
    COLUMN_TIME_CHANGE, /* Microseconds, with a sign. */
    COLUMN_PERCENT,
    COLUMN_PERCENT_CHANGE,
    COLUMN_SHARE, /* A percentage with a bar. */
    COLUMN_BYTES,
    COLUMN_DATE, /* Microseconds since 1970. */
    COLUMN_FLAG,
    COLUMN_TYPE_COUNT
};

struct column {
    const char *key;   /* In JSON and CSV. NULL for a column that is only drawn. */
    const char *label; /* In tables and Markdown. NULL for a column that only scripts get. */
    enum column_type type;
};

enum cell_kind { CELL_NULL, CELL_INTEGER, CELL_REAL, CELL_TEXT };

struct cell {
    enum cell_kind kind;
    union {
        int64_t integer;
        double real;
        const char *text;
    };
};

struct table {
    const char *key; /* Its name in JSON; NULL for a table that is only drawn. */
    const char *title;
    struct column *columns;
    size_t column_count;
    VECTOR(struct cell) cells; /* Row after row. */
    size_t footer_count;       /* How many of the last rows are footers, such as a total. */
};

enum block_kind {
    BLOCK_TABLE,
    BLOCK_TITLE,
    BLOCK_TEXT,
    BLOCK_CODE, /* Lines to paste. */
    BLOCK_NOTE, /* Notes and hints are not results, so they go to stderr. */
    BLOCK_HINT,
    BLOCK_KIND_COUNT
};

struct block {
    enum block_kind kind;
    const char *text;
    struct table *table;
};

enum finding_level { FINDING_NOTE, FINDING_WARNING, FINDING_ERROR, FINDING_LEVEL_COUNT };

/* As SARIF, compilers and the protocol all spell them. */
extern const char *const finding_level_names[FINDING_LEVEL_COUNT];

/* A result at a place in the sources, for --format sarif and gnu. */
struct finding {
    const char *rule;
    enum finding_level level;
    const char *file; /* NULL for none. */
    int64_t line;     /* 0 for the whole file. */
    const char *message;
};

enum { EXIT_CHECK_FAILED = 1, EXIT_INCOMPLETE = 2 };

/* A zeroed reply is empty. Texts are not copied: keep them static or in `arena`. */
struct reply {
    struct arena arena;
    cJSON *facts;
    VECTOR(struct block) blocks;
    VECTOR(struct finding) findings;
    const char *file; /* What -o should receive. It lasts until the connection closes. */
    int exit_status;
};

static inline struct cell cell_null(void)
{
    return (struct cell){.kind = CELL_NULL};
}

static inline struct cell cell_integer(int64_t value)
{
    return (struct cell){.kind = CELL_INTEGER, .integer = value};
}

/* Null when negative, which is how figures say "not known". */
static inline struct cell cell_known(int64_t value)
{
    return value < 0 ? cell_null() : cell_integer(value);
}

static inline struct cell cell_real(double value)
{
    return (struct cell){.kind = CELL_REAL, .real = value};
}

static inline struct cell cell_text(const char *text)
{
    return (struct cell){.kind = text ? CELL_TEXT : CELL_NULL, .text = text};
}

/* `part` as a percentage of `whole`, to two decimals. */
struct cell cell_percent(int64_t part, int64_t whole);
/* The value as JSON; text is made valid UTF-8. */
cJSON *cell_to_json(struct cell cell, enum column_type type);

struct table *reply_table(struct reply *reply, const char *key, const char *title,
                          const struct column *columns, size_t column_count);
/* `cells` holds one value per column. Footers come after all rows. */
void table_row(struct table *table, const struct cell *cells);
void table_footer(struct table *table, const struct cell *cells);
/* Without the footers. */
size_t table_row_count(const struct table *table);
/* The first table with this key, or NULL. */
struct table *reply_find_table(const struct reply *reply, const char *key);
/* The cell of the column with this key; null when there is no such column. */
struct cell table_cell(const struct table *table, size_t row, const char *key);

__attribute__((format(printf, 3, 4))) void reply_say(struct reply *reply, enum block_kind kind,
                                                     const char *format, ...);
void reply_fact(struct reply *reply, const char *key, struct cell value);
/* Takes over `value`. */
void reply_fact_json(struct reply *reply, const char *key, cJSON *value);
void reply_release(struct reply *reply);

/* The daemon's messages, a line each (docs/protocol.md). */
enum message_kind { MESSAGE_REPLY, MESSAGE_PROGRESS };

struct progress {
    int64_t done, total;
};

void reply_encode(const struct reply *reply, struct buffer *out);
void reply_encode_error(const struct error *err, struct buffer *out);
void reply_encode_progress(struct progress progress, struct buffer *out);
/* The line that comes before `length` bytes of streamed output, and its inverse: false for any other line. */
void reply_encode_data(size_t length, struct buffer *out);
bool reply_decode_data(const char *line, size_t *length);
/* Fills `reply` or `progress`, as `kind` says. An error message becomes `err`. */
bool reply_decode(const char *line, enum message_kind *kind, struct reply *reply, struct progress *progress,
                  struct error *err);
