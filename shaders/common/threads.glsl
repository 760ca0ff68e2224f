/*
 * Which pixel a thread takes.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

/*
 * The nth pixel of an area whose width is a multiple of 8. GPUs keep images in small blocks, so
 * loads and stores are fastest if 32 threads that run together take 8x4 pixels.
 */
ivec2 place_in_blocks(uint n, uint width)
{
    uint block = n / 32u, across = width / 8u;
    return ivec2(block % across * 8u + n % 8u, block / across * 4u + n / 8u % 4u);
}
