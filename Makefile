# Builds FFmpeg with ffpost's filters and demuxer in build/. docs/building.md lists the targets.
# SPDX-License-Identifier: LGPL-2.1-or-later

MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.PHONY: all clean distclean FORCE

all: build/ffmpeg build/ffprobe

# V=1 shows whole commands.
Q   = $(if $(V),,@)
say = @mkdir -p $(@D) && printf '%-7s %s\n' $(1) $@

# $(call remember,NAME,TEXT) names a file that is rewritten when TEXT changes. What depends on it
# is made again after a change of flags, or when a source file goes away.
differ   = $(subst x$(strip $(1)),,x$(strip $(2)))$(subst x$(strip $(2)),,x$(strip $(1)))
remember = build/$(1).txt $(if $(call differ,$(file <build/$(1).txt),$(2) .), \
               $(file >build/$(1).txt,$(2) .))

# After a make clean in the same run.
build/%.txt: ; @touch $@

# $(call find,DIRS,PATTERNS) searches DIRS at any depth.
find = $(sort $(foreach f,$(wildcard $(1:=/*)),$(filter $(2),$(f)) $(call find,$(f),$(2))))

clean:
	$(RM) -r $(filter-out build/config.mak build/reconfigure,$(wildcard build/*))

distclean:
	$(RM) -r build

ifeq ($(filter-out clean distclean uninstall,$(or $(MAKECMDGOALS),all)),)
-include $(wildcard build/config.mak)
else

# Two included files are made first, and make starts over after each: what configure found, then
# the description of the compiled FFmpeg.
include build/config.mak

CACHE_GONE = $(filter-out $(wildcard $(FFMPEG_SRC) $(GLSLANG)),$(FFMPEG_SRC) $(GLSLANG))

build/config.mak: configure $(addprefix tools/build/,common.sh deps.sh source.sh) \
                  $(if $(CACHE_GONE),FORCE)
	$(Q)sh $(or $(wildcard build/reconfigure),configure)

ifneq ($(and $(FFMPEG_OBJ),$(if $(CACHE_GONE),,configured)),)
include $(FFMPEG_OBJ)/ffpost.mak

$(FFMPEG_OBJ)/ffpost.mak: | build/config.mak
	$(Q)tools/build/compile-ffmpeg.sh $(FFMPEG_SRC) $(FFMPEG_OBJ) '$(DEPS_PREFIX)' \
	    --cc='$(CC)' $(FFMPEG_FLAGS)
endif

ifdef FF_CFLAGS
include tools/build/compile.mak
include tools/shaders.mak
include tools/build/link.mak
include tools/demo.mak
include tools/smaa-crops.mak
include tests/Makefile
include tests/fuzz/Makefile
include tests/sanitize.mak
include tools/build/lint.mak
endif

endif

include tools/build/install.mak
