# Puts the viewer's files, and D3, into a source file. A report is then one page that needs nothing else.
find_file(GANGLION_D3 d3.min.js PATHS /usr/share/nodejs/d3/dist NO_CMAKE_FIND_ROOT_PATH REQUIRED
  DOC "D3 5, as in Debian's node-d3")

function(ganglion_embed_viewer folder output)
  file(GLOB modules CONFIGURE_DEPENDS ${folder}/*.js)
  # Only this one does anything as it loads, so the order of the others does not matter.
  list(REMOVE_ITEM modules ${folder}/main.js)
  list(APPEND modules ${folder}/main.js)
  set(viewer_script "")
  foreach(module IN LISTS modules)
    # The modules become one, so the names at their tops must all differ.
    file(READ ${module} text)
    string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
    string(REPLACE "\nexport " "\n" text "${text}")
    string(APPEND viewer_script "${text}")
  endforeach()
  file(READ ${GANGLION_D3} d3_script)
  file(READ ${folder}/page.html viewer_html)
  file(READ ${folder}/viewer.css viewer_style)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    ${modules} ${folder}/page.html ${folder}/viewer.css ${GANGLION_D3})
  configure_file(${folder}/files.cpp.in ${output} @ONLY)
  set_source_files_properties(${output} PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
