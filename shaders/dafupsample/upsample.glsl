/*
 * Upsamples in_low to out_image, which has the size of in_depth, blurring it on the way.
 *
 * Most pixels lie on smooth surfaces, where bilinear is right and cheap. Rough ones cost ten times
 * as much, those that search five times more again, and both lie along thin lines, so that a few of
 * them would hold up a whole subgroup. So each kind is marked, and left for a round of its own.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "dafupsample/marks.glsl"
#include "dafupsample/runs.glsl"
#include "dafupsample/weights.glsl"

const int NB_STEPS = k_steps_x * k_steps_y;
const bool HAS_ROUGH = !k_o3de && !k_show_falloff;
const int ROUGH = 0, SEARCHING = 1; /* the sets of marks */

ivec2 origin; /* of the group's pixels */
float depth[NB_STEPS];

/* Pixels are numbered by step, and then by thread. */
ivec2 pixel_position(uint step, uint thread)
{
    return origin + place_in_step(thread) + unfold(step, k_steps_x) * STEP;
}

/* Where a step is a whole number of samples, all of a thread's pixels have the same weights. */
Cell find_own_cell(int step)
{
    uint thread = gl_LocalInvocationIndex;
    Place first = locate(pixel_position(0u, thread), PIXELS, SAMPLES);
    Place own = locate(pixel_position(step, thread), PIXELS, SAMPLES);
    bvec2 whole = equal(STEP * SAMPLES % PIXELS, ivec2(0));
    ivec2 moved = ivec2(whole) * unfold(step, k_steps_x) * (STEP * SAMPLES / PIXELS);
    Cell cell = find_cell(
        Place(mix(own.index, first.index, whole), mix(own.fraction, first.fraction, whole)));

    return Cell(cell.index + tile_offset(moved), cell.fraction);
}

void load_depths()
{
    [[unroll]] for (int i = 0; i < NB_STEPS; i++)
    {
        depth[i] = load_depth(in_depth, pixel_position(i, gl_LocalInvocationIndex));
    }
}

void upsample_smooth()
{
    uint thread = gl_LocalInvocationIndex, bits = 0u;

    [[unroll]] for (int i = 0; i < NB_STEPS; i++)
    {
        Cell cell = find_own_cell(i);
        Sample smoothed = bilinear(cell);
        vec4 value = k_o3de && !k_show_falloff ? weigh_o3de(cell, depth[i]) : smoothed.value;
        bool rough = HAS_ROUGH && misfit(smoothed, depth[i]) > SMOOTH_TOLERANCE;
        ivec2 pos = pixel_position(i, thread);

        /* A rough pixel is stored outside the picture, that is not at all, which saves a branch. */
        bits |= uint(rough) << i;
        store_value(ivec2(rough ? -1 : pos.x, pos.y),
                    k_show_path ? vec4(vec3(k_o3de ? 0.5 : 0.0), 1.0) : value);
    }
    for (; bits != 0u; bits &= bits - 1u)
        mark(ROUGH, findLSB(bits) * THREADS + thread);
}

void upsample_marked(int set, uint number)
{
    ivec2 pos = pixel_position(number / THREADS, number % THREADS);

    if (any(greaterThanEqual(pos, out_image_size)))
        return;

    Pixel pixel = load_pixel(pos);
    Near near = weigh_near(pixel);

    if (k_show_path) {
        store_value(pos, vec4(vec3(pixel.roughness * (0.5 + 0.5 * near.lack)), 1.0));
    } else if (set == ROUGH && near.lack > 0.0) {
        mark(SEARCHING, number);
    } else {
        if (set == SEARCHING)
            add(near.sum, search(pixel), SEARCH_WEIGHT * near.lack);
        store_value(pos, blend(pixel, near.sum));
    }
}

void upsample_rough()
{
    [[dont_unroll]] for (int set = ROUGH; set <= SEARCHING; set++)
    {
        uint count = list_marks(set);

        if (count == 0u)
            return;
        if (set == SEARCHING && MARGIN > 0) {
            load_margin();
            barrier();
        }
        for (uint n = gl_LocalInvocationIndex; n < count; n += THREADS)
            upsample_marked(set, find_mark(set, n));
    }
}

void main()
{
    origin = ivec2(gl_WorkGroupID.xy) * ivec2(k_steps_x, k_steps_y) * STEP;
    tile_origin = locate(origin, PIXELS, SAMPLES).index;

    /* The depths are asked for early, to arrive while the tile is made. */
    clear_marks();
    if (k_radius > 0) {
        blur_columns();
        load_depths();
        blur_rows(false);
    } else {
        load_depths();
        load_tile();
    }
    barrier();

    upsample_smooth();
    if (HAS_ROUGH)
        upsample_rough();
}
