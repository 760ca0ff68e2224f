/*
 * The pixels under a chroma sample. It has the area of extent pixels, around a site
 * (layout.h), so it touches at most extent + 1 of them each way: its taps.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

/* Where the area of the first sample begins, in pixels. */
vec2 chroma_start(ivec2 extent, vec2 site)
{
    return site + 0.5 - 0.5 * vec2(extent);
}

/* The pixel of a tap of the first sample. */
ivec2 chroma_tap(ivec2 extent, vec2 site, int tap)
{
    return ivec2(floor(chroma_start(extent, site))) +
           ivec2(tap % (extent.x + 1), tap / (extent.x + 1));
}

/* A tap's share of the area, which may be 0. */
float chroma_tap_weight(ivec2 extent, vec2 site, int tap)
{
    vec2 start = chroma_start(extent, site), corner = vec2(chroma_tap(extent, site, tap));
    vec2 overlap = min(corner + 1.0, start + vec2(extent)) - max(corner, start);
    return overlap.x * overlap.y / float(extent.x * extent.y);
}
