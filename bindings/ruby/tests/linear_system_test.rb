# frozen_string_literal: true

require_relative "helper"

# Linalg's solutions, inverses, determinants, products and norms.
class LinearSystemTest < LazuliteTest
  def test_solve_takes_vectors_matrices_stacks_and_arrays
    assert_close [2, 3], Linalg.solve([[3, 1], [1, 2]], [9, 8])
    [DFloat, DComplex].product([[4, 2], [3, 4, 2]]) do |type, shape|
      a = scattered(type, 3, 4, 4)
      x = scattered(type, *shape)

      assert_near x + a.new_zeros[false, 0..1], Linalg.solve(a, a.dot(x))
    end
  end

  def test_classes_follow_the_arguments
    { [SFloat, SFloat] => SFloat, [SFloat, Int32] => SFloat, [Int32, SFloat] => DFloat, [Int8, Int8] => DFloat,
      [SFloat, SComplex] => SComplex, [DFloat, SComplex] => DComplex }.each do |(first, second), type|
      assert_instance_of type, Linalg.solve(first.eye(2), second.ones(2))
      assert_instance_of type, Linalg.dot(first.eye(2), second.ones(2))
      assert_equal Linalg::BLAS_CHAR[type], Linalg.blas_char(first.eye(2), second.ones(2))
    end
    assert_raises(TypeError) { Linalg.blas_char("text") }
  end

  def test_symmetric_drivers_read_one_triangle
    root = scattered(DComplex, 4, 4)
    x = scattered(DComplex, 4)
    hermitian = root.dot(adjoint(root)) + DFloat.eye(4)
    { "sym" => root + root.transpose, "her" => hermitian, "posv" => hermitian }.each do |driver, a|
      assert_near x, Linalg.solve(a.triu + a.new_fill(NAN).tril(-1), a.dot(x), driver:)
      assert_near x, Linalg.solve(a.tril, a.dot(x), driver:, uplo: :L)
    end
  end

  def test_every_driver_gives_the_whole_inverse
    %w[getrf gesv sysv hesv posv sytrf hetri potrf].each do |driver|
      assert_close [[0.6, -0.2], [-0.2, 0.4]], Linalg.inv(Int32[[2, 1], [1, 3]], driver:)
    end
  end

  def test_triangular_systems
    assert_close [-1, 1], Linalg.solve_triangular([[1, 2], [3, 4]], [1, 4])
    assert_close [1, 0.25], Linalg.solve_triangular([[1, 2], [3, 4]], [1, 4], lower: true)
  end

  def test_solving_from_lu_factors
    a = scattered(DComplex, 2, 5, 5)
    factors = Linalg.lu_fact(a)
    { "N" => a, "T" => a.swapaxes(1, 2), "C" => adjoint(a) }.each do |trans, system|
      [[5], [5, 3], [2, 5, 3]].each do |shape|
        b = scattered(DFloat, *shape)

        assert_near Linalg.solve(system, b), Linalg.lu_solve(*factors, b, trans:)
      end
    end
    assert_near Linalg.inv(a), Linalg.lu_inv(*factors)
    assert_error(ArgumentError, "pivot 0") { Linalg.lu_inv(DFloat.eye(2), [0, 1]) }
    assert_raises(NArray::ShapeError) { Linalg.lu_inv(DFloat.eye(2), [1]) }
  end

  def test_cholesky_factors_keep_the_other_triangle
    assert_close [[2, 1], [7, 3]], Linalg.cho_fact([[4, 2], [7, 10]])
    assert_close [[2, 7], [1, 3]], Linalg.cho_fact([[4, 7], [2, 10]], uplo: "L")
    assert_close [1, 2], Linalg.cho_solve([[2, 1], [7, 3]], [8, 22])
    assert_close [1, 2], Linalg.cho_solve([[2, 7], [1, 3]], [8, 22], uplo: "L")
    assert_close [[10 / 36.0, -2 / 36.0], [7, 4 / 36.0]], Linalg.cho_inv([[2, 1], [7, 3]])
  end

  def test_determinants
    assert_equal(-8, Linalg.det([[0, 2], [4, 0]]))
    assert_array SFloat, [6, 0], Linalg.det(SFloat[[[2, 0], [0, 3]], [[1, 2], [2, 4]]])
    assert_close [-1, Math.log(8)], DFloat.cast(Linalg.slogdet([[0, 2], [4, 0]]))
    assert_equal [0, -INF], Linalg.slogdet([[1, 2], [2, 4]])
  end

  def test_products_and_powers
    assert_equal 11, Linalg.dot([1, 2], [3, 4])
    assert_array DFloat, [[14, 32], [32, 77]], Linalg.matmul(matrix, matrix.transpose)
    assert_array DFloat, [[89, 55], [55, 34]], Linalg.matrix_power(Int32[[1, 1], [1, 0]], 10)
    assert_array Int32, [[1, 0], [0, 1]], Linalg.matrix_power(Int32[[1, 1], [1, 0]], 0)
    assert_close [[-1, 2], [2, -3]], Linalg.matrix_power([[1, 1], [1, 0]], -3)
    assert_close [[Math.cos(9), -Math.sin(9)], [Math.sin(9), Math.cos(9)]], Linalg.expm(SFloat[[0, -9], [9, 0]])
  end

  def test_norms
    { nil => 5, 0 => 2, 1 => 7, -1 => 12 / 7.0, 3 => 91**(1 / 3.0), "inf" => 4, -INF => 3 }.each do |order, norm|
      assert_in_delta norm, Linalg.norm([3, -4], order), 1e-12
    end
    { nil => Math.sqrt(91), 1 => 9, -1 => 5, inf: 15, "-inf" => 6, 2 => 9.508032000695723 }.each do |order, norm|
      assert_in_delta norm, Linalg.norm(matrix, order), 1e-12
    end
    assert_values [[5, 7, 9]], Linalg.norm(matrix, 1, axis: 0, keepdims: true)
    assert_values [21, 57], Linalg.norm(cube, 1)
    assert_equal 15, Linalg.norm(matrix, 1, axis: [1, 0])
    assert_in_delta 21, Linalg.cond([[1, 2], [3, 4]], 1), 1e-12
    assert_in_delta 4, Linalg.cond([[1, 0], [0, 4], [0, 0]]), 1e-12
  end

  def test_the_squares_in_a_norm_stay_in_range
    assert_values [5 * (2.0**100), 5 * (2.0**-100), 0, INF],
                  Linalg.norm(SFloat[3, 4] * SFloat[[2.0**100], [2.0**-100], [0], [INF]], axis: 1)
  end

  def test_matrices_with_no_answer_raise_and_keep_their_values
    singular = DFloat[[1, 2], [2, 4]]

    assert_error(Linalg::LapackError, "Singular") { Linalg.inv(singular.inplace) }
    assert_error(Linalg::LapackError, "positive definite") { Linalg.cholesky(singular) }
    assert_error(Linalg::LapackError, "positive definite") { Linalg.eigh(singular, -singular) }
    assert_error(Linalg::LapackError, "NaN") { Linalg.svd(singular * NAN) }
    assert_values [[1, 2], [2, 4]], singular
  end

  def test_bad_shapes_and_options
    %i[inv det slogdet cholesky ldl eig eigh expm].product([matrix, DFloat[1, 2]]) do |name, a|
      assert_raises(NArray::ShapeError) { Linalg.public_send(name, a) }
    end
    %i[solve cho_solve lstsq].each do |name|
      assert_raises(NArray::ShapeError) { Linalg.public_send(name, DFloat.eye(2), [1, 2, 3]) }
    end
    { inv: :driver, pinv: :driver, svd: :job, qr: :mode, cholesky: :uplo, norm: :axis }.each do |name, option|
      assert_raises(ArgumentError) { Linalg.public_send(name, DFloat.eye(2), option => "other") }
    end
    assert_raises(ArgumentError) { Linalg.norm(matrix, 3) }
    assert_raises(ArgumentError) { Linalg.norm([1, 2], "fro") }
  end
end
