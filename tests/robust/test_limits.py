"""Modules just within each limit on depth compile on a small stack, and small ones past a limit are refused by name."""

import os
import resource
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "spirv"))

from modules import WAVESMITH
from test_bad_input import function, module, variable, with_word

STORE = "OpStore %shared %x Volatile"
TEST = "%x{n} = OpLoad %int %shared Volatile; %c{n} = OpSLessThan %bool %x{n} %x; "


def each(numbers, template):
    return "".join(template.format(n=n, next=n + 1) + "; " for n in numbers)


def nest(depth, opening, closing):
    return module(body=each(range(depth), opening) + STORE + "; " + each(reversed(range(depth)), closing))


def ifs(depth):
    opening = "OpSelectionMerge %m{n} None; OpBranchConditional %c{n} %a{n} %m{n}; %a{n} = OpLabel"
    return nest(depth, TEST + opening, "OpBranch %m{n}; %m{n} = OpLabel; " + STORE)


def loops(depth):
    opening = "OpBranch %h{n}; %h{n} = OpLabel; OpLoopMerge %m{n} %k{n} None; OpBranch %a{n}; %a{n} = OpLabel"
    closing = "OpBranch %k{n}; %k{n} = OpLabel; " + TEST + "OpBranchConditional %c{n} %h{n} %m{n}; %m{n} = OpLabel"
    return nest(depth, opening, closing)


def switches(depth):
    opening = "OpSelectionMerge %m{n} None; OpSwitch %x{n} %m{n} 1 %a{n}; %a{n} = OpLabel"
    return nest(depth, TEST + opening, "OpBranch %m{n}; %m{n} = OpLabel; " + STORE)


def calls(depth, width=1):
    body = lambda n: each(range(width), f"%r{n}_{{n}} = OpFunctionCall %void %f{n + 1}")
    functions = "".join(function(f"f{n}", body(n)) for n in range(1, depth))
    leaf = function(f"f{depth}", "OpStore %shared %one Volatile")
    return module(body=body(0), functions=functions + leaf)


def constants(depth):
    chain = each(range(depth), "%k{next} = OpSpecConstantOp %int IAdd %k{n} %one")
    return module(globals="%k0 = OpSpecConstant %int 1; " + chain, body=f"OpStore %shared %k{depth}")


def types(depth):
    chain = "%t0 = OpTypeStruct %int; " + each(range(depth), "%t{next} = OpTypeStruct %t{n}")
    chain += f"%p = OpTypePointer Workgroup %t{depth}; %v = OpVariable %p Workgroup"
    return module(globals=chain, body=f"%whole = OpLoad %t{depth} %v; OpStore %v %whole Volatile")


def chain_of(operation, length=5000):
    steps = each(range(length), "%v{next} = " + operation)
    return module(body=f"%v0 = OpCopyObject %int %x; {steps} OpStore %shared %v{length}")


def compile_module(data, stack_kib):
    def restrict():
        if "SANITIZED" not in os.environ:  # sanitizers need far more of both
            resource.setrlimit(resource.RLIMIT_STACK, (stack_kib << 10, stack_kib << 10))
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    command = [WAVESMITH, "compile", "-", "--stats", "json"]
    done = subprocess.run(command, input=data, capture_output=True, preexec_fn=restrict)
    return done.returncode, done.stderr.decode()


class Limits(unittest.TestCase):
    def assert_compiles(self, data, stack_kib=256):
        self.assertEqual(compile_module(data, stack_kib), (0, ""))

    def assert_refused(self, data, cause):
        status, message = compile_module(data, 512)
        self.assertEqual(status, 1)
        self.assertIn(cause, message)

    def test_nesting(self):
        for build in ifs, loops, switches, calls, constants:
            for depth in 80, 125, 250, 500, 1020:  # the optimiser recurses only into the shallower ones
                with self.subTest(build.__name__, depth=depth):
                    self.assert_compiles(build(depth), 256 if depth <= 500 else 512)
            with self.subTest(build.__name__):
                self.assert_refused(build(1100), "nesting is deeper than 1024")

    def test_type_depth(self):
        self.assert_compiles(types(250))
        self.assert_refused(types(300), "255")

    def test_long_chains_of_values_need_no_stack(self):
        for operation in "OpIAdd %int %v{n} %x", "OpIMul %int %v{n} %v{n}", "OpBitwiseXor %int %x %v{n}":
            with self.subTest(operation):
                self.assert_compiles(chain_of(operation))

    def test_small_modules_that_ask_for_much(self):
        self.assert_refused(with_word(module(), 3, 0xFFFFFFFF), "id bound")
        self.assert_refused(calls(40, width=2), "words after inlining")
        indexed = "%p = OpAccessChain %one_of %v %x; OpStore %p %x"
        self.assert_refused(module(globals=variable("Private", 0x7FFFFFFF), body=indexed), "variable is larger than")
        self.assert_refused(module(globals=variable("Workgroup", 0x7FFFFFFF), body=indexed), "larger than")
        null = variable("Private", 0x7FFFFFFF) + "; %null = OpConstantNull %array"
        self.assert_refused(module(globals=null, body="OpStore %v %null"), "more than 65536 scalars")


if __name__ == "__main__":
    unittest.main()
