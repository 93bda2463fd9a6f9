/* A job is one compile: a file, how to compile it, and afterwards what came of it. */
#pragma once

#include "cli/pipelines.h"
#include "runtime/statistics.h"

/* Which entry points a job takes, if its settings name none and the module has several. */
typedef enum Entries { ENTRIES_MAIN, ENTRIES_UNLESS_MAIN, ENTRIES_ALL } Entries;

/* What only some jobs have, besides their statistics. Each is a cost. */
typedef enum Figure {
    FIGURE_ESTIMATED_CYCLES, /* that one wave issues for, without running it */
    FIGURE_MODELLED_CYCLES,
    FIGURE_MODELLED_LATENCY,
    FIGURE_EXECUTED,
    FIGURE_CACHE_LINES,
    FIGURE_BANK_CONFLICTS,
    FIGURE_COUNT
} Figure;

extern const char *const figure_keys[FIGURE_COUNT];

typedef struct Job {
    const char *file; /* as the user or the list wrote it */
    const char *path; /* where to find it */
    Strings paths;    /* the same, or several for a pipeline */
    const char *name; /* the same for the same shader in another folder or list */
    Settings settings;
    Entries entries;
    bool is_one_of_several; /* of its module's entry points */
    const char *specs;      /* "ID=VALUE ..." from a list, or "" */
    const char *variant;    /* those as a key, while jobs are compared */
    const char *label;      /* what a traced program calls it; NULL unless it is from a profile */
    const char *output;     /* NULL if the code is not kept */
    Strings outputs;        /* of a pipeline's code objects, once they are written: `output` with each stage's ending */

    const char *error; /* NULL on success, and then the rest is valid */
    const char *entry;
    const char *stage, *assumed; /* NULL for a compute shader */
    uint32_t wave_size;
    double compile_us;
    uint32_t statistics[STATISTIC_COUNT];
    uint64_t figures[FIGURE_COUNT];
    uint32_t has_figures; /* a bit for each */
} Job;

typedef VECTOR(Job) Jobs;

Job *add_job(Arena *arena, Jobs *jobs, const char *file, const Settings *settings);

/* Adds a file, or every shader in and below a folder, in the order of their names. */
void add_path_jobs(Arena *arena, Jobs *jobs, const char *path, const Settings *settings);

/* Adds a job for each line "FILE ENTRY WAVE [ID=VALUE]..." of a list. A malformed line becomes a failed job. */
void add_listed_jobs(Arena *arena, Jobs *jobs, const char *list, const Settings *settings);
void add_jobs_of_text(Arena *arena, Jobs *jobs, const char *list, char *text, const Settings *settings);

/* Gives each job an output of its own in the folder, which is made if need be. */
void name_outputs(Arena *arena, Jobs *jobs, const char *folder, const char *extension);

static inline bool is_pipeline(const Job *job)
{
    return job->paths.count > 1;
}

/* The job's own modules, and after them its partners. */
Modules load_job(Arena *arena, Job *job);

/* Of the entry point that the job means in one of them. NULL if the compiler refuses it. */
const struct ws_interface *reflect_module(ws_compiler *compiler, const Job *job, const Modules *modules, size_t index);

/* Once. Gives the programs that run the job's own modules. */
ws_pipeline compile_with_options(Arena *arena, ws_compiler *compiler, const Job *job, const Modules *modules,
                                 const ws_options *options);

/* Compiles `repeat` times, at least once, and fills in the results that are numbers. */
ws_pipeline compile_job(Arena *arena, ws_compiler *compiler, Job *job, const Modules *modules, unsigned repeat);

/* Sets the job's wave size and statistics. */
void record_statistics(Job *job, ws_pipeline pipeline);

static inline void add_figure(Job *job, Figure figure, uint64_t amount)
{
    job->figures[figure] += amount;
    job->has_figures |= 1u << figure;
}

/* The processor time of this thread. */
double thread_microseconds(void);
