# make demo, which upscales the built-in scene and writes a comparison, and what is generated in
# the manual.
# SPDX-License-Identifier: LGPL-2.1-or-later

.PHONY: demo
demo build/demo.png: build/ffmpeg tools/demo.sh
	$(Q)tools/demo.sh build/ffmpeg build/demo.png

# The README's picture: the demo's Lanczos and fsr2_vulkan panels.
.PHONY: demo-picture
demo-picture: build/demo.png
	$(Q)build/ffmpeg -v error -y -i $< -lavfi \
	    'split[a][b];[a]crop=440:300:740:30[l];[b]crop=440:300:100:390[r];[l][r]hstack' \
	    -update 1 docs/images/before_after.png

.PHONY: option-tables
option-tables: build/ffmpeg
	$(Q)tools/option_tables.py $< docs/*.md

# make sss-pictures and the like render the pictures of a filter's page.
%-pictures: tools/%-pictures.sh build/ffmpeg
	$(Q)$< build/ffmpeg docs/images
