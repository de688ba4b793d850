#include "experiment/worker_settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/cluster.hpp>

namespace ganglion {

namespace {

tls_files read_tls(const setting& table) {
  parameters keys(table);
  const setting* certificate = keys.required("certificate", "the host's own", "a PEM file");
  const setting* key = keys.required("key", "of that certificate", "a PEM file");
  const setting* authority = keys.required("authority", "that signed the workers'", "a PEM file");
  keys.finish();
  tls_files files{certificate->as_file(), key->as_file(), authority->as_file()};
  table.blame([&] { files.require_usable(tls_role::host); });
  return files;
}

}  // namespace

void read_workers(parameters& keys, machine& hardware) {
  const setting* workers = keys.optional("workers", "other processes that take a share of the PEs",
                                         R"(a list such as ["node2:7411"])");
  const setting* tls = keys.optional("tls", "for workers that are not on loopback",
                                     "a table of certificate, key and authority");
  if (const cluster* ranks = cluster::joined()) {
    hardware.workers = ranks->workers();
    return;
  }
  if (tls != nullptr) {
    hardware.tls = read_tls(*tls);
  }
  if (workers == nullptr) {
    return;
  }
  if (workers->as_list().size() >= processes_max) {
    workers->refuse(fmt::format("a run takes up to {} processes", processes_max));
  }
  for (const setting& item : workers->as_list()) {
    const std::string& text = item.as_text();
    const endpoint address = item.blame([&] { return endpoint::parse(text); });
    if (std::ranges::count(hardware.workers, address) > 0) {
      item.refuse(address.text() + " is listed twice; a worker takes one share");
    }
    if (!hardware.tls && !address.is_loopback()) {
      item.refuse(address.text() +
                  " is not on loopback, so it needs TLS; add a [machine.tls] table with "
                  "certificate, key and authority");
    }
    hardware.workers.push_back(address);
  }
}

}  // namespace ganglion
