/*
 * Builds, binds and dispatches compute passes.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <string.h>

#include "libavutil/intreadwrite.h"
#include "libavutil/mem.h"

#include "core/pass.h"

/** The arguments of one run, sorted into what picks a pipeline and what is handed to it. */
typedef struct Call {
    FFPostVariant variant;
    uint32_t constants[FF_POST_MAX_PARAMS];

    const FFPostParam *params[FF_POST_MAX_BINDINGS];
    struct pl_desc_binding bindings[FF_POST_MAX_BINDINGS];
    int nb_bindings;
    uint8_t push[FF_POST_MAX_PUSH];
} Call;

static const struct pl_desc descriptors[] = {
    [FF_POST_INPUT] = { .type = PL_DESC_SAMPLED_TEX },
    [FF_POST_OUTPUT] = { .type = PL_DESC_STORAGE_IMG, .access = PL_DESC_ACCESS_WRITEONLY },
    [FF_POST_NEAREST] = { .type = PL_DESC_SAMPLED_TEX },
    [FF_POST_LINEAR] = { .type = PL_DESC_SAMPLED_TEX },
    [FF_POST_WRITE] = { .type = PL_DESC_STORAGE_IMG, .access = PL_DESC_ACCESS_WRITEONLY },
    [FF_POST_READ_WRITE] = { .type = PL_DESC_STORAGE_IMG, .access = PL_DESC_ACCESS_READWRITE },
    [FF_POST_READ_BUFFER] = { .type = PL_DESC_BUF_STORAGE, .access = PL_DESC_ACCESS_READONLY },
    [FF_POST_BUFFER] = { .type = PL_DESC_BUF_STORAGE, .access = PL_DESC_ACCESS_READWRITE },
};

static const void *pointer_arg(const FFPostParam *param, const void *args)
{
    return *(const void *const *)((const uint8_t *)args + param->offset);
}

static int add_binding(Call *call, const FFPostParam *param, const void *object)
{
    const int n = call->nb_bindings++;
    pl_tex tex = object;

    call->params[n] = param;
    call->bindings[n].object = object;
    if (descriptors[param->kind].type == PL_DESC_STORAGE_IMG)
        call->variant.formats[n] =
            tex ? tex->params.format->glsl_format : ff_post_shader_dummy_format(param);
    else if (tex &&
             (param->kind == FF_POST_LINEAR ||
              (param->kind == FF_POST_INPUT && tex->params.format->caps & PL_FMT_CAP_LINEAR)))
        call->bindings[n].sample_mode = PL_TEX_SAMPLE_LINEAR;
    return n;
}

/* libplacebo binds a texture only once in a pass, so the images share their bindings. */
static int add_plane(Call *call, const FFPostParam *param, pl_tex tex)
{
    for (int n = 0; n < call->nb_bindings; n++) {
        if (call->bindings[n].object == tex && call->params[n]->kind == param->kind)
            return n;
    }
    return add_binding(call, param, tex);
}

static void add_image(Call *call, int index, const FFPostParam *param, const FFPostImage *image)
{
    pl_tex unused = NULL; /* stands in for the planes that the image lacks */

    for (int i = FF_POST_MAX_PLANES - 1; image && i >= 0; i--)
        unused = image->planes[i] ? image->planes[i] : unused;
    for (int i = 0; i < FF_POST_MAX_PLANES; i++)
        call->variant.images[index].bindings[i] =
            add_plane(call, param, image && image->planes[i] ? image->planes[i] : unused);
    call->variant.images[index].layout = image ? image->layout : ff_post_default_layout;
}

static void sort_arguments(Call *call, const FFPostShader *shader, const void *args)
{
    size_t push_end = 0;
    int nb_images = 0;

    for (int i = 0; i < shader->nb_params; i++) {
        const FFPostParam *param = &shader->params[i];
        const uint8_t *value = (const uint8_t *)args + param->offset;

        if (param->kind == FF_POST_CONSTANT) {
            call->constants[i] = AV_RN32(value);
        } else if (param->kind == FF_POST_VALUE) {
            memcpy(call->push + ff_post_shader_push_offset(param, &push_end), value, param->size);
        } else if (param->kind <= FF_POST_OUTPUT) {
            const FFPostImage *image = pointer_arg(param, args);
            uint8_t *size = call->push + ff_post_shader_push_offset(param, &push_end);

            AV_WN32(size, image ? image->w | image->h << 16 : 0);
            add_image(call, nb_images++, param, image);
        }
    }
    call->variant.nb_planes = call->nb_bindings;
    for (int i = 0; i < shader->nb_params; i++) {
        if (shader->params[i].kind > FF_POST_OUTPUT)
            add_binding(call, &shader->params[i], pointer_arg(&shader->params[i], args));
    }
}

static int build_pass(FFPostGPU *gpu, const FFPostShader *shader, Call *call, pl_pass *pass)
{
    struct pl_constant constants[FF_POST_MAX_PARAMS];
    struct pl_desc descs[FF_POST_MAX_BINDINGS];
    struct pl_pass_params params = {
        .type = PL_PASS_COMPUTE,
        .descriptors = descs,
        .num_descriptors = call->nb_bindings,
        .constants = constants,
        .constant_data = call->constants,
    };
    AVBPrint source;
    int ret = AVERROR(ENOMEM);

    for (int n = 0; n < call->nb_bindings; n++) {
        descs[n] = descriptors[call->params[n]->kind];
        descs[n].name = call->params[n]->name;
        descs[n].binding = n;
    }
    for (int i = 0; i < shader->nb_params; i++) {
        if (shader->params[i].kind == FF_POST_CONSTANT)
            constants[params.num_constants++] = (struct pl_constant){
                .type = PL_VAR_UINT, /* only its size matters */
                .id = i,
                .offset = i * sizeof(*call->constants),
            };
    }

    av_bprint_init(&source, 0, AV_BPRINT_SIZE_UNLIMITED);
    params.push_constants_size = ff_post_shader_print(&source, shader, &call->variant);
    params.glsl_shader = source.str;
    if (av_bprint_is_complete(&source)) {
        *pass = pl_pass_create(gpu->pl, &params);
        ret = *pass ? 0 : ff_post_gpu_failed(gpu, "build a shader");
    }
    av_bprint_finalize(&source, NULL);
    return ret;
}

static int find_pipeline(FFPostGPU *gpu, const FFPostShader *shader, Call *call,
                         FFPostPipeline **pipeline)
{
    FFPostPipeline *p;
    pl_pass pass = NULL;
    int ret;

    for (int i = 0; i < gpu->nb_pipelines; i++) {
        *pipeline = p = &gpu->pipelines[i];
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c)
        if (p->shader == shader && !memcmp(&p->variant, &call->variant, sizeof(p->variant)) &&
            !memcmp(p->constants, call->constants, sizeof(p->constants)))
            return 0;
    }

    if ((ret = build_pass(gpu, shader, call, &pass)) < 0)
        return ret;
    p = av_realloc_array(gpu->pipelines, gpu->nb_pipelines + 1, sizeof(*p));
    if (!p) {
        pl_pass_destroy(gpu->pl, &pass);
        return AVERROR(ENOMEM);
    }
    gpu->pipelines = p;
    *pipeline = p = &p[gpu->nb_pipelines++];
    *p = (FFPostPipeline){ .shader = shader, .pass = pass };
    memcpy(&p->variant, &call->variant, sizeof(p->variant));
    memcpy(p->constants, call->constants, sizeof(p->constants));
    return 0;
}

static int bind_dummies(FFPostGPU *gpu, FFPostPipeline *pipeline, Call *call)
{
    for (int n = 0; n < call->nb_bindings; n++) {
        const FFPostParam *param = call->params[n];
        const void **dummy = &pipeline->dummies[n];
        int ret;

        if (call->bindings[n].object)
            continue;
        if (descriptors[param->kind].type == PL_DESC_BUF_STORAGE)
            ret = ff_post_buffer(gpu, (pl_buf *)dummy, 64, NULL);
        else
            ret = ff_post_texture(gpu, (pl_tex *)dummy, param->type[0] == 'u' ? "r32u" : "r32f", 1,
                                  1, NULL);
        if (ret < 0)
            return ret;
        call->bindings[n].object = *dummy;
    }
    return 0;
}

/* The texture of a borrowed frame points to where that frame records its image's layout. */
static void record_layouts(FFPostQueue *queue, const Call *call)
{
    for (int n = 0; n < call->nb_bindings; n++) {
        const enum pl_desc_type type = descriptors[call->params[n]->kind].type;
        pl_tex tex = call->bindings[n].object;

        if (type != PL_DESC_BUF_STORAGE && tex->params.user_data)
            ff_post_queue_set_layout(queue, tex->params.user_data,
                                     type == PL_DESC_SAMPLED_TEX
                                         ? VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
                                         : VK_IMAGE_LAYOUT_GENERAL);
    }
}

int ff_post_pass_run(FFPostGPU *gpu, const FFPostShader *shader, int nb_x, int nb_y,
                     const void *args)
{
    FFPostPipeline *pipeline;
    Call call;
    int ret;

    memset(&call, 0, sizeof(call));
    call.variant.have_float16 = gpu->device->have_float16;
    call.variant.have_matrices = gpu->device->have_matrices;
    sort_arguments(&call, shader, args);
    if ((ret = find_pipeline(gpu, shader, &call, &pipeline)) < 0 ||
        (ret = bind_dummies(gpu, pipeline, &call)) < 0)
        return ret;

    const struct pl_pass_run_params run = {
        .pass = pipeline->pass,
        .desc_bindings = call.bindings,
        .push_constants = call.push,
        .compute_groups = { FF_POST_CEIL_DIV(nb_x, shader->group[0]),
                            FF_POST_CEIL_DIV(nb_y, shader->group[1]), 1 },
    };
    if (gpu->stats)
        ff_post_stats_run(gpu->stats, run, shader->name);
    else
        ff_post_queue_run(gpu->device->queue, gpu->pl, &run, false);
    if ((ret = ff_post_gpu_check(gpu, "run a shader")) >= 0)
        record_layouts(gpu->device->queue, &call);
    return ret;
}
