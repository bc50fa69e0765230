#include "templates.h"

#include "headers.h"
#include "names.h"
#include "trace.h"

namespace buildtally
{

/* One instance under one chain of others. It keeps no tree, which GCC might free or collect. */
struct instance {
    unsigned uid; /* Types and declarations are numbered separately. */
    bool is_class;
    unsigned parent, first_child, next_sibling, next_in_bucket;
    const char *name;
    location_t origin;
    int64_t total_ns;
};

enum {
    NO_INSTANCE = 0, /* Also the parent of the outermost ones. */
    MOST_INSTANCES = 1 << 18,
    MOST_NAME_BYTES = 64 << 20,
    MOST_LEVELS_READ = 1 << 14,
    MOST_LEVELS_KEPT = 256,
    /* A quick recursion is new all the way down at each sample. Its deeper levels count towards these. */
    MOST_NEW_LEVELS = 32,
    BUCKET_COUNT = 1 << 12,
};

/* A signal handler cannot allocate. Once these are full, time goes to the instances that are known. */
static instance *instances;
static unsigned instance_count = 1;
static unsigned buckets[BUCKET_COUNT];
static char *instance_names;
static size_t name_bytes;

bool templates_start()
{
    /* Pages that are never touched cost nothing. GCC's own allocator would end the compile on failure. */
    void *memory = mmap(nullptr, MOST_INSTANCES * sizeof(instance) + MOST_NAME_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    instances = static_cast<instance *>(memory);
    instance_names = reinterpret_cast<char *>(instances + MOST_INSTANCES);
    return true;
}

static unsigned find_instance(unsigned parent, tree node, location_t origin)
{
    const bool is_class = TYPE_P(node);
    const unsigned uid = is_class ? TYPE_UID(node) : DECL_UID(node);
    unsigned *bucket = &buckets[(uid * 31 + parent) % BUCKET_COUNT];
    for (unsigned i = *bucket; i != NO_INSTANCE; i = instances[i].next_in_bucket)
        if (instances[i].uid == uid && instances[i].is_class == is_class && instances[i].parent == parent)
            return i;
    if (instance_count == MOST_INSTANCES || name_bytes + NAME_MAX_BYTES > MOST_NAME_BYTES)
        return NO_INSTANCE;
    /* Naming comes before any change, since a sample may be abandoned there. */
    char *name = &instance_names[name_bytes];
    name_bytes += name_print(node, name) + 1;
    instances[instance_count] = {uid,  is_class, parent, NO_INSTANCE, instances[parent].first_child, *bucket,
                                 name, origin,   0};
    *bucket = instances[parent].first_child = instance_count;
    return instance_count++;
}

/* Deduction, constraints, and variable and alias templates count towards the instance around them, as in
 * clang. Returns how many are in `chain`, innermost first. */
static int read_chain(tree *chain)
{
    int count = 0;
    const tinst_level *level = current_instantiation();
    for (int i = 0; level && i < MOST_LEVELS_READ; i++, level = level->next) {
        tree node = level->tldcl;
        const bool is_instance =
            node && !level->targs && (RECORD_OR_UNION_TYPE_P(node) || TREE_CODE(node) == FUNCTION_DECL);
        if (is_instance && (count == 0 || chain[count - 1] != node))
            chain[count++] = node;
    }
    return count;
}

void templates_sample(location_t origin, int64_t weight_ns)
{
    static tree chain[MOST_LEVELS_READ];
    const int count = read_chain(chain);
    unsigned parent = NO_INSTANCE;
    const unsigned count_limit = instance_count + MOST_NEW_LEVELS;
    for (int depth = 0; depth < MIN(count, MOST_LEVELS_KEPT) && instance_count < count_limit; depth++) {
        parent = find_instance(parent, chain[count - 1 - depth], origin);
        if (parent == NO_INSTANCE)
            return;
        instances[parent].total_ns += weight_ns;
    }
}

static const char *event_of(bool is_class)
{
    return is_class ? "InstantiateClass" : "InstantiateFunction";
}

/* Both are indexed by `is_class`. A total leaves out what lies within a span of its own name. */
struct instance_totals {
    total sums[2];
    int open[2];
};

// NOLINTNEXTLINE(misc-no-recursion): at most MOST_LEVELS_KEPT deep.
static void write_instance(const instance &written, int64_t start_ns, instance_totals *totals)
{
    if (totals->open[written.is_class]++ == 0)
        totals->sums[written.is_class].ns += written.total_ns;
    int64_t now_ns = start_ns;
    for (unsigned i = written.first_child; i != NO_INSTANCE; i = instances[i].next_sibling) {
        write_instance(instances[i], now_ns, totals);
        now_ns += instances[i].total_ns;
    }
    totals->open[written.is_class]--;
    trace_span(event_of(written.is_class), written.name, start_ns, start_ns + written.total_ns);
}

struct placed_instance {
    int64_t wanted_start_ns;
    unsigned index;
};

static int compare_placed(const void *left, const void *right)
{
    const auto *a = static_cast<const placed_instance *>(left);
    const auto *b = static_cast<const placed_instance *>(right);
    if (a->wanted_start_ns != b->wanted_start_ns)
        return a->wanted_start_ns < b->wanted_start_ns ? -1 : 1;
    return static_cast<int>(a->index) - static_cast<int>(b->index);
}

static void write_outermost(int64_t front_end_ns, instance_totals *totals)
{
    auto_vec<placed_instance> outermost;
    int64_t unwritten_ns = 0;
    for (unsigned i = instances[NO_INSTANCE].first_child; i != NO_INSTANCE; i = instances[i].next_sibling) {
        outermost.safe_push({headers_own_start_ns(instances[i].origin), i});
        unwritten_ns += instances[i].total_ns;
    }
    outermost.qsort(compare_placed);

    /* A sample may outweigh the header that it fell in. It then runs over, but never past the front end. */
    int64_t now_ns = 0;
    for (unsigned i = 0; i < outermost.length(); i++) {
        const instance &next = instances[outermost[i].index];
        now_ns = MAX(now_ns, MIN(outermost[i].wanted_start_ns, front_end_ns - unwritten_ns));
        write_instance(next, now_ns, totals);
        now_ns += next.total_ns;
        unwritten_ns -= next.total_ns;
    }
}

void templates_write(int64_t front_end_ns, int64_t class_count, int64_t function_count)
{
    instance_totals totals = {{{0, function_count}, {0, class_count}}, {0, 0}};
    if (instances)
        write_outermost(front_end_ns, &totals);
    trace_total(event_of(false), totals.sums[0]);
    trace_total(event_of(true), totals.sums[1]);
}

} // namespace buildtally
