"""Turns GLSL into SPIR-V with glslang."""

import subprocess
import tempfile
from pathlib import Path


def translate(source: str, stage: str, *options: str, phis: bool = False) -> bytes:
    """With `phis`, variables become values, as in an optimised module."""
    with tempfile.TemporaryDirectory() as folder:
        module = Path(folder) / "module.spv"
        command = ["glslangValidator", "--stdin", "-S", stage, "--target-env", "vulkan1.2", "-o", str(module), *options]
        done = subprocess.run(command, input=source, text=True, capture_output=True, check=False)
        if done.returncode:
            raise ValueError(done.stdout)
        if phis:
            subprocess.run(["spirv-opt", "--ssa-rewrite", module, "-o", module], check=True)
        return module.read_bytes()
