# These start Debian's minetest-server, headless and on loopback. PLAN names one of the servers in spec/luanti/run.lua.
.PHONY: test-luanti bench-luanti

test-luanti bench-luanti:
	@$(NEED) compiler luajit specs luanti
	@$(MAKE) -s all
	@$(RUN_LUA) spec/luanti/run.lua $(or $(PLAN),$(@:-luanti=))
