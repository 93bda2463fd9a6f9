/* Runs programs on the host, and makes the operands to try them on. */
#pragma once

#include "ir/builder.h"

typedef struct Bench {
    Arena arena;
    IrShader shader;
    IrBuilder builder;
    uint64_t random;
    int approximation_error; /* in units of the last place that the hardware gets right */
    uint64_t *values;
    uint32_t value_capacity;
} Bench;

typedef void BenchTest(Bench *bench);

/* The cmocka test that gives a BenchTest its bench. A failure to build fails it. */
#define BENCH_TEST(test)                                   \
    {                                                      \
        #test, run_bench_test, NULL, NULL, (BenchTest *[]) \
        {                                                  \
            test                                           \
        }                                                  \
    }
void run_bench_test(void **state);

/* Starts an empty program. */
void bench_restart(Bench *bench, IrFloatMode mode);

/* A value of any type up to b64, which takes its bits from operands[index] when the program runs. */
IrValue bench_operand(Bench *bench, IrType type, unsigned index);
/* Computes one node into `values`. False if its facts or no-wrap flags are untrue. */
bool bench_step(Bench *bench, IrValue at, const uint64_t *operands);
/* Steps through a program without regions. Gives the node at which that failed, or IR_NONE. */
IrValue bench_run(Bench *bench, const uint64_t *operands);
void bench_print(Bench *bench);

uint64_t random_bits(Bench *bench);
uint32_t random_below(Bench *bench, uint32_t limit);
/* These favour the edges: small numbers, masks, powers of two and their neighbours, zeros, infinities and ties. */
uint64_t random_integer(Bench *bench, IrType type);
uint64_t random_float(Bench *bench, IrType type);

/* Whether an iadd, isub, imul or shl keeps the promises of its flags. */
bool keeps_wrap_flags(const IrNode *node, uint64_t first, uint64_t second);
