# frozen_string_literal: true

require_relative "helper"
require "tmpdir"
require "zlib"

# Programs written for Numo.
class NumoTest < LazuliteTest
  EXAMPLE = File.expand_path("../../../examples/ruby/mlp.rb", __dir__)

  def test_numo_names_the_classes_and_later_requires_are_harmless
    assert_equal "false\ntrue\n[2]\n19\n", run_ruby("-w", "-rlazulite/numo", "-e", <<~RUBY)
      p require("numo/narray"), Numo::DFloat.equal?(Lazulite::DFloat)
      module Numo
        class NArray
          def twice = self * 2
        end
      end
      p Numo::Int32[1].twice.to_a, Numo.constants.size
    RUBY
  end

  def test_an_installed_numo_is_not_loaded
    Dir.mktmpdir do |folder|
      Dir.mkdir("#{folder}/numo")
      File.write("#{folder}/numo/narray.rb", "abort")

      assert_equal "[false, true]\n", run_ruby("-I", folder, "-rlazulite/numo", "-e", <<~RUBY)
        p [require("numo/narray"), require("numo/narray/alt")]
      RUBY
    end
  end

  def test_each_require_of_linalg_and_pocketfft_defines_its_module
    features = %w[linalg linalg/autoloader linalg/linalg].to_h { |name| [name, "Linalg"] }
    %w[atlas lapack mkl openblas].each { |name| features["linalg/use/#{name}"] = "Linalg" }
    features.merge("tiny_linalg" => "TinyLinalg", "pocketfft" => "Pocketfft").each do |feature, name|
      assert_equal "nil\nLazulite::#{name.delete_prefix("Tiny")}\n", run_ruby("-w", "-rlazulite/numo", "-e", <<~RUBY)
        p defined?(Numo::#{name})
        require "numo/#{feature}"
        p Numo::#{name}
      RUBY
    end
  end

  def test_an_installed_linalg_is_not_loaded_and_its_loader_is_harmless
    Dir.mktmpdir do |folder|
      Dir.mkdir("#{folder}/numo")
      File.write("#{folder}/numo/linalg.rb", "abort")

      assert_equal "8.0\n", run_ruby("-w", "-I", folder, "-rlazulite/numo", "-e", <<~RUBY)
        require "numo/linalg"
        require "numo/linalg/autoloader"
        Numo::Linalg::Loader.load_openblas("/opt/openblas/lib", exc: false)
        include Numo::Linalg
        p det([[2, 0], [0, 4]])
      RUBY
    end
  end

  def test_the_fork_warns_of_a_singular_system
    output = run_ruby("-w", "-rlazulite/numo", "-e", <<~RUBY)
      require "numo/narray/alt"
      require "numo/linalg"
      p Numo::NArray.alternative?, Numo::Linalg.solve([[2, 0], [0, 4]], [2, 2], driver: "sym").to_a
      $stdout.flush
      p Numo::Linalg.solve([[1, 1], [1, 1]], [1, 2]).to_a, (Numo::Linalg.inv([[0]]) rescue $!.class)
    RUBY

    assert_match(/\Atrue\n\[1.0, 0.5\]\nlazulite: .*Singular.*\n\[1.0, 2.0\]\n.*LapackError\n\z/, output)
  end

  def test_rumales_trees_load_and_are_refused_when_they_grow
    assert_includes run_ruby("-w", "-rlazulite/numo", "-rrumale/tree/ext", "-e", <<~RUBY, status: 1), "Numo's C API"
      include Rumale::Tree::ExtDecisionTreeClassifier
      node_impurity("gini", Numo::Int32[0], 1)
    RUBY
  end

  def test_a_loaded_numo_is_refused
    assert_includes run_ruby("-e", <<~RUBY), "already loaded"
      module Numo; class NArray; end; end
      begin
        require "lazulite/numo"
      rescue LoadError => error
        puts error.message
      end
    RUBY
  end

  def test_data_marshalled_under_numos_names_loads
    assert_equal "[1, 2]\n", run_ruby("-rlazulite/numo", "-e", <<~'RUBY')
      p Marshal.load("\x04\bU:\x0FNumo::Int8[\ti\x06[\x06i\ai\x00\"\a\x01\x02").to_a
    RUBY
  end

  def test_the_example_learns
    assert_operator run_ruby(EXAMPLE)[/epoch 3.*accuracy (\S+)/, 1].to_f, :>, 0.9
  end

  def test_the_example_reads_idx_files
    Dir.mktmpdir do |folder|
      labels = Array.new(1000) { |number| number % 10 }
      images = labels.flat_map { |label| Array.new(784) { |pixel| pixel % 10 == label ? 255 : 0 } }
      { "labels-idx1" => [0x801, 1000, *labels].pack("N2C*"),
        "images-idx3" => [0x803, 1000, 28, 28].pack("N4") + images.pack("C*") }.each do |name, bytes|
        File.binwrite("#{folder}/train-#{name}-ubyte", bytes)
        File.binwrite("#{folder}/t10k-#{name}-ubyte.gz", Zlib.gzip(bytes))
      end

      assert_match(/epoch 3.*accuracy 1\.000/, run_ruby(EXAMPLE, folder))
    end
  end

  def test_a_warm_training_step_copies_and_compiles_nothing
    assert_equal "[8, 0, 0, 0]\n", run_ruby("-r", EXAMPLE, "-e", <<~RUBY)
      network = Perceptron.new(PIXELS, 32, 16, CLASSES)
      stats = []
      Digits.invent(Numo::SFloat.new(CLASSES, PIXELS).rand, 10 * BATCH).each_batch do |images, labels|
        network.train(images, labels)
        stats << Lazulite.stats
      end
      p %i[gemms gemm_packs device_copies compiles].map { |name| stats[-1][name] - stats[-2][name] }
    RUBY
  end
end
