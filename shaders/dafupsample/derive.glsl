/*
 * Makes the depth of the samples, at the size of in_low, from in_depth. The blur reads each sample
 * several times, which is too often to derive it on the way.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "dafupsample/samples.glsl"

void main()
{
    float nearness[DERIVE_ROWS];

    [[unroll]] for (int i = 0; i < DERIVE_ROWS; i++)
    {
        nearness[i] = derive_nearness(pixel_of_thread(i, DERIVE_ROWS));
    }
    [[unroll]] for (int i = 0; i < DERIVE_ROWS; i++)
    {
        store_data(pixel_of_thread(i, DERIVE_ROWS), vec4(1.0 / nearness[i]));
    }
}
