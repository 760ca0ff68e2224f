/*
 * Makes the frames at both ends of a shot anew, over what ahead_resolve.glsl has stored.
 *
 * They have half the near frames that others have, and make up for that with work. A larger
 * network, the refiner, sees a block's drafts too, and what the blocks on its four corners have
 * found. It gives each pixel a 3x3 kernel, a weight for each draft, and a say. The blocks
 * overlap here: their centres are the black squares of a chessboard, so each pixel is in two of
 * them, which may follow different surfaces. Only the GPU knows of cuts, so this pass is always
 * started.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_drafts.glsl"
#include "fsr2/layers.glsl"

const int NB_FIRST = 3, NB_LAST = 2; /* the frames that are refined */
const int WIRE_FRAMES = 4;           /* on each side */
const float MAX_SAY = 4.0;           /* stops */

/* A thread's place is the centre of its block, in pixels from the corner of its workgroup. */
const ivec2 LAST_PLACE = ivec2(gl_WorkGroupSize.xy) * ivec2(2, 1) - 1;

shared uvec2 findings[REFINE_WIDTH][gl_WorkGroupSize.y * gl_WorkGroupSize.x];
shared vec4 top_colors[2][gl_WorkGroupSize.y * gl_WorkGroupSize.x];
shared float top_says[2][gl_WorkGroupSize.y * gl_WorkGroupSize.x];

/* Threads on the rim lack neighbours, and what they make is not used. */
int thread_at(ivec2 place)
{
    place = clamp(place, ivec2(0), LAST_PLACE);
    return place.y * int(gl_WorkGroupSize.x) + place.x / 2;
}

#if HAVE_FLOAT16
#define UNPACK(pairs) real4(unpackFloat2x16((pairs).x), unpackFloat2x16((pairs).y))
#define PACK(halves)  uvec2(packFloat2x16((halves).xy), packFloat2x16((halves).zw))
#else
#define UNPACK unpack_half4
#define PACK   pack_half4
#endif

/* Sums go round a loop packed, or NVIDIA's compiler takes the pairs of halves apart. */
uvec2 add_block(uvec2 sum, int first, real4 inputs)
{
    uvec4 a = weights[first], b = weights[first + 1];
    real4 block[] = { UNPACK(a.xy), UNPACK(a.zw), UNPACK(b.xy), UNPACK(b.zw) };
    real4 halves = UNPACK(sum);

    ADD_BLOCK(halves, block, inputs);
    return PACK(halves);
}

/* As LAYER, but with a loop over the inputs, since this network unrolled takes too long to compile.
 * It reads the weights from next on, and moves that past them. The input is an expression of i. */
#define DENSE(outputs, nb_outputs, nb_inputs, input_i)                              \
    real4 outputs[nb_outputs];                                                      \
    {                                                                               \
        uvec2 sums[nb_outputs];                                                     \
        EACH(n, sums) sums[n] = weights[next++].xy;                                 \
        [[dont_unroll]] for (int i = 0; i < nb_inputs; i++, next += 2 * nb_outputs) \
        {                                                                           \
            real4 inputs = input_i;                                                 \
            EACH(n, sums) sums[n] = add_block(sums[n], next + 2 * n, inputs);       \
        }                                                                           \
        EACH(n, sums) outputs[n] = UNPACK(sums[n]);                                 \
    }

/* Input i of the layer that sees the blocks on the four corners. */
real4 finding(ivec2 place, int i)
{
    ivec2 corner = 2 * ivec2(i / REFINE_WIDTH % 2, i / REFINE_WIDTH / 2) - 1;
    uvec2 found = findings[i % REFINE_WIDTH][thread_at(place + corner)];

    return UNPACK(found);
}

/* For each pixel the weights of its eight neighbours and of the drafts; then the says. */
real4[REFINE_OUTPUTS] predict(ivec2 place, Drafts drafts)
{
    real4 features[REFINE_INPUTS];
    int next = 0;

    EACH(n, features) features[n] = real4(drafts.features[n]);
    DENSE(first, REFINE_WIDTH, REFINE_INPUTS, features[i]);
    RECTIFY(first);
    DENSE(second, REFINE_WIDTH, REFINE_WIDTH, first[i]);
    RECTIFY(second);
    EACH(n, second) second[n] += first[n];
    EACH(n, second) findings[n][gl_LocalInvocationIndex] = PACK(second[n]);
    barrier();

    DENSE(around, REFINE_WIDTH, 4 * REFINE_WIDTH, finding(place, i));
    RECTIFY(around);
    DENSE(third, REFINE_WIDTH, REFINE_WIDTH, second[i] + around[i]);
    RECTIFY(third);
    DENSE(fourth, REFINE_WIDTH, REFINE_WIDTH, third[i]);
    RECTIFY(fourth);
    DENSE(outputs, REFINE_OUTPUTS, REFINE_WIDTH, fourth[i]);
    return outputs;
}

void refine_tile(ivec2 origin)
{
    ivec2 thread = ivec2(gl_LocalInvocationID.xy);
    ivec2 place = ivec2(2 * thread.x + (thread.y + origin.x + origin.y) % 2, thread.y);
    ivec2 centre = origin + place - 1;
    vec2 uv = vec2(centre) * p_pixel;
    Track present = start_track(vec2(centre), WIRE_FRAMES);
    Drafts drafts = make_drafts(uv, present);
    real4 outputs[] = predict(place, drafts);
    vec4 says = exp2(clamp(vec4(outputs[REFINE_OUTPUTS - 1]), -MAX_SAY, MAX_SAY));
    mat4 colors;

    [[unroll]] for (int i = 0; i < 4; i++)
    {
        Filtered pixel = convolve(uv, i, mat2x4(vec4(outputs[3 * i]), vec4(outputs[3 * i + 1])));

        colors[i] = without_ring(pixel.color + drafts.changes[i] * vec4(outputs[3 * i + 2]),
                                 min(pixel.least, drafts.own[i]), max(pixel.most, drafts.own[i]));
    }
    [[unroll]] for (int i = 0; i < 2; i++)
    {
        top_colors[i][gl_LocalInvocationIndex] = colors[i];
        top_says[i][gl_LocalInvocationIndex] = says[i];
    }
    barrier();

    /* What stands still has settled by the end of a shot, and must not twitch now. */
    if (frame_value(p_now, FRAME_AGE) >= NB_FIRST && spread(present.motion) < AT_REST.y)
        return;

    /* A block stores its bottom row, which is the top row of the blocks on those corners. */
    [[unroll]] for (int i = 0; i < 2; i++)
    {
        ivec2 pixel = place + ivec2(i - 2, -1);
        int other = thread_at(place + ivec2(2 * i - 1, 1));
        float share = says[2 + i] / (says[2 + i] + top_says[1 - i][other]);
        vec4 color = top_colors[1 - i][other];

        if (all(lessThan(uvec2(pixel), uvec2(REFINE_TILE_W, REFINE_TILE_H))))
            store_pixel(origin + pixel, color + share * (colors[2 + i] - color));
    }
}

bool is_at_an_end()
{
    bool found = frame_value(p_now, FRAME_AGE) < NB_FIRST;

    for (int n = 1; n <= min(NB_LAST, p_delay); n++)
        found = found || p_now + n >= p_nb_frames || frame_value(p_now + n, FRAME_AGE) == 0.0;
    return found;
}

void main()
{
    const ivec2 TILE = ivec2(REFINE_TILE_W, REFINE_TILE_H);
    ivec2 tiles = (out_image_size + TILE - 1) / TILE;

    if (!is_at_an_end())
        return;

    load_window();
    for (int n = int(gl_WorkGroupID.x); n < tiles.x * tiles.y; n += int(gl_NumWorkGroups.x))
        refine_tile(TILE * ivec2(n % tiles.x, n / tiles.x));
}
