"""`wavesmith trace --check`, under RADV and under the small driver."""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "cli"))

from command import WAVESMITH, CommandTest, bugs_in

BUILD = WAVESMITH.parent
RADV = {"VK_DRIVER_FILES": str(BUILD / "mesa/radv.json"), "LD_LIBRARY_PATH": str(BUILD / "mesa")}
SOURCE = """#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference) buffer Words { uint w[]; };
layout(push_constant) uniform Push { Words b; };
layout(binding = 0) uniform sampler2D frame[2];
void main() { uint i = gl_LocalInvocationIndex;
    %s; // %s
}
"""
SHADERS = {"writer": "b.w[i] = i", "reader": "b.w[64 + i] = b.w[i]", "beside": "b.w[128 + i] = i",
           "racer": "b.w[0] = i", "counter": "b.w[i] = 1", "mesher": "b.w[256 + i] = b.w[512 + i] = i",
           "sampler": "b.w[i] = uint(texture(frame[0], vec2(0.5)).x + texelFetch(frame[1], ivec2(3), 0).x)"}
FILES = {f"{name}.comp": SOURCE % (statement, name) for name, statement in SHADERS.items()} | {
    "vertex.vert": "#version 450\nlayout(location = 0) in uint i;\n"
                   "void main() { gl_Position = vec4(vec2(i & 1, i >> 1) * 4 - 1, 0.5, 1); }",
    "fragment.frag": "#version 450\nlayout(location = 0) out vec4 colour; void main() { colour = gl_FragCoord; }"}

RAYS = """#version 460
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_tracing : enable
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Picture { vec4 pixels[]; };
const vec3 eye = vec3(0, 2.2, 5.5), down = vec3(0, -1, -2);
"""
RAY_FILES = {
    "first.comp": "#version 460\nlayout(binding = 0) buffer Word { uint word; };\n"
                  "layout(push_constant) uniform Push { layout(offset = 240) uint last; };"
                  "void main() { word = last; }",
    "query.comp": RAYS + """layout(local_size_x = 8, local_size_y = 8) in;
        void main() { rayQueryEXT query;
        rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 1, eye, 0, down, 100);
        while (rayQueryProceedEXT(query)) {}
        float t = rayQueryGetIntersectionTEXT(query, true);
        pixels[gl_LocalInvocationID.x] = vec4(t + gl_LocalInvocationID.y); // query
        }""",
    "camera.rgen": RAYS + """layout(location = 0) rayPayloadEXT float t;
        void main() { pixels[gl_LaunchIDEXT.x].x = 1;
        traceRayEXT(scene, gl_RayFlagsOpaqueEXT, 1, 0, 0, 0, eye, 0, gl_LaunchIDEXT.x < 4 ? down : -down, 100, 0);
        pixels[gl_LaunchIDEXT.x].x += t; }""",
    "sky.rmiss": RAYS + """layout(location = 0) rayPayloadInEXT float t;
        void main() { float own[2]; own[0] = pixels[gl_LaunchIDEXT.x].x;
        t = own[gl_LaunchIDEXT.x % 2]; // miss
        }""",
    "mark.rchit": RAYS + """layout(location = 0) rayPayloadInEXT float t;
        void main() { t = gl_HitTEXT;
        pixels[0].y = gl_LaunchIDEXT.x; // hit
        }""",
}


class Check(CommandTest):
    def trace(self, options, program, words, expected):
        command = ["trace", "--check", *options, "--", BUILD / "tests" / program, *words]
        errors = self.call(*command, status=3 if expected else 0, env=os.environ | RADV).stderr.decode()
        self.assertEqual(bugs_in(errors), list(expected), errors)
        return errors

    def check(self, options, commands, *expected):
        words = commands.split()
        for path, text in FILES.items():
            if Path(path).stem in words + ["vertex", "fragment"] * ("draw" in words) and not Path(path).exists():
                self.write(path, text)
                self.call("compile", path, "-g", "--emit", "spirv", "-o", Path(path).stem)
        errors = self.trace(options, "trace/trace_commands", words, expected)
        checked = int(re.search(r"checked (\d+) of", errors)[1])
        count = sum(word in SHADERS for word in words)
        self.assertTrue(checked == count or ("draw" in commands and checked > count), errors)
        return errors

    def test_each_driver(self):
        for options in (["--driver", "small"], ["--driver", "radv"], ["--driver", "radv", "--target", "gfx1030"]):
            with self.subTest(options):
                self.check(options, "fill barrier writer beside barrier reader")
                self.check(options, "writer reader", ("missing-barrier", "writer", "reader"))
                self.check(options, "reader barrier racer", ("uninitialised", "reader"), ("race", "racer", "racer"))

    def test_a_write_after_a_read_and_after_the_drivers_fill(self):
        self.check(["--driver", "radv"], "fill barrier reader writer", ("missing-barrier", "reader", "writer"))
        self.assertIn("of the driver's", self.check(["--driver", "radv"], "fill writer", ("missing-barrier", "writer")))

    def test_what_the_hardware_reads_and_writes_for_a_command(self):
        radv = ["--driver", "radv"]
        self.check(radv, "fill barrier mesher barrier indirect beside draw barrier sampler")
        for driver in ("radv", "small"):
            errors = self.check(["--driver", driver], "counter indirect beside", ("missing-barrier", "counter"))
            self.assertIn("the arguments of an indirect command", errors)
        errors = self.check(radv, "mesher draw sampler", *[("missing-barrier", "mesher")] * 2,
                            *[("missing-barrier", "sampler")] * 2)
        for words in ("index buffer", "vertex buffer", "colour attachment", "depth attachment"):
            self.assertIn(words, errors)

    def test_rays(self):
        for path, text in RAY_FILES.items():
            self.write(path, text)
            options = ["--quiet", "-g", "--target-env", "vulkan1.2", "-o", f"{path}.spv"]
            subprocess.run(["glslangValidator", *options, path], check=True)
        jobs = "first.comp query 8 8 1 query.comp -- direct 8 1 1 camera.rgen sky.rmiss" + " mark.rchit" * 3 + " --"
        errors = self.trace(["--driver", "radv"], "rays/runner_rays", re.sub(r"\.\w+", r"\g<0>.spv", jobs).split(),
                            [("race", "query", "query"), ("race", "hit", "hit"), ("uninitialised", "miss")])
        self.assertRegex(errors, r"closest_hit stage\n +mark.rchit:9")

    def test_a_module_with_no_lines_is_named_by_offsets(self):
        self.write("racer.comp", FILES["racer.comp"])
        self.call("compile", "racer.comp", "--emit", "spirv", "-o", "racer")
        errors = self.check(["--driver", "small"], "racer", ("race",))
        offset = int(errors.split("no line: offset ")[1].split()[0], 16)
        self.assertEqual(self.read("racer")[offset], 62)  # OpStore

    def test_a_failure_of_the_program_outranks_findings_and_aco_is_refused(self):
        self.call("trace", "--check", "sh", "-c", "exit 7", status=7)
        self.assert_refused("needs our compiler", "trace", "--check", "--compiler", "aco", "true", status=2)


unittest.main()
