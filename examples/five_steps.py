"""An OpenCL kernel writes the texture that OpenGL shows, with no copy.

This is five_steps.c and five_steps.rs again, step for step, for X11. It
needs a pyopencl that was built with OpenGL, as Debian's is and PyPI's is not.

    python3 five_steps.py       (or: cardioid check -- python3 five_steps.py)
"""

import sys
from pathlib import Path

import glfw
import numpy as np
import pyopencl as cl
from OpenGL import GL, GLX

W, H = 1280, 720


def first_device() -> cl.Device:
    """Return the first GPU, or else the first device of any kind."""
    devices = [d for p in cl.get_platforms() for d in p.get_devices()]
    gpus = [d for d in devices if d.type & cl.device_type.GPU]
    return (gpus or devices)[0]


def show(window: object) -> None:
    """Draw frames until the window is closed or Esc is pressed."""
    # A texture. It must be complete: one level, and no mipmap filter.
    texture = int(GL.glGenTextures(1))
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST)
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_RGBA8, W, H, 0, GL.GL_RGBA,
                    GL.GL_UNSIGNED_BYTE, None)

    # Drawing will be a blit from a framebuffer, which needs no shaders.
    GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, GL.glGenFramebuffers(1))
    GL.glFramebufferTexture2D(GL.GL_READ_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0,
                              GL.GL_TEXTURE_2D, texture, 0)

    # An OpenCL context that is made from the OpenGL one.
    device = first_device()
    key = cl.context_properties
    properties = [
        (key.GL_CONTEXT_KHR, GLX.glXGetCurrentContext()),
        (key.GLX_DISPLAY_KHR, GLX.glXGetCurrentDisplay()),
        (key.PLATFORM, device.platform),
    ]
    context = cl.Context([device], properties)
    queue = cl.CommandQueue(context)

    # The kernel. If it has a mistake, the exception has the compiler's log.
    source = Path(__file__).with_name("mandelbrot.cl").read_text()
    kernel = cl.Kernel(cl.Program(context, source).build(), "mandelbrot")

    # STEP 1: a second name, in OpenCL, for the texture's memory.
    GL.glFinish()
    image = cl.GLTexture(context, cl.mem_flags.READ_WRITE,
                         GL.GL_TEXTURE_2D, 0, texture, dims=2)

    while not (glfw.window_should_close(window)
               or glfw.get_key(window, glfw.KEY_ESCAPE)):
        # STEP 2: OpenGL must be done with the texture before it changes hands.
        GL.glFinish()

        # STEP 3: OpenCL takes it.
        cl.enqueue_acquire_gl_objects(queue, [image])

        # STEP 4: the kernel writes straight into the texture.
        kernel.set_args(image, np.float32(glfw.get_time()))
        cl.enqueue_nd_range_kernel(queue, kernel, (W, H), None)

        # STEP 5: OpenCL gives it back and finishes. Only then does OpenGL draw.
        cl.enqueue_release_gl_objects(queue, [image])
        queue.finish()
        GL.glBlitFramebuffer(0, 0, W, H, 0, H, W, 0,
                             GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
        glfw.swap_buffers(window)
        glfw.poll_events()


def main() -> None:
    """Open a window, with an OpenGL context."""
    if not cl.have_gl():
        sys.exit("This pyopencl cannot share: install python3-pyopencl")
    window = glfw.create_window(W, H, "Five steps", None, None) if glfw.init() else None
    if not window:
        sys.exit("There is no display, or no OpenGL")
    glfw.make_context_current(window)
    glfw.set_input_mode(window, glfw.STICKY_KEYS, True)

    # OpenCL's objects must be freed before the OpenGL context. They are when `show` returns.
    show(window)
    glfw.terminate()


if __name__ == "__main__":
    main()
