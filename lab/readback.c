// The starter for parts 1 to 3: the picture goes through the host on its way to the window.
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
        CL_CONTEXT_PLATFORM, (cl_context_properties)platform,
        0,
    };
    cl_context context =
        clCreateContext(properties, 1, &device, NULL, NULL, &error);
    check(error, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &error);
    check(error, "clCreateCommandQueue");
    cl_kernel rings = build_kernel(context, device, "rings");

    // Beside the texture there are an image, and a copy on the host.
    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                           .image_width = width, .image_height = height};
    cl_mem image = clCreateImage(
        context, CL_MEM_READ_WRITE, &format, &shape, NULL, &error);
    check(error, "clCreateImage");
    void *pixels = calloc((size_t)width * height, 4);

    size_t origin[] = {0, 0, 0}, grid[] = {width, height, 1};
    while (next_frame()) {
        float time = glfwGetTime();
        CHECK(clSetKernelArg(rings, 0, sizeof image, &image));
        CHECK(clSetKernelArg(rings, 1, sizeof time, &time));
        CHECK(clEnqueueNDRangeKernel(queue, rings, 2, NULL, grid, NULL,
                                     0, NULL, NULL));
        CHECK(clEnqueueReadImage(queue, image, CL_TRUE, origin, grid, 0, 0,
                                 pixels, 0, NULL, NULL));
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA,
                        GL_UNSIGNED_BYTE, pixels);
        draw(texture);
    }

    free(pixels);
    clReleaseKernel(rings);
    clReleaseMemObject(image);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    close_window();
    return 0;
}
