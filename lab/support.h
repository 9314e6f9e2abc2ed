// What every program of the lab needs: a window, a device, a kernel and a clock.
// There is nothing to change in this file.
#define CL_TARGET_OPENCL_VERSION 120
#define GL_GLEXT_PROTOTYPES
#include <CL/cl_gl.h>
#include <GL/glx.h>
#include <GLFW/glfw3.h>
#include <stdio.h>
#include <stdlib.h>

// The picture's size, and how many frames to make. With zero frames, the program runs until Esc.
static int width = 1280, height = 720, most_frames = 0;
static GLFWwindow *window;

enum { WINDOW_WIDTH = 640, WINDOW_HEIGHT = 360, TIMES_KEPT = 1000 };
static double frame_start, frame_times[TIMES_KEPT];
static int frames;

static inline void fail(const char *reason) {
    fprintf(stderr, "%s\n", reason);
    exit(1);
}

// Ends the program unless `error` is CL_SUCCESS.
static inline void check(cl_int error, const char *call) {
    if (error == CL_SUCCESS) return;
    fprintf(stderr, "%s returned %d\n", call, error);
    exit(1);
}
#define CHECK(call) check(call, #call)

// Reads [WIDTH HEIGHT [FRAMES]], and opens a window whose OpenGL context is then current.
static inline void open_window(int count, char **arguments) {
    if (count > 2) {
        width = atoi(arguments[1]);
        height = atoi(arguments[2]);
    }
    if (count > 3) most_frames = atoi(arguments[3]);
    if (count == 2 || count > 4 || width < 32 || width > 8192 || height < 32 || height > 8192)
        fail("Give WIDTH HEIGHT [FRAMES], with sides from 32 to 8192");
#ifdef GLFW_PLATFORM_X11
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
    if (!glfwInit()) fail("There is no display");
    glfwWindowHint(GLFW_RESIZABLE, GLFW_FALSE);
    window = glfwCreateWindow(WINDOW_WIDTH, WINDOW_HEIGHT, "Lab", NULL, NULL);
    if (!window) fail("There is no OpenGL");
    glfwMakeContextCurrent(window);
    glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE);
}

// Returns the first GPU, or else the first device of any kind. Stores its platform too.
static inline cl_device_id first_device(cl_platform_id *platform) {
    cl_device_type kinds[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    cl_platform_id all[16];
    cl_uint count = 0;
    cl_device_id device = NULL;
    clGetPlatformIDs(16, all, &count);
    for (int kind = 0; kind < 2; kind++) {
        for (cl_uint i = 0; i < count; i++) {
            *platform = all[i];
            if (clGetDeviceIDs(*platform, kinds[kind], 1, &device, NULL) == CL_SUCCESS)
                return device;
        }
    }
    fail("This machine has no OpenCL device");
    return NULL;
}

// Builds the kernel called `name` from kernels.cl.
static inline cl_kernel build_kernel(cl_context context, cl_device_id device, const char *name) {
    char text[1 << 16] = "";
    const char *source = text;
    FILE *file = fopen("kernels.cl", "r");
    if (!file || !fread(text, 1, sizeof text - 1, file))
        fail("Start this program in the folder that has kernels.cl");
    fclose(file);
    cl_int error;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) {
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
        fail(text);
    }
    cl_kernel kernel = clCreateKernel(program, name, &error);
    check(error, "clCreateKernel");
    clReleaseProgram(program);
    return kernel;
}

// Starts the clock for a frame. Returns 0 when it is time to stop.
static inline int next_frame(void) {
    glfwPollEvents();
    frame_start = glfwGetTime();
    int has_enough = most_frames > 0 && frames >= most_frames;
    return !has_enough && !glfwWindowShouldClose(window) && !glfwGetKey(window, GLFW_KEY_ESCAPE);
}

// Draws `texture` over the window, stops the clock, and shows the frame.
static inline void draw(GLuint texture) {
    static GLuint framebuffer;
    if (!framebuffer) glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glBlitFramebuffer(0, 0, width, height, 0, WINDOW_HEIGHT, WINDOW_WIDTH, 0, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    // OpenGL only queues its work. The clock must wait for that, but not for the display.
    glFinish();
    frame_times[frames++ % TIMES_KEPT] = glfwGetTime() - frame_start;
    glfwSwapBuffers(window);
}

static inline int compare_times(const void *first, const void *second) {
    double difference = *(const double *)first - *(const double *)second;
    return (difference > 0) - (difference < 0);
}

// Prints the median time of a frame, and closes the window.
static inline void close_window(void) {
    int kept = frames < TIMES_KEPT ? frames : TIMES_KEPT;
    qsort(frame_times, kept, sizeof *frame_times, compare_times);
    printf("%d frames at %dx%d: the median is %.3f ms\n", frames, width, height, 1e3 * frame_times[kept / 2]);
    glfwTerminate();
}
