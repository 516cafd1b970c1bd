#pragma once

#include "advisor/command/page/html.hpp"
#include "advisor/protocol/faults.hpp"
#include "advisor/protocol/overview.hpp"
#include "advisor/protocol/reports.hpp"

// The parts of the page of `report html`.

namespace sadvise::command {

struct Section {
  /// Its anchor.
  std::string id;
  std::string title;
  /// Its main figure, and what that is, for the top of the page.
  std::string headline;
  std::string caption;
  Html body;
};

Section faults_section(const protocol::FaultList& list, std::size_t judged_nodes);
Section links_section(const std::vector<protocol::SwitchLinks>& switches);
Section suspects_section(const protocol::Overview& overview);
Section variability_section(const protocol::VariabilityReport& report);
Section predictions_section(const protocol::AccuracyReport& report);
Section benefit_section(const protocol::BenefitReport& report, const protocol::RegressionReport& regressions);

/// The whole document. It has no script, and refers to nothing outside itself.
Html page_of(const std::string& title, const Html& subtitle, const std::vector<Section>& sections);

}  // namespace sadvise::command
