.PHONY: test-install test-rock test-exports

test-install:
	@$(NEED) compiler $(LUA) specs
	@MAKE='$(MAKE)' LUA='$(LUA)' sh spec/install/prefix.sh

test-rock: rock
	@$(NEED) compiler luajit lua5.4 specs rocks
	@sh spec/install/rock.sh $(ROCKSPEC) build/dist/voxelpath-$(VERSION)-1.src.rock

test-exports: $(MODULE)
	@sh spec/install/exports.sh $(MODULE) luaopen_voxelpath_core
