#!/bin/sh
# Copies the build into one relocatable folder, to install it or to pack it.
# Usage: install.sh install|uninstall|dist, with the variables of install.mak
# SPDX-License-Identifier: LGPL-2.1-or-later
set -eu
# shellcheck source=tools/build/common.sh
. "$(dirname "$0")/common.sh"
umask 022

# Prints the names of the conda libraries that the programs load.
bundled_libraries() {
    [ -n "$DEPS_PREFIX" ] || return 0
    ldd build/ffmpeg | sed -n 's|^[[:space:]]*\([^ ]*\) => .*/lib/deps/.*|\1|p'
}

# write_pkg_config NAME: ld finds what one library needs of another by their own search paths.
write_pkg_config() {
    cat <<EOF
prefix=\${pcfiledir}/../..
libdir=\${prefix}/lib
includedir=\${prefix}/include

Name: lib$1
Description: FFmpeg's lib$1, built with ffpost
Version: $(sed -n "s/^lib$1_VERSION=//p" "$FFMPEG_OBJ/lib$1/lib$1.version")
Libs: -L\${libdir} -Wl,-rpath,\${libdir} -l$1
Cflags: -I\${includedir}
EOF
}

# stage DIR: nothing in it leads back to the checkout or the cache.
stage() {
    mkdir -p "$1/lib/deps" "$1/lib/pkgconfig"
    install -s build/ffmpeg build/ffprobe "$1"
    install tools/farm.py "$1/farm"
    for link in build/lib/lib*.so; do
        soname=$(readlink "$link") name=$(basename "$link" .so)
        install -s "build/lib/$soname" "$1/lib"
        ln -s "$soname" "$1/lib/$name.so"
        write_pkg_config "${name#lib}" >"$1/lib/pkgconfig/$name.pc"
    done
    for library in $(bundled_libraries); do
        install "$DEPS_PREFIX/lib/$library" "$1/lib/deps"
    done
    cp -RH --no-preserve=mode "$FFMPEG_OBJ/include" README.md CHANGELOG.md docs tools/blender COPYING "$1"
}

# stage_licenses DIR: a folder for each package, named with its version.
stage_licenses() {
    mkdir -p "$1/ffmpeg"
    cp "$FFMPEG_SRC"/COPYING.* "$FFMPEG_SRC/LICENSE.md" "$FFMPEG_SRC/RELEASE" "$1/ffmpeg"
    for library in $(bundled_libraries); do
        record=$(grep -l "\"lib/$library\"" "$DEPS_PREFIX"/conda-meta/*.json)
        package=$(basename "$record" .json)
        unpacked=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$record")
        mkdir -p "$1/$package"
        for texts in "$unpacked/info/licenses" "$unpacked/share/licenses"; do
            [ ! -d "$texts" ] || cp -R "$texts/." "$1/$package"
        done
        [ -n "$(ls "$1/$package")" ] ||
            die "the licence of $package is not in $unpacked; remove $DEPS_PREFIX and run make again"
    done
}

# The names in PREFIX/bin, as NAME:PROGRAM.
own_links="ffpost:ffmpeg ffpost-probe:ffprobe ffpost-farm:farm"
ffmpeg_links="ffmpeg:ffmpeg ffprobe:ffprobe"

link_path() {
    printf '%s\n' "$root/bin/${1%:*}"
}

link_target() {
    echo "../lib/ffpost/${1#*:}"
}

is_our_link() {
    [ "$(readlink "$(link_path "$1")")" = "$(link_target "$1")" ]
}

run_install() {
    links=$own_links
    [ "${AS_FFMPEG:-0}" = 0 ] || links="$links $ffmpeg_links"
    for pair in $links; do
        path=$(link_path "$pair")
        if { [ -e "$path" ] || [ -L "$path" ]; } && ! is_our_link "$pair"; then
            die "$path exists and is not ffpost's; remove it, or choose another PREFIX"
        fi
    done

    # A failed copy leaves an earlier install whole.
    mkdir -p "$root/bin" "$root/lib" || die "cannot write to $root; use sudo, or another PREFIX"
    work=$(mktemp -d "$root/lib/ffpost.XXXXXX") ||
        die "cannot write to $root/lib; use sudo, or another PREFIX"
    stage "$work/ffpost"
    rm -rf "$root/lib/ffpost"
    mv "$work/ffpost" "$root/lib"
    for pair in $links; do
        ln -sf "$(link_target "$pair")" "$(link_path "$pair")"
        note "Installed $(link_path "$pair")"
    done
    [ -d /usr/share/vulkan/icd.d ] || [ -d /etc/vulkan/icd.d ] ||
        note "The system has no Vulkan driver: install that of your GPU, or mesa-vulkan-drivers."
}

run_uninstall() {
    for pair in $own_links $ffmpeg_links; do
        if is_our_link "$pair"; then rm "$(link_path "$pair")"; fi
    done
    rm -rf "$root/lib/ffpost"
}

run_dist() {
    [ -n "$DEPS_PREFIX" ] ||
        die "the system's libraries run on this system only; first run: ./configure --deps=conda"
    work=$(mktemp -d build/dist.XXXXXX)
    stage "$work/ffpost"
    stage_licenses "$work/ffpost/licenses"
    XZ_OPT=${XZ_OPT:--T0} tar -c -a --owner=0 --group=0 -C "$work" -f "$work/${DIST##*/}" ffpost
    mv "$work/${DIST##*/}" "$DIST"
    note "Wrote $DIST"
}

case $PREFIX in
/*) root=$DESTDIR${PREFIX%/} ;;
*) die "PREFIX=$PREFIX is not an absolute path; write it as PREFIX=\"\$HOME/.local\"" ;;
esac
work=
trap 'rm -rf "$work"' EXIT
"run_$1"
