"""Modules that must be refused, each with a message that names the cause; and damaged ones that must not crash."""

import json
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

from modules import WAVESMITH, assemble, pack, unpack

OUTLINE = """OpCapability Shader
{features}
OpMemoryModel Logical GLSL450
OpEntryPoint {stage} %main "main"
OpExecutionMode %main LocalSize {size}
{decorations}
%void = OpTypeVoid
%function = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%one = OpConstant %int 1
%half = OpConstant %float 0.5
%shared_int = OpTypePointer Workgroup %int
%shared = OpVariable %shared_int Workgroup
{globals}
%main = OpFunction %void None %function
%entry = OpLabel
%x = OpLoad %int %shared
%c = OpIEqual %bool %x %one
{body}
{end}
OpFunctionEnd
{functions}
"""


def module(**pieces):
    defaults = dict.fromkeys(("features", "decorations", "globals", "body", "functions"), "")
    defaults |= dict(stage="GLCompute", size="1 1 1", end="OpReturn")
    return assemble(OUTLINE.format(**defaults | pieces).replace("; ", "\n"))


def with_word(data, index, value):
    return data[: 4 * index] + pack("u32", [value]) + data[4 * index + 4 :]


def function(name, body):
    return f"%{name} = OpFunction %void None %function; %{name}_entry = OpLabel; {body}; OpReturn; OpFunctionEnd\n"


def variable(storage, length):
    return (
        f"%length = OpConstant %int {length}; %array = OpTypeArray %int %length; "
        f"%whole = OpTypePointer {storage} %array; %one_of = OpTypePointer {storage} %int; "
        f"%v = OpVariable %whole {storage}"
    )


def control_shader(vertices, length):
    """It stores to an element of an output, which is an array for each vertex."""
    return assemble(
        f"""OpCapability Tessellation; OpMemoryModel Logical GLSL450; OpEntryPoint TessellationControl %main "main" %v
        OpExecutionMode %main OutputVertices 1; OpDecorate %v Location 0
        %void = OpTypeVoid; %function = OpTypeFunction %void; %int = OpTypeInt 32 1; %n = OpConstant %int 9
        %vertices = OpConstant %int {vertices}; %length = OpConstant %int {length}; %row = OpTypeArray %int %length
        %all = OpTypeArray %row %vertices; %whole = OpTypePointer Output %all; %one_of = OpTypePointer Output %int
        %v = OpVariable %whole Output
        {function("main", "%p = OpAccessChain %one_of %v %n %n; OpStore %p %n")}""".replace("; ", "\n")
    )


def refusals():
    """Yields a module and a pattern for its error."""
    good = module()
    yield b"", "empty"
    yield b"junk" + good, "not a SPIR-V module"
    yield good[:-2], "truncated"
    yield good[:-4], r"truncated: function %\d+ has no end"
    yield with_word(good, 1, 0x10700), "SPIR-V 1.7 is not supported"
    yield with_word(good, 3, 4), "past the module's bound of 4"
    yield with_word(good, 3, 1 << 31), "id bound .* limit"
    yield with_word(good, 5, 17), "OpCapability at word 5: it has 0 words"
    yield with_word(good, 5, 2 << 16 | 9999), "9999 at word 5: .* not supported"

    yield module(features="OpCapability SampledRect"), "Capability SampledRect is not supported"
    yield module(features='OpExtension "SPV_KHR_abort"'), "extension SPV_KHR_abort"
    vendor_set = '%set = OpExtInstImport "SPV_AMD_shader_explicit_vertex_parameter"'
    body = "%y = OpExtInst %float %set InterpolateAtVertexAMD %shared %one"
    yield module(features=vendor_set, body=body), r"OpExtInst %\d+ at word \d+: only a fragment shader"
    # These are newer than Debian 12's headers.
    yield module(features="OpCapability !5394"), "Capability CooperativeVectorNV is not supported"
    yield module(body=f"OpNoLine; !{1 << 16 | 5289}"), r"OpCooperativeVectorMatrixMulNV at word \d+: .* not supported"
    yield module(decorations="OpExecutionMode %main !5069"), "ExecutionMode CoalescingAMDX is not supported"
    yield module(body=f"%y = OpLoad %int %shared !{1 << 16} %x"), "MemoryAccess AliasScopeINTELMask is not supported"
    yield module(stage="TaskNV"), "ExecutionModel TaskNV"
    yield module(decorations="OpExecutionMode %main DepthReplacing"), "ExecutionMode DepthReplacing"
    yield module(body="%d = OpDPdx %float %half"), r"OpDPdx %\d+ at word \d+: only a fragment shader"

    yield module(end="OpReturnValue %one"), r"OpReturnValue at word \d+: function %\d+ returns void"
    yield module(end=""), "has no terminator"
    yield module(body="%y = OpIAdd %int %x %nothing"), r"OpIAdd %\d+ at word \d+: id %\d+ is not defined"
    yield module(body="%y = OpIAdd %int %x %half"), "expected 32-bit integer scalar"
    yield module(body="%y = OpIAdd %int %y %x"), "does not dominate"
    yield module(body="%y = OpIAdd %int %x %int"), "is not a value"
    yield module(body="%y = OpLoad %int %one"), "is not a pointer"
    yield module(body="OpStore %shared %half"), r"type %\d+ stands where"
    yield module(body="%y = OpCompositeExtract %int %x 0"), "has no element 0"
    yield control_shader(1, 0), "which has no elements"
    yield control_shader(0, 1), "an array with an element for each vertex"
    use = "%y = OpUndef %self; %z = OpCopyObject %self %y"
    yield module(globals="%self = OpTypeStruct %self", body=use), "before its declaration"
    yield module(globals="%k = OpSpecConstantOp %int IAdd %k %one", body="OpStore %shared %k"), "before its declaration"

    branch = "OpSelectionMerge %merge None; OpBranchConditional %c %arm %merge; %arm = OpLabel; "
    escapes = "%y = OpIAdd %int %x %x; OpBranch %merge; %merge = OpLabel; OpStore %shared %y"
    yield module(body=branch + escapes), "does not dominate"
    yield module(body=branch + "OpBranch %merge; %merge = OpLabel; %y = OpPhi %int %x %arm"), "no value for block"
    yield module(body=branch + "OpBranch %arm; %merge = OpLabel"), "not structured"
    yield module(end="OpBranch %one"), "not a block of this function"
    yield module(body="%y = OpFunctionCall %void %main"), "recursion"

    yield module(size="32 32 2"), "more than 1024 invocations"
    use = "%p = OpAccessChain %one_of %v %x; OpStore %p %x"
    yield module(globals=variable("Workgroup", 1 << 14), body=use), "workgroup memory is larger than 65536"
    yield module(globals=variable("Private", 1 << 30), body=use), "variable is larger than"
    yield module(globals=variable("Private", 1 << 30), body="%y = OpLoad %array %v"), "more than 65536 scalars"
    calls = lambda n: f"%a{n} = OpFunctionCall %void %f{n + 1}; %b{n} = OpFunctionCall %void %f{n + 1}"
    doubling = "".join(function(f"f{n}", calls(n)) for n in range(1, 60)) + function("f60", "OpNop")
    yield module(body=calls(0), functions=doubling), "words after inlining"
    opening = (f"OpSelectionMerge %m{n} None; OpBranchConditional %c %a{n} %m{n}; %a{n} = OpLabel" for n in range(2000))
    closing = (f"OpBranch %m{n}; %m{n} = OpLabel" for n in reversed(range(2000)))
    yield module(body="; ".join([*opening, *closing])), "nesting is deeper than"


def compile_all(modules):
    """Returns each one's row of statistics."""
    with tempfile.TemporaryDirectory() as folder:
        for index, data in enumerate(modules):
            Path(folder, f"{index}.spv").write_bytes(data)
        Path(folder, "jobs").write_text("".join(f"{index}.spv main 32\n" for index in range(len(modules))))
        command = [WAVESMITH, "compile", "--jobs", "jobs", "--out-dir", "out", "--stats", "json"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        rows = [json.loads(line) for line in done.stdout.splitlines()]
        assert done.returncode in (0, 1) and len(rows) == len(modules), done.stderr[-2000:]
        return rows


class BadInput(unittest.TestCase):
    def test_refusals(self):
        modules, patterns = zip(*refusals())
        for pattern, row in zip(patterns, compile_all(modules)):
            with self.subTest(pattern):
                self.assertRegex(row.get("error", ""), pattern)

    def test_either_byte_order(self):
        good = module(body="OpStore %shared %one")
        swapped = b"".join(good[index : index + 4][::-1] for index in range(0, len(good), 4))
        sizes = [row["code_bytes"] for row in compile_all([good, swapped])]
        self.assertEqual(sizes[0], sizes[1])

    def test_damage_gives_an_error_or_code(self):
        generator, damaged = random.Random(4), []
        for path in sorted(Path(__file__).with_name("shaders").glob("*.spvasm")):
            good = assemble(path.read_text())
            words = unpack("u32", good)
            for index in range(5, len(words)):
                damaged += [good[: 4 * index], with_word(good, index, generator.randrange(words[3]))]
                damaged.append(with_word(good, index, words[index] ^ 1 << generator.randrange(32)))
        refused = ["error" in row for row in compile_all(damaged)]
        self.assertTrue(all(refused[::3]), "a truncated module was accepted")


if __name__ == "__main__":
    unittest.main()
