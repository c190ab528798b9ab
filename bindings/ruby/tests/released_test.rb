# frozen_string_literal: true

require_relative "helper"
require_relative "released/samples"

# Marshal data that a released gem wrote loads whole.
class ReleasedTest < LazuliteTest
  [*NUMBERS, Bit].each do |type|
    name = type.name.delete_prefix("Lazulite::").to_sym

    define_method(:"test_#{name}") do
      arrays = Marshal.load(File.binread(Samples.path(name))) # rubocop:disable Security/MarshalLoad

      assert_equal Samples::FORMS.keys, arrays.keys
      Samples::FORMS.each do |form, (_, shape, positions)|
        array = arrays[form]

        assert_equal [type, shape, true], [array.class, array.shape, array.host_order?], form
        # As text, NaN equals NaN and the two zeros differ.
        assert_equal Samples::ELEMENTS[name].values_at(*positions).inspect, array.to_a.flatten.inspect, form
      end
    end
  end
end
