/* Reads jobs and writes their answers. */
#include "job.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _Exit(1);
}

static void receive(void *bytes, size_t size)
{
    if (fread(bytes, 1, size, stdin) != size)
        give_up("the job is cut short");
}

static void receive_blob(Blob *blob)
{
    receive(&blob->size, sizeof blob->size);
    blob->bytes = calloc((size_t)blob->size + 4, 1);
    if (!blob->bytes)
        give_up("out of memory");
    receive(blob->bytes, blob->size);
}

/* It comes as a blob, so that a change of its size is noticed. */
static void receive_struct(void *bytes, size_t size)
{
    uint32_t given;
    receive(&given, sizeof given);
    if (given != size)
        give_up("views.py sends %u bytes for a struct of %zu", given, size);
    receive(bytes, size);
}

bool job_receive(Job *job)
{
    if (!fread(&job->settings, sizeof job->settings, 1, stdin))
        return false;
    if (job->settings.buffer_count > JOB_MAX_BUFFERS)
        give_up("the job has too many buffers");
    receive_blob(&job->spirv);
    receive_blob(&job->entry);
    receive_blob(&job->target);
    receive_blob(&job->skip);
    receive_blob(&job->constants);
    receive(job->push, sizeof job->push);
    bool has_target = false;
    for (uint32_t i = 0; i < job->settings.buffer_count; i++) {
        receive(&job->buffers[i].place, sizeof job->buffers[i].place);
        receive_blob(&job->buffers[i].data);
        job->buffers[i].view = (JobView){0};
        if (job->buffers[i].place.kind > BUFFER_UNIFORM)
            receive_struct(&job->buffers[i].view, sizeof job->buffers[i].view);
        has_target |= job->buffers[i].place.kind >= BUFFER_COLOUR;
    }
    job->partner = (Blob){0};
    job->draw = (JobDraw){0};
    if (has_target) {
        receive_blob(&job->partner);
        receive_struct(&job->draw, sizeof job->draw);
    }
    return true;
}

void job_answer(Job *job)
{
    for (uint32_t i = 0; i < job->settings.buffer_count; i++) {
        fwrite(job->buffers[i].data.bytes, 1, job->buffers[i].data.size, stdout);
        free(job->buffers[i].data.bytes);
    }
    if (fflush(stdout))
        give_up("cannot write the answer");
    free(job->spirv.bytes);
    free(job->partner.bytes);
    free(job->entry.bytes);
    free(job->target.bytes);
    free(job->skip.bytes);
    free(job->constants.bytes);
}
