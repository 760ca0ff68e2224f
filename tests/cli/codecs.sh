#!/usr/bin/env bash
# The built ffmpeg writes and reads back each codec that a job may need, and keeps audio.
#
# SPDX-License-Identifier: LGPL-2.1-or-later

# shellcheck source=tests/common/cli.sh
. "$ROOT/tests/common/cli.sh"

readonly source=testsrc2=size=128x72:rate=4:duration=1
readonly lossy_psnr=35

# The conda-forge set has every library; a system may lack some.
need() {
    ffmpeg -buildconf -v info >flags.txt 2>&1
    grep -qe "--enable-$1" flags.txt || [[ -e $BUILD/lib/deps ]] || skip "the system has no $1"
}

# write FILE CODEC PIX_FMT OUTPUT_OPTION...: also keeps the frames in source.nut
write() {
    ffmpeg -f lavfi -i $source -pix_fmt "$3" -c:v rawvideo source.nut
    ffmpeg -i source.nut "${@:4}" "$1"
    expect_equal "$(probe "$1" codec_name,pix_fmt,nb_read_frames)" "$2 $3 4"
}

lossy() {
    write "$@"
    expect_psnr $lossy_psnr source.nut "$1"
}

lossless() {
    write "$@"
    expect_equal "$(ffmpeg -i "$1" -f md5 -)" "$(ffmpeg -i source.nut -f md5 -)"
}

test_h264() {
    need libx264
    lossy out.mp4 h264 yuv420p -c:v libx264 -qp 8
}

test_hevc() {
    need libx265
    lossy out.mp4 hevc yuv420p10le -c:v libx265 -x265-params qp=8:log-level=error
}

test_av1() {
    need libsvtav1
    need libdav1d
    SVT_LOG=1 lossy out.mkv av1 yuv420p -c:v libsvtav1 -preset 10 -crf 4
}

test_prores() {
    lossy out.mov prores yuv422p10le -c:v prores_ks -qscale:v 2
}

test_ffv1() {
    lossless out.mkv ffv1 gbrp16le -c:v ffv1
}

test_png() {
    lossless out_%d.png png rgb24 -fps_mode passthrough
}

test_exr() {
    ffmpeg -f lavfi -i $source -pix_fmt gbrpf32le -frames:v 1 -f rawvideo source.raw
    ffmpeg -f rawvideo -s 128x72 -pix_fmt gbrpf32le -i source.raw -compression zip16 -update 1 out.exr
    ffmpeg -i out.exr -f rawvideo - | cmp - source.raw
}

test_audio_is_kept() {
    ffmpeg -f lavfi -i $source -f lavfi -i sine=duration=1 -c:v ffv1 -c:a aac in.mkv
    ffmpeg -i in.mkv -vf smaa_vulkan -c:v ffv1 -c:a copy out.mkv
    expect_equal "$(probe out.mkv codec_name a:0)" aac
    expect_equal "$(ffmpeg -i out.mkv -vn -f md5 -)" "$(ffmpeg -i in.mkv -vn -f md5 -)"
}

run_cases "$@"
