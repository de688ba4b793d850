#include <boost/algorithm/string.hpp>
#include <regex>
#include <set>
#include <sstream>

#include "helpers/program.hpp"

namespace ganglion::test::manual_test {
namespace {

/// Without indentation, so that a listing may be a part of a file.
std::string flush_left(const std::string& text) {
  std::istringstream lines(text);
  std::string flush;
  for (std::string line; std::getline(lines >> std::ws, line);) {
    flush += line + '\n';
  }
  return flush;
}

/// The code blocks in a language, cut where they leave something out.
std::vector<std::string> listings_in(const std::string& page, const std::string& language) {
  std::istringstream lines(flush_left(page));
  std::vector<std::string> listings;
  bool is_inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (line == "```" + language || (is_inside && line == "// ...")) {
      is_inside = true;
      listings.emplace_back();
    } else if (line == "```") {
      is_inside = false;
    } else if (is_inside) {
      listings.back() += line + '\n';
    }
  }
  return listings;
}

TEST_CASE("the manual quotes only code that is compiled") {
  const std::string sources =
      flush_left(shell("cat $examples/plugin/*.* $examples/embedding/*.*").out);
  const std::vector<std::pair<std::string, std::string>> quoted{
      {"extending", "cpp"}, {"extending", "cmake"}, {"extending", "toml"}, {"messages", "cpp"},
      {"library", "cpp"},   {"observers", "cpp"},   {"spiking", "cpp"}};
  for (const auto& [page, language] : quoted) {
    const auto listings = listings_in(read_file(GANGLION_SOURCE "/docs/" + page + ".md"), language);
    CHECK_FALSE(listings.empty());
    for (const std::string& listing : listings) {
      INFO(listing);
      CHECK(sources.find(listing) != std::string::npos);
    }
  }
}

std::set<std::string> anchors_in(const std::filesystem::path& page) {
  std::istringstream lines(read_file(page));
  std::set<std::string> anchors;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("##")) {
      std::string anchor = boost::to_lower_copy(line.substr(line.find(' ') + 1));
      std::erase_if(anchor, boost::is_any_of("`[]',.:+"));
      anchors.insert(boost::replace_all_copy(anchor, " ", "-"));
    }
  }
  return anchors;
}

TEST_CASE("the manual's links lead somewhere") {
  const std::filesystem::path root = GANGLION_SOURCE;
  std::vector<std::filesystem::path> pages{root / "README.md", root / "examples/README.md"};
  for (const auto& file : std::filesystem::recursive_directory_iterator(root / "docs")) {
    if (file.path().extension() == ".md") {
      pages.push_back(file.path());
    }
  }
  const std::regex link(R"(\]\(([\w./-]*)#?([\w-]*)\))");
  for (const auto& page : pages) {
    const std::string text = read_file(page);
    for (std::sregex_iterator found(text.begin(), text.end(), link), end; found != end; ++found) {
      INFO(page, ": ", found->str());
      const auto target = found->length(1) == 0 ? page : page.parent_path() / found->str(1);
      REQUIRE(exists(target));
      CHECK((found->length(2) == 0 || anchors_in(target).contains(found->str(2))));
    }
  }
}

}  // namespace
}  // namespace ganglion::test::manual_test
