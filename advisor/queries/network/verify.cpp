#include "advisor/protocol/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "advisor/formats/text/hostlist.hpp"
#include "advisor/learn/retest_pool.hpp"
#include "advisor/queries/network/measurements.hpp"
#include "advisor/queries/network/resets.hpp"

namespace sadvise::queries {
namespace {

using protocol::NodeUse;
using Offers = std::map<NodeId, const protocol::NodeOffer*>;

/// More would hold the partners for too long.
constexpr std::size_t max_verified_parts = 64;

std::vector<Part> parts_to_verify(const Model& model, const std::vector<std::string>& lists) {
  const Cluster& cluster = model.require_network().cluster;
  std::vector<Part> parts;
  for (const std::string& list : lists) {
    for (const std::string& name : expand_part_names(model, list)) {
      std::optional<Part> part = find_part(cluster, name);
      if (!part) {
        throw Error(fmt::format("cannot verify {:.80}: the topology has no such node, link or switch", name),
                    Fault::not_found);
      }
      if (std::ranges::count(parts, part->name, &Part::name) == 0) parts.push_back(std::move(*part));
      if (parts.size() > max_verified_parts)
        throw Error(fmt::format("cannot verify more than {} parts at once", max_verified_parts));
    }
  }
  if (parts.empty()) throw Error("cannot verify: no part was named");
  return parts;
}

void check_testable(const Cluster& cluster, NodeId node, const Offers& offers) {
  const auto refuse = [&](const char* cause) {
    throw Error(fmt::format("cannot test {}: {}", cluster.nodes()[node].name, cause));
  };
  if (!offers.contains(node)) refuse("Slurm has it in no partition");
  if (offers.at(node)->use == NodeUse::draining)
    refuse("it is still draining, and a test would slow its jobs");
  if (offers.at(node)->use == NodeUse::unreachable) refuse("its slurmd does not answer");
}

bool is_in(const protocol::NodeOffer& offer, const std::string& partition) {
  return std::ranges::count(offer.partitions, partition) > 0;
}

RetestPool pool_in(const Model& model, const std::string& partition, const Offers& offers,
                   const std::vector<NodeId>& given_partners) {
  std::map<NodeUse, std::vector<NodeId>> by_use;
  for (const auto& [node, offer] : offers) {
    const bool is_given = std::ranges::count(given_partners, node) > 0;
    if (!is_in(*offer, partition) || (!given_partners.empty() && !is_given)) continue;
    by_use[is_given && offer->use == NodeUse::reserved ? NodeUse::idle : offer->use].push_back(node);
  }
  RetestPool pool = pool_of_sound_nodes(model, by_use[NodeUse::idle], by_use[NodeUse::busy]);
  // A drained node may be under repair itself, so it sends only where its leaf has too few others.
  std::map<SwitchId, int> others_on_leaf;
  const Cluster& cluster = model.measured->cluster;
  for (const std::vector<NodeId>* const nodes : {&pool.idle, &pool.busy}) {
    for (const NodeId node : *nodes) ++others_on_leaf[cluster.leaf_of(node)];
  }
  pool.reserve = pool_of_sound_nodes(model, by_use[NodeUse::drained]).idle;
  std::erase_if(pool.reserve, [&](NodeId node) { return others_on_leaf[cluster.leaf_of(node)] >= 2; });
  return pool;
}

protocol::VerifyPlan plan_verify(const protocol::PlanVerify& request, const Context& context) {
  const auto model = context.models.learned_model();
  const std::vector<Part> parts = parts_to_verify(*model, request.names);
  const Cluster& cluster = model->measured->cluster;
  Offers offers;
  for (const protocol::NodeOffer& offer : request.offers) {
    if (const auto node = cluster.find_node(offer.name)) offers[*node] = &offer;
  }
  protocol::VerifyPlan plan;
  std::vector<NodeId> tested;
  for (const Part& part : parts) {
    plan.names.push_back(part.name);
    plan.times_speeds = plan.times_speeds || part.kind == PartKind::node;
    tested.insert(tested.end(), part.nodes.begin(), part.nodes.end());
  }
  for (const NodeId node : tested) check_testable(cluster, node, offers);
  const std::vector<NodeId> partners = cluster.ids_of(expand_hostlist(request.partners));

  // A drained node needs no partition, but its peers are likeliest to be in its own.
  std::vector<std::string> partitions = request.partitions;
  std::stable_partition(partitions.begin(), partitions.end(), [&](const std::string& partition) {
    return std::ranges::all_of(tested, [&](NodeId node) { return is_in(*offers.at(node), partition); });
  });
  for (const std::string& partition : partitions) {
    const auto is_drained = [&](NodeId node) { return offers.at(node)->use == NodeUse::drained; };
    const auto can_run = [&](NodeId node) { return is_drained(node) || is_in(*offers.at(node), partition); };
    if (!std::ranges::all_of(tested, can_run)) continue;
    RetestPlan retest = plan_retest(*model->measured, parts, pool_in(*model, partition, offers, partners));
    if (!retest.left_out.empty() || std::ranges::all_of(retest.nodes, is_drained)) continue;
    std::ranges::sort(retest.nodes);
    plan.partition = partition;
    plan.nodes = cluster.names_of(retest.nodes);
    std::erase_if(retest.nodes, std::not_fn(is_drained));
    plan.drained = cluster.names_of(retest.nodes);
    plan.rounds = std::move(retest.rounds);
    return plan;
  }
  throw Error(
      fmt::format("cannot verify {}: no partition that is up has enough sound partners{}. A node needs "
                  "two, and a link or a switch needs nodes on both sides",
                  compress_hostlist(plan.names), partners.empty() ? "" : " among those given"));
}

protocol::VerifiedPart judge_part(const Model& model, const Retest& retest, const Part& part,
                                  const std::vector<std::string>& drained) {
  const auto is_its = [&](const Finding& each) { return each.name == part.name && !each.cleared_at; };
  const bool has_low_rate = std::ranges::any_of(model.network_findings, [&](const Finding& each) {
    return is_its(each) && each.symptom == Symptom::bandwidth && each.slowdown;
  });
  protocol::VerifiedPart verified{.kind = part.kind,
                                  .name = part.name,
                                  .tests = judge_repair(*model.measured, retest, part, has_low_rate)};
  verified.passed = std::ranges::all_of(
      verified.tests, [](const RepairTest& test) { return test.outcome == RepairOutcome::passed; });
  verified.cleared = verified.passed && std::ranges::any_of(model.faults, is_its);
  if (verified.passed && part.kind == PartKind::node && std::ranges::count(drained, part.name) > 0)
    verified.resume_command = fmt::format("scontrol update NodeName={} State=RESUME", part.name);
  return verified;
}

std::string describe_outcome(const protocol::VerifiedPart& part) {
  if (part.passed)
    return fmt::format("{} passed{}.", part.name, part.cleared ? ", and its fault is cleared" : "");
  std::vector<std::string> causes;
  for (const RepairTest& test : part.tests) {
    if (test.outcome == RepairOutcome::failed)
      causes.push_back(fmt::format("it fails in {}", name_of(test.test)));
    if (test.outcome == RepairOutcome::inconclusive)
      causes.push_back(fmt::format("its {} is unknown, since {}", name_of(test.test), test.remark));
  }
  return fmt::format("{} did not pass: {}.", part.name, fmt::join(causes, "; "));
}

/// Nothing is kept of a part that has failed: a good rate would end its fault though another test was bad.
void store_passed(const Network& network, Retest retest, const std::vector<std::string>& passed,
                  db::Database& database) {
  std::erase_if(retest.parts, [&](const Part& part) { return std::ranges::count(passed, part.name) > 0; });
  std::erase_if(retest.observations, [&](const Observation& each) {
    const auto route = route_of(network, each.experiment.kind, network.cluster.ids_of(each.experiment.nodes));
    return !route || std::ranges::any_of(retest.parts, [&](const Part& failed) {
      return crosses(network.cluster, *route, failed);
    });
  });
  const UnixTime now = std::time(nullptr);
  database.write([&](db::Connection&) {
    db::reset_parts(database, passed, now);
    db::add_survey(database,
                   {Source::probed, now, std::move(retest.observations), /*needs_confirmation=*/true});
  });
}

protocol::VerifyResult judge_verify(const protocol::JudgeVerify& request, const Context& context) {
  const auto model = context.models.learned_model();
  const Retest retest{parts_to_verify(*model, request.names), request.observations, request.speeds};
  check_probed(request.observations, model->measured->cluster);

  protocol::VerifyResult result;
  std::vector<std::string> passed;
  std::vector<std::string> sentences;
  for (const Part& part : retest.parts) {
    const protocol::VerifiedPart& verified =
        result.parts.emplace_back(judge_part(*model, retest, part, request.drained));
    if (verified.passed) passed.push_back(part.name);
    sentences.push_back(describe_outcome(verified));
  }
  std::set<std::string, decltype(&natural_less)> partners(natural_less);
  for (const Observation& each : request.observations)
    partners.insert(each.experiment.nodes.begin(), each.experiment.nodes.end());
  for (const Part& part : retest.parts) {
    for (const std::string& name : model->measured->cluster.names_of(part.nodes)) partners.erase(name);
  }
  result.partners.assign(partners.begin(), partners.end());
  result.passed = passed.size() == retest.parts.size();
  result.summary = fmt::format("{}", fmt::join(sentences, "\n"));
  if (passed.empty()) return result;
  store_passed(*model->measured, retest, passed, context.database);
  result.summary += learn_resets(context);
  return result;
}

}  // namespace

Routes verify_routes() { return {route(Access::admin, plan_verify), route(Access::admin, judge_verify)}; }

}  // namespace sadvise::queries
