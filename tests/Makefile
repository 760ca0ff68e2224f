# make check, make fate and make bench, included by the main Makefile; see docs/testing.md.
# SPDX-License-Identifier: LGPL-2.1-or-later

test_objects = $(patsubst %.c,build/obj/%.o,$(wildcard $(1)))

TEST_ARCHIVE  := build/tests/libtest.a
ARCHIVE_OBJS  := $(call test_objects,tests/common/*.c tests/ref/*.c)
BENCH_OBJS    := $(call test_objects,tests/bench/*.c tests/bench/harness/*.c)
PROGRAM_OBJS  := $(call test_objects,tests/check/*.c tests/tools/*.c)
TEST_OBJS     := $(ARCHIVE_OBJS) $(BENCH_OBJS) $(PROGRAM_OBJS)
TEST_PROGRAMS := $(PROGRAM_OBJS:build/obj/%.o=build/%)
TEST_TOOLS    := $(filter build/tests/tools/%,$(TEST_PROGRAMS))

# The tests of exr_passes write their own files.
TEST_CFLAGS += $(call system_includes,$(OPENEXR_CFLAGS))
TEST_LDLIBS += $(OPENEXR_LIBS) -Xlinker -rpath -Xlinker "$$PWD/build/lib/deps"

$(TEST_OBJS): build/obj/%.o: %.c $(call remember,test-cflags,$(CC) $(TEST_CFLAGS))
	$(call say,CC)
	$(Q)$(CC) $(TEST_CFLAGS) -MMD -MP -c -o $@ $<

$(TEST_ARCHIVE): $(ARCHIVE_OBJS) $(call remember,test-archive,$(ARCHIVE_OBJS))
	$(call say,AR)
	$(Q)$(RM) $@ && $(AR) rcs $@ $(ARCHIVE_OBJS)

$(TEST_PROGRAMS): build/%: build/obj/%.o
build/tests/bench: $(BENCH_OBJS) $(call remember,bench-objects,$(BENCH_OBJS))
$(TEST_PROGRAMS) build/tests/bench: $(TEST_ARCHIVE) | $(LIBRARIES)
	$(call say,LD)
	$(Q)$(CC) -o $@ $(filter %.o,$^) $(TEST_ARCHIVE) $(TEST_LDLIBS)

-include $(TEST_OBJS:.o=.d)

# Tests. Those named as goals are built first, then run together and counted once.
FATE :=
include $(wildcard tests/fate/*.mak)

CHECK_TESTS := $(patsubst tests/check/%.c,check-%,$(wildcard tests/check/*.c))
CLI_TESTS   := $(patsubst tests/cli/%.sh,cli-%,$(wildcard tests/cli/*.sh))
ALL_TESTS   := $(sort $(CHECK_TESTS) $(CLI_TESTS) $(FATE))

# A goal also stands for the tests whose names go on from it: fate-smaa runs fate-smaa-high.
# check-NAME takes in cli-NAME and fate-NAME as well.
goal_stems = $(1) $(if $(filter check%,$(1)),$(1:check%=cli%) $(1:check%=fate%))
tests_of   = $(filter $(foreach stem,$(call goal_stems,$(1)),$(stem) $(stem)-% $(stem)_%),$(ALL_TESTS))
TEST_GOALS := $(filter check cli fate check-% cli-% fate-%,$(MAKECMDGOALS))
SELECTED   := $(sort $(foreach goal,$(TEST_GOALS),$(or $(call tests_of,$(goal)), \
                  $(error No test matches $(goal). There are: $(ALL_TESTS)))))

# tests/fate.sh reads a FATE case from a file, so that it runs where make does not.
fate_field = '$(subst ','\'',$(strip $($(1).$(2))))'
build/tests/fate/%.case: FORCE
	@mkdir -p $(@D) && printf '%s\n' $(foreach key,REF PSNR CMD,$(call fate_field,fate-$*,$(key))) >$@

files_of = $(patsubst check-%,build/tests/check/%,$(filter check-%,$(1))) \
           $(patsubst fate-%,build/tests/fate/%.case,$(filter fate-%,$(1)))

.PHONY: $(TEST_GOALS) selected-tests test-programs bench

$(TEST_GOALS): selected-tests ; @:

# The manual's commands run other tests.
selected-tests: all $(TEST_TOOLS) $(call files_of,$(SELECTED)) \
                $(if $(filter cli-docs,$(SELECTED)),test-programs)
	$(Q)LAVAPIPE_ICD='$(LAVAPIPE_ICD)' tests/run.sh $(SELECTED)

# All that tests/run.sh and the benchmark need, to be run elsewhere.
test-programs: all $(TEST_PROGRAMS) $(call files_of,$(FATE)) build/tests/bench

bench: build/tests/bench $(if $(ROWS),,$(patsubst tests/bench/%.sh,bench-%,$(wildcard tests/bench/*.sh)))
	$(Q)set -f; build/tests/bench $(BENCH_FLAGS) $(ROWS)

# Benchmarks of whole commands are scripts.
bench-%: tests/bench/%.sh all $(TEST_TOOLS)
	$(Q)BUILD="$$PWD/build" $<
