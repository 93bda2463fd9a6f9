/* Cooperative matrices. A value is the list of the elements that one lane holds, in the order in which the matrix
 * instructions want them, so that variables, phis, calls and element access treat it as a short array.
 *
 * Lanes form groups of 16. Lane i of each group holds elements of one line: row i of A, or column i of B or of an
 * accumulator. The groups share a line out, but for A and B without FEATURE_COMPACT_MATRICES, where each has it all. */
#pragma once

#include "spirv/instructions.h"

enum { MATRIX_SIDE = 16 };

typedef enum MatrixUse { MATRIX_A, MATRIX_B, MATRIX_ACCUMULATOR } MatrixUse;

void spv_make_cooperative_type(Reader *r, Type *type, const uint32_t *words);
/* Fails unless every wave is full, as it must be to hold a whole matrix. */
void spv_require_full_waves(Reader *r);

/* Whether each 16-bit element has a dword to itself. */
static inline bool spv_is_padded_matrix(const Type *type)
{
    return type->kind == TYPE_COOPERATIVE_MATRIX && type->stride[LAYOUT_OURS] != type->element->size;
}
