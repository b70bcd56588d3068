CXXFLAGS += -std=c++17 -O2 -MMD -MP -I. -Igen $(shell pkg-config --cflags freshet)
LDLIBS += $(shell pkg-config --libs freshet)

smooth: main.o gen/smooth.br.o gen/smooth.br.cpu.o
	$(CXX) $^ $(LDLIBS) -o $@

main.o: gen/smooth.br.h
gen/smooth.br.cpu.o: CXXFLAGS += $(shell pkg-config --variable=kernel_cflags freshet)

# Freshet leaves an unchanged file alone, so the depfile records that it ran.
gen/%.br.deps: %.br
	freshet $< -o gen --line-directives --depfile $@ --depfile-target $@
gen/%.br.h: gen/%.br.deps ;
gen/%.br.cpp: gen/%.br.deps ;
gen/%.br.cpu.cpp: gen/%.br.deps ;

# Or Make might take X.br for a program to link from X.br.cpp.
%.br:

clean:
	rm -rf smooth gen *.o *.d

.PHONY: clean
.PRECIOUS: gen/%.br.deps gen/%.br.cpp gen/%.br.cpu.cpp
-include $(wildcard *.d gen/*.d gen/*.deps)
