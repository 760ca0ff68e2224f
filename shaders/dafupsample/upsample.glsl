/*
 * Upsamples in_low to out_image, which has the size of in_depth, blurring it on the way.
 *
 * Most pixels lie on smooth surfaces, where bilinear is right and cheap. Each thread makes those of
 * its own that do, and leaves the others to the whole group.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "dafupsample/rough.glsl"
#include "dafupsample/runs.glsl"

const bool HAS_ROUGH = !k_o3de && !k_show_falloff;

float depth[NB_STEPS];

ivec2 own_pixel(uint step)
{
    return pixel_of(gl_LocalInvocationIndex, step);
}

/* Where a step is a whole number of samples, a thread has the same weights in all of them. */
Cell find_own_cell(int step)
{
    bvec2 whole = equal(STEP * SAMPLES % PIXELS, ivec2(0));
    ivec2 pos = mix(own_pixel(step), place_in_blocks(gl_LocalInvocationIndex, STEP_W), whole);
    ivec2 first = mix(tile_origin, locate(ivec2(0), PIXELS, SAMPLES).index, whole);
    ivec2 moved = ivec2(whole) * unfold(step, k_steps_x) * (STEP * SAMPLES / PIXELS);
    Place place = locate(pos, PIXELS, SAMPLES);

    return Cell(tile_offset(place.index - first + MARGIN) + tile_offset(moved), place.fraction);
}

void load_depths()
{
    [[unroll]] for (int i = 0; i < NB_STEPS; i++)
    {
        depth[i] = load_depth(in_depth, own_pixel(i));
    }
}

/* Returns a bit for each step in which the pixel is rough instead. */
uint upsample_smooth()
{
    uint bits = 0u;

    [[unroll]] for (int i = 0; i < NB_STEPS; i++)
    {
        Cell cell = find_own_cell(i);
        Sample smoothed = bilinear(cell);
        vec4 value = k_o3de && !k_show_falloff ? weigh_o3de(cell, depth[i]) : smoothed.value;
        bool rough = HAS_ROUGH && misfit(smoothed, depth[i]) > SMOOTH_TOLERANCE;
        ivec2 pos = own_pixel(i);

        if (rough)
            bits |= 1u << i;
        /* A rough pixel is stored outside the picture, that is not at all, which saves a branch. */
        pos.x = rough ? -1 : pos.x;
        if (k_o3de || k_show_path)
            store_value(pos, k_show_path ? vec4(vec3(k_o3de ? 0.5 : 0.0), 1.0) : value);
        else
            store_finite(pos, value);
    }
    return bits;
}

void main()
{
    place_group();
    clear_queues();

    /* The depths are asked for early, to arrive while the tile is made. */
    if (k_radius > 0) {
        start_blur();
        load_depths();
        finish_blur(false);
    } else {
        load_depths();
        load_tile();
    }
    barrier();

    uint rough = upsample_smooth();
    if (HAS_ROUGH)
        upsample_rough(rough);
}
