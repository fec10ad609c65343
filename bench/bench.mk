# ONLY names the benchmarks to run, TERRAIN a folder of other terrain to run them on, and SEED draws other trips.
BENCHMARKS := live shapes terrain flight agents miners mods growth colony field crowd slices ticks threads journey save
ONLY ?= $(BENCHMARKS)
RECAST_INCDIR ?= /usr/include/recastnavigation

PEER_OBJECTS := $(patsubst bench/peers/%,build/peers/%.o,$(wildcard bench/peers/*.c bench/peers/*.cpp))
RUN_BENCH = env LUA_PATH='./?.lua;./?/init.lua;lua/?.lua;lua/?/init.lua;;' LUA_CPATH='build/luajit/?.so;;' luajit

.PHONY: demo bench bench-docs

demo:
	@$(NEED) compiler luajit cjson terrain
	@$(MAKE) -s all LUA=luajit FLAVOUR=
	@$(RUN_BENCH) examples/demo/main.lua build/demo.html

# Each benchmark has a process of its own, so that none inherits another's heap.
bench:
	@$(NEED) compiler luajit specs detour
	@$(MAKE) -s all build/peers/peers.so LUA=luajit FLAVOUR=
	@mkdir -p build/bench
	@status=0; for name in $(ONLY); do $(RUN_BENCH) bench/run.lua $$name || status=1; done; exit $$status

bench-docs: bench
	@$(RUN_BENCH) bench/publish.lua $(BENCHMARKS)

# The peers get the same optimisation as the engine.
build/peers/%.c.o: bench/peers/%.c bench/peers/heap.h
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -fPIC -c -o $@ $<

build/peers/%.cpp.o: bench/peers/%.cpp
	@mkdir -p $(@D)
	$(CXX) $(CFLAGS) -fPIC -I$(RECAST_INCDIR) -c -o $@ $<

build/peers/peers.so: $(PEER_OBJECTS)
	$(CXX) -shared -o $@ $^ -lRecast -lDetour -lDetourCrowd
