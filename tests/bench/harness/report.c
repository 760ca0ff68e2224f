/*
 * Prints a row's figures, as a table or as JSON.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include "report.h"

#include <math.h>
#include <stdio.h>

typedef struct Column {
    const char *title, *key;
    int decimals;
    double value; /* 0 for none */
} Column;

typedef struct Columns {
    Column column[14];
} Columns;

double report_speedup(const Report *r)
{
    const Baselines *b = &r->baselines;

    return (b->stock_upload_ms ? fmin(b->stock_ms, b->stock_upload_ms) : b->stock_ms) / r->wall_ms;
}

static Columns columns_of(const Report *r)
{
    const Baselines *b = &r->baselines;

    return (Columns){ {
        { "GPU", "gpu_ms", 4, r->gpu.frame_ms },
        { "target", "target_ms", 3, r->row.target_ms },
        { "peer", "peer_ms", 3, r->row.peer_ms },
        { "copy", "copy_ms", 4, b->copy_ms },
        { "ps/px", "ps_per_pixel", 1, 1e9 * r->gpu.frame_ms / r->w / r->h },
        { "MiB", "memory_mib", 1, r->gpu.memory_mib },
        { "target", "target_mib", 0, r->row.target_mib },
        { "wall", "wall_ms", 3, r->wall_ms },
        { "bus", "bus_ms", 3, b->bus_ms },
        { "stock", "stock_ms", 3, b->stock_ms },
        { "upload", "stock_upload_ms", 3, b->stock_upload_ms },
        { "speedup", "speedup", 2, report_speedup(r) },
        { "target", "target_speedup", 1, r->row.target_speedup },
    } };
}

void report_heading(const char *device)
{
    const Columns columns = columns_of(&(Report){ .w = 1, .h = 1 });

    printf("%s; ms per frame. Targets and peers are for an NVIDIA H100.\n%-36s", device, "row");
    for (const Column *c = columns.column; c->title; c++)
        printf(" %7s", c->title);
    printf("\n");
}

void report_text(const Report *r)
{
    const Columns columns = columns_of(r);

    printf("%-36s", r->row.name);
    for (const Column *c = columns.column; c->title; c++) {
        if (c->value)
            printf(" %7.*f", c->decimals, c->value);
        else
            printf(" %7s", "-");
    }
    for (int i = 0; i < r->gpu.nb_passes; i++)
        printf("%s%s %.4f", i ? ", " : "\n    ", r->gpu.passes[i].name, r->gpu.passes[i].ms);
    printf("\n");
}

void report_flag_text(const Report *r, const char *flag)
{
    printf("! %s %s\n", r->row.name, flag);
}

static void print_member(const char *key, const char *text, const char *after)
{
    printf("\"%s\": \"", key);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            printf("\\u%04x", *text);
        else
            putchar(*text);
    }
    printf("\"%s", after);
}

void report_json(const Report *r, const char *device)
{
    const Columns columns = columns_of(r);

    printf("{");
    print_member("row", r->row.name, ", ");
    print_member("filters", r->row.filters, ", ");
    print_member("device", device, ", ");
    printf("\"width\": %d, \"height\": %d, ", r->w, r->h);
    for (const Column *c = columns.column; c->title; c++)
        if (c->value)
            printf("\"%s\": %.*f, ", c->key, c->decimals, c->value);
    printf("\"passes\": [");
    for (int i = 0; i < r->gpu.nb_passes; i++) {
        printf(i ? ", {" : "{");
        print_member("name", r->gpu.passes[i].name, ", ");
        printf("\"ms\": %.4f}", r->gpu.passes[i].ms);
    }
    printf("]}\n");
}

void report_flag_json(const Report *r, const char *flag)
{
    printf("{");
    print_member("row", r->row.name, ", ");
    print_member("flag", flag, "}\n");
}
