#!/usr/bin/env python3
"""Draws scenes on RADV twice, with ACO's code and with ours, and compares the pictures and the registers of each draw.

It needs RADV of Mesa 26.2, as on-radv takes it. A register may differ only as DIFFERENCES says.
"""

import argparse
import json
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "scenes"))

from run import TARGETS, File, Result, Scene, differences, draw

ALL = 0xFFFFFFFF
WITHOUT_EXTRAS = "RADV_DEBUG=nonggc,novrsflatshading"  # which RADV adds to ACO's code, and which change no picture
SPOILS_FREED_MEMORY = "MALLOC_PERTURB_=165", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0"

# Name, addresses before RDNA4 and on it if they differ, the bits that may differ, and why.
DIFFERENCES = [
    ("addresses", "b020 b120 b320 b520", "b020 b224 b424", ALL, "each program lies where RADV put it"),
    ("user data", "b038-b0ac b138-b1ac b230-b2ac b430-b4ac", "", ALL, "each compiler places the user SGPRs"),
    ("rings", "b030 b034 b130 b134 b208 b20c b408 b40c", "b030 b034 b210 b214 b410 b414", ALL,
     "ACO reads sample positions there"),
    ("RSRC1", "b228 b428", "", 0x6000003F, "the VGPRs, and ACO is launched with some that it does not read"),
    ("RSRC1", "b028", "", 0x0800C03F, "those, the rounding of halves, and how a primitive of any kind is turned"),
    ("RSRC1", "b128", "", 0xC003F, "the VGPRs, and the denormals of a copy shader, which does no arithmetic"),
    ("RSRC2", "b02c b12c b22c", "", 0x0800003E, "the number of user SGPRs"),
    ("RSRC2", "b22c", "", 0x1F00, "without NGG, RADV repeats the copy shader's bits for streaming out here"),
    ("RSRC2", "b42c", "", 0x0FFC003E, "that, and the LDS"),
    ("prefetch", "b004", "b01c", 0xFF0000, "it follows the size of the code"),
    ("prefetch", "b204", "b220", 0x7F800000, "likewise"),
    ("prefetch", "b404", "b420", 0xFF0000, "likewise"),
    ("groups", "b22c", "", 0x07F80000, "a geometry shader's LDS"),
    ("groups", "287fc 28a44 28b38 28b4c 3096c", "287fc 28b38 28b4c 3096c", ALL, "each compiler sizes its groups"),
    ("parameters", "286c4", "b0c4", 0x1FFF, "ACO also passes distances and layers that nothing reads"),
    ("waves", "28b54", "28a98", 0xC00000, "ACO runs small mesh groups in wave32"),
    ("routes", "28644-286c0", "28664-286e0", 0x0308001F, "that moves the others, and it interpolates some as halves"),
    ("pixel inputs", "286cc 286d0", "2865c 28660", 0xD3A9,
     "ACO may use whole coordinates or the pull model, or know the face, coverage or primitive"),
]


def allowed_bits(target: str) -> dict[int, tuple[str, int]]:
    allowed = {}
    for name, older, newer, bits, _ in DIFFERENCES:
        spans = newer if newer and target >= "gfx12" else older
        for first, _, last in (span.partition("-") for span in spans.split()):
            for address in range(int(first, 16), int(last or first, 16) + 4, 4):
                allowed[address] = name, bits | allowed.get(address, ("", 0))[1]
    return allowed


@dataclass
class Run:
    result: Result | str
    draws: list[Counter]  # the registers of each
    log: list[dict]  # the layer's


def run(arguments: argparse.Namespace, target: str, scene: Scene, *settings: str) -> Run:
    """Each scene has a process of its own, so that no register is left from another."""
    with tempfile.NamedTemporaryFile("r") as registers, tempfile.NamedTemporaryFile("r") as log:
        settings = (WITHOUT_EXTRAS, f"WAVESMITH_LAYER_LOG={log.name}", *settings)
        command = [HERE / "on-radv", arguments.build, target, *settings, arguments.build / "tests/scenes/runner_scenes"]
        result = next(draw(command, {"WAVESMITH_SIM_REGISTERS": registers.name}, [scene]))
        pairs = ([pair.split("=") for pair in line.split()] for line in registers)
        draws = [Counter({int(address, 16): int(value, 16) for address, value in line}) for line in pairs]
        return Run(result, draws, [json.loads(line) for line in log])


def with_layer(arguments: argparse.Namespace, target: str, scene: Scene, *settings: str) -> Run:
    manifest = f"{arguments.build}/wavesmith_layer.json"
    layer = f"VK_ADD_LAYER_PATH={manifest}", "VK_INSTANCE_LAYERS=VK_LAYER_WAVESMITH_compiler"
    features = ["WAVESMITH_FEATURES=all"] * ("dynamic_masks" in scene.last)
    return run(arguments, target, scene, *layer, *features, *SPOILS_FREED_MEMORY, *settings)


def reason_for_falling_back(arguments: argparse.Namespace, scene: Scene, *settings: str) -> str:
    """Empty if the pipelines are ours. Either way, the scene must be drawn."""
    done = with_layer(arguments, "gfx1030", scene, *settings)
    if isinstance(done.result, str) or not done.log:
        sys.exit(f"{scene.name} was not drawn through the layer: {done.result if done.log else 'it has no log'}")
    return done.log[0].get("reason", "")


def problems(arguments: argparse.Namespace, target: str, scene: Scene, seen: Counter) -> Iterator[str]:
    theirs, ours = run(arguments, target, scene), with_layer(arguments, target, scene)
    wanted, their_draws, found, our_draws = theirs.result, theirs.draws, ours.result, ours.draws
    if isinstance(wanted, str) or isinstance(found, str):
        yield f"with ACO: {wanted}" if isinstance(wanted, str) else found
        return
    if {line["compiler"] for line in ours.log} != {"aco" if "falls_back" in scene.last else "wavesmith"}:
        yield f"the layer's log is {ours.log}"
    yield from differences(scene, found, wanted)
    if target < "gfx11":  # only there does RADV cull in the shader by default, with other registers than ours
        culled = with_layer(arguments, target, scene, "RADV_DEBUG=").result
        for line in [culled] if isinstance(culled, str) else differences(scene, culled, wanted):
            yield f"with culling: {line}"
    if len(our_draws) != len(their_draws) or not our_draws:
        yield f"there are {len(our_draws)} draws, and with ACO {len(their_draws)}"
    allowed = allowed_bits(target)
    for our, their in zip(our_draws, their_draws):
        for address in sorted(our.keys() | their.keys()):
            name, bits = allowed.get(address, (None, 0))
            seen[name] += our[address] != their[address]
            if (our[address] ^ their[address]) & ~bits:
                yield f"register {address:#x} is {our[address]:#x}, and with ACO {their[address]:#x}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="*", help="of scenes; by default, all here and in tests/scenes")
    parser.add_argument("--only", default="", metavar="REGEX", help="the scenes whose names match")
    parser.add_argument("--target", help="in place of each scene's own")
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=HERE.parents[1] / "build-test")
    parser.add_argument("--header", type=Path, default=Path("/usr/include/vulkan/vulkan_core.h"))
    parser.add_argument("--any-mesa", action="store_true", help="under an older one, only check that ACO draws")
    arguments = parser.parse_args()
    plain = next(File(HERE / "pipelines.scenes", arguments.header).scenes("second source"))
    if arguments.any_mesa and reason_for_falling_back(arguments, plain) == "graphics needs Mesa 26.2":
        print("This Mesa is older than 26.2, and ACO draws")
        return 0
    if "format for graphics" not in reason_for_falling_back(arguments, plain, "RADV_DEBUG=nongg"):
        sys.exit("the layer did not step aside for a RADV without NGG")
    paths = arguments.files or sorted([*HERE.glob("*.scenes"), *HERE.parent.glob("scenes/*.scenes")])
    scenes = [scene for path in paths for scene in File(path, arguments.header).scenes(arguments.only)]
    failures, seen = 0, Counter()
    for scene in scenes:
        targets = scene.get("targets") or TARGETS
        for target in (target for target in targets if arguments.target in (None, target)):
            for line in dict.fromkeys(problems(arguments, target, scene, seen)):
                print(f"{scene.name}: {target}: {re.sub(chr(10), ' ', line)}", flush=True)
                failures += 1
    counts = ", ".join(f"{name} {n}" for name, n in seen.items() if name and n)
    print("Draws' registers that differed as they may:", counts)
    print(f"{len(scenes)} scenes, {failures} problems")
    return 1 if failures or not scenes else 0


if __name__ == "__main__":
    sys.exit(main())
