/*
 * The real-time path: adds the samples of a frame to the history, one tile of output pixels a
 * workgroup. tile.glsl does what the pixels share, once for each sample.
 *
 * Each pixel is a Kalman filter. Its history is working colour, with a weight that counts direct
 * hits by samples. Distrust and resampling take weight away; a sample brings the more, the nearer
 * it falls. On a cut, and without jitter, next_color already holds the single-frame picture.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#define STORES_NAN false

#include "common/store.glsl"
#include "fsr2/resample.glsl"

/* The variance that history gains in a frame, in that of a sample: for each axis on which it
 * falls midway between pixels, and for each pixel that it moves, up to a top speed. */
const float RESAMPLING_VARIANCE = 0.0216, MOTION_VARIANCE = 0.0355, TOP_SPEED = 16.0;
const float MAX_WEIGHT = 32.0;

/* Jitter spreads samples evenly, so many of them are worth more than their number. */
const float STRATIFICATION = 0.05;

/* The weight at which the kernel is a quarter of the way from wide to narrow, and what the blurred
 * estimate of the wide one is worth. */
const float SETTLED_WEIGHT = 0.42, WIDE_WORTH = 0.28;

/* Light above white counts less, so that a highlight that samples seldom hit does not flash. */
const float HIGHLIGHT_DAMPING = 0.52;

/* Without jitter, a still picture would move its history by less than rounding takes back, and keep
 * the past for ever. So it moves this share more: half a step of the root that is stored. */
const float HALF_STEP = exp2(-10.0);

/* The weight is stored as its root, to have fine steps where it is small. */
float load_weight(vec2 uv)
{
    float root = textureLod(prev_weight, uv, 0.0).r;
    return MAX_WEIGHT * root * root;
}

float damping(vec4 square, float per_white)
{
    return max(1.0 - HIGHLIGHT_DAMPING + HIGHLIGHT_DAMPING * per_white * square.g, 1.0);
}

/* round_to_half() of signed_root(), in fewer steps. */
vec4 half_root(vec4 square)
{
    uvec4 size = floatBitsToUint(sqrt(abs(square)));
    size = min(size + HALF_DROPPED / 2u + 1u, floatBitsToUint(HALF_MAX)) & ~HALF_DROPPED;
    return uintBitsToFloat(size | floatBitsToUint(square) & 0x80000000u);
}

void store_pixel(ivec2 pos, vec4 square, float weight, float trust, float gain)
{
    imageStore(next_color, pos, opaque_unless_alpha(half_root(square)));
    imageStore(next_weight, pos, vec4(sqrt(weight / MAX_WEIGHT)));

    if (k_show == SHOW_PICTURE)
        store_color(pos, opaque_unless_alpha(without_gain(square, gain)));
    else if (k_show == SHOW_WEIGHT)
        store_data(pos, vec4(vec3(min(weight / MAX_WEIGHT, 1.0)), 1.0));
    else if (k_show != SHOW_NOTHING)
        store_data(pos, vec4(vec3(k_show == SHOW_TRUST ? trust : 1.0 - trust), 1.0));
}

/* Where surfaces slide over each other, single pixels keep a tint that no later sample may see.
 * So there, a pixel has no more of a tint than one of the samples around it. */
vec4 unstirred(vec4 square, ivec4 corners)
{
    mat4x2 tints;

    [[unroll]] for (int i = 0; i < 4; i++)
    {
        vec3 c = unpack_half4(tile_sample[corners[i]]).rgb;
        tints[i] = c.rb - c.g;
    }

    vec2 low = min(min(tints[0], tints[1]), min(tints[2], tints[3]));
    vec2 high = max(max(tints[0], tints[1]), max(tints[2], tints[3]));
    vec3 c = signed_root(square).rgb;
    vec2 tint = clamp(c.rb - c.g, low, high);
    vec3 clamped = luma(c) - 0.25 * (tint.x + tint.y) + vec3(tint.x, 0.0, tint.y);
    return vec4(signed_square(vec4(max(clamped, min(c, 0.0)), 0.0)).rgb, square.a);
}

/* The pixel lies at a fraction f of the way from the sample at index to the next. At the edge of
 * the picture, f may be below 0 or above 1. */
void accumulate(ivec2 pos, int index, vec2 f, bool cut, float per_white, float gain)
{
    ivec4 corners = index + ivec4(0, 1, k_samples_w, k_samples_w + 1);
    int nearest = index + int(f.x >= 0.5) + (f.y >= 0.5 ? k_samples_w : 0);
    vec4 trusts = vec4(tile_trust[corners.x], tile_trust[corners.y], tile_trust[corners.z],
                       tile_trust[corners.w]);
    bool stirred = (floatBitsToInt(trusts.x) | floatBitsToInt(trusts.y) | floatBitsToInt(trusts.z) |
                    floatBitsToInt(trusts.w)) < 0;
    vec2 rows = mix(abs(trusts.xz), abs(trusts.yw), clamp(f.x, 0.0, 1.0));
    float trust = mix(rows.x, rows.y, clamp(f.y, 0.0, 1.0));

    vec2 motion = tile_motion[nearest], whole = floor(motion), part = motion - whole;
    vec2 uv = (vec2(pos) + 0.5 + whole) * p_texel;
    vec4 history = opaque_unless_alpha(vec4(0.0));
    float weight = 0.0;

    if (!cut) {
        vec2 bulge = part - part * part;
        float variance = 4.0 * RESAMPLING_VARIANCE * (bulge.x + bulge.y) +
                         MOTION_VARIANCE * min(length(motion), TOP_SPEED);
        weight = trust * load_weight(uv + part * p_texel);
        history = resample_history(uv, part);
        weight /= 1.0 + weight * variance;
    }

    float settled = weight / (weight + SETTLED_WEIGHT);
    vec2 falloff = WIDE_FALLOFF + settled * settled * p_narrowing;
    vec2 before = exp2(-falloff * f * f), after = exp2(-falloff * (1.0 - f) * (1.0 - f));
    vec4 kernel = vec4(before.x, after.x, before.x, after.x) * vec4(before.yy, after.yy);
    float hits = (before.x + after.x) * (before.y + after.y);
    vec4 fresh;

    if (cut || !k_jittered) {
        fresh = imageLoad(next_color, pos);
    } else {
        fresh = DETAIL_KEPT * dot(kernel * trusts, trusts) * history;
        [[unroll]] for (int i = 0; i < 4; i++) fresh += kernel[i] * tile_base[corners[i]];
        /* The history's detail may not darken a pixel beyond what anything has shown. */
        fresh = max(fresh / hits, min(history, unpack_half4(tile_sample[nearest])));
    }

    /* The mean is taken in linear light, as a renderer's pixel filter takes it. */
    history = signed_square(history);
    fresh = signed_square(opaque_unless_alpha(fresh));
    hits *= mix(WIDE_WORTH, 1.0, settled);
    float old_share = weight * damping(fresh, per_white),
          new_share = hits * damping(history, per_white);
    vec4 square = fresh + (history - fresh) * (old_share / (old_share + new_share));

    if (!k_jittered)
        square += clamp(fresh - square, -HALF_STEP * abs(square), HALF_STEP * abs(square));
    if (stirred && !cut)
        square = unstirred(square, corners);
    store_pixel(pos, square, weight + hits * (1.0 + STRATIFICATION * weight), trust, gain);
}

/* first is the sample that the arrays have after their outer ring, and start is relative to it. */
void accumulate_tile(ivec2 corner, vec2 first, vec2 start, bool cut)
{
    /* Threads that run together take a block of 8x4 pixels in quads, as textures are laid out. */
    uint thread = gl_LocalInvocationIndex;
    ivec2 offset = ivec2(thread & 1u | thread >> 1 & 6u | thread >> 2 & 24u,
                         thread >> 1 & 1u | thread >> 3 & 2u | thread >> 5 & ~3u);
    ivec2 size = min(out_image_size - corner, ivec2(TILE_W, k_tile_h));
    vec2 last_cell = min(p_last_cell - first, vec2(k_samples_w, k_samples_h) - float(TILE_MARGIN));
    float per_white = 1.0 / (meter[METER_WHITE] * meter[METER_WHITE]), gain = meter[METER_GAIN];

    if (offset.x >= size.x)
        return;
    for (; offset.y < size.y; offset.y += TILE_STEP) {
        vec2 at = start + vec2(offset) * p_step;
        vec2 cell = clamp(floor(at), vec2(0.0), last_cell);
        int index = int(cell.y * float(k_samples_w) + cell.x) + k_samples_w + 1;

        accumulate(corner + offset, index, at - cell, cut, per_white, gain);
    }
}

void main()
{
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * ivec2(TILE_W, k_tile_h);
    bool cut = meter[METER_CUT] != 0.0;
    bool plain_history =
        k_jittered && meter[METER_SEE_THROUGH] == 0.0 && meter[METER_RESCALE] == 1.0;

    /* Where the first pixel lies among the samples, which are at whole numbers. */
    vec2 start = (vec2(corner) + 0.5) * p_step + (p_jitter - 0.5);
    vec2 first = clamp(floor(start), vec2(0.0), p_last_cell);
    prepare_tile(ivec2(first) - 1, cut);

    if (plain_history && (tile_is_opaque || !HAS_ALPHA)) {
        is_plain = true;
        accumulate_tile(corner, first, start - first, false);
    } else {
        if (HAS_ALPHA && !tile_is_opaque && gl_LocalInvocationIndex == 0u)
            meter[METER_SAW_THROUGH] = 1.0;
        accumulate_tile(corner, first, start - first, cut);
    }
}
