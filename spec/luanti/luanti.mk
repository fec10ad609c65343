# These start Debian's servers, headless and on loopback. PLAN names some of the plans in spec/luanti/run.lua, and
# docs/luanti.md describes the other variables. Those given to make are passed on in the environment.
.PHONY: test-luanti bench-luanti

NEEDS_LUANTI_5_10 = $(if $(LUANTI_SERVER),,$(filter 5.10,$(or $(ENGINE),$(if $(filter test-luanti,$@),5.10))))

test-luanti bench-luanti:
	@$(NEED) compiler luajit specs luanti $(addprefix luanti-,$(NEEDS_LUANTI_5_10))
	@$(MAKE) -s all
	@$(RUN_LUA) spec/luanti/run.lua $(or $(PLAN),$(@:-luanti=))
