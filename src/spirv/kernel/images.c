/* A kernel's images and samplers, which are passed as ROCm's runtimes pass them: by the address of a descriptor.
 *
 * An image's value is that address, and each access loads the descriptor, so that none waits in SGPRs for long. A
 * sampler's value is the descriptor's four dwords, so that a literal one is a constant. */
#include "spirv/image.h"
#include "spirv/kernel/kernel.h"
#include "wavesmith_driver.h"

/* Of a sampler's first dword, and of its third. */
enum { WRAP_EVERY_AXIS = 0111, UNNORMALISED_BIT = 15, TRUNCATE_BIT = 27 };
enum { MAGNIFY_LINEARLY_BIT = 20, MINIFY_LINEARLY_BIT = 22 };

static IrValue load_from(Reader *r, IrValue address, IrType type, uint32_t offset)
{
    return ir_emit(
        &r->b, (IrNode){IR_LOAD_GLOBAL, type, ir_access(IR_DWORDS, 4), IR_READ_ONLY, .arg = {address}, .imm = offset});
}

static const IrValue *handle_parts(Reader *r, uint32_t id, TypeKind kind)
{
    Value value = spv_value(r, id);
    if (!r->kernel || value.type->kind != kind)
        spv_wrong_id(r, id, kind == TYPE_SAMPLER ? "a kernel's sampler" : "a kernel's image");
    return value.parts;
}

static IrValue *handle_result(Reader *r, Instruction in, TypeKind kind)
{
    const Type *type = spv_result_type(r, in);
    if (type->kind != kind)
        spv_wrong_id(r, type->id, "the type that goes with its operands");
    return spv_result(r, in, type);
}

/* ---- Samplers ---- */

/* OpenCL's nearest texel is at the floor of the coordinate, which the hardware would first round. */
static void truncate_if_nearest(IrBuilder *b, IrValue *sampler)
{
    IrValue is_linear = ir_op_imm(b, IR_SHL, sampler[2], TRUNCATE_BIT - MAGNIFY_LINEARLY_BIT);
    sampler[0] = ir_op2(b, IR_OR, sampler[0], ir_op_imm(b, IR_AND, ir_op1(b, IR_NOT, is_linear), 1 << TRUNCATE_BIT));
}

void spv_constant_sampler(Reader *r, Instruction in)
{
    enum { REPEAT, MIRROR, EDGE, BORDER = 6 };
    static const uint8_t wraps[] = {[SpvSamplerAddressingModeNone] = BORDER,
                                    [SpvSamplerAddressingModeClampToEdge] = EDGE,
                                    [SpvSamplerAddressingModeClamp] = BORDER,
                                    [SpvSamplerAddressingModeRepeat] = REPEAT,
                                    [SpvSamplerAddressingModeRepeatMirrored] = MIRROR};
    uint32_t addressing = in.words[3], is_normalised = in.words[4], filter = in.words[5];
    if (!r->kernel)
        spv_unsupported(r, in);
    if (filter == UINT32_MAX) /* the translator's, where the source names none */
        filter = SpvSamplerFilterModeNearest;
    if (addressing >= COUNT_OF(wraps) || is_normalised > 1 || filter > SpvSamplerFilterModeLinear)
        spv_invalid(r, "it has an unknown mode");
    const uint32_t words[KERNEL_SAMPLER_PARTS] = {[0] = wraps[addressing] * WRAP_EVERY_AXIS | !is_normalised
                                                                                                  << UNNORMALISED_BIT,
                                                  [2] = filter << MAGNIFY_LINEARLY_BIT | filter << MINIFY_LINEARLY_BIT};
    IrValue *parts = handle_result(r, in, TYPE_SAMPLER);
    for (unsigned i = 0; i < KERNEL_SAMPLER_PARTS; i++)
        parts[i] = spv_u32(r, words[i]);
    truncate_if_nearest(&r->b, parts);
}

/* ---- Values ---- */

void spv_define_handle_parameter(Reader *r, uint32_t id, const Type *type, IrValue address)
{
    IrValue *parts = spv_new_parts(r, type);
    *parts = address;
    if (type->kind == TYPE_SAMPLER) {
        IrValue descriptor = load_from(r, address, IR_B128, 0);
        for (unsigned i = 0; i < KERNEL_SAMPLER_PARTS; i++)
            parts[i] = ir_extract(&r->b, IR_B32, descriptor, i);
        truncate_if_nearest(&r->b, parts);
    }
    spv_define(r, id, type, parts);
}

void spv_kernel_sampled_image(Reader *r, Instruction in)
{
    const IrValue *image = handle_parts(r, in.words[3], TYPE_IMAGE),
                  *sampler = handle_parts(r, in.words[4], TYPE_SAMPLER);
    IrValue *parts = handle_result(r, in, TYPE_SAMPLED_IMAGE);
    *parts = *image;
    memcpy(parts + 1, sampler, KERNEL_SAMPLER_PARTS * sizeof *sampler);
}

void spv_kernel_image_of(Reader *r, Instruction in)
{
    IrValue address = *handle_parts(r, in.words[3], TYPE_SAMPLED_IMAGE);
    *handle_result(r, in, TYPE_IMAGE) = address;
}

Value spv_open_kernel_handle(Reader *r, Value handle)
{
    const ImageType *image = handle.type->image;
    IrValue *parts = ARENA_ZEROED(r->arena, IrValue, PART_SAMPLER + 1);
    IrValue halves[2] = {load_from(r, *handle.parts, IR_B128, 0)};
    if (!image->is_buffer)
        halves[1] = load_from(r, *handle.parts, IR_B128, WS_IMAGE_DESCRIPTOR_BYTES / 2);
    parts[PART_DESCRIPTOR] = ir_vec(&r->b, halves, image->is_buffer ? 1 : 2);
    parts[PART_MEMORY_FLAGS] = spv_u32(r, image->is_storage ? 0 : IR_READ_ONLY);
    if (handle.type->kind == TYPE_SAMPLED_IMAGE)
        parts[PART_SAMPLER] = ir_vec(&r->b, handle.parts + 1, KERNEL_SAMPLER_PARTS);
    return (Value){handle.type, parts};
}

/* ---- Queries ---- */

static IrValue load_member(Reader *r, uint32_t id, size_t offset)
{
    return load_from(r, *handle_parts(r, id, TYPE_IMAGE), IR_B32, (uint32_t)offset);
}

/* A runtime's descriptor may count bytes. */
IrValue spv_buffer_image_width(Reader *r, uint32_t id)
{
    return load_member(r, id, offsetof(ws_image_object, width));
}

/* From HSA's numbers to SPIR-V's. The variant asks for the order, and otherwise it is the data type. */
void spv_query_channels(Reader *r, Instruction in)
{
#define TYPE(name) SpvImageChannelDataType##name
#define ORDER(name) SpvImageChannelOrder##name
    static const uint8_t numbers[2][20] = {
        {TYPE(SnormInt8), TYPE(SnormInt16), TYPE(UnormInt8), TYPE(UnormInt16), TYPE(UnormInt24), TYPE(UnormShort555),
         TYPE(UnormShort565), TYPE(UnormInt101010), TYPE(SignedInt8), TYPE(SignedInt16), TYPE(SignedInt32),
         TYPE(UnsignedInt8), TYPE(UnsignedInt16), TYPE(UnsignedInt32), TYPE(HalfFloat), TYPE(Float)},
        {ORDER(A),     ORDER(R),     ORDER(Rx),        ORDER(RG),        ORDER(RGx),   ORDER(RA),          ORDER(RGB),
         ORDER(RGBx),  ORDER(RGBA),  ORDER(BGRA),      ORDER(ARGB),      ORDER(ABGR),  ORDER(sRGB),        ORDER(sRGBx),
         ORDER(sRGBA), ORDER(sBGRA), ORDER(Intensity), ORDER(Luminance), ORDER(Depth), ORDER(DepthStencil)}};
#undef TYPE
#undef ORDER
    size_t member = in.variant ? offsetof(ws_image_object, channel_order) : offsetof(ws_image_object, channel_type);
    IrValue given = load_member(r, in.words[3], member), table[COUNT_OF(*numbers)];
    for (size_t i = 0; i < COUNT_OF(table); i++)
        table[i] = spv_u32(r, numbers[in.variant][i]);
    Shape shape = spv_result_shape(r, in, TYPE_INT, 1);
    *spv_components(r, in) =
        ir_resize(&r->b, ir_choose(&r->b, table, COUNT_OF(table), given), 32, shape.bits, AS_UNSIGNED);
}
