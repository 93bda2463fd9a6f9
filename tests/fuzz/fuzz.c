/* Reads and cuts inputs, and counts the goals that they reach. */
#include "fuzz/fuzz.h"

#include <string.h>

Files split_input(const uint8_t *data, size_t size)
{
    enum { MAGIC_BYTES = 4 };
    Files files = {{{data, size}}, 1};
    while (files.count < MOST_FILES && size > MAGIC_BYTES) {
        const uint8_t *next = memmem(data + MAGIC_BYTES, size - MAGIC_BYTES, data, MAGIC_BYTES);
        if (!next)
            break;
        files.items[files.count - 1].size = (size_t)(next - data);
        files.items[files.count].size = size -= (size_t)(next - data);
        files.items[files.count++].bytes = data = next;
    }
    return files;
}

size_t read_input(const char *path, uint8_t bytes[LARGEST_INPUT])
{
    FILE *file = fopen(path, "rb");
    require(file, "the file cannot be read");
    size_t size = fread(bytes, 1, LARGEST_INPUT, file);
    fclose(file);
    return size;
}

static unsigned *count_of(const char *goal)
{
    enum { MOST_GOALS = 64 };
    static const char *goals[MOST_GOALS];
    static unsigned counts[MOST_GOALS];
    size_t i = 0;
    while (goals[i] && strcmp(goals[i], goal) != 0)
        require(++i < MOST_GOALS, "there are too many goals");
    goals[i] = goal;
    return &counts[i];
}

void reach(const char *goal)
{
    ++*count_of(goal);
}

unsigned times_reached(const char *goal)
{
    return *count_of(goal);
}
