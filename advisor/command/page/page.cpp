#include "advisor/command/page/sections.hpp"

namespace sadvise::command {
namespace {

// The colours of slower links are also darker, so that they keep their order in greyscale and for
// colour-blind readers.
constexpr const char* style_sheet = R"css(
:root { --ink: #1d2530; --faint: #566270; --rule: #d9dee4; --blue: #2b6a9e; --orange: #c4560c }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact }
body { max-width: 1080px; margin: 0 auto; padding: 32px 24px; color: var(--ink); background: #fff;
  font: 14px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 24px; line-height: 1.3 }
h2 { margin: 40px 0 4px; font-size: 17px; break-after: avoid }
p { max-width: 56em; margin: 4px 0 12px; break-inside: avoid }
code { font: 0.92em ui-monospace, monospace; white-space: nowrap }
strong { font-weight: 600 }
small { display: block; font-size: 12px }
small, .note, .legend, th, header p, footer, nav span { color: var(--faint) }
.note, .legend, th, footer, nav span { font-size: 12px }
footer { margin-top: 40px; padding-top: 8px; border-top: 1px solid var(--rule) }
figure { margin: 0; break-inside: avoid }

nav { display: grid; grid-template-columns: repeat(auto-fit, minmax(130px, 1fr)); gap: 16px; margin-top: 20px }
nav a { display: grid; grid-row: span 3; grid-template-rows: subgrid; gap: 0; padding-top: 6px;
  border-top: 2px solid var(--ink); color: inherit; font-size: 13px; text-decoration: none }
nav b { font-size: 26px; font-weight: 600; line-height: 1.3 }

table { width: 100%; margin: 12px 0 8px; border-collapse: collapse }
tr { border-bottom: 1px solid var(--rule); break-inside: avoid }
th, td { padding: 5px 0 5px 20px; text-align: left; vertical-align: top; overflow-wrap: normal }
th { font-weight: 600; vertical-align: bottom }
th:first-child, td:first-child { padding-left: 0; overflow-wrap: anywhere }
.figure { text-align: right }
td.figure { white-space: nowrap }

i { display: block; flex: none; font-style: normal; background: #d8e3ec }
i.a { background: #f3bb55 }
i.b { background: #e67f2b }
i.c { background: #b8430c; color: #fff }
i.d { background: #57170a; color: #fff }
i.u { background: linear-gradient(135deg, #fff 45%, var(--stroke, #8792a0) 0 55%, #fff 0);
  box-shadow: inset 0 0 0 1px var(--rule) }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; margin: 0 0 10px; padding: 0; break-after: avoid }
.legend li { display: flex; align-items: center; gap: 5px }
.legend i { width: 12px; height: 12px }

.map { --gap: 2px; columns: calc(var(--name) + (var(--nodes) + var(--cables)) * var(--cell) + 12px); column-gap: 20px;
  font-size: 11px; line-height: var(--height) }
.map div { display: flex; padding-bottom: var(--gap); break-inside: avoid }
.map bdi { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.map div > bdi { flex: none; width: var(--name); color: var(--faint) }
.map span { display: flex; flex-wrap: wrap; align-content: start; gap: var(--gap) }
.map span:first-of-type { flex: 0 1 calc(var(--nodes) * var(--cell)); margin-right: 8px }
.map span:first-of-type:empty { display: none }
.map span:last-child { flex: 1 1 calc(var(--cables) * var(--cell)) }
.map i { width: calc(var(--cell) - var(--gap)); height: var(--height) }
.labelled { --cell: 66px; --height: 34px }
.labelled i { display: grid; padding: 3px; text-align: center; line-height: 14px }
.labelled i.u { --stroke: var(--rule) }
.middling { --cell: 20px; --height: 18px }
.dense { --cell: 7px; --height: 10px; --gap: 1px; font-size: 10px }

.bar { display: flex; min-width: 150px; height: 9px; margin: 6px 0; background: #e8ecf0 }
.bar .hardware { background: var(--orange) }
.bar .network { background: #16395a }
.whisker { display: block; width: 220px; height: 21px; fill: var(--blue); stroke: var(--blue); stroke-width: 2 }
.plot { width: calc(100% - 48px); height: 300px; margin-left: 48px; overflow: visible }
.plot line { stroke: var(--rule) }
svg line.axis { stroke: var(--faint); stroke-width: 1 }
.plot text { fill: var(--faint); font-size: 11px; text-anchor: middle }
.plot .left { text-anchor: end; dominant-baseline: middle }
.plot circle { fill: var(--blue); fill-opacity: 0.5 }
.plot .missed { fill: none; stroke: var(--orange); stroke-width: 1.3 }
.legend .dot { width: 8px; height: 8px; border-radius: 50%; background: var(--blue) }
.legend .missed { border: 1.5px solid var(--orange); background: none }

@media screen and (max-width: 720px) {
  body { padding: 20px 16px }
  .labelled { --cell: 52px }
  .middling { --cell: 12px; --height: 14px }
  .dense { --cell: 6px }
  .map div { padding-bottom: calc(3 * var(--gap)) }
  thead { display: none }
  tr { display: flex; flex-wrap: wrap; gap: 2px 20px; padding: 8px 0 }
  td, td.figure { padding: 0; text-align: left; white-space: normal; overflow-wrap: anywhere }
  td:first-child { width: 100%; font-weight: 600 }
  td small { font-weight: 400 }
  td:empty { display: none }
  td + td::before { display: block; content: attr(data-label); color: var(--faint); font-size: 11px }
}
@media print {
  body { max-width: none; padding: 0; font-size: 12px }
  th + th, td + td { padding-left: 12px }
  nav { grid-template-columns: repeat(6, 1fr) }
  h2 + p { break-after: avoid }
}
)css";

}  // namespace

Html page_of(const std::string& title, const Html& subtitle, const std::vector<Section>& sections) {
  Html headlines;
  Html bodies;
  for (const Section& section : sections) {
    headlines += html("<a href=\"#{}\">{}<b>{}</b><span>{}</span></a>\n", section.id, section.title,
                      section.headline, section.caption);
    bodies += html("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", section.id, section.title, section.body);
  }
  return html(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<header><h1>{0}</h1><p>{2}</p></header>
<nav>
{3}</nav>
<main>
{4}</main>
<footer>Written by <code>sadvise report html</code>, version {5}. MB = 10<sup>6</sup> bytes.</footer>
</body>
</html>
)",
              title, Html{style_sheet}, subtitle, headlines, bodies, std::string_view(SADVISE_VERSION));
}

}  // namespace sadvise::command
