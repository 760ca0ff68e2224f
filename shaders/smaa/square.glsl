/*
 * A workgroup's square of WORD pixels with its border, in shared memory a channel at a time.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/gbuffer.glsl"
#include "common/store.glsl"
#include "smaa/color.glsl"
#include "smaa/edge_map.glsl"

/* Large loops count to k_patch_pixels: the driver unrolls them, where shaderc takes seconds. */
const int PATCH_PIXELS = PATCH_W * PATCH_H;
/* The border is two pixels before the square and one after. */
const int BORDER = 3, BORDER_LOADS = 2, NB_LOADS = PATCH_PIXELS + BORDER_LOADS;

/* Channels: colour from 0 on, and these. The guide is the predicate, or else 1 / depth. */
const int ALPHA = 3, GUIDE = 4, SPEED = 5, NB_CHANNELS = 6;
const bool HAS_GUIDE = in_depth.present || in_predication.present;
const bool HAS_ALPHA = k_source != EDGES_DEPTH && in_color.alpha != ALPHA_NONE;

/* Two patches make a block of 4x4 pixels. */
const int BLOCK = PATCH_W, BLOCKS = WORD / BLOCK;
const ivec2 RIGHT = ivec2(1, 0), DOWN = ivec2(0, 1);

/* A patch's rows are aligned, so that each takes one load. The borders lie between rows. */
const int STRIDE = WORD + BLOCK;
shared uint tile[(WORD + BORDER) * STRIDE + BLOCK];
#define TILE(p) tile[((p).y + 2) * STRIDE + (p).x + BLOCK]
/* In a corner, since a variable of its own would push the rows out of line. */
#define TRANSLUCENT tile[0]

ivec2 origin; /* of the square */
vec4 texels[NB_LOADS];
float loaded[NB_LOADS][NB_CHANNELS];

/*
 * Where a thread's nth load lies: in the border, which needs no corners, and then in the square.
 * Textures are tiled, so the threads take neighbouring pixels, and then those below.
 */
ivec2 load_place(int n)
{
    int i = int(gl_LocalInvocationIndex);
    ivec2 above = ivec2(i >> 1 & WORD - 1, (i & 1) - 2), below = ivec2(i & WORD - 1, WORD);
    ivec2 step = ivec2((n - BORDER_LOADS) / PATCH_H, (n - BORDER_LOADS) % PATCH_H);

    if (n >= BORDER_LOADS)
        return ivec2(gl_LocalInvocationID.xy) + ivec2(gl_WorkGroupSize.xy) * step;
    return on_axis(i >> 6, n == 0 ? above : below);
}

void load_square(ivec2 corner)
{
    [[unroll]] for (int n = 0; n < k_patch_pixels + BORDER_LOADS; n++)
    {
        texels[n] = load_texels(in_color, corner + load_place(n));
    }
}

float[NB_CHANNELS] to_channels(ivec2 pos, vec4 texel)
{
    vec4 c = to_perceptual(in_color, to_encoded(in_color, texel), p_exposure);

    if (k_source == EDGES_LUMA && is_perceptual(in_color))
        c.r = to_luma(in_color, make_finite(in_color, to_components(in_color, texel))) *
              (in_color.alpha == ALPHA_STRAIGHT ? c.a : 1.0);
    else if (k_source == EDGES_LUMA)
        c.r = dot(c.rgb, in_color.luma);

    float guide = in_predication.present ? load_encoded(in_predication, pos).r
                                         : 1.0 / load_depth(in_depth, pos);
    return float[](c.r, c.g, c.b, c.a, guide, length(load_motion(in_motion, pos)));
}

/* A channel at a time, because shared memory limits how many workgroups run at once. */
void share(int channel)
{
    bool opaque = true;

    barrier();
    [[unroll]] for (int n = 0; n < k_patch_pixels + BORDER_LOADS; n++)
    {
        /* Alpha is seldom needed, and loaded again rather than kept in registers. */
        float value = channel == ALPHA ? load_encoded(in_color, origin + load_place(n)).a
                                       : loaded[n][channel];

        TILE(load_place(n)) = floatBitsToUint(value);
        opaque = opaque && loaded[n][ALPHA] == 1.0;
    }
    if (HAS_ALPHA && channel == 0 && !opaque)
        TRANSLUCENT = 1u;
    barrier();
}

/* The shared channel from two pixels before the nth of the patch to one after it. */
vec4 neighbours(int n, ivec2 step)
{
    ivec2 p =
        ivec2(PATCH_W, PATCH_H) * ivec2(gl_LocalInvocationID.xy) + ivec2(n % PATCH_W, n / PATCH_W);
    return uintBitsToFloat(uvec4(TILE(p - 2 * step), TILE(p - step), TILE(p), TILE(p + step)));
}
