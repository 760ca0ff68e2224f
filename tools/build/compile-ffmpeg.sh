#!/bin/sh
# Compiles an unchanged FFmpeg in the cache, and describes the result in OBJ/ffpost.mak.
# Usage: compile-ffmpeg.sh SRC OBJ DEPS_PREFIX CONFIGURE_FLAG...
# SPDX-License-Identifier: LGPL-2.1-or-later
set -eu
# shellcheck source=tools/build/common.sh
. "$(dirname "$0")/common.sh"

src=$1 obj=$2 deps_prefix=$3
shift 3

# What is meant for ffpost's make must not reach a build that other checkouts share.
unset MAKEFLAGS MFLAGS CFLAGS CPPFLAGS LDFLAGS
[ -z "$deps_prefix" ] || use_prefix "$deps_prefix"

# Turns FFmpeg's make database into FF_ variables: flags, and what each library and program is
# linked from.
describe() {
    make --print-data-base --question ffmpeg_g ffprobe_g | awk '
        function objects(name,    i) {
            printf "FF_OBJS-%s +=", name
            for (i = 2; i <= NF; i++)
                if ($i ~ /\.o$/)
                    printf " %s", $i
            print ""
        }
        $1 ~ /^lib[a-z]+\/lib[a-z]+\.so\.[0-9]+:$/ && /\.o / {
            split($1, part, "[/:]")
            name = substr(part[1], 4)
            print "FF_SONAME-" name " = " part[2]
            objects(name)
        }
        $1 ~ /^ff(mpeg|probe)_g:$/ && /\.o / { objects(substr($1, 1, length($1) - 3)) }'
    grep -E '^(CPPFLAGS|CFLAGS|EXTRALIBS-[a-z]+|[a-z]+_FFLIBS)=' ffbuild/config.mak |
        sed "s/^/FF_/; s|\$(SRC_PATH)|$src|g"
}

lock "$obj.lock"
[ ! -f "$obj/ffpost.mak" ] || exit 0
mkdir -p "$obj"
cd "$obj"

note "Compiling FFmpeg in $obj. This takes minutes, once on each machine."
[ -f ffbuild/.config ] || logged configure.log "$src/configure" "$@" ||
    die "FFmpeg's configure failed; see $obj/ffbuild/config.log"
logged make.log make -j "$(nproc)" ffmpeg_g ffprobe_g tests/base64 tests/tiny_psnr ||
    die "FFmpeg did not compile; see $obj/make.log"
# This goal installs the pkg-config files too, by default into /usr/local.
logged make.log make install-headers INCDIR="$obj/include" PKGCONFIGDIR="$obj/pkgconfig" ||
    die "FFmpeg's headers could not be copied; see $obj/make.log"
describe >ffpost.mak.tmp
mv ffpost.mak.tmp ffpost.mak
