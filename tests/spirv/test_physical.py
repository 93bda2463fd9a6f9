"""Physical pointers, which need a buffer's address and so go through the runner rather than the command."""

import sys
import unittest
from argparse import Namespace
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "runners"))

from modules import WAVESMITH, compile_glsl, pack, unpack
from runners import Buffer, BufferKind, Dispatch, Runners, Settings

LIST = """#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 8) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) coherent buffer Node { Node next; uint value, sum; };
layout(buffer_reference, buffer_reference_align = 4) coherent buffer Words { uint words[]; };
layout(push_constant) uniform Push { Node first; };

void main()
{
    int i = int(gl_LocalInvocationIndex);
    Node own = first + i;
    own.next = i == 0 ? Node(0ul) : own - 1;
    memoryBarrierBuffer();
    barrier();
    uint sum = 0;
    for (Node node = own; uint64_t(node) != 0; node = node.next)
        sum += node.value;
    Words(uvec2(first)).words[4 * i + 3] = sum;
    atomicAdd(first[8].sum, sum);
}
"""


class PhysicalPointers(unittest.TestCase):
    def test_a_linked_list(self):
        nodes = pack("u32", (word for i in range(9) for word in (0, 0, 1 << i, 0)))
        dispatch = Dispatch(compile_glsl(LIST), (Buffer(0, 0, nodes, BufferKind.POINTER),))
        sums = [(2 << i) - 1 for i in range(8)]
        with Runners(Namespace(build=WAVESMITH.parent, target="gfx1100", peers=Path())) as runners:
            for wave in (32, 64):
                (result,) = runners.ours.run(dispatch, Settings(wave))
                self.assertEqual(unpack("u32", result)[3::4], [*sums, sum(sums)])


if __name__ == "__main__":
    unittest.main()
