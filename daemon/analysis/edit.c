#include "analysis/edit.h"

/* The target, file or class that it changes. */
static const char *subject_of(const struct edit *edit)
{
    if (edit->kind == EDIT_PCH || edit->kind == EDIT_OWN_PCH)
        return edit->pch.target->name ? edit->pch.target->name : "";
    if (edit->kind == EDIT_DUPLICATE)
        return edit->duplicate.borrower->name;
    if (edit->kind == EDIT_UNITY)
        return "";
    return edit->kind == EDIT_INCLUDE ? edit->include.key : edit->extern_template.name;
}

static int64_t line_of(const struct edit *edit)
{
    return edit->kind == EDIT_INCLUDE ? edit->include.line : 0;
}

static int compare_edits(const void *left, const void *right)
{
    const struct edit *a = left;
    const struct edit *b = right;
    if (a->saving.us != b->saving.us)
        return compare_i64(b->saving.us, a->saving.us);
    const int by_subject = strcmp(subject_of(a), subject_of(b));
    return by_subject ? by_subject : compare_i64(line_of(a), line_of(b));
}

void edit_list_keep_best(struct edit_list *list, struct edit_limits limits)
{
    size_t counts[EDIT_KIND_COUNT] = {0};
    size_t kept = 0;
    VECTOR_SORT(list, compare_edits);
    for (size_t i = 0; i < list->count && kept < limits.most; i++) {
        const struct edit *edit = &list->items[i];
        if (max_i64(edit->saving.us, edit->saving.most_us) >= limits.least_us &&
            (edit->kind == EDIT_PCH || counts[edit->kind]++ < limits.most_unsure))
            list->items[kept++] = *edit;
    }
    list->count = kept;
}
