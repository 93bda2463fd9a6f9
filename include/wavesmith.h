/* wavesmith compiles SPIR-V to AMD RDNA machine code, from memory to memory.
 *
 * The library never prints, exits or aborts, and has no global state. A compiler serves one thread at a time; make one
 * for each thread. */
#ifndef WAVESMITH_H
#define WAVESMITH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define WS_API __attribute__((visibility("default")))
#else
#define WS_API
#endif

typedef enum ws_status {
    WS_OK,
    WS_ERROR_INVALID,     /* the module is malformed */
    WS_ERROR_UNSUPPORTED, /* the module needs something that we or the target lack */
    WS_ERROR_LIMIT,       /* the module is past a documented limit */
    WS_ERROR_OPTION,      /* an unknown target or entry point, or another bad option */
    WS_ERROR_MEMORY,      /* an allocation failed */
    WS_ERROR_INTERNAL,    /* a fault of ours: please report it */
} ws_status;

/* `allocate` returns memory aligned as malloc's is, or NULL. */
typedef struct ws_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
} ws_allocator;

/* ---- Options ---- */

typedef enum ws_spec_kind {
    WS_SPEC_BITS,    /* `bits` are the constant's own, as in VkSpecializationInfo */
    WS_SPEC_INTEGER, /* `integer`, converted to the constant's type; refused if it does not fit */
    WS_SPEC_REAL,    /* `real`, for a float constant */
} ws_spec_kind;

/* The value of one specialisation constant. An id that the module lacks is ignored. */
typedef struct ws_spec {
    uint32_t id;
    ws_spec_kind kind;
    union {
        uint64_t bits;
        int64_t integer;
        double real;
    } value;
} ws_spec;

typedef enum ws_flag {
    WS_EMIT_ASSEMBLY = 1 << 0, /* fill ws_shader.assembly */
    WS_EMIT_IR = 1 << 1,       /* fill ws_shader.ir */
    WS_NO_OPTIMIZE = 1 << 2,   /* switch every optional pass off */
    WS_VALIDATE = 1 << 3, /* check the IR after each pass, and the register allocation; always on in debug builds */
} ws_flag;

/* All zeros are the defaults. */
typedef struct ws_options {
    const char *target; /* default "gfx1100" */
    const char *entry;  /* default: the module's only entry point, or else "main" */
    uint32_t wave_size; /* 32 or 64; default 64 */
    uint32_t flags;     /* ws_flag bits */
    const ws_spec *specs;
    size_t spec_count;
    uint32_t max_vgprs; /* spill to stay within this many; default: all that the workgroup size allows */
    uint32_t max_sgprs;
    const char *skip; /* optional passes to switch off, by name, separated by commas */
} ws_options;

/* ---- Results ---- */

typedef enum ws_argument_kind {
    WS_ARGUMENT_BUFFER,         /* a 16-byte buffer descriptor: see ws_buffer_descriptor */
    WS_ARGUMENT_BUFFER_TABLE,   /* the 8-byte address of an array of buffer descriptors */
    WS_ARGUMENT_PUSH_CONSTANTS, /* the push constants, from their byte 0 */
    WS_ARGUMENT_GROUP_COUNT,    /* three 32-bit words: the number of workgroups in x, y and z */
} ws_argument_kind;

/* One field of the kernel-argument segment. */
typedef struct ws_argument {
    ws_argument_kind kind;
    uint32_t offset, size; /* in bytes */
    uint32_t set, binding; /* of a buffer or table */
    uint32_t count;        /* a table's declared length; 0 for a runtime array */
    bool written;          /* the shader may write the buffer */
} ws_argument;

typedef struct ws_statistics {
    uint32_t code_bytes;
    uint32_t instructions;
    uint32_t valu, salu, vmem, smem, lds, branches, waits; /* instructions by unit; `waits` includes hints */
    uint32_t vgprs, sgprs;
    uint32_t spilled_vgprs, spilled_sgprs;
    uint32_t lds_bytes;     /* per workgroup */
    uint32_t scratch_bytes; /* per lane */
    uint32_t waves_per_simd;
} ws_statistics;

typedef struct ws_shader {
    const void *elf; /* an AMDHSA code object */
    size_t elf_size;
    const char *assembly; /* in LLVM's syntax; NULL unless asked for */
    const char *ir;       /* the optimised IR; NULL unless asked for */
    const char *entry;
    uint32_t wave_size;
    uint32_t workgroup_size[3];
    const ws_argument *arguments;
    size_t argument_count;
    uint32_t argument_bytes;
    ws_statistics statistics;
} ws_shader;

/* ---- Compiling ---- */

typedef struct ws_compiler ws_compiler;

/* `allocator` may be NULL, for malloc. Returns NULL when out of memory. */
WS_API ws_compiler *ws_compiler_create(const ws_allocator *allocator);
WS_API void ws_compiler_destroy(ws_compiler *compiler);

/* Compiles `size` bytes of SPIR-V, in either byte order. `options` may be NULL. What `shader` points to belongs to the
 * compiler, and lasts until its next compile or its destruction. */
WS_API ws_status ws_compile(ws_compiler *compiler, const void *spirv, size_t size, const ws_options *options,
                            ws_shader *shader);

/* Why the last compile failed. */
WS_API const char *ws_error_message(const ws_compiler *compiler);

/* Writes the bounds-checked descriptor of `size` bytes at a GPU address. `target` may be NULL, for the default. */
WS_API ws_status ws_buffer_descriptor(const char *target, uint64_t address, uint32_t size, uint32_t descriptor[4]);

#ifdef __cplusplus
}
#endif

#endif
