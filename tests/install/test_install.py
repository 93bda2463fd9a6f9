"""Adopts the library in an empty folder, in each way that the docs offer. $BUILD is a finished build."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD"]).resolve()
SOURCE = Path(__file__).resolve().parents[2]


def run(*words, **options):
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert done.returncode == 0, f"{words}:\n{done.stdout}"
    return done.stdout


class Adoption(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.root = Path(folder.name)
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", cls.root / "package", cwd=cls.root)
        run("dpkg-deb", "--extract", *cls.root.glob("package/wavesmith_*.deb"), cls.root)
        cls.usr = cls.root / "usr"
        [cls.lib] = [path.parent for path in cls.usr.rglob("libwavesmith.a")]
        cls.examples = cls.usr / "share/doc/wavesmith/examples"
        run("glslangValidator", "-V", cls.examples / "collatz.comp", "-o", cls.root / "shader.spv")

    def setUp(self):
        os.chdir(tempfile.mkdtemp(dir=self.root))
        shutil.copy(self.examples / "embed.c", ".")

    def assert_compiles_a_shader(self, program):
        with open(self.root / "shader.spv") as shader:
            self.assertIn("s_endpgm", run(program, stdin=shader, env={"LD_LIBRARY_PATH": self.lib}))

    def build_with_cmake(self, way_in, *options):
        Path("CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.21)\nproject(user C)\n{way_in}\n"
            "add_executable(embed embed.c)\ntarget_link_libraries(embed wavesmith::wavesmith)\n"
        )
        run("cmake", "-B", "build", *options)
        run("cmake", "--build", "build", "-j", "2")
        self.assert_compiles_a_shader("build/embed")

    def test_pkg_config(self):
        variables = os.environ | {"PKG_CONFIG_PATH": str(self.lib / "pkgconfig")}
        run("cc", "embed.c", *run("pkg-config", "--cflags", "--libs", "wavesmith", env=variables).split())
        self.assert_compiles_a_shader("./a.out")

    def test_find_package(self):
        self.build_with_cmake("find_package(wavesmith 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={self.usr}")

    def test_fetch_content(self):
        # A repository of the files as they are now, and of no more than the library may need.
        for folder in ["cmake", "include", "src"]:
            shutil.copytree(SOURCE / folder, f"repository/{folder}")
        shutil.copy(SOURCE / "CMakeLists.txt", "repository")
        git = ["git", "-C", "repository", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for words in ["init -b main", "add .", "commit --no-gpg-sign -m files"]:
            run(*git, *words.split())
        self.build_with_cmake(
            f"include(FetchContent)\nFetchContent_Declare(wavesmith GIT_REPOSITORY file://{os.getcwd()}/repository "
            "GIT_TAG main)\nFetchContent_MakeAvailable(wavesmith)"
        )

    def test_the_libraries_show_only_our_names_and_need_only_libc(self):
        headers = "".join(map(Path.read_text, self.usr.glob("include/*.h")))
        declared = set(re.findall(r"WS_API [^(]*\b(ws_\w+)\(", headers))
        self.assertIn("ws_compile", declared)
        for option, name in [("-D", "libwavesmith.so"), ("-g", "libwavesmith.a")]:
            symbols = run("nm", option, "--defined-only", self.lib / name)
            self.assertEqual(set(re.findall(r"^\w+ \w (\S+)", symbols, re.M)), declared)
        dynamic = run("readelf", "-d", self.lib / "libwavesmith.so", env=os.environ | {"LC_ALL": "C"})
        self.assertLessEqual(set(re.findall(r"NEEDED.*\[(.*)\]", dynamic)), {"libc.so.6", "libm.so.6"})
        self.assertRegex(dynamic, r"SONAME.*libwavesmith\.so\.\d")

    def test_the_stripped_library_is_small(self):
        run("strip", "-o", "stripped.so", self.lib / "libwavesmith.so")
        size = Path("stripped.so").stat().st_size
        print(f"the stripped library has {size} bytes")
        self.assertLess(size, 1_500_000)

    def test_the_installed_command_finds_its_driver(self):
        self.assertIn("simulated gfx1100", run(self.usr / "bin/wavesmith", "trace", "--driver", "small",
                                               "vulkaninfo", "--summary"))

    def test_the_installed_command_finds_its_layer_which_is_otherwise_unseen(self):
        variables = os.environ | {"VK_DRIVER_FILES": str(self.lib / "wavesmith/wavesmith_icd.json")}
        said = run(self.usr / "bin/wavesmith", "exec", "vulkaninfo", "--summary", env=variables)
        self.assertIn("stepping aside on wavesmith (simulated gfx1100): the driver is not RADV", said)
        self.assertEqual(list(self.root.rglob("*_layer.d")), [])

    def test_the_installed_command_works_under_radv(self):
        def wavesmith(*words, **more):
            mesa = {"VK_DRIVER_FILES": str(BUILD / "mesa/radv.json"), "LD_LIBRARY_PATH": str(BUILD / "mesa")}
            return run(self.usr / "bin/wavesmith", *words, env=os.environ | mesa | {"NODEVICE_SELECT": "1"} | more)

        rays = self.examples / "rays"
        run("cc", *rays.glob("*.c"), "-lvulkan", "-lm", "-o", "rays")
        Path("empty.rgen").write_text("#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}\n")
        wavesmith("compile", "empty.rgen", "-o", "empty.rgen.spv")
        program = ["--", "sh", "-c", "./rays 1 empty.rgen.spv > picture"]
        device = str(self.lib / "wavesmith/libwavesmith_amdgpu.so")
        self.assertIn("1 of 1 pipelines was ours", wavesmith("exec", *program, LD_PRELOAD=device))
        self.assertRegex(wavesmith("trace", "--driver", "radv", *program), r"compute +wavesmith")
        self.assertIn("passed, on the simulator", wavesmith("selftest", "hazards/", LD_PRELOAD=device))
        self.assertIn("s_endpgm", wavesmith("compile", self.examples / "collatz.comp", "--compiler", "aco"))


unittest.main()
