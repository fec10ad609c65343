C_FILES = $(shell find csrc examples spec bench -name '*.[ch]' -o -name '*.inc' -o -name '*.cpp')
LUA_FOLDERS := lua spec examples bench
TIDY_STAMPS = $(patsubst %.c,build/tidy/%.ok,$(filter %.c,$(C_FILES)))
# Code for ARM is seen only by a linter that is told to compile for it.
NEON_STAMPS = $(patsubst %.c,build/tidy/%.neon,$(shell grep -l VP_HAS_NEON csrc/*/*.c))
LINT_INPUTS := $(wildcard csrc/*.h csrc/*/*.h csrc/*/*.inc spec/*/*/*.h) .clang-tidy .ci/plain-c.query
WITH_TOOLS := PATH="$(CURDIR)/build/tools/bin:$$PATH"

.PHONY: lint lint-c lint-lua format c-format-check check-layers lua-check lua-format-check lua-type-check

lint: lint-c lint-lua

# With -k, one linter's findings do not hide another's.
lint-c:
	@$(NEED) compiler luajit clang-tools aarch64-libc
	@$(MAKE) -s -k c-format-check $(TIDY_STAMPS) $(NEON_STAMPS)

lint-lua:
	@$(WITH_TOOLS) $(NEED) lua-tools
	@$(WITH_TOOLS) $(MAKE) -s -k lua-format-check lua-type-check lua-check

c-format-check:
	clang-format --dry-run --Werror $(C_FILES)

build/tidy/%.ok: %.c $(LINT_INPUTS)
	@mkdir -p $(@D)
	sh .ci/lint-c-file $< -std=c11 -Icsrc -Wall -Wextra $(patsubst -I%,-isystem %,$(LUA_CFLAGS))
	@touch $@

build/tidy/%.neon: %.c $(LINT_INPUTS)
	@mkdir -p $(@D)
	sh .ci/lint-c-file $< --target=aarch64-linux-gnu -isystem /usr/aarch64-linux-gnu/include -std=c11 -Icsrc -Wall -Wextra
	@touch $@

check-layers: $(CORE_OBJECTS) $(BINDING_OBJECTS)
	@sh .ci/check-layers $^

lua-check:
	luacheck --quiet --no-color $(LUA_FOLDERS) lua/voxelpath/cli/voxelpath

lua-format-check:
	stylua --check $(LUA_FOLDERS)

lua-type-check:
	lua-language-server --check=lua --configpath='$(CURDIR)/.luarc.json' --checklevel=Warning \
	  --logpath='$(CURDIR)/build/language-server' --metapath='$(CURDIR)/build/language-server/meta'

format:
	@$(WITH_TOOLS) $(NEED) clang-tools lua-tools
	clang-format -i $(C_FILES)
	$(WITH_TOOLS) stylua $(LUA_FOLDERS)
