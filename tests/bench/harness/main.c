/*
 * The program behind make bench: picks rows, renders each input once, and
 * times the rows and their baselines on it.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "flags.h"
#include "input.h"
#include "tests/common/subject.h"
#include "tests/common/test.h"

#define MAX_ROWS 512

static const char usage[] =
    "usage: bench [options] [ROW-PATTERN...]\n"
    "  -l           list the rows\n"
    "  -f FILTERS   time this graph on each row's input instead; may be repeated\n"
    "  -s SOURCE    render the input with this graph instead\n"
    "  -F FORMATS   give the pads these pixel formats instead (a+b+...)\n"
    "  -p PATTERN   picture files to tile, for the rows that take them\n"
    "  -t SECONDS   length of each measurement (default 0.1)\n"
    "  -q           leave out the copy floor and stock libplacebo\n"
    "  -j           print one JSON object a row\n";

typedef struct Bench {
    const char *filters[MAX_ROWS], *source, *formats;
    int nb_filters;
    glob_t pictures;
    double seconds;
    int list, quick, json;

    const BenchRow *rows[MAX_ROWS];
    int nb_rows, failed;
    Report reports[MAX_ROWS];
    int nb_reports;
    char names[MAX_ROWS][80]; /* of the reports, which outlive their inputs */

    /* The input in hand, the row in hand, and the latest output's baselines. */
    const BenchInput *input;
    Clip *pads[GRAPH_MAX_PADS];
    BenchRow row;
    Baselines baselines;
    struct {
        int w, h, format;
    } baselines_for;
} Bench;

static Bench bench = { .seconds = 0.1 };

void bench_register(const BenchRow *rows, size_t nb_rows)
{
    for (size_t i = 0; i < nb_rows; i++) {
        CHECK_LE(bench.nb_rows, MAX_ROWS - 1);
        bench.rows[bench.nb_rows++] = &rows[i];
    }
}

static Baselines measure_baselines(const Bench *b, Clip *outputs)
{
    const AVFrame *in = b->pads[0]->frames[0], *out = outputs->frames[0];
    const char *format = av_get_pix_fmt_name(frame_sw_format(out));
    const char *stock = test_format("libplacebo=w=%d:h=%d:upscaler=ewa_lanczos:format=%s",
                                    out->width, out->height, format);
    Clip *color[GRAPH_MAX_PADS] = { b->pads[0] };
    Clip *copied[GRAPH_MAX_PADS] = { clip_upload(outputs) };
    Baselines baselines = { .copy_ms = measure_gpu(COPY_FILTER, copied, b->seconds / 2).frame_ms };

    if (!in->hw_frames_ctx) {
        const char *download = test_format(COPY_FILTER ":format=%s,format=%s", format, format);
        baselines.bus_ms = measure_wall(download, copied, b->seconds / 2).frame_ms;
    }
    if (in->width == out->width && in->height == out->height)
        return baselines;
    baselines.stock_ms = measure_wall(stock, color, b->seconds).frame_ms;
    if (!in->hw_frames_ctx) {
        stock = test_format("hwupload,%s,hwdownload,format=%s", stock, format);
        baselines.stock_upload_ms = measure_wall(stock, color, b->seconds).frame_ms;
    }
    return baselines;
}

static void time_row(void *opaque)
{
    Bench *b = opaque;
    Clip *pads[GRAPH_MAX_PADS] = { 0 };

    memcpy(pads, b->pads, b->row.nb_pads ? b->row.nb_pads * sizeof(Clip *) : sizeof(pads));

    const WallTime wall = measure_wall(b->row.filters, pads, b->seconds);
    const AVFrame *out = wall.outputs->frames[0];
    Report report = {
        .row = b->row,
        .w = out->width,
        .h = out->height,
        .wall_ms = wall.frame_ms,
        .gpu = measure_gpu(b->row.filters, pads, b->seconds),
    };

    const int compared = !b->quick && !b->row.family;
    if (compared && (b->baselines_for.w != out->width || b->baselines_for.h != out->height ||
                     b->baselines_for.format != frame_sw_format(out))) {
        b->baselines = measure_baselines(b, wall.outputs);
        b->baselines_for.w = out->width;
        b->baselines_for.h = out->height;
        b->baselines_for.format = frame_sw_format(out);
    }
    if (compared)
        report.baselines = b->baselines;
    if (b->json)
        report_json(&report, device_name());
    else
        report_text(&report);
    b->reports[b->nb_reports++] = report;
}

static void time_variants(Bench *b, const BenchRow *row)
{
    for (int i = 0; i < FFMAX(b->nb_filters, 1); i++) {
        CHECK_LE(b->nb_reports, MAX_ROWS - 1);
        b->row = *row;
        if (b->nb_filters) {
            b->row.filters = b->filters[i];
            b->row.name = b->names[b->nb_reports];
            snprintf(b->names[b->nb_reports], sizeof(*b->names), "%s, -f %d", row->name, i + 1);
        }
        test_context("%s", b->row.name);
        b->failed |= !test_try(time_row, b);
    }
}

static void time_rows_of_input(void *opaque)
{
    Bench *b = opaque;
    BenchInput input = *b->input;

    input.source = b->source ? b->source : input.source;
    input.formats = b->formats ? b->formats : input.formats;
    b->baselines_for.w = 0;
    for (int i = 0; i < GRAPH_MAX_PADS; i++)
        b->pads[i] = NULL;

    test_context("%s", input.source);
    input_render(b->pads, &input, b->pictures.gl_pathv, (int)b->pictures.gl_pathc);
    for (int i = 0; i < b->nb_rows; i++)
        if (b->rows[i]->input == b->input)
            time_variants(b, b->rows[i]);
}

static void time_rows(void *opaque)
{
    Bench *b = opaque;

    if (!b->json)
        report_heading(device_name());
    for (int i = 0; i < b->nb_rows; i++) {
        int seen = 0;
        for (int j = 0; j < i; j++)
            seen |= b->rows[j]->input == b->rows[i]->input;
        b->input = b->rows[i]->input;
        if (!seen && !test_try(time_rows_of_input, b))
            b->failed = 1;
    }
    flags_find(b->reports, b->nb_reports, b->json ? report_flag_json : report_flag_text);
}

static int parse_options(Bench *b, int argc, char **argv)
{
    int option;

    while ((option = getopt(argc, argv, "lf:s:F:p:t:qj")) != -1 && b->nb_filters < MAX_ROWS) {
        switch (option) {
        case 'l':
            b->list = 1;
            break;
        case 'q':
            b->quick = 1;
            break;
        case 'j':
            b->json = 1;
            break;
        case 'f':
            b->filters[b->nb_filters++] = optarg;
            break;
        case 's':
            b->source = optarg;
            break;
        case 'F':
            b->formats = optarg;
            break;
        case 't':
            b->seconds = strtod(optarg, NULL);
            break;
        case 'p':
            if (glob(optarg, 0, NULL, &b->pictures))
                FAIL("no file matches %s", optarg);
            break;
        default:
            return 0;
        }
    }
    return 1;
}

int main(int argc, char **argv)
{
    int nb_selected = 0;

    if (!parse_options(&bench, argc, argv)) {
        fputs(usage, stderr);
        return 2;
    }
    for (int i = 0; i < bench.nb_rows; i++)
        if (test_selected(bench.rows[i]->name, argv + optind, argc - optind))
            bench.rows[nb_selected++] = bench.rows[i];
    bench.nb_rows = nb_selected;
    if (!nb_selected) {
        fputs("No row matches: -l lists them.\n", stderr);
        return 2;
    }

    setvbuf(stdout, NULL, _IOLBF, 0);
    if (!bench.list)
        return !test_try(time_rows, &bench) || bench.failed;
    for (int i = 0; i < bench.nb_rows; i++)
        printf("%-36s %s\n", bench.rows[i]->name, bench.rows[i]->filters);
    return 0;
}
