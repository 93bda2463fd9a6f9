# All of the device library but its face to the kernel's callers.
file(GLOB walker CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sim/amdgpu/*.c)
list(FILTER walker EXCLUDE REGEX "/(buffers|environment|info|ioctl|names|sparse|submit|sync_file|syncobj)\\.c$")
wavesmith_test(amdgpu test_packets.c ${walker} LIBRARIES wavesmith_sim)
target_compile_definitions(test_amdgpu PRIVATE _GNU_SOURCE)

# Vulkan programs, on RADV over the whole library.
find_package(Vulkan REQUIRED)
wavesmith_test_modules(modules . formats rays)
add_custom_target(amdgpu_modules DEPENDS ${modules})
foreach(program formats queues rays)
    add_executable(amdgpu_${program} ${program}.c)
    target_link_libraries(amdgpu_${program} PRIVATE layer_fixture m)
    add_dependencies(amdgpu_${program} amdgpu_modules wavesmith_amdgpu)
endforeach()

# Further arguments are variables of the environment.
function(amdgpu_test program target)
    set(name amdgpu_${program}_${target})
    add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/layer/on-radv ${PROJECT_BINARY_DIR} ${target} ${ARGN}
             $<TARGET_FILE:amdgpu_${program}>)
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED mesa TIMEOUT 120)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0) # RADV leaks when unloaded
endfunction()

# Not gfx1201, where Mesa 25.0's own shaders break rule H6.
foreach(target gfx1030 gfx1100)
    amdgpu_test(queues ${target})
    amdgpu_test(rays ${target})
endforeach()
set(mesa ${PROJECT_BINARY_DIR}/mesa)
amdgpu_test(formats gfx1100 VK_DRIVER_FILES=${mesa}/radv.json:${mesa}/lavapipe.json LP_NUM_THREADS=0 GALLIVM_PERF=nopt)
