// Shares in the way that its argument names, rightly or wrongly, for the tests of `cardioid check`.
// It exits with status 3 if OpenGL does not end up with what a kernel wrote, and 4 if its state has changed.
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include "support.h"
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const char *SOURCE =
    "kernel void image(write_only image2d_t out) {"
    "    write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), (float4)(0.2f, 0.4f, 0.6f, 1)); }"
    "kernel void buffer(global uchar *out) { out[get_global_id(0)] += 50; }";

static const char *name;
static int is(const char *wanted) { return strcmp(name, wanted) == 0; }

static cl_context make_context(cl_platform_id platform, cl_device_id device) {
    cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, (cl_context_properties)platform,
        CL_GL_CONTEXT_KHR, is("null-context") ? 0 : (cl_context_properties)glXGetCurrentContext(),
        CL_GLX_DISPLAY_KHR, (cl_context_properties)glXGetCurrentDisplay(), 0};
    if (is("old-calls")) return clCreateContextFromType(properties, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL);
    return clCreateContext(is("plain-context") ? NULL : properties, 1, &device, NULL, NULL, NULL);
}

static GLuint make_texture(GLenum target) {
    GLuint texture;
    GLenum format = is("floats") ? GL_RGBA32F : is("halves") ? GL_RGBA16F : is("odd-format") ? GL_RGB565 : GL_RGBA;
    glGenTextures(1, &texture);
    glBindTexture(target, texture);
    if (!is("incomplete") && !is("mipmaps")) glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    if (!is("no-storage")) glTexImage2D(target, 0, format, 5, 3, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    if (is("mipmaps")) glGenerateMipmap(target);
    return texture;
}

// Waits for the release in one of the ways that are right.
static void await_release(cl_context context, cl_device_id device, cl_command_queue queue, cl_event release) {
    if (is("wait-for-event")) {
        clWaitForEvents(1, &release);
    } else if (is("poll")) {
        cl_int state = CL_QUEUED;
        clFlush(queue);
        while (state > CL_COMPLETE) clGetEventInfo(release, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    } else if (is("second-queue")) {
        cl_command_queue second = clCreateCommandQueue(context, device, 0, NULL);
        clEnqueueBarrierWithWaitList(second, 1, &release, NULL);
        clFinish(second);
        clReleaseCommandQueue(second);
    } else if (!is("no-wait") && !is("no-wait-once") && !is("many-steps")) {
        clFinish(queue);
    }
}

int main(int count, char **arguments) {
    name = arguments[count - 1];
    open_window(1, arguments);
    cl_platform_id platform;
    cl_device_id device = first_device(&platform);
    cl_context context = make_context(platform, device);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &SOURCE, NULL, NULL);
    CHECK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    int has_buffer = strstr(name, "buffer") == name;
    cl_kernel kernel = clCreateKernel(program, has_buffer ? "buffer" : "image", NULL);

    GLuint object, framebuffer, other;
    GLenum target = is("old-calls") ? GL_TEXTURE_RECTANGLE : GL_TEXTURE_2D;
    unsigned char seen[4] = {1, 2, 3, 4};
    cl_mem memory;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    if (has_buffer) {
        glGenBuffers(1, &object);
        glBindBuffer(GL_ARRAY_BUFFER, object);
        glBufferStorage(GL_ARRAY_BUFFER, sizeof seen, seen, 0);
        memory = clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, object, NULL);
    } else if (is("renderbuffer")) {
        glGenRenderbuffers(1, &object);
        glBindRenderbuffer(GL_RENDERBUFFER, object);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 5, 3);
        glFramebufferRenderbuffer(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, object);
        memory = clCreateFromGLRenderbuffer(context, CL_MEM_WRITE_ONLY, object, NULL);
    } else {
        object = make_texture(target);
        if (!is("deleted")) glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, target, object, 0);
        memory = (is("old-calls") ? clCreateFromGLTexture2D : clCreateFromGLTexture)(context, CL_MEM_WRITE_ONLY, target, 0, object, NULL);
    }
    if (!memory) return 3;
    if (is("deleted")) glDeleteTextures(1, &object);
    if (is("redefined")) glTexImage2D(target, 0, GL_RGBA8, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    cl_mem used = memory;
    if (is("buffer-part-no-acquire"))
        used = clCreateSubBuffer(memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 4}, NULL);
    if (is("not-shared")) memory = clCreateBuffer(context, 0, 4, NULL, NULL);

    // State of the program's own, which would spoil the layer's copies, and which they must not spoil.
    glGenBuffers(1, &other);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, other);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 1000);
    glBindTexture(GL_TEXTURE_2D, 0);

    size_t grid[] = {has_buffer ? 4 : 5, has_buffer ? 1 : 3};
    int acquires = !strstr(name, "no-acquire"), turns = strstr(name, "-once") ? 1 : 5;
    clSetKernelArg(kernel, 0, sizeof used, &used);
    for (int turn = 0; turn < turns; turn++) {
        cl_event release = NULL;
        glFinish();
        if (acquires) clEnqueueAcquireGLObjects(queue, 1, &memory, 0, NULL, NULL);
        if (is("crash")) raise(SIGKILL);
        if (is("buffer-read-no-acquire")) clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, 4, seen, 0, NULL, NULL);
        else if (!is("not-shared")) clEnqueueNDRangeKernel(queue, kernel, 2, NULL, grid, NULL, 0, NULL, NULL);
        if (acquires && !strstr(name, "no-release")) clEnqueueReleaseGLObjects(queue, 1, &memory, 0, NULL, &release);
        if (is("double-release")) clEnqueueReleaseGLObjects(queue, 1, &memory, 0, NULL, NULL);
        await_release(context, device, queue, release);
        if (release && !is("leak")) clReleaseEvent(release);
        // As long as a draw would take.
        if (!is("many-steps")) usleep(2000);
    }
    if (!is("no-wait-once")) clFinish(queue);

    GLint row_length, bound, texture;
    glGetIntegerv(GL_UNPACK_ROW_LENGTH, &row_length);
    glGetIntegerv(GL_PIXEL_UNPACK_BUFFER_BINDING, &bound);
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &texture);
    int is_untouched = row_length == 1000 && bound == (GLint)other && texture == 0 && glGetError() == GL_NO_ERROR;
    if (has_buffer) glGetBufferSubData(GL_ARRAY_BUFFER, 0, sizeof seen, seen);
    else glReadPixels(4, 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, seen);
    int has_arrived = memcmp(seen, has_buffer ? "\xfb\xfc\xfd\xfe" : "\x33\x66\x99\xff", 4) == 0;

    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseMemObject(memory);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    glfwTerminate();
    return !is_untouched ? 4 : !has_arrived ? 3 : 0;
}
