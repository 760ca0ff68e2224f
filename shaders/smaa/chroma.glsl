/*
 * Writes the chroma of a subsampled output directly, where the core allows that.
 *
 * A sample is the input's, moved by the mean change of the pixels under it, so it
 * stays exact where nothing is blended. Tiles overlap, so that each has all the
 * pixels under its samples.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/chroma.glsl"
#include "smaa/mix.glsl"
#include "smaa/weights.glsl"

/* The pixels of a sample. Without own_chroma, all that follows leaves the tiles as they are. */
const ivec2 EXTENT = out_image.own_chroma ? ivec2(1) << out_image.chroma_shift : ivec2(1);
const ivec2 TILE_SAMPLES = TILE_STEP(EXTENT) / EXTENT;
/* Chroma may change by a little more than 1. */
const float CHANGE_RANGE = 2.0;

/* The first pixel that a tile blends. */
ivec2 tile_origin(ivec2 tile)
{
    ivec2 lead = out_image.own_chroma ? chroma_tap(EXTENT, out_image.chroma_site, 0) : ivec2(0);
    return max(tile * TILE_STEP(EXTENT) + lead, 0);
}

/* Stores a blended pixel unless it is another tile's. Its change takes the place of its weights. */
void store_blended(ivec2 tile, int place, vec4 encoded)
{
    ivec2 pos = tile_origin(tile) + position_of(place);
    vec4 c = from_rgb(encoded);

    if (out_image.own_chroma) {
        WEIGHTS(place) = packSnorm2x16((c.yz - load_components(in_color, pos).yz) / CHANGE_RANGE);
        if (any(greaterThanEqual(uvec2(pos - tile * TILE_STEP(EXTENT)), uvec2(TILE_STEP(EXTENT)))))
            return;
    }
    store_components(pos, c);
}

vec2 mean_change(ivec2 tile, ivec2 sample_pos)
{
    vec2 sum = vec2(0.0);

    [[unroll]] for (int tap = 0; tap < (EXTENT.x + 1) * (EXTENT.y + 1); tap++)
    {
        float weight = chroma_tap_weight(EXTENT, out_image.chroma_site, tap);
        ivec2 pos = sample_pos * EXTENT + chroma_tap(EXTENT, out_image.chroma_site, tap);
        ivec2 p = clamp(pos, ivec2(0), in_color_size - 1) - tile_origin(tile);

        if (weight > 0.0)
            sum += weight * CHANGE_RANGE * unpackSnorm2x16(WEIGHTS(place_of(p)));
    }
    return sum;
}

/* Every thread calls it, once it has blended its pixels. */
void store_tile_chroma(ivec2 tile, int thread)
{
    const int NB_SAMPLES = TILE_SAMPLES.x * TILE_SAMPLES.y;
    const int NB_TURNS = (NB_SAMPLES + BLEND_THREADS - 1) / BLEND_THREADS;
    ivec2 size = (in_color_size + EXTENT - 1) / EXTENT, places[NB_TURNS];
    vec4 texels[NB_TURNS];
    Image planes = in_color;

    /* The loads are under way while other threads still blend. */
    planes.chroma_shift = ivec2(0);
    [[unroll]] for (int i = 0; i < NB_TURNS; i++)
    {
        uint n = uint(i * BLEND_THREADS + thread);

        places[i] = tile * TILE_SAMPLES + ivec2(n % TILE_SAMPLES.x, n / TILE_SAMPLES.x);
        texels[i] = fetch_texels(planes, size, in_color_plane0, in_color_plane1, in_color_plane2,
                                 in_color_plane3, places[i]);
    }
    barrier();

    [[unroll]] for (int i = 0; i < NB_TURNS; i++)
    {
        if (i * BLEND_THREADS + thread < NB_SAMPLES && all(lessThan(places[i], size))) {
            vec4 change = vec4(0.0, mean_change(tile, places[i]), 0.0);
            store_chroma(places[i], to_texels(to_components(in_color, texels[i]) + change));
        }
    }
}
