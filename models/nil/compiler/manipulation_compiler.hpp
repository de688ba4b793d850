#pragma once

#include "nil/compiler/link_compiler.hpp"

namespace ganglion::nil {

/// Adds the commands with which the host steers the net.
class manipulation_compiler final : public link_compiler {
public:
  using link_compiler::link_compiler;

private:
  bool try_other_statement() override;
  type other_value() override;

  /// Calls `item` for each of a list with commas.
  void list_of(void (manipulation_compiler::*item)());
  void declarations();
  void link();
  void node_number();
  /// Reads "nde[2].w[3]", leaves the two numbers, and returns the vector's name.
  const token& node_element();
  void file_name();

  void input();
  void one_input();
  void get();
  void one_get();
  void ldconst();
  void one_ldconst();
  void output();
  void readst();
  void statuses(verb use);
  void read();
  void one_reading(type wanted, std::uint32_t file);
  void join();
  void cut();
  void add();
  void rmv();
  void save();
  void load();
  void run_net();
  void stop();
  void go();
};

}  // namespace ganglion::nil
