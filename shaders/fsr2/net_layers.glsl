/*
 * The layers of the network, for GPUs that have no matrix units.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/net_tile.glsl"

/* One bank of hidden features. Reads past the edge of the tile spoil only its margin. */
Features convolve(int bank)
{
    Features sum = zeros();

    /* The first half of each tap's features, and then the second half of the centre's. */
    FOR_STEPS (part, 10, 5) {
        int tap = tap_of(min(part, 8)), second = int(part == 9);
        real4 seen[PIXELS][2];

        EACH_PIXEL (n) {
            int slot = slot_of(own_pixel(n, NET_TILE_W)) + slot_of(tap_offset(tap)) + second;
            uvec4 bits = tile[min(uint(slot), NET_TILE_SLOTS - 1u)];

            seen[n] = real4[](to_real4(bits.xy), to_real4(bits.zw));
        }
        [[unroll]] for (int i = 0; i < 8; i++)
            ADD_ROW(sum, kernel_row(bank, tap) + 8 * second + i, seen[n][i / 4][i % 4]);
    }
    EACH_PIXEL (n)
        EACH_QUAD (q)
            sum.at[n][q] = max(sum.at[n][q], real4(0.0));
    return sum;
}

void add_mix(inout Features sum, Features inputs, int bank)
{
    /* The inputs move up, since an array with a variable index does not stay in registers. */
    FOR_STEPS (i, NET_WIDTH / 4, 4) {
        [[unroll]] for (int c = 0; c < 4; c++)
            ADD_ROW(sum, mix_row(bank) + 4 * i + c, inputs.at[n][0][c]);
        EACH_PIXEL (n)
            EACH_QUAD (q)
                inputs.at[n][q] = inputs.at[n][min(q + 1, NET_WIDTH / 4 - 1)];
    }
}

/* Turns the signal in the tile into detail, and says where that of the core starts. */
ivec2 find_detail()
{
    Features features = first_layer(), detail = zeros();

    for (int block = 0; block < p_blocks; block++) {
        share(features);
        [[dont_unroll]] for (int bank = block * k_banks; bank < (block + 1) * k_banks; bank++)
            add_mix(features, convolve(bank), bank);
    }
    add_mix(detail, features, p_blocks * k_banks);
    share(detail);
    return ivec2(p_blocks);
}
