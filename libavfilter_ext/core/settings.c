/*
 * The camera and the conventions of the inputs, as options.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "libavutil/attributes.h"
#include "libavutil/avstring.h"
#include "libavutil/error.h"

#include "core/metadata.h"
#include "core/settings.h"

#define MATRIX_CELL(row, column)                                                        \
    {                                                                                   \
        "m" #row #column, NULL, offsetof(FFPostSettings, matrix[4 * (row) + (column)]), \
            AV_OPT_TYPE_FLOAT, { .dbl = NAN }, -FLT_MAX, FLT_MAX, FF_POST_FLAGS, NULL   \
    }
#define MATRIX_ROW(row) \
    MATRIX_CELL(row, 0), MATRIX_CELL(row, 1), MATRIX_CELL(row, 2), MATRIX_CELL(row, 3)

static const AVOption options[] = {
    FF_POST_DEPTH_SETTINGS(0),
    FF_POST_MOTION_SETTINGS(0),
    FF_POST_RENDER_SETTINGS(0),
    MATRIX_ROW(0),
    MATRIX_ROW(1),
    MATRIX_ROW(2),
    MATRIX_ROW(3),
    { NULL },
};

static const AVClass settings_class = {
    .class_name = "settings",
    .item_name = av_default_item_name,
    .option = options,
    .version = LIBAVUTIL_VERSION_INT,
};

void ff_post_settings_init(FFPostSettings *s)
{
    s->class = &settings_class;
    for (const AVOption *o = options; o->name; o++) {
        void *field = (uint8_t *)s + o->offset;

        if (o->type == AV_OPT_TYPE_FLOAT)
            *(float *)field = NAN;
        else if (o->type != AV_OPT_TYPE_CONST)
            *(int *)field = -1;
    }
}

static int parse_number(const char **text, double *value)
{
    char *end;

    *value = strtod(*text, &end);
    if (end == *text || isnan(*value))
        return AVERROR(EINVAL);
    *text = end;
    return 0;
}

static int set_matrix(FFPostSettings *s, const char *text)
{
    static const char separators[] = " ,|\t";
    float matrix[16];

    for (int i = 0; i < 16; i++) {
        double value;

        text += strspn(text, separators);
        if (parse_number(&text, &value) < 0 || fabs(value) > FLT_MAX)
            return AVERROR(EINVAL);
        matrix[i] = (float)value;
    }
    if (text[strspn(text, separators)])
        return AVERROR(EINVAL);
    memcpy(s->matrix, matrix, sizeof(matrix));
    return 0;
}

/* av_opt_set() would take expressions and SI prefixes, and log errors that name no source. */
int ff_post_settings_set(FFPostSettings *s, const char *name, const char *text)
{
    const AVOption *o = av_opt_find(s, name, NULL, 0, 0), *choice;
    double value;

    if (!strcmp(name, "reprojection"))
        return set_matrix(s, text);
    if (!o)
        return AVERROR_OPTION_NOT_FOUND;

    if (o->unit && (choice = av_opt_find(s, text, o->unit, 0, 0)))
        value = (double)choice->default_val.i64;
    else if (o->type == AV_OPT_TYPE_BOOL && av_match_name(text, "true,yes,false,no"))
        value = av_match_name(text, "true,yes");
    else if (parse_number(&text, &value) < 0 || *text)
        return AVERROR(EINVAL);

    if (value < o->min || value > o->max || (o->type != AV_OPT_TYPE_FLOAT && value != rint(value)))
        return AVERROR(ERANGE);
    if (o->type == AV_OPT_TYPE_FLOAT)
        *(float *)((uint8_t *)s + o->offset) = (float)value;
    else
        *(int *)((uint8_t *)s + o->offset) = (int)value;
    return 0;
}

int ff_post_settings_read(FFPostSettings *s, const AVDictionary *metadata, void *log_ctx)
{
    const AVDictionaryEntry *entry = NULL;

    while ((entry = av_dict_get(metadata, FF_POST_METADATA, entry, AV_DICT_IGNORE_SUFFIX))) {
        const int ret =
            ff_post_settings_set(s, entry->key + strlen(FF_POST_METADATA), entry->value);

        if (ret < 0) {
            av_log(log_ctx, AV_LOG_ERROR, "The frame metadata %s=%s %s: mend or delete it\n",
                   entry->key, entry->value,
                   ret == AVERROR_OPTION_NOT_FOUND ? "names no option" : "has a bad value");
            return AVERROR_INVALIDDATA;
        }
    }
    return 0;
}

void ff_post_settings_override(FFPostSettings *dst, const FFPostSettings *src)
{
    for (const AVOption *o = options; o->name; o++) {
        const void *field = (const uint8_t *)src + o->offset;

        if (o->type == AV_OPT_TYPE_FLOAT ? !isnan(*(const float *)field)
                                         : o->type != AV_OPT_TYPE_CONST && *(const int *)field >= 0)
            memcpy((uint8_t *)dst + o->offset, field, sizeof(float));
    }
}

static void set_native(FFPostSettings *s)
{
    s->convention = FF_POST_NATIVE;
    s->depth_type = FF_POST_DEPTH_PLANAR;
    s->motion_unit = FF_POST_MOTION_PIXELS;
    s->motion_direction = FF_POST_BACKWARD;
    s->depth_scale = s->depth_unit = s->shutter = s->pre_exposure = 1;
    s->motion_scale = s->motion_scale_x = s->motion_scale_y = s->motion_zoom = 1;
    s->jitter_scale_x = s->jitter_scale_y = 1;
    s->depth_offset = s->motion_offset = s->motion_shift_x = s->motion_shift_y = 0;
    s->motion_y_up = s->motion_jitter = s->reset = 0;
    s->sky_motion = 1;
    s->sky = INFINITY;
}

/* docs/conventions.md gives the source of each. */
static void set_producer(FFPostSettings *s, enum FFPostConvention convention)
{
    switch (convention) {
    case FF_POST_BLENDER:
        s->motion_y_up = 1;
        s->sky_motion = 0;
        break;
    case FF_POST_UNREAL:
        s->depth_unit = 0.01f;
        s->motion_offset = -0.5f;
        s->motion_scale = 2;
        av_fallthrough;
    case FF_POST_UNITY:
        s->depth_type = convention == FF_POST_UNITY ? FF_POST_DEPTH_REVERSED : FF_POST_DEPTH_PLANAR;
        s->motion_unit = FF_POST_MOTION_UV;
        s->motion_direction = FF_POST_NEGATED;
        s->motion_y_up = 1;
        break;
    case FF_POST_GODOT:
        s->depth_type = FF_POST_DEPTH_REVERSED;
        s->motion_unit = FF_POST_MOTION_UV;
        s->motion_invalid = -1;
        break;
    case FF_POST_NUKE:
        s->depth_type = FF_POST_DEPTH_INVERSE;
        s->motion_direction = FF_POST_FORWARD;
        s->motion_y_up = 1;
        break;
    case FF_POST_RESHADE:
        /* Linear from the near plane, at 1, to a far plane at 1000. */
        s->depth_scale = 999;
        s->depth_offset = 1;
        s->sky = 1000;
        break;
    case FF_POST_TARTANAIR:
        s->motion_direction = FF_POST_FORWARD;
        s->sky = 10000;
        break;
    case FF_POST_HYPERSIM:
        s->depth_type = FF_POST_DEPTH_RADIAL;
        break;
    default:
        break;
    }
}

void ff_post_settings_complete(FFPostSettings *s)
{
    const FFPostSettings given = *s;

    set_native(s);
    set_producer(s, given.convention);
    ff_post_settings_override(s, &given);
}
