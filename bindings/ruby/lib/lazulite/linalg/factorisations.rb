# frozen_string_literal: true

module Lazulite
  # LU, Cholesky's, LDL and QR.
  module Factorisations
    # [L and U in one matrix, pivots from 1]
    def lu_fact(a)
      factors, pivots = Core.lu(*Matrices.general(a))
      [factors, pivots + 1]
    end

    # [p, l, u] with a = p.dot(l).dot(u), or [p.dot(l), u]. As in Numo, p is always a DFloat.
    def lu(a, permute_l: false)
      factors, pivots = Linalg.lu_fact(a)
      rows = factors.shape[-2]
      inner = [0, pivots.shape.last, 1]
      lower = Core.slice(factors.tril(-1) + Matrices.identity(factors), Axes.index_on(factors.ndim - 1, inner)).copy
      upper = Core.slice(factors, Axes.index_on(factors.ndim - 2, inner)).triu
      permutation = DFloat.cast(Layout.iota(factors, -2).eq(Pivots.order(pivots, rows).expand_dims(-2)))
      permute_l ? [permutation.dot(lower), upper] : [permutation, lower, upper]
    end

    def cholesky(a, uplo: "U") = Core.cholesky(*Matrices.square(a), Matrices.upper?(uplo))

    # As cholesky, but the other triangle stays as it is in +a+.
    def cho_fact(a, uplo: "U")
      a, = Matrices.square(a)
      Matrices.merge(Linalg.cholesky(a, uplo:), a, Matrices.upper?(uplo))
    end

    # [l, d, order] with a = l.dot(d).dot(l.transpose.conj), or with no conj unless +hermitian+.
    # l[order, true] is triangular, and d has blocks of one or two rows.
    def ldl(a, uplo: "U", hermitian: true)
      a = Matrices.single(*Matrices.square(a))
      upper = Matrices.upper?(uplo)
      whole = Matrices.mirror(a, upper, hermitian:)
      return BunchKaufman.new(whole, hermitian).factors unless upper

      outer, blocks, order = BunchKaufman.new(whole.reverse, hermitian).factors
      [outer.reverse.copy, blocks.reverse.copy, (order.size - 1) - order.reverse]
    end

    # [q, r], where q is square for "reduce" and as small as can be for "economic". The mode "r" gives
    # r alone, and "raw" LAPACK's reflectors and their scales.
    def qr(a, mode: "reduce")
      a, = Matrices.general(a)
      case Matrices.option(:mode, mode, /\A(?:reduce|economic|r|raw)\z/)
      when "reduce" then Core.qr(a, true)
      when "economic" then Core.qr(a, false)
      when "r" then Core.qr_reflectors(a).first.triu
      else Core.qr_reflectors(a)
      end
    end
  end
end
