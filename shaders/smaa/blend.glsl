/*
 * Weighs the edges of a tile, and blends the pixels that get a weight over the
 * copy of in_color in out_image. With k_weights_only it writes every pixel's
 * weights (up, down, left, right) there instead.
 *
 * Few pixels have an edge, and fewer get a weight. Each step therefore lists the
 * work of the next in shared memory, which keeps all threads busy. The order of a
 * list varies from run to run, but no result depends on it.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "smaa/chroma.glsl"
#include "smaa/diagonals.glsl"
#include "smaa/lines.glsl"
#include "smaa/list.glsl"

/*
 * Brings the tile's colours into the cache while its edges are listed. A sector of 32 bytes
 * holds 4x2 pixels of rgba. Only its use keeps a load alive, so the result is returned.
 */
uint touch_colors(ivec2 origin, int thread)
{
    float sum = 0.0;

    [[unroll]] for (int y = 0; y < WORD; y += 8)
    {
        sum += load_texels(in_color, origin + ivec2(thread % 8 * 4, y + thread / 8 * 2)).x;
    }
    return floatBitsToUint(sum);
}

/* A row's second word of lines is for upright ones, and of diagonals for direction 1. */
void list_edges(ivec2 origin, int row)
{
    Surroundings near = load_surroundings(origin + ivec2(0, row));
    uvec2 diagonals = uvec2(on_diagonal(0, near), on_diagonal(1, near));
    /* A diagonal speaks for both edges of its pixel. */
    uvec2 lines = edges_near(near, ivec2(0)) & ~(diagonals.x | diagonals.y);
    lines &= ~uvec2(on_straight_line(ROWS, near), on_straight_line(COLUMNS, near));

    /* Top edges right of the tile and left edges below it touch none of its pixels. */
    const uint inside = (1u << BLEND_TILE) - 1u;
    list_row(row, uvec2[](lines & uvec2(inside, row < BLEND_TILE ? ~0u : 0u), diagonals & inside));
}

void weigh_line(Item item)
{
    int axis = item.slot & 1;
    ivec2 p = ivec2(item.bit, item.row), along = on_axis(axis, p);

    share_weights(place_of(p), axis, line_weights(axis, along.y, along.x));
}

/* Each thread takes a run of lines, so that it searches the list only once. */
void weigh_lines(int thread, bool all_threads)
{
    uint count = list_length(LINES);
    int run = int(all_threads ? (count + BLEND_THREADS - 1) / BLEND_THREADS
                              : (count + LINE_THREADS - 1) / LINE_THREADS);
    int nb_items = min(list_length(LINES) - thread * run, run);

    if (nb_items <= 0)
        return;
    for (Item item = list_item(LINES, thread * run);; item = list_next(item)) {
        weigh_line(item);
        if (--nb_items == 0)
            break;
    }
}

/* An edge on diagonals of both directions gets their sum, from the item of direction 0. */
void weigh_diagonal(ivec2 origin, Item item)
{
    int place = place_of(ivec2(item.bit, item.row));
    int own = item.slot & 1, both = int(LIST_WORD(item.slot ^ 1) >> item.bit & 1u);
    uvec2 sum = uvec2(0u);

    for (int direction = own + (own & both); direction <= (own | both); direction++)
        sum += diagonal_weights(direction, origin + position_of(place));
    share_weights(place, ROWS, min(sum, 255u));
}

void blend_pixel(ivec2 tile, int place)
{
    vec4 weights = weights_at(place);
    ivec2 pos = tile_origin(tile) + position_of(place), step = mix_axis(weights);
    vec4 c = mix_neighbours(weights, load_mixable(in_color, pos - step),
                            load_mixable(in_color, pos), load_mixable(in_color, pos + step));

    store_blended(tile, place, encode_mixed(c));
}

void main()
{
    /* The edges pass went from the top down, so the last rows are the ones still in the cache. */
    ivec2 tile = ivec2(gl_WorkGroupID.x, gl_NumWorkGroups.y - 1u - gl_WorkGroupID.y);
    ivec2 origin = tile_origin(tile);
    int thread = int(gl_LocalInvocationIndex);

    if (thread < NB_COUNTERS)
        memory[COUNTERS_AT + thread] = 0u;
    barrier();

    if (thread < 2 * WORD) {
        make_track(thread, thread >> 5, on_axis(thread >> 5, origin) + ivec2(0, thread & WORD - 1));
    } else if (thread < 3 * WORD) {
        list_edges(origin, thread & WORD - 1);
    } else if (thread < 4 * WORD) {
        clear_weights(thread & WORD - 1);
    } else {
        fill_spare_row(thread & WORD - 1,
                       k_weights_only ? 0u : touch_colors(origin, thread & WORD - 1));
    }
    barrier();

    /* Diagonals are slow, so they start with the threads that have no lines. */
    int nb_diagonals = k_diagonal_reach > 0 ? list_length(DIAGONALS) : 0;
    for (int i = BLEND_THREADS - 1 - thread; i < nb_diagonals; i += BLEND_THREADS)
        weigh_diagonal(origin, list_item(DIAGONALS, i));
    weigh_lines(thread, nb_diagonals == 0);
    barrier();

    if (!k_weights_only) {
        list_pixels(thread);
        barrier();
    }

    /* With so many pixels, half of a tile, going through all of them loses little. */
    bool listed = !k_weights_only && NB_WEIGHTED <= MAX_LISTED;
    int nb_pixels = listed ? int(NB_WEIGHTED) : BLEND_TILE * WORD;
    for (int i = thread; i < nb_pixels; i += BLEND_THREADS) {
        int place = listed ? int(LISTED_PIXEL(i)) : i;

        if (k_weights_only && is_inside(place))
            store_texels(origin + position_of(place), weights_at(place) / 255.0);
        else if (listed || is_inside(place) && WEIGHTS(place) != 0u)
            blend_pixel(tile, place);
    }
    if (out_image.own_chroma)
        store_tile_chroma(tile, thread);
}
