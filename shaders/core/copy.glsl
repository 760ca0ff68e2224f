/*
 * Copies in_color to out_image, repeating pixels where the sizes differ.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/store.glsl"
#include "core/params.h"

void main()
{
    vec4 texels[COPY_ROWS];

    /* All loads are under way before the first store waits for one. */
    [[unroll]] for (int i = 0; i < COPY_ROWS; i++)
    {
        ivec2 pos = pixel_of_thread(i, COPY_ROWS);
        if (k_resize)
            pos = (2 * pos + 1) * in_color_size / (2 * out_image_size);
        texels[i] = load_texels(in_color, pos);
    }
    [[unroll]] for (int i = 0; i < COPY_ROWS; i++)
    {
        ivec2 pos = pixel_of_thread(i, COPY_ROWS);
        if (k_resize)
            store_color(pos, to_linear(in_color, to_encoded(in_color, texels[i])));
        else
            keep_texels(in_color, pos, texels[i]);
    }
}
