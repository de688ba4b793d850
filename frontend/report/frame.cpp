#include "report/frame.hpp"

#include <fmt/format.h>

#include <ganglion/version.hpp>

#include "output/settings.hpp"
#include "report/markup.hpp"

namespace ganglion::frontend {

namespace {

constexpr auto style = R"css(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2230; background: #fff;
       max-width: 1080px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem } h2 { font-size: 1.1rem; margin: 0 }
.facts { border-collapse: collapse; margin-bottom: 2rem }
.facts th { text-align: left; font-weight: 400; color: #596273; padding: .1rem 2rem .1rem 0 }
details { margin-bottom: 2rem } summary { cursor: pointer; font-weight: 600 }
main { display: grid; grid-template-columns: repeat(auto-fill, minmax(300px, 1fr)); gap: 2rem }
figure { margin: 0; min-width: 0 } figure.wide { grid-column: 1 / -1 }
figcaption p { color: #596273; margin: .1rem 0 .6rem; min-height: 2.9em }
.wide figcaption p { min-height: 0 }
img, svg { display: block; width: 100%; max-height: 900px }
img { image-rendering: pixelated; object-fit: contain; object-position: left top }
.cells path { stroke: #fff; stroke-width: .5 }
.machine path { fill: none } .machine .idle { stroke: #b4bac6; stroke-dasharray: 3 3 }
.machine circle, .machine rect { fill: #fff; stroke: #1c2230 } .machine rect { fill: #ffe3b8 }
.machine text { font-size: 11px; text-anchor: middle; dominant-baseline: central }
.graph path { stroke: #b4bac6 } .graph .clash { stroke: #d11; stroke-width: 3 }
.graph circle { stroke: #fff } .graph text { font-size: 12px; text-anchor: middle }
.chart path { fill: none; stroke-linecap: round; stroke-linejoin: round } .chart .grid { stroke: #e3e6ec }
.chart text { font-size: 11px; fill: #596273; text-anchor: middle; dominant-baseline: central }
.chart .end { text-anchor: end }
.confusion { overflow-x: auto; font-size: .85rem; white-space: nowrap }
.confusion td, .confusion th { padding: .3rem .5rem; text-align: right; min-width: 2em }
.key { display: flex; flex-wrap: wrap; align-items: center; gap: .1rem .8rem; font-size: .85rem }
.key i { display: inline-block; width: .8em; height: .8em; margin-right: .3em }
.key .ramp { width: 9em; margin: 0 }
.bars { display: grid; grid-template-columns: fit-content(45%) 1fr auto; gap: .15rem .6rem;
        align-items: center; font-size: .85rem }
.bars div { display: flex; height: 1em } .bars b { font-weight: 400; text-align: right }
.points { overflow-x: auto; margin-top: 2rem; font-size: .85rem }
.points table { border-collapse: collapse } .points tr { border-bottom: 1px solid #e3e6ec }
.points td, .points th { padding: .2rem .8rem .2rem 0; text-align: left; overflow-wrap: normal }
.machine .failed { stroke: #d11; fill: #fdd }
.slots path { fill: none; stroke-width: .9 } .slots path:hover { stroke: #d11; stroke-width: 4 }
.slots circle { stroke: #fff } .slots .cut { stroke: #000; stroke-width: 3 }
)css";

std::string as_rows(const std::vector<fact>& facts) {
  std::string rows;
  for (const fact& line : facts) {
    rows += fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", escape(line.name), escape(line.value));
  }
  return rows;
}

}  // namespace

std::string framed(std::string_view title, std::string_view caption, const std::string& drawing,
                   bool is_wide) {
  return fmt::format("<figure{}><figcaption><h2>{}</h2><p>{}</p></figcaption>{}</figure>\n",
                     is_wide ? R"( class="wide")" : "", escape(title), escape(caption), drawing);
}

std::string html_page(const std::string& title, const std::vector<fact>& facts,
                      const json& settings, const std::string& figures, const std::string& rest) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
<table class="facts">
{2}</table>
<details><summary>Settings, in ganglion {6}</summary><table class="facts">
{5}</table></details>
<main>
{3}</main>
{4}</html>
)",
                     escape(title), style, as_rows(facts), figures, rest,
                     as_rows(list_settings(settings)), GANGLION_VERSION);
}

}  // namespace ganglion::frontend
