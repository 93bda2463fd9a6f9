# The front door. CMake does the work.
BUILD ?= build
TEST_BUILD ?= build-test
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
SHARED ?= ../shared
ONLY ?= .
RADV_ICD ?= $(firstword $(wildcard /usr/share/vulkan/icd.d/radeon_icd*64.json /usr/share/vulkan/icd.d/radeon_icd.json))

BUILD_PACKAGES = gcc libc6-dev cmake ninja-build pkgconf spirv-headers libjansson-dev libpng-dev libvulkan-dev libdrm-dev \
                 libdw-dev glslang-tools
TEST_PACKAGES = $(BUILD_PACKAGES) libcmocka-dev python3 git file dpkg-dev spirv-tools llvm-22 clang-22 \
                lld-22 clang-15 llvm-spirv-15 mesa-vulkan-drivers vulkan-tools vulkan-validationlayers \
                libhsa-runtime-dev chromium graphviz
CONFIGURE = cmake -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release $(CMAKE_OPTIONS)

.PHONY: all demo test test-mesa install deb bench bench-scale bench-cycles timed clean

all:
	@scripts/install-packages $(BUILD_PACKAGES)
	@$(CONFIGURE) -B $(BUILD) -DCMAKE_C_FLAGS_RELEASE="-O2 -DNDEBUG" -DWAVESMITH_LTO=ON -DWAVESMITH_TESTS=OFF
	@cmake --build $(BUILD) -j $(JOBS)

demo: all
	cat examples/collatz.comp
	$(BUILD)/wavesmith compile examples/collatz.comp --wave 32
	$(BUILD)/wavesmith run examples/collatz.comp --wave 32 --zeros 0:0=128 --show 0:0=u32 --stats text

# With assertions, and with every compile validated. ONLY is a pattern of the names of suites.
test:
	@scripts/install-packages $(TEST_PACKAGES)
	@$(CONFIGURE) -B $(TEST_BUILD) -DCMAKE_C_FLAGS_RELEASE="-O1 $(TEST_FLAGS)"
	@cmake --build $(TEST_BUILD) -j $(JOBS)
	ctest --test-dir $(TEST_BUILD) -j $(JOBS) --output-on-failure --no-tests=error -R '$(ONLY)'

# The layer on another Mesa than the one that `test` uses.
test-mesa:
	@scripts/install-packages $(TEST_PACKAGES)
	@$(CONFIGURE) -B $(TEST_BUILD) -DCMAKE_C_FLAGS_RELEASE="-O1 $(TEST_FLAGS)"
	@cmake --build $(TEST_BUILD) -j $(JOBS) --target layer_tests
	RADV_ICD="$(abspath $(RADV_ICD))" ctest --test-dir $(TEST_BUILD) -R '^layer_' -FA mesa --output-on-failure --stop-on-failure

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

deb: all
	@scripts/install-packages file dpkg-dev
	cd $(BUILD) && cpack

timed:
	@scripts/install-packages $(BUILD_PACKAGES) python3
	@$(CONFIGURE) -B build-bench -DWAVESMITH_TESTS=OFF
	@cmake --build build-bench -j $(JOBS) --target wavesmith_timed

bench: all timed
	bench/speed --build $(BUILD) --shared $(SHARED) $(BENCH_OPTIONS)

bench-scale: timed
	bench/scale $(BENCH_OPTIONS)

bench-cycles: all
	bench/cycles --build $(BUILD) --shared $(SHARED) $(BENCH_OPTIONS)

clean:
	rm -rf $(BUILD) $(TEST_BUILD) build-sanitize build-threads build-fuzz build-bench
