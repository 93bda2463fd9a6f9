"""Our code objects under the unmodified ROCr, HIP and ROCm OpenCL, on the simulator.

`Installed` uses the machine's own ROCr. `Current` uses the ROCm that scripts/get-rocm has unpacked in the folder ROCM.
"""

import itertools
import json
import math
import os
import struct
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

HERE, BUILD = Path(__file__).parent, Path(os.environ["BUILD"])
EXAMPLES, KFD = HERE.parents[1] / "examples", BUILD / "libwavesmith_kfd.so"
HSA_EXAMPLE = BUILD / "tests/install/hsa_launch"
CHIPS = ("gfx1030", "gfx1100", "gfx1151", "gfx1201")
FOLDER = tempfile.TemporaryDirectory()
TEMPORARY = Path(FOLDER.name)

# OpenCL's numbers.
PLANE, VOLUME, PLANES, ROW, ROWS, BUFFER_ROW = range(0x10F1, 0x10F7)
RED, RGBA, BGRA, DEPTH = 0x10B0, 0x10B5, 0x10B6, 0x10BD
UNORM8, SIGNED8, SIGNED32, FLOAT = 0x10D2, 0x10D7, 0x10D9, 0x10DE
EDGE, BORDER, REPEAT, MIRROR = range(0x1131, 0x1135)
NEAREST, LINEAR = 0x1140, 0x1141

PRINTED = [
    "-3 -3,1 " + ",".join("1" * 16),
    "|   |ab   |-3: 100%",
    "roughly -3.0,0.5,inf, withheld -300, \\n",
    "-12884901888 fffffffffffffffd A -3.000000e+100",
]


@dataclass
class Image:
    """A texel has 32 bits, and holds its own index plus 1."""

    kind: int
    size: tuple
    order: int = RED
    channel_type: int = SIGNED32

    def texels(self):
        count = math.prod(self.size)
        return struct.pack(f"<{count}{'f' if self.channel_type == FLOAT else 'i'}", *range(1, count + 1))


@dataclass
class Case:
    """An argument is a list for a buffer of 32-bit integers, an Image, a number, or text. The first is the result."""

    source: str
    kernel: str
    groups: tuple
    size: tuple
    arguments: list
    expected: list
    uses: set  # of what the simulator's log can tell


def descriptor(values, chip):
    """The three fields of a shader's buffer."""
    return [values, 4 * len(values), 0x31016FAC if chip == "gfx1030" else 0x30016FAC]


def image_cases():
    def case(kernel, size, arguments, expected):
        return Case("images.cl", kernel, (1, 1, 1), size, arguments, expected, set())

    images = [Image(ROW, (5, 1, 1)), Image(BUFFER_ROW, (7, 1, 1)), Image(ROWS, (5, 3, 1)), Image(PLANE, (70, 9, 1))]
    images += [Image(PLANES, (5, 2, 4)), Image(VOLUME, (5, 2, 6)), Image(PLANE, (5, 2, 1), DEPTH, FLOAT)]
    expected = [5, 2, 12, 71, 27, 22, 7, 5, 7, 3, 70, 9, 4, 6, RED, SIGNED32, DEPTH, FLOAT]
    yield case("shapes", (1, 1, 1), [[1] * len(expected), *images], expected)
    for is_normalised, addressing, filtering, place, red in [
        (0, EDGE, NEAREST, (2 - 2**-12, 9, 0), 6),
        (0, BORDER, NEAREST, (-0.25, 0, 0), 0),
        (0, EDGE, LINEAR, (0.75, 1, 1), 7.25),
        (1, REPEAT, NEAREST, (-0.125, 1.25, 0.75), 12),
        (1, MIRROR, LINEAR, (1.25, 0.25, -0.25), 3.5),
    ]:
        io = [int(4096 * x) for x in place]
        sampler = f"sampler {is_normalised} {addressing} {filtering}"
        yield case("look", (1, 1, 1), [io, Image(VOLUME, (4, 2, 2), RED, FLOAT), sampler], [4 * red, 4, io[2]])
    painted = [-1 << 24 | x << 16 | y << 8 for y in range(9) for x in range(20)]
    yield case("paint", (20, 9, 1), [Image(PLANE, (20, 9, 1), BGRA, UNORM8)], painted)
    yield case("negate", (5, 2, 6), [Image(VOLUME, (5, 2, 6))], list(range(-1, -61, -1)))
    saturated = [int.from_bytes(struct.pack("b", n) * 4, "little", signed=True) for n in (-128, -100, 0, 100, 127)]
    yield case("fill", (5, 1, 1), [Image(BUFFER_ROW, (5, 1, 1), RGBA, SIGNED8)], saturated)


def cases_for(runtime, chip, wave):
    numbers = [i * 37 % 1000 for i in range(192)]
    primes, places = (2, 3, 5, 7, 11), itertools.product(range(2), range(9), range(10))
    grid = [x // 5 + 10 * (y // 3) + 100 * z + 1000 * (y % 3) + 10000 * primes[x % 5] + 21 for z, y, x in places]
    yield Case("kernels.cl", "grid", (2, 3, 2), (5, 3, 1), [[0] * 180, 7], grid, set())
    mirrored = numbers[95::-1] + numbers[:95:-1]
    yield Case("kernels.cl", "reverse", (2, 1, 1), (96, 1, 1), [numbers], mirrored, {"lds"})
    spilled = [x * (x % 300) + (x % 8) ** 2 + wave for x in numbers]
    yield Case("kernels.cl", "spill", (2, 1, 1), (96, 1, 1), [numbers, 300], spilled, {"scratch"})
    yield Case("kernels.cl", "remember", (1, 1, 1), (1, 1, 1), [[1, 0]], [27, 7], set())
    if runtime == "opencl":
        yield Case("kernels.cl", "recall", (1, 1, 1), (1, 1, 1), [[0]], [28], set())
        yield Case("prints.cl", "forms", (1, 1, 1), (1, 1, 1), [[-3]], [0], set())
        yield from image_cases()
    if runtime != "hip":
        rotated = [numbers[(i + 2) % 96] + 1000 * numbers[i] for i in range(96)]
        yield Case("kernels.cl", "rotate_twice", (1, 1, 1), (96, 1, 1), [numbers[:96], "local 384"], rotated, {"lds"})
    if (runtime, chip, wave) == ("opencl", "gfx1100", 32):
        yield Case("kernels.cl", "tall", (1, 65538, 1), (1, 1, 1), [[0] * 3], [21845] * 3, set())

    arguments, expected = [*descriptor(numbers, chip), 400], [x + x % 400 + 192 for x in mirrored]
    yield Case("mirror.comp", "main", (2, 1, 1), (96, 1, 1), arguments, expected, {"lds", "scratch"})
    if chip != "gfx1030":
        m = [i * 29 % 41 - 20 for i in range(256)]
        words = list(struct.unpack("<64i", struct.pack("256b", *m)))
        square = [i + sum(m[i // 16 * 16 + k] * m[k * 16 + i % 16] for k in range(16)) for i in range(256)]
        arguments = descriptor(list(range(256)), chip) + descriptor(words, chip)
        yield Case("product.spvasm", "main", (1, 1, 1), (wave, 1, 1), arguments, square, {"wmma"})


def compiled(source, *options):
    output = TEMPORARY / "-".join([source.name, *options])
    if not output.exists():
        subprocess.run([BUILD / "wavesmith", "compile", source, *options, "-o", output], check=True)
    return output


def request(number, case, chip, wave):
    module = compiled(HERE / case.source, "--emit", "spirv")
    code = compiled(module, "--all-entries", "--target", chip, "--wave", str(wave), "--spec", f"0={wave}")
    words = [code, case.kernel, *case.groups, *case.size]
    for position, argument in enumerate(case.arguments):
        path = TEMPORARY / f"buffer{number}.{position}"
        if isinstance(argument, Image):
            path.write_bytes(argument.texels())
            words += ["image", path, argument.kind, argument.order, argument.channel_type, *argument.size]
        elif isinstance(argument, list):
            path.write_bytes(struct.pack(f"<{len(argument)}i", *argument))
            words += ["buffer", path]
        else:
            words += [argument] if isinstance(argument, str) else ["word", argument]
    return " ".join(map(str, words)) + "\n"


class Runtimes:
    def command(self, program):
        """The words that start it on the simulator, and what they need in the environment."""
        raise NotImplementedError

    def start(self, program, chip, given):
        """Returns how it ended, and the log of the dispatches that ran under all of the simulator's rules."""
        words, variables = self.command(program)
        log = TEMPORARY / "log"
        log.write_text("")
        variables |= {"WAVESMITH_TARGET": chip, "WAVESMITH_SIM_LOG": str(log), "WAVESMITH_SIM_THREADS": "1"}
        result = subprocess.run(words, input=given, env=os.environ | variables, capture_output=True, timeout=120)
        entries = [json.loads(line) for line in log.read_text().splitlines()]
        return result, [entry for entry in entries if entry["rules"] == "all"]

    def check_cases(self, runtime, program, chip):
        cases = [(case, wave) for wave in (32, 64) for case in cases_for(runtime, chip, wave)]
        lines = "".join(request(number, case, chip, wave) for number, (case, wave) in enumerate(cases))
        result, log = self.start(program, chip, lines.encode())
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        self.assertEqual(result.stdout.decode().splitlines(), [chip] + PRINTED * (2 if runtime == "opencl" else 0))
        self.assertEqual(len(log), len(cases))
        for number, ((case, wave), entry) in enumerate(zip(cases, log)):
            with self.subTest(f"{case.source} {case.kernel} on {chip}, wave{wave}"):
                found = [n for n, in struct.iter_unpack("<i", (TEMPORARY / f"buffer{number}.0").read_bytes())]
                self.assertEqual(found, case.expected)
                used = dict(lds=entry["lds_bytes"], scratch=entry["scratch_bytes"], wmma=entry["executed"]["wmma"])
                self.assertEqual({name for name in used if used[name]}, case.uses)
                self.assertEqual((entry["target"], entry["wave_size"]), (chip, wave))

    def check_example(self, program, source, chip, message, dispatches):
        result, log = self.start(program, chip, compiled(EXAMPLES / source, "--emit", "spirv").read_bytes())
        self.assertEqual((result.returncode, result.stdout.decode()), (0, f"{chip}: {message}\n"), result.stderr)
        self.assertEqual(len(log), dispatches)

    def check_hsa(self, chip):
        self.check_cases("hsa", BUILD / "tests/rocm/launch_hsa", chip)
        self.check_example(HSA_EXAMPLE, "collatz.comp", chip, "2048 of 2048 results are right", 1)


class Installed(Runtimes, unittest.TestCase):
    def command(self, program):
        return [program], {"LD_PRELOAD": str(KFD)}

    def test_rdna2(self):
        self.check_hsa("gfx1030")

    def test_the_example_names_a_runtime_that_is_too_old(self):
        result, _ = self.start(HSA_EXAMPLE, "gfx1153", b"")
        self.assertRegex(result.stderr.decode(), "the driver lists a gfx1153.*the runtime is too old for the card")

    def test_a_fault_ends_the_program_and_says_why(self):
        case = next(cases_for("hsa", "gfx1030", 32))
        case.groups = (2, 3, 1 << 14)
        result, _ = self.start(BUILD / "tests/rocm/launch_hsa", "gfx1030", request(0, case, "gfx1030", 32).encode())
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr.decode(), "wavesmith kfd: .*unmapped")

    def test_the_devices_are_a_file_in_memory(self):
        for path in ("/dev/kfd", "/dev/dri/renderD128"):
            command = ["sh", "-c", 'exec 3<"$0" && readlink /proc/self/fd/3', path]
            found = subprocess.check_output(command, env={"LD_PRELOAD": str(KFD)})
            self.assertEqual(found, b"/memfd:wavesmith-kfd (deleted)\n")


class Current(Runtimes, unittest.TestCase):
    def setUp(self):
        self.root = Path(os.environ["ROCM"]).resolve()
        [self.loader] = self.root.glob("usr/lib/*/ld-linux*")

    def command(self, program):
        libraries = self.loader.parent
        variables = {"OCL_ICD_VENDORS": str(next(libraries.glob("libamdocl64.so*")))}
        return [self.loader, "--library-path", libraries, "--preload", KFD, program], variables

    def build(self, sources, library, *more):
        program = TEMPORARY / sources[0].stem
        options = ["-D__HIP_PLATFORM_AMD__", "-isystem", self.root / "include", "-I", HERE.parents[1] / "include"]
        options += ["-Wall", "-Wextra", "-Werror", "-Wl,--allow-shlib-undefined"]
        libraries = [next(self.loader.parent.glob(library)), *more]
        subprocess.run(["cc", *sources, *options, *libraries, "-o", program], check=True)
        return program

    def test_hsa(self):
        for chip in CHIPS:
            self.check_hsa(chip)

    def test_hip(self):
        launcher = self.build([HERE / "hip.c", HERE / "launcher.c"], "libamdhip64.so.*")
        example = self.build([EXAMPLES / "hip_launch.c"], "libamdhip64.so.*", BUILD / "libwavesmith.a", "-lm")
        for chip in CHIPS:
            self.check_cases("hip", launcher, chip)
            self.check_example(example, "norm.cl", chip, "the sum is 357389824, which is right", 2)

    def test_opencl(self):
        launcher = self.build([HERE / "opencl.c", HERE / "launcher.c"], "libOpenCL.so.*")
        for chip in CHIPS:
            self.check_cases("opencl", launcher, chip)

    def test_a_full_printf_buffer_keeps_whole_records(self):
        launcher = self.build([HERE / "opencl.c", HERE / "launcher.c"], "libOpenCL.so.*")
        case = Case("prints.cl", "flood", (1, 1, 1), (64, 1, 1), [[0]], [], set())
        result, _ = self.start(launcher, "gfx1100", request(0, case, "gfx1100", 32).encode())
        [successes] = struct.unpack("<i", (TEMPORARY / "buffer0.0").read_bytes())
        self.assertIn(successes, range(1, 64 * 520))
        self.assertEqual((result.returncode, result.stdout.split()), (0, [b"gfx1100"] + [b"," * 15] * successes))

    def test_hip_refuses_printf(self):
        launcher = self.build([HERE / "hip.c", HERE / "launcher.c"], "libamdhip64.so.*")
        source = TEMPORARY / "hello.cl"
        source.write_text('kernel void hello(int n) { printf("%d\\n", n); }')
        case = Case(source, "hello", (1, 1, 1), (1, 1, 1), [3], [], set())
        result, _ = self.start(launcher, "gfx1100", request(0, case, "gfx1100", 32).encode())
        self.assertEqual((result.returncode, result.stdout), (1, b"gfx1100\n"))
        self.assertRegex(result.stderr.decode(), "hipModuleLaunchKernel: status")


if __name__ == "__main__":
    unittest.main()
