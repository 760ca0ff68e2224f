/*
 * The camera and the conventions of the inputs, as options.
 *
 * The same options are read from frame metadata and from the table of params=.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef FFPOST_CORE_SETTINGS_H
#define FFPOST_CORE_SETTINGS_H

#include <float.h>
#include <limits.h>
#include <math.h>

#include "libavutil/dict.h"
#include "libavutil/opt.h"

enum FFPostConvention {
    FF_POST_NATIVE,
    FF_POST_BLENDER,
    FF_POST_UNREAL,
    FF_POST_UNITY,
    FF_POST_UNITY_PERCEPTION,
    FF_POST_GODOT,
    FF_POST_NUKE,
    FF_POST_RESHADE,
    FF_POST_TARTANAIR,
    FF_POST_HYPERSIM,
    FF_POST_NB_CONVENTIONS
};

enum FFPostDepthType {
    FF_POST_DEPTH_PLANAR,
    FF_POST_DEPTH_RADIAL,
    FF_POST_DEPTH_INVERSE,
    FF_POST_DEPTH_DEVICE,
    FF_POST_DEPTH_REVERSED,
};

enum FFPostMotionUnit { FF_POST_MOTION_PIXELS, FF_POST_MOTION_UV, FF_POST_MOTION_NDC };
enum FFPostMotionDirection { FF_POST_BACKWARD, FF_POST_NEGATED, FF_POST_FORWARD };
enum FFPostJitter { FF_POST_JITTER_AUTO, FF_POST_JITTER_NONE, FF_POST_JITTER_HALTON };

/** A float that is NaN, or an int that is -1, has not been set. */
typedef struct FFPostSettings {
    const AVClass *class;
    int convention;
    int first_frame;
    float fov, near, far;

    int depth_type;
    float depth_scale, depth_offset, depth_unit, sky;

    int motion_unit, motion_direction, motion_y_up, motion_jitter, sky_motion;
    float motion_scale, motion_scale_x, motion_scale_y, motion_offset, motion_invalid, shutter;
    float motion_zoom, motion_shift_x, motion_shift_y;

    float jitter_x, jitter_y, jitter_scale_x, jitter_scale_y;
    int reset;
    float exposure, pre_exposure;
    int render_w, render_h;

    float matrix[16]; ///< row by row
} FFPostSettings;

#define FF_POST_MAX_JITTER 64 ///< render pixels

#define FF_POST_FLAGS         (AV_OPT_FLAG_VIDEO_PARAM | AV_OPT_FLAG_FILTERING_PARAM)
#define FF_POST_RUNTIME_FLAGS (FF_POST_FLAGS | AV_OPT_FLAG_RUNTIME_PARAM)

/* clang-format off */
#define FF_POST_CHOICE(name, help, value, group) \
    { name, help, 0, AV_OPT_TYPE_CONST, { .i64 = (value) }, .flags = FF_POST_RUNTIME_FLAGS, .unit = (group) }

/* base is the offset of the FFPostSettings in the object that has the options. */
#define FF_POST_SETTING(base, name, help, type, unset, min, max, group) \
    { #name, help, (base) + offsetof(FFPostSettings, name), type, { unset }, min, max, FF_POST_RUNTIME_FLAGS, .unit = (group) }
#define FF_POST_FLOAT(base, name, help, min, max) FF_POST_SETTING(base, name, help, AV_OPT_TYPE_FLOAT, .dbl = NAN, min, max, NULL)
#define FF_POST_INT(base, name, help, max)        FF_POST_SETTING(base, name, help, AV_OPT_TYPE_INT, .i64 = -1, -1, max, #name)
#define FF_POST_BOOL(base, name, help)            FF_POST_SETTING(base, name, help, AV_OPT_TYPE_BOOL, .i64 = -1, -1, 1, NULL)

#define FF_POST_DEPTH_SETTINGS(base) \
    FF_POST_INT(base, convention, "set all conventions for a producer (default: from metadata, or native)", FF_POST_NB_CONVENTIONS - 1), \
        FF_POST_CHOICE("native",           "planar metres; pixels to the previous frame, y down", FF_POST_NATIVE, "convention"), \
        FF_POST_CHOICE("blender",          "Blender's Depth and Vector passes", FF_POST_BLENDER, "convention"), \
        FF_POST_CHOICE("unreal",           "Unreal's Movie Render Queue", FF_POST_UNREAL, "convention"), \
        FF_POST_CHOICE("unity",            "Unity Recorder's HDRP AOVs", FF_POST_UNITY, "convention"), \
        FF_POST_CHOICE("unity_perception", "Unity Perception's depth", FF_POST_UNITY_PERCEPTION, "convention"), \
        FF_POST_CHOICE("godot",            "the buffers of Godot 4.3 and later", FF_POST_GODOT, "convention"), \
        FF_POST_CHOICE("nuke",             "Nuke's depth.Z and forward layers", FF_POST_NUKE, "convention"), \
        FF_POST_CHOICE("reshade",          "ReShade's linearised depth", FF_POST_RESHADE, "convention"), \
        FF_POST_CHOICE("tartanair",        "the TartanAir data set", FF_POST_TARTANAIR, "convention"), \
        FF_POST_CHOICE("hypersim",         "the Hypersim data set", FF_POST_HYPERSIM, "convention"), \
    FF_POST_INT(base, first_frame, "frames of the shot before these, which the jitter and the table skip (default: 0)", INT_MAX), \
    FF_POST_FLOAT(base, fov,  "vertical field of view, in degrees", 1e-3, 179), \
    FF_POST_FLOAT(base, near, "near plane of device depth, in scene units", FLT_MIN, FLT_MAX), \
    FF_POST_FLOAT(base, far,  "far plane of device depth, in scene units, or inf", FLT_MIN, INFINITY), \
    FF_POST_INT(base, depth_type, "what depth holds (default: planar)", FF_POST_DEPTH_REVERSED), \
        FF_POST_CHOICE("planar",   "distance along the view axis", FF_POST_DEPTH_PLANAR, "depth_type"), \
        FF_POST_CHOICE("radial",   "distance from the eye; needs fov", FF_POST_DEPTH_RADIAL, "depth_type"), \
        FF_POST_CHOICE("inverse",  "1 / planar", FF_POST_DEPTH_INVERSE, "depth_type"), \
        FF_POST_CHOICE("device",   "0 at near, 1 at far", FF_POST_DEPTH_DEVICE, "depth_type"), \
        FF_POST_CHOICE("reversed", "1 at near, 0 at far", FF_POST_DEPTH_REVERSED, "depth_type"), \
    FF_POST_FLOAT(base, depth_scale,  "multiply stored depth by this; integers run from 0 to 1 (default: 1)", -FLT_MAX, FLT_MAX), \
    FF_POST_FLOAT(base, depth_offset, "add this to depth after depth_scale (default: 0)", -FLT_MAX, FLT_MAX), \
    FF_POST_FLOAT(base, depth_unit,   "metres in a scene unit (default: 1)", FLT_MIN, FLT_MAX), \
    FF_POST_FLOAT(base, sky,          "depth from which all is background, in scene units (default: 1e10)", FLT_MIN, INFINITY)

#define FF_POST_MOTION_SETTINGS(base) \
    FF_POST_INT(base, motion_unit, "unit of motion (default: pixels)", FF_POST_MOTION_NDC), \
        FF_POST_CHOICE("pixels", "pixels of the motion input", FF_POST_MOTION_PIXELS, "motion_unit"), \
        FF_POST_CHOICE("uv",     "1 is the width or height", FF_POST_MOTION_UV, "motion_unit"), \
        FF_POST_CHOICE("ndc",    "2 is the width or height", FF_POST_MOTION_NDC, "motion_unit"), \
    FF_POST_INT(base, motion_direction, "where motion points (default: backward)", FF_POST_FORWARD), \
        FF_POST_CHOICE("backward", "previous minus current position", FF_POST_BACKWARD, "motion_direction"), \
        FF_POST_CHOICE("negated",  "current minus previous position", FF_POST_NEGATED, "motion_direction"), \
        FF_POST_CHOICE("forward",  "next minus current position", FF_POST_FORWARD, "motion_direction"), \
    FF_POST_BOOL(base,  motion_y_up,    "positive motion is up (default: 0)"), \
    FF_POST_BOOL(base,  motion_jitter,  "motion includes the change of jitter (default: 0)"), \
    FF_POST_FLOAT(base, motion_offset,  "add this to stored motion first; integers run from 0 to 1 (default: 0)", -FLT_MAX, FLT_MAX), \
    FF_POST_FLOAT(base, motion_scale,   "multiply motion by this (default: 1)", -FLT_MAX, FLT_MAX), \
    FF_POST_FLOAT(base, motion_scale_x, "multiply horizontal motion by this too (default: 1)", -FLT_MAX, FLT_MAX), \
    FF_POST_FLOAT(base, motion_scale_y, "multiply vertical motion by this too (default: 1)", -FLT_MAX, FLT_MAX), \
    FF_POST_FLOAT(base, shutter,        "the part of a frame that motion spans (default: 1)", 1e-3, 100), \
    FF_POST_FLOAT(base, motion_zoom,    "zoom that motion leaves out: the previous focal length over this one (default: 1)", 1e-3, 1e3), \
    FF_POST_FLOAT(base, motion_shift_x, "lens shift that motion leaves out, added to native motion in x (default: 0)", -FLT_MAX, FLT_MAX), \
    FF_POST_FLOAT(base, motion_shift_y, "the same in y (default: 0)", -FLT_MAX, FLT_MAX), \
    FF_POST_FLOAT(base, motion_invalid, "stored motion with X and Y at or below this comes from the reprojection matrix", -FLT_MAX, FLT_MAX), \
    FF_POST_BOOL(base,  sky_motion,     "the background has motion of its own; if 0, it comes from the reprojection matrix, or is estimated (default: 1)"), \
    FF_POST_BOOL(base,  reset,          "forget the previous frames; as a command, once")

#define FF_POST_RENDER_SETTINGS(base) \
    FF_POST_FLOAT(base, jitter_x,       "jitter in render pixels, to the right", -FF_POST_MAX_JITTER, FF_POST_MAX_JITTER), \
    FF_POST_FLOAT(base, jitter_y,       "jitter in render pixels, downwards", -FF_POST_MAX_JITTER, FF_POST_MAX_JITTER), \
    FF_POST_FLOAT(base, jitter_scale_x, "multiply horizontal jitter by this; -1 flips it (default: 1)", -FLT_MAX, FLT_MAX), \
    FF_POST_FLOAT(base, jitter_scale_y, "multiply vertical jitter by this; -1 flips it (default: 1)", -FLT_MAX, FLT_MAX), \
    FF_POST_FLOAT(base, exposure,       "the gain that brings colour to display range (default: automatic)", FLT_MIN, FLT_MAX), \
    FF_POST_FLOAT(base, pre_exposure,   "the gain that colour already has (default: 1)", FLT_MIN, FLT_MAX), \
    FF_POST_INT(base,   render_w,       "width of the rendered part of the inputs (default: all)", INT_MAX), \
    FF_POST_INT(base,   render_h,       "height of the rendered part of the inputs (default: all)", INT_MAX)
/* clang-format on */

/** Leave everything unset. */
void ff_post_settings_init(FFPostSettings *s);

/**
 * Set one value from text. Besides the options, the names are m00 to m33 (row, then column of
 * the reprojection matrix) and "reprojection", for all 16. It logs nothing.
 *
 * @return AVERROR_OPTION_NOT_FOUND for an unknown name, another AVERROR for a bad value
 */
int ff_post_settings_set(FFPostSettings *s, const char *name, const char *text);

/** Set what the metadata of a frame names, or log the key at fault. */
int ff_post_settings_read(FFPostSettings *s, const AVDictionary *metadata, void *log_ctx);

/** Copy what is set in src. */
void ff_post_settings_override(FFPostSettings *dst, const FFPostSettings *src);

/** Fill in what is unset from its convention. What has no default stays unset. */
void ff_post_settings_complete(FFPostSettings *s);

#endif /* FFPOST_CORE_SETTINGS_H */
