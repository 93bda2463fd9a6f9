/* Stands in for libFuzzer in ordinary builds: runs a target on each file of a folder, as it is and mutated. */
#include <glob.h>
#include <string.h>

#include "fuzz/fuzz.h"

enum { LARGEST_INPUT = 1 << 20, MUTATIONS = 8 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size)
{
    static uint64_t state;
    (void)max_size;
    size_t byte = roll(&state, size);
    data[byte] ^= (uint8_t)(1 << roll(&state, 8));
    return size;
}

__attribute__((weak)) size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    (void)seed;
    return LLVMFuzzerMutate(data, size, max_size);
}

int main(int argc, char **argv)
{
    static uint8_t original[LARGEST_INPUT], mutant[LARGEST_INPUT];
    glob_t paths;
    require(argc == 2 && glob(argv[1], 0, NULL, &paths) == 0, "give one pattern that matches some files");
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        fprintf(stderr, "%s\n", paths.gl_pathv[i]);
        FILE *file = fopen(paths.gl_pathv[i], "rb");
        require(file, "the file cannot be read");
        size_t size = fread(original, 1, sizeof original, file);
        fclose(file);
        LLVMFuzzerTestOneInput(original, size);
        for (unsigned round = 0; size && round < MUTATIONS; round++) {
            memcpy(mutant, original, size);
            LLVMFuzzerTestOneInput(mutant,
                                   LLVMFuzzerCustomMutator(mutant, size, size, (unsigned)i * MUTATIONS + round));
        }
    }
    globfree(&paths);
    return 0;
}
