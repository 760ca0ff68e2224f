/*
 * Fills the tile with in_low, blurred along both axes but not past where a surface bends.
 *
 * Each thread blurs a run of samples in registers: first of a column, straight from the textures,
 * and then of a row, from the tile. A sample takes in k_radius others on each side, wherever it
 * falls in a run. The weight of each is the product of the falloffs on the way there, its own too.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "dafupsample/tile.glsl"

/* The shortest runs into which the threads can cut all lines. */
#define RUN_LENGTH(nb_lines, length) (((length)-1) / (THREADS / (nb_lines)) + 1)
const int COLUMN_RUN = RUN_LENGTH(FULL_W, k_tile_h), ROW_RUN = RUN_LENGTH(k_tile_h, k_tile_w);
const int MAX_RUN = COLUMN_RUN > ROW_RUN ? COLUMN_RUN : ROW_RUN;

/* A run with its apron on each side. A bad sample has no falloff, and no value or weight. */
Sample line[MAX_RUN + 2 * APRON];
float falloff[MAX_RUN + 2 * APRON];
Sum own[MAX_RUN + 2 * APRON];

/* What each sample of the run takes in from both sides; itself with each. */
Sum sums[MAX_RUN];

/* 1 where the surface is straight, down to 0 where it bends or breaks. */
float straightness(int i)
{
    float around = line[i - 1].key + line[i + 1].key;
    float bend = k_o3de ? around - 2.0 * line[i].key : fma(around, 1.0 / line[i].key, -2.0);
    return clamp(fma(abs(bend), -p_strength, 1.0 + p_threshold * p_strength), 0.0, 1.0);
}

/* The share of p_falloff that a sample passes on. */
float find_opening(int i)
{
    float open = straightness(i);

    /* A derived depth halfway up a step is straight, but has a break on both sides. */
    if (k_derived && !k_o3de)
        open = min(open, max(straightness(i - 1), straightness(i + 1)));
    return open;
}

Sum add_scaled(Sum sum, Sum more, float scale)
{
    return Sum(sum.value + scale * more.value, sum.weight + scale * more.weight);
}

/*
 * What sample i adds to a sum that has reached sample i + direction. O3DE interpolates from each
 * sample to the next, which is to add the difference between them.
 */
Sum term(int i, int direction)
{
    Sum sum = Sum(own[i].value, 1.0); /* nothing reaches a bad one */
    return k_o3de ? add_scaled(sum, own[i + direction], -1.0) : sum;
}

/*
 * Sums each sample of the run with the k_radius that come before it in that direction.
 *
 * A plain recursion would be cheapest, but its reach would depend on where the run starts. So it
 * restarts at an anchor before it outgrows k_radius. The samples that it lacks until then lie
 * behind the anchor, where one walk backwards sums them for every length.
 */
void sum_side(int length, int direction)
{
    Sum behind[k_radius + 1], since;
    float through; /* the share of what reaches the anchor that gets this far */

    [[unroll]] for (int n = 0; n < length; n++)
    {
        int i = direction > 0 ? n : length - 1 - n, at = APRON + i;
        int past_anchor = n % (k_radius + 1);

        if (past_anchor == 0) {
            float reach = 1.0;

            behind[0] = NOTHING;
            [[unroll]] for (int k = 1; k <= k_radius; k++)
            {
                reach *= falloff[at - k * direction];
                behind[k] = add_scaled(behind[k - 1], term(at - k * direction, direction), reach);
            }
            since = own[at];
            through = 1.0;
        } else {
            float passed = falloff[at - direction];

            since = add_scaled(own[at], k_o3de ? add_scaled(since, own[at], -1.0) : since, passed);
            through *= passed;
        }

        Sum side = add_scaled(since, behind[k_radius - past_anchor], through);
        sums[i] = direction > 0 ? side : add_scaled(sums[i], side, 1.0);
    }
}

void blur_run(int length)
{
    [[unroll]] for (int i = APRON - k_radius; i < APRON + length + k_radius; i++)
    {
        bool good = is_good(line[i].value);

        falloff[i] = (good ? p_falloff : 0.0) * find_opening(i);
        own[i] = Sum(used_channels(good ? line[i].value : vec4(0.0)), float(good));
    }
    sum_side(length, 1);
    sum_side(length, -1);
}

/*
 * A bad sample with no good one beside it stays bad, for the other axis to fill. The debug view
 * shows the falloff, or `least` if that is less.
 */
Sample blurred(int i, float least)
{
    vec4 shown = vec4(vec3(min(falloff[APRON + i], least)), 1.0);
    return Sample(line[APRON + i].key, k_show_falloff ? shown : sums[i].value / sums[i].weight);
}

/*
 * The line that this thread works on, and where its run starts. The last runs are moved back to
 * fit. Where one then overlaps another in part, the two round differently, and would race: so it
 * must not write its first nb_foreign samples.
 */
ivec2 find_run(int nb_lines, int line_length, int run_length, out int nb_foreign)
{
    ivec2 run = unfold(gl_LocalInvocationIndex, nb_lines);
    int start = min(run.y * run_length, line_length - run_length);

    nb_foreign = line_length % run_length == 0 ? 0 : run.y * run_length - start;
    return ivec2(run.x, start);
}

void blur_columns()
{
    int nb_foreign;
    ivec2 start = find_run(FULL_W, k_tile_h, COLUMN_RUN, nb_foreign);

    [[unroll]] for (int i = 0; i < COLUMN_RUN + 2 * APRON; i++)
    {
        line[i] = load_sample(tile_origin - APRON + start + ivec2(0, i));
    }
    blur_run(COLUMN_RUN);
    [[unroll]] for (int i = 0; i < COLUMN_RUN; i++)
    {
        if (i >= nb_foreign)
            write_tile(tile_offset(start) + i * STRIDE, blurred(i, 1.0));
    }
}

/* Drops the apron, and makes bad samples harmless unless told to keep them. Add a barrier. */
void blur_rows(bool keep_bad)
{
    int nb_foreign;
    ivec2 start = find_run(k_tile_h, k_tile_w, ROW_RUN, nb_foreign).yx;

    barrier();
    [[unroll]] for (int i = 0; i < ROW_RUN + 2 * APRON; i++)
    {
        line[i] = read_tile(tile_offset(start) + i);
    }
    blur_run(ROW_RUN);
    barrier();
    [[unroll]] for (int i = 0; i < ROW_RUN; i++)
    {
        Sample s = blurred(i, line[APRON + i].value.r);

        if (i >= nb_foreign)
            write_tile(tile_offset(start) + i, keep_bad ? s : made_harmless(s));
    }
}
