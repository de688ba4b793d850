#include "report/raster.hpp"

#include <fmt/format.h>
#include <png.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include <ganglion/error.hpp>

namespace ganglion::frontend {

std::string raster::as_html(std::string_view description) const {
  static_assert(sizeof(colour) == 3);
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width_),
                  .height = static_cast<png_uint_32>(height_),
                  .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string png(size, '\0');
  if (png_image_write_to_memory(&image, png.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    throw run_error(fmt::format("cannot draw a figure: {}", std::data(image.message)));
  }
  namespace iterators = boost::archive::iterators;
  using base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return fmt::format(R"(<img alt="{}" src="data:image/png;base64,{}{}">)", escape(description),
                     std::string(base64(png.data()), base64(png.data() + size)),
                     std::string((3 - size % 3) % 3, '='));
}

}  // namespace ganglion::frontend
