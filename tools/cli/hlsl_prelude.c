/*                             glslang gives                            HLSL has
 *   lit                       a product as the specular term           a power
 *   sign                      its argument's type; -1 for some uints   int
 *   InterlockedCompareStore   no instruction                           an atomic
 *   dst, f16tof32, f32tof16   an argument's effects for each part      them once
 *   sincos                    the angle anew, after storing the sine   it once
 *
 * Each is a function behind a macro, so that arguments are evaluated once and a variable may have the same name. */
#include "cli/hlsl_prelude.h"

static void define_lit(Text *text)
{
    text_printf(text, "float4 wavesmith_lit(float l, float h, float m)\n"
                      "{ return float4(1, max(l, 0), l < 0 || h < 0 ? 0 : m == 0 ? 1 : pow(h, m), 1); }\n"
                      "#define lit(l, h, m) wavesmith_lit(l, h, m)\n");
}

static void define_sign(Text *text)
{
    static const char *const types[] = {"float", "double", "int", "uint"}, *const sizes[] = {"", "2", "3", "4"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const char *size = sizes[i];
        for (size_t type = 0; type < COUNT_OF(types); type++)
            text_printf(text, "int%s wavesmith_sign(%s%s x) { return int%s(x > 0) - int%s(x < 0); }\n", size,
                        types[type], size, size, size);
        for (int rows = 2; *size && rows <= 4; rows++) /* or a matrix would be cut down to a scalar */
            text_printf(text,
                        "float%dx%s wavesmith_sign(float%dx%s x)\n"
                        "{ for (int i = 0; i < %d; i++) x[i] = sign(x[i]); return x; }\n",
                        rows, size, rows, size, rows);
    }
    text_printf(text, "#define sign(x) wavesmith_sign(x)\n");
}

/* This also serves for the method of a byte buffer. */
static void define_compare_store(Text *text)
{
    text_printf(text, "static uint wavesmith_original;\n"
                      "#define InterlockedCompareStore(place, expected, value) "
                      "InterlockedCompareExchange(place, expected, value, wavesmith_original)\n");
}

static void define_dst(Text *text)
{
    text_printf(text, "float4 wavesmith_dst(float4 a, float4 b) { return dst(a, b); }\n"
                      "#define dst(a, b) wavesmith_dst(a, b)\n");
}

static void define_sincos(Text *text)
{
    static const char *const shapes[] = {"",    "2",   "3",   "4",   "2x2", "2x3", "2x4",
                                         "3x2", "3x3", "3x4", "4x2", "4x3", "4x4"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        text_printf(text, "void wavesmith_sincos(float%s x, out float%s s, out float%s c) { sincos(x, s, c); }\n",
                    shapes[i], shapes[i], shapes[i]);
    text_printf(text, "#define sincos(x, s, c) wavesmith_sincos(x, s, c)\n");
}

static void define_conversion(Text *text, const char *name, const char *result, const char *parameter)
{
    static const char *const types[] = {"float", "int", "uint"}, *const sizes[] = {"", "2", "3", "4"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (size_t type = 0; type < COUNT_OF(types); type++)
            text_printf(text, "%s%s wavesmith_%s(%s%s x) { return %s(%s%s(x)); }\n", result, sizes[i], name,
                        types[type], sizes[i], name, parameter, sizes[i]);
    text_printf(text, "#define %s(x) wavesmith_%s(x)\n", name, name);
}

static void define_from_half(Text *text)
{
    define_conversion(text, "f16tof32", "float", "uint");
}

static void define_to_half(Text *text)
{
    define_conversion(text, "f32tof16", "uint", "float");
}

static const struct {
    const char *name;
    void (*define)(Text *text);
} intrinsics[] = {
    {"lit", define_lit},      {"sign", define_sign},          {"InterlockedCompareStore", define_compare_store},
    {"dst", define_dst},      {"f16tof32", define_from_half}, {"f32tof16", define_to_half},
    {"sincos", define_sincos}};

static bool is_called(const HlslOutline *outline, const char *name)
{
    for (const Token *at = outline->tokens.items; at->length; at++)
        if (token_is(*at, name) && token_is(at[1], "("))
            return true;
    return false;
}

bool is_wide_store(Token name)
{
    return token_is(name, "Store2") || token_is(name, "Store3") || token_is(name, "Store4");
}

/* glslang evaluates the address once, and first. */
static void define_holders(Text *text)
{
    for (int n = 2; n <= 4; n++)
        text_printf(text,
                    "static uint%d wavesmith_held%d;\n"
                    "uint wavesmith_hold%d(uint address, uint%d value) { wavesmith_held%d = value; return address; }\n",
                    n, n, n, n, n);
}

const char *hlsl_prelude(Arena *arena, const HlslOutline *outline)
{
    Text text = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++)
        if (is_called(outline, intrinsics[i].name) && !find_hlsl_function(outline, intrinsics[i].name))
            intrinsics[i].define(&text);
    const Token *at = outline->tokens.items;
    while (at->length && !is_wide_store(*at))
        at++;
    if (at->length)
        define_holders(&text);
    return text.length ? text.chars : "";
}
