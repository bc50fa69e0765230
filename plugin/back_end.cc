#include "back_end.h"

#include "clock.h"
#include "trace.h"

namespace buildtally
{

enum phase { PHASE_OPTIMISER, PHASE_MACHINE_CODE, PHASE_COUNT };

struct pass_total {
    char event[64];
    hashval_t event_hash;
    enum phase phase;
    total sum;
};

struct pass_run {
    unsigned pass;
    int64_t ns;
};

struct function_time {
    char *symbol;
    bool is_mangled;
    int64_t ns[PHASE_COUNT];
    vec<pass_run> long_runs;
};

/* The first of each list stands for none: the time between passes, and passes over the whole unit. */
enum { NO_PASS = 0, NO_FUNCTION = 0 };

static vec<pass_total> pass_totals;
static hash_map<const opt_pass *, unsigned> pass_indices;
static vec<function_time> function_times;
static hash_map<int_hash<int, -1, -2>, unsigned> function_indices; /* By DECL_UID. */
static unsigned running_pass, running_function;
static int64_t running_since_ns;
static bool is_setting_up; /* GCC prepares its code generator, which is no one function's work. */

/* GCC's tree-pre becomes TreePrePass, since readers of clang's traces know a pass by that ending. */
static void name_pass(const opt_pass *pass, char *event, size_t size)
{
    const char *family = pass->type == GIMPLE_PASS ? "Tree" : pass->type == RTL_PASS ? "Rtl" : "Ipa";
    const char *name = pass->name ? pass->name : "";
    if (strncasecmp(name, family, strlen(family)) == 0 && !ISALNUM(name[strlen(family)]))
        name += strlen(family);
    char *end = stpcpy(event, family);
    for (bool starts_word = true; *name && end < event + size - sizeof "Pass"; name++) {
        if (ISALNUM(*name))
            *end++ = static_cast<char>(starts_word ? TOUPPER(*name) : *name);
        starts_word = !ISALNUM(*name);
    }
    memcpy(end, "Pass", sizeof "Pass");
}

/* A pass that has several places in the pipeline is several objects of one name. */
static unsigned find_pass(const opt_pass *pass)
{
    if (const unsigned *known = pass_indices.get(pass))
        return *known;
    pass_total added = {"", 0, pass->type == RTL_PASS ? PHASE_MACHINE_CODE : PHASE_OPTIMISER, {0, 0}};
    name_pass(pass, added.event, sizeof added.event);
    added.event_hash = htab_hash_string(added.event);
    unsigned index = 0;
    while (index < pass_totals.length() && (pass_totals[index].event_hash != added.event_hash ||
                                            strcmp(pass_totals[index].event, added.event) != 0))
        index++;
    if (index == pass_totals.length())
        pass_totals.safe_push(added);
    pass_indices.put(pass, index);
    return index;
}

/* Asking for a symbol that GCC has not made yet would mangle it early, which can renumber others. A clone,
 * such as f.isra.0, is named as its original. */
static void name_function(function_time *named, tree declaration)
{
    if (named->is_mangled || (named->symbol && !DECL_ASSEMBLER_NAME_SET_P(declaration)))
        return;
    named->is_mangled = DECL_ASSEMBLER_NAME_SET_P(declaration);
    tree name = named->is_mangled ? DECL_ASSEMBLER_NAME_RAW(declaration) : DECL_NAME(declaration);
    const char *symbol = name ? IDENTIFIER_POINTER(name) : "(unnamed)";
    symbol += *symbol == '*';
    free(named->symbol);
    named->symbol = xstrdup(symbol);
    named->symbol[strcspn(symbol, ".")] = '\0';
}

static unsigned find_current_function()
{
    if (!cfun || !cfun->decl)
        return NO_FUNCTION;
    bool is_known = false;
    unsigned &index = function_indices.get_or_insert(static_cast<int>(DECL_UID(cfun->decl)), &is_known);
    if (!is_known) {
        index = function_times.length();
        function_times.safe_push({});
    }
    name_function(&function_times[index], cfun->decl);
    return index;
}

static void bill_running_pass(unsigned function, int64_t ns)
{
    pass_total &pass = pass_totals[running_pass];
    pass.sum.ns += ns;
    pass.sum.count++;
    function_times[function].ns[pass.phase] += ns;
    if (running_pass != NO_PASS && ns >= trace_granularity_ns)
        function_times[function].long_runs.safe_push({running_pass, ns});
}

static bool is_named(const opt_pass *pass, const char *name)
{
    return pass && pass->name && strcmp(pass->name, name) == 0;
}

bool back_end_has_run()
{
    return !pass_totals.is_empty();
}

void back_end_switch(const opt_pass *pass)
{
    const int64_t now_ns = clock_now_ns();
    if (!back_end_has_run()) {
        pass_totals.safe_push({});
        function_times.safe_push({});
        running_since_ns = now_ns;
    }
    /* Between passes GCC prepares the next function: it lowers it to GIMPLE, or inlines into it. */
    const unsigned function = find_current_function();
    const bool was_preparing = running_pass == NO_PASS && !is_setting_up;
    bill_running_pass(was_preparing ? function : running_function, now_ns - running_since_ns);
    /* These two quick passes end a list, and no hook marks that. The set-up follows the first. */
    is_setting_up = is_named(pass, "simdclone");
    const bool ends_list = is_setting_up || is_named(pass, "*build_cgraph_edges");
    running_pass = pass && !ends_list ? find_pass(pass) : unsigned{NO_PASS};
    running_function = function;
    running_since_ns = now_ns;
}

static void write_long_runs(const function_time &function, enum phase phase, int64_t now_ns)
{
    for (unsigned i = 0; i < function.long_runs.length(); i++) {
        const pass_run &run = function.long_runs[i];
        if (pass_totals[run.pass].phase == phase) {
            trace_span(pass_totals[run.pass].event, nullptr, now_ns, now_ns + run.ns);
            now_ns += run.ns;
        }
    }
}

/* Returns its end. */
static int64_t write_phase(enum phase phase, const char *event, int64_t start_ns)
{
    int64_t now_ns = start_ns;
    for (unsigned i = 0; i < function_times.length(); i++) {
        const function_time &function = function_times[i];
        write_long_runs(function, phase, now_ns);
        if (i != NO_FUNCTION && function.ns[phase])
            trace_span("OptFunction", function.symbol, now_ns, now_ns + function.ns[phase]);
        now_ns += function.ns[phase];
    }
    trace_span(event, nullptr, start_ns, now_ns);
    trace_total(event, {now_ns - start_ns, 1});
    return now_ns;
}

void back_end_write(int64_t start_ns, int64_t end_ns)
{
    write_phase(PHASE_MACHINE_CODE, "CodeGenPasses", write_phase(PHASE_OPTIMISER, "Optimizer", start_ns));
    trace_span("Backend", nullptr, start_ns, end_ns);
    trace_total("Backend", {end_ns - start_ns, 1});
    total functions = {0, function_times.length() - 1};
    for (unsigned i = NO_FUNCTION + 1; i < function_times.length(); i++)
        functions.ns += function_times[i].ns[PHASE_OPTIMISER] + function_times[i].ns[PHASE_MACHINE_CODE];
    trace_total("OptFunction", functions);
    for (unsigned i = NO_PASS + 1; i < pass_totals.length(); i++)
        trace_total(pass_totals[i].event, pass_totals[i].sum);
}

} // namespace buildtally
