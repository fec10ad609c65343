C_FILES = $(shell find csrc examples spec bench -name '*.[ch]' -o -name '*.cpp')
LUA_FOLDERS := lua spec examples bench
TIDY_STAMPS := $(patsubst csrc/%.c,build/tidy/%.ok,$(CORE_SOURCES) $(BINDING_SOURCES))
WITH_TOOLS := PATH="$(CURDIR)/build/tools/bin:$$PATH"

.PHONY: lint lint-c lint-lua tidy format

lint: lint-c lint-lua

lint-c:
	@$(NEED) compiler luajit clang-tools
	@clang-format --dry-run --Werror $(C_FILES)
	@$(MAKE) -s -k tidy

tidy: $(TIDY_STAMPS)

build/tidy/%.ok: csrc/%.c $(wildcard csrc/*.h csrc/*/*.h) .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- -std=c11 -Icsrc -Wall -Wextra $(patsubst -I%,-isystem %,$(LUA_CFLAGS)) 2>$@.log || \
	  { cat $@.log; exit 1; }
	@touch $@

lint-lua:
	@$(WITH_TOOLS) $(NEED) lua-tools
	@luacheck --quiet --no-color $(LUA_FOLDERS) lua/voxelpath/cli/voxelpath
	@$(WITH_TOOLS) stylua --check $(LUA_FOLDERS)
	@$(WITH_TOOLS) lua-language-server --check=lua --configpath='$(CURDIR)/.luarc.json' --checklevel=Warning \
	  --logpath=build/language-server --metapath=build/language-server/meta

format:
	@$(WITH_TOOLS) $(NEED) clang-tools lua-tools
	clang-format -i $(C_FILES)
	$(WITH_TOOLS) stylua $(LUA_FOLDERS)
