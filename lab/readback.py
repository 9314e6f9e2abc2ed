"""The starter for parts 1 to 3: the picture goes through the host on its way to the window."""

import numpy as np
import pyopencl as cl
from OpenGL import GL

from support import Window, build_kernel, first_device, run


def main(window: Window) -> None:
    width, height = window.width, window.height
    texture = int(GL.glGenTextures(1))
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST)
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_RGBA8, width, height, 0, GL.GL_RGBA,
                    GL.GL_UNSIGNED_BYTE, None)

    device = first_device()
    key = cl.context_properties
    properties = [
        (key.PLATFORM, device.platform),
    ]
    context = cl.Context([device], properties)
    queue = cl.CommandQueue(context)
    rings = build_kernel(context, "rings")

    # Beside the texture there are an image, and a copy on the host.
    rgba8 = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
    image = cl.Image(context, cl.mem_flags.READ_WRITE, rgba8, (width, height))
    pixels = np.zeros((height, width, 4), np.uint8)

    for time in window.frames():
        rings(queue, (width, height), None, image, np.float32(time))
        cl.enqueue_copy(queue, pixels, image, origin=(0, 0), region=(width, height))
        GL.glTexSubImage2D(GL.GL_TEXTURE_2D, 0, 0, 0, width, height, GL.GL_RGBA,
                           GL.GL_UNSIGNED_BYTE, pixels)
        window.draw(texture)


if __name__ == "__main__":
    run(main)
