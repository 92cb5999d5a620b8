molweave_library(io
  SOURCES
    byte_reader.cpp
    cell_text.cpp
    csv_writer.cpp
    decoder.cpp
    files.cpp
    gzip_reader.cpp
    line_reader.cpp
    npz_writer.cpp
    pickle.cpp
    split_line.cpp
    structure_reader.cpp
    table_reader.cpp
    torch_file.cpp
    word_reader.cpp
    word_vectors.cpp
  PUBLIC molweave::core
  PRIVATE molweave_libzip ZLIB::ZLIB Iconv::Iconv)
