# The module on other processors, systems and versions of Lua. docs/platforms.md says what each of these runs.
.PHONY: test-lua5.2 test-lua5.5 test-aarch64 test-wine

HOSTS := build/hosts
ON_HOST = LUA=$(CURDIR)/$(HOSTS)/$(1)/lua-$(1) LUA_CFLAGS=-I$(HOSTS)/$(1)/include

# These take most of the time, to play random worlds through calls that the other specs make too.
RANDOM_WORLD_SPECS := spec/movement/% spec/follower/terrain_spec.lua spec/follower/rooms_spec.lua \
  $(addprefix spec/api/,field_mend_spec.lua reach_index_spec.lua sharing_spec.lua)
LUA_VERSION_SPECS := $(filter-out $(RANDOM_WORLD_SPECS),$(wildcard spec/*/*_spec.lua))
# Those that compare the vector kernels with plain C, use threads, or write files.
PLATFORM_SPECS := $(addprefix spec/api/,bulk_spec.lua loading_spec.lua rebuild_spec.lua job_spec.lua) spec/save
# Wine runs at full speed. These go through the searches that are compiled a second time for AVX2.
WINE_SPECS := $(PLATFORM_SPECS) spec/api/links_spec.lua spec/api/long_trip_spec.lua

FLAGS_aarch64 = $(LTO)
ifeq ($(FLAVOUR),aarch64)
CC := aarch64-linux-gnu-gcc
endif

$(foreach host,lua5.5 aarch64 windows,$(HOSTS)/$(host)/lua-$(host)): .ci/build-host
	@sh .ci/build-host $(notdir $(@D))

test-lua5.2:
	@$(MAKE) -s test LUA=lua5.2 SPEC='$(or $(SPEC),$(LUA_VERSION_SPECS))' BUSTED_FLAGS=--exclude-tags=external

test-lua5.5:
	@$(NEED) compiler lua5.4 specs sources
	@$(MAKE) -s $(HOSTS)/lua5.5/lua-lua5.5
	@$(MAKE) -s $(call ON_HOST,lua5.5) FLAVOUR=checked check-golden
	@$(MAKE) -s $(call ON_HOST,lua5.5) FLAVOUR=checked run-specs SPEC='$(or $(SPEC),$(LUA_VERSION_SPECS))' \
	  BUSTED_FLAGS=--exclude-tags=external

test-aarch64:
	@$(NEED) compiler luajit specs sources aarch64-libc aarch64
	@$(MAKE) -s $(HOSTS)/aarch64/lua-aarch64
	@$(MAKE) -s $(call ON_HOST,aarch64) FLAVOUR=aarch64 check-golden GOLDEN_FLAGS=threads
	@aarch64-linux-gnu-nm build/lua-aarch64-aarch64/voxelpath/core.so | grep -c ' neon_kernels' | grep -qx 3 || \
	  { echo "the module lacks some of the three tables of NEON kernels"; exit 1; }
	@$(MAKE) -s $(call ON_HOST,aarch64) FLAVOUR=aarch64 run-specs SPEC='$(or $(SPEC),$(PLATFORM_SPECS))'

test-wine:
	@$(NEED) compiler luajit specs sources rocks windows wine
	@$(MAKE) -s $(HOSTS)/windows/lua-windows
	@sh spec/platforms/wine.sh $(CURDIR)/$(HOSTS)/windows $(or $(SPEC),$(WINE_SPECS))
