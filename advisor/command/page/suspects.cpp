#include <algorithm>

#include "advisor/command/page/sections.hpp"
#include "advisor/formats/text/figures.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "models/network/fit/lmo.hpp"

namespace sadvise::command {
namespace {

Html describe_part(const protocol::Suspect& suspect) {
  if (suspect.is_switch) return html("<bdi>{}</bdi><small>a switch</small>", suspect.name);
  return html("<bdi>{}</bdi>{}{}", suspect.name,
              suspect.leaf.empty() ? Html{} : html("<small>on <bdi>{}</bdi></small>", suspect.leaf),
              suspect.is_unconfirmed ? html("<small>in doubt, and best avoided</small>") : Html{});
}

/// Shows a figure in bold if it is evidence that the node or switch is slow.
Html figure_of(const std::string& text, bool is_bad) {
  return is_bad ? html("<strong>{}</strong>", text) : html("{}", text);
}

Html describe_link(const protocol::Suspect& suspect) {
  if (!suspect.link) return html("<small>{}</small>", suspect.is_switch ? "see its links" : "not measured");
  const double share = suspect.link->share_of_expected.value_or(1);
  return html("{} of the expected rate<small>{} MB/s on {}</small>",
              figure_of(as_whole_percent(share), share * suspect_slowdown <= 1), as_count(suspect.link->mb_s),
              as_date(suspect.link->measured_at));
}

Html describe_jobs(const std::optional<protocol::JobEvidence>& jobs) {
  if (!jobs) return html("<small>no run to compare</small>");
  Html text = html("{}<small>{}, {}</small>",
                   figure_of(as_factor_interval(jobs->slowdown), jobs->slow_since.has_value()),
                   counted(jobs->runs, "run"),
                   jobs->slow_since ? "slow since " + as_date(jobs->slow_since) : "not found slow");
  if (!jobs->alternatives.empty()) {
    text += html("<small>the cause with a probability of {}; otherwise it is <bdi>{}</bdi></small>",
                 as_whole_percent(jobs->probability), compress_hostlist(jobs->alternatives));
  }
  return text;
}

}  // namespace

Section suspects_section(const protocol::Overview& overview) {
  constexpr std::size_t max_rows = 20;
  Section section{"suspects", "Suspect nodes", "–", "no node has a verdict"};
  if (overview.judged_nodes == 0 && overview.suspects.empty()) {
    section.body = html(
        "<p>Not enough data: a verdict takes <code>sadvise probe</code>, or repeated jobs from "
        "<code>sadvise import jobs FILE</code>.</p>");
    return section;
  }
  section.headline = as_count(std::ranges::count_if(overview.suspects, [](const protocol::Suspect& each) {
    return !each.is_switch && !each.is_unconfirmed;
  }));
  section.caption = fmt::format("of {} with a verdict", as_count(overview.judged_nodes));
  if (overview.suspects.empty()) {
    section.body = html("<p>None is suspect. There is a verdict on {} of {}.</p>",
                        as_count(overview.judged_nodes), counted(overview.nodes, "node"));
    return section;
  }
  std::vector<std::vector<Html>> rows;
  std::vector<std::string> others;
  for (const protocol::Suspect& suspect : overview.suspects) {
    if (rows.size() < max_rows) {
      rows.push_back({describe_part(suspect), describe_link(suspect), describe_jobs(suspect.jobs)});
    } else {
      others.push_back(suspect.name);
    }
  }
  section.body = html(
      "<p>What measurements and run times say of each node that has a fault, or that may be the cause of "
      "slow runs.</p>\n{}",
      html_table({"Node", "Its link", "Run time against its peers (90% interval)"}, rows));
  if (!others.empty())
    section.body += html("<p class=note>Also: <bdi>{}</bdi>.</p>", sorted_hostlist(others));
  return section;
}

}  // namespace sadvise::command
