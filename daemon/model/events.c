#include "model/events.h"

#include "buildtally/text.h"

/* Whether the name, without template arguments, ends with one of `suffixes`. */
static bool class_ends(const char *name, const char *const *suffixes)
{
    const size_t length = strcspn(name, "<");
    for (; *suffixes; suffixes++) {
        const size_t suffix_length = strlen(*suffixes);
        if (length >= suffix_length && memcmp(name + length - suffix_length, *suffixes, suffix_length) == 0)
            return true;
    }
    return false;
}

bool event_is_container(const char *name)
{
    static const char *const containers[] = {
        "PassManager",           "Pass Manager",           "Adaptor", "ModuleInlinerWrapperPass",
        "DevirtSCCRepeatedPass", "CoroConditionalWrapper", NULL};
    return class_ends(name, containers);
}

bool event_is_analysis(const char *name)
{
    static const char *const analyses[] = {"Analysis", "AA", "AAManager", "Proxy", NULL};
    return !memchr(name, ' ', strcspn(name, "<")) &&
           (class_ends(name, analyses) || text_starts(name, "ShouldRun"));
}

enum event_kind event_kind(const char *name)
{
    static const struct {
        const char *name;
        enum event_kind kind;
    } known[] = {
        {"InstantiateClass", EVENT_KIND_TEMPLATE},
        {"InstantiateFunction", EVENT_KIND_TEMPLATE},
        {"Backend", EVENT_KIND_BACKEND},
        {"OptModule", EVENT_KIND_MODULE},
        {"OptFunction", EVENT_KIND_FUNCTION},
        {"RunPass", EVENT_KIND_RUN_PASS},
        {"RunLoopPass", EVENT_KIND_RUN_PASS},
        {"FunctionToLoopPassAdaptor", EVENT_KIND_LOOP_PASSES},
        {"Link", EVENT_KIND_PLAIN},
        {"opt", EVENT_KIND_PLAIN},
        {"codegen", EVENT_KIND_PLAIN},
        {"SROA", EVENT_KIND_PASS},
        {"GVN", EVENT_KIND_PASS},
        {"InjectTLIMappings", EVENT_KIND_PASS},
        {"PGOIndirectCallPromotion", EVENT_KIND_PASS},
        {"MemProfRemoveInfo", EVENT_KIND_PASS},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (name[0] == known[i].name[0] && strcmp(name, known[i].name) == 0)
            return known[i].kind;
    if (name[strcspn(name, " <")] == ' ')
        return EVENT_KIND_PLAIN;
    const bool is_pass = class_ends(name, (const char *const[]){"Pass", NULL}) || event_is_analysis(name) ||
                         event_is_container(name);
    return is_pass ? EVENT_KIND_PASS : EVENT_KIND_MAYBE_PASS;
}
