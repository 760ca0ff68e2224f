/*
 * Upscales one frame alone, and takes its jitter out: the picture where there is no history.
 * out_image is a texture that takes working colour.
 *
 * A network splits each pixel of in_color into four quarters. At twice the size and with no jitter
 * they are the output, and otherwise k_resample is set.
 *
 * A linear layer turns the differences between a pixel and its neighbours into NET_WIDTH features.
 * Each of p_blocks then adds to them a mix of k_banks * NET_WIDTH hidden features, cut off at 0.
 * These see all features of the pixel but only the first eight of each neighbour: the others would
 * nearly double the cost, for no gain. A last linear layer gives the detail of the quarters. There
 * are no biases, so flat colour has no detail, and twice the contrast gives twice the detail.
 *
 * Each block spoils a pixel of a tile's margin, and what is left is its core. Workgroups take
 * tiles until all are done, so few of them will do when there is seldom work.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/threads.glsl"
#include "fsr2/net_resample.glsl"
#if HAVE_MATRICES
#include "fsr2/net_matrices.glsl"
#else
#include "fsr2/net_layers.glsl"
#endif

/* Leaves the features as much room above it in a half as they need, and the rest below. */
const float PEAK = 64.0;

const ivec2 CORE = ivec2(k_core_w, k_core_h);

/* Linear light may have any scale, so bring the peak of each tile to about PEAK. */
void find_half_gain(vec4 signal[PATCH_PIXELS])
{
    const uint EXPONENT = 0x7f800000u;
    const int SLOT = NET_TILE_SLOTS - 1;
    float peak = 1e-30;

    barrier();
    if (gl_LocalInvocationIndex == 0)
        tile[SLOT].x = 0;
    barrier();
    [[unroll]] for (int n = 0; n < PATCH_PIXELS; n++) peak = max(peak, max3(abs(signal[n].rgb)));
    atomicMax(tile[SLOT].x, floatBitsToUint(peak) & EXPONENT);
    barrier();
    half_gain = PEAK / uintBitsToFloat(tile[SLOT].x);
}

/* The loads are under way before a thread waits for the others to be done with the tile. */
void load_tile(ivec2 origin, ivec2 size, bool as_halves)
{
    vec4 signal[PATCH_PIXELS];

    [[unroll]] for (int n = 0; n < PATCH_PIXELS; n++)
    {
        signal[n] = vec4(0.0);
        if (own_index(n) < size.x * size.y)
            signal[n] = load_signal(origin + own_pixel(n, size.x));
    }
    if (as_halves && in_color.transfer == TRANSFER_LINEAR)
        find_half_gain(signal);

    barrier();
    [[unroll]] for (int n = 0; n < PATCH_PIXELS; n++)
    {
        if (as_halves)
            tile[own_index(n)].xy = to_halves(signal[n]);
        else if (n * THREADS < size.x * size.y)
            tile[own_index(n)] = floatBitsToUint(signal[n]);
    }
    barrier();
}

void split(ivec2 origin, ivec2 pos, real4 detail[4])
{
    Range r = bounds(pos);
    vec4 s = signal_at(pos);
    mat4x3 changes;

    EACH_QUAD (q) {
        ivec2 corner = ivec2(q % 2, q / 2);
        vec3 c = quarter(pos, corner, finite_or_zero(vec4(detail[q])).rgb / half_gain, r);
        vec2 centre = vec2(pos) + 0.25 + 0.5 * vec2(corner);

        changes[q] = r.even_alpha ? c - s.rgb : vec3(0.0);
        if (!k_resample)
            store_signal(2 * (origin + pos) + corner,
                         r.even_alpha ? vec4(c, s.a) : bilinear(centre));
    }
    if (k_resample)
        keep_changes(pos, transpose(changes));
}

/* Pixel n of the core that is this thread's. */
ivec2 core_pixel(int n)
{
    return k_resample ? own_pixel(n, k_core_w) : place_in_blocks(own_index(n), 32u);
}

void split_core(ivec2 origin)
{
    Features detail;

    load_tile(origin - p_blocks - 1, ivec2(PATCH_W, PATCH_H), true);

    ivec2 start = find_detail();
    EACH_PIXEL (n) {
        int slot = slot_of(start + min(core_pixel(n), CORE));
        detail.at[n] = unpack_row(tile[slot], tile[slot + 1]);
    }
    load_tile(origin - 1, ivec2(SIGNAL_W, SIGNAL_H), false);

    [[dont_unroll]] for (int i = 0; i < PIXELS; i++)
    {
        if (all(lessThan(core_pixel(i), CORE)))
            split(origin, core_pixel(i), detail.at[0]);
        EACH_PIXEL (n)
            detail.at[n] = detail.at[min(n + 1, PIXELS - 1)];
    }
}

void main()
{
    const int RIM = int(k_resample); /* of the core, which only helps to resample the rest */

    uvec2 groups = gl_NumWorkGroups.xy, tiles = uvec2(p_nb_tiles);
    uint i = gl_WorkGroupID.y * groups.x + gl_WorkGroupID.x;

    /* Lavapipe 26.1 crashes in the loop if it has no turn to make. */
    if (i >= tiles.x * tiles.y || (p_only_at_cuts && meter[METER_CUT] == 0.0))
        return;

    for (; i < tiles.x * tiles.y; i += groups.x * groups.y) {
        ivec2 origin = ivec2(i % tiles.x, i / tiles.x) * (CORE - 2 * RIM) - RIM;

        split_core(origin + p_shift);
        if (k_resample)
            resample_core(origin);
    }
}
