#version 330 core
#extension GL_ARB_compute_shader : require
#extension GL_ARB_shader_image_load_store : require
// The gradient of kernels/engine/gradient.cl, with no OpenCL.

layout(local_size_x = 64, local_size_y = 4) in;
layout(rgba8) writeonly uniform image2D picture;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    imageStore(picture, pixel, vec4(pixel & 255, 0, 255) / 255.0);
}
