/*
 * Reads an INPUT of any pixel format.
 *
 * img is the name of the INPUT: an Image of constants (layout.h), with its size
 * in the ivec2 img_size. Positions outside the picture read the nearest pixel.
 *
 *   vec4  load_color(img, pos)    linear light, premultiplied, finite
 *   vec4  load_encoded(img, pos)  RGBA with the transfer and alpha mode of img, finite
 *   float load_luma(img, pos)     the luma of that, without reading chroma
 *   vec4  load_data(img, pos)     the same as plain numbers, NaN and infinity included
 *   vec4  to_linear(img, encoded) what load_color() makes of load_encoded()
 *
 * Grey is repeated in R, G and B, and a missing alpha is 1.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/numbers.glsl"
#include "common/transfer.glsl"

#define load_texels(img, pos) \
    fetch_texels(img, img##_size, img##_plane0, img##_plane1, img##_plane2, img##_plane3, pos)
#define load_components(img, pos) to_components(img, load_texels(img, pos))
#define load_data(img, pos)       to_rgb(img, load_components(img, pos))
#define load_encoded(img, pos)    to_encoded(img, load_texels(img, pos))
#define load_color(img, pos)      to_linear(img, load_encoded(img, pos))
#define load_luma(img, pos)       to_luma(img, make_finite(img, load_components(img, pos)))

/* Pixel i of the thread's count. They lie a workgroup apart, so that each access is dense. */
ivec2 pixel_of_thread(int i, int count)
{
    ivec2 group = ivec2(gl_WorkGroupID.xy) * ivec2(1, count) + ivec2(0, i);
    return group * ivec2(gl_WorkGroupSize.xy) + ivec2(gl_LocalInvocationID.xy);
}

/* In this order, unlike that of clamp(), it is one instruction on some GPUs. */
ivec2 clamp_to_size(ivec2 pos, ivec2 size)
{
    return max(min(pos, size - 1), 0);
}

bool is_subsampled(Image img)
{
    return img.chroma_shift != ivec2(0);
}

/* Where a folded texture of that width keeps one channel of a pixel. */
ivec2 folded_position(ivec2 pos, int channel, int width)
{
    int x = 3 * pos.x + channel;
    int row = int(x >= width) + int(x >= 2 * width);
    return ivec2(x - row * width, 3 * pos.y + row);
}

vec4 fetch_folded(sampler2D plane, ivec2 pos)
{
    int width = textureSize(plane, 0).x;
    return vec4(texelFetch(plane, folded_position(pos, 0, width), 0).r,
                texelFetch(plane, folded_position(pos, 1, width), 0).r,
                texelFetch(plane, folded_position(pos, 2, width), 0).r, 1.0);
}

vec4 fetch_chroma(Image img, ivec2 size, sampler2D plane, ivec2 pos)
{
    if (!is_subsampled(img))
        return texelFetch(plane, pos, 0);

    /* A decoder's texture may be larger than its picture. */
    vec2 last = vec2((size - 1) >> img.chroma_shift);
    vec2 at = min((vec2(pos) - img.chroma_site) / vec2(ivec2(1) << img.chroma_shift), last);
    return textureLod(plane, (at + 0.5) / vec2(textureSize(plane, 0)), 0.0);
}

float pick_slot(int slot, vec4 t0, vec4 t1, vec4 t2, vec4 t3)
{
    vec4 t = slot < 4 ? t0 : slot < 8 ? t1 : slot < 12 ? t2 : t3;
    int channel = slot & 3;
    return channel == 0 ? t.x : channel == 1 ? t.y : channel == 2 ? t.z : t.w;
}

/* The texel value of each component. The compiler drops the fetches that no slot names. */
vec4 fetch_texels(Image img, ivec2 size, sampler2D p0, sampler2D p1, sampler2D p2, sampler2D p3,
                  ivec2 pos)
{
    if (!img.present)
        return vec4(0.0);

    pos = clamp_to_size(pos, size);
    vec4 t0 = img.folded ? fetch_folded(p0, pos) : texelFetch(p0, pos, 0);
    vec4 t1 = fetch_chroma(img, size, p1, pos);
    vec4 t2 = fetch_chroma(img, size, p2, pos);
    vec4 t3 = texelFetch(p3, pos, 0);
    vec4 texels =
        vec4(pick_slot(img.slot.x, t0, t1, t2, t3), pick_slot(img.slot.y, t0, t1, t2, t3),
             pick_slot(img.slot.z, t0, t1, t2, t3), pick_slot(img.slot.w, t0, t1, t2, t3));
    return mix(texels, vec4(0.0), equal(img.slot, ivec4(NO_SLOT)));
}

/* Y, R, G, B and A run from 0 to 1; Cb and Cr from -0.5 to 0.5. */
vec4 to_components(Image img, vec4 texels)
{
    if (img.scale != vec4(1.0) || img.offset != vec4(0.0)) {
        texels = texels * img.scale + img.offset;
        /* Rounding must not make skin of a mask's black, or a surface of the background. */
        if (img.numbers)
            texels = mix(texels, round(texels),
                         lessThan(abs(texels - round(texels)), vec4(0.25 / img.max_code)));
    }
    return vec4(img.grey ? texels.xxx : texels.xyz, img.alpha == ALPHA_NONE ? 1.0 : texels.w);
}

vec4 to_rgb(Image img, vec4 c)
{
    if (!img.yuv)
        return c;
    vec2 rb = c.zy * (2.0 - 2.0 * img.luma.rb);
    return vec4(c.x + vec3(rb.x, -dot(rb, img.luma.rb / img.luma.g), rb.y), c.w);
}

float to_luma(Image img, vec4 c)
{
    return img.yuv || img.grey ? c.x : dot(c.rgb, img.luma);
}

vec4 make_finite(Image img, vec4 c)
{
    return img.sample_type == SAMPLE_INTEGER ? c : finite_or_zero(c);
}

vec4 to_encoded(Image img, vec4 texels)
{
    return make_finite(img, to_rgb(img, to_components(img, texels)));
}

/* Premultiplied colour with no coverage is a glow, and stays as it is. */
float alpha_divisor(float alpha)
{
    return alpha > 1e-6 ? alpha : 1.0;
}

/* A compiler cannot know this, and would mirror the transfer curve for nothing. */
bool is_unsigned(Image img)
{
    return img.sample_type == SAMPLE_INTEGER && !img.yuv && img.offset == vec4(0.0);
}

vec4 to_linear(Image img, vec4 c)
{
    if (img.alpha == ALPHA_PREMULTIPLIED && img.transfer != TRANSFER_LINEAR) {
        float alpha = alpha_divisor(c.a);
        return vec4(linearize(img.transfer, img.gamma, c.rgb / alpha) * alpha, c.a);
    }
    c.rgb = is_unsigned(img) ? linearize_positive(img.transfer, img.gamma, c.rgb)
                             : linearize(img.transfer, img.gamma, c.rgb);
    return img.alpha == ALPHA_STRAIGHT ? vec4(c.rgb * c.a, c.a) : c;
}
