/* What is known of a vertex or fragment shader but its code, and the encodings of the image and export operations. */
#pragma once

#include "wavesmith.h"

/* The `sub` of an image operation: what its address holds besides coordinates, in this order but for the last three. */
typedef enum IrImageMode {
    IR_IMAGE_OFFSET = 1 << 0,
    IR_IMAGE_BIAS = 1 << 1,
    IR_IMAGE_COMPARE = 1 << 2,
    IR_IMAGE_GRADIENTS = 1 << 3,
    IR_IMAGE_LOD = 1 << 4, /* after the coordinates, as is the next */
    IR_IMAGE_MIN_LOD = 1 << 5,
    IR_IMAGE_LOD_ZERO = 1 << 6,
    IR_IMAGE_GATHER = 1 << 7, /* one channel of four texels */
} IrImageMode;

/* The `imm` of an image operation. Its texels are the channels of the mask, packed together. */
static inline uint32_t ir_image(ws_image_type type, unsigned channel_mask)
{
    return (uint32_t)type << 4 | channel_mask;
}

static inline ws_image_type ir_image_type(uint32_t imm)
{
    return (ws_image_type)(imm >> 4 & 7);
}

static inline unsigned ir_image_channels(uint32_t imm)
{
    return imm & 15;
}

/* The `sub` of an element's load is one of these, or else the hardware's number for a format. */
enum { IR_ELEMENT_DWORDS = 0, IR_ELEMENT_TEXEL = 0xff };

typedef enum IrCube { IR_CUBE_FACE, IR_CUBE_S, IR_CUBE_T, IR_CUBE_MAJOR } IrCube;

/* A parameter's value is ORIGIN + i * ALONG_I + j * ALONG_J. A flat one's is ORIGIN. */
typedef enum IrPlane { IR_PLANE_ORIGIN, IR_PLANE_ALONG_I, IR_PLANE_ALONG_J, IR_PLANE_COUNT } IrPlane;

typedef enum IrExportFlag {
    IR_EXPORT_DONE = 1 << 0,
    IR_EXPORT_PACKED = 1 << 1, /* two dwords of 16-bit pairs */
    IR_EXPORT_PAIRED = 1 << 2, /* the data of a pixel lies in its neighbour's lane too */
} IrExportFlag;

/* A varying is one component of a location: 4 * location + component. */
enum { IR_LOCATIONS = WS_LOCATION_PRIMITIVE_ID + 1, IR_VARYINGS = 4 * IR_LOCATIONS };

/* What two stages that are compiled together know of each other. */
typedef struct IrLink {
    bool varies[IR_VARYINGS]; /* from the vertex shader; the others are constants */
    uint32_t constants[IR_VARYINGS];
    uint8_t places[IR_VARYINGS]; /* from the fragment shader: one more than the varying that each has become, or 0 if it
                                    is not read */
} IrLink;

typedef enum IrDepthBound { IR_DEPTH_ANY, IR_DEPTH_LESS, IR_DEPTH_GREATER } IrDepthBound;

typedef struct IrGraphics {
    ws_graphics info; /* without its registers and SGPRs */

    /* Vertex */
    uint8_t position_exports, clip_distances, cull_distances;
    bool writes_point_size, writes_layer, writes_viewport;

    /* Fragment */
    uint64_t flat_locations;
    uint32_t colour_formats, colour_mask; /* a nibble for each export, and for each target */
    uint8_t depth_format;
    uint8_t depth_bound; /* IrDepthBound */
    bool writes_depth, writes_stencil, writes_sample_mask, writes_memory;
    bool discards, early_tests, post_depth_coverage;
    bool keeps_helpers; /* to the end, whatever needs them */
} IrGraphics;
