# make fuzz: runs each libFuzzer target on the parsers, from the inputs in seeds/.
# SPDX-License-Identifier: LGPL-2.1-or-later

FUZZ_CC    = clang
FUZZ_FLAGS = -seed=1 -runs=20000

FUZZ_TARGETS := $(notdir $(wildcard tests/fuzz/seeds/*))
FUZZ_CFLAGS   = -std=c17 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

# A target is linked from the objects of its library, with the parsers among them instrumented.
FUZZED_OBJS := $(addprefix build/fuzz/libavfilter_ext/core/,inputs.o params_file.o settings.o) \
               $(EXT_OBJS-avformat:build/obj/%=build/fuzz/%)
TARGET_OBJS := $(patsubst %.c,build/fuzz/%.o,$(wildcard tests/fuzz/*.c))
instrumented = $(foreach o,$(call objects,$(1)), \
                   $(or $(filter $(o:build/obj/%=build/fuzz/%),$(FUZZED_OBJS)),$(o)))

# Two targets call a parser directly, since a filter would need a GPU first.
build/fuzz/tests/%.o:    TEST_CFLAGS += -Ilibavfilter_ext
build/lint/tests/fuzz/%: TEST_CFLAGS += -Ilibavfilter_ext

$(FUZZED_OBJS): FUZZ_CPPFLAGS = $(EXT_CPPFLAGS)
$(TARGET_OBJS): FUZZ_CPPFLAGS = $(TEST_CFLAGS)
$(FUZZED_OBJS) $(TARGET_OBJS): build/fuzz/%.o: %.c
	$(call say,CC)
	$(Q)$(FUZZ_CC) $(FUZZ_CPPFLAGS) $(FUZZ_CFLAGS) -MMD -MP -c -o $@ $<

build/fuzz/parsers.a: $(FUZZED_OBJS) $(LIBRARIES)
	$(call say,AR)
	$(file >$@.objs,$(call instrumented,avfilter) $(call instrumented,avformat))
	$(Q)$(RM) $@ && $(AR) qcsT $@ @$@.objs

$(FUZZ_TARGETS:%=build/fuzz/%): build/fuzz/%: build/fuzz/tests/fuzz/%.o build/fuzz/tests/fuzz/fuzz.o \
                                $(TEST_ARCHIVE) build/fuzz/parsers.a
	$(call say,LD)
	$(Q)$(FUZZ_CC) $(FUZZ_CFLAGS) -o $@ $^ $(TEST_LDLIBS) $(FF_EXTRALIBS-avfilter) \
	    $(FF_EXTRALIBS-avformat)

.PHONY: fuzz

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

# The work folder keeps the log, the inputs that reached new code, and one that failed.
fuzz-%: build/fuzz/%
	$(Q)$(RM) -r $<.work && mkdir -p $<.work/corpus
	$(Q)cd $<.work && ../$* $(FUZZ_FLAGS) -timeout=20 corpus ../../../tests/fuzz/seeds/$* 2>log || \
	    { tail -n 60 log; exit 1; }
	$(Q)echo "$@: $$(grep DONE $<.work/log)"

-include $(FUZZED_OBJS:.o=.d) $(TARGET_OBJS:.o=.d)
