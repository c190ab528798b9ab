# frozen_string_literal: true

module Lazulite
  # The singular value decomposition, and what follows from it. A driver names one of LAPACK's
  # routines in Numo. Here the device chooses that, and a negative or nil +rcond+ is the default.
  module SingularValues
    # [s, u, vh]. Both are square for the job "A", as small as can be for "S", and nil for "N".
    def svd(a, driver: "svd", job: "A")
      SingularValues.check_driver(driver)
      job = Matrices.option(:job, job, /\A[asn]/)
      Core.svd(*Matrices.general(a), job != "n", job == "a")
    end

    def svdvals(a, driver: "svd") = Linalg.svd(a, driver:, job: "N").first

    # Orthonormal columns that span the range of +a+.
    def orth(a, rcond: -1)
      a = Matrices.single(*Matrices.general(a))
      values, left, = Linalg.svd(a, job: "S")
      Core.slice(left, [true, [0, SingularValues.rank(values, rcond, *a.shape), 1]]).copy
    end

    # Orthonormal columns that +a+ takes to zero.
    def null_space(a, rcond: -1)
      a = Matrices.single(*Matrices.general(a))
      values, _, right = Linalg.svd(a, job: a.shape.first < a.shape.last ? "A" : "S")
      Core.slice(Matrices.adjoint(right), [true, [SingularValues.rank(values, rcond, *a.shape), nil, 1]]).copy
    end

    # +tol+ is absolute, and broadcasts with the singular values.
    def matrix_rank(a, tol: nil, driver: "svd")
      SingularValues.check_driver(driver)
      a, = Matrices.cast(NArray.asarray(a))
      return a.ne(0).any? ? 1 : 0 if a.ndim < 2

      (tol ? Core.along(Along::COUNT, Linalg.svdvals(a) > tol, [-1], false, false) : Core.matrix_rank(a)).extract
    end

    # [x, residuals, rank, singular values]. Only a matrix of full rank that is taller than wide has
    # residuals. The driver "lsy" gives neither those nor singular values.
    def lstsq(a, b, driver: "lsd", rcond: -1)
      driver = Matrices.option(:driver, driver, /\A(?:ge)?(ls[dsy])\z/)
      a, b = Matrices.general(a, b)
      Matrices.check_sides(Matrices.single(a), b.ndim == 1 ? b : Matrices.single(b))
      x, residuals, rank, values = Core.lstsq(a, b, SingularValues.cutoff(rcond, a.class::EPSILON))
      rank = rank.extract
      return [x, nil, rank, nil] if driver == "lsy"

      residuals = residuals[0] if b.ndim == 1
      [x, (residuals if a.shape.first > rank && a.shape.last == rank), rank, values]
    end

    def pinv(a, driver: "svd", rcond: nil)
      by_lstsq = Matrices.option(:driver, driver, /\A(?:ge)?(s[dv]d|ls[dsy])\z/).start_with?("ls")
      a, = Matrices.general(a)
      margin = (a in SFloat | SComplex) ? 1e3 : 1e6
      Core.pinv(a, SingularValues.cutoff(rcond, a.class::EPSILON * (by_lstsq ? 1 : margin)))
    end

    class << self
      def check_driver(driver) = Matrices.option(:driver, driver, /\A(?:(?:ge)?s[dv]d|turbo)\z/)
      def cutoff(rcond, default) = rcond.nil? || rcond < 0 ? default : rcond

      def rank(values, rcond, *shape)
        values.empty? ? 0 : (values > values[0..0] * cutoff(rcond, values.class::EPSILON * shape.max)).count
      end
    end
  end
end
