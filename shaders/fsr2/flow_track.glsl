/*
 * Follows a quad along the flow, into each of its frame's neighbours.
 *
 * Aliasing displaces an edge a little in every frame, and flow follows the displaced edge. Lined
 * up that way, the neighbours would all repeat this frame's error. But things move smoothly, so a
 * parabola through the quad's places is nearer the truth than they are, its own included.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/flow_quad.glsl"

const float MISS_DOUBT = 1.0; /* for each square pixel by which the way back misses the quad */
const float FIT_DOUBT = 2.0;  /* halves the weight of a place in the parabola */
const float STIFFNESS = 2.0;  /* against bending, which few places tell poorly */

/* How far places scatter in clean anti-aliased footage, and in aliased or lossy footage. If they
 * scatter more, the motion itself is uneven, as when the game stutters. */
const vec2 WOBBLE_PX = vec2(0.12, 0.4);

struct Place {
    vec2 motion; /* as the flow has it */
    vec2 shift;  /* from there to the parabola */
    float doubt;
};

#define EACH_NEIGHBOUR(i) [[unroll]] for (int i = 0; i < FLOW_NEIGHBOURS; i++)

/* Runs a statement on the texture that neighbour i has under that name. */
#define WITH_TEXTURE(name, i, statement) \
    switch (i) {                         \
    case 0:                              \
        statement(name##_0);             \
        break;                           \
    case 1:                              \
        statement(name##_1);             \
        break;                           \
    case 2:                              \
        statement(name##_2);             \
        break;                           \
    case 3:                              \
        statement(name##_3);             \
        break;                           \
    case 4:                              \
        statement(name##_4);             \
        break;                           \
    default:                             \
        statement(name##_5);             \
    }

Place places[FLOW_NEIGHBOURS];

int time_of(int i)
{
    return FLOW_NEIGHBOUR_TIME(i);
}

vec3 flow_at(int i, vec2 pos)
{
    vec3 found;

#define FETCH_FLOW(tex) found = textureLod(tex, pos / vec2(textureSize(flow_0, 0)), 0.0).xyz
    WITH_TEXTURE(flow, i, FETCH_FLOW);
    return found;
}

/* Flow only points back, so the way forwards is to the pixel whose flow ends here. */
vec3 step_forwards(int i, vec2 pos, vec2 last_step)
{
    vec3 guess = flow_at(i, pos + last_step), found = flow_at(i, pos - guess.xy);
    vec2 miss = found.xy - guess.xy;

    return vec3(-found.xy, found.z + MISS_DOUBT * dot(miss, miss));
}

/* Fill in motion and doubt. */
void follow()
{
    vec2 start = vec2(quad) + 0.5;
    vec3 sum = vec3(0.0), step = back.xyz;

    EACH_NEIGHBOUR (i) {
        if (time_of(i) == 1) {
            sum = vec3(0.0);
            step = -back.xyz;
        }
        if (sum.z >= MAX_DOUBT || time_of(i) > p_nb_future)
            step = vec3(0.0, 0.0, MAX_DOUBT);
        else if (time_of(i) > 0)
            step = step_forwards(i, start + sum.xy, step.xy);
        else if (time_of(i) < -1)
            step = flow_at(i, start + sum.xy);
        sum += step;
        places[i] = Place(sum.xy, vec2(0.0), sum.z);
    }
}

vec3 powers_of_time(int i)
{
    return vec3(1.0, time_of(i), time_of(i) * time_of(i));
}

float fit_weight(Place p)
{
    return p.doubt < MAX_DOUBT ? 1.0 / (1.0 + p.doubt * p.doubt / (FIT_DOUBT * FIT_DOUBT)) : 0.0;
}

/* Fill in the shifts, and return how far the parabola is believed. */
float straighten()
{
    mat3 normal = mat3(1.0, 0.0, 0.0, 0.0, 1e-5, 0.0, 0.0, 0.0, STIFFNESS);
    mat2x3 moments = mat2x3(0.0);

    EACH_NEIGHBOUR (i) {
        vec3 weighted = fit_weight(places[i]) * powers_of_time(i);

        normal += outerProduct(weighted, powers_of_time(i));
        moments += outerProduct(weighted, places[i].motion);
    }

    mat2x3 parabola = inverse(normal) * moments;
    vec2 own_miss = vec2(parabola[0].x, parabola[1].x);
    float squares = dot(own_miss, own_miss), wobble = mix(WOBBLE_PX.x, WOBBLE_PX.y, noisiness());

    EACH_NEIGHBOUR (i) {
        vec2 miss = powers_of_time(i) * parabola - places[i].motion;

        squares += fit_weight(places[i]) * dot(miss, miss);
        places[i].shift = miss - own_miss;
    }

    float excess = squares / (normal[0].x * wobble * wobble);
    float belief = 1.0 / (1.0 + excess * excess);

    EACH_NEIGHBOUR (i)
        places[i].shift *= belief;
    return belief;
}
