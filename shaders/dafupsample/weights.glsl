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
const float PLANE_TOLERANCE = 2.5e-4 * COARSENESS;
/* A pixel searches unless two of its four samples are on its plane, as at a plain silhouette. */
const float ENOUGH_SAMPLES = 1.9;
/* The bilinear weight from which a sample counts as one: that of the furthest at 2x. */
const float WHOLE_TENT = 1.0 / 16.0;
/* The weight of the search when no sample is on the plane; the four have up to 1 together. */
const float SEARCH_WEIGHT = 0.6;
/* The search takes in all of a rough object, such as a tree, which has no plane to speak of. */
const float SEARCH_TOLERANCE = 0.01;
/* The squared distance, in samples, that costs as much as SEARCH_TOLERANCE does in depth. */
const float SEARCH_SPREAD = 4.0;
/* The search reads samples that are not blurred, so it widens instead, about as far as the blur. */
const float SPREAD_PER_FALLOFF = 20.0;
/* The background counts as no further than this times its samples, or all weights would vanish. */
const float DEPTH_RANGE = 1e4;
/* Added to each depth difference by O3DE. */
const float O3DE_EPSILON = 1e-5;

/*
 * With their quarter turns and the centre, 53 of the 225 samples in reach. They thin out with
 * distance and keep to the axes and diagonals, along which wires and railings run.
 */
const ivec2 SEARCH_OFFSETS[] = ivec2[](
    ivec2(1, 0), ivec2(1, 1), ivec2(2, 0), ivec2(2, 2), ivec2(3, 0), ivec2(4, 1), ivec2(1, 4),
    ivec2(4, 4), ivec2(6, 0), ivec2(6, 3), ivec2(3, 6), ivec2(7, 1), ivec2(1, 7));
/* In half of the pattern. A specialisation constant, for shaderc takes seconds to unroll it. */
const int NB_OFFSETS = k_o3de ? 0 : 2 * SEARCH_OFFSETS.length();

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
float load_slope(ivec2 pos, ivec2 axis)
{
    pos = mix(pos, max(min(pos, in_depth_size - 2), 1), bvec2(axis));
    float here = to_key(load_depth(in_depth, pos));
    float before = here - to_key(load_depth(in_depth, pos - axis));
    float after = to_key(load_depth(in_depth, pos + axis)) - here;
    return clamp(0.0, min(before, after), max(before, after));
}

Near weigh_near(Pixel pixel)
{
    Place place = pixel.place;
    vec2 slope = vec2(load_slope(pixel.pos, ivec2(1, 0)), load_slope(pixel.pos, ivec2(0, 1))) *
                 vec2(PIXELS) / vec2(SAMPLES);
    Sum sum = NOTHING;
    float nb_on_plane = 0.0;

    [[unroll]] for (int i = 0; i < 4; i++)
    {
        Sample s = corner(find_cell(place), i);
        ivec2 at = clamp(place.index + corner_offset(i), ivec2(0), in_low_size - 1);
        float plane = pixel.key + dot(slope, vec2(at - place.index) - place.fraction);
        float off = (s.key - plane) * (pixel.scale / PLANE_TOLERANCE);
        float on_plane = 1.0 / (1.0 + off * off);

        add(sum, s.value, tent(place.fraction, i) * on_plane);
        nb_on_plane += min(tent(place.fraction, i) / WHOLE_TENT, 1.0) * on_plane;
    }
    return Near(sum, max(1.0 - nb_on_plane / ENOUGH_SAMPLES, 0.0));
}

/* The sample at centre + side * offset is key * line.x + line.y tolerances off the pixel. */
void add_found(inout Sum sum, ivec2 centre, ivec2 offset, int side, vec2 line)
{
    Sample s = MARGIN > 0 ? read_tile(tile_index(centre) + side * tile_offset(offset))
                          : made_harmless(load_sample(centre + side * offset));
    float off = fma(s.key, line.x, line.y);
    float spread = SEARCH_SPREAD + (k_radius > 0 ? SPREAD_PER_FALLOFF * p_falloff : 0.0);
    float weight = 1.0 / (off * off + (1.0 + dot(offset, offset) / spread));

    add(sum, s.value, weight * weight);
}

/* The mean of the samples at about the pixel's depth. */
vec4 search(Pixel pixel)
{
    /* A pixel midway between samples searches around each, or a mirror image would differ. */
    ivec2 first = pixel.place.index + ivec2(greaterThan(pixel.place.fraction, vec2(0.5)));
    ivec2 last = pixel.place.index + ivec2(greaterThanEqual(pixel.place.fraction, vec2(0.5)));
    Sum sum = NOTHING;

    precise vec2 line = vec2(1.0, -pixel.key) * (pixel.scale / SEARCH_TOLERANCE);

    [[dont_unroll]] for (int y = first.y; y <= last.y; y++)
    {
        [[dont_unroll]] for (int x = first.x; x <= last.x; x++)
        {
            add_found(sum, ivec2(x, y), ivec2(0), 1, line);
            [[dont_unroll]] for (int side = -1; side <= 1; side += 2)
            {
                [[unroll]] for (int i = 0; i < NB_OFFSETS; i++)
                {
                    ivec2 offset = SEARCH_OFFSETS[i / 2];
                    offset = i % 2 == 0 ? offset : ivec2(-offset.y, offset.x);
                    add_found(sum, ivec2(x, y), offset, side, line);
                }
            }
        }
    }
    return sum.value / sum.weight;
}

/* Fades from bilinear to the mean of a sum. */
vec4 blend(Pixel pixel, Sum sum)
{
    return mix(sum.value / sum.weight, pixel.smoothed, 1.0 - pixel.roughness);
}
