/*
 * Follows a block of 2x2 output pixels through the frames of the window.
 *
 * A frame's vectors lead to the frame before it. A step into the future therefore guesses that the
 * speed holds, and takes the vector that it finds there, which leads back to where it came from.
 * Where a frame's samples miss the surface, or something hides it, the block coasts.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/ahead_common.glsl"

/* In octaves of depth: samples within the first are equally good, and beyond the second they are
 * another surface. */
const float SAME_DEPTH = 0.06, LOST_DEPTH = 0.2;
const float DISTANCE_COST = 0.01; /* only decides between equal depths */

/* A wire that this frame's samples miss is sought in wire_frames on each side, and followed if it
 * has moved less than this many render pixels against what is behind it. */
const float MAX_WIRE_SLIP = 1.5;

/* The far future serves the first frames of a shot. Beside this much past it adds only time. */
const int ENOUGH_PAST = AHEAD_MIN_PAST, ENOUGH_FUTURE = 11;

const float STILL_PX = 0.05;
const vec2 AT_REST = vec2(0.002, 0.02); /* output pixels a frame: from surely to surely not */
const float MAX_SCALE_STOPS = 24.0;

struct Frame {
    vec2 stride, shift; /* from output pixels to samples, which are at whole numbers */
    vec2 origin, last;  /* the uv of the first sample, and the number of the last */
    vec2 ratio;
    float scale;    /* from its working colour to that of the present, fades included */
    float likeness; /* its size_likeness() to the present */
};

shared Frame window[AHEAD_MAX_SLOTS]; /* from the oldest on; the present is at p_now */
shared int before_cut;
int nb_past, nb_future; /* the frames of the same shot that are used */

struct Track {
    vec2 pos, motion; /* output pixels */
    float depth;      /* octaves */
    vec2 at;          /* among the samples */
    float level;      /* log2 */
    vec4 geometry;    /* features: how far the samples here are off in depth, and in motion */
};

float frame_value(int index, int field)
{
    return frames[(p_oldest_slot + index) % p_nb_slots * FRAME_FLOATS + field];
}

vec2 frame_pair(int index, int field)
{
    return vec2(frame_value(index, field), frame_value(index, field + 1));
}

ivec2 slot_corner(int index)
{
    int slot = (p_oldest_slot + index) % p_nb_slots;
    return ivec2(slot % p_columns, slot / p_columns) * p_slot_size;
}

void load_window()
{
    int index = int(gl_LocalInvocationIndex);

    if (index == 0)
        before_cut = p_nb_frames - 1 - p_now;
    barrier();

    if (index < p_nb_frames) {
        vec2 size = frame_pair(index, FRAME_SIZE);
        ivec2 origin = slot_corner(index) + SLOT_BORDER;
        float stops = frame_value(index, FRAME_STOPS) - frame_value(p_now, FRAME_STOPS);

        window[index] = Frame(size / p_size, frame_pair(index, FRAME_JITTER) - 0.5,
                              (vec2(origin) + 0.5) * p_texel, size - 1.0, p_size / size,
                              exp2(clamp(stops, -MAX_SCALE_STOPS, MAX_SCALE_STOPS)),
                              size_likeness(size, frame_pair(p_now, FRAME_SIZE)));
        if (index > p_now && frame_value(index, FRAME_AGE) == 0.0)
            atomicMin(before_cut, index - 1 - p_now);
    }
    nb_past = min(p_now, int(frame_value(p_now, FRAME_AGE)));
    barrier();
    nb_future = nb_past < ENOUGH_PAST ? before_cut : min(before_cut, ENOUGH_FUTURE);
}

vec2 among_samples(Frame frame, vec2 pos)
{
    return pos * frame.stride + frame.shift;
}

vec2 within(Frame frame, vec2 at)
{
    return clamp(at, vec2(-0.5), frame.last + 0.5);
}

vec2 nearest(Frame frame, vec2 at)
{
    return clamp(roundEven(at), vec2(0.0), frame.last);
}

vec2 atlas_uv(Frame frame, vec2 at)
{
    return frame.origin + at * p_texel;
}

vec2 uv_within(Frame frame, vec2 at)
{
    return atlas_uv(frame, within(frame, at));
}

/* The surface of the sample nearest to a place. */
vec3 surface_at(Frame frame, vec2 at)
{
    return textureLod(atlas_surface, atlas_uv(frame, nearest(frame, at)), 0.0).xyz;
}

vec4 mean_surface(Frame frame, vec2 at)
{
    return textureLod(atlas_surface, uv_within(frame, at), 0.0);
}

vec2 masks_at(Frame frame, vec2 at)
{
    return k_masks ? textureLod(atlas_masks, uv_within(frame, at), 0.0).rg : vec2(0.0);
}

float level_of(Frame frame, vec4 surface)
{
    return order(surface.w * frame.scale, DARK);
}

/* Of the 2x2 samples from cell on, row by row. */
vec4 depths_around(Frame frame, vec2 cell)
{
    return textureGather(atlas_surface, atlas_uv(frame, cell + 0.5), 2).wzxy;
}

/* The surface of the front one of the four samples around a place, or of the nearest such. */
vec3 front_surface(Frame frame, vec2 pos)
{
    vec2 at = within(frame, among_samples(frame, pos)), cell = floor(at), part = at - cell;
    vec4 depths = depths_around(frame, cell);
    vec4 away = abs(part.xxxx - vec4(0, 1, 0, 1)) + abs(part.yyyy - vec4(0, 0, 1, 1));
    vec4 cost = max(depths - min4(depths), SAME_DEPTH) + DISTANCE_COST * away;
    bool below = min(cost.z, cost.w) < min(cost.x, cost.y);

    return surface_at(frame, cell + vec2(below ? cost.w < cost.z : cost.y < cost.x, below));
}

/* Completes a track at its place, where the nearest sample was off by gap and jump. */
void describe(inout Track track, Frame frame, float gap, vec2 jump, int nb_steps)
{
    track.at = among_samples(frame, track.pos);
    vec4 mean = mean_surface(frame, track.at);
    float slip = spread((mean.xy - track.motion) * frame.stride) * float(nb_steps);

    track.level = level_of(frame, mean);
    track.geometry = vec4(clamp(vec2(gap, mean.z - track.depth), -1.0, 1.0),
                          order(spread(jump * frame.stride), STILL_PX), order(slip, STILL_PX));
}

/* An edge moves with the surface in front, so that is the one to follow. */
Track start_track(vec2 pos, const int wire_frames)
{
    vec3 front = front_surface(window[p_now], pos);

    [[unroll]] for (int i = 0; i < 2 * wire_frames; i++)
    {
        int steps = clamp((i / 2 + 1) * (i % 2 * 2 - 1), -nb_past, nb_future);
        Frame frame = window[p_now + steps];
        vec3 wire = front_surface(frame, pos - float(steps) * front.xy);
        float slip = spread((wire.xy - front.xy) * frame.stride * float(steps));

        front = wire.z < front.z - LOST_DEPTH && slip < MAX_WIRE_SLIP ? wire : front;
    }

    Track track = Track(pos, front.xy, front.z, pos, 0.0, vec4(0.0));
    describe(track, window[p_now], 0.0, front.xy, 1);
    return track;
}

int nb_frames_on(int side)
{
    return side < 0 ? nb_past : nb_future;
}

/* Frame n on one side of the present, or the last there is; side -1 is the past. */
int frame_index(int side, int n)
{
    return p_now + clamp(side * n, -nb_past, nb_future);
}

/* What a track will find in frame n. It is asked a step early, so that the fetch takes no time. */
vec3 look_ahead(Track track, int side, int n)
{
    Frame frame = window[frame_index(side, n)];
    return surface_at(frame, among_samples(frame, track.pos - float(side) * track.motion));
}

/* Takes a track on to frame n, where it has found that surface, and finds the next. */
void advance(inout Track track, inout vec3 found, int side, int n)
{
    vec2 before = track.motion, jump = found.xy - before;
    float gap = found.z - track.depth;

    if (abs(gap) < LOST_DEPTH) {
        track.motion = found.xy;
        track.depth = found.z;
    }
    track.pos += side > 0 ? -track.motion : before;
    found = look_ahead(track, side, n + 1);
    describe(track, window[frame_index(side, n)], gap, jump, n);
}

bool is_in_picture(Track track)
{
    return all(lessThan(abs(track.pos - 0.5 * p_size), 0.5 * p_size + 0.5));
}
