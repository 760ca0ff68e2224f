/*
 * The layout and the animation of the test scene: a terrace by the sea.
 *
 * All trigonometry happens here, in double precision, so that GPUs agree on
 * where things are however long the clip runs. Every movement is periodic.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <assert.h>
#include <math.h>
#include <string.h>

#include "libavutil/common.h"
#include "libavutil/mathematics.h"
#include "libavutil/sfc64.h"

#include "testscene/stage.h"

enum { X, Y, Z };

/** A rotation and a translation, from an object's own space to its parent's. */
typedef struct Pose {
    double m[3][4];
} Pose;

typedef struct Object {
    int shape;
    int material;
    double size[3]; ///< half the extent, in metres
    double color[3];
    Pose pose;
} Object;

/** What the seed changes. */
typedef struct Variant {
    double side;   ///< -1 mirrors the layout
    double phase;  ///< seconds added to the objects' clock
    double hue;    ///< radians added to the hue of painted things
    double camera; ///< how far the camera stands to one side, in widths of its sway
    double sun;    ///< radians added to the sun's azimuth
} Variant;

static Pose at(double x, double y, double z)
{
    return (Pose){ { { 1, 0, 0, x }, { 0, 1, 0, y }, { 0, 0, 1, z } } };
}

static Pose compose(Pose parent, Pose child)
{
    Pose pose = { 0 };

    for (int i = 0; i < 3; i++) {
        pose.m[i][3] = parent.m[i][3];
        for (int j = 0; j < 4; j++)
            for (int k = 0; k < 3; k++)
                pose.m[i][j] += parent.m[i][k] * child.m[k][j];
    }
    return pose;
}

static Pose invert(Pose pose)
{
    Pose back = at(0, 0, 0);

    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            back.m[i][j] = pose.m[j][i];
    return compose(back, at(-pose.m[X][3], -pose.m[Y][3], -pose.m[Z][3]));
}

/* Turns a pose about one of its own axes. */
static Pose turn(Pose pose, int axis, double angle)
{
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    Pose rotation = at(0, 0, 0);

    rotation.m[u][u] = rotation.m[v][v] = cos(angle);
    rotation.m[v][u] = sin(angle);
    rotation.m[u][v] = -sin(angle);
    return compose(pose, rotation);
}

/* From -1 to 1. */
static double draw(FFSFC64 *random)
{
    return ldexp((double)(ff_sfc64_get(random) >> 11), -52) - 1;
}

static Variant choose_variant(int seed)
{
    Variant variant = { .side = seed & 1 ? -1 : 1, .hue = 2.4 * seed };
    FFSFC64 random;

    if (seed) {
        ff_sfc64_init(&random, seed, seed, seed, 12);
        variant.phase = 100 * draw(&random);
        variant.camera = draw(&random);
        variant.sun = 0.4 * draw(&random);
    }
    return variant;
}

/* One channel of a saturated colour; hue 0 is red. */
static double tint(double hue, int channel)
{
    const double level = 0.55 + 0.4 * cos(hue - channel * 2 * M_PI / 3);

    return level * level * level;
}

/* A ball that rolls around the pedestal, and has got as far as angle. */
static Pose roll(double radius, double orbit, double angle, double height)
{
    const Pose pose = compose(turn(at(0, radius + height, 0), Y, angle), at(orbit, 0, 0));

    return turn(pose, X, -angle * orbit / radius);
}

#define PIG_HEIGHT 1.0 /* of the centre of its body */

static void place_objects(Object *objects, const Variant *v, double time)
{
    const double t = time + v->phase, side = v->side;
    const Pose pig = turn(at(0, PIG_HEIGHT, 0), Y, side * (0.7 + 0.25 * sin(0.9 * t)));
    const Pose fair = turn(at(side * -11, 6.6, 43), Y, side * -0.5);
    const Pose cube = at(side * 1.55, 1.35 + 0.15 * sin(1.3 * t), 0.7);
    const double bounce = 0.6 * fabs(sin(2.2 * t + 0.9));

    // clang-format off
#define HUE(angle)      { tint(v->hue + (angle), 0), tint(v->hue + (angle), 1), tint(v->hue + (angle), 2) }
#define SKIN            { 0.8, 0.44, 0.36 }
#define IRON            { 0.03, 0.035, 0.04 }
#define ON_PIG(x, y, z) compose(pig, at(x, y, z))
    const Object list[] = {
        /* the backdrop: terrace, sea, town and fair */
        { SHAPE_BOX,     MATERIAL_TILES,  { 40, 0.5, 20 },       { 0.3, 0.12, 0.07 },  at(0, -0.5, -16) },
        { SHAPE_BOX,     MATERIAL_WATER,  { 2000, 1, 2000 },     { 0.01, 0.09, 0.14 }, at(0, -2, 0) },
        { SHAPE_BOX,     MATERIAL_FACADE, { 3, 4.4, 3 },         { 0.42, 0.14, 0.08 }, at(side * 7.3, 3.3, 7.5) },
        { SHAPE_SKYLINE, MATERIAL_FACADE, { 400, 14, 1 },        { 0.12, 0.14, 0.2 },  at(0, 13, 190) },
        { SHAPE_RAILING, MATERIAL_PAINT,  { 40, 0.5, 1 },        IRON,                 at(0, 0.5, 3.9) },
        { SHAPE_WHEEL,   MATERIAL_PAINT,  { 7, 7, 1 },           HUE(0),               turn(fair, Z, 0.15 * t) },
        { SHAPE_TRESTLE, MATERIAL_PAINT,  { 3.2, 3.8, 1 },       { 0.1, 0.1, 0.1 },    compose(fair, at(0, -3.8, 0.4)) },
        /* wires, and things that spin and cross */
        { SHAPE_WIRES,   MATERIAL_PAINT,  { 20.1, 1.7, 1 },      IRON,                 turn(at(side * 2.2, 1.7, 2.7), Y, side * -0.1) },
        { SHAPE_BOX,     MATERIAL_RINGS,  { 0.3, 0.3, 0.3 },     HUE(3.7),             turn(turn(cube, Y, 0.8 * t + 0.5), X, 0.5 * t + 0.6) },
        { SHAPE_SPHERE,  MATERIAL_BALL,   { 0.28, 0.28, 0.28 },  HUE(0),               roll(0.28, 1.0, 0.7 * t + 0.5, 0) },
        { SHAPE_SPHERE,  MATERIAL_BALL,   { 0.2, 0.2, 0.2 },     HUE(2.7),             roll(0.2, 1.65, -0.5 * t + 3.5, bounce) },
        { SHAPE_SPHERE,  MATERIAL_METAL,  { 0.36, 0.36, 0.36 },  { 0.95, 0.7, 0.3 },   at(side * -1.9, 0.36, 1.3) },
        /* the pig on its pedestal: body, head, snout, ears and legs */
        { SHAPE_BOX,     MATERIAL_PAINT,  { 0.4, 0.27, 0.4 },    { 0.36, 0.36, 0.35 }, turn(at(0, 0.27, 0), Y, side * 0.5) },
        { SHAPE_SPHERE,  MATERIAL_SKIN,   { 0.35, 0.33, 0.44 },  SKIN,                 pig },
        { SHAPE_SPHERE,  MATERIAL_FACE,   { 0.25, 0.23, 0.22 },  SKIN,                 ON_PIG(0, 0.1, -0.36) },
        { SHAPE_SPHERE,  MATERIAL_FACE,   { 0.1, 0.075, 0.07 },  { 0.8, 0.33, 0.3 },   turn(ON_PIG(0, 0.06, -0.57), X, -0.35) },
        { SHAPE_SPHERE,  MATERIAL_SKIN,   { 0.07, 0.12, 0.025 }, SKIN,                 turn(ON_PIG(-0.18, 0.31, -0.38), Z, 0.6) },
        { SHAPE_SPHERE,  MATERIAL_SKIN,   { 0.07, 0.12, 0.025 }, SKIN,                 turn(ON_PIG(0.18, 0.31, -0.38), Z, -0.6) },
        { SHAPE_SPHERE,  MATERIAL_SKIN,   { 0.09, 0.22, 0.09 },  SKIN,                 ON_PIG(-0.17, -0.28, -0.2) },
        { SHAPE_SPHERE,  MATERIAL_SKIN,   { 0.09, 0.22, 0.09 },  SKIN,                 ON_PIG(0.17, -0.28, -0.2) },
        { SHAPE_SPHERE,  MATERIAL_SKIN,   { 0.09, 0.22, 0.09 },  SKIN,                 ON_PIG(-0.17, -0.28, 0.2) },
        { SHAPE_SPHERE,  MATERIAL_SKIN,   { 0.09, 0.22, 0.09 },  SKIN,                 ON_PIG(0.17, -0.28, 0.2) },
    };
    // clang-format on

    static_assert(FF_ARRAY_ELEMS(list) == NB_OBJECTS, "table.h must count the objects");
    memcpy(objects, list, sizeof(list));
}

/* From view space to world space. The camera circles a point, and also turns where it stands. */
static Pose place_camera(int view, const Variant *v, double t)
{
    static const struct {
        double height, distance; ///< of the point, and from it
        double pitch;            ///< at the start; positive looks down
        double sway, pan;        ///< how far it circles and turns
    } views[FF_POST_VIEW_NB] = {
        [FF_POST_VIEW_WIDE] = { 1.2, 4.6, 0.04, 0.3, 0 },
        [FF_POST_VIEW_PAN] = { 1.2, 4.6, 0.04, 0, 0.25 },
        [FF_POST_VIEW_PORTRAIT] = { PIG_HEIGHT + 0.02, 1.65, 0.1, 0.3, 0 },
        [FF_POST_VIEW_CLOSEUP] = { PIG_HEIGHT + 0.03, 1.5, 0.15, 0.1, 0 },
    };
    static const Pose y_down = { { { 1, 0, 0, 0 }, { 0, -1, 0, 0 }, { 0, 0, 1, 0 } } };
    const double swing = sin(0.3 * t), sway = views[view].sway * swing;
    Pose pose = at(0, views[view].height, 0);

    pose = turn(pose, Y, v->side * sway + v->camera * views[view].sway);
    pose = turn(pose, X, views[view].pitch + 0.15 * sway);
    pose = compose(pose, at(0, 0, -views[view].distance * (1 - 0.3 * sway)));
    pose = turn(turn(pose, Y, views[view].pan * swing), X, -0.3 * views[view].pan * swing);
    return compose(pose, y_down);
}

static void write_row(float *row, double x, double y, double z, double w)
{
    row[0] = (float)x;
    row[1] = (float)y;
    row[2] = (float)z;
    row[3] = (float)w;
}

static void write_pose(float (*rows)[4], Pose pose, const double *unit)
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++)
            rows[i][j] = (float)(pose.m[i][j] / unit[i]);
}

/* A difference, so that small motion keeps its precision and none is exactly 0. */
static void write_step(float (*rows)[4], Pose now, Pose before, const double *size)
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++)
            rows[i][j] = (float)((before.m[i][j] - now.m[i][j]) * (j < 3 ? size[j] : 1));
}

static double squared_radius(const Object *object)
{
    const double *size = object->size;

    if (object->shape == SHAPE_SPHERE)
        return pow(FFMAX3(size[X], size[Y], size[Z]), 2);
    return size[X] * size[X] + size[Y] * size[Y] + size[Z] * size[Z];
}

void ff_post_stage_frame(FFPostStageFrame *frame, const FFPostStage *stage, double time,
                         double previous_time)
{
    static const double metre[3] = { 1, 1, 1 };
    const Variant v = choose_variant(stage->seed);
    const Pose camera = place_camera(stage->view, &v, time * stage->camera_speed);
    const Pose view = invert(camera);
    const Pose last_view =
        invert(place_camera(stage->view, &v, previous_time * stage->camera_speed));
    const Pose sun = turn(turn(at(0, 0, 0), Y, v.side * (v.sun - 2.1)), X, -0.5);
    Object objects[NB_OBJECTS], last_objects[NB_OBJECTS];

    place_objects(objects, &v, time * stage->object_speed);
    place_objects(last_objects, &v, previous_time * stage->object_speed);

    memcpy(frame->camera_step, compose(last_view, camera).m, sizeof(frame->camera_step));
    write_pose(&frame->table[ROW_CAMERA], camera, metre);
    write_step(&frame->table[ROW_SKY_STEP], view, last_view, metre);
    write_row(frame->table[ROW_SUN], sun.m[X][Z], sun.m[Y][Z], sun.m[Z][Z],
              fmod(2.5 * time * stage->object_speed, NOISE_PERIOD));
    write_row(frame->table[ROW_ZENITH], 0.07 + 0.06 * (1 - cos(v.hue)), 0.2, 0.52, 0);

    for (int i = 0; i < NB_OBJECTS; i++) {
        float(*rows)[4] = &frame->table[ROW_OBJECTS + i * OBJECT_ROWS];
        const Object *o = &objects[i];

        write_row(rows[OBJECT_BOUNDS], o->pose.m[X][3], o->pose.m[Y][3], o->pose.m[Z][3],
                  squared_radius(o));
        write_pose(&rows[OBJECT_POSE], invert(o->pose), o->size);
        write_row(rows[OBJECT_SIZE], o->size[X], o->size[Y], o->size[Z], o->shape);
        write_row(rows[OBJECT_PAINT], o->color[0], o->color[1], o->color[2], o->material);
        write_step(&rows[OBJECT_STEP], compose(view, o->pose),
                   compose(last_view, last_objects[i].pose), o->size);
    }
}
