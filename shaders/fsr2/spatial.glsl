/*
 * Interpolates the smooth parts of a render without jitter, over the network's picture.
 *
 * The network wins on edges and texture. Where a picture has nothing near the Nyquist limit, a
 * plain kernel in linear light is more exact, and cannot ring. out_image holds working colour.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "common/store.glsl"
#include "common/threads.glsl"
#include "fsr2/repair.glsl"
#include "fsr2/working.glsl"

/* The most energy that fourth differences may have, over that of second differences. A wave five
 * pixels long comes to 1.9, an anti-aliased edge to 4 or more, and noise to 12. */
const float SMOOTH = 2.0;

const int RADIUS = 3;
const int PITCH = k_span + 2 * RADIUS;
const float PI = 3.14159265;

shared vec4 samples[PITCH * PITCH];   /* linear light, in which white is near 1 */
shared bool is_smooth[PITCH * PITCH]; /* the 6x6 samples from that one on */

struct Kernel {
    float tap[2 * RADIUS];
};

Kernel lanczos(float f)
{
    Kernel k;
    float sum = 0.0;

    /* sin(PI x) is the same at each tap but for its sign, and cancels in the sum. */
    f = clamp(f, 1e-6, 1.0 - 1e-6);
    [[unroll]] for (int i = 0; i < 2 * RADIUS; i++)
    {
        float x = f - float(i - RADIUS + 1), angle = PI / float(RADIUS) * x;
        float window = abs(x) < 0.25 ? 1.0 - angle * angle / 6.0 : sin(angle) / angle;
        sum += k.tap[i] = (i % 2 == 0 ? window : -window) / x;
    }
    [[unroll]] for (int i = 0; i < 2 * RADIUS; i++) k.tap[i] /= sum;
    return k;
}

/* The energies of second and fourth differences in the 6x6 samples from first on, on one axis. */
vec2 energies(int first, int along, int across)
{
    vec2 sum = vec2(0.0);

    for (int line = 0; line < 2 * RADIUS; line++) {
        vec4 bend[4];

        [[unroll]] for (int i = 0; i < 4; i++)
        {
            int index = first + line * across + (i + 1) * along;
            bend[i] = samples[index - along] - 2.0 * samples[index] + samples[index + along];
        }
        [[unroll]] for (int i = 1; i < 3; i++)
        {
            vec4 fourth = bend[i - 1] - 2.0 * bend[i] + bend[i + 1];
            sum += vec2(dot(bend[i], bend[i]), dot(fourth, fourth));
        }
    }
    return sum;
}

vec4 interpolate(int first, Kernel kx, Kernel ky)
{
    vec4 c = vec4(0.0);

    [[unroll]] for (int y = 0; y < 2 * RADIUS; y++)
    {
        vec4 row = vec4(0.0);
        [[unroll]] for (int x = 0; x < 2 * RADIUS; x++) row +=
            kx.tap[x] * samples[first + y * PITCH + x];
        c += ky.tap[y] * row;
    }
    return vec4(c.rgb, in_color.alpha == ALPHA_NONE ? 1.0 : c.a);
}

vec4 load_sample(ivec2 pos)
{
    vec4 working = to_working(repaired_color(load_texels(in_color, pos), pos), meter[METER_GAIN]);
    return signed_square(vec4(working.rgb / WORKING_WHITE, working.a));
}

/* The position of one of the samples of a rectangle, taken row by row. */
ivec2 nth_sample(int n, int width)
{
    int y = int((float(n) + 0.5) / float(width));
    return ivec2(n - y * width, y);
}

void main()
{
    const int NB_THREADS = int(gl_WorkGroupSize.x * gl_WorkGroupSize.y);
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * SPATIAL_TILE;
    vec2 stride = vec2(in_color_size) / vec2(out_image_size);
    vec2 start = (vec2(corner) + 0.5) * stride - 0.5;
    ivec2 origin = ivec2(floor(start)) - (RADIUS - 1);
    ivec2 size = min(ivec2(float(SPATIAL_TILE - 1) * stride) + 2 * RADIUS + 1, PITCH);

    for (int n = int(gl_LocalInvocationIndex); n < size.x * size.y; n += NB_THREADS) {
        ivec2 at = nth_sample(n, size.x), pos = origin + at;
        ivec2 edge = clamp(pos, ivec2(0), in_color_size - 1);

        /* Beyond its edge, the picture keeps its slope. */
        samples[at.y * PITCH + at.x] =
            pos == edge ? load_sample(pos) : 2.0 * load_sample(edge) - load_sample(2 * edge - pos);
    }
    barrier();

    size -= 2 * RADIUS - 1;
    for (int n = int(gl_LocalInvocationIndex); n < size.x * size.y; n += NB_THREADS) {
        ivec2 at = nth_sample(n, size.x);
        int first = at.y * PITCH + at.x;
        vec2 energy = energies(first, 1, PITCH) + energies(first, PITCH, 1);

        is_smooth[first] = energy.y < SMOOTH * energy.x;
    }
    barrier();

    ivec2 offset = place_in_blocks(gl_LocalInvocationIndex, SPATIAL_TILE);
    start = min(fract(start), 0.9999);
    Kernel lanczos_x = lanczos(fract(start.x + float(offset.x) * stride.x));

    for (; offset.y < SPATIAL_TILE; offset.y += int(gl_WorkGroupSize.y)) {
        vec2 at = start + vec2(offset) * stride;
        int first = int(at.y) * PITCH + int(at.x);

        if (is_smooth[first]) {
            vec4 root = signed_root(interpolate(first, lanczos_x, lanczos(fract(at.y))));
            store_data(corner + offset, vec4(root.rgb * WORKING_WHITE, root.a));
        }
    }
}
