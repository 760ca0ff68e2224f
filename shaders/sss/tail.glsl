/*
 * Sums the wide Gaussians of the profile, one from each level of the atlas, for
 * both layers of each texel of its first level.
 *
 * near_tail and far_tail get their mean light, by their shares, where the
 * layer is there. Only the levels that the scatter distance reaches are read.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "sss/profile.glsl"
#include "sss/skin.glsl"

const int RADIUS = 3; /* of the bell, in texels */
const int NB_TAPS = 2 * RADIUS;
const int TEXEL_PX = 1 << TAIL_LEVEL;
const ivec2 GROUP = ivec2(gl_WorkGroupSize.xy);
const ivec2 WINDOW = GROUP + NB_TAPS - 1;

/* The texels of one level that the workgroup reads: light, and depth with its Gaussian's rate. */
shared vec4 window_light[2][WINDOW.y][WINDOW.x];
shared vec2 window_depth[2][WINDOW.y][WINDOW.x];
shared int nb_group_layers;
shared int group_last_level[2];   /* for the near and for the far receivers */
shared int split_stage[WINDOW.y]; /* the latest in which a row had a far layer */

/* The means of distance and quality over a layer's pixels, which only pads make vary. */
vec4 load_material(ivec2 pos, float depth, float other_depth)
{
    if (!in_distance.present && !in_quality.present)
        return vec4(load_distance(pos), p_quality);

    vec4 sum = vec4(0.0);
    float count = 1e-12;
    for (int i = 0; i < 4 * TEXEL_PX * TEXEL_PX; i++) {
        /* The texel's own pixels decide; the ring around them stands in if it has none. */
        ivec2 offset = ivec2(i % (2 * TEXEL_PX), i / (2 * TEXEL_PX)) - TEXEL_PX / 2;
        ivec2 at = pos * TEXEL_PX + offset;
        float z = load_skin_depth(at), weight = is_inside(offset, ivec2(TEXEL_PX)) ? 1.0 : 1e-5;
        float quality = in_quality.present ? clamp(load_encoded(in_quality, at).r, 0.0, 1.0) : 1.0;

        if (z != NO_SURFACE && abs(z - depth) <= abs(z - other_depth)) {
            sum += weight * vec4(load_distance(at), p_quality * quality);
            count += weight;
        }
    }
    return sum / count;
}

/* How much of a level counts. It fades in, so that no seam shows where a level is dropped. */
float level_fade(vec3 share, float tolerance)
{
    return smoothstep(tolerance, 2.0 * tolerance, max3(share));
}

/* Exact, which exp2() need not be. */
float power_of_two(int exponent)
{
    return intBitsToFloat((127 + exponent) << 23);
}

/* Where the centre of a texel of the first level lies among the texels of another. */
vec2 level_position(ivec2 pos, int level)
{
    return (vec2(pos) + 0.5) * power_of_two(TAIL_LEVEL - level) - 0.5;
}

ivec2 first_tap(ivec2 pos, int level)
{
    return ivec2(floor(level_position(pos, level))) - (RADIUS - 1);
}

/*
 * The bell has a variance of 1 texel squared, and the reductions have blurred by
 * 1/4 more, whatever the slope. So the Gaussian in depth is made as narrow as
 * gives the right sum of the two on the patch's own slope, which its spread in
 * depth tells, but no narrower than spans the step to the next texel. Its height
 * is such that a plane of that slope has an area of 1.
 */
void stage_layer(int layer, ivec2 at, vec4 light, vec2 depth, float per_texel2)
{
    float slope2 = 4.0 * depth.y * per_texel2;
    float variance = max(0.8 - 0.2 * slope2, slope2 / 3.0);
    float height = sqrt((1.0 + slope2 / variance) / (1.0 + slope2));

    window_light[layer][at.y][at.x] = layer_light(light, depth.x) * height;
    window_depth[layer][at.y][at.x] = vec2(depth.x, gaussian_rate(variance) * per_texel2);
}

void stage_level(int level, int stage, ivec2 first, ivec2 extent)
{
    const int nb_threads = GROUP.x * GROUP.y;
    const int nb_loads = (WINDOW.x * WINDOW.y + nb_threads - 1) / nb_threads;
    float per_texel2 = power_of_two(-2 * level);
    vec4 depths[nb_loads], near[nb_loads], far[nb_loads];
    ivec2 at[nb_loads];

    /* All loads are under way before the first is used. */
    [[unroll]] for (int n = 0; n < nb_loads; n++)
    {
        int i = n * nb_threads + int(gl_LocalInvocationIndex);
        int y = int((float(i) + 0.5) / float(extent.x));

        at[n] = ivec2(i - y * extent.x, y);
        if (y < extent.y) {
            ivec2 pos = atlas_position(in_depth_size, level, first + at[n]);

            depths[n] = texelFetch(layer_depths, pos, 0);
            near[n] = texelFetch(near_light, pos, 0);
            far[n] = texelFetch(far_light, pos, 0);
        }
    }
    [[unroll]] for (int n = 0; n < nb_loads; n++)
    {
        if (at[n].y < extent.y) {
            if (!is_inside(first + at[n], level_size(in_depth_size, level)))
                depths[n].xz = vec2(NO_SURFACE);
            stage_layer(0, at[n], near[n], depths[n].xy, per_texel2);
            stage_layer(1, at[n], far[n], depths[n].zw, per_texel2);
            if (depths[n].z != NO_SURFACE)
                split_stage[at[n].y] = stage;
        }
    }
}

/* The light and the area under a level's Gaussian, around a point of the surface. */
vec4 gather(ivec2 pos, float depth, int level, int stage, ivec2 window_origin)
{
    ivec2 first = first_tap(pos, level), corner = first - window_origin;
    vec2 start = vec2(first) - level_position(pos, level);
    vec2 ray = view_ray((vec2(pos) + 0.5) * TEXEL_PX), shear = power_of_two(level + 1) * ray;
    float stretch = 1.0 + dot(ray, ray), bells[NB_TAPS];
    vec2 total = vec2(0.0);
    vec4 sum = vec4(0.0);

    [[unroll]] for (int x = 0; x < NB_TAPS; x++)
    {
        bells[x] = bell(start.x + x, RADIUS);
        total.x += bells[x];
    }
    [[dont_unroll]] for (int y = 0; start.y + y < RADIUS; y++)
    {
        int nb_layers = split_stage[corner.y + y] == stage ? 2 : 1;
        float row_shear = dot(shear, start + vec2(0, y)), row_bell = bell(start.y + y, RADIUS);
        vec4 row = vec4(0.0);

        [[dont_unroll]] for (int layer = 0; layer < nb_layers; layer++)
        {
            [[unroll]] for (int x = 0; x < NB_TAPS; x++)
            {
                /* What depth adds to the squared distance, along a ray that is not the axis. */
                vec2 source = window_depth[layer][corner.y + y][corner.x + x];
                float dz = source.x - depth;
                float added = dz * (dz * stretch + (row_shear + x * shear.x));

                row += (bells[x] * exp2(source.y * added)) *
                       window_light[layer][corner.y + y][corner.x + x];
            }
        }
        sum += row_bell * row;
        total.y += row_bell;
    }
    return sum / (total.x * total.y);
}

/* All threads of the workgroup call this together, whether or not they have that layer. */
vec3 sum_levels(ivec2 pos, int layer, vec2 depths)
{
    ivec2 origin = ivec2(gl_WorkGroupID.xy) * GROUP;
    float depth = depths.x;
    bool present = depth != NO_SURFACE;
    vec4 material = present ? load_material(pos, depth, depths.y) : vec4(0.0);
    vec3 falloff = to_falloff(material.rgb, pixel_mm(depth));
    float tolerance = WORST_TOLERANCE * pow(BEST_TOLERANCE / WORST_TOLERANCE, material.a);
    float radius_px = max3(1.0 / falloff);
    int top_level = min(p_top_level, levels_needed(widest_radius[p_parity]));
    int last_level = present ? min(last_level_reached(radius_px, tolerance), top_level) : 0;

    if (present)
        atomicMax(group_last_level[layer], last_level);
    barrier();

    vec3 whole = max(share_from(START_LEVEL_2, falloff), 1e-30), share = whole;
    vec3 mean = vec3(0.0), brightest = vec3(0.0), sum = vec3(0.0);
    float fade = 1.0;

    for (int level = TAIL_LEVEL; level <= group_last_level[layer]; level++) {
        ivec2 first = first_tap(origin, level);
        int stage = layer * MAX_LEVEL + level;

        stage_level(level, stage, first, first_tap(origin + GROUP - 1, level) + NB_TAPS - first);
        barrier();
        if (level <= last_level) {
            vec4 found = gather(pos, depth, level, stage, first);
            vec3 rest = share_from(level_start(level + 1), falloff);

            /* The first Gaussian always finds the receiver itself. */
            mean = level > TAIL_LEVEL ? mean_light(found, mean) : found.rgb / max(found.a, 1e-30);
            brightest = level > TAIL_LEVEL ? mix(brightest, max(brightest, mean), fade) : mean;
            fade = level < last_level ? level_fade(rest, tolerance) : 0.0;
            sum += (share - fade * rest) / whole *
                   (mean + fold_light(mean, found.a, depth_step_px(depth)));
            share = fade * rest;
        }
        barrier();
    }

    /* A fold fills up to the light around it, and no further: so even light stays even. */
    return min(sum, brightest);
}

void main()
{
    ivec2 pos = ivec2(gl_GlobalInvocationID.xy);
    ivec2 at = atlas_position(in_depth_size, TAIL_LEVEL, pos);
    vec2 depths = at == pos ? texelFetch(layer_depths, at, 0).xz : vec2(NO_SURFACE);

    nb_group_layers = group_last_level[0] = group_last_level[1] = 0;
    if (gl_LocalInvocationIndex < WINDOW.y)
        split_stage[gl_LocalInvocationIndex] = 0;
    barrier();
    if (depths.x != NO_SURFACE)
        atomicMax(nb_group_layers, depths.y != NO_SURFACE ? 2 : 1);
    barrier();
    [[dont_unroll]] for (int layer = 0; layer < nb_group_layers; layer++, depths = depths.yx)
    {
        vec4 tail = vec4(sum_levels(pos, layer, depths), 1.0);

        if (depths.x != NO_SURFACE && layer == 0)
            imageStore(near_tail, pos, tail);
        else if (depths.x != NO_SURFACE)
            imageStore(far_tail, pos, tail);
    }
}
