/* Whether a changed project compiles to the same code as the original. It is shown in a tree of its own,
 * whose objects are unoptimised and can be compared one definition at a time. */
#pragma once

#include "fix/object_code.h"
#include "fix/tree.h"

struct target_code {
    const char *name;
    struct definitions definitions; /* Sorted by name and digest. */
};

struct proof {
    struct tree tree;
    struct objects objects; /* Of the original, like the next. */
    VECTOR(struct target_code) targets;
};

/* Something that does not compile, or is not the same. */
struct objection {
    const char *target; /* NULL where it is not about one. */
    const char *source; /* NULL where none can be blamed. */
    const char *reason;
    const char *redefined_in; /* The file whose definition the compiler has met before, or NULL. */
};

struct objections {
    struct objection *items;
    size_t count, capacity;
};

/* Which definitions a change may drop. */
enum leeway {
    LEEWAY_NONE,
    LEEWAY_INLINE, /* Inline functions and instantiations that nothing uses or that a library has. */
};

/* Settings that make a tree fit for proofs, for the compilers that `configured` uses. They make traces too
 * where that can be done; otherwise `lack` says why not. NULL if the compiler is neither clang nor GCC. */
const char *proof_settings(const struct tree *configured, struct error *lack);
/* Builds the original. */
bool proof_begin(struct proof *proof, struct error *err);
/* Builds the tree as it is now, and appends what is wrong with it. `failures` is as for tree_build(). */
bool proof_check(struct proof *proof, enum leeway leeway, const char *failures, struct objections *objections,
                 struct error *err);
/* Whether two targets of the original have the same code; NULL, or what differs. */
const char *proof_compare_targets(const struct proof *proof, const char *first, const char *second);
/* NULL for a target that compiles nothing. */
const struct definitions *proof_definitions(const struct proof *proof, const char *target);
void proof_release(struct proof *proof);
