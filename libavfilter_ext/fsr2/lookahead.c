/*
 * Look-ahead: makes each frame from the raw samples of the frames before and after it.
 *
 * The window holds copies of the inputs, so no frame of a decoder is kept waiting, and it is one
 * texture, so one pass can read all of it.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "fsr2/lookahead.h"
#include "core/color.h"
#include "fsr2/pads.h"
#include "fsr2/picture.h"
#include "fsr2/trail.h"
#include "fsr2/weights.h"

FF_POST_DECLARE_PASS(fsr2_ahead_keep, FSR2_AHEAD_KEEP_PARAMS);
FF_POST_DECLARE_PASS(fsr2_ahead_move, FSR2_AHEAD_MOVE_PARAMS);
FF_POST_DECLARE_PASS(fsr2_ahead_link, FSR2_AHEAD_LINK_PARAMS);
FF_POST_DECLARE_PASS(fsr2_ahead_mark, FSR2_AHEAD_MARK_PARAMS);
FF_POST_DECLARE_PASS(fsr2_ahead_gather, FSR2_AHEAD_GATHER_PARAMS);
FF_POST_DECLARE_PASS(fsr2_ahead_resolve, FSR2_AHEAD_RESOLVE_PARAMS);
FF_POST_DECLARE_PASS(fsr2_ahead_refine, FSR2_AHEAD_REFINE_PARAMS);

#define MIN_SLOTS 9 ///< the real-time path does better than a shorter window

/* The workgroups that wait for a shot's end: enough to fill a GPU, and few enough to start at
 * little cost. Each takes several tiles, but so few that a dispatch is no longer than the gathering
 * of a 4K frame, for the sake of a weak GPU's watchdog. */
#define STANDBY_GROUPS 512
#define MAX_TILES      10

static int with_border(int size)
{
    return size + 2 * SLOT_BORDER;
}

static int slot_size_for(int size)
{
    return FFALIGN(with_border(size), MARK_CELL);
}

static int max_slots(const FFPostGPU *gpu, int slot_size)
{
    return (int)gpu->pl->limits.max_tex_2d_dim / slot_size;
}

int ff_post_fsr2_lookahead_delay(FFPostGPU *gpu, FFPostFSR2Lookahead *ahead, int nb_future)
{
    const AVFilterLink *link = gpu->ctx->inputs[0];
    const int wanted =
        av_clip(AHEAD_SLOTS - 1 - nb_future, AHEAD_MIN_PAST, AHEAD_MAX_PAST) + 1 + nb_future;
    const int room =
        max_slots(gpu, slot_size_for(link->w)) * max_slots(gpu, slot_size_for(link->h));
    const bool is_new = !ahead->nb_slots;

    if (is_new)
        ahead->nb_slots = av_clip(room, 1, wanted);
    ahead->delay =
        ahead->nb_slots < MIN_SLOTS ? 0 : FF_POST_CEIL_DIV(nb_future * ahead->nb_slots, wanted);
    if (is_new && ahead->delay < nb_future)
        av_log(gpu->ctx, AV_LOG_WARNING,
               "The GPU's largest texture holds only %d frames of %dx%d, so lookahead is %d\n",
               room, link->w, link->h, ahead->delay);
    return ahead->delay;
}

/* Of the grids that fit a texture, the one that leaves the fewest slots unused; or no columns. */
static FFPostFSR2Grid choose_grid(const FFPostGPU *gpu, int nb_slots, int slot_w, int slot_h)
{
    FFPostFSR2Grid grid = { { slot_w, slot_h }, 0 };
    int fewest = INT_MAX;

    for (int columns = 1; columns <= FFMIN(max_slots(gpu, slot_w), nb_slots); columns++) {
        const int rows = FF_POST_CEIL_DIV(nb_slots, columns);

        if (rows <= max_slots(gpu, slot_h) && rows * columns < fewest) {
            fewest = rows * columns;
            grid.columns = columns;
        }
    }
    return grid;
}

/* Give an atlas a new grid, and keep what it holds. A texel covers cell by cell samples. */
static int regrid(FFPostGPU *gpu, FFPostFSR2Lookahead *ahead, pl_tex *atlas, const char *format,
                  int cell, const FFPostFSR2Grid *grid)
{
    const int *old = ahead->grid.slot_size;
    const int slot_w = grid->slot_size[0] / cell, slot_h = grid->slot_size[1] / cell;
    const int w = grid->columns * slot_w;
    const int h = FF_POST_CEIL_DIV(ahead->nb_slots, grid->columns) * slot_h;
    int ret;

    if (!*atlas)
        return ff_post_texture(gpu, atlas, format, w, h, NULL);

    FFSWAP(pl_tex, *atlas, ahead->spare);
    if ((ret = ff_post_texture(gpu, atlas, format, w, h, NULL)) < 0 ||
        (ret = FF_POST_RUN(
             gpu, fsr2_ahead_move, w, h, .p_old_slot_size = { old[0] / cell, old[1] / cell },
             .p_slot_size = { slot_w, slot_h }, .p_old_columns = ahead->grid.columns,
             .p_columns = grid->columns, .old_atlas = ahead->spare, .atlas = *atlas)) < 0)
        return ret;
    return ff_post_texture(gpu, &ahead->spare, format, 1, 1, NULL);
}

/* Slots start at the size of the link, which any render_w and render_h fit, and only grow. */
static int make_room(FFPostGPU *gpu, FFPostFSR2Lookahead *ahead, const FFPostImage *color,
                     bool has_masks)
{
    const AVFilterLink *link = gpu->ctx->inputs[0];
    const int *size = ahead->grid.slot_size;
    FFPostFSR2Grid grid;
    int ret;

    if (with_border(color->w) <= size[0] && with_border(color->h) <= size[1])
        return 0;

    grid =
        choose_grid(gpu, ahead->nb_slots, FFMAX(slot_size_for(FFMAX(color->w, link->w)), size[0]),
                    FFMAX(slot_size_for(FFMAX(color->h, link->h)), size[1]));
    if (!grid.columns) {
        av_log(gpu->ctx, AV_LOG_ERROR,
               "The colour has grown to %dx%d, and the GPU's largest texture cannot hold %d such "
               "frames: lower lookahead\n",
               color->w, color->h, ahead->nb_slots);
        return AVERROR(EINVAL);
    }
    if ((ret = regrid(gpu, ahead, &ahead->color, FSR2_WORKING_FORMAT, 1, &grid)) < 0 ||
        (ret = regrid(gpu, ahead, &ahead->surface, "rgba16hf", 1, &grid)) < 0 ||
        (ret = regrid(gpu, ahead, &ahead->marks, "rg8", MARK_CELL, &grid)) < 0 ||
        (has_masks && (ret = regrid(gpu, ahead, &ahead->masks, "rg8", 1, &grid)) < 0))
        return ret;
    ahead->grid = grid;
    return ff_post_buffer(gpu, &ahead->frames, sizeof(float[AHEAD_MAX_SLOTS][FRAME_FLOATS]), NULL);
}

static int origin(const FFPostFSR2Grid *grid, int slot, int axis)
{
    const int cell = axis ? slot / grid->columns : slot % grid->columns;

    return cell * grid->slot_size[axis] + SLOT_BORDER;
}

static int link_frame(FFPostGPU *gpu, const FFPostFSR2Lookahead *ahead, const FFPostSources *in,
                      pl_buf meter, int slot)
{
    const AVFilterLink *outlink = gpu->ctx->outputs[0];
    const FFPostFSR2Grid *grid = &ahead->grid;
    const int prev = (slot + ahead->nb_slots - 1) % ahead->nb_slots;

    return FF_POST_RUN(
        gpu, fsr2_ahead_link, 1, 1, .p_origin = { origin(grid, slot, 0), origin(grid, slot, 1) },
        .p_prev_origin = { origin(grid, prev, 0), origin(grid, prev, 1) },
        .p_size = FSR2_VEC2(ahead->slots[slot].size), .p_jitter = FSR2_VEC2(in->camera.jitter),
        .p_output_size = { (float)outlink->w, (float)outlink->h }, .p_slot = slot,
        .p_prev_slot = prev, .p_nb_kept = (int)FFMIN(ahead->nb_added, ahead->nb_slots),
        .p_reset = in->camera.reset || !in->pad[FSR2_MOTION] || !ahead->nb_added ||
                   in->camera.index != ahead->next_index,
        .meter = meter, .atlas_color = ahead->color, .atlas_surface = ahead->surface,
        .frames = ahead->frames);
}

int ff_post_fsr2_lookahead_add(FFPostGPU *gpu, FFPostFSR2Lookahead *ahead, const FFPostSources *in,
                               pl_buf meter, pl_tex masks, float sharpness)
{
    const AVFilterLink *outlink = gpu->ctx->outputs[0];
    const int slot = (int)(ahead->nb_added % ahead->nb_slots);
    const int w = in->color->w, h = in->color->h;
    int ret;

    ahead->slots[slot].size[0] = (float)w;
    ahead->slots[slot].size[1] = (float)h;
    ahead->slots[slot].sharpness = sharpness;
    ahead->alpha |= in->color->layout.alpha != ALPHA_NONE;

    if ((ret = make_room(gpu, ahead, in->color, masks)) < 0 ||
        (ret = FF_POST_RUN(
             gpu, fsr2_ahead_keep, with_border(w), FF_POST_CEIL_DIV(with_border(h), KEEP_ROWS),
             .k_masks = masks != NULL,
             .p_origin = { origin(&ahead->grid, slot, 0), origin(&ahead->grid, slot, 1) },
             .p_ratio = { (float)outlink->w / (float)w, (float)outlink->h / (float)h },
             .in_color = in->color, .in_depth = in->pad[FSR2_DEPTH],
             .in_motion = in->pad[FSR2_MOTION], .meter = meter, .masks = masks,
             .atlas_color = ahead->color, .atlas_surface = ahead->surface,
             .atlas_masks = ahead->masks, .atlas_marks = ahead->marks)) < 0 ||
        (ret = link_frame(gpu, ahead, in, meter, slot)) < 0)
        return ret;
    ahead->nb_added++;
    ahead->next_index = in->camera.index + 1;
    return 0;
}

static int64_t oldest_frame(const FFPostFSR2Lookahead *ahead)
{
    return FFMAX(ahead->nb_added - ahead->nb_slots, 0);
}

/* The arguments for FSR2_AHEAD_WINDOW_PARAMS and the colour; the window stops before frame end. */
#define WINDOW_ARGS(ahead, now, end, out)                                                        \
    .k_masks = (ahead)->masks != NULL, .p_size = { (float)(out)->w, (float)(out)->h },           \
    .p_texel = { 1 / (float)(ahead)->color->params.w, 1 / (float)(ahead)->color->params.h },     \
    .p_slot_size = FSR2_VEC2((ahead)->grid.slot_size), .p_columns = (ahead)->grid.columns,       \
    .p_nb_slots = (ahead)->nb_slots,                                                             \
    .p_oldest_slot = (int)(oldest_frame(ahead) % (ahead)->nb_slots),                             \
    .p_nb_frames = (int)((end)-oldest_frame(ahead)), .p_now = (int)((now)-oldest_frame(ahead)),  \
    .frames = (ahead)->frames, .atlas_color = (ahead)->color, .atlas_surface = (ahead)->surface, \
    .atlas_masks = (ahead)->masks

/* The arguments for FSR2_AHEAD_SAMPLES_PARAMS. */
#define SAMPLES_ARGS(ahead, out) \
    WINDOW_ARGS(ahead, (ahead)->nb_shown, (ahead)->nb_added, out), .atlas_marks = (ahead)->marks

/* The arguments for FSR2_AHEAD_RESOLVE_PARAMS. */
#define RESOLVE_ARGS(ahead, size, store, out)                                                \
    .k_alpha = (ahead)->alpha, .k_store = (store),                                           \
    .p_pixel = { 1 / (float)(ahead)->means->params.w, 1 / (float)(ahead)->means->params.h }, \
    .p_step = { (size)[0] / (float)(out)->w, (size)[1] / (float)(out)->h },                  \
    .means = (ahead)->means, .moments = (ahead)->moments, .meter = (ahead)->meter,           \
    .out_image = (out)

static int mark_frame(FFPostGPU *gpu, const FFPostFSR2Lookahead *ahead, int64_t n, int64_t end,
                      const FFPostImage *out)
{
    const float *size = ahead->slots[n % ahead->nb_slots].size;

    return FF_POST_RUN(gpu, fsr2_ahead_mark, slot_size_for((int)size[0]) / MARK_CELL,
                       slot_size_for((int)size[1]) / MARK_CELL, WINDOW_ARGS(ahead, n, end, out),
                       .marks = ahead->marks);
}

/* A frame is marked once its witnesses have come, so the last third of the future is not yet. */
static int mark_frames(FFPostGPU *gpu, FFPostFSR2Lookahead *ahead, const FFPostImage *out)
{
    const int wait = FFMIN((ahead->delay + 1) / 3, MARK_DELAY);
    const int64_t last = FFMIN(ahead->nb_shown + ahead->delay - wait, ahead->nb_added - 1);
    int ret = 0;

    while (ahead->nb_marked <= last && ret >= 0) {
        const int64_t n = ahead->nb_marked++;

        ret = mark_frame(gpu, ahead, n, FFMIN(n + 1 + wait, ahead->nb_added), out);
    }
    return ret;
}

static int gather(FFPostGPU *gpu, FFPostFSR2Lookahead *ahead, const FFPostImage *out)
{
    const int w = FFALIGN(out->w, 2), h = FFALIGN(out->h, 2);
    int ret;

    if ((ret = ff_post_texture(gpu, &ahead->means, FSR2_WORKING_FORMAT, w, h, NULL)) < 0 ||
        (ret = ff_post_texture(gpu, &ahead->moments, "rgba8", w, h, NULL)) < 0 ||
        (ret = ff_post_buffer(gpu, &ahead->meter, METER_SIZE * sizeof(float), NULL)) < 0)
        return ret;
    return FF_POST_RUN(gpu, fsr2_ahead_gather, w / 2, h / 2, SAMPLES_ARGS(ahead, out),
                       .k_alpha = ahead->alpha, .means = ahead->means, .moments = ahead->moments,
                       .meter = ahead->meter);
}

static int load_refiner(FFPostGPU *gpu, FFPostFSR2Lookahead *ahead)
{
    const char *const parts[] = { ff_post_fsr2_refiner, NULL };
    const int size = sizeof(uint16_t[REFINE_STAGES][REFINE_STAGE_ROWS][REFINE_WIDTH]);

    return ff_post_fsr2_load_weights(gpu, &ahead->weights, size, parts);
}

static int refine(FFPostGPU *gpu, FFPostFSR2Lookahead *ahead, const float size[2], int store,
                  const FFPostImage *out)
{
    const int nb_tiles =
        FF_POST_CEIL_DIV(out->w, REFINE_TILE_W) * FF_POST_CEIL_DIV(out->h, REFINE_TILE_H);
    const int nb_bands = FF_POST_CEIL_DIV(nb_tiles, STANDBY_GROUPS * MAX_TILES);
    const int band = FF_POST_CEIL_DIV(nb_tiles, nb_bands);
    /* On a CPU even an idle workgroup is dear. */
    const int nb_groups =
        gpu->device->is_software ? FF_POST_CEIL_DIV(band, MAX_TILES) : FFMIN(band, STANDBY_GROUPS);
    const int nb_threads = nb_groups * ff_post_fsr2_ahead_refine.group[0];
    int ret = ahead->weights ? 0 : load_refiner(gpu, ahead);

    for (int first = 0; first < nb_tiles && ret >= 0; first += band) {
        if (nb_bands > 1 && (ret = ff_post_gpu_submit(gpu)) < 0)
            return ret;
        ret = FF_POST_RUN(gpu, fsr2_ahead_refine, nb_threads, 1, SAMPLES_ARGS(ahead, out),
                          RESOLVE_ARGS(ahead, size, store, out), .p_delay = ahead->delay,
                          .p_tiles = { first, FFMIN(first + band, nb_tiles) },
                          .weights = ahead->weights);
    }
    return ret;
}

static int resolve(FFPostGPU *gpu, FFPostFSR2Lookahead *ahead, int slot, int store,
                   const FFPostImage *out)
{
    const int w = ahead->means->params.w / 2, h = ahead->means->params.h / 2;
    const float *size = ahead->slots[slot].size;
    const int ret =
        FF_POST_RUN(gpu, fsr2_ahead_resolve, w, h, RESOLVE_ARGS(ahead, size, store, out));

    return ret < 0 || store == RESOLVE_SAMPLES ? ret : refine(gpu, ahead, size, store, out);
}

static int sharpen(FFPostGPU *gpu, FFPostFSR2Lookahead *ahead, int slot, const FFPostImage *out)
{
    FFPostImage working;
    int ret = ff_post_texture(gpu, &ahead->working, FSR2_WORKING_FORMAT, out->w, out->h, NULL);

    if (ret < 0)
        return ret;
    working = ff_post_texture_image(ahead->working, out->w, out->h);
    if ((ret = resolve(gpu, ahead, slot, RESOLVE_WORKING, &working)) < 0)
        return ret;
    return ff_post_fsr2_finish(gpu, ahead->working, ahead->meter, ahead->slots[slot].sharpness,
                               out);
}

int ff_post_fsr2_lookahead_show(FFPostGPU *gpu, FFPostFSR2Lookahead *ahead, bool samples,
                                const FFPostImage *out)
{
    const int slot = (int)(ahead->nb_shown % ahead->nb_slots);
    int ret;

    if ((ret = mark_frames(gpu, ahead, out)) < 0 || (ret = gather(gpu, ahead, out)) < 0)
        return ret;
    ret = samples || !ahead->slots[slot].sharpness
              ? resolve(gpu, ahead, slot, samples ? RESOLVE_SAMPLES : RESOLVE_PICTURE, out)
              : sharpen(gpu, ahead, slot, out);
    ahead->nb_shown++;
    return ret;
}
