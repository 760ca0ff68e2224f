/*
 * Reduces the skin's light to level 1, half_light and half_depth, weighted by the
 * true area of the surface. Where half_depth is NO_SURFACE, half_light is not
 * written. Marks in tiles which tiles may have skin.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#define TILE_ROWS       PREPARE_ROWS
#define TILE_IN_COLUMNS false
#include "sss/tile.glsl"

/* Pixels this near in depth are one surface, up to the steepest slope that slant_area() counts.
 * At twice this they are not. */
const float SAME_SURFACE = 12.0;

shared int skin_bands; /* a bit for each */
shared uint group_widest_radius;

/* Light and depth. Even and odd columns lie apart, since neighbouring threads read two apart. */
shared vec4 tile[TILE.y + 2][2][TILE.x / 2 + 1];

/* Pixel (x, y) of the 4x4 under a texel of the tile. */
vec4 tile_pixel(ivec2 texel, int x, int y)
{
    return tile[2 * texel.y + y][x % 2][texel.x + x / 2];
}

/* Most tiles of most pictures have no skin, which one plane tells. */
bool may_have_skin(ivec2 origin)
{
    float most = 0.0;

    [[unroll]] for (int i = 0; i < NB_PIXELS; i++)
    {
        ivec2 pos = origin + tile_place(i);
        most = max(most,
                   in_mask.present ? load_mask(pos) : BACKGROUND_DEPTH - load_depth(in_depth, pos));
    }
    return most > 0.0;
}

void fill_tile(ivec2 origin)
{
    Pixel pixels[NB_PIXELS];
    float widest = 0.0;

    load_pixels(origin, pixels);
    [[unroll]] for (int i = 0; i < NB_PIXELS; i++)
    {
        ivec2 at = tile_place(i) + 1;
        if (has_pixel(i))
            tile[at.y][at.x & 1][at.x >> 1] = vec4(pixels[i].light, pixels[i].depth);
        if (i < TILE_ROWS && pixels[i].depth != NO_SURFACE)
            widest = max(widest, max3(pixels[i].distance_mm) / pixel_mm(pixels[i].depth));
    }
    atomicMax(group_widest_radius, floatBitsToUint(widest));
}

/* The depth of the surface that a texel holds: the nearest in its own pixels, or else around. */
float pick_surface(ivec2 texel)
{
    float nearest = min(min(tile_pixel(texel, 1, 1).a, tile_pixel(texel, 2, 1).a),
                        min(tile_pixel(texel, 1, 2).a, tile_pixel(texel, 2, 2).a));

    if (nearest == NO_SURFACE) {
        [[dont_unroll]] for (int i = 0; i < 16; i++)
        {
            nearest = min(nearest, tile_pixel(texel, i & 3, i >> 2).a);
        }
    }
    return nearest;
}

void reduce_texel(ivec2 pos, ivec2 texel, float surface, out vec4 light, out float depth)
{
    vec2 sum_at = vec2(0.0), sum_at2 = vec2(0.0), sum_at_dz = vec2(0.0);
    float sum_dz = 0.0;

    light = vec4(0.0);
    [[dont_unroll]] for (int y = 0; y < 4; y++)
    {
        vec4 row = vec4(0.0);
        vec3 row_x = vec3(0.0); /* sums of x, x squared and x dz */
        float row_dz = 0.0, at_y = y - 1.5, row_weight = reduce_weight(y);

        [[unroll]] for (int x = 0; x < 4; x++)
        {
            vec4 pixel = tile_pixel(texel, x, y);
            float dz = pixel.a - surface, at_x = x - 1.5;
            float weight = reduce_weight(x) * clamp(2.0 - abs(dz) / SAME_SURFACE, 0.0, 1.0);

            row += weight * vec4(pixel.rgb, 1.0);
            row_x += vec3(weight, weight, weight * dz) * vec3(at_x, at_x * at_x, at_x);
            row_dz += weight * dz;
        }
        light += row_weight * row;
        sum_at += row_weight * vec2(row_x.x, row.a * at_y);
        sum_at2 += row_weight * vec2(row_x.y, row.a * at_y * at_y);
        sum_at_dz += row_weight * vec2(row_x.z, row_dz * at_y);
        sum_dz += row_weight * row_dz;
    }

    /* A least-squares slope, which is 0 across a single row or column. */
    float mean_dz = sum_dz / light.a;
    vec2 gradient = (sum_at_dz - sum_at * mean_dz) / (sum_at2 - sum_at * sum_at / light.a + 1e-3);

    light *= slant_area(gradient, view_ray(vec2(2 * pos + 1)));
    depth = surface + mean_dz;
}

void prepare_tile(ivec2 origin, bool has_skin)
{
    const int side = TILE.x / 2;
    ivec2 texel = ivec2(gl_LocalInvocationIndex % side, gl_LocalInvocationIndex / side);
    ivec2 pos = origin / 2 + texel;
    bool inside = is_inside(pos, level_size(in_depth_size, 1));
    float depth = NO_SURFACE;

    if (has_skin) {
        fill_tile(origin);
        barrier();

        float surface = pick_surface(texel);
        if (inside && surface != NO_SURFACE) {
            vec4 light;
            reduce_texel(pos, texel, surface, light, depth);
            half_light[half_index(in_depth_size, pos)] = light;
        }
        barrier();
    }
    if (inside)
        imageStore(half_depth, pos, vec4(depth));
    if (inside && texel == ivec2(0))
        imageStore(tiles, origin / TILE, vec4(has_skin));
}

void main()
{
    int bands = 0;

    [[unroll]] for (int band = 0; band < NB_BANDS; band++)
    {
        bands |= int(may_have_skin(band_origin(band))) << band;
    }
    skin_bands = 0;
    group_widest_radius = 0;
    barrier();
    atomicOr(skin_bands, bands);
    barrier();

    [[dont_unroll]] for (int band = 0; band < NB_BANDS; band++)
    {
        ivec2 origin = band_origin(band);
        if (origin.y < in_depth_size.y)
            prepare_tile(origin, (skin_bands >> band & 1) != 0);
    }

    if (gl_LocalInvocationIndex == 0 && skin_bands != 0)
        atomicMax(widest_radius[p_parity], group_widest_radius);
    if (gl_GlobalInvocationID.xy == uvec2(0))
        widest_radius[1 - p_parity] = 0;
}
