# Compiles ffpost's C, and the few files of FFmpeg that differ from those in the cache.
# SPDX-License-Identifier: LGPL-2.1-or-later

WARNINGS = -Wall -Wextra -Wshadow -Wundef -Wvla -Wpointer-arith -Wwrite-strings -Wformat-security \
           -Wmissing-prototypes -Wstrict-prototypes -Werror=implicit-function-declaration \
           -Wno-unused-parameter -Wno-missing-field-initializers -Wno-sign-compare

# Other projects' headers count as system headers, which keeps their warnings out of ours.
system_includes = $(patsubst -I%,-isystem%,$(1))
FF_INCLUDES    := $(call system_includes,-I$(FFMPEG_OBJ) -I$(FFMPEG_SRC) $(filter -I%,$(FF_CFLAGS)))

# For code inside the libraries, which sees FFmpeg's internal headers.
EXT_CPPFLAGS = -I. -Ilibavfilter_ext $(FF_INCLUDES) -DHAVE_AV_CONFIG_H \
               $(call system_includes,$(FF_CPPFLAGS) $(OPENEXR_CFLAGS))
EXT_CFLAGS   = $(filter-out -I% -W% -fno-tree-vectorize,$(FF_CFLAGS)) -g $(WARNINGS) $(EXTRA_CFLAGS)

# For programs on the public API.
TEST_CFLAGS = -I. -Itests $(FF_INCLUDES) -D_XOPEN_SOURCE=700 -std=c17 -O2 -g -pthread $(WARNINGS) \
              $(EXTRA_CFLAGS)

EXT_OBJS-avfilter := $(patsubst %.c,build/obj/%.o,$(call find,libavfilter_ext,%.c))
EXT_OBJS-avformat := $(patsubst %.c,build/obj/%.o,$(call find,libavformat_ext,%.c))
EXT_OBJS          := $(EXT_OBJS-avfilter) $(EXT_OBJS-avformat)

$(EXT_OBJS): build/obj/%.o: %.c $(call remember,cflags,$(CC) $(EXT_CPPFLAGS) $(EXT_CFLAGS))
	$(call say,CC)
	$(Q)$(CC) $(EXT_CPPFLAGS) $(EXT_CFLAGS) -MMD -MP -c -o $@ $<

# Registration. A component is named after its file.
EXT_FILTERS  := $(basename $(notdir $(wildcard libavfilter_ext/v*_vulkan.c)))
EXT_DEMUXERS := exr_passes

build/gen/libavfilter/filter_list.c:  COMPONENTS = FFFilter $(EXT_FILTERS:%=ff_%)
build/gen/libavformat/demuxer_list.c: COMPONENTS = FFInputFormat $(EXT_DEMUXERS:%=ff_%_demuxer)
build/gen/%_list.c: $(FFMPEG_OBJ)/%_list.c tools/build/register.sh \
                    $(call remember,components,$(FFMPEG_OBJ) $(EXT_FILTERS) $(EXT_DEMUXERS))
	$(call say,GEN)
	$(Q)tools/build/register.sh $< $(COMPONENTS) >$@

build/obj/libavfilter/allfilters.o: build/gen/libavfilter/filter_list.c
build/obj/libavformat/allformats.o: build/gen/libavformat/demuxer_list.c

# Patches. The objects in REPLACED_OBJS take the place of their namesakes in the cache.
PATCHES       := $(sort $(wildcard tools/patches/*.patch))
PATCHED       := $(shell sed -n 's|^+++ b/\([^[:space:]]*\).*|\1|p' $(PATCHES) /dev/null)
REPLACED      := $(sort $(PATCHED) libavfilter/allfilters.c libavformat/allformats.c)
REPLACED_OBJS := $(REPLACED:%.c=build/obj/%.o)

build/patched/stamp: $(PATCHES) tools/build/patch-ffmpeg.sh \
                     $(call remember,patches,$(FFMPEG_OBJ) $(PATCHES))
	$(Q)tools/build/patch-ffmpeg.sh $(FFMPEG_SRC) $(@D) $(PATCHES)
	$(Q)touch $@

$(filter %.o,$(REPLACED_OBJS)): build/obj/%.o: build/patched/stamp
	$(call say,CC)
	$(Q)$(CC) -Ibuild/gen -iquote $(FFMPEG_SRC)/$(*D) -I$(FFMPEG_OBJ) -I$(FFMPEG_SRC) \
	    $(if $(filter lib%,$*),-DHAVE_AV_CONFIG_H) $(FF_CPPFLAGS) $(filter-out -Wstack-usage=%,$(FF_CFLAGS)) \
	    -c -o $@ $(if $(filter $*.c,$(PATCHED)),build/patched,$(FFMPEG_SRC))/$*.c

-include $(EXT_OBJS:.o=.d)
