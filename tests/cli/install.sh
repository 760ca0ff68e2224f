#!/usr/bin/env bash
# make install, make uninstall, make dist and add-to-ffmpeg.sh, in paths with spaces.
#
# SPDX-License-Identifier: LGPL-2.1-or-later

# shellcheck source=tests/common/cli.sh
. "$ROOT/tests/common/cli.sh"
# shellcheck source=tests/common/checkout.sh
. "$ROOT/tests/common/checkout.sh"

# These goals only read the build.
make_in_place() {
    run_make -C "$ROOT" --old-file=all "$@"
}

# stands_alone PROGRAM FOLDER: it loads only from FOLDER and the system, and upscales a render.
stands_alone() {
    local library program n
    program=$(realpath "$1")
    ldd "$program" | sed -n 's/.* => \(.*\) (0x.*/\1/p' >libraries.txt
    expect_text "$2/lib/libavfilter.so" libraries.txt
    while read -r library; do
        case $(realpath "$library") in
        "$2"/* | /lib* | /usr/*) ;;
        *) fail "$1 loads $library" ;;
        esac
    done <libraries.txt
    for n in 1 2; do
        "$BUILD/tests/tools/exr_write" $n.exr size=64,36 V.{Combined.{R,G,B},Depth.Z=2,Vector.{X,Y}=0}
    done
    "$1" -v error -y -f exr_passes -i %d.exr -lavfi fsr2_vulkan=inputs=depth+motion out.mkv
    expect_equal "$(probe out.mkv width,height,nb_read_frames)" "128 72 2"
}

test_install_and_uninstall() {
    local top="$PWD/staging area/opt/it's mine"
    mkdir -p "$top/bin"
    echo theirs >"$top/bin/ffmpeg"

    make_in_place install DESTDIR="$PWD/staging area" PREFIX="/opt/it's mine"
    expect_equal "$(cd "$top" && echo bin/* lib/*)" "bin/ffmpeg bin/ffpost bin/ffpost-farm bin/ffpost-probe lib/ffpost"
    stands_alone "$top/bin/ffpost" "$top/lib/ffpost"
    "$top/bin/ffpost-probe" -v error out.mkv

    make_in_place uninstall DESTDIR="$PWD/staging area" PREFIX="/opt/it's mine"
    expect_equal "$(find "$top" -mindepth 2)" "$top/bin/ffmpeg"
    expect_equal "$(<"$top/bin/ffmpeg")" theirs
}

test_as_ffmpeg() {
    make_in_place install PREFIX="$PWD/p" AS_FFMPEG=1
    expect_equal "$(realpath p/bin/ffmpeg)" "$PWD/p/lib/ffpost/ffmpeg"
    make_in_place install PREFIX="$PWD/p" AS_FFMPEG=1
    make_in_place uninstall PREFIX="$PWD/p"
    expect_equal "$(find p -mindepth 2)" ""

    echo theirs >p/bin/ffmpeg
    if make_in_place install PREFIX="$PWD/p" AS_FFMPEG=1 2>errors.txt; then fail "it replaced an ffmpeg"; fi
    expect_text "bin/ffmpeg exists and is not ffpost's" errors.txt
    expect_equal "$(find p -mindepth 2)" p/bin/ffmpeg
}

test_example_builds_against_install() {
    make_in_place install PREFIX="$PWD/a b"
    # xargs reads pkg-config's escaped spaces.
    # shellcheck disable=SC2086 # a list of words, from make sanitize
    PKG_CONFIG_PATH="$PWD/a b/lib/ffpost/lib/pkgconfig" pkg-config --cflags --libs libavfilter libavutil |
        xargs cc ${EXTRA_LDFLAGS:-} -o example "a b/lib/ffpost/docs/examples/vulkan_frames.c"
    expect_equal "$(own_output ./example)" "$(printf 'frame %d: 128x72 vulkan, first byte 128\n' 0 1 2)"
}

# as_user COMMAND...: root becomes nobody, who keeps only the right to read root's cache.
as_user() {
    local drop=()
    ((EUID)) || drop=(setpriv --reuid=65534 --regid=65534 --clear-groups --securebits=+no_setuid_fixup
        --inh-caps=+dac_read_search --ambient-caps=+dac_read_search)
    "${drop[@]}" env -i PATH="$PATH" HOME="$home" "$@"
}

# The user's cache starts with the downloads and the compiled objects, which would take minutes.
test_a_user_installs_and_packs_a_clone() {
    local cache objects prefix compiler clone copy package
    cache=$(setting CACHE_DIR) || exit
    objects=$(setting FFMPEG_OBJ) prefix=$(setting DEPS_PREFIX) compiler=$(setting CC)
    [[ -d $objects && -e $ROOT/.git ]] || skip "this is not the clone that was built"
    need git
    home=$(mktemp -d)
    trap 'rm -rf "$home"' EXIT
    as_user true || skip "root cannot become an ordinary user here"

    clone="$home/my work/ffpost"
    git clone -q "file://$ROOT" "$clone"
    mkdir -p "$home/.cache/ffpost"
    [[ ! $prefix ]] || ln -s "$cache"/conda{,-headers} "$home/.cache/ffpost"
    ((EUID)) || chown -hR 65534 "$home"
    as_user "$clone/configure" --cc="$compiler" --ffmpeg-src="$(setting FFMPEG_SRC)" >log.txt
    copy=$(ROOT=$clone setting FFMPEG_OBJ)
    as_user cp -R --preserve=timestamps "$objects" "$copy"
    rm -rf "${copy:?}"/{ffpost.mak,include,pkgconfig}

    as_user make -s -j 2 -C "$clone" EXTRA_CFLAGS=-O0 PREFIX="$home/my programs" install \
        ${prefix:+dist DIST="$home/ffpost.tar"} >log.txt
    rm -r "$clone" "$home/.cache"
    stands_alone "$home/my programs/bin/ffpost" "$home/my programs/lib/ffpost"
    [[ $prefix ]] || return 0 # make dist needs the libraries of conda-forge

    mkdir "some where"
    tar -x -f "$home/ffpost.tar" -C "some where"
    stands_alone "some where/ffpost/ffmpeg" "$PWD/some where/ffpost"
    for package in ffmpeg libplacebo- x264- x265- openexr- libstdcxx-; do
        [[ $(find "some where/ffpost/licenses/$package"* -type f -size +0) ]] ||
            fail "no licence for $package"
    done
}

# The two lines of docs/building.md. The rest of FFmpeg is left out, as it would take minutes.
test_add_to_own_tree() {
    local source prefix flags filters tree="$PWD/my home/src/ffmpeg"
    need_make
    source=$(setting FFMPEG_SRC) prefix=$(setting DEPS_PREFIX) flags=$(setting FFMPEG_FLAGS)
    [[ -z $prefix ]] || export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig
    filters=$(cd "$ROOT/libavfilter_ext" && printf '%s,' v*_vulkan.c | sed 's/v[a-z]*_\([a-z0-9]*_vulkan\)\.c/\1/g')
    # shellcheck disable=SC2086 # a list of words
    ./configure() {
        command ./configure ${flags/ --enable-vulkan --enable-libplacebo/} "$@" --disable-asm \
            --optflags=-O1 --disable-avdevice --disable-swresample --disable-everything \
            --enable-filter="${filters}scale" --enable-demuxer=exr_passes --enable-encoder=png \
            --enable-muxer=image2 --enable-protocol=file >log.txt
    }
    make() { MAKEFLAGS='' command make -s -j 2 >log.txt; }

    HOME="$PWD/my home"
    mkdir -p ~/src
    cp -R "$source" "$tree"
    copy_sources

    mv "$tree/fftools" elsewhere
    if tools/add-to-ffmpeg.sh "$tree" 2>errors.txt; then fail "a tree that does not fit passed"; fi
    mv elsewhere "$tree/fftools"
    expect_equal "$(diff -r -q "$tree" "$source")" ""

    tools/add-to-ffmpeg.sh ~/src/ffmpeg
    cd ~/src/ffmpeg && ./configure --enable-vulkan --enable-libplacebo && make

    "$BUILD/tests/tools/exr_write" in.exr size=8,8 {R,G,B}=0.18
    LD_LIBRARY_PATH=libavcodec:libavfilter:libavformat:libavutil:libswscale${prefix:+:$prefix/lib} \
        ./ffmpeg -nostdin -v error -f exr_passes -i in.exr -vf smaa_vulkan,scale=4:4 -update 1 out.png
    expect_equal "$(probe out.png width,color_transfer)" '4 iec61966-2-1'
}

run_cases "$@"
