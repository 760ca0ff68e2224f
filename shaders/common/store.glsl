/*
 * Writes the OUTPUT, which is named out_image, in any pixel format.
 *
 *   store_color(pos, c)   linear light, premultiplied
 *   store_data(pos, c)    RGBA as it is to be stored: plain numbers, or encoded colour
 *   keep_pixel(img, pos)  a pixel of an INPUT, bit for bit if the formats are the same
 *
 * Positions outside out_image_size are ignored, NaN and infinity become 0, and a
 * later pass may store over a pixel. Subsampled chroma goes to a full-size
 * texture in plane 1, which core/subsample.glsl then reduces.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/load.glsl"

/* A pass whose colours are never NaN may define this as false, which spares halves the test. */
#ifndef STORES_NAN
#define STORES_NAN true
#endif

#define keep_pixel(img, pos) keep_texels(img, pos, load_texels(img, pos))

bool stores_plane(int plane)
{
    return any(equal(out_image.slot >> 2, ivec4(plane)));
}

vec4 pack_plane(int plane, vec4 texels)
{
    ivec4 slots = 4 * plane + ivec4(0, 1, 2, 3);
    vec4 texel = vec4(1.0);
    texel = mix(texel, texels.xxxx, equal(slots, out_image.slot.xxxx));
    texel = mix(texel, texels.yyyy, equal(slots, out_image.slot.yyyy));
    texel = mix(texel, texels.zzzz, equal(slots, out_image.slot.zzzz));
    return mix(texel, texels.wwww, equal(slots, out_image.slot.wwww));
}

/* With own_chroma, pos counts chroma samples, and must lie inside their plane. */
void store_chroma(ivec2 pos, vec4 texels)
{
    if (stores_plane(1))
        imageStore(out_image_plane1, pos, pack_plane(1, texels));
    if (stores_plane(2))
        imageStore(out_image_plane2, pos, pack_plane(2, texels));
}

void store_texels(ivec2 pos, vec4 texels)
{
    if (any(greaterThanEqual(uvec2(pos), uvec2(out_image_size))))
        return;

    vec4 first = pack_plane(0, texels);
    if (out_image.folded) {
        int width = imageSize(out_image_plane0).x;
        imageStore(out_image_plane0, folded_position(pos, 0, width), first.xxxx);
        imageStore(out_image_plane0, folded_position(pos, 1, width), first.yyyy);
        imageStore(out_image_plane0, folded_position(pos, 2, width), first.zzzz);
    } else if (stores_plane(0)) {
        imageStore(out_image_plane0, pos, first);
    }
    if (!out_image.own_chroma)
        store_chroma(pos, texels);
    if (stores_plane(3))
        imageStore(out_image_plane3, pos, pack_plane(3, texels));
}

/* The inverse of to_components(). */
vec4 to_texels(vec4 c)
{
    if (out_image.sample_type == SAMPLE_HALF)
        return round_to_half(STORES_NAN || out_image.grey ? finite_or_zero(c) : c);
    if (out_image.sample_type == SAMPLE_FLOAT)
        return finite_or_zero(c);

    /* A texture's own rounding may be off by 0.6, and knows nothing of 10 bits in 16. */
    vec4 gain = 1.0 / (out_image.scale * out_image.code_step);
    vec4 code = floor(c * gain + (0.5 - out_image.offset * gain));
    return clamp(code, 0.0, out_image.max_code) * out_image.code_step;
}

void store_components(ivec2 pos, vec4 c)
{
    vec4 texels = to_texels(c);
    if (is_subsampled(out_image))
        texels.yz = clamp(c.yz, 0.75 * KEPT_CHROMA, -0.75 * KEPT_CHROMA);
    store_texels(pos, texels);
}

/* The inverse of to_rgb(), for the output. */
vec4 from_rgb(vec4 c)
{
    /* Written from G, so that grey stays exact. */
    float y = c.g + dot(c.rb - c.g, out_image.luma.rb);
    if (out_image.yuv)
        c.xyz = vec3(y, (c.br - y) / (2.0 - 2.0 * out_image.luma.br));
    else if (out_image.grey)
        c.x = y;
    return c;
}

void store_data(ivec2 pos, vec4 c)
{
    store_components(pos, from_rgb(c));
}

/* The inverse of to_linear(), for the output. */
vec4 from_linear(vec4 c)
{
    bool divide = out_image.alpha == ALPHA_STRAIGHT ||
                  out_image.alpha == ALPHA_PREMULTIPLIED && out_image.transfer != TRANSFER_LINEAR;
    float alpha = divide ? alpha_divisor(c.a) : 1.0;
    c.rgb = divide ? c.rgb / alpha : c.rgb;
    if (out_image.gamut != mat4(1.0))
        c.rgb = mat3(out_image.gamut) * c.rgb;
    c.rgb = is_unsigned(out_image)
                ? delinearize_positive(out_image.transfer, out_image.gamma, max(c.rgb, 0.0))
                : delinearize(out_image.transfer, out_image.gamma, c.rgb);
    if (out_image.clip_rgb)
        c.rgb = clamp(c.rgb, 0.0, 1.0);
    return divide && out_image.alpha == ALPHA_PREMULTIPLIED ? vec4(c.rgb * alpha, c.a) : c;
}

void store_color(ivec2 pos, vec4 c)
{
    store_data(pos, from_linear(c));
}

/* Whether the components of img mean in the output what they mean in img. */
bool encoded_like_output(Image img)
{
    return img.transfer == out_image.transfer && img.gamma == out_image.gamma &&
           (img.alpha == out_image.alpha || img.alpha == ALPHA_NONE);
}

bool modelled_like_output(Image img)
{
    return img.grey == out_image.grey && img.yuv == out_image.yuv &&
           (!img.yuv || img.luma == out_image.luma);
}

void keep_texels(Image img, ivec2 pos, vec4 texels)
{
    vec4 c = to_components(img, texels);
    if (out_image.own_chroma) {
        store_texels(pos, texels);
    } else if (!encoded_like_output(img)) {
        store_color(pos, to_linear(img, to_encoded(img, texels)));
    } else if (!modelled_like_output(img)) {
        store_data(pos, to_encoded(img, texels));
    } else if (is_subsampled(out_image) && img.chroma_shift == out_image.chroma_shift) {
        texels = to_texels(c);
        store_texels(pos, vec4(texels.x, KEPT_CHROMA, KEPT_CHROMA, texels.w));
    } else if (img.sample_type == out_image.sample_type && img.scale == out_image.scale &&
               img.offset == out_image.offset && img.alpha == out_image.alpha &&
               img.max_code == out_image.max_code && !is_subsampled(img) &&
               !is_subsampled(out_image)) {
        store_texels(pos, make_finite(out_image, texels));
    } else {
        store_components(pos, c);
    }
}
