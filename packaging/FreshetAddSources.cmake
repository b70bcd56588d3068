# freshet_add_sources(<target> FILES <file.br>... [TARGETS <cpu|opencl|cuda|hip>...] [OPTIONS <option>...])
#
# Translates the files during the build, and compiles and links the results into <target>.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

function(_freshet_check_targets)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  foreach(name IN LISTS ARGN)
    if(NOT name MATCHES "^(cpu|opencl|cuda|hip)$")
      message(FATAL_ERROR "freshet_add_sources: '${name}' is not a target; the targets are cpu, opencl, cuda and hip")
    elseif(NOT TARGET Freshet::${name})
      message(FATAL_ERROR "freshet_add_sources: this Freshet has no ${name} back end")
    endif()
    string(TOUPPER "${name}" language)
    if(name MATCHES "cuda|hip" AND NOT language IN_LIST languages)
      message(FATAL_ERROR "freshet_add_sources: the target ${name} needs enable_language(${language})")
    endif()
  endforeach()
endfunction()

function(freshet_add_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "FILES;TARGETS;OPTIONS")
  if(given_UNPARSED_ARGUMENTS OR NOT given_FILES)
    message(FATAL_ERROR "usage: freshet_add_sources(<target> FILES <file.br>... [TARGETS ...] [OPTIONS ...])")
  endif()
  if(NOT given_TARGETS AND TARGET Freshet::opencl)
    set(given_TARGETS opencl)
  endif()
  list(APPEND given_TARGETS cpu)
  _freshet_check_targets(${given_TARGETS})
  list(JOIN given_TARGETS "," target_list)

  # Kernels see the macros and headers that the target's C++ does.
  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(defines "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>,EXCLUDE,^$>")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.freshet")
  get_target_property(openmp Freshet::cpu FRESHET_OPENMP)

  foreach(file IN LISTS given_FILES)
    get_filename_component(source "${file}" ABSOLUTE)
    get_filename_component(source_folder "${source}" DIRECTORY)
    get_filename_component(name "${source}" NAME)
    set(stem "${folder}/${name}")
    set(generated "${stem}.h" "${stem}.cpp" "${stem}.cpu.cpp")
    if("cuda" IN_LIST given_TARGETS)
      list(APPEND generated "${stem}.cu")
    endif()
    if("hip" IN_LIST given_TARGETS)
      list(APPEND generated "${stem}.hip")
    endif()
    # Freshet leaves an unchanged file alone, so a stamp records that it ran.
    add_custom_command(
      OUTPUT "${stem}.stamp"
      BYPRODUCTS ${generated}
      COMMAND Freshet::freshet "${source}" -o "${folder}" -t "${target_list}" --export --line-directives
        --depfile "${stem}.d" --depfile-target "${stem}.stamp" ${given_OPTIONS}
        "-I$<JOIN:${includes},;-I>" "$<$<BOOL:${defines}>:-D$<JOIN:${defines},;-D>>"
      COMMAND "${CMAKE_COMMAND}" -E touch "${stem}.stamp"
      DEPENDS "${source}" Freshet::freshet
      DEPFILE "${stem}.d"
      COMMENT "Translating ${name}"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${stem}.stamp" ${generated})
    set_property(SOURCE "${stem}.cpp" APPEND PROPERTY COMPILE_OPTIONS "-iquote${source_folder}")
    set_property(SOURCE "${stem}.cpu.cpp" APPEND PROPERTY COMPILE_OPTIONS
      $<$<NOT:$<CONFIG:Debug>>:-O3> -fno-math-errno -fno-trapping-math ${openmp})
  endforeach()

  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  # As properties, these suit either form of the caller's own target_link_libraries.
  if("--mpi" IN_LIST given_OPTIONS)
    list(PREPEND given_TARGETS mpi)
  endif()
  list(TRANSFORM given_TARGETS PREPEND "Freshet::")
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${given_TARGETS})
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${given_TARGETS})
endfunction()

cmake_policy(POP)
