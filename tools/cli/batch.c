/* Workers take the next job until none is left. Each has a compiler and an arena of its own, so a failure ends one
 * job and nothing else. */
#include "cli/batch.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/aco.h"
#include "cli/aco_lines.h"
#include "cli/depfile.h"
#include "cli/entries.h"
#include "cli/explained.h"
#include "cli/ledger.h"

enum { PROGRESS_WIDTH = 40 };

typedef struct Queue {
    Batch *batch;
    Jobs *parts; /* for each job: those that it was split into */
    atomic_uint taken, finished;
    bool shows_progress;
} Queue;

typedef struct Worker {
    Queue *queue;
    pthread_t thread;
    ws_compiler *compiler;
    Arena scratch; /* of one job */
    Arena results; /* the strings in its finished jobs */
} Worker;

/* It follows a geometry shader without NGG, and runs no stage of its own. */
static bool is_copy_shader(const ws_shader *shader)
{
    return shader->graphics && !shader->graphics->stages;
}

/* Each beside `output`, with its stage before the ending. */
static void write_code_objects(Worker *worker, Job *job, ws_pipeline pipeline)
{
    if (is_standard_output(job->output))
        fail(&worker->scratch, "%s: a pipeline has several code objects, so name a file with -o", job->path);
    int length = (int)strlen(job->output) - (has_extension(job->output, "elf") ? (int)strlen(".elf") : 0);
    for (size_t i = 0; i < pipeline.count; i++) {
        const ws_shader *shader = pipeline.shaders[i];
        const char *path = format(&worker->results, "%.*s.%s.elf", length, job->output,
                                  is_copy_shader(shader) ? "copy" : ws_describe_stage(shader->stage)->extension);
        write_file(&worker->scratch, path, shader->elf, shader->elf_size);
        add_string(&worker->results, &job->outputs, path);
    }
}

static const char *pipeline_text(Worker *worker, const Job *job, const Modules *modules, ws_options options)
{
    Emit emit = worker->queue->batch->emit;
    if (emit == EMIT_FLOW_GRAPH)
        fail(&worker->scratch, "%s: a flow graph is of one shader: name the others with --link", job->path);
    options.flags |= emit == EMIT_IR ? WS_EMIT_IR : WS_EMIT_ASSEMBLY;
    ws_pipeline pipeline = compile_with_options(&worker->scratch, worker->compiler, job, modules, &options);
    Text text = {.arena = &worker->scratch};
    for (size_t i = 0; i < pipeline.count; i++) {
        const ws_shader *shader = pipeline.shaders[i];
        text_printf(&text, "%s; The %s shader's program\n%s", i ? "\n" : "",
                    is_copy_shader(shader) ? "copy" : ws_describe_stage(shader->stage)->name,
                    emit == EMIT_IR ? shader->ir : shader->assembly);
    }
    return text.chars;
}

static const char *shader_text(Worker *worker, const Job *job, const Modules *modules, ws_options options)
{
    Arena *arena = &worker->scratch;
    Emit emit = worker->queue->batch->emit;
    options.flags |= emit == EMIT_IR ? WS_EMIT_IR : WS_EXPLAIN;
    ws_shader shader = *compile_with_options(arena, worker->compiler, job, modules, &options).shaders[0];
    if (emit == EMIT_IR)
        return shader.ir;
    Explained x = explained_shader(arena, job->path, modules->items[0], &job->settings, shader);
    return emit == EMIT_ASSEMBLY ? annotated_assembly(&x) : flow_graph_as_dot(&x);
}

static void write_output(Worker *worker, Job *job, const Modules *modules, ws_pipeline pipeline)
{
    if (worker->queue->batch->emit != EMIT_ELF) {
        /* A compile of its own, so that printing is no part of the measured time. */
        const char *text =
            (is_pipeline(job) ? pipeline_text : shader_text)(worker, job, modules, library_options(&job->settings));
        if (job->is_one_of_several && is_standard_output(job->output))
            text =
                format(&worker->scratch, "; The entry point %s\n%s\n", printable(&worker->scratch, job->entry), text);
        write_file(&worker->scratch, job->output, text, strlen(text));
    } else if (is_pipeline(job)) {
        write_code_objects(worker, job, pipeline);
    } else {
        write_file(&worker->scratch, job->output, pipeline.shaders[0]->elf, pipeline.shaders[0]->elf_size);
    }
}

static void write_all_kernels(Worker *worker, const Job *job, Bytes spirv)
{
    ws_options options = library_options(&job->settings);
    ws_kernels kernels;
    if (ws_compile_kernels(worker->compiler, spirv.data, spirv.size, &options, &kernels) != WS_OK)
        fail(&worker->scratch, "%s: %s", job->path, ws_error_message(worker->compiler));
    write_file(&worker->scratch, job->output, kernels.elf, kernels.elf_size);
}

static void describe_job(Arena *arena, Job *job, const Modules *modules, ws_pipeline pipeline)
{
    const ws_shader *first = pipeline.shaders[0];
    const char *given = job->settings.options.entry;
    job->entry = format(arena, "%s", is_pipeline(job) && given ? given : first->entry);
    if (!first->graphics)
        return;
    job->stage = is_pipeline(job) ? "pipeline" : ws_describe_stage(first->stage)->name;
    job->assumed = describe_assumptions(arena, pipeline, &job->settings.options, modules->count == 1);
}

static void add_estimate(Job *job, const Explained *x)
{
    const double *cycles = instruction_cycles(x);
    for (size_t i = 0; i < x->facts->instruction_count; i++)
        add_figure(job, FIGURE_ESTIMATED_CYCLES, (uint64_t)cycles[i]);
}

static void estimate(Worker *worker, Job *job, const Modules *modules)
{
    ws_options options = library_options(&job->settings);
    options.flags |= WS_EXPLAIN;
    options.print_after = NULL;
    ws_pipeline pipeline = compile_with_options(&worker->scratch, worker->compiler, job, modules, &options);
    for (size_t i = 0; i < pipeline.count; i++)
        add_estimate(job, &(Explained){&worker->scratch, .facts = pipeline.shaders[i]->explanation});
}

static void do_aco_job(Worker *worker, Job *job, const Modules *modules, ws_pipeline ours)
{
    Arena *arena = &worker->scratch;
    const Batch *batch = worker->queue->batch;
    Programs programs = compile_with_aco(arena, batch->radv, worker->compiler, job, modules, ours, batch->repeat);
    Text text = {.arena = arena};
    for (Explained *x = programs.items; x < programs.items + programs.count; x++) {
        if (job->output)
            add_aco_lines(x, worker->compiler, job, modules, x->shader.stage);
        if (batch->estimates)
            add_estimate(job, x);
        if (job->output && is_pipeline(job) && batch->emit == EMIT_ASSEMBLY)
            text_printf(&text, "%s; %s\n", text.length ? "\n" : "", x->shader.entry);
        if (job->output)
            text_printf(&text, "%s", batch->emit == EMIT_ASSEMBLY ? annotated_assembly(x) : flow_graph_as_dot(x));
    }
    if (job->output)
        write_file(arena, job->output, text.chars, text.length);
}

static void finish_job(Worker *worker, Job *job, Modules modules)
{
    Arena *arena = &worker->scratch;
    const Batch *batch = worker->queue->batch;
    Module module = modules.items[0];
    const char *rule = batch->depfile ? make_rule(arena, job->output, module.sources) : NULL;
    if (batch->emit == EMIT_SPIRV) {
        write_file(arena, job->output, module.spirv.data, module.spirv.size);
    } else if (batch->all_entries) {
        write_all_kernels(worker, job, module.spirv);
    } else {
        ws_pipeline pipeline = compile_job(arena, worker->compiler, job, &modules, batch->repeat);
        describe_job(&worker->results, job, &modules, pipeline);
        if (batch->radv)
            do_aco_job(worker, job, &modules, pipeline);
        else if (job->output)
            write_output(worker, job, &modules, pipeline);
        else if (batch->estimates)
            estimate(worker, job, &modules);
    }
    if (rule)
        write_file(arena, batch->depfile, rule, strlen(rule));
}

/* `modules` serve the first part, and the others too unless they are of HLSL. */
static void attempt_part(Worker *worker, Job *part, const Modules *modules, bool is_first)
{
    Arena *arena = &worker->scratch;
    ArenaMark mark = arena_mark(arena);
    if (setjmp(arena->on_failure))
        part->error = format(&worker->results, "%s (entry point '%s')", arena->message, part->settings.options.entry);
    else if (is_first || !modules->items->hlsl_entries.count)
        finish_job(worker, part, *modules);
    else
        finish_job(worker, part, load_job(arena, part));
    arena->status = WS_OK;
    arena_rewind(arena, mark);
}

static void do_job(Worker *worker, Job *job)
{
    const Batch *batch = worker->queue->batch;
    bool is_of_module = batch->emit == EMIT_SPIRV || batch->all_entries;
    if (is_pipeline(job) && is_of_module)
        fail(&worker->scratch, "%s: that output is of one module, and not of a pipeline", job->path);
    if (is_of_module || is_pipeline(job) || job->settings.partner || job->settings.options.entry)
        job->entries = ENTRIES_MAIN;
    Job given = *job;
    Modules modules = load_job(&worker->scratch, job);
    Jobs *parts = &worker->queue->parts[job - batch->jobs.items];
    if (job->entries != ENTRIES_MAIN)
        *parts = split_into_entries(&worker->results, worker->compiler, &given, modules.items);
    if (parts->count)
        parts->items->settings.options.wave_size = job->settings.options.wave_size;
    else
        finish_job(worker, job, modules);
    for (uint32_t i = 0; i < parts->count; i++)
        attempt_part(worker, &parts->items[i], &modules, i == 0);
}

static void attempt_job(Worker *worker, Job *job)
{
    arena_reset(&worker->scratch);
    if (setjmp(worker->results.on_failure))
        job->error = "out of memory";
    else if (setjmp(worker->scratch.on_failure))
        job->error = format(&worker->results, "%s", worker->scratch.message);
    else
        do_job(worker, job);
}

static void show_progress(unsigned finished, unsigned total)
{
    char bar[PROGRESS_WIDTH + 1] = {0};
    memset(bar, '#', (size_t)finished * PROGRESS_WIDTH / total);
    fprintf(stderr, "[%-*s] %u/%u\r", PROGRESS_WIDTH, bar, finished, total);
}

static void *work(void *argument)
{
    Worker *worker = argument;
    Queue *queue = worker->queue;
    Jobs jobs = queue->batch->jobs;
    for (unsigned next; (next = queue->taken++) < jobs.count;) {
        if (!jobs.items[next].error)
            attempt_job(worker, &jobs.items[next]);
        if (queue->shows_progress)
            show_progress(++queue->finished, jobs.count);
    }
    return NULL;
}

static unsigned core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

/* The first worker is this thread. Returns how many there are, which is fewer than wanted if resources run out. */
static unsigned start_workers(Queue *queue, Worker *workers, unsigned wanted)
{
    for (unsigned count = 0; count < wanted; count++) {
        Worker *worker = &workers[count];
        *worker = (Worker){.queue = queue, .compiler = ws_compiler_create(NULL)};
        arena_init(&worker->scratch, NULL);
        arena_init(&worker->results, NULL);
        if (!worker->compiler || (count > 0 && pthread_create(&worker->thread, NULL, work, worker) != 0)) {
            ws_compiler_destroy(worker->compiler);
            return count;
        }
    }
    return wanted;
}

/* One job may finish before another has read its files, so all of them are noted first. */
static void protect_files(Arena *arena, const Batch *batch)
{
    reserve_output(arena, batch->depfile);
    if (batch->depfile)
        require_writable(arena, batch->depfile);
    for (const Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++) {
        reserve_output(arena, job->output);
        for (uint32_t i = 0; job->output && batch->jobs.count > 1 && i < job->paths.count; i++)
            note_source(arena, job->paths.items[i], &job->settings.source);
    }
}

static Jobs with_parts(Arena *arena, Jobs jobs, const Jobs *parts)
{
    Jobs all = {0};
    for (uint32_t i = 0; i < jobs.count; i++) {
        if (!parts[i].count || jobs.items[i].error)
            VECTOR_PUSH(arena, all, jobs.items[i]);
        for (uint32_t j = 0; j < parts[i].count && !jobs.items[i].error; j++) {
            Job part = parts[i].items[j];
            part.settings.options.entry = format(arena, "%s", part.settings.options.entry);
            part.output = part.output ? format(arena, "%s", part.output) : NULL;
            VECTOR_PUSH(arena, all, part);
        }
    }
    return all;
}

unsigned compile_batch(Arena *arena, Batch *batch)
{
    protect_files(arena, batch);
    Jobs jobs = batch->jobs;
    Queue queue = {.batch = batch, .shows_progress = jobs.count > 1 && isatty(STDERR_FILENO)};
    queue.parts = ARENA_ZEROED(arena, Jobs, jobs.count);
    unsigned wanted = MIN(batch->threads ? batch->threads : core_count(), MAX(jobs.count, 1));
    Worker *workers = ARENA_ARRAY(arena, Worker, wanted);
    unsigned count = start_workers(&queue, workers, wanted);
    if (count == 0)
        fail(arena, "out of memory");
    work(&workers[0]);
    for (unsigned i = 1; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    if (queue.shows_progress)
        fputs("\033[K", stderr);

    jobs = batch->jobs = with_parts(arena, jobs, queue.parts);
    unsigned failures = 0;
    for (Job *job = jobs.items; job < jobs.items + jobs.count; job++) {
        if (job->error) {
            job->error = format(arena, "%s", job->error);
            print_error(arena, job->error);
            failures++;
        } else {
            job->entry = job->entry ? format(arena, "%s", job->entry) : NULL;
            job->assumed = job->assumed ? format(arena, "%s", job->assumed) : NULL;
            Strings outputs = {0};
            for (uint32_t i = 0; i < job->outputs.count; i++)
                add_string(arena, &outputs, format(arena, "%s", job->outputs.items[i]));
            job->outputs = outputs;
            job->output = outputs.count ? outputs.items[0] : job->output;
        }
    }
    for (Worker *worker = workers; worker < workers + count; worker++) {
        ws_compiler_destroy(worker->compiler);
        arena_destroy(&worker->scratch);
        arena_destroy(&worker->results);
    }
    return failures;
}
