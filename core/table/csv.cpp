#include "core/table/csv.hpp"

#include <csv.h>
#include <fmt/core.h>
#include <iconv.h>

#include <cstring>
#include <fstream>
#include <memory>
#include <utility>

#include "gaintune/value.hpp"

namespace gaintune {
namespace {

constexpr size_t largest_table = size_t{128} << 20U;

std::string from_utf16(std::string bytes) {
  std::string text(bytes.size() * 3 / 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"),
                                                          iconv_close);
  iconv(converter.get(), &in, &unread, &out, &room);
  if (unread > 0) throw InputError("begins as UTF-16 text, and goes on as something else");
  text.resize(text.size() - room);
  return text;
}

std::string_view trimmed(std::string_view text) {
  for (size_t before = 0; std::exchange(before, text.size()) != text.size();) {
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00a0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

}  // namespace

std::string read_text(const std::filesystem::path& file) {
  std::error_code absent;
  const size_t size = file_size(file, absent);
  if (absent) throw InputError(exists(file) ? "is not a plain file" : "there is no such file");
  if (size > largest_table) throw InputError("a table may have 128 MiB at most");
  std::string text(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text)))
    throw InputError(fmt::format("cannot be read: {}", std::strerror(errno)));
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) text = from_utf16(text);
  if (text.starts_with("\ufeff")) text.erase(0, 3);
  if (text.substr(0, 1024).find('\0') != std::string::npos)
    throw InputError("is not text; from a spreadsheet, save it as CSV");
  return text;
}

Cells::Cells(std::string_view text, char separator, size_t most_rows) {
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_blk_size(&parser, size_t{1} << 20U);
  const auto on_cell = [](void* cell, size_t length, void* self) {
    static_cast<Cells*>(self)->add_cell({static_cast<const char*>(cell), length});
  };
  const auto on_row = [](int /*end*/, void* self) { static_cast<Cells*>(self)->end_row(); };
  // A line at a time, to count them.
  for (; !text.empty() && rows() < most_rows; ++line_) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1);
    const size_t length = end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
    if (csv_parse(&parser, text.data(), length, on_cell, on_row, this) != length)
      throw std::bad_alloc();
    text.remove_prefix(length);
  }
  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);  // not before, or a 5" in a title would fail
  if (csv_fini(&parser, on_cell, on_row, this) != 0 && most_rows == SIZE_MAX)
    throw InputError(fmt::format("row {}: a quotation begins, and never ends", row_.line));
}

void Cells::add_cell(std::string_view cell) {
  text_ += trimmed(cell);
  ends_.push_back(text_.size());
  ++row_.width;
}

void Cells::end_row() {
  if (ends_[row_.first] == text_.size()) {
    ends_.resize(row_.first + 1);
  } else {
    rows_.push_back(row_);
  }
  row_ = {static_cast<uint32_t>(ends_.size() - 1), 0, line_ + 1};
}

std::string_view Cells::at(size_t row, size_t column) const {
  if (column >= width(row)) return {};
  const size_t cell = rows_[row].first + column;
  return std::string_view(text_).substr(ends_[cell], ends_[cell + 1] - ends_[cell]);
}

std::string csv_text(std::string_view text) {
  const bool formula = !text.empty() && std::strchr("=+-@\t\r", text[0]) != nullptr;
  std::string plain = (formula ? "'" : "") + std::string(text);
  if (plain.find_first_of(",;\"\t\r\n") == std::string::npos) return plain;
  std::string quoted(csv_write(nullptr, 0, plain.data(), plain.size()), '\0');
  csv_write(quoted.data(), quoted.size(), plain.data(), plain.size());
  return quoted;
}

}  // namespace gaintune
