// An OpenCL kernel writes the texture that OpenGL shows, with no copy.
// This is five_steps.rs and five_steps.py again, step for step, for X11.
//
//     cc five_steps.c -o five_steps -lglfw -lGL -lOpenCL
//     ./five_steps            (or: cardioid check -- ./five_steps)
#define CL_TARGET_OPENCL_VERSION 120
#define GL_GLEXT_PROTOTYPES
#include <CL/cl_gl.h>
#include <GL/glx.h>
#include <GLFW/glfw3.h>
#include <stdio.h>
#include <stdlib.h>

enum { W = 1280, H = 720 };

static void fail(const char *reason) {
    fprintf(stderr, "%s\n", reason);
    exit(1);
}

static void check(cl_int error, const char *call) {
    if (error == CL_SUCCESS) return;
    fprintf(stderr, "%s returned %d\n", call, error);
    exit(1);
}
#define CHECK(call) check(call, #call)

// The first GPU, or else the first device of any kind, and its platform.
static cl_device_id first_device(cl_platform_id *platform) {
    cl_device_type kinds[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    cl_platform_id all[16];
    cl_uint count = 0;
    cl_device_id device = NULL;
    clGetPlatformIDs(16, all, &count);
    for (int kind = 0; kind < 2; kind++)
        for (cl_uint i = 0; i < count; i++) {
            *platform = all[i];
            if (!clGetDeviceIDs(*platform, kinds[kind], 1, &device, NULL))
                return device;
        }
    fail("This machine has no OpenCL device");
    return NULL;
}

int main(void) {
    // A window, with an OpenGL context.
#ifdef GLFW_PLATFORM_X11
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
    if (!glfwInit()) fail("There is no display");
    GLFWwindow *window = glfwCreateWindow(W, H, "Five steps", NULL, NULL);
    if (!window) fail("There is no OpenGL");
    glfwMakeContextCurrent(window);
    glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE);

    // A texture. It must be complete: one level, and no mipmap filter.
    GLuint texture, framebuffer;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, W, H, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, NULL);

    // Drawing will be a blit from a framebuffer, which needs no shaders.
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                           GL_TEXTURE_2D, texture, 0);

    // An OpenCL context that is made from the OpenGL one.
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
    check(error, "This machine cannot share: clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &error);
    check(error, "clCreateCommandQueue");

    // The kernel. If it has a mistake, the compiler's log says where.
    static char text[1 << 16];
    const char *source = text;
    FILE *file = fopen("mandelbrot.cl", "r");
    if (!file || !fread(text, 1, sizeof text - 1, file))
        fail("Start this program in the folder that has mandelbrot.cl");
    fclose(file);
    cl_program program =
        clCreateProgramWithSource(context, 1, &source, NULL, &error);
    if (clBuildProgram(program, 1, &device, "", NULL, NULL)) {
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG,
                              sizeof text, text, NULL);
        fail(text);
    }
    cl_kernel kernel = clCreateKernel(program, "mandelbrot", &error);
    check(error, "clCreateKernel");

    // STEP 1: a second name, in OpenCL, for the texture's memory.
    glFinish();
    cl_mem image = clCreateFromGLTexture(
        context, CL_MEM_READ_WRITE, GL_TEXTURE_2D, 0, texture, &error);
    check(error, "This machine cannot share: clCreateFromGLTexture");

    size_t grid[] = {W, H};
    while (!glfwWindowShouldClose(window) &&
           !glfwGetKey(window, GLFW_KEY_ESCAPE)) {
        // STEP 2: OpenGL must be done with the texture before it changes hands.
        glFinish();

        // STEP 3: OpenCL takes it.
        CHECK(clEnqueueAcquireGLObjects(queue, 1, &image, 0, NULL, NULL));

        // STEP 4: the kernel writes straight into the texture.
        float time = glfwGetTime();
        CHECK(clSetKernelArg(kernel, 0, sizeof image, &image));
        CHECK(clSetKernelArg(kernel, 1, sizeof time, &time));
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, grid, NULL,
                                     0, NULL, NULL));

        // STEP 5: OpenCL gives it back and finishes. Only then does OpenGL draw.
        CHECK(clEnqueueReleaseGLObjects(queue, 1, &image, 0, NULL, NULL));
        CHECK(clFinish(queue));
        glBlitFramebuffer(0, 0, W, H, 0, H, W, 0,
                          GL_COLOR_BUFFER_BIT, GL_NEAREST);
        glfwSwapBuffers(window);
        glfwPollEvents();
    }

    // OpenCL's objects must be freed before the OpenGL context.
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseMemObject(image);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    glfwTerminate();
    return 0;
}
