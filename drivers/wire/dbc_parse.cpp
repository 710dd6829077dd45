#include <fmt/core.h>

#include <charconv>
#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "drivers/wire/dbc.hpp"
#include "drivers/wire/dbc_layout.hpp"
#include "drivers/wire/dbc_scanner.hpp"
#include "drivers/wire/frame.hpp"
#include "gaintune/value.hpp"

namespace gaintune {
namespace {

constexpr uint32_t dbc_extended_mark = uint32_t{1} << 31;

/// A message, and what is needed of it only while the file is read.
struct DbcDraft {
  DbcMessage message;
  size_t line;
  std::unordered_map<std::string_view, size_t> signal_index = {};

  /// The first fault stands.
  void blame(size_t at_line, std::string_view why) {
    if (message.fault.empty()) message.fault = fmt::format("line {}: {}", at_line, why);
  }

  DbcSignal* signal(std::string_view name) {
    const auto found = signal_index.find(name);
    return found == signal_index.end() ? nullptr : &message.signals[found->second];
  }
};

class DbcReader {
 public:
  explicit DbcReader(std::string_view text) : in_(text) {}

  Dbc read() {
    for (auto keyword = in_.keyword(); !keyword.empty(); keyword = in_.keyword()) {
      statement(keyword);
    }
    if (drafts_.empty()) in_.fail("the file ends without any message (BO_)");
    for (const auto& [id, amend] : amendments_) {
      if (DbcDraft* draft = draft_with(id)) amend(*draft);
    }
    check_names();
    Dbc dbc;
    for (DbcDraft& draft : drafts_) {
      const std::string fault = layout_fault(draft.message);
      if (!fault.empty()) draft.blame(draft.line, fault);
      dbc.messages.push_back(std::move(draft.message));
    }
    return dbc;
  }

 private:
  void statement(std::string_view keyword) {
    if (keyword == "BO_") return message();
    if (keyword == "SG_") return signal();
    if (keyword == "SIG_VALTYPE_") return value_type();
    if (keyword == "VAL_") return value_names();
    if (keyword == "VAL_TABLE_") return value_table();
    if (keyword == "SG_MUL_VAL_") return page_ranges();
    if (keyword == "BA_" || keyword == "BA_DEF_DEF_" || keyword == "BA_REL_") return attribute();
    if (keyword == "CM_") return in_.skip_statement(DbcScanner::Strings::prose);
    if (keyword == "NS_") return in_.skip_symbols();
    in_.skip_statement(DbcScanner::Strings::plain);
  }

  uint32_t message_id() { return static_cast<uint32_t>(in_.whole("a message id")); }

  // BO_ id name: bytes sender
  void message() {
    const uint32_t id = message_id();
    DbcDraft& draft = drafts_.emplace_back(DbcDraft{{}, in_.line()});
    DbcMessage& made = draft.message;
    made.name = made.short_name = in_.name("the message's name");
    in_.expect(':');
    made.length = static_cast<uint32_t>(in_.whole("the message's length"));
    in_.skip_nodes();
    made.id = id & ~dbc_extended_mark;
    // Files written by hand often lack the mark on an id that can only be an extended one.
    made.extended = id > highest_standard_id;

    if (made.name == "VECTOR__INDEPENDENT_SIG_MSG") {
      draft.blame(draft.line, "it only holds the signals that belong to no message");
    } else if (made.id > highest_extended_id) {
      draft.blame(draft.line, fmt::format("its id, {:#x}, has more than 29 bits", made.id));
    }
    const auto [first, fresh] = draft_index_.emplace(marked(id), drafts_.size() - 1);
    if (!fresh) clash(drafts_[first->second], draft, "id");
  }

  // SG_ name role : start|bits@order sign (factor,offset) [min|max] "unit" receivers
  void signal() {
    if (drafts_.empty()) in_.fail("a signal (SG_) comes before any message (BO_)");
    DbcDraft& draft = drafts_.back();
    DbcSignal made;
    const std::string_view name = in_.name("the signal's name");
    made.name = made.short_name = name;
    role(draft, made);
    in_.expect(':');
    made.start = static_cast<uint32_t>(in_.whole("the start bit"));
    in_.expect('|');
    made.length = static_cast<uint32_t>(in_.whole("the signal's length"));
    in_.expect('@');
    const uint64_t order = in_.whole("the byte order");
    made.big_endian = order == 0;
    if (order > 1) {
      draft.blame(in_.line(), fmt::format("{} has the byte order @{}, not @0 or @1", name, order));
    }
    if (in_.take('-')) {
      made.kind = DbcSignal::Kind::signed_integer;
    } else if (!in_.take('+')) {
      in_.unexpected("\"+\" or \"-\" after the byte order");
    }
    scale_and_range(made);
    made.unit = in_.unit();
    in_.skip_nodes();

    if (!draft.signal_index.emplace(name, draft.message.signals.size()).second) {
      draft.blame(in_.line(), fmt::format("two of its signals are named {}", name));
    }
    draft.message.signals.push_back(std::move(made));
  }

  // M for the multiplexer, m3 for a signal of page 3, m3M for both.
  void role(DbcDraft& draft, DbcSignal& made) {
    const std::string_view whole_role = in_.word();
    std::string_view rest = whole_role;
    made.multiplexer = rest.ends_with('M');
    if (made.multiplexer) rest.remove_suffix(1);
    if (rest.empty()) return;
    uint64_t page = 0;
    const auto [end, error] = std::from_chars(rest.begin() + 1, rest.end(), page);
    if (rest[0] == 'm' && error == std::errc() && end == rest.end()) {
      made.page = page;
    } else {
      draft.blame(in_.line(), fmt::format("{} is marked \"{}\", not M or a page such as m0",
                                          made.name, whole_role));
    }
  }

  void scale_and_range(DbcSignal& made) {
    in_.expect('(');
    made.factor = in_.number("the factor");
    in_.expect(',');
    made.offset = in_.number("the offset");
    if (in_.at(',')) in_.fail("expected (factor,offset); decimals take a point, not a comma");
    in_.expect(')');
    in_.expect('[');
    made.min = in_.bound("the minimum");
    in_.expect('|');
    made.max = in_.bound("the maximum");
    in_.expect(']');
  }

  // SIG_VALTYPE_ id signal : type;
  void value_type() {
    const uint32_t id = message_id();
    const std::string_view name = in_.name("a signal's name");
    in_.take(':');
    const uint64_t type = in_.whole("the value type", 3);
    in_.end_statement();
    if (type == 0) return;
    amendments_.emplace_back(id, [name, type, line = in_.line()](DbcDraft& draft) {
      DbcSignal* target = draft.signal(name);
      if (target == nullptr) {
        // If this is a misspelling, some float would be read as an integer.
        draft.blame(line, fmt::format("SIG_VALTYPE_ names {}, which is not in it", name));
      } else if (type == 3) {
        draft.blame(line, fmt::format("{} has the value type 3, not 0, 1 or 2", name));
      } else {
        target->kind = type == 1 ? DbcSignal::Kind::float32 : DbcSignal::Kind::float64;
      }
    });
  }

  // VAL_ id signal raw "name" ...; without the id, it is about an environment variable.
  void value_names() {
    if (!in_.at_number()) return value_table();
    const uint32_t id = message_id();
    const std::string_view name = in_.name("a signal's name");
    amendments_.emplace_back(id, [name, names = name_list()](DbcDraft& draft) {
      if (DbcSignal* target = draft.signal(name)) target->value_names = names;
    });
  }

  void value_table() {
    in_.name("a name");
    name_list();
  }

  std::vector<DbcValueName> name_list() {
    std::vector<DbcValueName> names;
    while (in_.at_number()) names.push_back({in_.number("a raw value"), in_.quoted()});
    in_.end_statement();
    return names;
  }

  // SG_MUL_VAL_ id signal multiplexer from-to, ...; some tools write it for simple pages too.
  void page_ranges() {
    const uint32_t id = message_id();
    const std::string_view name = in_.name("a signal's name");
    const std::string_view selector = in_.name("the multiplexer's name");
    std::optional<uint64_t> page;
    bool several = false;
    while (in_.at_number()) {
      const uint64_t from = in_.whole("a page", UINT64_MAX);
      in_.expect('-');
      const uint64_t to = in_.whole("a page", UINT64_MAX);
      several = several || from != to || (page && page != from);
      page = from;
      in_.take(',');
    }
    in_.end_statement();
    amendments_.emplace_back(id, [=, line = in_.line()](DbcDraft& draft) {
      const DbcSignal* target = draft.signal(name);
      const DbcSignal* multiplexer = draft.signal(selector);
      if (!several && target != nullptr && target->page == page && multiplexer != nullptr &&
          multiplexer->multiplexer) {
        return;
      }
      draft.blame(line,
                  fmt::format("{} needs extended multiplexing, which is not supported", name));
    });
  }

  // BA_ "attribute" [BO_ id | SG_ id signal | ...] value;
  void attribute() {
    const std::string attribute_name = in_.at('"') ? in_.quoted() : std::string(in_.word());
    const bool of_signal = attribute_name == "SystemSignalLongSymbol";
    const bool of_message = attribute_name == "SystemMessageLongSymbol";
    if ((!of_signal && !of_message) || in_.at('"')) {
      return in_.skip_statement(DbcScanner::Strings::prose);
    }
    in_.word();
    const uint32_t id = message_id();
    const std::string_view name = of_signal ? in_.name("a signal's name") : "";
    const std::string long_name = in_.prose();
    in_.end_statement();
    if (long_name.empty()) return;
    amendments_.emplace_back(id, [=](DbcDraft& draft) {
      if (of_message) draft.message.name = long_name;
      if (DbcSignal* target = draft.signal(name)) target->name = long_name;
    });
  }

  void check_names() {
    std::unordered_map<std::string_view, DbcDraft*> named;
    for (DbcDraft& draft : drafts_) {
      const auto [first, fresh] = named.emplace(draft.message.name, &draft);
      if (!fresh) clash(*first->second, draft, "name");
      std::unordered_set<std::string_view> seen;
      for (const DbcSignal& each : draft.message.signals) {
        if (seen.insert(each.name).second) continue;
        draft.blame(draft.line, fmt::format("two of its signals are named {}", each.name));
      }
    }
  }

  static void clash(DbcDraft& one, DbcDraft& other, std::string_view what) {
    one.blame(one.line, fmt::format("the message on line {} has the same {}", other.line, what));
    other.blame(other.line, fmt::format("the message on line {} has the same {}", one.line, what));
  }

  static uint32_t marked(uint32_t id) {
    return id > highest_standard_id ? id | dbc_extended_mark : id;
  }

  DbcDraft* draft_with(uint32_t id) {
    const auto found = draft_index_.find(marked(id));
    return found == draft_index_.end() ? nullptr : &drafts_[found->second];
  }

  DbcScanner in_;
  std::vector<DbcDraft> drafts_;
  std::unordered_map<uint32_t, size_t> draft_index_;
  /// Applied at the end, since a file may mention a message before it defines it.
  std::vector<std::pair<uint32_t, std::function<void(DbcDraft&)>>> amendments_;
};

}  // namespace

Dbc parse_dbc(std::string_view text) {
  if (text.size() > largest_dbc) {
    throw InputError(fmt::format("a DBC file may have {} MiB at most", largest_dbc >> 20));
  }
  return DbcReader(text).read();
}

}  // namespace gaintune
