/*
 * Weighs the samples for one pixel of the output.
 *
 * Differences between keys are taken relative to the pixel's own, so that the scene's unit and
 * distance drop out. Each method fades into the next: no threshold makes a pixel jump.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "dafupsample/tile.glsl"

/* Depth in 16 bits is known to about a part in 2000, and a plane must still pass for one. */
const float COARSENESS = in_depth.sample_type == SAMPLE_FLOAT &&
                                 (!in_lowdepth.present || in_lowdepth.sample_type == SAMPLE_FLOAT)
                             ? 1.0
                             : 10.0;
/* A pixel this near to the interpolated depth is on a smooth surface, where bilinear is right. */
const float SMOOTH_TOLERANCE = 1e-4 * COARSENESS;
/* A sample this far off the pixel's plane counts half. Tight, for occlusion follows fine relief. */
const float PLANE_TOLERANCE = 4.5e-4 * COARSENESS;
/*
 * A pixel searches unless more than one of its four samples is on its plane, as at a plain
 * silhouette, or most of one that is blurred, and so a mean already.
 */
const float ENOUGH_SAMPLES = k_radius > 0 ? 0.8 : 1.3;
/* The bilinear weight from which a sample counts as one: that of the furthest at 2x. */
const float WHOLE_TENT = 1.0 / 16.0;
/* What a whole sample has besides its bilinear weight: with few on the plane, each must count. */
const float EVEN_WEIGHT = 0.2;
/* The weight of the search when no sample is on the plane. */
const float SEARCH_WEIGHT = 1.8;
/* The background counts as no further than this times its samples, or all weights would vanish. */
const float DEPTH_RANGE = 1e4;
/* Added to each depth difference by O3DE. */
const float O3DE_EPSILON = 1e-5;

/* Where a pixel lies in the tile. */
struct Cell {
    int index;     /* of the sample above and to the left */
    vec2 fraction; /* of the way from there to the sample below and to the right */
};

/* A pixel that bilinear does not serve. */
struct Pixel {
    ivec2 pos;
    Place place;
    float key;
    float scale;     /* makes a difference between keys relative */
    vec4 smoothed;   /* by bilinear */
    float roughness; /* the share of its value that is not */
};

/* The four samples around it, each weighed by its distance from the pixel's plane. */
struct Near {
    Sum sum;
    float lack; /* from 0, if enough of them are on the plane, to 1 if none is */
};

Cell find_cell(Place place)
{
    return Cell(tile_index(place.index), place.fraction);
}

Sample corner(Cell cell, int i)
{
    return read_tile(cell.index + tile_offset(corner_offset(i)));
}

Sample bilinear(Cell cell)
{
    Sample sum = Sample(0.0, vec4(0.0));

    [[unroll]] for (int i = 0; i < 4; i++)
    {
        Sample s = corner(cell, i);

        sum.key += s.key * tent(cell.fraction, i);
        sum.value += s.value * tent(cell.fraction, i);
    }
    return sum;
}

float misfit(Sample smoothed, float depth)
{
    return abs(smoothed.key * depth - 1.0);
}

vec4 weigh_o3de(Cell cell, float depth)
{
    Sum sum = NOTHING;

    [[unroll]] for (int i = 0; i < 4; i++)
    {
        Sample s = corner(cell, i);
        float closeness = O3DE_EPSILON / (abs(s.key - depth) + O3DE_EPSILON);
        add(sum, s.value, s.key > 0.0 ? tent(cell.fraction, i) * closeness * closeness : 0.0);
    }
    return sum.value / sum.weight;
}

Pixel load_pixel(ivec2 pos)
{
    Place place = locate(pos, PIXELS, SAMPLES);
    Sample smoothed = bilinear(find_cell(place));
    float depth = load_depth(in_depth, pos), key = to_key(depth);

    return Pixel(pos, place, key, 1.0 / max(key, smoothed.key / DEPTH_RANGE), smoothed.value,
                 clamp(misfit(smoothed, depth) / SMOOTH_TOLERANCE - 1.0, 0.0, 1.0));
}

/* The gentler of the slopes on either side, or 0 if they disagree: a step is not a slope. */
float load_slope(Pixel pixel, ivec2 axis)
{
    ivec2 pos = mix(pixel.pos, max(min(pixel.pos, in_depth_size - 2), 1), bvec2(axis));
    float before = to_key(load_depth(in_depth, pos - axis));
    float after = to_key(load_depth(in_depth, pos + axis));
    float here = pos == pixel.pos ? pixel.key : to_key(load_depth(in_depth, pos));

    return clamp(0.0, min(here - before, after - here), max(here - before, after - here));
}

Near weigh_near(Pixel pixel)
{
    Place place = pixel.place;
    vec2 slope = vec2(load_slope(pixel, ivec2(1, 0)), load_slope(pixel, ivec2(0, 1))) *
                 vec2(PIXELS) / vec2(SAMPLES);
    Sum sum = NOTHING;
    float nb_on_plane = 0.0;

    [[unroll]] for (int i = 0; i < 4; i++)
    {
        Sample s = corner(find_cell(place), i);
        ivec2 at = clamp_to_size(place.index + corner_offset(i), in_low_size);
        float plane = pixel.key + dot(slope, vec2(at - place.index) - place.fraction);
        float off = (s.key - plane) * (pixel.scale / PLANE_TOLERANCE);
        float on_plane = 1.0 / (1.0 + off * off);
        float share = min(tent(place.fraction, i) / WHOLE_TENT, 1.0);

        add(sum, s.value, (tent(place.fraction, i) + EVEN_WEIGHT * share) * on_plane);
        nb_on_plane += share * on_plane;
    }
    return Near(sum, max(1.0 - nb_on_plane / ENOUGH_SAMPLES, 0.0));
}

/* Fades from bilinear to the other methods. The pixel is value + weight * the mean of a search. */
Sum blend(Pixel pixel, Near near)
{
    float searched = SEARCH_WEIGHT * near.lack;
    float scale = pixel.roughness / (near.sum.weight + searched);

    return Sum(pixel.smoothed * (1.0 - pixel.roughness) + near.sum.value * scale, searched * scale);
}
