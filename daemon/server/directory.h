/* One build directory, on the loop's thread. It runs one sync at a time on a worker. A job is served by a
 * sync that starts after the job arrived, so the job sees every trace that was closed by then. */
#pragma once

#include "server/sync.h"

/* What all directories share, and how they report to the list that holds them. */
struct directory_host {
    uv_loop_t *loop;
    const char *state_directory;
    void (*on_checkout_changed)(void *context);
    void (*on_usage_changed)(void *context); /* One was opened, unwatched, removed or created. */
    void *context;
};

struct directory {
    const char *path;
    char *checkout;  /* NULL until it is known. */
    bool is_watched; /* A change takes effect with the next sync. */
    /* Asleep, it holds no descriptor and little memory. A query wakes it, and so does a change to its top
     * level or to ninja's log, which it checks on a timer. */
    bool is_asleep;
    bool is_missing; /* As of its last sync. */
    int64_t last_built_us;
    int64_t woken_us;   /* When it was last queried, or seen to change while asleep. */
    int32_t user_count; /* The clients whose latest request was about it. */
    struct writer writer;

    /* The rest is for directory.c alone. */
    const struct directory_host *host;
    struct arena arena;
    int64_t generation, retry_ms;
    int64_t sleep_signature; /* From the first sync after it fell asleep; 0 before that. */
    struct sync sync, next_sync;
    struct jobs subscribers;
    bool is_syncing, needs_another_sync, is_opening, needs_warm_up, is_warming_up, is_shut_down;
    atomic_bool is_warm_up_cancelled;
    uv_work_t sync_work, warm_up_work;
    struct poll *poll;     /* On the watcher's descriptor. */
    uv_timer_t timer;      /* During a sync it reports progress, and otherwise it starts the next. */
    uv_timer_t live_timer; /* Runs the subscribers again. */
};

struct directory *directory_create(const struct directory_host *host, const char *path);
/* Cancels its work and closes its handles. Destroy it once the loop has ended. */
void directory_shut_down(struct directory *directory);
void directory_destroy(struct directory *directory);
const char *directory_database_path(const struct directory_host *host, const char *path, struct arena *arena);

/* Starts a sync, now or when the running one ends. */
void directory_request_sync(struct directory *directory);
void directory_set_asleep(struct directory *directory, bool is_asleep);
/* After the next sync, adds to job->synced or sets the job's error, and calls job->on_synced. A `status` job
 * does not wait for a long scan that was started for others: it gets the scan's progress instead. */
void directory_sync_for(struct directory *directory, struct job *job);
/* Has directory_sync_for() called once, when the directory has changed since the job last saw it. */
void directory_subscribe(struct directory *directory, struct job *job);
/* Whether the job was still waiting for a change. */
bool directory_unsubscribe(struct directory *directory, const struct job *job);

/* Several queries may report the same damage, so each says which database it was in. */
void directory_report_damage(struct directory *directory, int32_t database_serial);
/* Ends a `run` whose client went away. */
void directory_abandon_run(struct directory *directory);
