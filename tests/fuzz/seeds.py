"""Usage: WAVESMITH=COMMAND seeds.py FOLDER. Turns the tests' own inputs into seeds, in a subfolder for each kind."""

import re
import subprocess
import sys
import zlib
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS / suite) for suite in ("runners", "random", "spirv", "opencl")]

import gotos
from emit import emit
from generate import generate
from modules import WAVESMITH
from test_cooperative import COLUMNS, load, module_of, store

RANDOM_PROGRAMS = 6
WITH_DEBUG_INFORMATION = ["../examples/collatz.comp", "stages/shaders/demote.frag"]
WAYS = [("gfx1030", "64"), ("gfx1100", "32"), ("gfx1201", "64")]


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
    for number, source in enumerate([*sources, *[(TESTS / "fuzz/kernel.cl").read_text()] * 2]):
        clang = ["clang-22", "--target=spirv64", "-cl-std=CL2.0", "-w", "-fno-crash-diagnostics", f"-O{number % 2 * 2}"]
        output = folder / f"kernel-{number}.spv"
        subprocess.run([*clang, "-c", "-xcl", "-", "-o", output], input=source.encode(), capture_output=True)


def write_modules(folder: Path) -> None:
    """A source that needs its test's own options to translate is left out."""
    for source in sorted(TESTS.rglob("*")):
        if source.suffix in (".comp", ".vert", ".frag", ".spvasm"):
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
    for path in folder.iterdir():  # the generator word chooses the options
        module = path.read_bytes()
        path.write_bytes(module[:8] + zlib.crc32(path.name.encode()).to_bytes(4, "little") + module[12:])


def write_ir_cases(folder: Path) -> None:
    for path in sorted(TESTS.rglob("*.ir")):
        for number, text in enumerate(re.findall(r"^==.*\n((?s:.*?))^--$", path.read_text(), re.M)):
            (folder / f"{path.parent.name}-{path.stem}-{number}").write_text(text)


def write_objects(modules: Path, folder: Path) -> None:
    """A module that a target refuses gives no object."""
    for target, wave in WAYS:
        options = ["--target", target, "--wave", wave, "--out-dir", str(folder / target)]
        done = subprocess.run([WAVESMITH, "compile", modules, *options], capture_output=True, text=True)
        if done.returncode not in (0, 1):
            sys.exit(done.stderr)
        for path in (folder / target).iterdir():
            path.rename(folder / f"{target}-{path.name}")
        (folder / target).rmdir()


def join(folder: Path, first: str, second: str) -> None:
    for path in sorted(folder.glob(f"*linked.{first}.*")):
        partner = path.with_name(path.name.replace(first, second))
        path.with_name(path.name.replace(first, "both")).write_bytes(path.read_bytes() + partner.read_bytes())


def main(root: Path) -> None:
    for target in "spirv", "ir", "object":
        (root / target).mkdir(parents=True, exist_ok=True)
        for old in (root / target).iterdir():
            old.unlink()
    write_modules(root / "spirv")
    write_ir_cases(root / "ir")
    write_objects(root / "spirv", root / "object")
    join(root / "spirv", "vert", "frag")
    join(root / "object", "frag", "vert")
    clang = ["clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib", "-O2"]
    subprocess.run([*clang, TESTS / "object/kernels.cl", "-o", root / "object/clang.elf"], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
