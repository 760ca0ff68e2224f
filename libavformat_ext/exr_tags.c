/*
 * What a file's header says about its pixels: producer, camera, jitter and colour space.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <math.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/bprint.h"
#include "libavutil/csp.h"
#include "libavutil/eval.h"
#include "libavutil/mathematics.h"
#include "libavutil/mem.h"
#include "libavutil/parseutils.h"

#include "core/metadata.h"
#include "exr_tags.h"

#define FRAME_RATE "framesPerSecond" // a standard attribute, or a word of the note

#define KEY_MOTION_DIRECTION FF_POST_METADATA "motion_direction"

/* Each insertion searches the dictionary, and every frame gets a copy of it. */
#define MAX_KEYS 64

static int add_key(AVDictionary **metadata, const char *key, const char *value)
{
    if (!av_strstart(key, FF_POST_METADATA, NULL) || av_dict_count(*metadata) >= MAX_KEYS)
        return 0;
    return av_dict_set(metadata, key, value, AV_DICT_DONT_OVERWRITE);
}

static const exr_attribute_t *attribute_at(const FFExrFile *file, int index)
{
    const exr_attribute_t *attribute;

    return exr_get_attribute_by_index(file->exr, 0, EXR_ATTR_LIST_FILE_ORDER, index, &attribute)
               ? NULL
               : attribute;
}

static int count_attributes(const FFExrFile *file)
{
    int32_t count;

    return exr_get_attribute_count(file->exr, 0, &count) ? 0 : count;
}

static int has_attribute(const FFExrFile *file, const char *prefix)
{
    for (int i = count_attributes(file) - 1; i >= 0; i--) {
        const exr_attribute_t *attribute = attribute_at(file, i);

        if (attribute && av_stristart(attribute->name, prefix, NULL))
            return 1;
    }
    return 0;
}

/* Prints nothing for a type that no option takes. */
static void print_attribute(AVBPrint *text, const exr_attribute_t *attribute)
{
    switch (attribute->type) {
    case EXR_ATTR_STRING:
        av_bprintf(text, "%.*s", attribute->string->length, attribute->string->str);
        break;
    case EXR_ATTR_INT:
        av_bprintf(text, "%" PRId32, attribute->i);
        break;
    case EXR_ATTR_FLOAT:
        av_bprintf(text, "%.9g", attribute->f);
        break;
    case EXR_ATTR_DOUBLE:
        av_bprintf(text, "%.17g", attribute->d);
        break;
    case EXR_ATTR_M44F:
        for (int i = 0; i < 16; i++)
            av_bprintf(text, "%s%.9g", i ? "|" : "", attribute->m44f->m[i]);
        break;
    default:
        break;
    }
}

/* Any producer can speak to the filters through attributes that are named as the keys are. */
static int add_own_attributes(AVDictionary **metadata, const FFExrFile *file)
{
    AVBPrint text;
    int ret = 0;

    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    for (int i = count_attributes(file) - 1; i >= 0 && ret >= 0; i--) {
        const exr_attribute_t *attribute = attribute_at(file, i);

        if (!attribute || !av_strstart(attribute->name, FF_POST_METADATA, NULL))
            continue;
        av_bprint_clear(&text);
        print_attribute(&text, attribute);
        if (!av_bprint_is_complete(&text))
            ret = AVERROR(ENOMEM);
        else if (text.len)
            ret = add_key(metadata, attribute->name, text.str);
    }
    av_bprint_finalize(&text, NULL);
    return ret;
}

/* A Blender script can write only one attribute, the note. It holds KEY=VALUE among other words. */
static int add_note(AVDictionary **metadata, const FFExrFile *file)
{
    char *note = av_strdup(ff_exr_file_string(file, 0, "Note"));
    char *rest = NULL;
    int ret = 0;

    if (!note)
        return AVERROR(ENOMEM);
    for (char *word = av_strtok(note, " \n", &rest); word && ret >= 0;
         word = av_strtok(NULL, " \n", &rest)) {
        char *equals = strchr(word, '=');

        if (equals) {
            *equals = '\0';
            ret = add_key(metadata, word, equals + 1);
        }
    }
    av_free(note);
    return ret;
}

static double pixel_aspect(const FFExrFile *file)
{
    float aspect;

    return exr_get_pixel_aspect_ratio(file->exr, 0, &aspect) || !isnormal(aspect) || aspect < 0
               ? 1
               : aspect;
}

/* Unreal gives the horizontal field of view, in degrees, as text. */
static int add_unreal_fov(AVDictionary **metadata, const FFExrFile *file)
{
    static const char *const names[] = { "unreal/camera/FinalImage/fov",
                                         "unreal/layerData/rgba/fov" };
    const double aspect = pixel_aspect(file) * file->width / file->height;

    for (size_t i = 0; i < FF_ARRAY_ELEMS(names); i++) {
        const double horizontal = av_strtod(ff_exr_file_string(file, 0, names[i]), NULL);
        char vertical[32];

        if (horizontal > 0 && horizontal < 180) {
            snprintf(vertical, sizeof(vertical), "%.9g",
                     atan(tan(horizontal * M_PI / 360) / aspect) * 360 / M_PI);
            return add_key(metadata, FF_POST_KEY_FOV, vertical);
        }
    }
    return 0;
}

/* The name of the pass in a role, without its view layer, or "". */
static const char *role_leaf(const FFExrSelection *selection, enum FFExrRole role)
{
    const FFExrStream *stream = ff_exr_selection_find(selection, role);

    return stream ? stream->pass->leaf : "";
}

/* Unity's Recorder leaves no mark but its parts' names. Nuke spells the second in lower case. */
static int is_unity(const FFExrFile *file, const FFExrSelection *selection)
{
    const FFExrStream *depth = ff_exr_selection_find(selection, FF_EXR_DEPTH);

    return file->nb_parts > 1 && av_match_name(role_leaf(selection, FF_EXR_COLOR), "rgba") &&
           depth && !strcmp(depth->pass->name, "Depth") &&
           (depth->pass->half ||
            av_match_name(role_leaf(selection, FF_EXR_MOTION), "MotionVectors"));
}

/*
 * Tools that rewrite a file pass on attributes and add their own, while the passes keep the names
 * that their renderer gave them. So a telling name is believed before an attribute.
 */
static const char *find_convention(const FFExrFile *file, const FFExrSelection *selection)
{
    const char *color = role_leaf(selection, FF_EXR_COLOR);
    const char *depth = role_leaf(selection, FF_EXR_DEPTH);
    const char *motion = role_leaf(selection, FF_EXR_MOTION);

    if (av_match_name(color, "Combined") || av_match_name(motion, "Vector"))
        return "blender";
    if (av_stristr(depth, "MovieRenderQueue") || av_stristr(motion, "MovieRenderQueue"))
        return "unreal";
    if (av_match_name(motion, "backward,forward"))
        return "nuke";

    if (has_attribute(file, "BlenderMultiChannel") ||
        av_strstart(ff_exr_file_string(file, 0, "Software"), "Blender", NULL))
        return "blender";
    if (has_attribute(file, "unreal/"))
        return "unreal";
    if (has_attribute(file, "nuke/") && av_match_name(depth, "depth"))
        return "nuke";
    return is_unity(file, selection) ? "unity" : NULL;
}

static int is_arnold_motion(const FFExrStream *stream)
{
    return stream && stream->role == FF_EXR_MOTION &&
           av_match_name(stream->pass->leaf, "motionvector");
}

static int add_convention(AVDictionary **metadata, const FFExrFile *file,
                          const FFExrSelection *selection)
{
    const char *convention = find_convention(file, selection);
    int ret;

    if (av_dict_get(*metadata, FF_POST_KEY_CONVENTION, NULL, 0)) // the header names its own
        return 0;
    if (is_arnold_motion(ff_exr_selection_find(selection, FF_EXR_MOTION))) {
        ret = add_key(metadata, KEY_MOTION_DIRECTION, "forward");
        return ret < 0 ? ret : add_key(metadata, FF_POST_METADATA "motion_y_up", "1");
    }
    if (av_match_name(role_leaf(selection, FF_EXR_MOTION), "backward") &&
        (ret = add_key(metadata, KEY_MOTION_DIRECTION, "backward")) < 0)
        return ret;
    return convention ? add_key(metadata, FF_POST_KEY_CONVENTION, convention) : 0;
}

int ff_exr_tags_metadata(AVDictionary **metadata, const FFExrFile *file,
                         const FFExrSelection *selection)
{
    int ret;

    if ((ret = add_own_attributes(metadata, file)) < 0 || (ret = add_note(metadata, file)) < 0 ||
        (ret = add_unreal_fov(metadata, file)) < 0)
        return ret;
    return add_convention(metadata, file, selection);
}

AVRational ff_exr_tags_frame_rate(const FFExrFile *file)
{
    const exr_attribute_t *fps = ff_exr_file_attribute(file, 0, FRAME_RATE, EXR_ATTR_RATIONAL);
    const char *word = strstr(ff_exr_file_string(file, 0, "Note"), FRAME_RATE "=");
    AVRational rate = { 0, 1 };
    char text[32];

    if (fps && fps->rational->num > 0 && fps->rational->denom)
        av_reduce(&rate.num, &rate.den, fps->rational->num, fps->rational->denom, INT_MAX);
    else if (word && av_sscanf(word, FRAME_RATE "=%31s", text) == 1 &&
             av_parse_video_rate(&rate, text) < 0)
        rate = (AVRational){ 0, 1 };
    return rate;
}

static const char *color_space_id(const FFExrFile *file, const FFExrStream *stream)
{
    const char *id = ff_exr_file_string(file, stream->rgba[0]->part, "colorInteropID");

    return *id ? id : ff_exr_file_string(file, 0, "colorInteropID");
}

static int holds_light(const FFExrFile *file, const FFExrStream *stream)
{
    if (!strcmp(color_space_id(file, stream), "data"))
        return 0;
    return stream->role == FF_EXR_COLOR || (stream->role == FF_EXR_OTHER && stream->rgba[2] &&
                                            av_match_name(stream->rgba[0]->component, "R,red"));
}

static AVCIExy chromaticity(float x, float y)
{
    const int precision = 100000; // that of libavutil's own tables

    return (AVCIExy){ av_make_q((int)lrintf(av_clipf(x, -2, 2) * precision), precision),
                      av_make_q((int)lrintf(av_clipf(y, -2, 2) * precision), precision) };
}

/* NULL for a colour space that is named but unknown. */
static const exr_attr_chromaticities_t *find_chromaticities(const FFExrFile *file,
                                                            const FFExrStream *stream)
{
    static const struct {
        const char *id;
        exr_attr_chromaticities_t xy;
    } spaces[] = {
        { "lin_rec709", { .64f, .33f, .3f, .6f, .15f, .06f, .3127f, .329f } }, // OpenEXR's default
        { "lin_p3d65", { .68f, .32f, .265f, .69f, .15f, .06f, .3127f, .329f } },
        { "lin_rec2020", { .708f, .292f, .17f, .797f, .131f, .046f, .3127f, .329f } },
        { "lin_adobergb", { .64f, .33f, .21f, .71f, .15f, .06f, .3127f, .329f } },
        { "lin_ap1", { .713f, .293f, .165f, .83f, .128f, .044f, .32168f, .33767f } },
        { "lin_ap0", { .7347f, .2653f, 0, 1, .0001f, -.077f, .32168f, .33767f } },
    };
    const char *id = color_space_id(file, stream);
    const exr_attribute_t *attribute =
        ff_exr_file_attribute(file, 0, "chromaticities", EXR_ATTR_CHROMATICITIES);

    for (size_t i = 0; i < FF_ARRAY_ELEMS(spaces); i++) {
        if (av_strstart(id, spaces[i].id, NULL))
            return &spaces[i].xy;
    }
    if (attribute)
        return attribute->chromaticities;
    return av_strstart(id, "lin_", NULL) ? NULL : &spaces[0].xy;
}

static int tag_primaries(AVFrame *frame, const exr_attr_chromaticities_t *c)
{
    const AVColorPrimariesDesc desc = {
        .wp = chromaticity(c->white_x, c->white_y),
        .prim = { chromaticity(c->red_x, c->red_y), chromaticity(c->green_x, c->green_y),
                  chromaticity(c->blue_x, c->blue_y) },
    };
    char text[128];

    frame->color_primaries = av_csp_primaries_id_from_desc(&desc);
    if (frame->color_primaries != AVCOL_PRI_UNSPECIFIED)
        return 0;
    snprintf(text, sizeof(text), "%g %g %g %g %g %g %g %g", c->red_x, c->red_y, c->green_x,
             c->green_y, c->blue_x, c->blue_y, c->white_x, c->white_y);
    return av_dict_set(&frame->metadata, FF_POST_KEY_CHROMATICITIES, text, 0);
}

int ff_exr_tags_describe(AVFrame *frame, const FFExrFile *file, const FFExrStream *stream)
{
    const exr_attr_chromaticities_t *xy = find_chromaticities(file, stream);

    frame->sample_aspect_ratio = av_d2q(pixel_aspect(file), 1 << 10);
    frame->color_range = AVCOL_RANGE_JPEG;
    if (stream->rgba[1])
        frame->colorspace = AVCOL_SPC_RGB;
    /* For data too: this is the mode in which the EXR encoder takes a fourth channel as it is. */
    if (stream->rgba[3])
        frame->alpha_mode = AVALPHA_MODE_PREMULTIPLIED;
    if (!holds_light(file, stream))
        return 0;
    frame->color_trc = AVCOL_TRC_LINEAR;
    return xy ? tag_primaries(frame, xy) : 0;
}

/* DWA takes a channel for colour by its name alone. */
static int is_lossy(const FFExrFile *file, const FFExrChannel *channel)
{
    exr_compression_t method;

    return channel && !exr_get_compression(file->exr, channel->part, &method) &&
           (method == EXR_COMPRESSION_DWAA || method == EXR_COMPRESSION_DWAB) &&
           channel->entry->pixel_type != EXR_PIXEL_UINT &&
           av_match_name(channel->component, "R,G,B,Y");
}

void ff_exr_tags_warn(const FFExrFile *file, const FFExrStream *stream)
{
    if ((stream->role == FF_EXR_DEPTH || stream->role == FF_EXR_MOTION) &&
        (is_lossy(file, stream->rgba[0]) || is_lossy(file, stream->rgba[1])))
        av_log(file->owner, AV_LOG_WARNING,
               "'%s': DWA compression has rounded the %s in '%s'; ZIP or PIZ would keep it exact\n",
               file->url, ff_exr_role_name(stream->role), stream->pass->name);

    if (is_arnold_motion(stream))
        av_log(file->owner, AV_LOG_WARNING,
               "'%s': Arnold's motion spans the shutter, and its sign and unit are unconfirmed; "
               "give the filter shutter= unless that is one frame\n",
               file->url);

    if (holds_light(file, stream) && !find_chromaticities(file, stream))
        av_log(file->owner, AV_LOG_WARNING,
               "'%s': the colour space of '%s' is unknown; write EXR and convert it to Rec. 709 "
               "before you encode a video\n",
               file->url, stream->pass->name);
}
