#!/usr/bin/env bash
# measure.sh FOLDER: the figures and crops of docs/blender.md. It renders for about two minutes on
# one core; renders that are in the folder already are used again.
#
# SPDX-License-Identifier: LGPL-2.1-or-later
set -eu -o pipefail

here=$(cd "$(dirname "$0")" && pwd)
readonly here root=$here/../..
readonly frames=32 scored=(16 24) truth_samples=128 sky_rows=80
mkdir -p "${1:?usage: measure.sh FOLDER}"
cd "$1"

ffmpeg() {
    "$root/build/ffmpeg" -nostdin -v error -y "$@"
}

# render NAME FRAMES PYTHON ARGUMENT...: leaves the CPU seconds and the frame count in NAME.time
render() {
    local TIMEFORMAT="%U %S $2"
    [[ ! -s $1.time ]] || return 0
    { time "${BLENDER:-blender}" -b courtyard.blend -t 1 -o "//$1_##" --python-exit-code 1 \
        --python-expr "import bpy; s = bpy.context.scene; $3" "${@:4}" &>"$1.log"; } 2>time.txt
    mv time.txt "$1.time"
}

# picture NAME SOURCE FILTER: the scored frames, in sRGB
picture() {
    ffmpeg -f exr_passes -i "$2_%02d.exr" -lavfi "$3" -fps_mode passthrough "$1_%d.png"
}

# psnr NAME ROWS: over so many rows from the top
psnr() {
    ffmpeg -v info -i "$1_%d.png" -i truth_%d.png \
        -lavfi "[0]crop=iw:$2:0:0[a];[1]crop=iw:$2:0:0[b];[a][b]psnr" -f null - 2>&1 |
        sed -n 's/.*PSNR.*average:\([0-9.]*\).*/\1/p' | xargs printf %.1f
}

# row NAME SOURCE TITLE
row() {
    cat start.time "$2.time" | xargs | awk -v title="$3" -v psnr="$(psnr "$1" ih)" \
        '{ printf "| %s | %.2f | %s |\n", title, ($4 + $5 - $1 - $2) / $6, psnr }'
}

[[ -e courtyard.blend ]] || "${BLENDER:-blender}" -b --factory-startup -P "$here/courtyard.py"
list=${scored[0]},${scored[1]}
render start 0 pass
render script $frames pass -P "$root/tools/blender/render_for_upscale.py" -a
render plain $frames "s.render.resolution_percentage = 50; s.cycles.use_animated_seed = True
s.view_layers[0].use_pass_z = s.view_layers[0].use_pass_vector = True
s.render.image_settings.file_format = 'OPEN_EXR_MULTILAYER'" -a
render full ${#scored[@]} pass -f "$list"
render truth ${#scored[@]} "s.cycles.samples = $truth_samples; s.cycles.seed = 1" -f "$list"

pick="select='eq(n,${scored[0]}-1)+eq(n,${scored[1]}-1)'"
to_srgb=fsr2_vulkan=quality=native:debug=input:format=rgb24
for name in full truth; do
    ffmpeg -f exr_passes -pattern_type glob -i "${name}_??.exr" -vf $to_srgb "${name}_%d.png"
done
picture lanczos plain "$pick,$to_srgb,scale=2*iw:2*ih:flags=lanczos"
upscale=fsr2_vulkan=inputs=depth+motion:format=rgb24
forget=metadata=delete:key=ffpost.reprojection
picture plain plain "$upscale,$pick"
picture script script "$upscale,$pick"
picture zero_sky script "$upscale:sky_motion=1,$pick"
picture estimated_sky script "${forget}[c];${forget}[d];${forget}[m];[c][d][m]$upscale,$pick"

printf '| Render | CPU seconds a frame | PSNR (dB) |\n|---|---|---|\n'
row full full 'Full size'
row lanczos plain 'Half size, Lanczos'
row plain plain 'Half size without the script, upscaled'
row script script 'Half size with the script, upscaled'

printf '\n| Motion of the sky | PSNR of the sky (dB) |\n|---|---|\n'
echo "| None, as stored | $(psnr zero_sky $sky_rows) |"
echo "| Estimated | $(psnr estimated_sky $sky_rows) |"
echo "| From the matrix | $(psnr script $sky_rows) |"

ffmpeg -i lanczos_2.png -i script_2.png -i full_2.png -i truth_2.png -lavfi \
    "concat=4,crop=iw*5/16:ih*5/12:iw*27/64:ih/4,tile=4x1:padding=4:color=white" -compression_level 9 crops.png
