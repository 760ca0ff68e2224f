/*
 * Fills the tile with in_low, blurred along both axes but not past where a surface bends.
 *
 * Each thread blurs a run of samples in registers: first of a column, straight from the textures,
 * and then of a row, from the tile. A sample takes in k_radius others on each side, wherever it
 * falls in a run. The weight of each is the product of the falloffs on the way there, its own too.
 * The furthest counts as straight: it is in line with the two before it, or nothing reaches it.
 *
 * Bad samples are rare, and spoil all results in their reach. So a group first takes no care of
 * them, and starts again if it must.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "dafupsample/tile.glsl"

/* A third thread to a column would cost more in fetches than it saves. */
const int COLUMN_RUN = 2 * APRON_W <= THREADS ? (k_tile_h + 1) / 2 : k_tile_h;
const int ROW_RUN = (k_tile_w - 1) / (THREADS / k_tile_h) + 1;
const int MAX_RUN = COLUMN_RUN > ROW_RUN ? COLUMN_RUN : ROW_RUN;

/* A run with its apron on each side. A bad sample gets no falloff, value or weight of its own. */
Sample line[MAX_RUN + 2 * k_apron];
float falloff[MAX_RUN + 2 * k_apron];
float own_weight[MAX_RUN + 2 * k_apron];

Sample run[MAX_RUN]; /* blurred */

/*
 * tile_origin.y if the group must start again. With a mere flag, a compiler sees that both tries
 * fetch the same samples, and holds them in registers.
 */
shared int retry_row;
const int NO_RETRY = -2;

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

void weigh_line(int length, bool careful)
{
    const int first = k_apron - k_radius, last = k_apron + length + k_radius - 1;

    [[unroll]] for (int i = first; i <= last; i++)
    {
        bool good = !careful || is_good(line[i].value);
        bool furthest = !k_o3de && (i == first || i == last);

        falloff[i] = good && !furthest ? p_falloff * find_opening(i) : 0.0;
        line[i].value = used_channels(good ? line[i].value : vec4(0.0));
        own_weight[i] = float(good);
    }
}

/*
 * Takes in what lies beyond a sample, at that falloff. O3DE interpolates instead of adding, so
 * that its weights stay at 1.
 */
Sum take_in(Sum sum, Sum beyond, float passed)
{
    if (k_o3de)
        beyond = Sum(beyond.value - sum.value, beyond.weight - sum.weight);
    return Sum(fma(beyond.value, vec4(passed), sum.value), fma(beyond.weight, passed, sum.weight));
}

/* The sum of the samples on one side of sample `at`, as it reaches the nearest of them. */
Sum sum_side(int at, int direction)
{
    int furthest = at + k_radius * direction;
    Sum sum = Sum(line[furthest].value, 1.0); /* nothing reaches a bad one */
    float passed = k_o3de ? falloff[furthest] : p_falloff * own_weight[furthest];

    [[unroll]] for (int k = k_radius - 1; k > 0; k--)
    {
        int i = at + k * direction;

        sum = take_in(Sum(line[i].value, 1.0), sum, passed);
        passed = falloff[i];
    }
    return sum;
}

/*
 * A bad sample with no good one beside it stays bad, for the other axis to fill. The debug view
 * shows the falloff, or `least` if that is less.
 */
Sample blurred(int i, float least)
{
    int at = k_apron + i;
    Sum own = Sum(line[at].value, own_weight[at]);
    Sum sum = take_in(own, sum_side(at, -1), falloff[at - 1]);
    Sum other = take_in(k_o3de ? own : sum, sum_side(at, 1), falloff[at + 1]);

    sum = k_o3de ? Sum(sum.value + other.value, sum.weight + other.weight) : other;
    return Sample(line[at].key, k_show_falloff ? vec4(vec3(min(falloff[at], least)), 1.0)
                                               : sum.value / sum.weight);
}

/* Blurs a column of in_low from `start` on, or a row of the tile. */
void blur_run(bool column, ivec2 start, bool careful)
{
    const int length = column ? COLUMN_RUN : ROW_RUN;

    [[unroll]] for (int i = 0; i < length + 2 * k_apron; i++)
    {
        line[i] = column ? load_sample(start + ivec2(0, i))
                         : read_tile(start.y * APRON_STRIDE + start.x + i);
    }
    weigh_line(length, careful || k_show_falloff);
    [[unroll]] for (int i = 0; i < length; i++)
    {
        run[i] = blurred(i, column ? 1.0 : line[k_apron + i].value.r);
    }
}

/*
 * The line that this thread works on, and where its run starts. The last runs are moved back to
 * fit. Where one then overlaps another, a compiler may round the two differently, and they would
 * race: so it must not write its first nb_foreign samples.
 */
ivec2 find_run(int nb_lines, int line_length, int run_length, out int nb_foreign)
{
    ivec2 at = unfold(gl_LocalInvocationIndex, nb_lines);
    int start = min(at.y * run_length, line_length - run_length);

    nb_foreign = at.y * run_length - start;
    return ivec2(at.x, start);
}

void blur_columns(ivec2 first, bool careful)
{
    int nb_foreign;
    ivec2 start = find_run(APRON_W, k_tile_h, COLUMN_RUN, nb_foreign);

    if (nb_foreign >= COLUMN_RUN)
        return;
    blur_run(true, first - k_apron + start, careful);
    [[unroll]] for (int i = 0; i < COLUMN_RUN; i++)
    {
        if (k_tile_h % COLUMN_RUN == 0 || i >= nb_foreign)
            write_tile((start.y + i) * APRON_STRIDE + start.x, run[i]);
    }
}

void start_blur()
{
    if (gl_LocalInvocationIndex == 0u)
        retry_row = NO_RETRY;
    blur_columns(tile_origin, false);
}

bool is_row_good()
{
    vec4 total = vec4(0.0);

    [[unroll]] for (int i = 0; i < ROW_RUN; i++)
    {
        total += run[i].value;
    }
    return is_good(total);
}

/* Drops the apron, and makes bad samples harmless unless told to keep them. Add a barrier. */
void finish_blur(bool keep_bad)
{
    int nb_foreign;
    ivec2 start = find_run(k_tile_h, k_tile_w, ROW_RUN, nb_foreign).yx;

    barrier();
    blur_run(false, start, false);
    if (!is_row_good())
        atomicMax(retry_row, tile_origin.y);
    barrier();
    if (in_low.sample_type != SAMPLE_INTEGER && retry_row != NO_RETRY) {
        blur_columns(ivec2(tile_origin.x, retry_row), true);
        barrier();
        blur_run(false, start, true);
        [[unroll]] for (int i = 0; i < ROW_RUN; i++)
        {
            run[i] = keep_bad ? run[i] : made_harmless(run[i]);
        }
        barrier();
    }
    [[unroll]] for (int i = 0; i < ROW_RUN; i++)
    {
        if (i >= nb_foreign)
            write_tile(tile_offset(start) + i, run[i]);
    }
}
