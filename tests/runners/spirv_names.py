"""SPIR-V's numbers, by name, from the spirv-headers package."""

import json
from pathlib import Path

HEADERS = Path("/usr/include/spirv/unified1")
ENUMS: dict[str, dict[str, int]] = {
    enum["Name"]: enum["Values"] for enum in json.loads((HEADERS / "spirv.json").read_text())["spv"]["enum"]
}
OPCODES = {name.removeprefix("Op"): number for name, number in ENUMS["Op"].items()}
EXTENDED: dict[str, int] = {
    instruction["opname"]: instruction["opcode"]
    for instruction in json.loads((HEADERS / "extinst.glsl.std.450.grammar.json").read_text())["instructions"]
}
STORAGE = ENUMS["StorageClass"]
