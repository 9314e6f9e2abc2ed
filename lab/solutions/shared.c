// The solution of part 2: the kernel writes the texture itself.
#include "support.h"

int main(int count, char **arguments) {
    open_window(count, arguments);

    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, NULL);

    cl_int error;
    cl_platform_id platform;
    cl_device_id device = first_device(&platform);
    cl_context_properties properties[] = {
        CL_GL_CONTEXT_KHR,   (cl_context_properties)glXGetCurrentContext(),
        CL_GLX_DISPLAY_KHR,  (cl_context_properties)glXGetCurrentDisplay(),
        CL_CONTEXT_PLATFORM, (cl_context_properties)platform,
        0,
    };
    cl_context context =
        clCreateContext(properties, 1, &device, NULL, NULL, &error);
    check(error, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &error);
    check(error, "clCreateCommandQueue");
    cl_kernel rings = build_kernel(context, device, "rings");

    glFinish();
    cl_mem image = clCreateFromGLTexture(
        context, CL_MEM_READ_WRITE, GL_TEXTURE_2D, 0, texture, &error);
    check(error, "clCreateFromGLTexture");

    size_t grid[] = {width, height};
    while (next_frame()) {
        glFinish();
        CHECK(clEnqueueAcquireGLObjects(queue, 1, &image, 0, NULL, NULL));
        float time = glfwGetTime();
        CHECK(clSetKernelArg(rings, 0, sizeof image, &image));
        CHECK(clSetKernelArg(rings, 1, sizeof time, &time));
        CHECK(clEnqueueNDRangeKernel(queue, rings, 2, NULL, grid, NULL,
                                     0, NULL, NULL));
        CHECK(clEnqueueReleaseGLObjects(queue, 1, &image, 0, NULL, NULL));
        CHECK(clFinish(queue));
        draw(texture);
    }

    clReleaseKernel(rings);
    clReleaseMemObject(image);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    close_window();
    return 0;
}
