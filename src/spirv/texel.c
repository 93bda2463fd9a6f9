/* Single texels, by integer coordinates: fetches, reads, writes, and pointers for atomics. */
#include "spirv/image.h"
#include "spirv/probes.h"
#include "spirv/stage.h"

static unsigned texel_dwords(const ImageType *image)
{
    return image->channels * image->bits / 32u;
}

/* A cube's third coordinate counts the faces of all its layers. An input attachment's are relative to the fragment. */
static unsigned read_coordinates(Reader *r, const ImageType *image, uint32_t id, uint32_t offset_id, IrValue *at)
{
    unsigned count = image->shape == WS_IMAGE_CUBE ? 3 : image->dimensions + image->is_arrayed;
    IrValue steps[3];
    spv_image_vector(r, id, TYPE_INT, count, at);
    if (offset_id)
        spv_image_vector(r, offset_id, TYPE_INT, image->dimensions, steps);
    else if (image->is_attachment)
        spv_attachment_coordinates(r, steps);
    for (unsigned i = 0; (offset_id || image->is_attachment) && i < image->dimensions; i++)
        at[i] = ir_op2(&r->b, IR_IADD, at[i], steps[i]);
    if (image->is_attachment)
        at[count++] = spv_system_value(r, IR_SYSTEM_ATTACHMENT_LAYER, 0);
    return count;
}

static ws_image_type addressed_shape(const ImageType *image)
{
    if (image->is_attachment)
        return spv_is_multisample(image) ? WS_IMAGE_2D_MULTISAMPLE_ARRAY : WS_IMAGE_2D_ARRAY;
    return image->shape == WS_IMAGE_CUBE ? WS_IMAGE_2D_ARRAY : image->shape;
}

/* A load of `dwords`, without its type. */
static IrNode texel_load(Reader *r, Value value, uint32_t coordinates, const ImageOperands *operands, unsigned dwords)
{
    const ImageType *image = value.type->image;
    IrValue address[5];
    unsigned count = read_coordinates(r, image, coordinates, operands->offset, address);
    IrNode node = {.op = image->is_buffer ? IR_LOAD_ELEMENT : IR_LOAD_IMAGE, .arg = {value.parts[PART_DESCRIPTOR]}};
    node.flags = spv_image_flags(r, value) | operands->flags;
    if (node.flags & IR_COHERENT)
        node.flags &= ~IR_READ_ONLY;
    IrValue level = operands->lod ? spv_image_scalar(r, operands->lod, TYPE_INT) : spv_u32(r, 0);
    if (spv_is_multisample(image)) {
        if (!operands->sample)
            spv_invalid(r, "it does not say which sample");
        address[count++] = spv_image_scalar(r, operands->sample, TYPE_INT);
    } else if (!image->is_buffer && (!ir_is_const(&r->b, level) || spv_const_bits(r, level))) {
        address[count++] = level;
        node.sub = IR_IMAGE_LOD;
    }
    node.arg[1] = ir_vec(&r->b, address, count);
    if (image->is_buffer)
        node.sub = IR_ELEMENT_TEXEL;
    else
        node.imm = ir_image(addressed_shape(image), (unsigned)low_bits(dwords));
    return node;
}

/* The same access as a store or an atomic, given the op for buffers. */
static IrNode as_access(IrNode load, IrOp buffer_op)
{
    if (buffer_op == IR_LOAD_BUFFER)
        return load;
    bool is_element = load.op == IR_LOAD_ELEMENT;
    if (buffer_op == IR_STORE_BUFFER)
        load.op = is_element ? IR_STORE_ELEMENT : IR_STORE_IMAGE;
    else
        load.op = is_element ? IR_ATOMIC_ELEMENT : IR_ATOMIC_IMAGE;
    load.sub = is_element ? 0 : load.sub;
    load.flags &= ~IR_READ_ONLY;
    return load;
}

/* A 64-bit texel's alpha is a constant 1, but that of a null image with no declared format must be 0. Only a null
 * descriptor has nothing in its fourth word. */
static IrValue zero_if_null(IrBuilder *b, IrValue descriptor, IrValue alpha)
{
    IrValue is_null = ir_icmp_imm(b, IR_EQ, ir_extract(b, IR_B32, descriptor, 3), 0);
    return ir_op3(b, IR_SELECT, is_null, ir_const(b, ir_type(b, alpha), 0), alpha);
}

void spv_read_texel(Reader *r, Instruction in)
{
    Value value = spv_image_operand(r, in.words[3], TYPE_IMAGE);
    const ImageType *image = value.type->image;
    ImageOperands operands = spv_image_operands(r, in, 5,
                                                SpvImageOperandsLodMask | SpvImageOperandsConstOffsetMask |
                                                    SpvImageOperandsOffsetMask | SpvImageOperandsSampleMask);
    spv_begin_float(r, in, IR_B32);
    IrNode load = texel_load(r, value, in.words[4], &operands, texel_dwords(image));
    bool is_sparse = in.variant & SPARSE;
    load.type = ir_type_of_dwords(texel_dwords(image) + is_sparse);
    if (is_sparse && image->is_buffer)
        load.sub = IR_ELEMENT_SPARSE_TEXEL;
    else if (is_sparse)
        load.imm |= IR_IMAGE_RESIDENCY;
    IrValue *alpha = spv_define_texel(r, in, image, &operands, spv_emit_texel_access(r, load), image->channels);
    if (alpha && image->bits == 64 && r->options->robustness & WS_NULL_DESCRIPTOR)
        *alpha = zero_if_null(&r->b, value.parts[PART_DESCRIPTOR], *alpha);
}

void spv_texels_resident(Reader *r, Instruction in)
{
    spv_result_shape(r, in, TYPE_BOOL, 1);
    IrValue code = spv_index(r, in.words[3]);
    *spv_components(r, in) = ir_icmp_imm(&r->b, IR_EQ, code, 0);
}

void spv_write_texel(Reader *r, Instruction in)
{
    Value value = spv_image_operand(r, in.words[1], TYPE_IMAGE);
    const ImageType *image = value.type->image;
    if (!image->is_storage)
        spv_wrong_id(r, in.words[1], "a storage image");
    ImageOperands operands = spv_image_operands(r, in, 4, SpvImageOperandsLodMask | SpvImageOperandsSampleMask);
    Value texel = spv_operand_of(r, in.words[3], spv_texel_kind(r, image, spv_value(r, in.words[3]).type), 0);
    Shape shape = texel.type->shape;
    unsigned channels = MIN(shape.count, image->channels);
    IrValue data[MAX_SHADER_COMPONENTS];
    r->b.float_flags = r->floats.flags[IR_B32];
    for (unsigned i = 0; i < channels; i++)
        data[i] = spv_widen_channel(r, image, &operands, texel.parts[i], shape);
    IrNode store =
        as_access(texel_load(r, value, in.words[2], &operands, channels * image->bits / 32), IR_STORE_BUFFER);
    store.arg[2] = ir_vec(&r->b, data, channels);
    spv_emit_texel_access(r, store);
}

/* ---- Atomics ---- */

/* The variant says that the image's type comes before the image. */
void spv_texel_pointer(Reader *r, Instruction in)
{
    const Type *type = spv_result_type(r, in);
    const uint32_t *operands = in.words + 3 + in.variant;
    if (r->kernel)
        spv_unsupported(r, in);
    const Pointer *holder = spv_pointer(r, operands[0]);
    if (in.variant)
        holder = spv_retype(r, holder, spv_type(r, in.words[3]));
    if (holder->type->kind != TYPE_IMAGE || !holder->type->image->is_storage)
        spv_wrong_id(r, operands[0], "a pointer to a storage image");
    const Type *texel = type->pointee ? spv_pointee(r, type) : holder->type->image->channel;
    if (type->kind != TYPE_POINTER || type->storage != SpvStorageClassImage || !spv_is_scalar(texel) ||
        texel->shape.bits != holder->type->image->bits)
        spv_wrong_id(r, type->id, "a pointer to one of the image's texels");
    IrValue parts[PART_SAMPLER];
    spv_load_parts(r, holder, (Access){0}, parts);
    IrNode load = texel_load(r, (Value){holder->type, parts}, operands[1], &(ImageOperands){.sample = operands[2]},
                             ir_dwords(texel->shape.ir));
    Pointer *pointer = ARENA_ARRAY(r->arena, Pointer, 1);
    *pointer =
        (Pointer){.type = texel, .base = load.arg[0], .offset = load.arg[1], .stride = load.imm, .space = SPACE_TEXEL};
    pointer->qualifiers = holder->qualifiers;
    spv_define_pointer(r, in.words[2], type, pointer);
}

IrNode spv_texel_node(Reader *r, const Pointer *pointer, IrOp buffer_op, uint8_t flags)
{
    bool is_element = ir_type(&r->b, pointer->base) == IR_B128;
    IrNode load = {.op = is_element ? IR_LOAD_ELEMENT : IR_LOAD_IMAGE,
                   .sub = is_element ? IR_ELEMENT_TEXEL : 0,
                   .flags = flags | (pointer->qualifiers & QUALIFIER_COHERENT ? IR_COHERENT : 0),
                   .arg = {pointer->base, pointer->offset},
                   .imm = pointer->stride};
    return as_access(load, buffer_op);
}

IrValue spv_move_texel(Reader *r, const Pointer *pointer, Access access, IrValue data)
{
    IrNode node = spv_texel_node(r, pointer, data ? IR_STORE_BUFFER : IR_LOAD_BUFFER, access.flags);
    node.type = data ? IR_VOID : pointer->type->shape.ir;
    node.arg[2] = data;
    return spv_emit_texel_access(r, node);
}
