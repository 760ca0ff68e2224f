/*
 * Marks what the judge would take for aliasing in a frame, a cell of samples a thread. For this
 * pass that frame is the present.
 *
 *   marks  how surely a cell has a spark, from 0 to 1; and STEP_ZERO plus its step of light
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_sparks.glsl"
#include "fsr2/ahead_steps.glsl"

void main()
{
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy), corner = MARK_CELL * cell - SLOT_BORDER;

    load_window();

    Glance glances[MARK_CELL * MARK_CELL];
    EACH(i, glances) glances[i] = glance(corner + ivec2(i % MARK_CELL, i / MARK_CELL));

    float stops = find_step(glances);
    if (any(greaterThan(vec2(corner), window[p_now].last + SLOT_BORDER)))
        return;

    /* With witnesses on one side only, a lasting change of light would pass for sparks. */
    float spark = find_spark(glances) * (nb_past > 0 && nb_future > 0 ? 1.0 : steadiness(stops));
    imageStore(marks, slot_corner(p_now) / MARK_CELL + cell,
               vec4(spark, STEP_ZERO + stops, 0.0, 0.0));
}
