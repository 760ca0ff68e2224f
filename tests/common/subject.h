/*
 * The filters of the build, set up for the tests that hold for all of them.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#ifndef TESTS_COMMON_SUBJECT_H
#define TESTS_COMMON_SUBJECT_H

#include "graph.h"

/** The cheapest way through the core: one pass that loads and stores, on one pad. */
#define COPY_FILTER "smaa_vulkan=debug=input"

typedef struct Subject {
    const char *name;
    const char *options;        /**< with which it changes a small picture */
    int nb_pads;                /**< of colour, depth and motion, in that order */
    int scale;                  /**< the output's size over the input's */
    const char *option, *value; /**< an option that takes commands, and changes the picture */
} Subject;

/** The next subject, or with NULL the first. One of our filters with no subject fails the case. */
const Subject *subject_next(const Subject *subject);

/** A loop that also sets test_context(). */
#define FOR_EACH_SUBJECT(s) for (const Subject *s = subject_next(NULL); s; s = subject_next(s))

/** The same, for those that read depth. */
#define FOR_EACH_SUBJECT_WITH_DEPTH(s) \
    FOR_EACH_SUBJECT (s)               \
        if ((s)->nb_pads > 1)

/** Diagonal stripes with hard edges, different for each n. Their values are 8-bit codes. */
Picture subject_color(int w, int h, int n);
/** The stripes of subject_color() at two depths. */
Picture subject_depth(int w, int h, int n);
Clip *subject_clip(int w, int h, int nb_frames, enum AVPixelFormat format);

/**
 * The subject on this colour, with subject_depth() and no motion on its other pads.
 *
 * @param more is appended to the options: ":format=rgba", ",hflip" or ""
 */
GraphParams subject_graph(const Subject *subject, const char *more, Clip *color);

/** The output of a graph that must run. */
#define OUTPUT_OF(params) graph_expect(__FILE__, __LINE__, graph_run(&(params)), NULL).out[0]
/** The output of subject_graph(). */
Clip *subject_run(const Subject *subject, const char *more, Clip *color);

#endif /* TESTS_COMMON_SUBJECT_H */
