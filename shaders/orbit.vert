#version 330 core
// A point of an orbit, as kernels/engine/orbit.cl wrote it.

// x and y on the screen, the point's place in the orbit from 0 to 1, and whether it shows.
layout(location = 0) in vec4 vertex;
out vec4 tint;

void main() {
    gl_Position = vec4(vertex.xy, 0.0, 1.0);
    gl_PointSize = mix(3.0, 9.0, exp(-12.0 * vertex.z));
    tint = vec4(mix(vec3(1.0), vec3(1.0, 0.35, 0.55), sqrt(vertex.z)), 1.0) * vertex.w;
}
