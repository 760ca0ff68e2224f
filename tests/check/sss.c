/*
 * The model of sss_vulkan against Burley's closed forms and the brute-force reference.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <libavutil/mathematics.h>

#include "tests/common/test.h"
#include "tests/ref/sss.h"

typedef struct Scene Scene;

/** The depth in millimetres of the surface that a ray meets, or 0. The ray is (u, v, 1). */
typedef double Shape(const Scene *scene, double u, double v);
/** The light at a point of the surface. */
typedef double Lighting(const Scene *scene, const double *point);

struct Scene {
    int w, h;
    double fov;
    double d[3];
    Shape *shape;
    Lighting *lighting;
    double depth;    /* of the plane on the axis, or of the sphere's centre */
    double slope;    /* of the plane, along x */
    double heading;  /* of the light's edge, in radians; 0 is upright */
    double shift_px; /* of the whole picture, to the right */
    double aspect;   /* a pixel's width over its height; 0 is square */
};

#define SPHERE_RADIUS 100.0

static double plane(const Scene *scene, double u, double v)
{
    return scene->depth / (1 - scene->slope * u);
}

static double sphere(const Scene *scene, double u, double v)
{
    const double a = 1 + u * u + v * v, z = scene->depth;
    const double discriminant = z * z - a * (z * z - SPHERE_RADIUS * SPHERE_RADIUS);

    return discriminant > 0 ? (z - sqrt(discriminant)) / a : 0;
}

/* Ridges and furrows, with slopes of up to 60 degrees. */
static double folds(const Scene *scene, double u, double v)
{
    return scene->depth * (1 + 0.03 * sin(50 * u) + 0.02 * cos(35 * v));
}

/* A bar well in front of a wall, at a slant to the pixel grid. */
static double bar(const Scene *scene, double u, double v)
{
    return fabs(u + 0.3 * v) < 0.04 ? 0.7 * scene->depth : scene->depth;
}

/* The distance along a plane from the edge of its shadow. */
static double edge_distance(const Scene *scene, const double *point)
{
    return point[0] * hypot(1, scene->slope) * cos(scene->heading) + point[1] * sin(scene->heading);
}

static double shadow_edge(const Scene *scene, const double *point)
{
    return edge_distance(scene, point) > 0;
}

static double side_light(const Scene *scene, const double *point)
{
    return fmax(point[0] / SPHERE_RADIUS, 0);
}

static double spot(const Scene *scene, const double *point)
{
    return exp(-(point[0] * point[0] + point[1] * point[1]) / 200);
}

static double stripes(const Scene *scene, const double *point)
{
    return fmin(fmax(0.5 + 3 * sin(point[0] / 23 + point[1] / 14), 0.02), 1);
}

static double pixel_tangent(const Scene *scene)
{
    return 2 * tan(scene->fov * M_PI / 360) / scene->h;
}

static double pixel_aspect(const Scene *scene)
{
    return scene->aspect > 0 ? scene->aspect : 1;
}

static double facing_area(const Scene *scene, double depth)
{
    return pixel_aspect(scene) * pow(depth * pixel_tangent(scene), 2);
}

static void locate(const Scene *scene, double x, double y, double *point)
{
    const double u =
        (x + 0.5 - scene->w / 2.0 - scene->shift_px) * pixel_tangent(scene) * pixel_aspect(scene);
    const double v = (y + 0.5 - scene->h / 2.0) * pixel_tangent(scene);

    point[2] = scene->shape(scene, u, v);
    point[0] = u * point[2];
    point[1] = v * point[2];
}

/* The true area, from the shape's tangents. */
static SssPatch patch_at(const Scene *scene, int x, int y)
{
    const double step = 1e-6;
    double a[3], b[3], normal[3];
    SssPatch patch = { 0 };

    locate(scene, x, y, patch.position);
    locate(scene, x + step, y, a);
    locate(scene, x, y + step, b);
    if (patch.position[2] == 0)
        return patch;

    for (int i = 0; i < 3; i++) {
        a[i] = (a[i] - patch.position[i]) / step;
        b[i] = (b[i] - patch.position[i]) / step;
    }
    for (int i = 0; i < 3; i++)
        normal[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    /* A tangent at a silhouette is endless, unlike the pixel. */
    patch.area = fmin(hypot(hypot(normal[0], normal[1]), normal[2]),
                      8 * facing_area(scene, patch.position[2]));
    patch.light = scene->lighting(scene, patch.position);
    return patch;
}

static void light_pixel(float rgba[4], int x, int y, const void *scene)
{
    rgba[0] = rgba[1] = rgba[2] = (float)patch_at(scene, x, y).light;
}

static void depth_pixel(float rgba[4], int x, int y, const void *scene)
{
    rgba[0] = (float)(patch_at(scene, x, y).position[2] / 1000);
}

static Clip *render(const Scene *scene, PixelFunc *pixel, enum AVPixelFormat format)
{
    Clip *clip = clip_still(picture_from(scene->w, scene->h, pixel, scene), format, 1);

    clip_frame(clip, 0)->sample_aspect_ratio = av_d2q(pixel_aspect(scene), 100);
    return clip;
}

static const char *filter(const Scene *scene, const char *options)
{
    return test_format("sss_vulkan=fov=%g:distance=%g|%g|%g%s", scene->fov, scene->d[0],
                       scene->d[1], scene->d[2], options);
}

static Picture scatter(const Scene *scene, const char *options)
{
    Clip *color = render(scene, light_pixel, AV_PIX_FMT_GBRPF32);
    Clip *depth = render(scene, depth_pixel, AV_PIX_FMT_GRAYF32);

    return clip_picture(RUN(filter(scene, options), .in = { color, depth }).out[0], 0);
}

/* The worst error against the closed form, along the line across the edge through the middle. */
static double edge_error(const Scene *scene, Picture out)
{
    const int upright = scene->heading == 0, length = upright ? scene->w : scene->h;
    double worst = 0, point[3];

    for (int i = length / 8; i < length - length / 8; i++) {
        const int x = upright ? i : scene->w / 2, y = upright ? scene->h / 2 : i;

        locate(scene, x, y, point);
        for (int c = 0; c < 3; c++) {
            const double truth = ref_sss_edge(edge_distance(scene, point), scene->d[c]);
            worst = fmax(worst, fabs(picture_at(out, x, y)[c] - truth));
        }
    }
    CHECK(picture_is_finite(out));
    return worst;
}

TEST(reference_matches_the_closed_form)
{
    const Scene scene = { 120, 120, 10, { 0 }, plane, shadow_edge, 700 };
    SssPatch *patches = test_alloc(sizeof(*patches) * scene.w * scene.h);

    for (int i = 0; i < scene.w * scene.h; i++)
        patches[i] = patch_at(&scene, i % scene.w, i / scene.w);
    for (int n = 60 * scene.w + 40; n < 60 * scene.w + 80; n += 3)
        CHECK_NEAR(ref_sss_scatter(patches, scene.w * scene.h, n, 3),
                   ref_sss_edge(patches[n].position[0], 3), 0.004);
}

/* d runs from a fifth of a pixel to 70, and the edge falls on several phases of the grid. */
TEST(slab_edge_within_one_percent)
{
    static const Scene scenes[] = {
        { 128, 72, 40, { 10, 25, 50 }, plane, shadow_edge, 5000 },
        { 256, 64, 20, { 3.59, 1.35, 0.67 }, plane, shadow_edge, 150, .shift_px = 1 },
        { 384, 64, 60, { 20, 12, 7 }, plane, shadow_edge, 120, .shift_px = 6 },
        { 64, 300, 100, { 30, 9, 5 }, plane, shadow_edge, 400, .heading = M_PI_2 },
        { 2048, 33, 1, { 18, 9, 5.2 }, plane, shadow_edge, 490, .shift_px = 43 },
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(scenes); i++) {
        const double error = edge_error(&scenes[i], scatter(&scenes[i], ""));

        test_note("slab %zu: %.4f", i, error);
        CHECK_LE(error, 0.01);
    }
}

/* d runs from a fifteenth of a pixel's height to 7 heights. */
TEST(oblong_pixels_scatter_as_far_each_way)
{
    static const double aspects[] = { 2, 4.0 / 3, 10.0 / 11, 0.5 };

    for (size_t i = 0; i < 4 * FF_ARRAY_ELEMS(aspects); i++) {
        const double d = i & 1 ? 6 : 0.3;
        Scene scene = { 259, 128, 20, { d, d / 2, d / 5 }, plane, shadow_edge, 300 };
        double error;

        scene.shift_px = 1.5;
        scene.heading = i & 2 ? M_PI_2 : 0;
        scene.aspect = aspects[i / 4];
        error = edge_error(&scene, scatter(&scene, ""));
        test_note("aspect %.2f, heading %.1f, d %g: %.4f", scene.aspect, scene.heading, d, error);
        CHECK_LE(error, d > 1 ? 0.025 : 0.05);
    }
}

TEST(slanted_slab_counts_depth)
{
    static const struct {
        double degrees, heading, tolerance;
    } cases[] = { { 30, 0, 0.012 },     { 45, 0, 0.02 }, { -60, 0, 0.04 },
                  { 60, M_PI_2, 0.01 }, { 70, 0, 0.09 }, { 80, 0, 0.2 } };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(cases); i++) {
        Scene scene = { 192, 192, 20, { 4, 2, 1 }, plane, shadow_edge, 300 };
        double error;

        scene.slope = tan(cases[i].degrees * M_PI / 180);
        scene.heading = cases[i].heading;
        error = edge_error(&scene, scatter(&scene, ""));
        test_note("%g degrees: %.4f", cases[i].degrees, error);
        CHECK_LE(error, cases[i].tolerance);
    }
}

TEST(orthographic_slab_ignores_its_depth)
{
    Scene scene = { 192, 64, 1, { 8, 4, 2 }, plane, shadow_edge, 4000, .slope = 0.5 };
    const char *options = test_format(":ortho_height=%g", scene.h * pixel_tangent(&scene) * 4);
    Clip *color = render(&scene, light_pixel, AV_PIX_FMT_GBRPF32);
    Picture depth = picture_from(scene.w, scene.h, depth_pixel, &scene);

    for (int i = 0; i < scene.w * scene.h; i++)
        picture_at(depth, i, 0)[0] += 30;
    GraphResult r =
        RUN(filter(&scene, options), .in = { color, clip_still(depth, AV_PIX_FMT_GRAYF32, 1) });
    CHECK_LE(edge_error(&scene, clip_picture(r.out[0], 0)), 0.015);
}

/* Stairs in half-float depth, here of two pixels, are no folds and must not add light. */
TEST(coarse_depth_adds_no_light)
{
    const Scene scene = { 96, 256, 7, { 2, 1, 0.5 }, plane, shadow_edge, 520, 0.3, M_PI_2 };
    GraphResult r =
        RUN(filter(&scene, ""), .in = { render(&scene, light_pixel, AV_PIX_FMT_GBRPF32),
                                        render(&scene, depth_pixel, AV_PIX_FMT_GRAYF16) });

    CHECK_LE(edge_error(&scene, clip_picture(r.out[0], 0)), 0.015);
}

TEST(energy_is_kept)
{
    static const Scene scenes[] = {
        { 256, 256, 30, { 8, 3, 1 }, plane, spot, 600 },
        { 256, 256, 30, { 6, 3, 1 }, plane, spot, 600, .slope = 0.7, .shift_px = 2.5 },
        { 160, 160, 25, { 6, 3, 1 }, sphere, spot, 500 },
        { 160, 160, 25, { 6, 3, 1 }, sphere, side_light, 500 },
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(scenes); i++) {
        const Scene *scene = &scenes[i];
        const Picture out = scatter(scene, "");
        double before = 0, after[3] = { 0 };

        for (int n = 0; n < out.w * out.h; n++) {
            const SssPatch patch = patch_at(scene, n % out.w, n / out.w);

            before += patch.area * patch.light;
            for (int c = 0; c < 3; c++)
                after[c] += patch.area * picture_at(out, n, 0)[c];
        }
        test_note("energy %zu: %.4f %.4f %.4f", i, after[0] / before, after[1] / before,
                  after[2] / before);
        for (int c = 0; c < 3; c++)
            CHECK_NEAR(after[c] / before, 1, 0.01);
    }
}

TEST(curved_surfaces_match_the_reference)
{
    static const struct {
        Scene scene;
        double rms, worst; /* the worst up to a slope of 60 degrees */
    } cases[] = {
        { { 128, 128, 25, { 10, 5, 2.5 }, sphere, side_light, 500 }, 0.006, 0.015 },
        { { 128, 128, 25, { 10, 5, 2.5 }, sphere, stripes, 500 }, 0.025, 0.08 },
        { { 128, 96, 50, { 12, 6, 3 }, sphere, stripes, 260 }, 0.035, 0.08 },
        { { 128, 96, 20, { 10, 5, 2.5 }, folds, stripes, 500 }, 0.018, 0.07 },
        { { 128, 96, 20, { 10, 5, 2.5 }, bar, stripes, 500 }, 0.008, 0.035 },
        { { 64, 128, 25, { 10, 5, 2.5 }, sphere, stripes, 500, .aspect = 2 }, 0.025, 0.08 },
        { { 96, 96, 20, { 10, 5, 2.5 }, folds, stripes, 500, .aspect = 4.0 / 3 }, 0.018, 0.07 },
        { { 128, 64, 20, { 10, 5, 2.5 }, bar, stripes, 500, .aspect = 2.0 / 3 }, 0.008, 0.035 },
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(cases); i++) {
        const Scene *scene = &cases[i].scene;
        const Picture out = scatter(scene, "");
        const int nb_patches = out.w * out.h;
        SssPatch *patches = test_alloc(sizeof(*patches) * nb_patches);
        double squares = 0, worst = 0, count = 0;

        for (int n = 0; n < nb_patches; n++)
            patches[n] = patch_at(scene, n % out.w, n / out.w);
        for (int n = 0; n < nb_patches; n += 37) {
            const int c = n % 3;

            if (patches[n].area > 0) {
                const double error =
                    picture_at(out, n, 0)[c] - ref_sss_scatter(patches, nb_patches, n, scene->d[c]);
                squares += error * error;
                if (patches[n].area <= 2 * facing_area(scene, patches[n].position[2]))
                    worst = fmax(worst, fabs(error));
                count++;
            }
        }
        test_note("surface %zu: rms %.4f, worst %.4f", i, sqrt(squares / count), worst);
        CHECK_LE(sqrt(squares / count), cases[i].rms);
        CHECK_LE(worst, cases[i].worst);
    }
}

/* The same picture, moved by whole pixels across the pyramid's grid, must scatter alike. */
TEST(no_shimmer_in_motion)
{
    static const Scene scenes[] = {
        { 160, 112, 4, { 10, 5, 2.5 }, sphere, stripes, 3100 },
        { 160, 112, 4, { 20, 10, 5 }, sphere, shadow_edge, 3100 },
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(scenes); i++) {
        Scene scene = scenes[i];
        Picture previous = { 0 };
        double worst = 0, psnr = INFINITY;

        for (int shift = 0; shift < 9; shift++) {
            scene.shift_px = shift;
            const Picture out = picture_crop(scatter(&scene, ""), 20 + shift, 0, 120, scene.h);

            if (shift) {
                worst = fmax(worst, picture_max_diff(out, previous));
                psnr = fmin(psnr, picture_psnr(out, previous));
            }
            previous = out;
        }
        test_note("motion %zu: %.1f dB, worst %.4f", i, psnr, worst);
        CHECK_GE(psnr, 52);
        CHECK_LE(worst, 0.035);
    }
}

TEST(lower_quality_only_shortens_the_tail)
{
    const Scene scene = { 256, 32, 4, { 6, 3, 1.5 }, plane, shadow_edge, 500 };
    const double best = edge_error(&scene, scatter(&scene, ""));
    const double half = edge_error(&scene, scatter(&scene, ":quality=0.5"));
    const double worst = edge_error(&scene, scatter(&scene, ":quality=0"));

    test_note("quality 1, 0.5, 0: %.4f %.4f %.4f", best, half, worst);
    CHECK_LE(half, 0.01);
    CHECK_GE(worst, 2 * best);
    CHECK_LE(worst, 0.05);
}

TEST(shadow_edge_rises_smoothly)
{
    const Scene scene = { 256, 256, 30, { 20, 20, 20 }, plane, shadow_edge, 1000 };
    const Picture out = scatter(&scene, "");
    double point[3];

    for (int x = 0; x < out.w; x++) {
        locate(&scene, x, 0, point);
        const double truth = ref_sss_edge(point[0], 20);

        for (int y = 0; y < out.h; y++) {
            CHECK_NEAR(picture_at(out, x, y)[1], truth, 0.02);
            CHECK_GE(picture_at(out, x, y)[1], picture_at(out, x - (x > 0), y)[1] - 0.005);
        }
    }
}

static double even_light(const Scene *scene, const double *point)
{
    return 0.5;
}

TEST(even_light_stays_even)
{
    static const int sizes[][2] = { { 128, 72 }, { 128, 71 }, { 127, 73 }, { 1, 1 }, { 3, 67 } };
    static Shape *const shapes[] = { plane, folds, bar };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(sizes) * FF_ARRAY_ELEMS(shapes); i++) {
        const int *size = sizes[i / FF_ARRAY_ELEMS(shapes)];
        Scene scene = { size[0], size[1], 40, { 10, 5, 2 }, NULL, even_light, 300 };

        scene.shape = shapes[i % FF_ARRAY_ELEMS(shapes)];
        test_context("%dx%d, shape %zu", scene.w, scene.h, i % FF_ARRAY_ELEMS(shapes));
        CHECK_LE(picture_max_diff(scatter(&scene, ""), picture_gray(scene.w, scene.h, 0.5F)), 1e-5);
    }
}

TEST(sphere_with_a_black_albedo_channel)
{
    const Scene scene = { 128, 72, 40, { 10, 5, 2 }, sphere, side_light, 500 };
    const Picture albedo = picture_flat(scene.w, scene.h, 0.8F, 0.5F, 0, 1);
    const Picture dark = picture_gray(scene.w, scene.h, 0);
    Picture lit = picture_from(scene.w, scene.h, light_pixel, &scene);
    Clip *color = clip_new();

    clip_add_picture(color, lit, AV_PIX_FMT_GBRPF32);
    for (int i = 0; i < 4 * scene.w * scene.h; i++)
        lit.data[i] *= albedo.data[i];
    clip_add_picture(color, lit, AV_PIX_FMT_GBRPF32);
    clip_add_picture(color, dark, AV_PIX_FMT_GBRPF32);

    GraphResult r =
        RUN(filter(&scene, ":inputs=depth+albedo"),
            .in = { color,
                    clip_repeat(clip_frame(render(&scene, depth_pixel, AV_PIX_FMT_GRAYF32), 0), 3),
                    clip_still(albedo, AV_PIX_FMT_GBRPF32, 3) });
    for (int n = 0; n < 2; n++) {
        const Picture out = clip_picture(r.out[0], n);

        for (int i = 0; i < 4 * scene.w * scene.h; i++)
            CHECK(out.data[i] >= 0 && out.data[i] <= 1, "%g", out.data[i]);
        CHECK_GE(picture_at(out, scene.w / 2 - 1, scene.h / 2)[0], 0.01);
    }
    CHECK_EQ(picture_max_diff(clip_picture(r.out[0], 2), dark), 0);
}
