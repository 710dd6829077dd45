#pragma once

#include <filesystem>
#include <memory>

#include "core/engine/store.hpp"
#include "db/file.hpp"

namespace gaintune {

/// See open_database.
std::unique_ptr<Store> open_store(const std::filesystem::path& file, Access access);

}  // namespace gaintune
