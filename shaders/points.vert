#version 330 core
// A point, as kernels/engine/convert.cl placed it. src/app/engine/points.rs has the host's twin.

layout(location = 0) in vec4 point; // x and y in shares of the picture, and its place in the buffer from 0 to 1.
uniform float size, gain;
out vec4 light;

void main() {
    gl_Position = vec4(2.0 * point.x - 1.0, 1.0 - 2.0 * point.y, 0.0, 1.0);
    gl_PointSize = size;
    // With a small alpha, light adds up ever more slowly, so a crowd of points turns white gently.
    light = gain * vec4(mix(vec3(1.0, 0.62, 0.3), vec3(0.3, 0.56, 1.0), point.z), 0.3);
}
