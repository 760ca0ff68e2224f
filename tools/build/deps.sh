# shellcheck shell=sh disable=SC2034,SC2154 # configure owns the variables
# Chooses the libraries for configure: the system's if all are new enough, else conda-forge's.
# They come as one set, since a process can hold only one Vulkan loader and one C++ runtime.
# SPDX-License-Identifier: LGPL-2.1-or-later

# pkg-config module:oldest usable version
required_modules="libplacebo:7.351 vulkan:1.3.277 OpenEXR:3.2 zlib:1.2"
# pkg-config module:oldest usable version:FFmpeg's name for it
optional_codecs="x264:0.155:libx264 x265:2.0:libx265 SvtAv1Enc:0.9:libsvtav1 dav1d:1.0:libdav1d"

conda_packages="libplacebo=7.360.1 shaderc glslang libvulkan-loader mesa-lavapipe=26.2.3
    vulkan-validation-layers x264 x265 svt-av1 dav1d-dev openexr=3.4.15 zlib"
# The newest headers without VK_KHR_internally_synchronized_queues (see vulkan.h here).
# conda will not put them in one prefix with the loader that libplacebo needs.
conda_headers="libvulkan-headers=1.4.328.1"

debian_packages="libplacebo-dev libvulkan-dev libopenexr-dev zlib1g-dev glslang-tools glslc nasm
    libx264-dev libx265-dev libsvtav1enc-dev libdav1d-dev mesa-vulkan-drivers
    vulkan-validationlayers"

needs_nasm() {
    [ "$(uname -m)" = x86_64 ]
}

find_glslang() {
    command -v glslang || command -v glslangValidator
}

list_missing() {
    for module in $required_modules; do
        pkg-config --atleast-version="${module#*:}" "${module%:*}" ||
            printf '%s >= %s, ' "${module%:*}" "${module#*:}"
    done
    find_glslang >/dev/null || printf 'glslang, '
    if needs_nasm && ! have nasm; then printf 'nasm, '; fi
}

use_conda() {
    deps_prefix=$cache/conda
    vulkan_include=$cache/conda-headers/include
    # shellcheck disable=SC2046,SC2086 # lists of words
    conda_prefix "$deps_prefix" $conda_packages $(needs_nasm && echo nasm) || return
    conda_prefix "$cache/conda-headers" --no-deps "$conda_headers" || return
    use_prefix "$deps_prefix"
}

use_system() {
    deps_prefix=
    vulkan_include=$cache/system-headers
    install -C -D -m 644 tools/build/vulkan.h "$vulkan_include/vulkan/vulkan.h"
}

find_codecs() {
    codec_modules='' codec_flags=''
    for codec in $optional_codecs; do
        module=${codec%%:*} version=${codec#*:}
        pkg-config --atleast-version="${version%:*}" "$module" || continue
        codec_modules="$codec_modules $module"
        codec_flags="$codec_flags --enable-${codec##*:}"
    done
    case $codec_modules in
    *x26[45]*) codec_flags=" --enable-gpl$codec_flags" ;;
    esac
}

# Reads deps and cache. Sets deps_prefix (empty for the system), vulkan_include, glslang,
# codec_modules and codec_flags.
find_deps() {
    missing=$(list_missing)
    # shellcheck disable=SC2086,SC2116 # joins the lines
    apt_line="on a Debian with versions that new, run: sudo apt-get install $(echo $debian_packages)"
    case $deps:$missing in
    auto: | system:) use_system ;;
    system:*) die "the system lacks ${missing%, }; use --deps=conda or, $apt_line" ;;
    auto:*)
        use_conda || die "the system lacks ${missing%, }; put micromamba on PATH and run make" \
            "again to get them from conda-forge or, $apt_line"
        ;;
    conda:*) use_conda || die "--deps=conda needs micromamba on PATH" ;;
    *) die "--deps=$deps is unknown; use auto, system or conda" ;;
    esac
    glslang=$(find_glslang)
    find_codecs
}

# Prints the path of the driver's manifest, if it exists.
find_lavapipe() {
    for dir in ${deps_prefix:-/usr/local /usr}; do
        for manifest in "$dir"/share/vulkan/icd.d/lvp_icd*.json; do
            case $manifest in
            *.i686.json) ;;
            *) if [ -f "$manifest" ]; then echo "$manifest" && return; fi ;;
            esac
        done
    done
}
