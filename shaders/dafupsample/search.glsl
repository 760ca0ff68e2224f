/*
 * Looks further for a pixel's surface, in the samples as they were before any blur.
 *
 * The pattern is made of blocks of 2x2 samples, and its threads take one corner each, in one half
 * of the pattern. So they read the same cache lines at the same time, and none has many to wait
 * for.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "dafupsample/weights.glsl"

/* The search takes in all of a rough object, such as a tree, which has no plane to speak of. */
const float SEARCH_TOLERANCE = 0.01;
/* The squared distance, in samples, that costs as much as SEARCH_TOLERANCE does in depth. */
const float SEARCH_SPREAD = 7.0;
/* It widens with the blur, for which it must stand in. */
const float SPREAD_PER_FALLOFF = 20.0;

/*
 * From the four samples around the pixel to the other blocks, each with its quarter turns. They
 * keep to the axes and diagonals, along which wires and railings run.
 */
const ivec2 BLOCKS[] = ivec2[](ivec2(2, 0), ivec2(4, 0), ivec2(SEARCH_REACH, 0), ivec2(3, 3));

const int NB_CORNERS = 4, NB_HALVES = 2, NB_PARTS = NB_CORNERS * NB_HALVES;

/* What a search must know of its pixel. */
struct Query {
    ivec2 pos;
    vec2 line; /* a key of x is line.x * x + line.y tolerances off */
};

Query make_query(Pixel pixel)
{
    precise vec2 line = vec2(1.0, -pixel.key) * (pixel.scale / SEARCH_TOLERANCE);
    return Query(pixel.pos, line);
}

/* Adds the samples at about the pixel's depth, of those that lie `side` offsets from `start`. */
void search_from(inout Sum sum, vec2 line, Place place, ivec2 start, int side)
{
    const int count = 2 * BLOCKS.length();
    float spread = SEARCH_SPREAD + (k_radius > 0 ? SPREAD_PER_FALLOFF * p_falloff : 0.0);
    vec2 from_pixel = float(side) * (vec2(start - place.index) - place.fraction);

    /* The last is the block around the pixel, which the halves share. */
    [[unroll]] for (int i = 0; i <= count; i++)
    {
        ivec2 block = i < count ? BLOCKS[i % BLOCKS.length()] : ivec2(0);
        ivec2 offset = i < BLOCKS.length() ? block : ivec2(-block.y, block.x);
        Sample s = MARGIN > 0 ? read_tile(tile_index(start) + side * tile_offset(offset))
                              : made_harmless(load_sample(start + side * offset));
        vec2 away = from_pixel + offset;
        float off = fma(s.key, line.x, line.y);
        float weight = 1.0 / (off * off + (1.0 + dot(away, away) / spread));

        add(sum, s.value, weight * weight / (i < count ? 1 : NB_HALVES));
    }
}

/* One of the NB_PARTS of a search. */
Sum search(Query query, uint part)
{
    Place place = locate(query.pos, PIXELS, SAMPLES);
    ivec2 start = place.index + corner_offset(int(part % NB_CORNERS));
    /* In line with a sample, it searches on both sides of it, or a mirror image would differ. */
    ivec2 extra = UNEVEN > 0 ? ivec2(equal(place.fraction, vec2(0.0))) : ivec2(0);
    Sum sum = NOTHING;

    [[dont_unroll]] for (int y = 0; y <= extra.y; y++)
    {
        [[dont_unroll]] for (int x = 0; x <= extra.x; x++)
        {
            search_from(sum, query.line, place, start - ivec2(x, y), part < NB_CORNERS ? 1 : -1);
        }
    }
    return sum;
}
