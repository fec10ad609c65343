# docs/hardening.md says what each of these checks shows.

HARDENING := $(CORE_BUILD)/hardening
RIG_OBJECTS := $(patsubst spec/hardening/%.c,$(HARDENING)/%.o,$(wildcard spec/hardening/rig/*.c))
FUZZERS := calls rules save chunk

FLAGS_fuzz := $(FLAGS_asan) -fsanitize=fuzzer-no-link
ifeq ($(FLAVOUR),fuzz)
CC := clang
endif

.PHONY: test-allocations test-soak test-fuzz
.PRECIOUS: $(HARDENING)/%.o

# Only the core guides a fuzzer.
$(HARDENING)/%.o: spec/hardening/%.c $(wildcard spec/hardening/rig/*.h) csrc/voxelpath.h
	@mkdir -p $(@D)
	$(CC) $(filter-out -fsanitize=fuzzer-no-link,$(VP_CFLAGS)) -Wno-missing-field-initializers -MMD -MP -c -o $@ $<

$(HARDENING)/allocations $(HARDENING)/soak: %: %.o $(RIG_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(VP_LDFLAGS) -o $@ $^ -lm

$(FUZZERS:%=$(HARDENING)/fuzz/%): %: %.o $(RIG_OBJECTS) $(CORE_OBJECTS)
	$(CC) $(VP_LDFLAGS) -fsanitize=fuzzer -o $@ $^ -lm

-include $(wildcard $(HARDENING)/*/*.d)
