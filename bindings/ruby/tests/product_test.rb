# frozen_string_literal: true

require_relative "helper"

class ProductTest < LazuliteTest
  def test_dot
    assert_same 32, Int32[1, 2, 3].dot([4, 5, 6])
    assert_array Int32, [14, 32], matrix.dot([1, 2, 3])
    assert_array DFloat, [9, 12, 15], DFloat[1, 2].dot(matrix)
    assert_array SFloat, [[14, 32], [32, 77]], SFloat.cast(matrix).dot(matrix.transpose)
    assert_values [[32, 38, 44, 50], [104, 110, 116, 122]], Int32[1, 2, 3].dot(cube)
    assert_equal Complex(-1, 0), DComplex[1i].dot([1i])
    assert_raises(NArray::ShapeError) { matrix.dot(matrix) }
  end

  def test_mulsum_outer_and_kron
    assert_array Int32, [9, 12, 15], matrix.mulsum(Int32[[1], [2]], axis: 0)
    assert_equal 3, DFloat[NAN, 1].mulsum(DFloat[2, 3], nan: true)
    assert_values [[3, 4], [6, 8]], Int32[1, 2].outer([3, 4])
    assert_values [[1, 2, 0, 0], [0, 0, 1, 2]], Int32.eye(2).kron([1, 2])
  end

  def test_outer_with_no_dimensions
    two = Int32.cast(2)

    assert_values [6], two.outer(Int32.cast(3))
    assert_values [[6, 8]], two.outer([3, 4])
    assert_values [[6], [8]], Int32[3, 4].outer(2)
  end

  def test_gemm
    left = SFloat.cast(matrix)
    addend = SFloat.ones(2, 2)

    assert_values [[31, 67], [67, 157]], left.gemm(left.transpose, addend, alpha: 2, beta: 3)
    assert_values [[1, 1], [1, 1]], addend
    left.gemm(left.transpose, addend.inplace, beta: 1)

    assert_values [[15, 33], [33, 78]], addend
  end

  def test_gemm_broadcasts_stacks
    assert_near cube.expand_dims(1).dot(Int32.ones(5, 4, 2)), cube.expand_dims(1).gemm(Int32.ones(5, 4, 2))
    assert_equal [0, 2, 2], SFloat.ones(0, 2, 3).gemm(SFloat.ones(1, 3, 2)).shape
    assert_raises(NArray::ShapeError) { cube.gemm(Int32.ones(5, 4, 2)) }
  end

  def test_a_transposed_product_is_one_call_and_no_copy
    left, right = Array.new(2) { stored(SFloat.new(3, 4).seq) }
    product = nil
    counts = counted { product = stored(left.gemm(right.transpose)) }

    assert_equal [1, 0, 0], counts.values_at(:gemms, :gemm_packs, :device_copies)
    assert_equal 0, counts[:launches] if Lazulite.device.start_with?("cuda")
    assert_values [[14, 38, 62], [38, 126, 214], [62, 214, 366]], product
  end
end
