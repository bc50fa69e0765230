/* LLVM IR as text, split into the things that it defines and declares. */
#pragma once

#include "buildtally/text.h"

enum ir_role {
    IR_EXPORTED, /* A definition that other units or the linker can see. */
    IR_IMPORTED, /* Defined elsewhere, so it matters only where it is used. */
    IR_LOCAL,    /* Its name means nothing: an internal symbol, a type, attributes or metadata. */
    IR_DEBUG     /* Debug information. */
};

struct ir_entity {
    struct slice name; /* With its sigil, as in @main, %struct.a, #0 or !1. */
    struct slice text; /* All of it, with the name and any body. */
    enum ir_role role;
    bool is_ignored;           /* A static initialiser that does nothing but set up <iostream>. */
    struct ir_entity *partner; /* For the comparison. */
};

/* Release one with free(module.items). */
struct ir_module {
    struct ir_entity *items; /* Sorted by name. */
    size_t count, capacity;
};

/* The module points into `text` and `arena`. False where the text is not IR. */
bool ir_module_parse(struct ir_module *module, const char *text, struct arena *arena);
struct ir_entity *ir_module_find(const struct ir_module *module, struct slice name);
/* Takes the next token off `rest`, past blanks and comments. It is empty at the end. */
struct slice ir_next_token(struct slice *rest);
