#include "analysis/diff/setup.h"

#include "buildtally/file.h"
#include "model/language.h"

bool unit_is_pch(const struct state_entry *unit)
{
    return unit->source &&
           (text_starts(path_base(unit->source), "cmake_pch.") || language_is_header(unit->source));
}

bool unit_is_unity(const struct state_entry *unit)
{
    const char *meson = unit->source ? strstr(path_base(unit->source), "-unity") : NULL;
    return meson ? strspn(meson + strlen("-unity"), "0123456789") > 0
                 : unit->source && strstr(unit->source, "Unity/unity_");
}

void setup_note_pch(struct pch_changes *pch, const struct changes *changes)
{
    const struct ids *files = &changes->pair->present[SPAN_HEADER];
    if (!unit_is_pch(changes->pair->entries[NEW]) || !changes->has_other_includes)
        return;
    VECTOR_EXTEND(&pch->states, changes->pair->files.count);
    for (size_t i = 0; i < files->count; i++)
        if (changes_file_state(changes, files->items[i]) != FILE_SAME)
            pch->states.items[files->items[i]] = changes_file_state(changes, files->items[i]);
}

/* With clang a unit depends on the files of its precompiled header, so a header that moves between the two is
 * an input on both sides, and so is the edited file that moved it. With GCC it leaves one as it enters the
 * other. */
static bool find_moved_header(const struct changes *changes, const struct pch_changes *pch,
                              struct cause *cause)
{
    const struct ids *files = &changes->pair->present[SPAN_HEADER];
    int64_t longest_us = -1;
    bool is_exchanged = false;
    for (size_t i = 0; i < files->count; i++) {
        const uint32_t number = files->items[i];
        const struct pair_file *file = pair_file(changes->pair, number);
        const uint32_t in_pch = number < pch->states.count ? pch->states.items[number] : FILE_SAME;
        const enum side outside = in_pch == FILE_ADDED ? OLD : NEW; /* Where the unit must read it itself. */
        if (in_pch == FILE_EDITED)
            cause->file = file->path;
        if ((in_pch != FILE_ADDED && in_pch != FILE_REMOVED) || !file->versions[outside].id)
            continue;
        is_exchanged |= !file->versions[!outside].id;
        if (file->total_us[outside] > longest_us) {
            longest_us = file->total_us[outside];
            cause->name = file->path;
            cause->has_entered_pch = in_pch == FILE_ADDED;
        }
    }
    return cause->name && (cause->file || is_exchanged);
}

/* The flags of `text` that `other` lacks, or NULL. Both start with the compiler. */
static const char *flags_not_in(const char *text, const char *other, struct arena *arena)
{
    const char *padded = arena_format(arena, "%s ", other);
    struct buffer flags = {0};
    for (const char *at = strchrnul(text, ' '); *at; at = strchrnul(at + 1, ' ')) {
        const int length = (int)(strchrnul(at + 1, ' ') - at);
        if (!strstr(padded, arena_format(arena, "%.*s ", length, at)))
            buffer_add(&flags, at, (size_t)length);
    }
    return flags.count ? (const char *)arena_adopt(arena, buffer_text(&flags)) + 1 : NULL;
}

static bool shape_code(const char *flags)
{
    static const char *const starts[] = {"-O", "-g", "-std=", "-fsanitize", "-flto", "/O"};
    for (const char *at = flags; at; at = strchr(at + 1, ' '))
        for (size_t i = 0; i < COUNT_OF(starts); i++)
            if (text_starts(at + (*at == ' '), starts[i]))
                return true;
    return false;
}

bool setup_flags_shape_code(const struct cause *cause)
{
    return shape_code(cause->name) || shape_code(cause->via);
}

bool setup_find_cause(const struct changes *changes, const struct pch_changes *pch, struct cause *cause,
                      struct arena *arena)
{
    const struct toolchain *old = &changes->pair->toolchains[OLD];
    const struct toolchain *new = &changes->pair->toolchains[NEW];
    const struct state_entry *unit = changes->pair->entries[NEW];
    if (changes->has_other_compiler) {
        const struct slice *names = changes->compilers;
        *cause = (struct cause){CAUSE_COMPILER, arena_copy(arena, names[NEW].bytes, names[NEW].length),
                                .via = arena_copy(arena, names[OLD].bytes, names[OLD].length)};
        return true;
    }
    if (changes->uses_pch[OLD] != changes->uses_pch[NEW]) {
        *cause =
            (struct cause){changes->uses_pch[NEW] ? CAUSE_PCH_ADDED : CAUSE_PCH_REMOVED, .via = unit->target};
        return true;
    }
    *cause = (struct cause){CAUSE_PCH_CHANGED, .via = unit->target};
    if (changes->uses_pch[NEW] && !unit_is_pch(unit) && find_moved_header(changes, pch, cause))
        return true;
    if (!changes->has_other_flags)
        return false;
    *cause = (struct cause){CAUSE_FLAGS, flags_not_in(new->shown_flags, old->shown_flags, arena),
                            .via = flags_not_in(old->shown_flags, new->shown_flags, arena)};
    /* A flag that came with an edit, such as a new -I, is seldom the cause. */
    return !changes->has_edits || setup_flags_shape_code(cause);
}
