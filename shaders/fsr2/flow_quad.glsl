/*
 * A thread's quad of 2x2 pixels, which share a texel of flow: what flow_blend.glsl and
 * flow_gather.glsl both do with it.
 *
 * The upscaler errs in another way each time that an edge falls differently on the pixels, so the
 * mean of its pictures along the flow is nearer the truth than any one. Only a correction is added,
 * which the contrast of this frame limits: flat colour stays as it is, and nothing that has gone
 * can linger on it. All pictures are working colour, each with its own gain.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#define STORES_NAN false

#include "common/store.glsl"
#include "fsr2/flow_common.glsl"

const float SURELY_NOISY = 0.8; /* the verdict on the footage seldom reaches 1 */
const float REST_DOUBT = 4.0;  /* how soon a change in the picture ends the reuse of a correction */
const float MAX_RESCALE = 1e6; /* keeps the square of a difference finite */

/* A quad at rest keeps its correction for so many frames, and then loses it evenly over so many.
 * Kept for ever, it would set a farm's chunk that begins in a pause apart from one long run. */
const float HOLD_FRAMES = 48.0, FADE_FRAMES = 64.0;

/* The limits of a correction: in standard deviations, and on the way to black. */
const float MAX_CHANGE = 2.0, MAX_DARKENING = 0.5;

/* Colours, pixel by pixel. */
#define Quad mat4x3

const Quad ZEROS = Quad(0.0);
const vec4 QUARTERS = vec4(0.25);

ivec2 quad;
vec2 centre, texel; /* in texture coordinates */
Quad own;
vec4 alpha, back; /* back is the flow */
float white;
float nb_still; /* frames that the quad has not moved in, up to the end of the fade */

ivec2 pixel_of_quad(int i)
{
    return 2 * quad + ivec2(i % 2, i / 2);
}

mat4 fetch_quad(sampler2D tex)
{
    mat4 q;

    EACH_CORNER (i)
        q[i] = texelFetch(tex, min(pixel_of_quad(i), out_image_size - 1), 0);
    return q;
}

/* Returns whether the thread has a quad. */
bool load_quad()
{
    quad = ivec2(gl_GlobalInvocationID.xy);
    texel = 1.0 / vec2(out_image_size);
    centre = vec2(2 * quad + 1) * texel;
    white = steady_white(notes[METER_WHITE]);
    if (any(greaterThanEqual(2 * quad, out_image_size)))
        return false;

    mat4 q = fetch_quad(picture);
    own = Quad(q);
    alpha = transpose(q)[3];
    back = texelFetch(flow_0, quad, 0);
    nb_still = back.xy == vec2(0.0) && back.z < MAX_DOUBT
                   ? min(imageLoad(stillness, quad).r + 1.0, HOLD_FRAMES + FADE_FRAMES)
                   : 0.0;
    imageStore(stillness, quad, vec4(nb_still));
    return true;
}

/* Alpha is not corrected, and colour has to keep its ratio to it. */
bool is_opaque(vec4 alphas)
{
    return out_image.alpha == ALPHA_NONE || alphas == vec4(1.0);
}

float energy(vec3 v)
{
    return dot(v, v) / 3.0;
}

float energy(Quad q)
{
    float sum = 0.0;

    [[unroll]] for (int i = 0; i < 12; i++) sum += q[i / 3][i % 3] * q[i / 3][i % 3];
    return sum / 12.0;
}

vec2 footage()
{
    return vec2(notes[FLOW_NOTES_FOOTAGE + FOOTAGE_ALIASED],
                notes[FLOW_NOTES_FOOTAGE + FOOTAGE_LOSSY]);
}

/* 0 for clean anti-aliased footage, and 1 for aliased or lossy footage. */
float noisiness()
{
    return min(max(footage().x, footage().y) / SURELY_NOISY, 1.0);
}

/* From the working colour of the frame that many later to that of this one. */
float rescale(int time)
{
    return min(notes[METER_GAIN] / gains[(p_slot + time) & (FLOW_SLOTS - 1)], MAX_RESCALE);
}

/* The variance of the luma around the quad. */
float surroundings()
{
    return back.w * back.w * white * white;
}

/* 1 if nothing has moved or changed since the last frame. Such a surface shows nothing new, and
 * keeps the correction that it had. That makes a repeated frame repeat, and lets a fade through. */
float restfulness(float variance)
{
    if (nb_still == 0.0)
        return 0.0;
    float change = energy(Quad(fetch_quad(picture_0)) * rescale(-1) - own);
    return max(1.0 - REST_DOUBT * change / variance, 0.0);
}

/* From the last frame's correction of a quad at rest to this frame's. */
float carry_over()
{
    float left = HOLD_FRAMES + FADE_FRAMES - nb_still;
    return rescale(-1) * (left < FADE_FRAMES ? left / (left + 1.0) : 1.0);
}

/* A correction, within the limits for a quad of that variance. */
Quad limited(Quad change, float variance)
{
    float limit = min(MAX_CHANGE * sqrt(variance + surroundings()), HALF_MAX);

    EACH_CORNER (i)
        change[i] = clamp(change[i], -min(MAX_DARKENING * abs(own[i]), limit), vec3(limit));
    return change;
}

void store_quad(Quad q)
{
    EACH_CORNER (i) {
        vec4 c = vec4(q[i], alpha[i]);

        if (k_working)
            store_data(pixel_of_quad(i), c);
        else
            store_color(pixel_of_quad(i), without_gain(signed_square(c), notes[METER_GAIN]));
    }
}
