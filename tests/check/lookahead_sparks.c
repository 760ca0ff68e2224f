/*
 * Sparks in fsr2_vulkan's look-ahead: small things that are in neither depth nor motion must stay,
 * and aliasing and noise must not pass for them.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <libavutil/macros.h>

#include "tests/common/render.h"
#include "tests/common/shot.h"
#include "tests/common/test.h"

enum { W = 96, H = 54, NB_FRAMES = 22, NB_SPARKS = 12 };

typedef struct Shower {
    const char *name;
    double light;  /* that a spark adds; or if negative, the part that it takes away */
    double radius; /* in render pixels, as is the next */
    double length;
    double speed;
    double least, most; /* the parts of their light that must be kept, and that may stray */
    int is_still;       /* the camera */
} Shower;

static Shower shower;

static double noise_at(double x, double y, int n)
{
    uint32_t seed = shot_seed(x + 100, y + 100, n);

    random_float(&seed);
    return random_float(&seed);
}

/* A smooth sky over gravel that is finer than the samples. */
static void backdrop(ShotSample *s, double x, double y, int n)
{
    s->motion[0] = shower.is_still ? 0 : -0.37f;
    s->motion[1] = shower.is_still ? 0 : 0.21f;
    x += s->motion[0] * n;
    y += s->motion[1] * n;
    shot_set_gray(s, y < H / 3.0 ? 0.3 + 0.002 * y : 0.1 + 0.1 * noise_at(1.3 * x, 1.3 * y, 0));
}

static void sparks(ShotSample *s, double x, double y, int n)
{
    uint32_t seed = 1;
    double cover = 0;

    backdrop(s, x, y, n);
    for (int i = 0; i < NB_SPARKS; i++) {
        const double angle = 6.283 * random_float(&seed), c = cos(angle), sine = sin(angle);
        const double dx = remainder(x - W * random_float(&seed) - shower.speed * c * n, W);
        const double dy = remainder(y - H * random_float(&seed) - shower.speed * sine * n, H);
        const double along = fmax(fabs(dx * c + dy * sine) - shower.length / 2, 0);

        cover += exp(-pow(hypot(along, dy * c - dx * sine) / shower.radius, 2));
    }
    shot_set_gray(s, s->color[0] +
                         shower.light * (shower.light > 0 ? cover : s->color[0] * fmin(cover, 1)));
}

static double expected_at(ShotScene *scene, int x, int y, int n)
{
    ShotSample s = { 0 };

    scene(&s, (x + 0.5) / 2, (y + 0.5) / 2, n);
    return s.color[0];
}

/* In parts of the light that a scene adds to the backdrop. */
typedef struct Fate {
    double kept;    /* where it belongs */
    double strayed; /* anywhere else */
} Fate;

static Fate fate(ShotScene *scene, const Clip *out, const Clip *plain, int first, int last)
{
    double sum = 0, kept = 0, strayed = 0;

    for (int n = first; n <= last; n++) {
        const Picture change = picture_minus(clip_picture(out, n), clip_picture(plain, n));

        for (int i = 0; i < change.w * change.h; i++) {
            const int x = i % change.w, y = i / change.w;
            const double added = expected_at(scene, x, y, n) - expected_at(backdrop, x, y, n);

            sum += added;
            if (fabs(added) > 0.001 * fabs(shower.light))
                kept += *picture_at(change, x, y);
            else
                strayed += *picture_at(change, x, y);
        }
    }
    return (Fate){ kept / sum, strayed / sum };
}

static Clip *upscale(ShotScene *scene, const char *options)
{
    return shot_upscale(SHOT(scene, .w = W, .h = H, .nb_frames = NB_FRAMES), options);
}

TEST(sparks_need_no_mask)
{
    static const Shower showers[] = {
        { "sparks", 0.8, 0.9, 0, 3, 0.85, 0.03 },
        { "hot sparks", 20, 0.7, 0, 4, 0.84, 0.03 },
        { "rain", 0.3, 0.6, 6, 9, 0.85, 0.06 },
        { "soot", -0.9, 1.1, 0, 3, 0.78, 0.08 },
        { "slow sparks", 0.8, 0.9, 0, 0.7, 0.7, 0.03 },
        { "tiny sparks", 1.5, 0.5, 0, 3, 0.6, 0.08 },
        { "faint sparks", 0.1, 0.9, 0, 3, 0.5, 0.3 },
        { "sparks before a still camera", 0.8, 0.9, 0, 3, 0.75, 0.4, .is_still = 1 },
    };
    const Clip *plain[2] = { NULL };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(showers); i++) {
        const Clip **without = &plain[showers[i].is_still], *out;
        Fate found;

        shower = showers[i];
        *without = *without ? *without : upscale(backdrop, "");
        out = upscale(sparks, "");
        found = fate(sparks, out, *without, 8, 13);

        test_context("%s", shower.name);
        test_note("%.2f kept, %.2f strayed", found.kept, found.strayed);
        CHECK_GE(found.kept, shower.least);
        CHECK_LE(found.strayed, shower.most);
        for (int n = 0; n < NB_FRAMES; n += NB_FRAMES - 1)
            CHECK_GE(fate(sparks, out, *without, n, n).kept, shower.least);
    }
}

TEST(a_short_window_keeps_sparks_too)
{
    shower = (Shower){ "sparks", 0.8, 0.9, 0, 3 };
    for (int future = 1; future <= 4; future += 3) {
        const char *options = test_format(":lookahead=%d", future);
        const Fate found =
            fate(sparks, upscale(sparks, options), upscale(backdrop, options), 8, 13);

        test_context("%s", options);
        test_note("%.2f kept, %.2f strayed", found.kept, found.strayed);
        CHECK_GE(found.kept, 0.85);
    }
}

/* At this size its window frames are a tenth of a pixel wide, and few frames hit them. */
TEST(nothing_sparkles_in_a_still_picture)
{
    const Clip *out = RUN("testscene_vulkan=size=96x54:jitter=halton:outputs=color+depth+motion:"
                          "camera_speed=0:object_speed=0,"
                          "fsr2_vulkan=inputs=depth+motion:format=gbrpf32",
                          .max_frames = 48)
                          .out[0];
    double worst = INFINITY;

    for (int n = 16; n < 48; n++)
        worst = fmin(worst, picture_psnr(picture_srgb(clip_picture(out, n)),
                                         picture_srgb(clip_picture(out, n - 1))));
    test_note("%.1f dB between frames, at worst", worst);
    CHECK_GE(worst, 40);
}

/* A path tracer's: each is one sample of one frame. */
static void fireflies(ShotSample *s, double x, double y, int n)
{
    backdrop(s, x, y, n);
    if (noise_at(x + render_jitter(n, 0), y + render_jitter(n, 1), n) < 0.002)
        shot_set_gray(s, 1);
}

TEST(a_firefly_is_no_spark)
{
    Fate found;

    shower = (Shower){ "fireflies", 1 };
    found = fate(fireflies, upscale(fireflies, ""), upscale(backdrop, ""), 8, 13);
    test_note("%.2f kept", found.kept);
    CHECK_LE(found.kept, 0.4);
}
