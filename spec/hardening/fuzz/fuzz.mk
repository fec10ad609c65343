# The fuzzers. Each is a file here: NAME.c, or NAME.lua for script.c to run.

C_FUZZERS := calls rules save chunk
LUA_FUZZERS := paths texts
FUZZERS ?= $(C_FUZZERS) $(LUA_FUZZERS)
FUZZ_FLAGS ?= -seed=1 -max_total_time=5

FLAGS_fuzz := $(FLAGS_asan) -O2 -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth
ifeq ($(FLAVOUR),fuzz)
CC := clang
endif

.PHONY: test-fuzz
test-fuzz:
	@$(NEED) compiler clang lua5.4 specs
	@$(MAKE) -s FLAVOUR=fuzz LUA=lua5.4 $(FUZZERS:%=fuzz-%)

# Only the core guides a fuzzer. What is not under test has no sanitizer either, which makes it several times faster.
PLAIN := $(CORE_BUILD)/plain
$(HARDENING)/%.o: FLAGS_fuzz := $(FLAGS_asan)
$(PLAIN)/%.o: FLAGS_fuzz := -O2 -Wno-missing-field-initializers

$(PLAIN)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(VP_CFLAGS) -MMD -MP -c -o $@ $<

# The oracle is a second, plain copy of the rig and the core, of which only these names can be seen.
ORACLE_NAMES := fresh_answer fresh_reply fresh_close reference_cost reference_broken_step
$(PLAIN)/oracle.o: $(patsubst %.c,$(PLAIN)/%.o,$(wildcard spec/hardening/rig/*.c) $(CORE_SOURCES))
	$(LD) -r -o $@ $^
	objcopy $(ORACLE_NAMES:%=--keep-global-symbol=%) $@
FUZZ_RIG := $(filter-out %/fresh.o %/reference.o,$(RIG_OBJECTS)) $(PLAIN)/oracle.o

# The rule compiler sees only the stock agents, unless the input writes the rules.
RULE_COMPILER := $(filter %/compile.c %/translate.c %/terms.c,$(CORE_SOURCES))
STOCK_CORE := $(filter-out $(RULE_COMPILER:csrc/%.c=$(CORE_BUILD)/%.o),$(CORE_OBJECTS)) $(RULE_COMPILER:%.c=$(PLAIN)/%.o)

$(HARDENING)/fuzz/calls $(HARDENING)/fuzz/save $(HARDENING)/fuzz/chunk: $(FUZZ_RIG) $(STOCK_CORE)
$(HARDENING)/fuzz/rules: $(FUZZ_RIG) $(CORE_OBJECTS)
$(HARDENING)/fuzz/script: $(BINDING_OBJECTS) $(CORE_OBJECTS)
$(HARDENING)/fuzz/script: FUZZ_LIBS = $(shell pkg-config --libs $(LUA))
$(HARDENING)/fuzz/script.o: CPPFLAGS += $(LUA_CFLAGS)
$(addprefix $(HARDENING)/fuzz/,$(C_FUZZERS) script): %: %.o
	$(CC) $(VP_LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(FUZZ_LIBS) -lm

# Quick inputs are mutated more often than slow ones, and fewer features count as rare: their list is scanned each run.
FUZZ_OPTIONS := -len_control=0 -timeout=60 -entropic_scale_per_exec_time=1 -entropic_feature_frequency_threshold=8
OPTIONS_calls := -max_len=200
OPTIONS_rules := -max_len=200
OPTIONS_save := -max_len=8192
OPTIONS_chunk := -max_len=200
# Lua frees an input's garbage later, which libFuzzer would take for a leak. The check at exit remains.
OPTIONS_paths := -max_len=256 -detect_leaks=0
OPTIONS_texts := -max_len=4096 -detect_leaks=0

# The corpus and any input that fails are kept in build/fuzz.
$(C_FUZZERS:%=fuzz-%): fuzz-%: $(HARDENING)/fuzz/%
$(LUA_FUZZERS:%=fuzz-%): $(HARDENING)/fuzz/script
$(addprefix fuzz-,$(C_FUZZERS) $(LUA_FUZZERS)): fuzz-%:
	@mkdir -p build/fuzz/$*
	@env $(LUA_ENV) FUZZ_SCRIPT=spec/hardening/fuzz/$*.lua UBSAN_OPTIONS=print_stacktrace=1 \
	  ASAN_OPTIONS=quarantine_size_mb=32:allocator_release_to_os_interval_ms=-1 \
	  $^ $(FUZZ_OPTIONS) $(OPTIONS_$*) $(FUZZ_FLAGS) -artifact_prefix=build/fuzz/$*- build/fuzz/$* \
	  $(wildcard spec/hardening/fuzz/cases/$*) >build/fuzz/$*.log 2>&1 || { tail -n 60 build/fuzz/$*.log; exit 1; }
	@echo "$*:" $$(grep -E '^(Done|Played) ' build/fuzz/$*.log)

-include $(wildcard $(PLAIN)/csrc/*/*.d $(PLAIN)/spec/hardening/rig/*.d)
