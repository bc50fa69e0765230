/* The directory in which `run` leaves the records of steps, with their traces and depfiles. A step's files
 * stay until it is committed, so a crash loses none. */
#pragma once

#include "base/text_set.h"
#include "formats/step_record.h"

struct step_records {
    struct step_record *items;
    size_t count, capacity;
};

/* Zero it, then open it. */
struct record_files {
    char *directory;
    struct text_set taken; /* The files to delete at the next commit. */
    struct arena arena;
    struct text_set notes; /* For the user, each once. */
    struct arena notes_arena;
};

/* Also deletes what killed compilers have left there long ago. */
void record_files_open(struct record_files *files, const char *database);
/* The records that have not been taken yet, in the order in which they ended. All belongs to `arena`. */
struct step_records record_files_take(struct record_files *files, struct arena *arena);
/* Whether the file lies in the directory, and so is not the user's. */
bool record_files_holds(const struct record_files *files, const char *path);
/* Call it after each commit. */
void record_files_delete_taken(struct record_files *files);
void record_files_add_note(struct record_files *files, const char *note);
/* The notes since the last call. They belong to `arena`. */
struct strings record_files_take_notes(struct record_files *files, struct arena *arena);
void record_files_forget_notes(struct record_files *files);
void record_files_release(struct record_files *files);
