/*
 * Prints a pass as it is compiled at run time, so that the build can check it.
 *
 * It is linked with one pass, which -DSHADER names. With an argument, the device
 * has all optional features.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <stdio.h>

#include "core/shader.h"

#ifndef SHADER
#define SHADER ff_post_core_copy
#endif

extern const FFPostShader SHADER;

int main(int argc, char **argv)
{
    static FFPostVariant variant;
    const FFPostShader *shader = &SHADER;
    int nb_images = 0, binding;
    AVBPrint source;
    size_t push_size;

    variant.have_float16 = variant.have_matrices = argc > 1;
    for (int i = 0; i < shader->nb_params; i++) {
        const FFPostKind kind = shader->params[i].kind;

        if (kind != FF_POST_INPUT && kind != FF_POST_OUTPUT)
            continue;
        if (nb_images == FF_POST_MAX_IMAGES) {
            fprintf(stderr, "%s has more than %d images\n", shader->name, FF_POST_MAX_IMAGES);
            return 1;
        }
        variant.images[nb_images].layout = ff_post_default_layout;
        for (int plane = 0; plane < FF_POST_MAX_PLANES; plane++)
            variant.images[nb_images].bindings[plane] = nb_images;
        nb_images++;
    }
    binding = variant.nb_planes = nb_images;
    for (int i = 0; i < shader->nb_params && binding < FF_POST_MAX_BINDINGS; i++) {
        const FFPostParam *param = &shader->params[i];

        if (param->kind == FF_POST_WRITE || param->kind == FF_POST_READ_WRITE)
            variant.formats[binding] = ff_post_shader_dummy_format(param);
        binding += param->kind > FF_POST_OUTPUT;
    }

    av_bprint_init(&source, 0, AV_BPRINT_SIZE_UNLIMITED);
    push_size = ff_post_shader_print(&source, shader, &variant);
    if (push_size > FF_POST_MAX_PUSH || shader->nb_params > FF_POST_MAX_PARAMS) {
        fprintf(stderr, "%s has %d parameters and %zu bytes of values; the limits are %d and %d\n",
                shader->name, shader->nb_params, push_size, FF_POST_MAX_PARAMS, FF_POST_MAX_PUSH);
        return 1;
    }
    fputs(source.str, stdout);
    return av_bprint_finalize(&source, NULL) < 0;
}
