/*
 * Makes the frames at both ends of a shot anew, over what ahead_resolve.glsl has stored.
 *
 * They have half the near frames that others have, and make up for that with work. A larger
 * network, the refiner, sees a block's drafts too, and what the blocks on its four corners have
 * found. It gives each pixel a 3x3 kernel, a weight for each draft, and a say. The blocks
 * overlap here, so each pixel is in two of them, which may follow different surfaces. Only the GPU
 * knows of cuts, so this pass is always started.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_drafts.glsl"
#include "fsr2/ahead_refiner.glsl"

const int NB_FIRST = 3, NB_LAST = 2; /* the frames that are refined */
const int WIRE_FRAMES = 4;           /* on each side */
const float MAX_SAY = 4.0;           /* stops */

const int SAYS = 3 * 4; /* among the outputs, after those of each pixel */
const ivec2 TILE = ivec2(REFINE_TILE_W, REFINE_TILE_H);

/* A block stores its bottom row, which is the top row of the blocks on those corners. */
void store_block(ivec2 origin, mat4 colors, vec4 says, bool is_wanted)
{
    [[unroll]] for (int i = 0; i < 2; i++) board[slot_of(own_place, i)] =
        floatBitsToUint(colors[i]);
    board[slot_of(own_place, 2)] = floatBitsToUint(says);
    barrier();

    [[unroll]] for (int i = 0; i < 2; i++)
    {
        ivec2 pixel = own_place + ivec2(i - 2, -1);
        ivec2 other = own_place + ivec2(2 * i - 1, 1);
        float share =
            says[2 + i] / (says[2 + i] + uintBitsToFloat(board[slot_of(other, 2)][1 - i]));
        vec4 color = uintBitsToFloat(board[slot_of(other, 1 - i)]);

        if (is_wanted && all(lessThan(uvec2(pixel), uvec2(TILE))))
            store_pixel(origin + pixel, color + share * (colors[2 + i] - color));
    }
    barrier();
}

void refine_tile(ivec2 origin)
{
    take_place(origin);

    vec2 centre = vec2(origin + own_place - 1), uv = centre * p_pixel;
    Track present = start_track(centre, WIRE_FRAMES);
    /* What stands still has settled by the end of a shot, and must not twitch now. */
    bool is_wanted =
        frame_value(p_now, FRAME_AGE) < NB_FIRST || spread(present.motion) >= AT_REST.y;
    /* The refiner would take a spark for aliasing. */
    is_wanted = is_wanted && marks_at(window[p_now], present.at).spark < 0.5;
    Drafts drafts = make_drafts(uv, present);
    real4 outputs[] = predict(drafts.features);
    mat4 own = splat(window[p_now], present.at).color, colors;

    EACH(i, colors)
    {
        Filtered pixel = convolve(uv, i, mat2x4(vec4(outputs[3 * i]), vec4(outputs[3 * i + 1])));

        pixel.color += drafted(drafts, uv, i, vec4(outputs[3 * i + 2]));
        colors[i] = without_ring(pixel.color, min(pixel.least, own[i]), max(pixel.most, own[i]));
    }
    store_block(origin, colors, exp2(clamp(vec4(outputs[SAYS]), -MAX_SAY, MAX_SAY)), is_wanted);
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
    int across = (out_image_size.x + TILE.x - 1) / TILE.x;
    int first = p_tiles.x + int(gl_WorkGroupID.x);

    /* Lavapipe 26.1 crashes in the loop if it has no turn to make. */
    if (first >= p_tiles.y || !is_at_an_end())
        return;

    load_window();
    for (int n = first; n < p_tiles.y; n += int(gl_NumWorkGroups.x))
        refine_tile(TILE * ivec2(n % across, n / across));
}
