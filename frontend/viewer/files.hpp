#pragma once

// The files of this folder, which cmake/GanglionViewer.cmake has copied in.

namespace ganglion::frontend::viewer_files {

/// With places for {style}, {data} and {script}.
extern const char* const html;
extern const char* const style;
extern const char* const d3;
/// All the modules, as one.
extern const char* const script;

}  // namespace ganglion::frontend::viewer_files
