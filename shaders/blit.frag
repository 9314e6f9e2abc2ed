// Shows a texture. The host puts the version first, then UNSIGNED for an integer texture or GREY for
// one with a single channel.

#ifdef UNSIGNED
uniform usampler2D picture;
const float WHITE = 255.0;
#else
uniform sampler2D picture;
const float WHITE = 1.0;
#endif

in vec2 position;
out vec4 colour;

void main() {
    colour = vec4(vec3(texture(picture, position).rgb) / WHITE, 1.0);
#ifdef GREY
    colour.gb = colour.rr;
#endif
}
