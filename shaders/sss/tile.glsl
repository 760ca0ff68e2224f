/*
 * The light that enters the skin, for a workgroup's tile and one pixel around it.
 *
 * A thread loads TILE_ROWS pixels, which touch if TILE_IN_COLUMNS (the pass defines
 * both), and perhaps one of that ring. No load depends on another, so all are
 * under way at once.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "sss/skin.glsl"

const int NB_THREADS = int(gl_WorkGroupSize.x * gl_WorkGroupSize.y);
const ivec2 TILE = ivec2(TILE_W, TILE_H);

/* Under this (10 of 255 in sRGB), colour over albedo is mostly rounding. */
const float MIN_ALBEDO = 0.003;

/* Leaves the sums room in a float. */
const float MAX_LIGHT = 1e30;

/* A thread's pixels: its own, then the one in the ring. */
const int NB_PIXELS = TILE_ROWS + 1;

struct Pixel {
    vec3 light;  /* 0 where there is no skin */
    float depth; /* NO_SURFACE there */
    vec4 color;
    vec3 reflectance;
    float mask;
    vec3 distance_mm;
};

/* What turns light into colour: albedo times coverage, or 0 where that hides the light. */
vec3 load_reflectance(ivec2 pos, float alpha)
{
    vec3 albedo = vec3(1.0);

    /* Premultiplied albedo counts its own coverage, which would be there twice. */
    if (in_albedo.present) {
        vec4 covered = load_color(in_albedo, pos);
        albedo = covered.rgb / alpha_divisor(covered.a);
    }
    albedo *= alpha;
    return mix(vec3(0.0), albedo, greaterThanEqual(albedo, vec3(MIN_ALBEDO)));
}

Pixel load_pixel(ivec2 pos)
{
    float depth = load_skin_depth(pos);
    vec4 color = load_color(in_color, pos);
    vec3 light = in_specular.present ? color.rgb - load_color(in_specular, pos).rgb : color.rgb;
    vec3 reflectance = load_reflectance(pos, color.a);
    bool skin = all(bvec2(depth != NO_SURFACE, max3(reflectance) > 0.0));

    if (in_albedo.present) {
        /* A black channel borrows the others' light, or a freckle would cast a shadow. */
        bvec3 known = greaterThan(reflectance, vec3(0.0));
        light = mix(vec3(dot(light, vec3(known)) / dot(reflectance, vec3(1.0))),
                    light / reflectance, known);
    } else {
        light /= reflectance.r;
    }
    if (in_color.sample_type == SAMPLE_FLOAT || in_specular.sample_type == SAMPLE_FLOAT)
        light = clamp(light, -MAX_LIGHT, MAX_LIGHT);
    return Pixel(mix(vec3(0.0), light, bvec3(skin)), skin ? depth : NO_SURFACE, color, reflectance,
                 load_mask(pos), load_distance(pos));
}

/*
 * A workgroup takes a tile from each of several bands of the picture. It looks
 * at all of them at once, since most tiles have no skin and cost only that wait.
 */
ivec2 band_origin(int band)
{
    return ivec2(gl_WorkGroupID.x, gl_WorkGroupID.y + band * gl_NumWorkGroups.y) * TILE;
}

/* Every 32 threads make a block of 8x4, since GPUs keep images in blocks. */
ivec2 thread_place()
{
    int i = int(gl_LocalInvocationIndex), block = i >> 5;
    return ivec2(block & 3, block >> 2) * ivec2(8, 4) + ivec2(i & 7, i >> 3 & 3);
}

/* One of a thread's pixels, if neighbouring threads take neighbouring pixels. */
ivec2 dense_place(int row)
{
    return thread_place() + ivec2(0, row * gl_WorkGroupSize.y);
}

/* Where one of this thread's pixels lies in the tile: -1 to TILE each way. */
ivec2 tile_place(int pixel)
{
    if (pixel < TILE_ROWS)
        return TILE_IN_COLUMNS ? thread_place() * ivec2(1, TILE_ROWS) + ivec2(0, pixel)
                               : dense_place(pixel);

    /* The top and the bottom, then the sides in turn. */
    int i = int(gl_LocalInvocationIndex), side = i - 2 * TILE.x;
    return side < 0 ? ivec2(gl_LocalInvocationID.x, i < TILE.x ? -1 : TILE.y)
                    : ivec2((side & 1) == 0 ? -1 : TILE.x, min((side >> 1) - 1, TILE.y));
}

/* False for the threads that the ring has no pixel for. */
bool has_pixel(int pixel)
{
    return pixel < TILE_ROWS || gl_LocalInvocationIndex < 2 * (TILE.x + TILE.y + 2);
}

void load_pixels(ivec2 origin, out Pixel pixels[NB_PIXELS])
{
    [[unroll]] for (int i = 0; i < NB_PIXELS; i++)
    {
        if (has_pixel(i))
            pixels[i] = load_pixel(origin + tile_place(i));
    }
}
