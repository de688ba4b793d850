find_package(doctest 2.4 REQUIRED)
find_package(ZLIB REQUIRED)
include(${doctest_DIR}/doctest.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/plugins/faulty.cpp$")
add_executable(ganglion_tests ${sources})
target_include_directories(ganglion_tests PRIVATE . ${PROJECT_SOURCE_DIR}/runtime)
target_compile_definitions(ganglion_tests PRIVATE
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  GANGLION_PROGRAM="$<TARGET_FILE:ganglion>"
  GANGLION_EXAMPLE_PROGRAMS="${PROJECT_BINARY_DIR}/examples"
  GANGLION_TEST_PLUGINS="${CMAKE_CURRENT_BINARY_DIR}"
  GANGLION_SOURCE="${PROJECT_SOURCE_DIR}")
target_link_libraries(ganglion_tests PRIVATE
  ganglion_frontend Boost::headers doctest::doctest nlohmann_json::nlohmann_json ZLIB::ZLIB)
ganglion_configure(ganglion_tests)
# Tests spend their time in the libraries, and optimising them would take longer than it saves. The
# sanitizers are for the libraries too, and would double the time to compile the tests.
target_compile_options(ganglion_tests PRIVATE
  "$<IF:$<BOOL:${GANGLION_SANITIZE}>,-O0;-g0;-fno-sanitize=all,-O1>")
add_dependencies(ganglion_tests ganglion check_leaky growing_net leaky_net messaging spiking)
doctest_discover_tests(ganglion_tests)
set_source_files_properties(helpers/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

foreach(fault old greedy)
  add_library(${fault}_plugin MODULE plugins/faulty.cpp)
  target_compile_definitions(${fault}_plugin PRIVATE IS_OLD=$<STREQUAL:${fault},old>)
  target_link_libraries(${fault}_plugin PRIVATE ganglion::runtime)
  ganglion_configure(${fault}_plugin)
  add_dependencies(ganglion_tests ${fault}_plugin)
endforeach()

if(GANGLION_PYTHON)
  get_directory_property(python DIRECTORY ${PROJECT_SOURCE_DIR}/python DEFINITION Python_EXECUTABLE)
  file(GLOB python_tests CONFIGURE_DEPENDS python/*_test.py)
  foreach(file IN LISTS python_tests)
    cmake_path(GET file STEM name)
    add_test(NAME "python: ${name}" COMMAND ${python} -m pytest -q -p no:cacheprovider ${file})
    set_tests_properties("python: ${name}" PROPERTIES COST 100 ENVIRONMENT
      "PYTHONPATH=${PROJECT_BINARY_DIR}/python;GANGLION_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
  endforeach()
endif()
