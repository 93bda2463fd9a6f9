"""However a write ends, a good output stays whole; and the bytes do not depend on threads or on earlier compiles."""

import os
import signal
import subprocess
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "cli"))

from command import WAVESMITH, CommandTest

# Preloaded, it does to the first write to a file what a kill or a full disk would.
INTERRUPTION = """
#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>
ssize_t write(int file, const void *data, size_t size) {
    if (file <= 2)
        return syscall(SYS_write, file, data, size);
    syscall(SYS_write, file, data, size / 2);
    if (SIGNAL)
        raise(SIGNAL);
    errno = ENOSPC;
    return -1;
}
"""


class Output(CommandTest):
    def interrupt(self, number):
        build = ["cc", "-shared", "-fPIC", f"-DSIGNAL={int(number)}", "-xc", "-", "-o", "interrupt.so"]
        subprocess.run(build, input=INTERRUPTION, text=True, check=True)
        self.write("to/out", "precious")
        environment = os.environ | {"LD_PRELOAD": "./interrupt.so"}
        return subprocess.run([WAVESMITH, "compile", "scale.spv", "-o", "to/out"], env=environment, capture_output=True)

    def test_a_full_disk(self):
        done = self.interrupt(0)
        self.assertEqual((done.returncode, self.read("to/out"), os.listdir("to")), (1, b"precious", ["out"]))
        self.assertIn(b"No space left", done.stderr)

    def test_a_kill(self):
        done = self.interrupt(signal.SIGKILL)
        self.assertEqual((done.returncode, self.read("to/out")), (-signal.SIGKILL, b"precious"))

    def test_a_closed_pipe_is_no_success_and_spoils_no_file(self):
        self.call("compile", "scale.spv", "-o", "whole")
        reading, writing = os.pipe()
        os.close(reading)
        done = subprocess.run([WAVESMITH, "compile", "scale.spv", "-o", "out", "--stats", "json"], stdout=writing)
        os.close(writing)
        self.assertEqual((done.returncode, self.read("out")), (-signal.SIGPIPE, self.read("whole")))

    def test_the_same_bytes(self):
        subprocess.run([HERE / "same-bytes", Path(os.environ["SEEDS"], "spirv"), WAVESMITH], check=True)


if __name__ == "__main__":
    unittest.main()
