/*
 * The samples that one group holds in shared memory.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/threads.glsl"
#include "dafupsample/samples.glsl"

/* How far a search looks past the four samples around a pixel. */
const int SEARCH_REACH = 7;

/* No pixel is in line with a sample if both ratios are even. One that is looks a sample further. */
const int UNEVEN = k_pixels_x % 2 + k_pixels_y % 2 + k_samples_x + k_samples_y - 2;

/*
 * A search reads its samples from the textures, since a small tile lets more groups run at once.
 * Derived keys cost too much for that, and get a margin here.
 */
const int MARGIN = in_lowdepth.present ? 0 : UNEVEN > 0 ? SEARCH_REACH + 1 : SEARCH_REACH;

/*
 * An odd stride spreads a column over the memory banks. From 5 to 11 modulo 16, so do the 5x2
 * samples under 8x2 pixels, which is worth up to 4 samples of padding.
 */
const int FULL_W = k_tile_w + 2 * MARGIN, ODD_W = FULL_W | 1;
const int STRIDE = ODD_W % 16 < 5 ? ODD_W / 16 * 16 + 5 : ODD_W;

/* After the samples, each thread has a mailbox of the same form. */
const int MAILBOXES = STRIDE * (k_tile_h + 2 * MARGIN);

/*
 * Before either is written, the blur keeps its columns here, with their apron. The runs of eight
 * rows spread over the banks at a stride of 2 modulo 4, and those of twelve at 3.
 */
const int APRON_W = k_tile_w + 2 * k_apron, APRON_STRIDE = APRON_W | (k_tile_h == 8 ? 2 : 3);
const int APRON_SIZE = APRON_STRIDE * k_tile_h;

const int TILE_SIZE = APRON_SIZE > MAILBOXES + THREADS ? APRON_SIZE : MAILBOXES + THREADS;

shared vec2 tile_key_red[TILE_SIZE];
shared vec2 tile_green_blue[HAS_COLOR ? TILE_SIZE : 1];
shared float tile_alpha[HAS_ALPHA ? TILE_SIZE : 1];

ivec2 tile_origin; /* in in_low, of the first sample inside the margin */

int tile_offset(ivec2 offset)
{
    return offset.y * STRIDE + offset.x;
}

int tile_index(ivec2 pos)
{
    return tile_offset(pos - tile_origin + MARGIN);
}

Sample read_tile(int i)
{
    vec2 key_red = tile_key_red[i];
    return Sample(key_red.x, used_channels(vec4(key_red.y, tile_green_blue[HAS_COLOR ? i : 0],
                                                tile_alpha[HAS_ALPHA ? i : 0])));
}

void write_tile(int i, Sample s)
{
    tile_key_red[i] = vec2(s.key, s.value.r);
    if (HAS_COLOR)
        tile_green_blue[i] = s.value.gb;
    if (HAS_ALPHA)
        tile_alpha[i] = s.value.a;
}

/* The i-th position in rows of that width. */
ivec2 unfold(uint i, int width)
{
    return ivec2(i % uint(width), i / uint(width));
}

/* Loads `size` samples from `first` on, leaving a gap after the first MARGIN on each axis. */
void load_samples(ivec2 first, ivec2 size, ivec2 gap)
{
    int count = size.x * size.y;

    [[unroll]] for (int base = 0; base < count; base += THREADS)
    {
        /* Spare threads load the last one again: a branch would make each fetch wait its turn. */
        ivec2 at = unfold(min(base + gl_LocalInvocationIndex, count - 1), size.x);
        ivec2 pos = first + at + mix(gap, ivec2(0), lessThan(at, ivec2(MARGIN)));

        write_tile(tile_index(pos), made_harmless(load_sample(pos)));
    }
}

void load_tile()
{
    load_samples(tile_origin, ivec2(k_tile_w, k_tile_h), ivec2(0));
}

/* The bands above and below, and then those to the left and right. */
void load_margin()
{
    load_samples(tile_origin - MARGIN, ivec2(FULL_W, 2 * MARGIN), ivec2(0, k_tile_h));
    load_samples(tile_origin - ivec2(MARGIN, 0), ivec2(2 * MARGIN, k_tile_h), ivec2(k_tile_w, 0));
}
