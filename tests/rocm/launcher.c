/* Prints the GPU's name. Then launches a kernel for each line of standard input, and writes its buffers back:
 *
 *     OBJECT KERNEL GROUPS_X GROUPS_Y GROUPS_Z SIZE_X SIZE_Y SIZE_Z [buffer FILE | word NUMBER | local BYTES]...
 *
 * OpenCL also has `image FILE TYPE ORDER CHANNEL_TYPE X Y Z` and `sampler NORMALISED ADDRESSING FILTER`. */
#include "launcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void check(long status, const char *call)
{
    if (status) {
        fprintf(stderr, "%s: status %ld\n", call, status);
        exit(EXIT_FAILURE);
    }
}

static void *read_file(const char *path, size_t *size)
{
    enum { LARGEST = 1 << 20 };
    FILE *file = fopen(path, "rb");
    void *bytes = malloc(LARGEST);
    check(!file || !bytes, path);
    *size = fread(bytes, 1, LARGEST, file);
    check(!feof(file), path);
    check(fclose(file), path);
    return bytes;
}

static void write_back(const Argument *buffer)
{
    FILE *file = fopen(buffer->path, "wb");
    check(!file, buffer->path);
    check(fwrite(buffer->bytes, 1, buffer->size, file) != buffer->size, buffer->path);
    check(fclose(file), buffer->path);
    free(buffer->bytes);
}

static const char *next_word(char **line)
{
    check(!*line, "the line is cut short");
    return strsep(line, " ");
}

static uint32_t next_number(char **line)
{
    return (uint32_t)strtoul(next_word(line), NULL, 0);
}

static Argument next_argument(char **line)
{
    const char *kind = next_word(line);
    if (strcmp(kind, "word") == 0)
        return (Argument){WORD, .word = next_number(line)};
    if (strcmp(kind, "local") == 0)
        return (Argument){LOCAL, .size = next_number(line)};
    if (strcmp(kind, "sampler") == 0) {
        Argument argument = {.kind = SAMPLER};
        argument.sampler.is_normalised = next_number(line);
        argument.sampler.addressing = next_number(line);
        argument.sampler.filter = next_number(line);
        return argument;
    }
    Argument memory = {strcmp(kind, "image") == 0 ? IMAGE : BUFFER, .path = next_word(line)};
    memory.bytes = read_file(memory.path, &memory.size);
    if (memory.kind == IMAGE) {
        memory.image.type = next_number(line);
        memory.image.order = next_number(line);
        memory.image.channel_type = next_number(line);
        for (unsigned axis = 0; axis < 3; axis++)
            memory.image.size[axis] = next_number(line);
    }
    return memory;
}

static void serve(char *line)
{
    Request request = {0};
    request.elf = read_file(next_word(&line), &request.elf_size);
    request.kernel = next_word(&line);
    for (unsigned axis = 0; axis < 3; axis++)
        request.group_count[axis] = next_number(&line);
    for (unsigned axis = 0; axis < 3; axis++)
        request.group_size[axis] = next_number(&line);
    while (line && request.argument_count < MAX_ARGUMENTS)
        request.arguments[request.argument_count++] = next_argument(&line);
    launch(&request);
    for (uint32_t i = 0; i < request.argument_count; i++)
        if (request.arguments[i].path)
            write_back(&request.arguments[i]);
    free((void *)request.elf);
}

int main(void)
{
    puts(start_runtime());
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\n")] = 0;
        serve(line);
    }
    return EXIT_SUCCESS;
}
