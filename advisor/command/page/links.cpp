#include <algorithm>
#include <array>

#include "advisor/command/page/sections.hpp"

// A cell for each link, and not for each pair of nodes: links are what is measured, and there are few enough
// to show every one.

namespace sadvise::command {
namespace {

using protocol::LinkCell;
using protocol::SwitchLinks;

struct RateBand {
  /// The lowest share of the expected rate that falls in this band.
  double least_share;
  const char* style;
  const char* label;
};

constexpr std::array rate_bands{RateBand{0.9, "", "90% or more"}, RateBand{0.8, "a", "80 to 90%"},
                                RateBand{0.6, "b", "60 to 80%"}, RateBand{0.4, "c", "40 to 60%"},
                                RateBand{0, "d", "under 40%"}};
constexpr const char* unmeasured_style = "u";

/// The fewer links there are, the larger their cells. The style sheet knows these names.
enum class Scale { labelled, middling, dense };
constexpr auto names_of(Scale) { return std::array{"labelled", "middling", "dense"}; }

Scale scale_for(std::size_t links) {
  if (links <= 80) return Scale::labelled;
  return links <= 1200 ? Scale::middling : Scale::dense;
}

bool is_slow(const LinkCell& link) {
  return link.share_of_expected.value_or(1) < rate_bands.front().least_share;
}

Html swatch(std::string_view style, const Html& tooltip = {}, const Html& label = {}) {
  return html("<i{}{}>{}</i>", style.empty() ? Html{} : html(" class={}", style), tooltip, label);
}

Html cell_of(const LinkCell& link, Scale scale) {
  const std::optional<double> share = link.share_of_expected;
  const char* style = unmeasured_style;
  for (auto band = rate_bands.rbegin(); share && band != rate_bands.rend(); ++band) {
    if (*share >= band->least_share) style = band->style;
  }
  // On a large cluster only slow links get a tooltip. The others' would make up most of the page's size.
  if (scale == Scale::dense && !is_slow(link)) return swatch(style);
  const std::string percent = share ? as_whole_percent(*share) : "?";
  return swatch(style,
                share ? html(R"( title="{}: {} MB/s, {}")", link.name, as_count(link.mb_s), percent)
                      : html(R"( title="{}: not measured")", link.name),
                scale == Scale::labelled ? html("<bdi>{}</bdi><b>{}</b>", link.name, percent) : Html{});
}

/// Where switches are many and small, as in a torus, neighbours share a row.
std::vector<SwitchLinks> rows_of(const std::vector<SwitchLinks>& switches) {
  constexpr std::size_t max_rows = 400;
  const std::size_t per_row = (switches.size() + max_rows - 1) / max_rows;
  std::vector<SwitchLinks> rows;
  for (std::size_t index = 0; index < switches.size(); ++index) {
    const SwitchLinks& each = switches[index];
    if (index % per_row == 0) rows.push_back({per_row == 1 ? each.name : each.name + " …"});
    rows.back().nodes.insert(rows.back().nodes.end(), each.nodes.begin(), each.nodes.end());
    rows.back().switches.insert(rows.back().switches.end(), each.switches.begin(), each.switches.end());
  }
  return rows;
}

Html map_of(const std::vector<SwitchLinks>& switches, Scale scale) {
  constexpr std::size_t max_name_letters = 18;
  std::size_t most_nodes = 0;
  std::size_t most_cables = 0;
  std::size_t name_letters = 0;
  Html rows;
  for (const SwitchLinks& row : rows_of(switches)) {
    Html nodes;
    Html cables;
    for (const LinkCell& link : row.nodes) nodes += cell_of(link, scale);
    for (const LinkCell& link : row.switches) cables += cell_of(link, scale);
    rows += html("<div><bdi title=\"{0}\">{0}</bdi><span>{1}</span><span>{2}</span></div>\n", row.name, nodes,
                 cables);
    // A spine switch has many cables and no nodes, so its cables use the nodes' space and do not widen the
    // column.
    if (!row.nodes.empty()) most_cables = std::max(most_cables, row.switches.size());
    most_nodes = std::max(most_nodes, row.nodes.size());
    name_letters = std::max(name_letters, row.name.size());
  }
  Html legend;
  for (const RateBand& band : rate_bands) legend += html("<li>{}{}</li>", swatch(band.style), band.label);
  return html(
      "<ul class=legend>{}<li>{}not measured</li></ul>\n"
      "<div class=\"map {}\" style=\"--name:{}ch;--nodes:{};--cables:{}\">\n{}</div>\n",
      legend, swatch(unmeasured_style), name_of(scale), std::min(name_letters, max_name_letters) + 1,
      most_nodes, most_cables, rows);
}

struct PlacedLink {
  const std::string* switch_name;
  const LinkCell* link;
};

Html list_of(std::vector<PlacedLink> slow) {
  constexpr std::size_t max_listed = 10;
  const std::size_t unlisted = slow.size() - std::min(slow.size(), max_listed);
  std::ranges::stable_sort(slow, {}, [](const PlacedLink& each) { return each.link->share_of_expected; });
  slow.resize(slow.size() - unlisted);
  std::vector<std::vector<Html>> rows;
  rows.reserve(slow.size());
  for (const auto& [switch_name, link] : slow) {
    rows.push_back(
        {html("<bdi>{}</bdi> – <bdi>{}</bdi>", *switch_name, link->name),
         html("{}", as_whole_percent(*link->share_of_expected)), html("{}", as_count(link->mb_s)),
         html("{}", link->measured_at ? as_date(link->measured_at) : "no; it came up at this speed")});
  }
  Html list = html_table({"Slowest links", ">Of expected", ">MB/s", ">Measured"}, rows);
  if (unlisted > 0)
    list += html("<p class=note>And {} more: <code>sadvise links --all</code>.</p>\n", as_count(unlisted));
  return list;
}

}  // namespace

Section links_section(const std::vector<SwitchLinks>& switches) {
  Section section{"links", "Links", "–", "no link is measured"};
  if (switches.empty()) {
    section.body =
        html("<p>There is no topology yet. Give one with <code>sadvise import topology FILE</code>.</p>");
    return section;
  }
  std::size_t links = 0;
  std::size_t measured = 0;
  std::vector<PlacedLink> slow;
  for (const SwitchLinks& each : switches) {
    for (const auto* const group : {&each.nodes, &each.switches}) {
      for (const LinkCell& link : *group) {
        ++links;
        measured += link.measured_at.has_value();
        if (is_slow(link)) slow.push_back({&each.name, &link});
      }
    }
  }
  section.body = html(
      "<p>Each link's rate, as a share of what is expected: its peers' rate, or the configured one where "
      "none of them is measured. A row is a switch: first its nodes, then its cables to other switches. "
      "Measured: {} of {}.</p>\n{}",
      as_count(measured), counted(links, "link"), map_of(switches, scale_for(links)));
  if (measured == 0) section.body += html("<p>Measure them with <code>sadvise probe</code>.</p>");
  if (measured == 0 && slow.empty()) return section;
  section.headline = as_count(slow.size()) + " slow";
  section.caption = fmt::format("{} of {} measured", as_count(measured), as_count(links));
  section.body += slow.empty() ? html("<p>No measured link is slow.</p>") : list_of(std::move(slow));
  return section;
}

}  // namespace sadvise::command
