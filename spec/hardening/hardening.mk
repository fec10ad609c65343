# docs/hardening.md says what each of these checks shows.

HARDENING := $(CORE_BUILD)/hardening
RIG_OBJECTS := $(patsubst spec/hardening/%.c,$(HARDENING)/%.o,$(wildcard spec/hardening/rig/*.c))

# The sizes of CI's short passes. Raise them on the command line for a long one.
ALLOCATION_GAMES ?= 26 6 10
SOAK_ACTS ?= 20000
ROAM_ACTS ?= 400
KILLS ?= 60
BUILDINGS ?= 200

.PHONY: test-crowds test-allocations test-lua-allocations test-soak test-roam test-limits test-disk test-golden golden coverage
.PRECIOUS: $(HARDENING)/%.o

$(HARDENING)/%.o: spec/hardening/%.c
	@mkdir -p $(@D)
	$(CC) $(VP_CFLAGS) -Wno-missing-field-initializers -MMD -MP -c -o $@ $<

$(HARDENING)/allocations $(HARDENING)/soak $(HARDENING)/roam: %: %.o $(RIG_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(VP_LDFLAGS) -o $@ $^ -lm

test-allocations: $(HARDENING)/allocations
	@ASAN_OPTIONS=detect_leaks=0:quarantine_size_mb=8 $< $(ALLOCATION_GAMES)

# For PUC Lua only: LuaJIT's allocator cannot be replaced while it runs.
test-lua-allocations: all
	@$(CC) -O2 -Wall -Wextra -shared -fPIC $(LUA_CFLAGS) -o $(BUILD)/starve.so spec/hardening/starve.c
	@$(RUN_LUA) spec/hardening/lua_allocations.lua $(BUILD)/starve.so

# The first game denies one allocation in 2,000, the workers' too.
test-soak: $(HARDENING)/soak
	@$< 42 $$(($(SOAK_ACTS) / 4)) 2 2000
	@$< 20 $(SOAK_ACTS) 2

test-roam: $(HARDENING)/roam
	@$< 2 $(ROAM_ACTS)

# The spec plays two buildings for each round.
test-crowds:
	@VP_ROUNDS=$$(($(BUILDINGS) / 2)) $(MAKE) -s test SPEC=spec/crowd BUSTED_FLAGS=--filter=buildings

test-limits: all
	@$(RUN_LUA) spec/hardening/limits.lua $(CASES)

test-disk: all
	@$(RUN_LUA) spec/hardening/disk.lua $(KILLS)

# Each is a Lua, a flavour and the script's arguments.
GOLDEN_VARIANTS := luajit// luajit//portable luajit//threads lua5.1// lua5.2/checked/ lua5.3/checked/portable \
  lua5.4/checked/threads luajit/debug/ luajit/clang/ luajit/clang/portable luajit/clang-debug/
GOLDEN_HASH := spec/hardening/golden.txt

.PHONY: print-golden check-golden
print-golden: all
	@$(RUN_LUA) spec/hardening/golden.lua $(GOLDEN_FLAGS)

check-golden: all
	@$(RUN_LUA) spec/hardening/golden.lua check $(GOLDEN_FLAGS)

golden:
	@hash=$$($(MAKE) -s print-golden) && echo "$$hash" | tee $(GOLDEN_HASH)

test-golden:
	@$(NEED) compiler luajit lua5.1 lua5.2 lua5.3 lua5.4 clang
	@for variant in $(GOLDEN_VARIANTS); do \
	  rest=$${variant#*/}; \
	  hash=$$($(MAKE) -s print-golden LUA=$${variant%%/*} FLAVOUR=$${rest%/*} GOLDEN_FLAGS=$${rest#*/}) || exit; \
	  [ "$$hash" = "$${first:=$$hash}" ] || { echo "$$variant gives $$hash, and the first variant $$first"; exit 1; }; \
	done; \
	[ "$$hash" = "$$(cat $(GOLDEN_HASH))" ] || \
	  { echo "All agree on $$hash, which is new. If paths were meant to change, run: make golden"; exit 1; }; \
	echo "$(words $(GOLDEN_VARIANTS)) variants give $$hash"

# One run of the specs measures both languages. Every Lua process that they start notes its lines too.
COVERAGE := build/coverage

coverage:
	@$(NEED) compiler lua5.4 specs coverage
	@$(MAKE) -s LUA=lua5.4 FLAVOUR=coverage measure-coverage
	@$(MAKE) -s -k report-c-coverage report-lua-coverage

.PHONY: measure-coverage report-c-coverage report-lua-coverage
measure-coverage: all $(HARDENING)/soak
	@rm -rf $(COVERAGE) && mkdir -p $(COVERAGE) && find $(BUILD) $(CORE_BUILD) -name '*.gcda' -delete
	@$(CC) -O2 -Wall -Wextra -shared -fPIC $(LUA_CFLAGS) -o $(COVERAGE)/lines.so spec/hardening/coverage/lines.c
	@$(HARDENING)/soak 42 2000 2 300 >/dev/null
	@LUA_INIT_5_4='package.loadlib("$(CURDIR)/$(COVERAGE)/lines.so", "note_lines")("$(CURDIR)/$(COVERAGE)/lines")' \
	  $(RUN_LUA) spec/run.lua --exclude-tags=external $(SPEC)

report-c-coverage:
	@gcovr --root . --filter csrc/ --gcov-ignore-parse-errors --fail-under-line 90 --txt $(COVERAGE)/c.txt \
	  build/core-coverage build/lua5.4-coverage; status=$$?; echo "C $$(grep TOTAL $(COVERAGE)/c.txt | tr -s ' ')"; exit $$status

report-lua-coverage:
	@lua5.4 spec/hardening/coverage/report.lua $(COVERAGE)/lines $(COVERAGE)/lua.txt \
	  $$(find lua -name '*.lua' ! -name '*.d.lua' ! -path 'lua/voxelpath/luanti/*' | sort)

include spec/hardening/fuzz/fuzz.mk
-include $(wildcard $(HARDENING)/*.d $(HARDENING)/*/*.d)
