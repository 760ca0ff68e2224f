# make sanitize: tests with ffpost's code under AddressSanitizer and UndefinedBehaviorSanitizer.
# SPDX-License-Identifier: LGPL-2.1-or-later
#
# build/sanitize/ is a second checkout, made of links to this one, with a build folder of its own.
# It shares the tests' shader cache, since compiling a shader is slow under AddressSanitizer.

SANITIZE_GOALS = check
SANITIZERS     = -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

# A driver that has been unloaded has no name in a report, and what it still held counts as leaked.
# Up to GCC 13 the sanitizer may misjudge a driver's thread-local storage, and crash at exit.
SANITIZE_ENV = ASAN_OPTIONS=detect_leaks=1:intercept_tls_get_addr=0:exitcode=139 \
               UBSAN_OPTIONS=print_stacktrace=1:exitcode=139 \
               VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING=1 \
               LSAN_OPTIONS="suppressions='$$PWD/tests/leaks.supp':print_suppressions=0"

.PHONY: sanitize

sanitize:
	$(Q)mkdir -p build/sanitize/build/tests build/tests/cache
	$(Q)ln -sfn ../../../tests/cache build/sanitize/build/tests
	$(Q)ln -sfn $(addprefix ../../,$(filter-out build,$(wildcard * .c*))) build/sanitize
	$(Q)cp -p build/config.mak build/reconfigure build/sanitize/build
	$(Q)$(SANITIZE_ENV) $(MAKE) -C build/sanitize --no-print-directory $(SANITIZE_GOALS) \
	    EXTRA_CFLAGS='$(SANITIZERS) -O1 -fno-omit-frame-pointer' EXTRA_LDFLAGS='$(SANITIZERS)'
