#pragma once

#include <ganglion/dataset.hpp>
#include <ganglion/model.hpp>

#include "scoring.hpp"

namespace ganglion {

/// A model that learns the rows of `[data]`.
class data_model : public trainable_model {
public:
  explicit data_model(model_setup& setup, default_scale usual = default_scale::none)
      : source_(setup.table("data"), setup.seed(), usual) {}

  network describe() final {
    data_ = source_.load([this](std::size_t width) { return find_cue(width); });
    return describe_net();
  }

  network describe_trained() final {
    source_.load_new_rows(data_);
    return describe_net();
  }

  findings evaluate(host& net) final {
    findings found = evaluate_net(net);
    add_data_records(found, data_);
    return found;
  }

  std::vector<std::string> notes() const final { return data_.notes; }
  std::optional<std::uint64_t> hash_files() const override { return data_.hash(); }
  void remember_training(memo& notes) override { data_.remember_reading(notes); }

protected:
  /// By default a test row holds every input.
  virtual row_cue find_cue(std::size_t width) const { return {{0, width}}; }
  /// Once the rows are read.
  virtual network describe_net() = 0;
  virtual findings evaluate_net(host& net) = 0;

  dataset& data() { return data_; }
  const dataset& data() const { return data_; }
  /// Whether it was made from a checkpoint, for `apply`. It then has no training rows.
  bool is_trained() const { return data_.train.inputs.rows == 0; }

private:
  data_source source_;
  dataset data_;
};

}  // namespace ganglion
