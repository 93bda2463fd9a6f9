"""Drawing, and images in `run`."""

import struct
import unittest
import zlib

from command import EXAMPLES, CommandTest, ints, shader

GRADIENT = """#version 450
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(at, 0, 1); }
"""
TEXTURED = GRADIENT.replace("void", "layout(binding = 0) uniform sampler2D picture;\nvoid").replace(
    "vec4(at, 0, 1)", "texture(picture, at)"
)
MESH = """#version 450
layout(location = 0) in vec3 position;
layout(location = 0) out vec2 at;
void main() { gl_Position = vec4(position, 1); at = position.zz; }
"""
DOUBLE = shader(
    "layout(binding = 0) uniform sampler2D source;\nlayout(binding = 1, r32f) uniform image2D result;",
    "ivec2 at = ivec2(gl_GlobalInvocationID); imageStore(result, at, 2 * texelFetch(source, at, 0));",
    size=2,
)
FOUR_COLOURS = bytes([255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 51, 102, 153, 255])
BYTES = ("--color", "0=r8g8b8a8_unorm")


def png(width, pixels):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rows = [b"\0" + pixels[start:][: 4 * width] for start in range(0, len(pixels), 4 * width)]
    header = b"IHDR" + struct.pack(">IIBBBBB", width, len(rows), 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(b"".join(rows))) + chunk(b"IEND")


def floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


class Drawing(CommandTest):
    def setUp(self):
        super().setUp()
        for name, content in {"gradient.frag": GRADIENT, "textured.frag": TEXTURED, "mesh.vert": MESH}.items():
            self.write(name, content)
        self.write("double.comp", DOUBLE)
        self.write("four.png", png(2, FOUR_COLOURS))

    def drawn(self, *words, size="2x2"):
        self.call("draw", *words, *BYTES, "--size", size, "--save", "0=frame")
        return self.read("frame")

    def texels_of(self, picture, size):
        return self.drawn("textured.frag", "--image", f"0:0={picture}", "--sampler", "0:0=filter=nearest", size=size)

    def test_a_fragment_shader_alone_fills_the_frame(self):
        self.assertEqual(list(self.drawn("gradient.frag")[::4]), [64, 191, 64, 191])
        self.assertEqual(list(self.read("frame")[1::4]), [64, 64, 191, 191])

    def test_a_picture_comes_back_as_it_went_in(self):
        self.call("draw", "textured.frag", "--image", "0:0=four.png", "--size", "2x2", "-o", "copy.png")
        self.assertEqual(self.texels_of("copy.png", "2x2"), FOUR_COLOURS)

    def test_a_picture_gets_its_smaller_levels(self):
        self.assertEqual(list(self.texels_of("four.png", "1x1")), [77, 89, 102, 255])

    def test_the_example_draws_the_picture_in_the_readme(self):
        shaders = [EXAMPLES / "torus.vert", EXAMPLES / "torus.frag"]
        self.call("draw", *shaders, "--count", "12288", "--samples", "4", "--clear", "1,1,1,0", "-o", "torus.png")
        pictures = [self.texels_of(name, "256x256") for name in ("torus.png", EXAMPLES / "torus.png")]
        self.assertLessEqual(max(abs(ours - kept) for ours, kept in zip(*pictures)), 3)

    def test_the_nearer_triangle_wins_from_source_and_from_code_objects(self):
        self.write("mesh", floats(*(n for z in (0.2, 0.6) for x, y in ((-1, -1), (-1, 3), (3, -1)) for n in (x, y, z))))
        self.write("far", ints(3, 4, 5))
        layout = ("--attribute", "0=r32g32b32_sfloat")
        self.call("compile", "mesh.vert", *layout, "-o", "vertex.elf")
        self.call("compile", "gradient.frag", *BYTES, "-o", "fragment.elf")
        mesh = ("mesh.vert", "gradient.frag", *layout, "--vertices", "0=mesh")
        self.assertEqual(self.drawn(*mesh, "--save", "depth=depth")[0], 51)
        self.assertEqual(self.read("depth"), floats(0.2) * 4)
        self.assertEqual(self.drawn(*mesh, "--depth", "greater")[0], 153)
        self.assertEqual(self.drawn(*mesh, "--indices", "far", "--no-link")[0], 153)
        self.assertEqual(self.drawn(*mesh, "--cull", "front")[0], 0)
        self.assertEqual(self.drawn("vertex.elf", "fragment.elf", "--vertices", "0:12=mesh")[0], 51)
        self.assert_refused("only 6 vertices", "draw", *mesh, "--count", "9", "-o", "out.png")

    def test_run_reads_and_writes_images(self):
        self.write("in,put", floats(1, 2, 3, 4))
        images = [f"--image=0:{given}size=2x2,format=r32_sfloat" for given in ("0=in,put,", "1=")]
        self.call("run", "double.comp", "--groups", "1,2", *images, "--dump", "0:1=out")
        self.assertEqual(self.read("out"), floats(2, 4, 6, 8))

    def test_bad_input_is_named(self):
        self.write("cut.png", self.read("four.png")[:40])
        self.write("raw", bytes(5))
        for cause, *words in (
            ("an image at 0:0 (set 0, binding 0), but it is missing",),
            ("a plain buffer is bound there", "--zeros", "0:0=16"),
            ("cut.png: ", "--image", "0:0=cut.png"),
            ("needs a size", "--image", "0:0=raw"),
            ("raw has 5 bytes", "--image", "0:0=raw,size=2x2"),
            ("cannot be 2x2x1 with 9 levels", "--image", "0:0=four.png,levels=9"),
            ("another kind of number", "--image", "0:0=four.png,format=r8_uint"),
            ("no shader uses an image at 0:5", "--image", "0:5=four.png"),
        ):
            self.assert_refused(cause, "draw", "textured.frag", "-o", "out.png", *words)
        self.assert_refused("vertex buffer 0, but it is missing", "draw", "mesh.vert", "gradient.frag", "-o", "out.png")
        self.assert_refused("is drawn, not dispatched", "run", "gradient.frag")
        self.assert_refused("-o PICTURE", "draw", "gradient.frag", status=2)
        self.assert_refused("WxH", "draw", "gradient.frag", "-o", "out.png", "--size", "0x4", status=2)

    def test_an_input_is_not_overwritten(self):
        self.call("draw", "textured.frag", "--image", "0:0=four.png", "-o", "four.png", status=1)
        self.assertEqual(self.read("four.png"), png(2, FOUR_COLOURS))


unittest.main()
