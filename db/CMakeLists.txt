gaintune_library(db db
  SOURCES file.cpp reading.cpp schema.cpp sqlite.cpp sqlite_store.cpp user_query.cpp
  PUBLIC engine PRIVATE SQLite::SQLite3 fmt::fmt)
