#version 330 core

in vec4 light;
out vec4 colour;

void main() {
    vec2 offset = 2.0 * gl_PointCoord - 1.0;
    float weight = max(1.0 - dot(offset, offset), 0.0);
    colour = light * weight * weight;
}
