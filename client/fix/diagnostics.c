#include "fix/diagnostics.h"

#include "buildtally/file.h"

enum { LONGEST_BRIEF = 60 };

struct reading {
    const struct tree *tree;
    const struct objects *originals;
    struct objections *objections;
    struct object step;   /* The one that failed. */
    const char *includer; /* The source that the last chain of includes began in. */
    const char *last_file;
    size_t unblamed; /* How many of the last objections wait for a note to name a source. */
};

/* Of a line such as "FILE:1:2: error: ..." or "In file included from FILE:1:". */
static const char *file_of(const struct reading *reading, const char *line, bool *is_chain)
{
    const char *start = line + strspn(line, " ");
    *is_chain = text_starts(start, "In file included from ") || text_starts(start, "from ");
    start = *is_chain ? strstr(start, "from ") + strlen("from ") : line;
    const size_t length = strcspn(start, ":");
    if (!start[length] || *start == ' ')
        return NULL;
    return tree_file_name(reading->tree, arena_copy(&reading->tree->runner->scratch.arena, start, length));
}

static bool is_member(const struct reading *reading, const char *file)
{
    for (const struct object *object = reading->originals->items; object < VECTOR_END(reading->originals);
         object++)
        if (text_same(object->source, file) && text_same(object->target, reading->step.target))
            return true;
    return false;
}

/* A batch has many sources. The one to blame holds the error, or includes the file that does, or is the first
 * that the notes name. */
static void read_line(struct reading *reading, const char *line)
{
    struct objections *objections = reading->objections;
    bool is_chain = false;
    const char *file = file_of(reading, line, &is_chain);
    if (!file)
        return;
    const char *member = reading->step.kind == OBJECT_BATCH && is_member(reading, file) ? file : NULL;
    for (; member && !is_chain && reading->unblamed; reading->unblamed--)
        objections->items[objections->count - reading->unblamed].source = member;
    if (is_chain) {
        reading->includer = member || reading->last_file ? member : reading->includer;
        reading->last_file = NULL;
        return;
    }
    /* A chain is printed again only when the file changes. */
    if (reading->last_file && !text_same(file, reading->last_file))
        reading->includer = NULL;
    reading->last_file = file;
    if (!strstr(line, " error: "))
        return;
    const char *source = reading->step.kind != OBJECT_BATCH ? reading->step.source
                         : member                           ? member
                                                            : reading->includer;
    VECTOR_PUSH(objections, (struct objection){reading->step.target, source, line,
                                               strstr(line, " redefinition ") ? file : NULL});
    reading->unblamed = source ? 0 : reading->unblamed + 1;
}

static void begin_step(struct reading *reading, char *outputs)
{
    const size_t length = strlen(outputs);
    if (length && outputs[length - 1] == ' ')
        outputs[length - 1] = '\0';
    const char *path =
        text_starts(outputs, "[code=") && strchr(outputs, ' ') ? strchr(outputs, ' ') + 1 : outputs;
    const struct object *known = objects_find(reading->originals, path);
    reading->step = known ? *known : object_at(path, &reading->tree->runner->scratch.arena);
    reading->includer = reading->last_file = NULL;
    reading->unblamed = 0;
}

void diagnostics_blame(const struct tree *tree, const struct objects *originals, const char *output,
                       struct objections *objections)
{
    struct arena *arena = &tree->runner->scratch.arena;
    struct reading reading = {.tree = tree, .originals = originals, .objections = objections};
    const size_t first = objections->count;
    char *rest = arena_string(arena, output);
    for (char *line = NULL; (line = text_next_line(&rest));) {
        if (text_starts(line, "FAILED: "))
            begin_step(&reading, line + strlen("FAILED: "));
        else if (*line == '[')
            reading.step.target = NULL;
        else if (reading.step.target)
            read_line(&reading, line);
    }
    if (objections->count == first)
        VECTOR_PUSH(objections, (struct objection){.reason = output_first_error(output, arena)});
    for (struct objection *objection = objections->items + first; objection < VECTOR_END(objections);
         objection++)
        objection->reason =
            text_replace_all(objection->reason, arena_format(arena, "%s/", tree->source), "", arena);
}

/* A message with a path would name the scratch directory. */
const char *objection_in_brief(const struct objection *objection)
{
    static const char mark[] = " error: ";
    const char *error = strstr(objection->reason, mark);
    if (!error)
        return "its code would change";
    error += strlen(mark);
    return strlen(error) > LONGEST_BRIEF || strchr(error, '/') ? "it would not compile" : error;
}
