#!/usr/bin/env python3
"""A position must have the same bits in a pipeline of ours and in one of ACO's, or else its shader must go to ACO.

Each formula, and random ones made of them, is drawn with both compilers under each kind of float control. It needs RADV
of Mesa 26.2, as on-radv takes it. Zeros of either sign count as the same, and so do all NaNs.
"""

import argparse
import math
import re
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

from graphics import HERE, Scene, run, with_layer
from run import STAGES, TARGETS, translate

# Of the vectors a, b and c, and the matrices m and n. Our compiler sees through `known`, and glslang does not.
SAME = """a + b; a - b; a * b; a * b + c; fma(a, b, c); a / b; 1 / a; -a; abs(a); sign(a); step(a, b); fract(a)
    round(a); floor(a); ceil(a); trunc(a); min(a, b); max(a, b); clamp(a, 0, 1); mid3(a, b, c); mod(a, b); mix(a, b, c)
    mix(a, b, step(a, c)); mix(a, b, lessThan(a, c)); smoothstep(-abs(a) - 1, abs(b), a); radians(a); degrees(a)
    m * a; a * m; n * m * vec4(a.xyz, 1); transpose(m) * a; (m * a.x + n / a.y) * c; outerProduct(a, b) * c
    vec4(mat3(m) * a.xyz, (mat2(n) * b.xy).x); matrixCompMult(m, n) * a; cross(a.xyz, b.xyz).xyzx; reflect(a, b)
    vec4(dot(a, b), dot(a.xyz, b.xyz), dot(a.xy, b.xy), dot(vec4(a.xyz, 1), c)); faceforward(a, b, c); normalize(a)
    vec4(normalize(a.xyz), normalize(a.w)); vec4(length(a), length(a.x), distance(a, b), distance(a.x, b.y))
    sqrt(abs(a)); inversesqrt(abs(a)); exp2(a); log2(abs(a)); exp(a); log(abs(a)); pow(abs(a), b); sin(a); cos(a)
    tan(a); sinh(a); cosh(a); asinh(a); acosh(abs(a) + 1); atanh(fract(a))"""
ALSO_SAME = """ldexp(a, ivec4(b)); parts(a); vec4(ivec4(a * 100)); vec4(floatBitsToInt(a)); vec4(i64vec4(a * 1e9) * 99)
    unpackUnorm4x8(WORD); unpackSnorm4x8(WORD); unpackHalf2x16(WORD).xyxy; vec4(packHalf2x16(a.xy) % 65521)
    vec4(unpackUnorm2x16(WORD), unpackSnorm2x16(WORD)); vec4(uvec2(packUnorm4x8(a), packSnorm4x8(a)).xyxy % 65521)
    vec4(f16vec4(a) * f16vec4(b) + f16vec4(c))
    vec4(dmat4(m) * dvec4(a) - dvec4(m * a)); pow(abs(a), known(2)); pow(abs(a), known(3)); pow(abs(a), known(4))
    pow(abs(a), known(0.5)); pow(known(2), a); pow(known(3), a); a / known(1.7); normalize(vec4(a.x, 0, a.yz))"""
ESTIMATE = r"/|sqrt|exp|log|pow|sin|cos|tan|mod|smooth|normal|length"  # which only the default float mode has alike
# Each with words of the reason why it goes to ACO.
OTHERS = {
    "asin(a)": "Asin", "acos(a)": "Acos", "atan(a)": "Atan", "atan(a, b)": "Atan2", "tanh(a)": "Tanh",
    "refract(a, b, c.x)": "Refract", "a * determinant(m)": "Determinant", "inverse(m) * a": "MatrixInverse",
    "a * (atan(known(2)) + 1)": "Atan", "a * cos(known(7.3))": "Cos", "a * (known(1) / known(3))": "quotient",
    "vec4(dvec4(a) / dvec4(b))": "quotient", "vec4(sqrt(f16vec4(a)))": "Sqrt", "waves(a)": "may become a constant",
    "vec4(packUnorm2x16(a.xy))": "PackUnorm2x16", "vec4(packSnorm2x16(a.xy))": "PackSnorm2x16",
    "rays(a)": "may become a constant",
}
CONSTANTS = ["0", "1", "-1", "2", "0.5", "0.3", "3", "1.7"]

VERTICES, UNCHOSEN = 8, 0x7654321  # for each formula; and the constant that a choice of one replaces
SHADER = """#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_AMD_shader_trinary_minmax : require
layout(binding = 0) buffer Storage { uint words[]; };
layout(location = 0) out vec4 other;
#define WORD floatBitsToUint(a.x)
vec4 given(uint n)
{
    uvec4 bits = ((gl_VertexIndex * 16 + n) * 4u + uvec4(1, 2, 3, 4)) * 0x9e3779b1u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    return uintBitsToFloat(bits & 0x81ffffffu ^ words[16383] | 0x3e000000u) * 4;
}
vec4 known(float x) { return vec4(x); }
vec4 parts(vec4 x) { ivec4 e; vec4 whole, sum = frexp(x, e) + modf(x, whole); return sum + e * whole; }
vec4 waves(vec4 x) { for (int i = 1; i < 4; i++) x += sin(i); return x; }
vec4 rays(vec4 x) { float t[] = {x.x, 2, 3, 5}; for (int i = 0; i < 4; i++) x /= t[i]; return x; }
void main()
{
    vec4 a = given(0), b = given(1), c = given(2), p = vec4(0);
    mat4 m = mat4(given(3), given(4), given(5), given(6)), n = mat4(given(7), given(8), given(9), given(10));
    int selector = SELECTOR;
    switch (selector) { CASES }
    gl_Position = p;
    gl_PointSize = 1;
    other = atan(inverse(m) * a) + sin(known(1)); // which is no reason to fall back
    for (int i = 0; i < 4; i++)
        words[4 * gl_VertexIndex + i] = floatBitsToUint(p[i]);
}"""


def formulas(text: str) -> list[str]:
    return re.split(r"; |\n +", text)


def random_formula(rng: Random, depth: int) -> str:
    """No operand but one of b and c is a constant, so that nothing is estimated of constants alone."""
    if not depth:
        return rng.choice("abc")
    pattern = rng.choice(rng.choice([formulas(SAME)[:6], formulas(SAME)]))
    operands = {name: random_formula(rng, rng.randrange(depth)) for name in "abc"}
    if rng.random() < 0.5:
        operands[rng.choice("bc")] = f"known({rng.choice(CONSTANTS)})"
    return "(" + re.sub(r"\b[abc]\b", lambda name: operands[name[0]], pattern) + ")"


# ---- Float controls, which glslang cannot write ----

EXTENSION, EXT_INST, ENTRY_POINT, EXECUTION_MODE, CAPABILITY, TYPE_INT, TYPE_FLOAT = 10, 12, 15, 16, 17, 21, 22
CONSTANT, DECORATE, EXECUTION_MODE_ID, NO_CONTRACTION, FAST_MATH_DEFAULT, FLOAT_CONTROLS_2 = 43, 71, 331, 42, 6028, 6029
ARITHMETIC = {EXT_INST, 127, 129, 131, 133, 136, *range(140, 149)}
PRESERVE, FLUSH, KEEP_SPECIALS, TRUNCATE = (4459, 4464), (4460, 4465), (4461, 4466), (4463, 4468)  # with capabilities
USUAL_MODES = {"plain": [], "precise": [], "no fast math": [], "flushing": [FLUSH, KEEP_SPECIALS]}
MODES = USUAL_MODES | {"denormals": [PRESERVE], "truncating": [TRUNCATE]}


def with_controls(module: bytes, mode: str) -> list[int]:
    words = [word for word, in struct.iter_unpack("I", module)]
    code, at = [], 5
    while at < len(words):
        code.append([words[at] & 0xFFFF, *words[at + 1 : at + (words[at] >> 16)]])
        at += words[at] >> 16

    def first(opcode: int, *last: int) -> list[int]:
        return next(each for each in code if each[0] == opcode and each[len(each) - len(last) :] == list(last))

    def insert(before: list[int], *added: list[int]) -> None:
        code[code.index(before) : code.index(before)] = added

    entry = first(ENTRY_POINT)
    after_entry = code[code.index(entry) + 1]
    insert(code[0], *([CAPABILITY, capability] for _, capability in MODES[mode]))
    insert(after_entry, *([EXECUTION_MODE, entry[2], control, 32] for control, _ in MODES[mode]))
    if mode == "precise":
        insert(first(DECORATE), *([DECORATE, each[2], NO_CONTRACTION] for each in code if each[0] in ARITHMETIC))
    if mode == "no fast math":
        zero = next(each[2] for each in code if each[:2] == [CONSTANT, first(TYPE_INT, 32, 0)[1]] and not each[3])
        insert(code[0], [CAPABILITY, FLOAT_CONTROLS_2])
        insert(first(EXTENSION), [EXTENSION, *struct.unpack("6I", b"SPV_KHR_float_controls2\0")])
        insert(after_entry, [EXECUTION_MODE_ID, entry[2], FAST_MATH_DEFAULT, first(TYPE_FLOAT, 32)[1], zero])
    return words[:5] + [word for opcode, *rest in code for word in (opcode | len(rest) + 1 << 16, *rest)]


# ---- Drawing ----


def module_of(chosen: list[str], selector: str) -> bytes:
    cases = "".join(f"case {i}: p = {formula}; break;\n" for i, formula in enumerate(chosen))
    return translate(SHADER.replace("SELECTOR", selector).replace("CASES", cases), "vert")


def scene_of(modules: list[list[int]], count: int) -> Scene:
    draws = (f"shaders\nshader {STAGES['vert']} {' '.join(map(str, words))}\ndraw {count}\n" for words in modules)
    return Scene("formulas", f"topology 0\n{''.join(draws)}finish\n", {})


def differences(arguments: argparse.Namespace, target: str, chosen: list[str], words: list[int]) -> Iterator[str]:
    """A random formula may divide by zero or the like: then Vulkan promises nothing."""
    scene = scene_of([words], VERTICES * len(chosen))
    theirs, ours = run(arguments, target, scene), with_layer(arguments, target, scene)
    if [line["compiler"] for line in ours.log] != ["wavesmith"] or str in (type(ours.result), type(theirs.result)):
        yield f"the log is {ours.log}: {[each.result for each in (ours, theirs) if isinstance(each.result, str)]}"
        return
    pairs = zip(*(struct.iter_unpack(f"{4 * VERTICES}f", each.result.storage) for each in (ours, theirs)))
    for formula, (found, wanted) in zip(chosen, pairs):
        is_random = formula not in formulas(SAME) + formulas(ALSO_SAME)
        defined = [(x, y) for x, y in zip(found, wanted) if math.isfinite(x) or not is_random and math.isfinite(y)]
        yield from [f"{formula} gives {x}, and with ACO {y}" for x, y in defined if x != y][:1]
        if not is_random and len(set(wanted)) < 2:
            yield f"{formula} gives only {wanted[0]}"


def choose(words: list[int], index: int) -> list[int]:
    return [index if word == UNCHOSEN else word for word in words]


def fall_backs(arguments: argparse.Namespace) -> Iterator[str]:
    module = module_of([*OTHERS, "sqrt(a)"], str(UNCHOSEN))
    cases = [(each, choose(with_controls(module, "plain"), i), OTHERS[each]) for i, each in enumerate(OTHERS)]
    cases += [(mode, choose(with_controls(module, mode), len(OTHERS)), "Sqrt") for mode in MODES.keys() - USUAL_MODES]
    scene = scene_of([words for _, words, _ in cases], 1)
    for setting, compiler in ("WAVESMITH_FALLBACK=aco", "aco"), ("WAVESMITH_FALLBACK=never", "wavesmith"):
        log = with_layer(arguments, "gfx1100", scene, setting).log
        if [line["compiler"] for line in log] != [compiler] * len(cases):
            yield f"with {setting}, the log is {log}"
        for (name, _, cause), line in zip(cases, log):
            if cause not in line.get("reason", cause):
                yield f"{name} goes to ACO as {line['reason']}"


def problems(arguments: argparse.Namespace) -> Iterator[str]:
    rng = Random(arguments.seed)
    every = formulas(SAME) + formulas(ALSO_SAME) + [random_formula(rng, 2) for _ in range(arguments.count)]
    plainer = [formula for formula in every if not re.search(ESTIMATE, formula)]
    for chosen, modes in (every, USUAL_MODES), (plainer, sorted(MODES.keys() - USUAL_MODES)):
        module = module_of(chosen, f"gl_VertexIndex / {VERTICES}")
        for turn, mode in enumerate(modes, arguments.seed):
            target = TARGETS[turn % len(TARGETS)]
            lines = differences(arguments, target, chosen, with_controls(module, mode))
            yield from (f"{mode}: {target}: {line}" for line in lines)
    yield from fall_backs(arguments)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=60, help="of random formulas, up to 400")
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=HERE.parents[1] / "build-test")
    parser.add_argument("--any-mesa", action="store_true", help="under an older one, only check that ACO draws")
    arguments = parser.parse_args()
    if arguments.any_mesa:
        log = with_layer(arguments, "gfx1030", scene_of([with_controls(module_of(["a"], "0"), "plain")], 1)).log
        if log[0].get("reason") == "graphics needs Mesa 26.2":
            print("This Mesa is older than 26.2, and ACO draws")
            return 0
    lines = list(problems(arguments))
    print(*lines, f"{len(lines)} problems", sep="\n")
    return bool(lines)


if __name__ == "__main__":
    sys.exit(main())
