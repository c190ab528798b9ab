# frozen_string_literal: true

# What one warm training step of examples/ruby/mlp.rb costs, fused and unfused.

require_relative "../../../examples/ruby/mlp"

COUNTERS = %i[launches gemms gemm_packs device_copies uploads downloads compiles].freeze
STEPS = 60
EPOCHS = 5

# These few steps would be over before their kernels had been compiled in the background.
Lazulite.set_option(:compile, "wait")

def epoch_seconds(network, digits)
  start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  digits.each_batch { |images, labels| network.train(images, labels) }
  Lazulite.sync
  Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
end

# The counters of one step in the middle of an epoch.
def step_counts(network, digits)
  snapshots = []
  digits.each_batch do |images, labels|
    network.train(images, labels)
    snapshots << Lazulite.stats
  end
  before, after = snapshots[STEPS / 2, 2]
  COUNTERS.map { |name| "#{name} #{after[name] - before[name]}" }.join(", ")
end

puts "#{Lazulite.device}, batch #{BATCH}; the median of #{EPOCHS} epochs of #{STEPS} steps"
digits = Digits.invent(Numo::SFloat.new(CLASSES, PIXELS).rand(0.5), STEPS * BATCH)
{ "fused" => true, "unfused" => false }.each do |name, fusion|
  Lazulite.set_option(:fusion, fusion)
  network = Perceptron.new(PIXELS, 256, 128, CLASSES)
  2.times { epoch_seconds(network, digits) }
  seconds = Array.new(EPOCHS) { epoch_seconds(network, digits) }.sort[EPOCHS / 2]
  puts "#{name}: #{(seconds / STEPS * 1e6).round} us a step; #{step_counts(network, digits)}"
end
