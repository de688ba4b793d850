#pragma once

#include <unordered_map>

#include <ganglion/io/input_file.hpp>
#include <ganglion/io/records.hpp>
#include <ganglion/io/table.hpp>
#include <ganglion/random.hpp>

namespace ganglion {

/// Whole numbers that a float rounds, by their position among a table's values.
using exact_values = std::unordered_map<std::size_t, long double>;

/// A table of numbers alone. `lines` gives each row's line in the file, if it has lines.
std::unique_ptr<table> make_array_table(table::layout shape, std::vector<float> values,
                                        std::vector<std::size_t> lines = {},
                                        exact_values exact = {});
/// A table of these records, a row for each. `shape` needs no count of them.
std::unique_ptr<table> make_text_table(table::layout shape, records cells,
                                       const file_dialect& dialect);

bool looks_like_idx(std::string_view start);
std::unique_ptr<table> read_idx(input_file& file);

bool looks_like_npy(std::string_view start);
std::unique_ptr<table> read_npy(input_file& file);

/// What the recorder writes in place of a .npy file whose header NumPy would find too long.
/// Null for any other archive.
std::unique_ptr<table> try_read_recorded_archive(const input_file& file);

/// Null if the text is no FANN file.
std::unique_ptr<table> try_read_fann(const std::string& name, std::string_view text,
                                     const file_dialect& dialect);

bool looks_like_arff(std::string_view text);
std::unique_ptr<table> read_arff(const std::string& name, std::string_view text,
                                 const file_dialect& dialect);

bool looks_like_lrn(std::string_view text);
std::unique_ptr<table> read_lrn(const std::string& name, std::string_view text,
                                file_dialect dialect);

std::unique_ptr<table> read_delimited(const std::string& name, records cells,
                                      const file_dialect& dialect);

std::unique_ptr<table> read_inline(const setting& rows, bool is_exact);
/// For a `setting::array`, which must outlive the table.
std::unique_ptr<table> read_memory(const setting& given);

/// `recipe` is `{ random = [rows, columns] }`.
std::unique_ptr<table> draw_random_rows(const setting& recipe, const randomness& random);

}  // namespace ganglion
