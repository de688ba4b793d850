# What the program and the Python package share. It prints nothing.
find_package(PNG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ganglion_frontend STATIC ${sources})
set_target_properties(ganglion_frontend PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(ganglion_frontend PUBLIC .)
target_link_libraries(ganglion_frontend
  PUBLIC ganglion::models fmt::fmt nlohmann_json::nlohmann_json PRIVATE Boost::headers PNG::PNG)
ganglion_configure(ganglion_frontend)
