#include "cli/common/session.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/common/text.hpp"
#include "core/rpc/token.hpp"
#include "db/sqlite_store.hpp"

namespace gaintune {

std::unique_ptr<CampaignLock> take_lock(const Location& location) {
  std::unique_ptr<CampaignLock> lock;
  // A command that writes has it for a moment, and so has a run that was just killed.
  wait_for(0.5, [&] { return (lock = CampaignLock::try_take(location.database)) != nullptr; });
  return lock;
}

void refuse_running(const Location& location) {
  throw InputError(fmt::format("{} is already being run, by process {}", location.database.string(),
                               CampaignLock::holder(location.database)));
}

Names edit_notes(const Resumption& resumption) {
  Names notes;
  for (const Difference& edit : resumption.edits) {
    notes.push_back(
        fmt::format("{} was {:.100}, and is now {:.100}", edit.path(), edit.before, edit.after));
  }
  if (const size_t count = resumption.start.rescored.size(); count > 0)
    notes.push_back(fmt::format("{} stored result(s) have been worked out again", count));
  return notes;
}

EngineSession::EngineSession(std::unique_ptr<CampaignLock> held, const Arguments& arguments,
                             const Location& location, const Setup& setup,
                             const EngineOptions& options)
    : setup_(setup),
      lock_(std::move(held)),
      server_(loop_, arguments.has("socket") ? std::filesystem::path(*arguments.value("socket"))
                                             : default_socket(location.database)),
      token_(open_tcp(arguments, location)),
      store_(open_store(location.database, Access::write)),
      ledger_(*store_),
      progress_(setup, ledger_, location.file),
      broadcast_(server_, setup, ledger_, progress_),
      engine_(setup, ledger_, broadcast_, loop_, *lock_, resume(location), options),
      service_(server_, loop_, broadcast_, subject(true), token_) {}

std::string EngineSession::open_tcp(const Arguments& arguments, const Location& location) {
  if (!arguments.has("tcp") && arguments.has("token-file"))
    throw InputError("--token-file has no use without --tcp");
  if (!arguments.has("tcp")) return "";
  server_.listen_on_tcp(*arguments.value("tcp"));
  const std::string file =
      arguments.value("token-file").value_or(location.database.string() + ".token");
  std::string token = token_from(file);
  const bool loopback = server_.tcp().starts_with("127.") || server_.tcp().starts_with("[::1]");
  say(fmt::format("Serving on {} to those who have the token in {}{}\n", server_.tcp(),
                  printable(file), loopback ? "" : ". Nothing is encrypted, the token included."));
  return token;
}

RunStart EngineSession::resume(const Location& location) {
  Resumption resumption = location.naming_file([&] { return check_resume(setup_, ledger_); });
  // At once, since a command may ask for the best before the engine begins.
  if (!resumption.start.rescored.empty()) ledger_.begin_run(resumption.start);
  for (const std::string& line : edit_notes(resumption)) progress_.note(line);
  resumption.start.rescored.clear();
  resumption.start.socket = server_.path();
  resumption.start.tcp = server_.tcp();
  return std::move(resumption.start);
}

Subject EngineSession::subject(bool running) {
  return {setup_.campaign(), ledger_, broadcast_, running, &setup_, &engine_.proposer(), &engine_};
}

Json EngineSession::call(const std::string& name, const Json& params) {
  const Operation& operation = operation_named(name);
  Subject idle = subject(false);
  const std::string prepared = operation.preparation(idle, params);
  idle.prepared = prepared;
  return operation(idle, params);
}

Exit EngineSession::conclude(const Ending& ending) {
  if (ending.kind != Ending::Kind::finished) complain(ending.message);
  service_.finish(ending);
  return ending.kind == Ending::Kind::finished  ? done
         : ending.kind == Ending::Kind::stopped ? stopped
                                                : failed;
}

}  // namespace gaintune
