"""The starter for part 4. It should show the rings under a white bar, and has three mistakes."""

import numpy as np
import pyopencl as cl
from OpenGL import GL, GLX

from support import Window, build_kernel, first_device, run


def main(window: Window) -> None:
    width, height = window.width, window.height
    texture = int(GL.glGenTextures(1))
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_RGBA8, width, height, 0, GL.GL_RGBA,
                    GL.GL_UNSIGNED_BYTE, None)

    device = first_device()
    key = cl.context_properties
    properties = [
        (key.GL_CONTEXT_KHR, GLX.glXGetCurrentContext()),
        (key.GLX_DISPLAY_KHR, GLX.glXGetCurrentDisplay()),
        (key.PLATFORM, device.platform),
    ]
    context = cl.Context([device], properties)
    queue = cl.CommandQueue(context)
    rings = build_kernel(context, "rings")
    bar = build_kernel(context, "bar")

    GL.glFinish()
    image = cl.GLTexture(context, cl.mem_flags.READ_WRITE,
                         GL.GL_TEXTURE_2D, 0, texture, dims=2)

    for time in window.frames():
        GL.glFinish()
        cl.enqueue_acquire_gl_objects(queue, [image])
        rings(queue, (width, height), None, image, np.float32(time))
        queue.finish()
        cl.enqueue_release_gl_objects(queue, [image])
        bar(queue, (width, height // 10), None, image)
        window.draw(texture)
    queue.finish()


if __name__ == "__main__":
    run(main)
