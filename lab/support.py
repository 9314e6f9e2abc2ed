"""What every program of the lab needs: a window, a device, a kernel and a clock.

There is nothing to change in this file.
"""

import argparse
import statistics
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import glfw
import pyopencl as cl
from OpenGL import GL

WINDOW_WIDTH, WINDOW_HEIGHT = 640, 360


class Window:
    """A window whose OpenGL context is current, and the size of its picture."""

    def __init__(self) -> None:
        parser = argparse.ArgumentParser()
        parser.add_argument("width", type=int, nargs="?", default=1280)
        parser.add_argument("height", type=int, nargs="?", default=720)
        parser.add_argument("frames", type=int, nargs="?", help="how many to make; 0 for no end")
        arguments = parser.parse_args()
        self.width: int = arguments.width
        self.height: int = arguments.height
        self.most_frames: int | None = arguments.frames or None
        if not all(32 <= side <= 8192 for side in (self.width, self.height)):
            parser.error("the sides must be from 32 to 8192")

        if not glfw.init():
            sys.exit("There is no display")
        glfw.window_hint(glfw.RESIZABLE, False)
        self.handle = glfw.create_window(WINDOW_WIDTH, WINDOW_HEIGHT, "Lab", None, None)
        if not self.handle:
            sys.exit("There is no OpenGL")
        glfw.make_context_current(self.handle)
        glfw.set_input_mode(self.handle, glfw.STICKY_KEYS, True)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, GL.glGenFramebuffers(1))
        self.frame_start = 0.0
        self.frame_times: list[float] = []

    def frames(self) -> Iterator[float]:
        """Start the clock for each frame, and yield the seconds since the start."""
        while len(self.frame_times) != self.most_frames:
            glfw.poll_events()
            is_closed = glfw.window_should_close(self.handle)
            if is_closed or glfw.get_key(self.handle, glfw.KEY_ESCAPE):
                return
            self.frame_start = glfw.get_time()
            yield self.frame_start

    def draw(self, texture: int) -> None:
        """Draw `texture` over the window, stop the clock, and show the frame."""
        GL.glFramebufferTexture2D(GL.GL_READ_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0,
                                  GL.GL_TEXTURE_2D, texture, 0)
        GL.glBlitFramebuffer(0, 0, self.width, self.height, 0, WINDOW_HEIGHT,
                             WINDOW_WIDTH, 0, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
        # OpenGL only queues its work. The clock must wait for that, but not for the display.
        GL.glFinish()
        self.frame_times.append(glfw.get_time() - self.frame_start)
        glfw.swap_buffers(self.handle)


def first_device() -> cl.Device:
    """Return the first GPU, or else the first device of any kind."""
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    gpus = [device for device in devices if device.type & cl.device_type.GPU]
    return (gpus or devices)[0]


def build_kernel(context: cl.Context, name: str) -> cl.Kernel:
    """Build the kernel called `name` from kernels.cl."""
    source = Path(__file__).with_name("kernels.cl").read_text()
    return cl.Kernel(cl.Program(context, source).build(), name)


def run(program: Callable[[Window], None]) -> None:
    """Run `program` in a window, and print the median time of a frame."""
    if not cl.have_gl():
        sys.exit("This pyopencl cannot share: install python3-pyopencl")
    window = Window()
    # OpenCL's objects must be freed before the OpenGL context. They are when `program` returns.
    program(window)
    glfw.terminate()
    median = 1e3 * statistics.median(window.frame_times or [0.0])
    print(f"{len(window.frame_times)} frames at {window.width}x{window.height}: "
          f"the median is {median:.3f} ms")
