/*
 * A first look at a sample of the present, and at its place in the two nearest frames.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_track.glsl"
#include "fsr2/halves.glsl"

struct Glance {
    vec2 at;
    float luma;
    vec2 near;    /* the luma in those frames; the first is the frame before, if there is one */
    bool is_same; /* it is opaque, and the first shows only its own surface there */
};

/* The offsets of 3x3 places, row by row. */
vec2 beside(int i)
{
    return vec2(i % 3, i / 3) - 1.0;
}

vec4 mean_color_at(Frame frame, vec2 at)
{
    return textureLod(atlas_color, uv_within(frame, at), 0.0);
}

float luma_at(Frame frame, vec2 at)
{
    return frame.scale * luma(mean_color_at(frame, at).rgb);
}

Track track_of_sample(vec2 at)
{
    vec3 surface = surface_at(window[p_now], at);

    return Track((at - window[p_now].shift) * window[p_now].ratio, surface.xy, surface.z, at, 0.0,
                 vec4(0.0));
}

Glance glance(ivec2 place)
{
    ivec2 steps = nb_past == 0 ? ivec2(1, 2) : nb_future == 0 ? ivec2(-1, -2) : ivec2(-1, 1);
    Track track = track_of_sample(nearest(window[p_now], vec2(place)));
    bool counts = track.at == vec2(place) && mean_color_at(window[p_now], track.at).a >= OPAQUE;
    Glance result;

    steps = clamp(steps, -nb_past, nb_future);
    result.at = track.at;
    result.luma = luma_at(window[p_now], track.at);
    [[unroll]] for (int n = 0; n < 2; n++)
    {
        Frame frame = window[p_now + steps[n]];
        vec2 at = among_samples(frame, track.pos - float(steps[n]) * track.motion);

        result.near[n] = luma_at(frame, at);
        if (n == 0)
            result.is_same = abs(mean_surface(frame, at).z - track.depth) < SAME_DEPTH &&
                             at == within(frame, at) && counts;
    }
    return result;
}
