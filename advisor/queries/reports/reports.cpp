#include "advisor/queries/reports/report.hpp"

// Each report's file defines the function that is named here.
// clang-format off
#define SADVISE_REPORTS(REPORT) \
  REPORT(summary_report) \
  REPORT(variability_report) \
  REPORT(accuracy_report) \
  REPORT(regressions_report) \
  REPORT(benefit_report) \
  REPORT(coverage_report)
// clang-format on

namespace sadvise::queries {

#define SADVISE_DECLARE(report) Report report();
SADVISE_REPORTS(SADVISE_DECLARE)
#undef SADVISE_DECLARE

const std::vector<Report>& all_reports() {
#define SADVISE_CALL(report) report(),
  static const std::vector<Report> all{SADVISE_REPORTS(SADVISE_CALL)};
#undef SADVISE_CALL
  return all;
}

}  // namespace sadvise::queries
