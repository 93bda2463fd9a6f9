"""Usage: seeds.py FUZZ_DERIVE FOLDER. Turns the tests' own inputs into seeds, in a subfolder for each kind."""

import functools
import os
import re
import subprocess
import sys
import zlib
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS / suite) for suite in ("runners", "random", "spirv", "opencl", "pipelines")]
os.environ.setdefault("WAVESMITH", "")  # the suites' modules want one, and here run none

import gotos
import stages
from emit import emit
from generate import generate
from glsl import translate
from test_cooperative import COLUMNS, load, module_of, store

RANDOM_PROGRAMS, COPIES = 6, 2
WITH_DEBUG_INFORMATION = ["../examples/collatz.comp", "stages/shaders/demote.frag"]
RANDOM_PIPELINES = [0, 7, 9, 13, 19, 24, 28]  # small ones
SCENES = {
    "scenes/geometry.scenes": ["plain.vert streams.geom id.frag", "some.task payload.mesh id.frag"]
    + ["plain.vert levels.tesc quads.tese id.frag", "plain.vert levels.tesc quads.tese large.geom id.frag"],
    "rays/shaders.glsl": ["bounces.rgen relay.rchit outer.rcall", "count.rgen odd.rahit shells.rint", "flags.comp"],
}
RAY_EXAMPLE = ["camera.rgen sky.rmiss holes.rahit matte.rchit", "camera.rgen light.rmiss sphere.rint mirror.rchit"]
SUFFIXES = ".comp .vert .tesc .tese .geom .task .mesh .frag .rgen .spvasm".split()


def translation(source: Path) -> list[str | Path]:
    if source.suffix == ".spvasm":
        return ["spirv-as", source]
    return ["glslangValidator", "--quiet", "--target-env", "vulkan1.2", source]


def matrix_module(factor: str, total: str) -> bytes:
    body = load("a", f"{factor}_a", "x") + load("b", f"{factor}_b", "shared", COLUMNS) + load("c", f"{total}_c", "z")
    body += f"%d = OpCooperativeMatrixMulAddKHR %{total}_c %a %b %c\n%e = OpCompositeExtract %{total} %d 1\n"
    body += f"%f = OpCompositeInsert %{total}_c %e %c 0\n%g = Op{'F' if total[0] == 'f' else 'I'}Add %{total}_c %d %f\n"
    return module_of(body + store("g", total), 64)


def write_kernels(folder: Path) -> None:
    """clang itself fails on a few random programs."""
    sources = [gotos.PRELUDE + gotos.Program(seed).source() for seed in range(RANDOM_PROGRAMS)]
    mixed, images = ((TESTS / "fuzz" / name).read_text() for name in ("kernel.cl", "images.cl"))
    for number, source in enumerate([*sources, mixed, mixed, images, images, mixed + images]):
        clang = ["clang-22", "--target=spirv64", "-cl-std=CL2.0", "-w", "-fno-crash-diagnostics", f"-O{number % 2 * 2}"]
        output = folder / f"kernel-{number}.spv"
        subprocess.run([*clang, "-c", "-xcl", "-", "-o", output], input=source.encode(), capture_output=True)


@functools.cache
def section(file: str, name: str) -> bytes:
    parts = re.split(r"^\[([\w. -]+)\]\n", (TESTS / file).read_text(), flags=re.M)
    sections, stage = dict(zip(parts[1::2], parts[2::2])), name.split(".")[1]
    lines = (sections["common"] + sections[name]).splitlines()
    if file.startswith("rays"):
        lines += [f"#extension GL_EXT_ray_{kind} : require" for kind in ("query", "tracing")]
    lines.sort(key=lambda line: not line.startswith("#extension"))
    return translate("\n".join(["#version 460", *lines]), stage)


@functools.cache
def ray_example(name: str) -> bytes:
    source = TESTS.parent / "examples/rays" / name
    return translate(source.read_text(), source.suffix[1:], f"-I{source.parent}")


def write_pipelines(folder: Path) -> None:
    """The modules of each follow each other in one file."""
    pipelines = {f"pipeline-{seed}": stages.generate(seed).modules.values() for seed in RANDOM_PIPELINES}
    for file, lists in SCENES.items():
        pipelines |= {names: [section(file, name) for name in names.split()] for names in lists}
    pipelines |= {names: map(ray_example, names.split()) for names in RAY_EXAMPLE}
    pipelines["stages-shaders-linked.both"] = [path.read_bytes() for path in sorted(folder.glob("*linked.*"))[::-1]]
    for name, modules in pipelines.items():
        (folder / f"{name.replace(' ', '-')}.spv").write_bytes(b"".join(modules))


def write_modules(folder: Path) -> None:
    """A source that needs its test's own options to translate is left out."""
    for source in sorted(TESTS.rglob("*")):
        if source.suffix in SUFFIXES:
            name = "-".join(source.relative_to(TESTS).parts)
            subprocess.run([*translation(source), "-o", folder / f"{name}.spv"], capture_output=True)
    for name, option in zip(WITH_DEBUG_INFORMATION * 2, ["-g", "-gVS", "-gVS", "-g"]):
        output = folder / f"debug{option}-{Path(name).name}.spv"
        subprocess.run([*translation(TESTS / name), option, "-o", output], check=True)
    for factor, total in ("f16", "f32"), ("f16", "f16"), ("i8", "i32"):
        (folder / f"matrix-{factor}-{total}.spv").write_bytes(matrix_module(factor, total))
    write_kernels(folder)
    for seed in range(RANDOM_PROGRAMS):
        (folder / f"random-{seed}.spv").write_bytes(emit(generate(seed)).spirv)
    write_pipelines(folder)


def choose_options(folder: Path) -> None:
    """The generator word does so. Pipelines and images get copies with other options, so that some are sure to suit."""
    for path in sorted(folder.iterdir()):
        module = path.read_bytes()
        has_copies = module.count(module[:4]) > 1 or b"pictures" in module
        for name in [path.name, *(f"again-{i}-{path.name}" for i in range(COPIES if has_copies else 0))]:
            (folder / name).write_bytes(module[:8] + zlib.crc32(name.encode()).to_bytes(4, "little") + module[12:])


def write_ir_cases(folder: Path) -> None:
    for path in sorted(TESTS.rglob("*.ir")):
        for number, text in enumerate(re.findall(r"^==.*\n((?s:.*?))^--$", path.read_text(), re.M)):
            (folder / f"{path.parent.name}-{path.stem}-{number}").write_text(text)


def main(derive: str, root: Path) -> None:
    for target in "spirv", "ir", "object":
        (root / target).mkdir(parents=True, exist_ok=True)
        for old in (root / target).iterdir():
            old.unlink()
    write_modules(root / "spirv")
    write_ir_cases(root / "ir")
    subprocess.run([derive, root, *sorted((root / "spirv").iterdir())], check=True)
    choose_options(root / "spirv")
    clang = ["clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib", "-O2"]
    subprocess.run([*clang, TESTS / "object/kernels.cl", "-o", root / "object/clang.elf"], check=True)
    for path in TESTS.glob("released/*/*.elf"):
        (root / "object" / f"released-{path.parent.name}-{path.name}").write_bytes(path.read_bytes())


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
