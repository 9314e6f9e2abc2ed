#version 330 core
// One triangle that covers the viewport. Textures are stored top row first.

uniform vec4 part; // The corner and the extent to show, as fractions of the texture.
out vec2 position;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    position = part.xy + part.zw * corner;
    gl_Position = vec4(2.0 * corner.x - 1.0, 1.0 - 2.0 * corner.y, 0.0, 1.0);
}
