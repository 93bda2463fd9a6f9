"""Shaders that grow along one axis each. Every value reaches memory, so that none is optimised away."""

import subprocess
from collections.abc import Callable
from pathlib import Path

OUTLINE = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data {{ uint data[]; }};
{declarations}
void main() {{
uint id = gl_GlobalInvocationID.x, x = data[id], y = id;
{body}
data[id] = x + y;
}}
"""


def each(count: int, template: str) -> str:
    """Repeats a line, with its number in place of each #."""
    return "".join(template.replace("#", str(number)) + "\n" for number in range(count))


def shader(body: str, declarations: str = "") -> str:
    return OUTLINE.format(body=body, declarations=declarations)


def straight_line(n: int) -> str:
    return shader(each(n, "x = x * y + data[id + 64u * #u]; y ^= x >> 3; data[id + 64u * #u + 1u] = y;"))


def ifs(n: int) -> str:
    return shader(each(n, "if (x > #u) { x += data[y]; } else { data[x] = y; y ^= #u; }"))


def nesting(n: int) -> str:
    return shader(each(n, "x += data[x]; if (x > y + #u) {") + each(n, "data[x] = #u; } else y ^= x;"))


def loop_nesting(n: int) -> str:
    level = "for (uint i# = 0; i# < y; i#++) { x += data[x]; if (x == #u) break; if (x > y) {"
    return shader(each(n, level) + each(n, "data[x] = #u; } y ^= x; }"))


def loops(n: int) -> str:
    rolled = "for (uint i = 0; i < y; i++) x += data[x + i];"
    return shader(each(n, rolled + "for (uint i = 0; i < 4; i++) y += data[x + i];"))


def switch_cases(n: int) -> str:
    return shader("switch (x) {" + each(n, "case #u: x = data[y + #u]; y *= x; break;") + "}")


def live_values(n: int) -> str:
    uses = each(n, "x = x * v# + y; if (x == #u) data[y] = x;")
    return shader(each(n, "uint v# = data[x + 64u * #u];") + "barrier();" + uses)


def local_variables(n: int) -> str:
    changes = each(n, "if (x > #u) v# = data[x];")
    loop = f"for (uint i = 0; i < y; i++) {{ {changes} x += data[i]; }}"
    return shader(each(n, "uint v# = id;") + loop + each(n, "x = x * y + v#;"))


def array_size(n: int) -> str:
    fill = f"uint a[{n}], b[{n}]; for (uint i = 0; i < {n}; i++) a[i] = data[x + i];"
    return shader(fill + f"b = a; b[x % {n}] = y; x = b[y % {n}];")


def calls(n: int) -> str:
    function = "uint f#(inout uint a, uint b) { if (a == #u) return b; a += data[b]; return a * b; }"
    return shader(each(n, "y = f#(x, y);"), each(n, function))


def descriptors(n: int) -> str:
    binding = "layout(set = 1, binding = #) buffer B# { uint b#[]; };"
    return shader(each(n, "x += b#[y];") + each(n, "b#[id] = x;"), each(n, binding))


# Each axis, and its usual size.
AXES: dict[str, tuple[Callable[[int], str], int]] = {
    "straight-line": (straight_line, 100),
    "ifs": (ifs, 30),
    "nesting": (nesting, 8),
    "loop-nesting": (loop_nesting, 3),
    "loops": (loops, 10),
    "switch-cases": (switch_cases, 16),
    "live-values": (live_values, 40),
    "locals": (local_variables, 30),
    "array-size": (array_size, 32),
    "calls": (calls, 20),
    "descriptors": (descriptors, 16),
}


def write_module(axis: str, factor: int, folder: Path) -> Path:
    generate, usual = AXES[axis]
    path = folder / f"{axis}-{factor}.spv"
    command = ["glslangValidator", "--quiet", "--target-env", "vulkan1.2", "--stdin", "-S", "comp", "-o", str(path)]
    subprocess.run(command, input=generate(usual * factor), text=True, check=True)
    return path
