# frozen_string_literal: true

require_relative "helper"

# Linalg's factorisations, singular values and eigenvalues.
class FactorisationTest < LazuliteTest
  def each_matrix(&) = [DFloat, DComplex].product([[5, 3], [3, 5], [4, 4]]).map { |t, s| scattered(t, *s) }.each(&)

  def test_lu
    factors, pivots = Linalg.lu_fact([[1, 2], [4, 4]])

    assert_array DFloat, [[4, 4], [0.25, 1]], factors
    assert_array Int32, [2, 2], pivots
    each_matrix do |a|
      assert_near a, Linalg.lu(a).reduce(:dot)
      assert_near a, Linalg.lu(a, permute_l: true).reduce(:dot)
    end
  end

  def test_qr_modes
    each_matrix do |a|
      rows, columns = a.shape
      { "reduce" => rows, "economic" => a.shape.min }.each do |mode, inner|
        q, r = Linalg.qr(a, mode:)

        assert_equal [[rows, inner], [inner, columns]], [q.shape, r.shape]
        assert_near a, q.dot(r.triu)
      end
      assert_near Linalg.qr(a).last, Linalg.qr(a, mode: "r")
      assert_equal [a.shape, [a.shape.min]], Linalg.qr(a, mode: "raw").map(&:shape)
    end
  end

  def test_ldl_of_indefinite_and_singular_matrices
    root = scattered(DComplex, 6, 6)
    hollow = (root + adjoint(root)) * (1 - DFloat.eye(6))
    cases = [[hollow, true], [hollow.real, true], [root + root.transpose, false], [DFloat.ones(3, 3), true]]
    cases.product(%w[U L]) do |(a, hermitian), uplo|
      outer, blocks, order = Linalg.ldl(uplo == "U" ? a.triu : a.tril, uplo:, hermitian:)
      triangle = outer[order, true]

      assert_near a, outer.dot(blocks).dot(hermitian ? adjoint(outer) : outer.transpose)
      assert_equal triangle, uplo == "U" ? triangle.triu : triangle.tril
      assert_equal blocks, blocks.triu(-1).tril(1)
    end
  end

  def test_svd_jobs
    each_matrix do |a|
      s, u, vh = Linalg.svd(a, job: "S", driver: "sdd")

      assert_near a, (u * s).dot(vh)
      assert_equal a.shape.map { |side| [side, side] }, Linalg.svd(a).drop(1).map(&:shape)
      assert_equal [nil, nil], Linalg.svd(a, job: "N").drop(1)
      assert_near s, Linalg.svdvals(a)
    end
    assert_equal [SFloat, SComplex, SComplex], Linalg.svd(SComplex.eye(2)).map(&:class)
  end

  def test_rank_range_and_null_space
    a = scattered(DComplex, 4, 2).dot(scattered(DComplex, 2, 5))
    range = Linalg.orth(a)

    assert_equal [2, 0, 1], [Linalg.matrix_rank(a), Linalg.matrix_rank(a, tol: 100), Linalg.matrix_rank([0, 3])]
    assert_equal [4, 2], range.shape
    assert_near a, range.dot(adjoint(range)).dot(a)
    assert_near DFloat.zeros(4, 3), a.dot(Linalg.null_space(a))
    assert_equal [2, 0], Linalg.null_space(DFloat.eye(2)).shape
    assert_near a, a.dot(Linalg.pinv(a)).dot(a)
    assert_close [[1, 0], [0, 0]], Linalg.pinv([[1, 0], [0, 1e-11]])
  end

  def test_least_squares
    line = [[1, 0], [1, 1], [1, 2]]
    x, residuals, rank, values = Linalg.lstsq(line, [0, 2, 1])

    assert_close [0.5, 0.5], x
    assert_in_delta 1.5, residuals, 1e-12
    assert_equal 2, rank
    assert_near Linalg.svdvals(line), values
    assert_close [1.5, 0], Linalg.lstsq(line, [[0, 1], [2, 2], [1, 3]])[1]
    assert_equal [nil, 2, nil], Linalg.lstsq(line, [0, 2, 1], driver: "lsy").drop(1)
    assert_equal [nil, 1], Linalg.lstsq([[1, 1]], [2])[1, 2]
  end

  def test_left_and_right_eigenvectors
    defective = DFloat[[0, 1, 0], [0, 0, 1], [0, 0, 0]]
    [scattered(DFloat, 2, 5, 5), scattered(DComplex, 4, 4), defective, DFloat.eye(3)].each do |a|
      values, left, right = Linalg.eig(a, left: true)

      assert_equal [DComplex], [values, left, right].map(&:class).uniq
      assert_near right * values.expand_dims(-2), a.dot(right)
      assert_near adjoint(left) * values.expand_dims(-1), adjoint(left).dot(a)
      assert_near values.new_ones, Linalg.norm(left, axis: -2)
    end
    assert_equal [nil, nil], Linalg.eig(defective, right: false).drop(1)
    assert_close [-1, 1], Linalg.eigvals([[0, -1], [1, 0]]).imag.sort
  end

  def test_symmetric_eigenproblems
    assert_close [1, 3], Linalg.eigvalsh([[2, 1], [9, 2]])
    assert_close [-7, 11], Linalg.eigvalsh([[2, 1], [9, 2]], uplo: "L")
    assert_nil Linalg.eigh([[1]], vals_only: true).last
    assert_error(Linalg::LapackError, "vals_range") { Linalg.eigh(DFloat.eye(2), vals_range: 1..2) }
  end

  def test_generalised_eigenproblems
    root = scattered(DComplex, 5, 5)
    a = root + adjoint(root)
    b = root.dot(adjoint(root)) + DFloat.eye(5)
    { "U" => :triu, "L" => :tril }.each do |uplo, triangle|
      values, vectors = Linalg.eigh(*[a, b].map(&triangle), uplo:, vals_range: 1...4)

      assert_near Linalg.eigvalsh(a, b)[1..3], values
      assert_near b.dot(vectors) * values, a.dot(vectors)
      assert_near DFloat.eye(3), adjoint(vectors).dot(b).dot(vectors)
    end
  end

  def test_results_are_arrays_of_their_own_in_c_order
    a = DFloat[[4, 1, 0], [1, 5, 2], [0, 2, 6]]
    %i[inv pinv cholesky cho_fact cho_inv lu lu_fact ldl qr svd eig eigh orth expm].each do |name|
      [Linalg.public_send(name, a.inplace)].flatten.compact.each do |result|
        assert_predicate result, :contiguous?, name
        result.fill(0)
      end
    end
    assert_values [[4, 1, 0], [1, 5, 2], [0, 2, 6]], a
  end

  def test_empty_matrices
    %i[inv pinv cholesky cho_inv lu ldl qr svd eig eigh orth null_space expm].each do |name|
      assert_empty [Linalg.public_send(name, DFloat.new(0, 0))].flatten.compact.reject(&:empty?), name
    end
    assert_equal [[0, 3, 3], [0, 3, 2], [0, 2, 2]], Linalg.lu(DFloat.new(0, 3, 2)).map(&:shape)
    assert_equal 1, Linalg.det(DFloat.new(0, 0))
  end

  def test_index_views_are_read_as_they_now_are
    a = DFloat[[1, 2], [3, 4]]
    exchanged = a[[1, 0], true]
    a[0, 0] = 0

    assert_equal 6, Linalg.det(exchanged)
    assert_near DFloat.eye(2), Linalg.inv(exchanged).dot(exchanged)
  end
end
