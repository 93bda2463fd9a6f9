/* Each fault leaves a trace in the SPIR-V. It is refused in the words of HLSL, before it can crash the optimiser or
 * give a wrong result. */
#include "cli/hlsl_faults.h"

static SpvOp type_of(Definitions module, uint32_t id)
{
    return module.of[id].op == SpvOpNop ? SpvOpNop : module.of[module.of[id].words[1]].op;
}

static bool tests_matrix(Definitions module, Instruction in)
{
    bool is_test =
        in.op == SpvOpIsNan || in.op == SpvOpIsInf || (in.op >= SpvOpFOrdEqual && in.op <= SpvOpFUnordGreaterThanEqual);
    return is_test && type_of(module, in.words[3]) == SpvOpTypeMatrix;
}

static bool splits_matrix(Definitions module, Instruction in)
{
    return in.op == SpvOpExtInst && module.of[in.words[1]].op == SpvOpTypeMatrix &&
           type_of(module, in.words[in.length - 1]) == SpvOpTypePointer;
}

/* An `out` argument of another type passes through a temporary. With no conversion for it, nothing reads that. */
static bool drops_argument(Definitions module, Instruction in)
{
    if (in.op != SpvOpName || strcmp((const char *)&in.words[2], "tempArg") != 0)
        return false;
    bool is_written = false, is_read = false; /* it is neither, if the call cannot be reached */
    for (uint32_t i = 0; i < module.instructions.count; i++) {
        Instruction use = module.instructions.items[i];
        is_written |= use.op == SpvOpStore && use.words[1] == in.words[1];
        is_read |= (use.op == SpvOpLoad || use.op == SpvOpAccessChain) && use.words[3] == in.words[1];
    }
    return is_written && !is_read;
}

/* An `inout` one is converted, and the result is then stored to the converted value. */
static bool stores_to_value(Definitions module, Instruction in)
{
    return in.op == SpvOpStore && type_of(module, in.words[1]) != SpvOpTypePointer;
}

static const struct {
    bool (*shows_in)(Definitions module, Instruction in);
    const char *what, *remedy;
} faults[] = {
    {tests_matrix, "`any`, `all`, `isnan`, `isinf` or a comparison of a matrix", "test each row"},
    {splits_matrix, "`modf` or `frexp` of a matrix", "call it on each row"},
    {drops_argument, "the conversion of an `out` argument, such as a 16-bit result of `sincos`",
     "pass a variable of the parameter's type"},
    {stores_to_value, "the conversion of an `inout` argument", "pass a variable of the parameter's type"},
};

void refuse_faulty_spirv(Arena *arena, Definitions module, const char *path)
{
    for (uint32_t i = 0; i < module.instructions.count; i++)
        for (size_t fault = 0; fault < COUNT_OF(faults); fault++)
            if (faults[fault].shows_in(module, module.instructions.items[i]))
                fail(arena, "%s: glslang cannot translate %s: %s, or use --dxc", path, faults[fault].what,
                     faults[fault].remedy);
}
