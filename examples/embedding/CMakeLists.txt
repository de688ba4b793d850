cmake_minimum_required(VERSION 3.25)
project(embedding LANGUAGES CXX)

# With -DGANGLION_URL=..., ganglion is built from its repository. Otherwise it must be installed.
if(GANGLION_URL)
  include(FetchContent)
  set(GANGLION_TAG origin/HEAD CACHE STRING "A branch, tag or commit")
  FetchContent_Declare(ganglion GIT_REPOSITORY ${GANGLION_URL} GIT_TAG ${GANGLION_TAG})
  FetchContent_MakeAvailable(ganglion)
elseif(NOT TARGET ganglion::runtime)
  find_package(ganglion 0.1 REQUIRED)
endif()

foreach(program growing_net leaky_net)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE ganglion::runtime)
endforeach()
target_include_directories(leaky_net PRIVATE ../plugin)
