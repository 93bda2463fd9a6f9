/* Stands in for libFuzzer in ordinary builds: runs a target on each file of a folder, as it is and mutated.
 *
 * Usage: fuzz_TARGET PATTERN [GOAL]... It fails unless the files as they are reach each goal. */
#include <glob.h>
#include <string.h>

#include "fuzz/fuzz.h"

enum { MUTATIONS = 6 };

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

static void replay(const glob_t *paths, unsigned mutations)
{
    static uint8_t original[LARGEST_INPUT], mutant[LARGEST_INPUT];
    for (size_t i = 0; i < paths->gl_pathc; i++) {
        fprintf(stderr, "%s\n", paths->gl_pathv[i]);
        size_t size = read_input(paths->gl_pathv[i], original);
        if (!mutations)
            LLVMFuzzerTestOneInput(original, size);
        for (unsigned round = 0; size && round < mutations; round++) {
            memcpy(mutant, original, size);
            LLVMFuzzerTestOneInput(mutant,
                                   LLVMFuzzerCustomMutator(mutant, size, size, (unsigned)i * mutations + round));
        }
    }
}

int main(int argc, char **argv)
{
    glob_t paths;
    require(argc >= 2 && glob(argv[1], 0, NULL, &paths) == 0, "give one pattern that matches some files");
    replay(&paths, 0);
    bool reached_all = true;
    for (int i = 2; i < argc; i++) {
        fprintf(stderr, "%s: %u\n", argv[i], times_reached(argv[i]));
        reached_all &= times_reached(argv[i]) > 0;
    }
    require(reached_all, "no seed reaches one of the goals");
    replay(&paths, MUTATIONS);
    globfree(&paths);
    return 0;
}
