#!/usr/bin/env python3
"""Images and samplers, against the addressing and filtering rules of the OpenCL specification."""

import itertools
import math
import struct
import subprocess
import unittest

from launch import HERE, buffer, build, run, wavesmith

CHIPS = ("gfx1030", "gfx1100", "gfx1201")
WIDTH, HEIGHT, DEPTH = 4, 2, 3
WRAPS = dict(CLAMP_TO_EDGE="edge", CLAMP="border", REPEAT="repeat", MIRRORED_REPEAT="mirror")
SAMPLERS = [
    (wrap, is_normalised, is_linear)
    for wrap, is_normalised, is_linear in itertools.product(WRAPS, (False, True), (False, True))
    if is_normalised or "CLAMP" in wrap
]

SOURCE = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
float4 look(image2d_t image, sampler_t sampler, float2 at) { return read_imagef(image, sampler, at); }
kernel void passed(global float4 *o, global float2 *at, image2d_t image, sampler_t sampler)
{ o[get_global_id(0)] = look(image, sampler, at[get_global_id(0)]); }

constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void shapes(global int *o, image1d_t a, image1d_buffer_t b, image1d_array_t c, image2d_t d, image2d_array_t e,
                   image3d_t f, image2d_depth_t g)
{
    int i = *o;
    *o++ = read_imagei(a, i).x, *o++ = read_imagei(a, edge, 9 * i).x, *o++ = read_imagei(b, i).x;
    *o++ = read_imagei(c, (int2)(i, 2)).x, *o++ = read_imagei(c, edge, (float2)(i, 1.6f)).x;
    *o++ = read_imagei(d, CLK_ADDRESS_CLAMP_TO_EDGE, (int2)(-i, i)).x;
    *o++ = read_imageui(e, edge, (int4)(i, 1, 7, 0)).x;
    *o++ = read_imagei(e, (int4)(i, 0, 1, 0)).x, *o++ = read_imagei(f, edge, (int4)(i, 1, 1, 0)).x;
    *o++ = read_imagei(f, (int4)(i, 0, 2, 0)).x, *o++ = read_imagef(g, edge, (int2)(i, 1));
    *o++ = get_image_width(a), *o++ = get_image_width(b), *o++ = get_image_array_size(c), *o++ = get_image_dim(d).y;
    *o++ = get_image_array_size(e), *o++ = get_image_depth(f), *o++ = get_image_dim(f).w;
}
kernel void channels(global int *o, image2d_t image)
{ o[0] = get_image_channel_order(image), o[1] = get_image_channel_data_type(image); }

kernel void writes(write_only image2d_t bytes, read_write image3d_t volume, write_only image1d_buffer_t row)
{
    int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    write_imagei(volume, at, read_imagei(volume, at) * -2);
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    write_imagei(volume, at, read_imagei(volume, at) + 1);
    if (at.z == 0)
        write_imagef(bytes, at.xy, (float4)(at.x / 255.f, at.y, -1, 2));
    if (at.z + at.y == 0)
        write_imageh(row, at.x, (half4)(at.x + 0.5h));
}
"""
for n, (wrap, is_normalised, is_linear) in enumerate(SAMPLERS):
    SOURCE += f"""kernel void literal{n}(global float4 *o, global float2 *at, image2d_t image)
    {{
        const sampler_t sampler = CLK_ADDRESS_{wrap} | CLK_NORMALIZED_COORDS_{str(is_normalised).upper()} |
                                  CLK_FILTER_{"LINEAR" if is_linear else "NEAREST"};
        o[get_global_id(0)] = look(image, sampler, at[get_global_id(0)]);
    }}"""


def image(name, kind, *size):
    """Each texel holds its own index plus 1."""
    count = math.prod(size)
    (HERE / name).write_bytes(struct.pack(f"<{count}{kind}", *range(1, count + 1)))
    return f"image={HERE / name},format=r32_{dict(i='sint', f='sfloat')[kind]},size={'x'.join(map(str, size))}"


def taps(u, size, wrap, is_linear):
    """Each texel's index, or None for the border, with its weight."""
    first = math.floor(u - 0.5 * is_linear)
    for i, weight in [(first, first + 1.5 - u), (first + 1, u - 0.5 - first)] if is_linear else [(first, 1)]:
        indices = dict(edge=min(max(i, 0), size - 1), border=i if 0 <= i < size else None, repeat=i % size)
        yield indices.get(wrap, min(i % (2 * size), (-1 - i) % (2 * size))), weight


def sample(u, v, wrap, is_linear):
    pairs = itertools.product(taps(u, WIDTH, wrap, is_linear), taps(v, HEIGHT, wrap, is_linear))
    return [sum(a * b * (1 + x + WIDTH * y) for (x, a), (y, b) in pairs if None not in (x, y)), 0, 0, 1]


class Images(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.module = build("images", SOURCE)

    def test_samplers(self):
        for n, (wrap, is_normalised, is_linear) in enumerate(SAMPLERS):
            places = list(itertools.product((-5.25, -0.25, 0.5, 1.75, 3.75, 4.25, 9.5), (-0.75, 0.5, 1.25, 2.5)))
            places += [] if is_linear else [(2 - 2**-12, 0.5)]
            expected = [channel for u, v in places for channel in sample(u, v, WRAPS[wrap], is_linear)]
            scaled = [(u / WIDTH, v / HEIGHT) if is_normalised else (u, v) for u, v in places]
            arguments = [buffer("f", [9] * len(expected)), buffer("f", itertools.chain(*scaled))]
            arguments += [image("plane", "f", WIDTH, HEIGHT)]
            sampler = f"sampler=wrap={WRAPS[wrap]},filter={'linear' if is_linear else 'nearest'}"
            sampler += "" if is_normalised else ",coordinates=texels"
            for entry, more in ((f"literal{n}", []), ("passed", [sampler])):
                with self.subTest(f"{entry}: {sampler}"):
                    options = ["--target", CHIPS[n % 3]]
                    found = run(self.module, entry, arguments + more, len(places), options=options)
                    self.assertEqual(found[0], expected)

    def test_shapes(self):
        plane, volume = (WIDTH, HEIGHT), (WIDTH, HEIGHT, DEPTH)
        sizes = [(WIDTH,), (7,), (WIDTH, 1, DEPTH), plane, volume, volume]
        images = [image(f"shape{n}", "i", *size) for n, size in enumerate(sizes)] + [image("depth", "f", *plane)]
        expected = [2, 4, 2, 10, 10, 5, 22, 10, 14, 18, 6, WIDTH, 7, DEPTH, HEIGHT, DEPTH, DEPTH, 0]
        for chip in CHIPS:
            found = run(self.module, "shapes", [buffer("i", [1] * len(expected)), *images], options=["--target", chip])
            self.assertEqual(found, [expected])

    def test_channels(self):
        cases = dict(
            r8_snorm=[0x10B0, 0x10D0], r16g16_uint=[0x10B2, 0x10DB], b8g8r8a8_unorm=[0x10B6, 0x10D2],
            r16g16b16a16_sfloat=[0x10B5, 0x10DD], r8g8b8a8_srgb=[0x10C1, 0x10D2], d32_sfloat=[0x10BD, 0x10DE],
        )  # fmt: skip
        for name, expected in cases.items():
            found = run(self.module, "channels", [buffer("i", [0, 0]), f"image=format={name},size=1x1"])
            self.assertEqual(found, [expected], name)

    def test_writes(self):
        for chip in CHIPS:
            arguments = [f"image=size={WIDTH}x{HEIGHT}", image("volume", "i", WIDTH, HEIGHT, DEPTH)]
            arguments += [f"image=format=r16_sfloat,size={WIDTH}"]
            dumps = [f"--dump={n}={HERE}/written{n}" for n in range(3)]
            run(self.module, "writes", arguments, f"{WIDTH},{HEIGHT},{DEPTH}", options=["--target", chip, *dumps])
            found = [(HERE / f"written{n}").read_bytes() for n in range(3)]
            texels = [(x, 255 * y, 0, 255) for y in range(HEIGHT) for x in range(WIDTH)]
            self.assertEqual(found[0], bytes(itertools.chain(*texels)))
            self.assertEqual(struct.unpack("<24i", found[1]), tuple(-1 - 2 * i for i in range(24)))
            self.assertEqual(struct.unpack("<4e", found[2]), (0.5, 1.5, 2.5, 3.5))

    def test_metadata(self):
        for entry, words in dict(writes=("write_only", "read_write", "image"), passed=("read_only", "sampler")).items():
            wavesmith("compile", self.module, "--entry", entry, "-o", HERE / "kernel.elf")
            notes = subprocess.check_output(["llvm-readelf-22", "--notes", HERE / "kernel.elf"], text=True)
            for word in words:
                self.assertRegex(notes, rf"\.(access|value_kind): +{word}\n")

    def test_wrong_arguments(self):
        cases = {
            "argument 1 of kernel channels must be of the kind 'image'": ["zeros=8", "zeros=64"],
            "argument 0 is no image": ["image=size=1x1", "image=size=1x1"],
            "0 of kernel channels must be of the kind 'global_buffer'": ["sampler=wrap=edge", "image=size=1x1"],
            "OpenCL has no image of": ["zeros=8", "image=size=1x1,format=r8_uscaled"],
        }
        for message, arguments in cases.items():
            options = [f"--arg={argument}" for argument in arguments]
            result = wavesmith("run", self.module, "--entry=channels", "--group-size=1", *options)
            self.assertIn(message, result.stderr)


if __name__ == "__main__":
    unittest.main()
