/*
 * The exr_passes demuxer on files that it cannot use: the wrong passes, and damage anywhere.
 *
 * SPDX-License-Identifier: LGPL-2.1-or-later
 */

#include <stdio.h>
#include <string.h>

#include <openexr.h>

#include "tests/common/exr_demux.h"
#include "tests/common/exr_writer.h"
#include "tests/common/log.h"
#include "tests/common/test.h"

/* The demuxer has failed, with one line that names the file and has the text. */
static void check_refused(const Demuxed *d, const char *url, const char *text)
{
    const char *errors = log_text(AV_LOG_ERROR);

    CHECK(d->ret < 0);
    CHECK(strstr(errors, url) && strstr(errors, text), "got: %s", errors);
    CHECK(strchr(errors, '\n') == errors + strlen(errors) - 1, "got: %s", errors);
}

TEST(unusable_passes_are_refused)
{
    static const char *const cases[][3] = {
        { BLENDER, "passes=Mist", "no pass 'Mist'" },
        { BLENDER, "depth_pass=Mist", "V.Combined (A B G R), V.Depth (Z), V.Vector (W X Y Z)" },
        { BLENDER, "view_layer=W", "no view layer 'W'" },
        { BLENDER, "motion_pass=Depth", "needs an X and a Y" },
        { BLENDER "W.Combined.R", "", "several view layers" },
        { COMBINED VECTOR, "", "no depth pass" },
        { "a.X b.X", "", "a (X), b (X)" },
        { "a.1 a.2 a.3 a.4 a.5", "", "over four channels" },
        { "deep=1 compression=0 A Z", "", "deep data" },
        { "Y sampling=2 RY BY", "", "luminance and chroma" },
        { "display=0,0,16385,1 Z", "", "16385x1" },
        { "display=0,0,16384,8193 Z", "", "16384x8193" },
        { "display=-1000000000,0,2000000000,1 Z", "", "2000000000x1" },
        { "data=0,0,1,16385 Z", "", "1x16385" },
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(cases); i++) {
        test_context("%s [%s]", cases[i][0], cases[i][1]);
        exr_write(FILE_NAME, cases[i][0]);
        check_refused(exr_try_demux(FILE_NAME, cases[i][1]), FILE_NAME, cases[i][2]);
    }
}

TEST(changes_in_mid_sequence_are_refused)
{
    static const char *const changes[] = {
        "R G B", "R G B A Z", "R G B Z motion.X motion.Y", "type=half R G B Z", "size=16,9 R G B Z",
    };

    exr_write("c1.exr", "R G B Z");
    exr_write("c2.exr", "R G B Z unused.X compression=1 tile=4,4");
    exr_write("c4.exr", "R G B Z");
    for (size_t i = 0; i < FF_ARRAY_ELEMS(changes); i++) {
        const Demuxed *d;

        test_context("%s", changes[i]);
        exr_write("c3.exr", changes[i]);
        d = exr_try_demux("c%d.exr", "read_threads=8");
        check_refused(d, "c3.exr", "differ from the first");
        CHECK_EQ(d->streams[1]->nb_frames, 2);
    }
}

typedef struct Bytes {
    uint8_t data[1 << 15];
    size_t size;
} Bytes;

static Bytes *written_bytes(const char *description)
{
    Bytes *bytes = test_alloc(sizeof(*bytes));
    FILE *file;

    exr_write(FILE_NAME, description);
    file = fopen(FILE_NAME, "rb");
    CHECK(file);
    bytes->size = fread(bytes->data, 1, sizeof(bytes->data), file);
    CHECK(!fclose(file) && bytes->size < sizeof(bytes->data));
    return bytes;
}

static size_t size_of_header(void)
{
    exr_context_t exr;
    uint64_t size;

    CHECK(!exr_start_read(&exr, FILE_NAME, NULL) && !exr_get_chunk_table_offset(exr, 0, &size) &&
          !exr_finish(&exr));
    return size;
}

static const Demuxed *demux_bytes(const uint8_t *data, size_t size)
{
    FILE *file = fopen(FILE_NAME, "wb");

    CHECK(file);
    CHECK_EQ(fwrite(data, 1, size, file), size);
    CHECK(!fclose(file));
    return exr_try_demux(FILE_NAME, "read_threads=1");
}

static const char *const damaged_files[] = {
    "noise=1e-4 size=8,40 R G B Z",
    "noise=1e-4 size=32,16 tile=16,8 R G B Z",
    "noise=1e-4 size=32,32 part=rgba R G B part=depth Z part=unused unused.X",
};

TEST(truncated_anywhere_is_refused)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(damaged_files); i++) {
        const Bytes *bytes = written_bytes(damaged_files[i]);

        for (size_t cut = 1; cut <= bytes->size; cut += 23) {
            test_context("%s, less %zu bytes", damaged_files[i], cut);
            check_refused(demux_bytes(bytes->data, bytes->size - cut), FILE_NAME, "truncated");
        }
    }
}

/*
 * A changed header may describe another sound file. Changed pixels are caught by ZIP's checksum,
 * Adler-32, which on chunks as short as these may let the odd one through.
 */
TEST(corrupt_anywhere_is_refused_or_harmless)
{
    uint32_t seed = 1;

    for (size_t i = 0; i < FF_ARRAY_ELEMS(damaged_files); i++) {
        Bytes *bytes = written_bytes(damaged_files[i]);
        const size_t header_size = size_of_header();
        const Demuxed *sound = exr_demux(FILE_NAME, "");
        int nb_refused = 0, nb_wrong = 0;

        for (size_t at = 0; at < bytes->size; at += at < header_size ? 3 : 17) {
            const int flip = 1 << random_below(&seed, 8);
            const Demuxed *d;

            test_context("%s, byte %zu ^ %d", damaged_files[i], at, flip);
            bytes->data[at] ^= flip;
            d = demux_bytes(bytes->data, bytes->size);
            bytes->data[at] ^= flip;
            if (d->ret < 0) {
                check_refused(d, FILE_NAME, "");
                nb_refused += at >= header_size;
            } else if (at >= header_size) {
                nb_wrong += !clip_equal(d->streams[0], sound->streams[0]) ||
                            !clip_equal(d->streams[1], sound->streams[1]);
            }
        }
        test_note("%d refused, %d wrong", nb_refused, nb_wrong);
        CHECK_LE(nb_wrong, 0.01 * nb_refused);
    }
}
