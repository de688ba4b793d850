# What the program and the Python package share. It prints nothing.
include(GanglionViewer)
ganglion_embed_viewer(${CMAKE_CURRENT_SOURCE_DIR}/viewer ${CMAKE_CURRENT_BINARY_DIR}/viewer_files.cpp)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ganglion_frontend STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/viewer_files.cpp)
set_target_properties(ganglion_frontend PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(ganglion_frontend PUBLIC .)
target_link_libraries(ganglion_frontend
  PUBLIC ganglion::models fmt::fmt nlohmann_json::nlohmann_json PRIVATE Boost::headers)
ganglion_configure(ganglion_frontend)
