/*
 * Prints the GLSL declarations of a pass.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <math.h>
#include <string.h>

#include "libavutil/avassert.h"
#include "libavutil/macros.h"

#include "core/shader.h"

#define LAYOUT_PARAM(type, name) \
    { FF_POST_VALUE, #type, #name, offsetof(FFPostLayout, name), sizeof(ff_post_##type) },

static const FFPostParam layout_fields[] = { LAYOUT_FIELDS(LAYOUT_PARAM) };

const FFPostLayout ff_post_default_layout = {
    .gamma = 1,
    .gamut = { [0] = 1, [5] = 1, [10] = 1, [15] = 1 },
    .slot = { NO_SLOT, NO_SLOT, NO_SLOT, NO_SLOT },
    .luma = { 0.2126f, 0.7152f, 0.0722f }, /* BT.709 */
    .scale = { 1, 1, 1, 1 },
    .code_step = 1,
};

const char *ff_post_shader_dummy_format(const FFPostParam *param)
{
    return param->type[0] == 'u' ? "r32ui" : "r32f";
}

static int is_image(const FFPostParam *param)
{
    return param->kind == FF_POST_INPUT || param->kind == FF_POST_OUTPUT;
}

size_t ff_post_shader_push_offset(const FFPostParam *param, size_t *end)
{
    const size_t size = is_image(param) ? sizeof(uint32_t) : param->size;
    const size_t offset = FFALIGN(*end, size > 8 ? 16 : size);

    *end = offset + size;
    return offset;
}

static size_t print_push_constants(AVBPrint *bp, const FFPostShader *shader)
{
    size_t end = 0;

    for (int i = 0; i < shader->nb_params; i++) {
        const FFPostParam *param = &shader->params[i];
        if (param->kind != FF_POST_VALUE && !is_image(param))
            continue;
        if (!end)
            av_bprintf(bp, "layout(push_constant, std430) uniform Values {\n");
        av_bprintf(bp, "    layout(offset = %zu) ", ff_post_shader_push_offset(param, &end));
        if (is_image(param))
            av_bprintf(bp, "uint %s_extent;\n", param->name);
        else
            av_bprintf(bp, "%s %s;\n", param->type, param->name);
    }
    if (end)
        av_bprintf(bp, "};\n");
    return end;
}

/* An integer and a power of two are exact, and the same in every locale. */
static void print_float(AVBPrint *bp, float value)
{
    int exponent;
    const float mantissa = frexpf(value, &exponent);

    av_bprintf(bp, "%d.0 * exp2(%d.0)", (int)ldexpf(mantissa, 24), exponent - 24);
}

static void print_layout(AVBPrint *bp, const char *name, const FFPostLayout *layout)
{
    av_bprintf(bp, "const Image %s = Image(", name);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(layout_fields); i++) {
        const FFPostParam *field = &layout_fields[i];
        const void *values = (const uint8_t *)layout + field->offset;

        av_bprintf(bp, "%s\n    %s(", i ? "," : "", field->type);
        for (size_t n = 0; n < field->size / sizeof(float); n++) {
            av_bprintf(bp, "%s", n ? ", " : "");
            if (strchr("fvm", field->type[0])) /* float, vec or mat */
                print_float(bp, ((const float *)values)[n]);
            else
                av_bprintf(bp, "%d", ((const int32_t *)values)[n]);
        }
        av_bprintf(bp, ")");
    }
    av_bprintf(bp, ");\n");
    av_bprintf(bp, "#define %s_size ivec2(%s_extent & 0xffffu, %s_extent >> 16)\n", name, name,
               name);
}

static void print_binding(AVBPrint *bp, const FFPostVariant *variant, int binding)
{
    const char *format = variant->formats[binding];

    av_bprintf(bp, "layout(binding = %d%s%s) ", binding, format ? ", " : "", format ? format : "");
}

static void print_planes(AVBPrint *bp, const FFPostParam *param, const FFPostVariant *variant,
                         const int *bindings, int *nb_declared)
{
    for (int i = 0; i < FF_POST_MAX_PLANES; i++) {
        if (bindings[i] == *nb_declared) {
            print_binding(bp, variant, (*nb_declared)++);
            av_bprintf(bp, "uniform %s plane_%d;\n",
                       param->kind == FF_POST_INPUT ? "sampler2D" : "writeonly restrict image2D",
                       bindings[i]);
        }
        av_bprintf(bp, "#define %s_plane%d plane_%d\n", param->name, i, bindings[i]);
    }
}

static void print_resource(AVBPrint *bp, const FFPostParam *param, const FFPostVariant *variant,
                           int binding)
{
    static const char *const qualifiers[] = {
        [FF_POST_NEAREST] = "",
        [FF_POST_LINEAR] = "",
        [FF_POST_WRITE] = "writeonly restrict ",
        [FF_POST_READ_WRITE] = "restrict ",
        [FF_POST_READ_BUFFER] = "readonly restrict ",
        [FF_POST_BUFFER] = "restrict ",
    };

    print_binding(bp, variant, binding);
    av_bprintf(bp, "%s", qualifiers[param->kind]);
    if (param->kind >= FF_POST_READ_BUFFER)
        av_bprintf(bp, "buffer Buffer%d { %s %s[]; };\n", binding, param->type, param->name);
    else
        av_bprintf(bp, "uniform %s %s;\n", param->type, param->name);
}

size_t ff_post_shader_print(AVBPrint *bp, const FFPostShader *shader, const FFPostVariant *variant)
{
    int nb_images = 0, nb_planes = 0, binding = variant->nb_planes;
    size_t push_size;

    av_bprintf(bp,
               "#version 450\n"
               "#extension GL_EXT_control_flow_attributes : require\n"
               "#extension GL_GOOGLE_cpp_style_line_directive : require\n"
               "#define HAVE_FLOAT16 %d\n"
               "#define HAVE_MATRICES %d\n"
               "layout(local_size_x = %d, local_size_y = %d) in;\n"
               "layout(std430) buffer;\n",
               variant->have_float16, variant->have_matrices, shader->group[0], shader->group[1]);

    av_bprintf(bp, "struct Image {\n");
    for (size_t i = 0; i < FF_ARRAY_ELEMS(layout_fields); i++)
        av_bprintf(bp, "    %s %s;\n", layout_fields[i].type, layout_fields[i].name);
    av_bprintf(bp, "};\n");

    push_size = print_push_constants(bp, shader);

    for (int i = 0; i < shader->nb_params; i++) {
        const FFPostParam *param = &shader->params[i];

        if (param->kind == FF_POST_CONSTANT) {
            av_bprintf(bp, "layout(constant_id = %d) const %s %s = %s(1);\n", i, param->type,
                       param->name, param->type);
        } else if (is_image(param)) {
            print_layout(bp, param->name, &variant->images[nb_images].layout);
            print_planes(bp, param, variant, variant->images[nb_images++].bindings, &nb_planes);
        } else if (param->kind != FF_POST_VALUE) {
            print_resource(bp, param, variant, binding++);
        }
    }
    av_assert0(nb_planes == variant->nb_planes);

    av_bprint_append_data(bp, shader->source, strlen(shader->source));
    return push_size;
}
