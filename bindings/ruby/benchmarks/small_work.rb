# frozen_string_literal: true

# Lazulite's time over Numo's on small work: `small_work.rb [PROGRAM...]`. It needs the numo-narray gem.

require "lazulite"
require "numo/narray"

ROUNDS = 7
TOLERANCE = 1e-9

def programs_on(library)
  space = Module.new
  %i[NArray NMath DFloat Int32].each { |name| space.const_set(name, library.const_get(name)) }
  load File.expand_path("small_programs.rb", __dir__), space
  space::Programs
end

def seconds
  GC.start
  start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  yield
  Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
end

def agree?(expected, actual)
  expected, actual = [expected, actual].map { |result| [result].flatten }
  expected.size == actual.size && expected.zip(actual).all? { |a, b| (a - b).abs <= TOLERANCE * [a.abs, 1].max }
end

sides = [programs_on(Numo), programs_on(Lazulite)]
puts "Ruby #{RUBY_VERSION}, Numo #{Numo::NArray::VERSION}, Lazulite on #{Lazulite.device}; the best of #{ROUNDS} runs"
puts "#{"".ljust(18)}  Numo ms  Lazulite ms  ratio  launches"
ratios = (ARGV.empty? ? sides.first::NAMES : ARGV).map do |name|
  before = Lazulite.stats[:launches]
  abort "#{name} gives other results than on Numo" unless agree?(*sides.map { |side| side.public_send(name) })
  launches = Lazulite.stats[:launches] - before
  numo, ours = Array.new(ROUNDS) { sides.map { |side| seconds { side.public_send(name) } } }.transpose.map(&:min)
  puts format("%-18<name>s %8.1<numo>f %12.1<ours>f %6.2<ratio>f %9<launches>d",
              name:, numo: numo * 1e3, ours: ours * 1e3, ratio: ours / numo, launches:)
  ours / numo
end
puts format("geometric mean %.2f", ratios.reduce(:*)**(1.0 / ratios.size))
