# `make` builds build/luajit/voxelpath/core.so. docs/contributing.md lists the other targets.
#
#   LUA      luajit, or lua5.1 to lua5.5: the interpreter's command and its pkg-config name
#   FLAVOUR  empty for a release, or one of the FLAGS_* below; each is built in folders of its own
#   LTO      empty to build a release without link-time optimisation

LUA ?= luajit
# The specs and the rig run with assertions, unless FLAVOUR says otherwise.
ifneq ($(filter test check-layers test-allocations test-lua-allocations test-soak test-roam,$(MAKECMDGOALS)),)
FLAVOUR ?= checked
endif
CFLAGS ?= -O3 -g
LUA_CFLAGS ?= $(shell pkg-config --cflags $(LUA))

# A query passes through many small files, and is a tenth faster when calls between them are inlined. Only GCC, and
# Apple's Clang, are sure to come with a linker that can do that.
LTO ?= $(if $(findstring Free Software Foundation,$(shell $(CC) --version)),-flto=2)
FLAGS_ = $(LTO)
FLAGS_rock = $(LTO)
CHECKED := -DVP_CHECKED=1
FLAGS_checked := $(CHECKED) -O2
FLAGS_asan := $(CHECKED) -O1 -fno-omit-frame-pointer -fsanitize=address,undefined,float-cast-overflow \
  -fno-sanitize-recover=all
FLAGS_tsan := $(CHECKED) -O1 -fsanitize=thread
FLAGS_coverage := $(CHECKED) -Og --coverage -fprofile-update=single
FLAGS_debug := $(CHECKED) -O0
FLAGS_clang := -O3
FLAGS_clang-debug := $(CHECKED) -O0
ifneq ($(filter clang%,$(FLAVOUR)),)
CC := clang
endif

# Lua errors unwind through the binding, and fused multiply-adds would make paths differ between machines.
VP_CFLAGS = -std=c11 -Icsrc -Wall -Wextra -fPIC -pthread -fvisibility=hidden -DVP_BUILD_SHARED \
  -funwind-tables -ffp-contract=off $(if $(WERROR),-Werror) $(CPPFLAGS) $(CFLAGS) $(FLAGS_$(FLAVOUR))
VP_LDFLAGS = -pthread $(FLAGS_$(FLAVOUR)) $(LDFLAGS)
# A host may unload the module while a worker is still on its way out.
MODULE_LDFLAGS := -shared -Wl,-z,nodelete
ifeq ($(shell uname -s),Darwin)
MODULE_LDFLAGS := -bundle -undefined dynamic_lookup
FLAGS_rock = -flto
endif

SUFFIX := $(if $(FLAVOUR),-$(FLAVOUR))
BUILD := build/$(notdir $(LUA))$(SUFFIX)
# The core never sees Lua, so every Lua version shares its objects.
CORE_BUILD := build/core$(SUFFIX)

BINDING_SOURCES := $(wildcard csrc/binding/*.c)
CORE_SOURCES := $(filter-out $(BINDING_SOURCES),$(wildcard csrc/*/*.c))
BINDING_OBJECTS := $(BINDING_SOURCES:csrc/%.c=$(BUILD)/%.o)
CORE_OBJECTS := $(CORE_SOURCES:csrc/%.c=$(CORE_BUILD)/%.o)
MODULE := $(BUILD)/voxelpath/core.so
STATIC_LIBRARY := $(CORE_BUILD)/libvoxelpath.a

# Checks for what a target needs, and installs it on Debian and Ubuntu.
NEED := sh .ci/need

# Debian's interpreters are not instrumented, so a sanitizer's runtime has to be loaded ahead of them.
ENV_asan = LD_PRELOAD=$(shell $(CC) -print-file-name=libasan.so) UBSAN_OPTIONS=print_stacktrace=1
ENV_tsan = LD_PRELOAD=$(shell $(CC) -print-file-name=libtsan.so) TSAN_OPTIONS=halt_on_error=1
SKIP_asan = --exclude-tags=external
# TSan misses the frames that a Lua error unwinds, so a spec that raises many thousands (#unwinds) overflows its stack.
# It can find no race in a spec with #one_thread.
SKIP_tsan = --exclude-tags=external,unwinds,one_thread
LUA_ENV = LUA=$(LUA) LUA_PATH='$(CURDIR)/lua/?.lua;$(CURDIR)/lua/?/init.lua;;' LUA_CPATH='$(CURDIR)/$(BUILD)/?.so;;'
RUN_LUA = env $(LUA_ENV) $(ENV_$(FLAVOUR)) $(LUA)

MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all library test run-specs viewer-vendor clean

all: $(MODULE)
library: $(STATIC_LIBRARY)

$(MODULE): $(CORE_OBJECTS) $(BINDING_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(MODULE_LDFLAGS) $(VP_LDFLAGS) -o $@ $^ -lm

# Objects for link-time optimisation can be read only by the compiler that made them, so they are linked into one first.
$(CORE_BUILD)/voxelpath.o: $(CORE_OBJECTS)
	$(CC) -r -nostdlib $(FLAGS_$(FLAVOUR)) $(if $(filter -flto%,$(FLAGS_$(FLAVOUR))),-flinker-output=nolto-rel) -o $@ $^

$(STATIC_LIBRARY): $(CORE_BUILD)/voxelpath.o
	@rm -f $@
	$(AR) rcs $@ $^

$(CORE_BUILD)/%.o: csrc/%.c
	@mkdir -p $(@D)
	$(CC) $(VP_CFLAGS) -MMD -MP -c -o $@ $<

# A Lua error skips the exits of the binding's functions, so TSan's own call stack would grow until it overflowed.
$(BINDING_OBJECTS): FLAGS_tsan += --param=tsan-instrument-func-entry-exit=0

$(BUILD)/binding/%.o: csrc/binding/%.c
	@mkdir -p $(@D)
	$(CC) $(VP_CFLAGS) $(LUA_CFLAGS) -MMD -MP -c -o $@ $<

# SPEC narrows the run to a file or folder, and BUSTED_FLAGS goes to busted. Specs tagged #external start a program
# that is not ours, such as a browser, which would inherit a sanitizer's runtime.
test:
	@$(NEED) compiler $(LUA) specs
	@$(MAKE) -s run-specs FLAVOUR=$(FLAVOUR)

run-specs: all
	@$(RUN_LUA) spec/run.lua $(SKIP_$(FLAVOUR)) $(BUSTED_FLAGS) $(SPEC)

# Fetches and bundles the viewer's 3D library anew. It needs npm.
viewer-vendor:
	sh lua/voxelpath/viewer/vendor/regenerate.sh

clean:
	rm -rf build

-include $(wildcard .ci/*.mk bench/*.mk rockspec/*.mk spec/*.mk spec/*/*.mk examples/*/*.mk)
-include $(CORE_OBJECTS:.o=.d) $(BINDING_OBJECTS:.o=.d)
