#include "fix/findings.h"

#include "buildtally/format.h"

static struct cell share_of_build(const struct findings *findings, int64_t us)
{
    return findings->before_us ? cell_percent(us, findings->before_us) : cell_null();
}

static struct cell edit_cost(int64_t before_us, int64_t after_us)
{
    return before_us && after_us ? cell_percent(after_us - before_us, before_us) : cell_null();
}

static void add_kept(const struct findings *findings, struct reply *reply)
{
    static const struct column columns[] = {{"saving_percent", "saves", COLUMN_PERCENT},
                                            {"saving_us", "CPU time", COLUMN_TIME},
                                            {"edit_cost_percent", "after an edit", COLUMN_PERCENT_CHANGE},
                                            {"kind", "kind", COLUMN_TEXT},
                                            {"title", "change", COLUMN_TEXT},
                                            {"verified", NULL, COLUMN_FLAG}};
    struct column *shown = arena_alloc(&reply->arena, COUNT_OF(columns), sizeof *shown);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        shown[i] =
            (struct column){columns[i].key, findings->kept.count ? columns[i].label : NULL, columns[i].type};
    struct table *table = reply_table(reply, "rows", NULL, shown, COUNT_OF(columns));
    for (const struct kept_change *change = findings->kept.items; change < VECTOR_END(&findings->kept);
         change++)
        table_row(table, (struct cell[]){
                             share_of_build(findings, change->saving_us), cell_integer(change->saving_us),
                             edit_cost(change->edit_before_us, change->edit_after_us),
                             cell_text(change->kind), cell_text(change->title), cell_integer(true)});
}

static void add_rejected(const struct findings *findings, struct reply *reply)
{
    static const struct column columns[] = {
        {"kind", NULL, COLUMN_TEXT}, {"title", NULL, COLUMN_TEXT}, {"reason", NULL, COLUMN_TEXT}};
    struct table *table = reply_table(reply, "rejected", NULL, columns, COUNT_OF(columns));
    struct buffer text = {0};
    for (size_t i = 0; i < findings->rejected.count; i++) {
        const struct rejected_change *change = &findings->rejected.items[i];
        table_row(table, (struct cell[]){cell_text(change->kind), cell_text(change->title),
                                         cell_text(change->reason)});
        buffer_format(&text, "%s: %s\n", change->title, change->reason);
    }
    if (text.count) {
        reply_say(reply, BLOCK_TEXT, "Left out:");
        reply_say(reply, BLOCK_CODE, "%s", buffer_text(&text));
    }
    free(text.items);
}

static void add_total(const struct findings *findings, struct reply *reply)
{
    const int64_t before_us = findings->kept.items[0].edit_before_us;
    const int64_t after_us = findings->kept.items[findings->kept.count - 1].edit_after_us;
    if (findings->before_us)
        reply_say(reply, BLOCK_TEXT,
                  "A clean build takes %s of CPU time instead of %s, which is %.0f%% less.",
                  format_time(findings->after_us).text, format_time(findings->before_us).text,
                  percent_of(findings->before_us - findings->after_us, findings->before_us));
    if (before_us && after_us)
        reply_say(reply, BLOCK_TEXT, "Compiling after a typical edit takes %s instead of %s, going by %s.",
                  format_time(after_us).text, format_time(before_us).text,
                  findings->typical_commits
                      ? format_plural((int64_t)findings->typical_commits, "recent commit").text
                      : "an edit of each source, as git shows no edits");
}

static void add_review(const struct findings *findings, struct reply *reply)
{
    cJSON *files = cJSON_CreateArray();
    for (size_t i = 0; i < findings->to_review.count; i++) {
        cJSON_AddItemToArray(files, json_of_text(findings->to_review.items[i]));
        reply_say(reply, BLOCK_TEXT,
                  "Review %s: it has #if branches, and only this configuration was compiled.",
                  findings->to_review.items[i]);
    }
    reply_fact_json(reply, "review", files);
}

void findings_describe(const struct findings *findings, const char *destination, const char *root,
                       struct reply *reply)
{
    const bool is_measured = findings->before_us > 0;
    reply_fact(reply, "patch", cell_text(findings->kept.count ? destination : NULL));
    reply_fact(reply, "root", cell_text(root));
    reply_fact(reply, "before_us", cell_known(is_measured ? findings->before_us : -1));
    reply_fact(reply, "after_us", cell_known(is_measured ? findings->after_us : -1));
    reply_fact(reply, "saving_percent", share_of_build(findings, findings->before_us - findings->after_us));
    reply_fact(reply, "stopped", cell_text(findings->stopped));
    add_kept(findings, reply);
    if (findings->kept.count)
        add_total(findings, reply);
    add_review(findings, reply);
    add_rejected(findings, reply);
    for (size_t i = 0; i + 1 < findings->instructions.count; i += 2) {
        reply_say(reply, BLOCK_TEXT, "%s", findings->instructions.items[i]);
        reply_say(reply, BLOCK_CODE, "%s", findings->instructions.items[i + 1]);
    }
    if (findings->kept.count)
        reply_say(reply, BLOCK_TEXT, "Apply the patch in %s with 'git apply' or 'patch -p1'.", root);
    else
        reply_say(reply, BLOCK_TEXT,
                  "No change was proved to make the build faster, so no patch was written.");
    for (size_t i = 0; i < findings->notes.count; i++)
        reply_say(reply, BLOCK_NOTE, "%s", findings->notes.items[i]);
}

void findings_release(struct findings *findings)
{
    free(findings->kept.items);
    free(findings->rejected.items);
    free((void *)findings->notes.items);
    free((void *)findings->to_review.items);
    free((void *)findings->instructions.items);
}
