# frozen_string_literal: true

require_relative "helper"

class MarshalTest < LazuliteTest
  ODD_VALUES = [nil, true, -1, 0, 1, 2, 7, 2**31, 2**62, 2**64, 1.0, NAN, "", "12345678", :text, [], [[1]], 1..2].freeze

  def load_as(type, data) = type.allocate.tap { |array| array.marshal_load(data) }

  def test_every_class_comes_back
    [*NUMBERS, Bit].each do |type|
      assert_array type, [[1, 1], [0, 1]], Marshal.load(Marshal.dump(type[[1, 0], [1, 1]].transpose))
    end
    assert_values [1], Marshal.load(Marshal.dump(Int16[1].to_swapped))
  end

  def test_loading_into_an_array_keeps_its_views
    array = Int32[1, 2]
    view = array.reverse
    array.marshal_load(Int32[5, 6].to_swapped.marshal_dump)
    view[0] += 1

    assert_values [5, 7], array
    assert_values [7, 5], view
    assert_values [[8]], array.marshal_load(Int32[[8]].marshal_dump)
  end

  def test_the_data_has_a_format_version
    assert_equal [1, [2], 0, "\1\2"], Int8[1, 2].marshal_dump
    assert_error(ArgumentError, "version 2") { load_as(Int8, [2, [1], 0, "a"]) }
  end

  def test_data_of_the_wrong_form
    [nil, [1, [1], 0, 5], [1, [1 << 40], 0, ""]].each { |data| assert_raises(ArgumentError) { load_as(Int8, data) } }
  end

  def test_bytes_must_fill_the_shape_exactly
    assert_values [97, 98], load_as(Int8, [1, [2], 0, "ab"])
    assert_values [1], load_as(Int16, [1, [1], 1, [1].pack("s").reverse])
    [[1], [3], [-1, -2], [2.0]].each do |shape|
      assert_error(ArgumentError, "damaged") { load_as(Int8, [1, shape, 0, "ab"]) }
    end
  end

  # Damaged data is refused, or gives an array that dumps as the same shape again.
  # MARSHAL_FUZZ_ROUNDS makes the run longer, and minitest's --seed repeats one.
  def test_damaged_data
    outcomes = Array.new(Integer(ENV.fetch("MARSHAL_FUZZ_ROUNDS", 5000))) do
      type = [Bit, Int8, UInt16, SFloat, DComplex].sample
      shape = Array.new(rand(4)) { rand(4) }
      data = [1, shape, 0, Random.bytes((shape.reduce(type::ELEMENT_BIT_SIZE, :*) + 7) / 8)]
      outcome_of(type, damage(data))
    end

    assert_equal %i[loaded refused], outcomes.uniq.sort
  end

  private

  def damage(value)
    return ODD_VALUES.sample if rand(12).zero?

    case value
    when Array then value.flat_map { |item| Array.new(rand(25).zero? ? [0, 2, 20].sample : 1) { damage(item) } }
    when String then rand(8).zero? ? (value * 2).byteslice(0, rand(value.size + 9)) : value
    else value
    end
  end

  def outcome_of(type, data)
    array = load_as(type, data)
    array.marshal_dump[1] == data[1] && array.to_a.flatten.size == array.size ? :loaded : data.inspect.to_sym
  rescue ArgumentError, NArray::ShapeError
    :refused
  end
end
