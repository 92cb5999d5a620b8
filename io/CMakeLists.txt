molweave_library(io
  SOURCES
    byte_reader.cpp
    cell_text.cpp
    csv_writer.cpp
    decoder.cpp
    files.cpp
    line_reader.cpp
    split_line.cpp
    table_reader.cpp
  PUBLIC molweave::core
  PRIVATE ZLIB::ZLIB Iconv::Iconv)
