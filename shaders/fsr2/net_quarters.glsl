/*
 * Makes the four quarters of a pixel from its signal and the network's detail, within limits that
 * keep the network from inventing anything.
 *
 * The tile holds the signal of its core and of one pixel around it, as floats, so that flat colour
 * keeps all of its bits. Positions count from the corner of the core.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/store.glsl"
#include "fsr2/net_signal.glsl"
#include "fsr2/net_tile.glsl"

/* A thin line is stronger than any pixel that it crosses, so a result may leave the range of the
 * 3x3 pixels around it: by this part of that range, and by this part of the way to black. The
 * second shrinks as contrast grows, or a dark ring would form around a highlight. */
const float MAX_OVERSHOOT = 0.5, MAX_DARKENING = 0.5;

/* Above 1, since subsampled chroma has spread an edge over several pixels. */
const float MAX_TINT_CHANGE = 2.0;

const int SIGNAL_W = k_core_w + 2, SIGNAL_H = k_core_h + 2;

/* From the signal to the halves that the network has: a power of two. */
float half_gain = 1.0;

struct Range {
    vec3 low, high;
    vec2 tint_spread; /* of R - G and of B - G */
    bool even_alpha;  /* the network knows no alpha, so it is used only where this is true */
};

uvec2 to_halves(vec4 signal)
{
    return pack_half4(round_to_half(signal * half_gain));
}

vec4 signal_at(ivec2 pos)
{
    vec4 s = uintBitsToFloat(tile[(pos.y + 1) * SIGNAL_W + pos.x + 1]);
    return vec4(s.rgb, in_color.alpha == ALPHA_NONE ? 1.0 : s.a);
}

Range bounds(ivec2 pos)
{
    vec4 centre = signal_at(pos);
    Range r = Range(centre.rgb, centre.rgb, vec2(0.0), true);

    [[unroll]] for (int i = 0; i < 8; i++)
    {
        vec4 s = signal_at(pos + tap_offset(tap_of(i)));

        r.low = min(r.low, s.rgb);
        r.high = max(r.high, s.rgb);
        r.tint_spread = max(r.tint_spread, abs(s.rb - s.g - (centre.rb - centre.g)));
        r.even_alpha = r.even_alpha && s.a == centre.a;
    }

    vec3 span = r.high - r.low;
    vec3 mildness = min(2.0 * abs(r.low) / (abs(r.low) + span + TINY), 1.0);

    r.low -= min(MAX_OVERSHOOT * span, MAX_DARKENING * mildness * mildness * abs(r.low));
    r.high += MAX_OVERSHOOT * span;
    return r;
}

/* Detail may change the tint only as far as the pixels around differ in it: grey stays grey. */
vec3 limit_tint(vec3 detail, Range r)
{
    vec2 most = MAX_TINT_CHANGE * r.tint_spread, tint = clamp(detail.rb - detail.g, -most, most);
    vec3 change = vec3(tint.x, 0.0, tint.y);

    return luma(detail) + (change - luma(change));
}

/* The quarter at a corner of 0 or 1: the slopes between the pixel's neighbours, plus the detail. */
vec3 quarter(ivec2 pos, ivec2 corner, vec3 detail, Range r)
{
    ivec2 across = ivec2(2 * corner.x - 1, 0), down = ivec2(0, 2 * corner.y - 1);
    vec4 slope = (signal_at(pos + across) - signal_at(pos - across)) +
                 (signal_at(pos + down) - signal_at(pos - down));

    return clamp(signal_at(pos).rgb + 0.125 * slope.rgb + limit_tint(detail, r), r.low, r.high);
}

/* The signal at any point. It is soft, but keeps coverage and the ratio of colour to alpha. */
vec4 bilinear(vec2 point)
{
    const bool IS_ROOT = in_color.transfer == TRANSFER_LINEAR;
    vec2 first = floor(point - 0.5), t = point - 0.5 - first;
    vec4 s[4];

    EACH_QUAD (i) {
        s[i] = signal_at(ivec2(first) + ivec2(i % 2, i / 2));
        s[i] = IS_ROOT ? signed_square(s[i]) : s[i];
    }

    vec4 mean = mix(mix(s[0], s[1], t.x), mix(s[2], s[3], t.x), t.y);
    return IS_ROOT ? signed_root(mean) : mean;
}

void store_signal(ivec2 pos, vec4 s)
{
    store_data(pos, to_working(signal_to_linear(s), meter[METER_GAIN]));
}
