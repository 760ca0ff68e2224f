/*
 * Tells what a game has drawn anew, such as a digit or a spark, from aliasing. Both are a mismatch
 * that no vector removes. But aliasing belongs to scenery, which goes on around it and moves.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/flow_common.glsl"

/* Nothing crawls in a line of bold contrast whose next letters are at rest. */
const float LETTER_PX = 8.0, BOLD = 0.06, RESTING_PX = 0.14, REDRAWN_PX = 1.5;

/* A counter with no letters beside it is bold, slow and alone. One ring may meet a panel's edge. */
const vec2 RINGS_PX = vec2(9.0, 16.0);
const float LONE_CONTRAST = 0.7, LONE_SPEED_PX = 3.0;

/* In both, a pixel with this mismatch has been redrawn. */
const float REDRAWN_MISMATCH = 0.05;

/* So has any pixel that is off by this many times the contrast that passes through its place. */
const float SPARK_MISS = 4.0, FAINT_CONTRAST = 0.015;
const float ONE_SIDE = 0.75; /* what counts of a contrast that ends there */

/* The blends make use of a doubtful match, so a fifth of certainty must rule it out. */
const float REDRAWN_DOUBT = 32.0 * MAX_DOUBT;

struct Setting {
    float lettering; /* 1 beside something bold that is at rest */
    float lone;      /* 1 on or beside something bold and slow, with nothing like it around */
    float passing;   /* the contrast of the scenery around it: in full if on two opposite sides */
};

vec4 cell_at(vec2 pos)
{
    return textureLod(cells, pos / vec2(FLOW_CELL * textureSize(cells, 0)), 0.0);
}

/* 1 up to half the limit, and 0 from the limit on. */
float is_under(float value, float limit)
{
    return 1.0 - smoothstep(0.5 * limit, limit, value);
}

float is_lettering(vec4 cell)
{
    return cell.w > BOLD ? is_under(length(cell.xy), RESTING_PX) : 0.0;
}

/* The lower and the higher contrast of two opposite places. */
vec2 contrasts_across(vec2 middle, vec2 way)
{
    float a = cell_at(middle + way).w, b = cell_at(middle - way).w;
    return vec2(min(a, b), max(a, b));
}

/* The most of each over a ring. */
vec2 contrasts_around(vec2 middle, float radius)
{
    vec2 most = vec2(0.0);

    EACH_CORNER (i) {
        float angle = radians(45.0) * float(i);
        most = max(most, contrasts_across(middle, radius * vec2(cos(angle), sin(angle))));
    }
    return most;
}

/* contrast is the most of the cells nearby. */
Setting find_setting(vec2 middle, float speed, float contrast)
{
    vec2 ring = contrasts_around(middle, RINGS_PX.x);
    Setting s;

    s.lettering = max(is_lettering(cell_at(middle - vec2(LETTER_PX, 0.0))),
                      is_lettering(cell_at(middle + vec2(LETTER_PX, 0.0))));
    s.passing = max(ring.x, ONE_SIDE * ring.y);
    s.lone = 0.0;
    if (contrast > BOLD && speed < LONE_SPEED_PX) {
        float around = min(ring.y, contrasts_around(middle, RINGS_PX.y).y);
        s.lone = is_under(around, LONE_CONTRAST * contrast) * is_under(speed, LONE_SPEED_PX);
    }
    return s;
}

/* For a pixel's best vector. mismatch is relative to its contrast, and miss is in luma. */
float redrawn_doubt(Setting s, vec2 motion, float mismatch, float miss)
{
    float counter = max(s.lone, s.lettering * is_under(length(motion), REDRAWN_PX));
    float redrawn = max(counter * (1.0 - is_under(mismatch, REDRAWN_MISMATCH)),
                        1.0 - is_under(miss, SPARK_MISS * (s.passing + FAINT_CONTRAST)));

    return REDRAWN_DOUBT * redrawn * redrawn;
}
