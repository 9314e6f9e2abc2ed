// Shows a texture. The host puts the version first, and says whether it is a BUFFER of rows, whether
// it holds UNSIGNED integers, and whether it has one channel to show as GREY.

#if BUFFER && UNSIGNED
uniform usamplerBuffer picture;
#elif BUFFER
uniform samplerBuffer picture;
#elif UNSIGNED
uniform usampler2D picture;
#else
uniform sampler2D picture;
#endif

uniform ivec2 size;
in vec2 position;
out vec4 colour;

void main() {
#if BUFFER
    // Beyond its edges the picture is mirrored, as a texture is.
    ivec2 pixel = min(ivec2(abs(position - 2.0 * round(0.5 * position)) * vec2(size)), size - 1);
    vec3 texel = vec3(texelFetch(picture, pixel.y * size.x + pixel.x).rgb);
#else
    vec3 texel = vec3(texture(picture, position).rgb);
#endif
    colour = vec4((GREY == 1 ? texel.rrr : texel) / (UNSIGNED == 1 ? 255.0 : 1.0), 1.0);
}
