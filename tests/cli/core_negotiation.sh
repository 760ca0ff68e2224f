#!/usr/bin/env bash
# Which formats ffmpeg settles on around a filter, and that no scale creeps in.
#
# SPDX-License-Identifier: LGPL-2.1-or-later

# shellcheck source=tests/common/cli.sh
. "$ROOT/tests/common/cli.sh"

copy=smaa_vulkan=debug=input
video=testsrc2=size=64x64:duration=0.08
depth=color=gray:size=64x64,scale,format=grayf32

# A test fails if libavfilter would need a converter.
strict() {
    ffmpeg -v error -noauto_conversion_filters "$@"
}

# linear_exr VALUE FILE
linear_exr() {
    ffmpeg -v error -f lavfi -i "nullsrc=size=64x64,format=gbrpf32,geq=r=$1:g=$1:b=$1" -frames:v 1 \
        -update 1 "$2"
}

first_byte() {
    ffmpeg -v error -i "$1" -frames:v 1 -f rawvideo frame.raw
    od -An -tu1 -N1 frame.raw | tr -d ' '
}

# The formats at the ends of a graph, as showinfo sees them: formats_seen FFMPEG-ARGUMENTS...
formats_seen() {
    ffmpeg -v info "$@" -frames:v 1 -f null - 2>log.txt
    sed -n 's/.* n: *0 .* fmt:\([a-z0-9]*\) .*/\1/p' log.txt | xargs
}

test_exr_to_mp4_is_tagged_bt709() {
    linear_exr 0.18 in.exr
    ffmpeg -encoders >encoders.txt
    local encoder found=
    for encoder in libx264 libx265 libsvtav1; do
        grep -qw $encoder encoders.txt || continue
        found=1
        strict -i in.exr -vf $copy -c:v $encoder out.mp4
        expect_equal "$(probe out.mp4 pix_fmt,color_range,color_space,color_transfer,color_primaries)" \
            'yuv420p tv bt709 bt709 bt709'
        # 16 + 219 x 0.18 ^ (1 / 2.4) is 123
        [[ $(first_byte out.mp4) == 12[234] ]] || fail "$encoder: luma is $(first_byte out.mp4)"
    done
    [[ $found ]] || skip "the build has no encoder for H.264, HEVC or AV1"
}

test_scale_after_a_filter_gets_display_colour() {
    linear_exr 0.18 in.exr
    ffmpeg -i in.exr -vf $copy -s 32x32 -c:v mpeg4 out.mkv
    expect_equal "$(probe out.mkv pix_fmt,color_space,color_transfer)" 'yuv420p bt709 bt709'
    [[ $(first_byte out.mkv) == 12[234] ]] || fail "luma is $(first_byte out.mkv)"
    ffmpeg -lavfi testscene_vulkan=size=64x36:frames=1,scale=32:18 -c:v mpeg4 scene.mkv
    expect_equal "$(probe scene.mkv color_transfer)" bt709
    ffmpeg -i in.exr -vf $copy,crop=48:48,hflip -s 32x32 -c:v mpeg4 out.mkv
    [[ $(first_byte out.mkv) == 12[234] ]] || fail "luma is $(first_byte out.mkv) after crop"
    ffmpeg -i in.exr -vf $copy,scale=32:32 -update 1 out.png
    [[ $(first_byte out.png) == 11[78] ]] || fail "the high byte is $(first_byte out.png)"
    ffmpeg -i in.exr -vf $copy,scale=32:32 -update 1 out.exr
    ffmpeg -i in.exr -vf scale=32:32 -update 1 expected.exr
    expect_psnr inf expected.exr out.exr
}

test_a_filter_of_rgb_gets_display_colour() {
    linear_exr 0.18 in.exr
    ffmpeg -i in.exr -vf "$copy,curves=all='0/0 1/0.5'" -c:v mpeg4 out.mkv
    # 16 + 219 x sRGB(0.18) / 2 is 66; halved in linear light, it would be 96
    [[ $(first_byte out.mkv) == 6[567] ]] || fail "luma is $(first_byte out.mkv)"
}

test_scale_gives_our_linear_light_a_display_transfer() {
    local scene=testscene_vulkan=size=64x36:frames=1 format
    ffmpeg -lavfi $scene:format=yuv444p10 -c:v ffv1 expected.mkv
    for format in '' :format=gbrpf16 :format=gbrapf32be; do
        ffmpeg -f lavfi -i $scene$format -pix_fmt yuv444p10 -c:v ffv1 out.mkv
        expect_equal "$(probe out.mkv color_space,color_transfer)" 'bt709 bt709'
        expect_psnr 50 expected.mkv out.mkv # swscale puts white at 943, not 940
    done

    ffmpeg -f lavfi -i $scene -vf format=yuv444p10,$copy -c:v ffv1 out.mkv
    expect_equal "$(probe out.mkv color_space,color_transfer)" 'bt709 bt709'

    linear_exr 0.09 in.exr
    ffmpeg -i in.exr -vf $copy,exposure=1 -update 1 out.png
    expect_equal "$(probe out.png color_transfer)" iec61966-2-1
    [[ $(first_byte out.png) == 11[78] ]] || fail "the high byte is $(first_byte out.png)"
    "$BUILD/tests/tools/exr_write" veil.exr size=8,8 {R,G,B}=0.09 A=0.5
    ffmpeg -f exr_passes -i veil.exr -update 1 out.png
    [[ $(first_byte out.png) == 11[78] ]] || fail "the high byte is $(first_byte out.png) in a veil"
    for format in half float; do
        "$BUILD/tests/tools/exr_write" bad.exr size=8,8 type=$format R=nan {G,B}=0.5
        ffmpeg -f exr_passes -i bad.exr -update 1 out.png
        expect_equal "$format $(first_byte out.png)" "$format 0"
    done
}

test_no_way_to_video_ends_in_untagged_bt601() {
    local way
    "$BUILD/tests/tools/exr_write" in.exr size=16,16 R=1 {G,B}=0
    ffmpeg -f lavfi -i color=red:size=16x16,format=rgb24,lutrgb=255:0:0 -frames:v 1 -update 1 in.png
    for way in '-f exr_passes -i in.exr -vf format=yuv420p -s 8x8' '-f exr_passes -i in.exr -vf format=rgb24' \
        "-i in.exr -vf $copy,curves" "-i in.exr -vf $copy,exposure=0,format=yuv444p" \
        "-i in.png -vf $copy -s 8x8" "-i in.png -vf $copy:format=gbrp"; do
        # shellcheck disable=SC2086 # a list of words
        ffmpeg $way -pix_fmt yuv420p -c:v ffv1 out.mkv
        # Red has a luma of 63 in BT.709, and of 81 in BT.601.
        expect_equal "$way: $(probe out.mkv color_space) $(first_byte out.mkv)" "$way: bt709 63"
        # shellcheck disable=SC2086
        ffmpeg $way -pix_fmt yuv420p -color_range pc -c:v ffv1 out.mkv
        # In full range, 76 in BT.601.
        [[ "$(probe out.mkv color_space) $(first_byte out.mkv)" == 'bt470bg 7'[67] ]] ||
            fail "$way in full range: $(probe out.mkv color_space) $(first_byte out.mkv)"
    done
}

test_ffv1_says_how_to_store_floats() {
    linear_exr 0.18 in.exr
    refused 'add -strict experimental to keep them, or -pix_fmt gbrp16' -i in.exr -vf $copy -c:v ffv1 out.mkv
    ffmpeg -i in.exr -vf $copy -c:v ffv1 -strict experimental out.mkv
    expect_psnr inf in.exr out.mkv
    ffmpeg -i in.exr -vf $copy -c:v ffv1 -pix_fmt gbrp16 out.mkv
    expect_equal "$(probe out.mkv pix_fmt,color_transfer)" 'gbrp16le iec61966-2-1'
}

test_scale_leaves_other_floats_as_they_are() {
    local filters
    linear_exr 0.18 in.exr
    for filters in null $copy:color_trc=linear,exposure=0 $copy:format=gbrpf32,scale=out_transfer=linear; do
        ffmpeg -i in.exr -vf "$filters" -update 1 out.png
        expect_equal "$filters $(first_byte out.png)" "$filters 46"
    done
}

test_exr_to_prores_keeps_its_depth() {
    linear_exr 0.18 in.exr
    strict -i in.exr -vf $copy -c:v prores out.mov
    expect_equal "$(probe out.mov color_space,color_transfer)" 'bt709 bt709'
    [[ $(probe out.mov pix_fmt) == yuv4??p1[02]le ]] || fail "$(probe out.mov pix_fmt)"
}

test_exr_to_png_is_srgb() {
    linear_exr 0.18 in.exr
    strict -i in.exr -vf $copy -update 1 out.png
    expect_equal "$(probe out.png pix_fmt,color_transfer)" 'rgb48be iec61966-2-1'
    [[ $(first_byte out.png) == 11[78] ]] || fail "the high byte is $(first_byte out.png)"
}

test_exr_to_exr_is_exact() {
    linear_exr 'X*Y-7.25' in.exr
    strict -i in.exr -vf $copy -update 1 out.exr
    expect_psnr inf in.exr out.exr
    ffmpeg -i in.exr -format half -update 1 half.exr
    strict -i half.exr -vf $copy -update 1 out.exr
    expect_psnr inf half.exr out.exr
}

test_png_to_exr_is_linear() {
    ffmpeg -f lavfi -i color=0x767676:size=64x64,format=rgb24 -frames:v 1 -update 1 in.png
    linear_exr 0.1812 expected.exr
    strict -i in.png -vf $copy -update 1 out.exr
    expect_psnr 70 expected.exr out.exr
}

# We write no packed 4:2:2, so scale follows; left to itself it would use BT.601, untagged.
test_exr_to_a_packed_format_is_bt709() {
    linear_exr 0.18 in.exr
    expect_equal "$(formats_seen -i in.exr -vf $copy,format=uyvy422,showinfo)" uyvy422
    expect_text color_space:bt709 log.txt
}

# A JPEG has no tags: viewers take it for sRGB under the matrix of BT.601.
test_jpeg_keeps_its_colour() {
    local name
    ffmpeg -f lavfi -i color=0x20c040:size=16x16,format=rgb24 -frames:v 1 -update 1 in.png
    ffmpeg -i in.png -vf $copy -update 1 in.exr
    ffmpeg -i in.png -vf $copy:format=yuv420p -c:v ffv1 in.mkv
    for name in in.png in.exr in.mkv; do
        ffmpeg -i $name -vf $copy -q:v 1 -update 1 out.jpg
        ffmpeg -v error -i out.jpg -pix_fmt rgb24 -update 1 seen.png
        expect_psnr 42 in.png seen.png
    done
    ffmpeg -i out.jpg -vf $copy -update 1 out.exr
    expect_psnr 42 in.exr out.exr
}

test_gif_keeps_its_colour() {
    ffmpeg -v error -f lavfi -i $video,format=rgb24 -vf $copy out.gif
    ffmpeg -v error -f lavfi -i $video,format=rgb24 direct.gif
    expect_psnr inf direct.gif out.gif
}

test_video_keeps_its_format() {
    local format
    for format in yuv420p yuvj420p nv12 yuv422p10le gray; do
        expect_equal "$(formats_seen -noauto_conversion_filters -f lavfi -i $video,scale,format=$format \
            -vf $copy,showinfo)" $format
    done
}

test_grey_depth_does_not_set_the_output_format() {
    expect_equal "$(formats_seen -noauto_conversion_filters -f lavfi -i $video -f lavfi -i $depth \
        -lavfi $copy:inputs=depth,showinfo)" yuv420p
    # Here the colour's source is still undecided.
    [[ $(formats_seen -lavfi "${video}[c];${depth}[d];[c][d]$copy:inputs=depth,showinfo") != gray* ]]
    expect_text 'n:   0' log.txt
}

test_colour_does_not_set_the_format_of_depth() {
    expect_equal "$(formats_seen -f lavfi -i $video -f lavfi -i $depth \
        -lavfi "[1]showinfo[d];[0][d]$copy:inputs=depth")" grayf32le
}

test_a_chain_stays_float_until_its_end() {
    linear_exr 'X*Y-7.25' in.exr
    strict -i in.exr -vf $copy,$copy,$copy -update 1 out.exr
    expect_psnr inf in.exr out.exr
    expect_equal "$(formats_seen -i in.exr -vf $copy,showinfo,$copy,format=yuv420p)" gbrpf32le
    expect_equal "$(formats_seen -noauto_conversion_filters -i in.exr \
        -vf $copy:format=rgbaf16,$copy,showinfo)" rgbaf16le
}

test_a_chain_stays_on_the_gpu_and_gives_the_same_frames() {
    local format input
    for format in yuv420p rgb24 rgba64be gray; do
        input=(-f lavfi -i "testsrc=size=34x18:duration=0.12,format=$format")
        ffmpeg "${input[@]}" -vf smaa_vulkan,null,$copy -f framecrc apart.txt
        ffmpeg -print_graphs_file graph.txt "${input[@]}" -vf smaa_vulkan,$copy -f framecrc joined.txt
        expect_text vulkan <(grep -w format graph.txt)
        cmp apart.txt joined.txt
    done
}

# Many captures leave their alpha at 0.
test_a_chain_ignores_alpha_that_it_will_drop() {
    local input=(-f lavfi -i "color=0x808080@0:size=16x16:duration=0.04,format=rgba")
    ffmpeg "${input[@]}" -vf fsr2_vulkan=lookahead=0,$copy:format=rgb24 -update 1 out.png
    expect_equal "$(first_byte out.png)" 128
}

test_scale_on_either_side_changes_no_format() {
    expect_equal "$(formats_seen -f lavfi -i $video -vf scale=32:32,showinfo,$copy,showinfo,scale=48:48,showinfo)" \
        'yuv420p yuv420p yuv420p'
}

test_split_feeds_two_pads() {
    strict -f lavfi -i $video -vf split,$copy:inputs=predication -c:v ffv1 out.nut
    ffmpeg -f lavfi -i $video -c:v ffv1 expected.nut
    expect_psnr inf expected.nut out.nut
}

test_vulkan_frames_between_stock_filters() {
    strict -init_hw_device vulkan -f lavfi -i $video \
        -vf hwupload,$copy,$copy,hwdownload,format=yuv420p -c:v ffv1 out.nut
    ffmpeg -f lavfi -i $video -c:v ffv1 expected.nut
    expect_psnr inf expected.nut out.nut
}

test_crop_works_on_vulkan_frames_as_on_others() {
    local format input graph
    for format in yuv420p nv12 gbrp; do
        input=(-init_hw_device vulkan -f lavfi -i "$video,scale,format=$format")
        for graph in "crop=40:30:0:0,$copy" "crop=40:30:6+2*n:10,setpts=PTS,smaa_vulkan" \
            "split[a][b];[a]crop=40:30:2:4[c];[b]crop=40:30:8:0[d];[c][d]smaa_vulkan=inputs=predication"; do
            ffmpeg -v error "${input[@]}" -vf "$graph" -f framecrc expected.txt
            ffmpeg "${input[@]}" -vf "hwupload,$graph,hwdownload,format=$format" -f framecrc out.txt
            cmp expected.txt out.txt
        done
    done
    refused 'two crop filters' "${input[@]}" -vf "hwupload,crop=40:30,crop=20:10,$copy" -f null -
}

run_cases "$@"
